"""Joining another copy of a campaign to this one."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.exchange import files, recovery
from ledger.history import merging, names, times
from ledger.history.chain import Record, digest
from ledger.history.steps import COUNTS, Step
from ledger.store import merges, roster
from ledger.store.log import Log, chunks
from ledger.store.operation import Operation
from ledger.store.soundness import extend
from ledger.store.story import Story

# The merge is one line of an export, which has a limit.
_MOST_KEPT = 15_000_000


def merge(op: Operation, path: Path, reason: str | None) -> None:
    if files.same(path, op.log.db.path):
        raise Refused(f"{path} is the campaign's own database", "Give the other copy.")
    with recovery.checked(path, None, None, "merged") as logs:
        if (other := next((log for log in logs if log.uid == op.log.uid), None)) is None:
            raise Refused(
                f"{path} is not a copy of {quoted(op.log.name)}: it holds another campaign",
                "Nothing was changed. `import` adds an export as a campaign of its own.",
            )
        story, op.merged = op.story(), True
        fork = _fork(story, other)
        theirs = list(other.onward(fork + 1, other.length(projected=False)))
    numbers = merges.numbers(story, fork, theirs)
    for number in story.masked.intersection(numbers):
        undone = story.merge_of(number)
        raise Refused(
            f"That copy was merged at event {undone}, which is undone",
            f"`redo {undone}` brings it back.",
        )
    if fork == story.known:
        op.warnings += ["That copy was merely ahead, so there is no merge to undo."] * bool(theirs)
        _append(op, theirs)
    elif max(numbers, default=0) > story.known:
        event = ev.Merge(
            fork, numbers, msgspec.to_builtins(tuple(theirs)), op.before, reason=reason
        )
        if len((first := op.stamped(event)).body) > _MOST_KEPT:
            raise Refused(f"{path} has gone on too far to merge", "Merge the other way round.")
        records = [first, *(copy for copy, _ in merging.copies(first.number, event, op.game))]
        previous = story.log.record(story.known).hash
        for record in records:
            previous = record.hash = digest(previous, record)
        _append(op, records)
        op.warnings += _concerns(op.story(), fork, first.number, set(numbers))


def _append(op: Operation, records: list[Record]) -> None:
    extend(op.writer, records)
    op.first_hash = records[0].hash if records else ""


def _fork(story: Story, other: Log) -> int:
    """The last event that both have. A hash stands for everything before it too."""
    for ours in chunks(story.log.backward(story.known), 100):
        theirs = other.records(record.number for record in ours)
        for record in ours:
            if record.hash == getattr(theirs.get(record.number), "hash", None):
                return record.number
    raise Refused(
        "Those two logs don't even start alike", "Hold each against a receipt with `verify`."
    )


def _concerns(story: Story, fork: int, merge: int, shared: set[int]) -> Iterator[str]:
    """What both sides may have recorded, each with the command that mends it."""
    later = [
        r
        for r in story.log.onward(fork + 1, story.known)
        if r.number > merge or r.number not in shared
    ]
    undone = story.corrections(r.number for r in later).undone
    waiting: defaultdict[object, list[int]] = defaultdict(list)
    name_of = roster.Namer(story)
    for record in (r for r in later if r.number not in undone):
        step = story.step(record.number) if record.kind in ("add", "hit") else None
        for mark in _marks(story, record, step, name_of):
            if record.number < merge:
                waiting[mark].append(record.number)
            elif waiting[mark]:
                ours = waiting[mark].pop(-1 if step is None else 0)
                yield _concern(ours, record.number, mark, step)


def _marks(
    story: Story, record: Record, step: Step | None, name_of: roster.Namer
) -> list[tuple[object, ...]]:
    """What would be the same if both sides had recorded the same thing."""
    if record.kind == ev.Amend.kind and isinstance(event := record.event(), ev.Amend):
        return [(event.event, field) for field in event.fields]
    if step is None or step.status != COUNTS:
        return []
    if isinstance(step.event, ev.Add):
        # Every evening has its own Thug 1.
        gone = step.event.extra and getattr(story.state(step.number, story.end), "retired", True)
        return [] if gone else [(names.key(step.event.name),)]
    fields = ev.fields_of(step.event)
    size = fields.get(story.game.number_field(type(step.event)) or "")
    return [(names.key(name_of(step.subject, step.position)), size, times.day(step.played))]


def _concern(ours: int, theirs: int, mark: tuple[object, ...], step: Step | None) -> str:
    if step is None:
        return (
            f"Both copies amended the {mark[1]} of #{mark[0]}, at #{ours} and #{theirs}, and theirs"
            f" holds. `undo {theirs}` keeps ours."
        )
    if isinstance(step.event, ev.Add):
        return (
            f"Both copies added {step.event.name}, at #{ours} and #{theirs}. If that is one"
            f" character: `unite id:{theirs} --into id:{ours}`."
        )
    return f"#{theirs} looks like the same hit as #{ours}. If it is: `undo {theirs}`."
