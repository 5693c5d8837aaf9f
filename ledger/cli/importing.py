"""`import`."""

from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import asdict

from ledger.cli.files import File
from ledger.cli.run import Run
from ledger.commands.call import Result
from ledger.commands.declare import FILES, RECORDS, Fields, command
from ledger.commands.unit import fingerprint
from ledger.errors import Refused, UsageError, quoted
from ledger.exchange import dates, files, spreadsheet, whole_log
from ledger.fields import Choice, Number, Switch, Text, declared
from ledger.games.game import Game
from ledger.reports.answer import answer
from ledger.reports.render import imports
from ledger.reports.render.base import say
from ledger.text import chosen, counted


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
    sheet: Annotated[str | None, Text("Which sheet of a workbook.", metavar="NAME")] = None,
    order: Annotated[
        str | None, Choice("For 03/04/26.", flag="--dates", metavar="ORDER", choices=dates.ORDERS)
    ] = None,
    add_missing: Annotated[
        bool, Switch("Add those whom the file never introduces, if that takes no sheet.")
    ] = False,
    skip_bad: Annotated[bool, Switch("Take the rows that can be read.")] = False,
    only_new: Annotated[bool, Switch("Of an edited file, the new rows.")] = False,
    again: Annotated[bool, Switch("Every row, even if it came in before.")] = False,
    **more: Any,
) -> Result:
    """Bring in a spreadsheet, or a whole exported log."""
    dry_run, key = more.pop("dry_run", False), more.pop("key", None)
    order = order and chosen(order, dates.ORDERS)
    choices = spreadsheet.Choices(
        map or (), sheet, order, more, add_missing, skip_bad, again, only_new
    )
    if files.is_database(file):
        raise Refused(f"{file} is a database", "Open it with --db, or put it back with `restore`.")
    if not whole_log.is_export(file):
        return _spreadsheet(run, file, choices, dry_run, key)
    if choices != spreadsheet.Choices():
        raise UsageError("Those options are for spreadsheets", "An export comes in whole.")
    with run.progress("Importing") as progress:
        done = whole_log.import_(run.db, file, dry_run=dry_run, progress=progress)
    if not dry_run:
        run.stored = "It was stored"
        run.adopt(done.campaign)
    verb = "Dry run: would add" if dry_run else "Added"
    said = f"{verb} {counted(done.added, 'event')} of {done.total:,} to {quoted(done.campaign)}"
    return Result(done, lambda: [say(f"{said} in {run.label}.")], {"dry_run": dry_run})


def _spreadsheet(
    run: Run, file: Path, choices: spreadsheet.Choices, dry_run: bool, key: str | None
) -> Result:
    unit = run.unit
    with run.progress("Importing") as progress:
        record, rows, report = spreadsheet.prepare(unit.log.game, file, choices, progress)
        request = key and fingerprint("import", rows, {})
        with unit.batch(dry_run=dry_run):
            done, repeated = unit.perform(record, {"key": key, "author": run.author}, request)
            said = answer(run.reader(), done, dry_run=dry_run, repeated=repeated)
    run.stored = "It was stored" if said.events else None
    return Result(said, lambda: imports.imported(said, report), asdict(report))
