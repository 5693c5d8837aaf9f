from contextlib import closing
from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from ledger.cli import options as o
from ledger.cli import sheets
from ledger.cli.catalogue import command
from ledger.cli.render import answers
from ledger.cli.render.base import say
from ledger.cli.run import Run
from ledger.errors import Refused, UsageError, quoted
from ledger.exchange import csv_out, dates, files, spreadsheet, whole_log
from ledger.exchange.backup import backup
from ledger.exchange.recovery import restore_file
from ledger.reports.answer import answer
from ledger.reports.log import whole_story
from ledger.store import catalog
from ledger.text import counted, listed


@command("export", "export noir.jsonl")
def export(
    run: Run,
    file: Annotated[Path, o.argument("FILE", ".jsonl: the whole log. .csv: the story.")],
    force: o.Force = False,
) -> None:
    """Write the whole log as JSON Lines, or the story as CSV."""
    if (sort := file.suffix.lower()) not in (".jsonl", ".csv"):
        raise UsageError(
            f"{file} ends in neither .jsonl nor .csv",
            "Use .jsonl to keep or move a campaign, and .csv for a spreadsheet.",
        )
    log = run.campaign._log
    with files.writing(file, force=force, database=run.path) as draft:
        if sort == ".jsonl":
            with run.progress("Exporting") as progress:
                count = whole_log.export(log, draft, progress)
        else:
            # The byte-order mark is how a spreadsheet knows that it is UTF-8.
            with draft.open("w", encoding="utf-8-sig", newline="") as out:
                count = csv_out.write(
                    out, sheets.STORY, map(sheets.story_row, whole_story(run.lens()))
                )
    run.stored = f"{file} was written"
    what = "the whole log" if sort == ".jsonl" else "the story as corrected"
    said = f"Wrote {file}: {what}, {counted(count, 'event')}."
    run.answer({"file": str(file), "exported": count}, [say(said)])


@command("backup", "backup noir-copy.db")
def backup_(
    run: Run,
    file: Annotated[Path, o.argument("FILE", "Where the copy goes.")],
    force: o.Force = False,
) -> None:
    """Copy the whole database to a SQLite file, even while it is in use."""
    with (
        closing(catalog.connect(run.db)) as db,
        files.writing(file, force=force, database=db.path) as draft,
        run.progress("Copying") as progress,
    ):
        backup(db, draft, progress)
    run.stored = f"{file} was written"
    run.answer({"file": str(file)}, [say(f"Copied {db.label} to {file}. Open it with --db.")])


@command("restore", "restore noir-copy.db")
def restore_(
    run: Run,
    file: Annotated[Path, o.argument("FILE", "A backup, or an export (.jsonl).")],
    force: Annotated[bool, o.switch("--force", "Even if FILE lacks some events.")] = False,
) -> None:
    """Put campaigns back as a backup or an export has them, keeping what that replaces."""
    with run.progress("Restoring") as progress:
        done = restore_file(run.db, file, run.campaign_name, force=force, progress=progress)
    kept = [f"What was there is kept in {listed(done.kept)}."] if done.kept else []
    run.stored = " ".join([f"{file} was restored.", *kept]).rstrip(".")
    said = [
        f"Restored {quoted(one.campaign)} in {run.label}: {counted(one.events, 'event')}"
        + (f", without {one.dropped:,} that {file} lacks." if one.dropped else ".")
        for one in done.restored
    ]
    run.answer(done, map(say, said + kept + done.warnings))


@command("import", "import fights.csv --endurance 4 --dry-run", o.RECORDS)
def import_(
    run: Run,
    file: Annotated[Path, o.argument("FILE", "An export (.jsonl), or CSV, TSV, xlsx or ods.")],
    map: Annotated[
        list[str] | None, o.option("--map", "THEIRS=ours", "Say what a column is, or `ignore` it.")
    ] = None,
    sheet: Annotated[str | None, o.option("--sheet", "NAME", "Which sheet of a workbook.")] = None,
    order: Annotated[str | None, o.choice("--dates", "ORDER", "For 03/04/26", dates.ORDERS)] = None,
    endurance: Annotated[
        int | None, o.number("--endurance", "Add those whom the file never introduces, with this.")
    ] = None,
    add_missing: Annotated[bool, o.switch("--add-missing", "The same, for `bastards`.")] = False,
    skip_bad: Annotated[bool, o.switch("--skip-bad", "Take the rows that can be read.")] = False,
    only_new: Annotated[bool, o.switch("--only-new", "Of an edited file, the new rows.")] = False,
    again: Annotated[bool, o.switch("--again", "Every row, even if it came in before.")] = False,
) -> None:
    """Bring in a spreadsheet, or a whole exported log."""
    choices = spreadsheet.Choices(
        map or (), sheet, order, endurance, add_missing, skip_bad, again, only_new
    )
    if files.is_database(file):
        raise Refused(f"{file} is a database", "Open it with --db, or put it back with `restore`.")
    if not whole_log.is_export(file):
        return _import_spreadsheet(run, file, choices)
    if choices != spreadsheet.Choices():
        raise UsageError("Those options are for spreadsheets", "An export comes in whole.")
    with run.progress("Importing") as progress:
        done = whole_log.import_(run.db, file, dry_run=run.dry_run, progress=progress)
    if not run.dry_run:
        run.adopt(done.campaign)
    verb = "Dry run: would add" if run.dry_run else "Added"
    said = f"{verb} {counted(done.added, 'event')} of {done.total:,} to {quoted(done.campaign)}"
    return run.answer(done, [say(f"{said} in {run.label}.")], dry_run=run.dry_run)


def _import_spreadsheet(run: Run, file: Path, choices: spreadsheet.Choices) -> None:
    campaign = run.campaign
    with run.progress("Importing") as progress, campaign.batch(dry_run=run.dry_run):
        key = run.options["key"]
        outcome, report = spreadsheet.import_(campaign, file, choices, key=key, progress=progress)
        said = answer(run.lens(), outcome, dry_run=run.dry_run)
    run.answer(said, answers.imported(said, report), **asdict(report))
