"""`import` and `bestiary import`."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from ledger.cli.file_commands import Encoding, File
from ledger.cli.run import Run
from ledger.commands import importing
from ledger.commands.declare import FILES, PREPARE, RECORDS, Fields, command
from ledger.commands.importing import Handling
from ledger.commands.reply import Reply
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import Choice, Number, Switch, Text, declared, not_together
from ledger.files import user_files
from ledger.games.game import Game
from ledger.maintenance import copies, jsonl
from ledger.reports.document import say
from ledger.spreadsheets.importer import ImportOptions
from ledger.spreadsheets.rows import dates
from ledger.store.db.address import Address
from ledger.text import chosen, counted, typed

Map = Annotated[
    list[str] | None,
    Text("Say what a column is, or `ignore` it.", metavar="THEIRS=ours", many=True),
]
Sheet = Annotated[str | None, Text("Which sheet of a workbook, or `all`.", metavar="NAME")]


def _stranger(game: Game) -> Fields:
    sheet = declared(game.events["add"]).items()
    help = "Add those whom the file never introduces, with this."
    return {name: Number(help, book=field.book) for name, field in sheet if field.needed}


@command("import", FILES, "import fights.csv --dry-run", RECORDS, more=_stranger, local=True)
def import_(
    run: Run,
    file: Annotated[Path, File("An export (.jsonl), or CSV, TSV, xlsx or ods.", metavar="FILE")],
    *,
    map: Map = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    order: Annotated[
        str | None, Choice("For 03/04/26.", flag="--dates", metavar="ORDER", choices=dates.ORDERS)
    ] = None,
    add_missing: Annotated[
        bool, Switch("Add those whom the file never introduces, if that takes no sheet.")
    ] = False,
    party: Annotated[
        str | None,
        Text(
            "The players' characters. Any other stranger is a foe of one session.", metavar="NAME,…"
        ),
    ] = None,
    heal_between_sessions: Annotated[
        bool, Switch("Start each session with the party alive and unhurt, as rulings.")
    ] = False,
    fresh_extras: Annotated[
        bool, Switch("An extra whom it adds is a new character in each session: the default.")
    ] = False,
    no_fresh_extras: Annotated[bool, Switch("Such an extra stays hurt.")] = False,
    skip_bad: Annotated[bool, Switch("Take the rows that can be read.")] = False,
    rejects: Annotated[
        Path | None, File("Write the bad rows here, as CSV to mend and import.", metavar="FILE")
    ] = None,
    force: Annotated[bool, Switch("Replace the file of --rejects if it exists.")] = False,
    update: Annotated[bool, Switch("Of an edited roster, `set` what differs.")] = False,
    only_new: Annotated[bool, Switch("Of an edited file, the new rows.")] = False,
    again: Annotated[bool, Switch("Every row, even if it came in before.")] = False,
    **more: Any,
) -> Reply:
    """Bring in a spreadsheet, or a whole exported log."""
    dry_run, key = more.pop("dry_run", False), more.pop("key", None)
    order = order and chosen(order, dates.ORDERS)
    if fresh_extras and no_fresh_extras:
        raise not_together("--fresh-extras", "--no-fresh-extras")
    choices = ImportOptions(
        map or (),
        sheet,
        order,
        encoding,
        more,
        add_missing,
        not no_fresh_extras,
        again,
        only_new,
        update,
        party or (),
        heal_between_sessions,
    )
    if user_files.is_database(file):
        raise Refused(
            f"{file} is a database", "Open it with --db, put it back with `restore`, or `merge` it."
        )
    if not dry_run:
        copies.keep(Address(run.db), copies.BEFORE_IMPORT, if_sound=True)
    if not jsonl.is_export(file):
        if rejects and user_files.same(rejects, file):
            raise Refused(f"{rejects} is the file being imported", "Give --rejects another name.")
        how = Handling(skip_bad, dry_run, key, rejects, force, partial(_command, run, file))
        with run.progress("Importing") as progress:
            return importing.spreadsheet(run, file, choices, how, progress)
    if choices != ImportOptions() or skip_bad or rejects:
        raise UsageError("Those options are for spreadsheets", "An export comes in whole.")
    with run.progress("Importing") as progress:
        done = jsonl.import_(run.db, file, dry_run=dry_run, progress=progress)
    if not dry_run:
        run.stored = "It was stored"
        run.adopt(done.campaign)
        copies.keep(Address(run.db), copies.AFTER_IMPORT)
    verb = "Dry run: would add" if dry_run else "Added"
    text = f"{verb} {counted(done.added, 'event')} of {done.total:,} to {quoted(done.campaign)}"
    return Reply(done, lambda: [say(f"{text} in {run.label}.")], {"dry_run": dry_run})


@command("bestiary import", PREPARE, "bestiary import monsters.json", RECORDS, local=True)
def bestiary_import(
    run: Run,
    file: Annotated[Path, File("A roster, or a JSON list of records.", metavar="FILE")],
    *,
    map: Map = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_bad: Annotated[bool, Switch("Take the good rows even if most are bad.")] = False,
    **more: Any,
) -> Reply:
    """Bring a list of monsters into the bestiary, or update them."""
    if not more.get("dry_run"):
        copies.keep(Address(run.db), copies.BEFORE_IMPORT, if_sound=True)
    choices = ImportOptions(map or (), sheet, encoding=encoding)
    return importing.monsters(run, file, choices, Handling(skip_bad, **more))


def _command(run: Run, file: Path, added: list[str]) -> str:
    """The line that was typed, with further options."""
    words = ["ledger"]
    for whole in run.words:
        for word in whole.split("=", 1) if whole.startswith("--") else [whole]:
            if re.fullmatch(r"--[a-z-]*", word):
                words.append(word)
            elif word == run.database:  # Without any password.
                words.append(typed(run.label, "DATABASE"))
            else:
                words.append(typed(file.as_posix(), "FILE") if Path(word) == file else typed(word))
    end = words.index("--") if "--" in words else len(words)
    return " ".join([*words[:end], *added, *words[end:]])
