"""Joining another copy of a campaign to this one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from ledger.errors import BrokenLog, Refused, quoted
from ledger.files import user_files
from ledger.history.chain import Record, digest
from ledger.history.merging import Merging
from ledger.maintenance import restore
from ledger.maintenance.copy_log import copy, erase
from ledger.maintenance.merge_warnings import concerns
from ledger.maintenance.validate_records import sound
from ledger.progress import tracked, watching
from ledger.store.log import Log
from ledger.store.story import roster
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation, TakenUp
from ledger.store.writing.writer import Writer
from ledger.text import chunks, event_numbers

# The merge is one line of an export, which has a limit.
_MOST_KEPT = 15_000_000


def merge(op: Operation, path: Path, reason: str | None) -> None:
    if user_files.same(path, op.log.db.path):
        raise Refused(f"{path} is the campaign's own database", "Give the other copy.")
    with restore.checked(path, None, None, "merged") as logs:
        if (other := next((log for log in logs if log.uid == op.log.uid), None)) is None:
            raise Refused(
                f"{path} is not a copy of {quoted(op.log.name)}: it holds another campaign",
                "Nothing was changed. `import` adds an export as a campaign of its own.",
            )
        story, op.merged = op.story(), True
        fork = _fork(story, other)
        if _merging(story, Story(other)).is_trunk(
            Story(other).since(fork + 1), story.since(fork + 1)
        ):
            _rebase(op, Story(other), path, fork, reason)
        else:
            _take_in(op, Story(other), path, fork, reason)


def _merging(*stories: Story) -> Merging:
    merges = (r for story in stories for _, r in sorted(story.log.records(story.merges).items()))
    return Merging(merges, stories[0].game)


def _take_in(
    op: Operation, other: Story, path: Path, fork: int, reason: str | None, *, rebased: bool = False
) -> tuple[int, ...]:
    """Appends what only `other` has. Returns our numbers for all its events after the fork."""
    story = op.story()
    ours, theirs = story.since(fork + 1), other.since(fork + 1)
    numbers = (merging := _merging(story, other)).numbers(fork, ours, theirs)
    standing = (n for there, n in enumerate(numbers, fork + 1) if there not in other.masked)
    for number in story.masked.intersection(standing):
        undone = story.masker(number)
        if rebased:
            raise Refused(
                f"That copy merged this one at its event {undone}, and has undone that",
                f"`redo {undone}` there, and merge again.",
            )
        raise Refused(
            f"That copy was merged at event {undone}, which is undone",
            f"`redo {undone}` brings it back.",
        )
    if not ours:
        op.warnings += (
            ["That copy was merely ahead, so there is no merge to undo."] if theirs else []
        )
        _append(op, path, theirs)
    elif theirs and not merging.keeps(ours, theirs[-1]):
        own = _merging(story)
        event = own.kept.merge_of(fork, theirs, numbers, story.known + 1)
        event = replace(event, before=op.before, rebased=rebased, reason=reason)
        if len((first := op.stamped(event)).body) > _MOST_KEPT:
            raise Refused(
                f"{path} has gone on too far to merge",
                f"Nothing was changed. One merge takes {_MOST_KEPT // 10**6} MB of new events.",
            )
        with _vetted(path):
            records = [first, *own.owed(event, story.since)]
        previous = story.log.record(story.known).hash
        for record in records:
            previous = record.hash = digest(previous, record)
        _append(op, path, records)
        op.warnings += concerns(op.story(), fork, first.number, set(numbers), rebased)
    return numbers


def _rebase(op: Operation, other: Story, path: Path, fork: int, reason: str | None) -> None:
    """Merges our new events onto the other copy's log, which then takes the place of ours.
    Both copies so tell one story, and neither keeps the other's merges inside its own."""
    if op.before:
        raise Refused(
            "That copy has merged this one before, so its order of events stands",
            "Leave out --before. `move` can change the order afterwards.",
        )
    story, writer = op.story(), Writer(other.log)  # It is a throwaway copy of the file.
    op.projector.pending.flush()
    with writer.transaction():
        there = op.on(writer)
        numbers = _take_in(there, story, path, fork, reason, rebased=True)
    new = dict(enumerate(numbers, fork + 1))
    states = roster.states(story, story.end) | roster.states(story, story.end, retired=True)
    op.taken_up = TakenUp(
        {new.get(id, id): state for id, state in states.items()},
        story.rules(story.end),
        {new.get(number, number) for number, *_ in story.stranded(story.end)},
        sorted({*range(fork + 1, writer.length + 1)} - {*numbers}),
    )
    erase(op.log)
    with _vetted(path), watching("Merging") as progress:
        copy(other.log, op.log.db, progress)
    op.writer.catch_up()
    op.projector, op.first = op.writer.projector, fork + 1
    op.first_hash = op.log.record(op.first).hash
    op.warnings += [
        "That copy had merged this one, so this now goes on from its log, with no merge to undo."
        f" Our {event_numbers(new)} {'are' if numbers[1:] else 'is'} now {event_numbers(numbers)}.",
        *there.warnings,
    ]


def _append(op: Operation, path: Path, records: list[Record]) -> None:
    with _vetted(path), watching("Merging") as progress:
        for record in sound(op.log, tracked(records, len(records), progress), op.story):
            op.writer.append(record, op.log.event(record))
    op.first_hash = records[0].hash if records else ""


@contextmanager
def _vetted(path: Path) -> Iterator[None]:
    try:
        yield
    except (BrokenLog, ValueError, LookupError):
        # The error's own hint would have the GM restore this campaign, which is sound.
        raise Refused(
            f"{path} can't be merged: it holds an event that the ledger could not have recorded",
            "Nothing was changed. `verify` on that copy names the event.",
        ) from None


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
