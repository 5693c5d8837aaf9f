"""The commands that read or write files, or mend the database."""

from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Annotated

from ledger.cli.run import Run
from ledger.commands.declare import FILES, Force, command
from ledger.commands.reply import Reply
from ledger.errors import UsageError, quoted
from ledger.fields import Switch, Text
from ledger.files import csv_out, user_files
from ledger.files.drafts import unused
from ledger.history import times
from ledger.maintenance import copies, jsonl
from ledger.maintenance.backup import backup
from ledger.maintenance.removal import remove
from ledger.maintenance.repair import repair
from ledger.maintenance.restore import restore_file
from ledger.reports.document import say
from ledger.reports.queries.log import whole_story
from ledger.reports.render import csv_rows
from ledger.store import opening
from ledger.store.db.address import Address
from ledger.text import counted, listed


class File(Text):
    takes = (Path,)

    def parse(self, text: str) -> Path:
        return Path(text)


Encoding = Annotated[
    str | None, Text("If the file is not UTF-8: windows-1250, shift-jis…", metavar="NAME")
]


@command("export", FILES, "export noir.jsonl", local=True)
def export(
    run: Run,
    file: Annotated[Path, File(".jsonl: the whole log. .csv: the story.", metavar="FILE")],
    *,
    force: Force = False,
) -> Reply:
    """Write the whole log as JSON Lines, or the story as CSV."""
    if (sort := file.suffix.lower()) not in (".jsonl", ".csv"):
        raise UsageError(
            f"{file} ends in neither .jsonl nor .csv",
            "Use .jsonl to keep or move a campaign, and .csv for a spreadsheet.",
        )
    log = run.unit.log
    with user_files.writing(file, force=force, database=run.path) as draft:
        if sort == ".jsonl":
            with run.progress("Exporting") as progress:
                count = jsonl.export(log, draft, progress)
        else:
            # The byte-order mark is how a spreadsheet knows that it is UTF-8.
            with draft.open("w", encoding="utf-8-sig", newline="") as out:
                story = csv_rows.story((reader := run.reader()).view, whole_story(reader))
                count = csv_out.write(out, story.columns, story.rows)
    run.stored = f"{file} was written"
    what = "the whole log" if sort == ".jsonl" else "the story as corrected"
    text = f"Wrote {file}: {what}, {counted(count, 'event')}."
    return Reply.saying({"file": str(file), "exported": count}, text)


@command("backup", FILES, "backup noir-copy.db", local=True)
def backup_(
    run: Run,
    file: Annotated[
        Path | None,
        File("Where the copy goes; by default, here under today's date.", metavar="[FILE]"),
    ] = None,
    *,
    force: Force = False,
) -> Reply:
    """Copy the whole database to a SQLite file, even while it is in use."""
    file = file or unused(Path((run.path or Path("ledger")).stem), f"{date.today()}", ".db")
    with (
        closing(opening.connect(run.db)) as db,
        user_files.writing(file, force=force, database=db.path) as draft,
        run.progress("Copying") as progress,
    ):
        backup(db, draft, progress)
    run.stored = f"{file} was written"
    return Reply(
        {"file": str(file)}, lambda: [say(f"Copied {db.label} to {file}. Open it with --db.")]
    )


@command("backups", FILES, "backups", local=True)
def backups(
    run: Run, *, all: Annotated[bool, Switch("Those of every database on this computer.")] = False
) -> Reply:
    """List the copies that the ledger has kept by itself, newest first."""
    home, place = copies.home(), copies.folder(Address(run.db))
    kept = [*copies.every(*(home.glob("*") if all and home else [place]))]
    sentences = []
    for copy in kept:
        why = f", {copy.reason}" if copy.reason else ""
        sentences += [f"{times.local(copy.made)}{why}: {copy.contents()}", f"  {copy.path}"]
    if kept:
        sentences.append("`restore FILE` brings one back.")
    elif run.path is None and not all:
        sentences.append("On PostgreSQL, backups are the server's job. `backup` makes one by hand.")
    elif home is None:
        sentences.append("LEDGER_BACKUPS is `off`, so the ledger keeps no copies.")
    else:
        sentences.append(
            f"There is no copy of {run.label} yet. If it has moved, try `backups --all`."
        )
    return Reply.saying({"backups": kept, "folder": place and str(place)}, *sentences)


@command("campaign remove", FILES, "campaign remove", local=True)
def remove_campaign(
    run: Run, *, force: Annotated[bool, Switch("Don't ask first.")] = False
) -> Reply:
    """Take this campaign out of the database. An export of it is kept."""
    log = run.unit.log
    if not force:
        run.agree(
            f"Remove {quoted(log.name)} ({counted(log.length(projected=False), 'event')}) from"
            f" {run.label}? An export is kept, but its links will stop working."
        )
    export = remove(log)
    run.close()
    run.stored = "It was removed"
    sentences = [
        f"Removed {quoted(log.name)} from {run.label}. It is kept in {export}.",
        f"{copies.way_back(str(export), Address(run.db))} brings it back.",
    ]
    return Reply.saying({"campaign": log.name, "kept": str(export)}, *sentences)


@command("restore", FILES, "restore noir-copy.db", local=True)
def restore_(
    run: Run,
    file: Annotated[Path, File("A backup, or an export (.jsonl).", metavar="FILE")],
    *,
    force: Annotated[bool, Switch("Even if FILE lacks some events.")] = False,
) -> Reply:
    """Put campaigns back as a backup or an export has them, keeping what that replaces."""
    with run.progress("Restoring") as progress:
        done = restore_file(run.db, file, run.campaign_name, force=force, progress=progress)
    kept = [f"What was there is kept in {listed(done.kept)}."] if done.kept else []
    run.stored = " ".join([f"{file} was restored.", *kept]).rstrip(".")
    sentences = [
        f"Restored {quoted(each.campaign)} in {run.label}: {counted(each.events, 'event')}"
        + (f", without {each.dropped:,} that {file} lacks." if each.dropped else ".")
        for each in done.restored
    ]
    return Reply.saying(done, *(sentences + kept + done.warnings))


@command("rebuild", FILES, "rebuild", local=True)
def rebuild_(
    run: Run, *, force: Annotated[bool, Switch("Even if the log was cut short.")] = False
) -> Reply:
    """Make the projections, and any missing table, view or guard, again from the log."""
    playing = run.opened.get((run.db, run.campaign_name))
    with run.progress("Rebuilding") as progress:
        done = repair(
            run.db, playing.log.name if playing else run.campaign_name, progress, force=force
        )
    run.stored = "The rebuild was stored"
    run.adopt(done.campaign)
    sentences = [f"Rebuilt the projections from {counted(done.rebuilt, 'event')}."]
    sentences += [f"Mended {listed(done.mended)}."] if done.mended else []
    sentences += (
        [f"Put back the guards {listed(done.guards_restored)}."] if done.guards_restored else []
    )
    sentences += [f"The damaged file is kept as {file}." for file in done.kept]
    return Reply.saying(done, *(sentences + done.warnings))
