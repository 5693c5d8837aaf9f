"""`import`."""

import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec.structs import asdict

from ledger.cli.file_commands import File
from ledger.cli.run import Run
from ledger.commands.call import Result
from ledger.commands.declare import FILES, RECORDS, Fields, command
from ledger.commands.unit import fingerprint
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import Choice, Number, Switch, Text, declared
from ledger.files import user_files
from ledger.games.game import Game
from ledger.maintenance import copies, jsonl
from ledger.reports.render.terminal import imports
from ledger.reports.render.terminal.base import say
from ledger.spreadsheets import importer
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.rows import dates
from ledger.store.db.address import Address
from ledger.store.writing.operation import Operation
from ledger.text import chosen, counted, typed


class _Handling(NamedTuple):
    skip_bad: bool
    rejects: Path | None
    force: bool
    dry_run: bool
    key: str | None


def _stranger(game: Game) -> Fields:
    sheet = declared(game.events["add"]).items()
    help = "Add those whom the file never introduces, with this."
    return {name: Number(help, book=field.book) for name, field in sheet if field.needed}


@command("import", FILES, "import fights.csv --dry-run", RECORDS, more=_stranger, local=True)
def import_(
    run: Run,
    file: Annotated[Path, File("An export (.jsonl), or CSV, TSV, xlsx or ods.", metavar="FILE")],
    *,
    map: Annotated[
        list[str] | None,
        Text("Say what a column is, or `ignore` it.", metavar="THEIRS=ours", many=True),
    ] = None,
    sheet: Annotated[
        str | None, Text("Which sheet of a workbook, or `all`.", metavar="NAME")
    ] = None,
    encoding: Annotated[
        str | None, Text("If it is not UTF-8: windows-1250, shift-jis…", metavar="NAME")
    ] = None,
    order: Annotated[
        str | None, Choice("For 03/04/26.", flag="--dates", metavar="ORDER", choices=dates.ORDERS)
    ] = None,
    add_missing: Annotated[
        bool, Switch("Add those whom the file never introduces, if that takes no sheet.")
    ] = False,
    fresh_extras: Annotated[
        bool, Switch("A numbered extra whom it adds is a new character in each session.")
    ] = False,
    skip_bad: Annotated[bool, Switch("Take the rows that can be read.")] = False,
    rejects: Annotated[
        Path | None, File("Write the bad rows here, as CSV to mend and import.", metavar="FILE")
    ] = None,
    force: Annotated[bool, Switch("Replace the file of --rejects if it exists.")] = False,
    update: Annotated[bool, Switch("Of an edited roster, `set` what differs.")] = False,
    only_new: Annotated[bool, Switch("Of an edited file, the new rows.")] = False,
    again: Annotated[bool, Switch("Every row, even if it came in before.")] = False,
    **more: Any,
) -> Result:
    """Bring in a spreadsheet, or a whole exported log."""
    dry_run, key = more.pop("dry_run", False), more.pop("key", None)
    order = order and chosen(order, dates.ORDERS)
    choices = importer.ImportOptions(
        map or (), sheet, order, encoding, more, add_missing, fresh_extras, again, only_new, update
    )
    if user_files.is_database(file):
        raise Refused(
            f"{file} is a database", "Open it with --db, put it back with `restore`, or `merge` it."
        )
    if not dry_run:
        copies.keep(Address(run.db), if_sound=True)
    if not jsonl.is_export(file):
        if rejects and user_files.same(rejects, file):
            raise Refused(f"{rejects} is the file being imported", "Give --rejects another name.")
        handling = _Handling(skip_bad, rejects, force, dry_run, key)
        return _spreadsheet(run, file, choices, handling)
    if choices != importer.ImportOptions() or skip_bad or rejects:
        raise UsageError("Those options are for spreadsheets", "An export comes in whole.")
    with run.progress("Importing") as progress:
        done = jsonl.import_(run.db, file, dry_run=dry_run, progress=progress)
    if not dry_run:
        run.stored = "It was stored"
        run.adopt(done.campaign)
    verb = "Dry run: would add" if dry_run else "Added"
    said = f"{verb} {counted(done.added, 'event')} of {done.total:,} to {quoted(done.campaign)}"
    return Result(done, lambda: [say(f"{said} in {run.label}.")], {"dry_run": dry_run})


def _spreadsheet(run: Run, file: Path, choices: importer.ImportOptions, how: _Handling) -> Result:
    unit = run.unit
    try:
        job = importer.Import(unit.log.game, file, choices)
    except columns.NeedsMapping as error:
        error.hint += f" Most likely: {_command(run, file, error.details['map'])}"
        raise
    report = job.report

    def record(op: Operation) -> None:
        job.record(op, progress)
        # Inside the transaction, so that no row is skipped unless it was written.
        if report.bad_rows and how.rejects:
            with (
                user_files.writing(how.rejects, force=how.force, database=run.path) as draft,
                draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as out,
            ):
                job.write_rejects(out)
        if report.bad_rows and not how.skip_bad:
            command = _command(run, file, report.map, how.rejects)
            raise imports.refusal(report, file, how.rejects, command)

    with run.progress("Importing") as progress:
        request = how.key and fingerprint("import", job.request(), {})
        options = {"key": how.key, "author": run.author, "dry_run": how.dry_run}
        said = unit.record(record, options, request, reader=run.reader).answer
    run.stored = "It was stored" if said.events else None
    written = how.rejects if report.bad_rows else None
    command = _command(run, file, report.map, written)
    more = {"warnings": report.warnings + said.warnings, "rejects": written and str(written)}
    return Result(
        said, lambda: imports.imported(said, report, written, command), asdict(report) | more
    )


def _command(run: Run, file: Path, map: dict[str, str], written: Path | None = None) -> str | None:
    """The line that was typed, with a further mapping. It may replace the rejects `written`."""
    if not map:
        return None
    words = ["ledger"]
    for whole in run.words:
        for word in whole.split("=", 1) if whole.startswith("--") else [whole]:
            if re.fullmatch(r"--[a-z-]*", word):
                words.append(word)
            elif word == run.database:  # Without any password.
                words.append(typed(run.label, "DATABASE"))
            else:
                words.append(typed(file.as_posix(), "FILE") if Path(word) == file else typed(word))
    added = ["--force"] if written and "--force" not in words else []
    for theirs, ours in map.items():
        added += "--map", typed(f"{theirs}={ours}", typed(f"{columns.key(theirs)}={ours}"))
    end = words.index("--") if "--" in words else len(words)
    return " ".join([*words[:end], *added, *words[end:]])
