"""One line in, one result out. Every front end comes here, and permissions are applied here."""

from typing import Any

from msgspec.structs import asdict

from ledger.commands import players
from ledger.commands.call import Call, Result
from ledger.commands.declare import Command
from ledger.commands.syntax import help, parser
from ledger.errors import Refused, UsageError
from ledger.events import UNDO_REDO
from ledger.reports.answer import Answer, answer
from ledger.reports.describe.edits import Edit
from ledger.reports.reader import Reader
from ledger.reports.redactor import Redactor
from ledger.reports.render.terminal import answers
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import event_numbers


def run(call: Call, words: list[str]) -> Result:
    """Raises LedgerError."""
    call.words = words = parser.undashed(words, parser.settings(call))
    command, words = parser.split(call, words)
    if command is None:
        if "--help" not in words:
            raise UsageError("No command was given", "`help` lists them.")
        return help.of_all(call)
    known = (*command.params, *parser.settings(call))
    call.words, words = (parser.undashed([*some], known) for some in (call.words, words))
    if call.player is not None:
        players.permit(command, {})
    words, options = parser.read(call, command, parser.rejoined(call, command, words))
    if options.pop("help", False):
        return help.of(call, command)
    call.permit(command, options)
    call.configure({name: options.pop(name) for name in call.settings if name in options})
    *earlier, last = parser.spellings(command, words, options)
    for spelling in earlier:
        try:
            return _perform(call, command, parser.values(call, command, *spelling))
        except Refused:
            continue
    return _perform(call, command, parser.values(call, command, *last))


def _perform(call: Call, command: Command, given: dict[str, Any]) -> Result:
    if call.player is not None:
        players.permit(command, given)
    args: list[Any] = []
    for param in (param for param in command.own if param.positional and param.name in given):
        args += given.pop(param.name) if param.spread else [given.pop(param.name)]
    if command.name in UNDO_REDO and not args and call.asks and "dry_run" not in given:
        return _record_once_confirmed(call, command, given)
    if command.method:
        return _record(call, command, args, given)
    if call.public and not (command.public or command.open):
        raise Refused(f"`{command.name}` has no view for the players", "Run it in private.")
    result: Result = command.run(call, *args, **given)
    return result


def _record_once_confirmed(call: Call, command: Command, given: dict[str, Any]) -> Result:
    """A shell drops `#3` as a comment, which leaves a bare `undo` that takes something else."""
    shown: Answer = (preview := _record(call, command, [], given | {"dry_run": True})).data
    if not shown.repeated:
        call.confirm(preview)
    return _record(call, command, [], given, shown.correction)


def _record(
    call: Call, command: Command, args: list[Any], given: dict[str, Any], agreed: Edit | None = None
) -> Result:
    unit, begin = call.unit, Operation
    given |= {"key": call.key} if call.key is not None else {}
    # A dry run is the real thing rolled back, so the answer is worked out inside the transaction.
    with unit.log.db.mutex, unit.transaction(given.get("dry_run", False)):
        if call.player is not None:
            author, begin = (
                players.author_of(Story(unit.current_log()), call.player),
                players.PlayerOperation,
            )
        else:
            author = unit.author if call.author is None else call.author
        done, repeated = unit.record(command, args, given | {"author": author}, begin)
        reader = call.reader()
        if unit.dry_run and reader.redactor.player:
            stored = Story(unit.log, done.numbers.start - 1)
            redactor = Redactor(reader.story, player=True, stored=stored)
            reader = Reader(reader.viewpoint, redactor, strict=reader.strict)
        said = answer(reader, done, dry_run=unit.dry_run, repeated=repeated)
        if agreed and said.correction and said.correction.events != agreed.events:
            raise Refused(
                "Someone recorded meanwhile, so it would take something else", "Try again."
            )
        more = asdict(said.roll) if said.roll else {}
        if said.events and command.name == "session end":
            more["receipt"] = unit.log.token(said.events[-1])
    if said.events:
        call.stored = f"It was stored as {event_numbers(said.events)}"
    return Result(said, lambda: answers.answer(said, more.get("receipt")), more)
