"""The one door. Every front end hands `perform` a command and its values, and gets a result."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from ledger.commands import concentration, piling, players
from ledger.commands.call import Call
from ledger.commands.declare import TELLS, Command
from ledger.commands.reply import Reply
from ledger.commands.unit import fingerprint
from ledger.errors import Refused, UsageError
from ledger.reading import refusals
from ledger.reports.layouts import answers
from ledger.reports.outcome import Outcome
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import event_numbers


def perform(call: Call, command: Command, values: Mapping[str, Any]) -> Reply:
    """`values` are by the names of the command's parameters. Raises LedgerError."""
    if call.player is not None:
        players.permit(command, values)
    if call.player is not None or call.words:
        piling.check_lists(command, values, only_names=call.player is None)
    for param in command.params:
        # False takes an option off an amended event, whatever its type.
        if param.name in values and not (command.false_unsets and values[param.name] is False):
            param.field.check_type(param.label, values[param.name])
    args, options = list[Any](), dict(values)
    for param in command.own:
        if param.required and param.name not in values:
            raise misuse(call, command, f"Missing {param.called}", f"{param.label} is needed.")
        if param.positional and param.name in values:
            args += options.pop(param.name) if param.spread else [options.pop(param.name)]
    if not command.method:
        if call.public and not (command.public or command.open):
            raise Refused(f"`{command.name}` has no view for the players", "Run it in private.")
        result: Reply = command.run(call, *args, **options)
        return result
    if command.keeps_copy and not options.get("dry_run"):
        call.unit.keep_copy(command.keeps_copy)
    try:
        if command.asks_when_bare and not args and call.asks and "dry_run" not in options:
            outcome = _record_once_confirmed(call, command, options)
        else:
            outcome = _record(call, command, args, options)
    except Refused as refusal:
        if call.public:  # It was the GM's command, so its refusal knows the secrets.
            raise refusals.fit_for(call.reader(), refusal, call.words) from None
        raise
    receipt = None
    if outcome.events and not call.lazy:
        call.stored = f"It was stored as {event_numbers(outcome.events)}"
        if command.gives_receipt:
            receipt = call.unit.current_log().token(outcome.events[-1])
    more = {"receipt": receipt} if command.gives_receipt and outcome.events else {}
    return Reply(outcome, lambda: answers.in_full(outcome.answer, receipt), more)


def misuse(call: Call, command: Command, message: str, plain: str = "") -> UsageError:
    more = f"ledger {command.name} --help" if call.modules else f"help {command.name}"
    hint = f"For example: `{command.example}`. `{more}` has more."
    return UsageError(message[:300], hint, plain=plain)


def _record(call: Call, command: Command, args: list[Any], given: dict[str, Any]) -> Outcome:
    unit, author, begin, request = call.unit, call.author, Operation, None
    own = {name: value for name, value in given.items() if name not in command.shared}
    if call.player is not None:
        author = players.author_of(Story(unit.current_log()), call.player)
        begin = players.PlayerOperation
    options = given | {"author": author} | ({} if call.key is None else {"key": call.key})
    if "key" in options:
        meant = {k: v for k, v in given.items() if v is not False or command.false_unsets}
        request = fingerprint(command.method, args, meant)
    reader = None if call.lazy else call.reader

    def run(op: Operation) -> None:
        tells_the_story = TELLS.keys() <= command.shared.keys()
        with concentration.followed(op) if tells_the_story else nullcontext():
            command.run(op, *args, **own)

    return unit.record(run, options, request, begin=begin, reader=reader)


def _record_once_confirmed(call: Call, command: Command, given: dict[str, Any]) -> Outcome:
    preview = _record(call, command, [], given | {"dry_run": True}).answer
    if not preview.repeated:
        call.confirm(preview)
    with call.unit.batch():
        outcome = _record(call, command, [], given)
        shown, done = preview.correction, outcome.answer.correction
        if shown and done and shown.events != done.events:
            raise Refused(
                "Someone recorded meanwhile, so it would take something else", "Try again."
            )
    return outcome
