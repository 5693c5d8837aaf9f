"""Undo, redo, amend and move."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

from msgspec.structs import replace

from ledger import dice
from ledger import events as ev
from ledger.advice import Advice, Caution
from ledger.commands.builtin import amendment, exposure
from ledger.commands.declare import CORRECT, RECORDS, FormHints, command
from ledger.commands.values import flat
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import (
    LAST,
    RANGE,
    Amount,
    EventNumber,
    Place,
    Score,
    Stretch,
    Switch,
    Text,
    declared,
)
from ledger.games import registry
from ledger.history.chain import Record
from ledger.history.steps import UNDONE
from ledger.store.story import periods, secrecy
from ledger.store.story.authors import recorded_by, undoable
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import event_numbers, ranges

Numbers = Annotated[
    int | str,
    Stretch(
        "Events, ranges such as 38-49, or periods such as combat:2.", metavar="[N…]", many=True
    ),
]
Objector = Callable[[Record], Refused | None]


class Chosen(NamedTuple):
    events: list[int]
    named: set[int]
    """Those that were given one by one."""
    passed: set[int]
    """Those in a range or a period that it doesn't apply to."""


def _chosen(
    op: Operation, verb: str, given: Iterable[Any], check: Callable[[list[int]], Objector]
) -> Chosen:
    """An event that is named must pass the check. A range or a period passes over what doesn't."""
    named: dict[int, Record] = {}
    swept: dict[int, Record] = {}
    for word in flat(given):
        if isinstance(word, range):
            word = f"{word.start}-{word.stop - 1}"
        if span := op.period(word):
            swept |= op.log.records(_events_in(op.story(), span, verb))
        elif isinstance(word, str) and (ends := RANGE.fullmatch(word)):
            first, last = (op.event(int(end)).number for end in ends.groups())
            if first > last:
                raise UsageError(
                    f"The range {quoted(word)} runs backwards", f"Write {last}-{first}."
                )
            swept |= {r.number: r for r in op.log.onward(first, last) if r.kind not in ev.ASIDES}
        else:
            record = op.event(word)
            named[record.number] = record
    refusal = check([*named, *swept])
    for error in filter(None, map(refusal, named.values())):
        raise error
    passed = {number for number, record in swept.items() if refusal(record)}
    chosen_numbers = sorted({*named, *swept} - passed)
    if flat(given) and not chosen_numbers:
        raise Refused(
            "That applies to none of those events", "`log --recorded` shows how each stands."
        )
    return Chosen(chosen_numbers, set(named), passed)


def _events_in(story: Story, span: periods.Span, verb: str) -> set[int]:
    rows = [*story.rows(span.start.position, span.stop)]
    every = {row.number for row in rows}
    if edge := periods.overrun(story, span):
        own = {row.number for row in rows if row.position < edge.position}
        raise periods.never_ended(
            span,
            f"`{verb} {ranges(own)}` takes it as far as its session went,"
            f" and `{verb} {ranges(every)}` takes all that it runs on through.",
        )
    return every


def _pass_over(op: Operation, verb: str, events: list[int], revealing: list[int]) -> list[int]:
    """Leaves out the events that would show the players a secret, and says so."""
    if not revealing:
        return events
    which, anyway = (
        event_numbers(revealing),
        Advice(verb, (*revealing[:20],), "does, if you mean to"),
    )
    if not (rest := sorted({*events} - {*revealing})):
        raise Refused(f"To {verb} {which} would show the players a secret", anyway)
    op.warnings.append(Caution(f"Passed over {which}, so as not to show a secret.", anyway))
    return rest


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
        Advice(opposite, (*record.named()[:20],), "reverses it"),
    )


def _is_undone(story: Story, number: int, how: str) -> Refused:
    if number in story.masked:
        merge = story.masker(number)
        return Refused(
            f"Event {number} came in by a merge that is undone",
            Advice("redo", (merge,), "brings that back"),
        )
    return Refused(f"Event {number} is {how}", Advice("redo", (number,), "brings it back"))


@command(
    "undo",
    CORRECT,
    'undo 3 --reason "that one missed"',
    RECORDS,
    method="undo",
    open=True,
    slash=True,
    asks_when_bare=True,
)
def undo(op: Operation, *which: Numbers, reason: ev.Reason = None) -> None:
    """Take back your latest command, or any events. What came after is replayed."""
    story = op.story()

    def check(numbers: list[int]) -> Objector:
        undone = story.corrections(numbers).undone
        return lambda r: (
            _cannot(r, "undone")
            or (_is_undone(story, r.number, "already undone") if r.number in undone else None)
        )

    events, named, passed = _chosen(op, "undo", which, check)
    if not (events := events or undoable(story, op.author)):
        raise Refused(
            f"{op.author} has nothing left to undo",
            "`undo N` takes back anyone's event; `log` shows the numbers.",
        )
    merges, marks = story.merges.keys() & events, secrecy.marks(story, events)
    for number in () if flat(which) else merges:
        if "rebased" in ev.fields_of(op.log.record(number).event()):
            raise Refused(
                f"Event {number} added this copy's own events to the other copy's log",
                f"`undo {number}` would take out those, and leave the other copy's.",
            )
    # Whoever names just a mark, or just one correction, means what comes of that.
    by_number = {*events} == named and LAST not in flat(which)
    meant = by_number and not merges and (marks == events or len(events) == 1)
    if meant and marks:
        op.warnings.append(f"The players can now see what {event_numbers(marks)} kept secret.")
    # Before a move or a union, the players had seen whatever its undoing shows them again.
    meant |= len(events) == 1 and op.log.record(events[0]).kind in (ev.Move.kind, ev.Unite.kind)
    events = events if meant else _pass_over(op, "undo", events, marks)
    already = sorted(passed & story.corrections(passed).undone)
    for merge in sorted(merges):
        exposure.keep_marks(op, merge)
    exposure.record(op, ev.Undo(tuple(events), tuple(already), reason=reason), may_reveal=meant)


@command("redo", CORRECT, "redo", RECORDS, method="redo", asks_when_bare=True)
def redo(
    op: Operation,
    *which: Annotated[
        int | str, Stretch("Events, or ranges such as 38-49.", metavar="[N…]", many=True)
    ],
    reason: ev.Reason = None,
) -> None:
    """Bring back what you last undid, or any undone events."""
    story = op.story()

    def check(numbers: list[int]) -> Objector:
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

    if any(map(op.period, flat(which))):
        raise UsageError("What is undone is in no period", "Give a range, as in `redo 38-49`.")
    events, named, _ = _chosen(op, "redo", which, check)
    events = events or sorted(_latest_undone(op))
    undos = {target: n for n, target, kind in story.links(events) if kind == ev.Undo.kind}
    if which and (earlier := _undone_before(story, events, undos) - named):
        op.warnings.append(f"Left out {event_numbers(earlier)}, which had been undone before.")
        events = [number for number in events if number not in earlier]
    reveals, since = secrecy.reveals(story, events), min(undos[number] for number in events)
    # With nothing recorded since the undo, the players have seen all that comes back.
    meant = all(record.kind in ev.UNDO_REDO for record in op.log.onward(since, story.known))
    meant |= {*events} == named and named <= {*reveals, *story.merges}
    events = events if meant else _pass_over(op, "redo", events, reveals)
    exposure.record(op, ev.Redo(tuple(events), reason=reason), may_reveal=meant)


def _undone_before(story: Story, events: list[int], undos: dict[int, int]) -> set[int]:
    """Those that were out already when the range that now comes back was undone as one.
    `undos` has the latest undo of each."""
    undone_numbers: set[int] = set()
    for number, record in story.log.records({undos[n] for n in events}).items():
        undo = record.event()
        if isinstance(undo, ev.Undo) and undo.already:
            if story.corrections(undo.events).undone.intersection(undo.events) <= {*events}:
                undone_numbers.update(n for n in undo.already if undos.get(n, number) < number)
    return undone_numbers.intersection(events)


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


def _event_and_amount(words: list[str]) -> list[str]:
    """The amount may be several words, as in `amend 5 7 * 2` or `amend 5 4 fire`."""
    if words[2:] and (dice.goes_on(*words[1:3]) or words[2].lower() in _damage_types()):
        return [words[0], " ".join(words[1:])]
    return words


def _damage_types() -> set[str]:
    hits = (game.events["hit"] for game in registry.installed() if "hit" in game.events)
    amounts = (field for hit in hits for field in declared(hit).values())
    return {word for field in amounts if isinstance(field, Amount) for word in field.types}


class _AnyAmount(Score):
    """How a sum or dice are read depends on the event, so they stay as text until that is known."""

    def parse(self, text: str) -> Any:
        return text if " " in text.strip() else super().parse(text)


@command(
    "amend",
    CORRECT,
    'amend 3 7 --reason "misread the dice"',
    RECORDS,
    more=amendment.options,
    method="amend",
    regroup=_event_and_amount,
    slash=True,
    false_unsets=True,
    form=FormHints(per_event=True),
)
def amend(
    op: Operation,
    event: Annotated[int | str, EventNumber("The event to change.")],
    number: Annotated[
        float | str | None, _AnyAmount("Its own number, as a hit's damage.", metavar="[NUMBER]")
    ] = None,
    *,
    unset: Annotated[Sequence[str], Text("Remove an option.", metavar="OPTION", many=True)] = (),
    whole: Annotated[bool, Switch("Every like event of the command that recorded it.")] = False,
    reason: ev.Reason = None,
    **fields: Any,
) -> None:
    """Change an event, with the options of the command that recorded it."""
    values = {"number": number, "unset": unset, **fields}
    for amend in amendment.amendments(op, event, values, whole=whole):
        op.record(replace(amend, reason=reason))


_BESIDE = {
    "before": Place("Directly before event N, or before a period such as combat:2."),
    "after": Place("Directly after event N, or after a period."),
    **RECORDS,
}


@command("move", CORRECT, "move 5 --before 4", _BESIDE, method="move")
def move(op: Operation, *which: Numbers, reason: ev.Reason = None) -> None:
    """Put events in another place in the story. They keep their numbers and their order."""
    story = op.story()
    if not (flat(which) and op.inserted):
        raise UsageError("Say what moves, and where", "As in `move 5 --before 4`, or with --after.")

    def check(numbers: list[int]) -> Objector:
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

    events = sorted(_chosen(op, "move", which, check).events, key=story.position)
    if (beside := op.before or op.after) in events:
        raise Refused(f"Event {beside} is one of those that move", "Choose a neighbour that stays.")
    exposure.record(op, ev.Move(tuple(events), op.played, op.before, op.after, reason=reason))
    amendment.retime_old_conditions(op, events)
