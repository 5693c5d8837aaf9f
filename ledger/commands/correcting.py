"""Undo, redo and amend."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any

from ledger import events as ev
from ledger.commands import amendment
from ledger.commands.declare import CORRECT, RECORDS, command
from ledger.commands.kinds import flat
from ledger.errors import Refused
from ledger.fields import EventNumber, Number, Text
from ledger.history.chain import Record
from ledger.store.operation import Operation

Numbers = Annotated[int | str, EventNumber("Just these events.", metavar="[N…]", many=True)]


@command("undo", CORRECT, 'undo 3 --reason "that one missed"', RECORDS, method="undo", open=True)
def undo(op: Operation, *given: Numbers, reason: ev.Reason = None) -> None:
    """Take back your latest command, or any events. What came after is replayed."""
    story, named = op.story(), _records(op, given)
    events = [record.number for record in named]
    for record in named:
        if record.number == 1:
            raise Refused(
                "Event 1 creates the campaign, and can't be undone",
                "Start another with `init NAME`.",
            )
        if record.kind in ev.UNDO_REDO:
            raise _is_undo_or_redo(record, "undone")
    if undone := story.corrections(events).undone.intersection(events):
        first = min(undone)
        raise Refused(f"Event {first} is already undone", f"`redo {first}` brings it back.")
    numbers = events or latest_in_force(op)
    op.record(ev.Undo(tuple(sorted(numbers)), reason=reason))


def latest_in_force(op: Operation) -> list[int]:
    story = op.story()
    mine = story.log.backward(story.known, op.author)
    for _, group in groupby(mine, attrgetter("operation")):
        # Each with the story event that it depends on: itself, or the one that it amends.
        about = {
            r.number: r.story_event() for r in group if r.number > 1 and r.kind not in ev.UNDO_REDO
        }
        undone = story.corrections(about.values()).undone
        if in_force := [n for n, told in about.items() if not undone & {n, told}]:
            return in_force
    raise Refused(
        f"{op.author} has nothing left to undo",
        "`undo N` takes back anyone's event; `log` shows the numbers.",
    )


@command("redo", CORRECT, "redo", RECORDS, method="redo")
def redo(op: Operation, *given: Numbers, reason: ev.Reason = None) -> None:
    """Bring back what you last undid, or any undone events."""
    story, named = op.story(), _records(op, given)
    events = [record.number for record in named]
    undone = story.corrections(events).undone
    for record in named:
        if record.kind in ev.UNDO_REDO:
            raise _is_undo_or_redo(record, "redone")
        if record.number not in undone:
            raise Refused(
                f"Event {record.number} is not undone",
                "`log --recorded` shows which events are.",
            )
    numbers = set(events) or _latest_undone(op)
    op.record(ev.Redo(tuple(sorted(numbers)), reason=reason))


def _latest_undone(op: Operation) -> set[int]:
    story, since = op.story(), ""
    for record in story.log.backward(story.known, op.author):
        if record.kind not in ev.UNDO_REDO:
            since = f": they have undone nothing that is still out since recording #{record.number}"
            break
        taken = ev.targets(record.event()) if record.kind == ev.Undo.kind else ()
        if undone := story.corrections(taken).undone.intersection(taken):
            return undone
    raise Refused(
        f"{op.author} has nothing to redo{since}",
        "`redo N` brings back any undone event; `log --recorded` shows them.",
    )


@command(
    "amend",
    CORRECT,
    'amend 3 7 --reason "misread the dice"',
    RECORDS,
    more=amendment.options,
    method="amend",
)
def amend(
    op: Operation,
    event: Annotated[int | str, EventNumber("The event to change.")],
    number: Annotated[
        int | None, Number("Its own number, as a hit's damage.", metavar="[NUMBER]")
    ] = None,
    *,
    unset: Annotated[Sequence[str], Text("Remove an option.", metavar="OPTION", many=True)] = (),
    reason: ev.Reason = None,
    **fields: Any,
) -> None:
    """Change an event, with the options of the command that recorded it."""
    given = {name: value for name, value in fields.items() if value is not False}
    unset = [*flat([unset]), *(fields.keys() - given.keys())]
    record = op.event(event)
    op.record(
        ev.Amend(record.number, amendment.fields(op, record, number, given, unset), reason=reason)
    )


def _records(op: Operation, numbers: Iterable[Any]) -> list[Record]:
    return [*{record.number: record for record in map(op.event, flat(numbers))}.values()]


def _is_undo_or_redo(record: Record, verb: str) -> Refused:
    opposite = "redo" if record.kind == ev.Undo.kind else "undo"
    named = " ".join(map(str, ev.targets(record.event())[:20]))
    return Refused(
        f"Event {record.number} is itself {'an undo' if opposite == 'redo' else 'a redo'},"
        f" and can't be {verb}",
        f"`{opposite} {named}` reverses it.",
    )
