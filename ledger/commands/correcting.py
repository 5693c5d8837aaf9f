"""Undo, redo, amend and move."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from ledger import events as ev
from ledger.commands import amendment
from ledger.commands.declare import CORRECT, RECORDS, command
from ledger.commands.kinds import flat
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import RANGE, EventNumber, Number, Place, Stretch, Text
from ledger.history.chain import Record
from ledger.history.steps import UNDONE
from ledger.store.authors import recorded_by, undoable
from ledger.store.operation import Operation
from ledger.store.story import Story

Numbers = Annotated[
    int | str,
    Stretch(
        "Events, ranges such as 38-49, or periods such as combat:2.", metavar="[N…]", many=True
    ),
]
Check = Callable[[Record], Refused | None]


def _chosen(op: Operation, given: Iterable[Any], check: Callable[[list[int]], Check]) -> list[int]:
    """An event that is named must pass the check. A range or a period passes over what doesn't."""
    named: dict[int, Record] = {}
    swept: dict[int, Record] = {}
    for one in flat(given):
        if isinstance(one, range):
            one = f"{one.start}-{one.stop - 1}"
        if span := op.period(one):
            rows = op.story().rows(span.start.position, span.stop)
            swept |= op.log.records({row.number for row in rows})
        elif isinstance(one, str) and (ends := RANGE.fullmatch(one)):
            first, last = (op.event(int(end)).number for end in ends.groups())
            if first > last:
                raise UsageError(
                    f"The range {quoted(one)} runs backwards", f"Write {last}-{first}."
                )
            swept |= {r.number: r for r in op.log.onward(first, last) if r.kind not in ev.ASIDES}
        else:
            record = op.event(one)
            named[record.number] = record
    refusal = check([*named, *swept])
    for error in filter(None, map(refusal, named.values())):
        raise error
    found = sorted({*named, *(number for number, record in swept.items() if not refusal(record))})
    if flat(given) and not found:
        raise Refused(
            "That applies to none of those events", "`log --recorded` shows how each stands."
        )
    return found


def _cannot(record: Record, verb: str) -> Refused | None:
    if record.number == 1:
        return Refused(
            f"Event 1 creates the campaign, and can't be {verb}", "Start another with `init NAME`."
        )
    if record.kind not in ev.UNDO_REDO:
        return None
    opposite, own = ("redo", "an undo") if record.kind == ev.Undo.kind else ("undo", "a redo")
    return Refused(
        f"Event {record.number} is itself {own}, and can't be {verb}",
        f"`{opposite} {' '.join(map(str, record.named()[:20]))}` reverses it.",
    )


def _is_undone(story: Story, number: int, how: str) -> Refused:
    if number in story.masked:
        merge = story.masker(number)
        return Refused(
            f"Event {number} came in by a merge that is undone", f"`redo {merge}` brings that back."
        )
    return Refused(f"Event {number} is {how}", f"`redo {number}` brings it back.")


@command("undo", CORRECT, 'undo 3 --reason "that one missed"', RECORDS, method="undo", open=True)
def undo(op: Operation, *given: Numbers, reason: ev.Reason = None) -> None:
    """Take back your latest command, or any events. What came after is replayed."""
    story = op.story()

    def check(numbers: list[int]) -> Check:
        undone = story.corrections(numbers).undone
        return lambda r: (
            _cannot(r, "undone")
            or (_is_undone(story, r.number, "already undone") if r.number in undone else None)
        )

    if not (events := _chosen(op, given, check) or undoable(story, op.author)):
        raise Refused(
            f"{op.author} has nothing left to undo",
            "`undo N` takes back anyone's event; `log` shows the numbers.",
        )
    op.record(ev.Undo(tuple(events), reason=reason))


@command("redo", CORRECT, "redo", RECORDS, method="redo")
def redo(
    op: Operation,
    *given: Annotated[
        int | str, Stretch("Events, or ranges such as 38-49.", metavar="[N…]", many=True)
    ],
    reason: ev.Reason = None,
) -> None:
    """Bring back what you last undid, or any undone events."""
    story = op.story()

    def check(numbers: list[int]) -> Check:
        undone = story.corrections(numbers).undone

        def refusal(record: Record) -> Refused | None:
            if record.kind in ev.UNDO_REDO:
                return _cannot(record, "redone")
            if record.number not in undone:
                return Refused(
                    f"Event {record.number} is not undone",
                    "`log --recorded` shows which events are.",
                )
            return _is_undone(story, record.number, "") if record.number in story.masked else None

        return refusal

    if any(map(op.period, flat(given))):
        raise UsageError("What is undone is in no period", "Give a range, as in `redo 38-49`.")
    op.record(
        ev.Redo(tuple(_chosen(op, given, check) or sorted(_latest_undone(op))), reason=reason)
    )


def _latest_undone(op: Operation) -> set[int]:
    story, since = op.story(), ""
    for record in recorded_by(story, op.author):
        if record.kind not in ev.UNDO_REDO:
            since = f": they have undone nothing that is still out since recording #{record.number}"
            break
        taken = ev.targets(record.event()) if record.kind == ev.Undo.kind else ()
        if undone := story.corrections(taken).undone.intersection(taken) - story.masked:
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


_BESIDE = {
    "before": Place("Directly before event N, or before a period such as combat:2."),
    "after": Place("Directly after event N, or after a period."),
    **RECORDS,
}


@command("move", CORRECT, "move 5 --before 4", _BESIDE, method="move")
def move(op: Operation, *given: Numbers, reason: ev.Reason = None) -> None:
    """Put events in another place in the story. They keep their numbers and their order."""
    story = op.story()
    if not (flat(given) and op.inserted):
        raise UsageError("Say what moves, and where", "As in `move 5 --before 4`, or with --after.")

    def check(numbers: list[int]) -> Check:
        corrections = story.corrections(numbers)

        def refusal(record: Record) -> Refused | None:
            if record.kind in ev.PLACELESS:
                return Refused(
                    f"Event {record.number} has no place in the story",
                    "Choose a story event from `log`.",
                )
            dropped = (
                corrections.united(record.number) and story.step(record.number).status == UNDONE
            )
            out = dropped or record.number in corrections.undone
            return _cannot(record, "moved") or (
                _is_undone(story, record.number, "undone") if out else None
            )

        return refusal

    events = sorted(_chosen(op, given, check), key=story.position)
    if (beside := op.before or op.after) in events:
        raise Refused(f"Event {beside} is one of those that move", "Choose a neighbour that stays.")
    op.record(ev.Move(tuple(events), op.played, op.before, op.after, reason=reason))
