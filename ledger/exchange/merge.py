"""Joining another copy of a campaign to this one."""

from pathlib import Path

import msgspec

from ledger import events as ev
from ledger.errors import Refused, StoreError, quoted
from ledger.exchange import files, recovery
from ledger.exchange.overlaps import concerns
from ledger.history import merging
from ledger.history.chain import Record, digest
from ledger.store.log import Log, chunks
from ledger.store.operation import Operation
from ledger.store.progress import tracked, watching
from ledger.store.soundness import sound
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
    numbers = merging.numbers(fork, story.since(fork + 1), theirs)
    for number in story.masked.intersection(numbers):
        undone = story.masker(number)
        raise Refused(
            f"That copy was merged at event {undone}, which is undone",
            f"`redo {undone}` brings it back.",
        )
    if fork == story.known:
        op.warnings += ["That copy was merely ahead, so there is no merge to undo."] * bool(theirs)
        _append(op, path, theirs)
    elif max(numbers, default=0) > story.known:
        event = ev.Merge(
            fork, numbers, msgspec.to_builtins(tuple(theirs)), op.before, reason=reason
        )
        if len((first := op.stamped(event)).body) > _MOST_KEPT:
            raise Refused(
                f"{path} has gone on too far to merge",
                "Merge the other way round, and `restore` the result here.",
            )
        records = [first, *merging.copies(first.number, event, op.game)]
        if len(first.body) > _MOST_KEPT // 100 and any(merging.branches(theirs)):
            op.warnings.append(
                "Merges of merges grow fast. On the other computer, `restore` this copy instead."
            )
        previous = story.log.record(story.known).hash
        for record in records:
            previous = record.hash = digest(previous, record)
        _append(op, path, records)
        op.warnings += concerns(op.story(), fork, first.number, set(numbers))


def _append(op: Operation, path: Path, records: list[Record]) -> None:
    try:
        with watching("Merging") as progress:
            watched = tracked(records, len(records), progress)
            for record in sound(op.log, watched, op.story):
                op.writer.append(record, op.log.event(record))
    except StoreError as error:
        if "event" not in error.details:
            raise
        # The error's own hint would have the GM restore this campaign, which is sound.
        raise Refused(
            f"{path} can't be merged: it holds an event that the ledger could not have recorded",
            "Nothing was changed. `verify` on that copy names the event.",
        ) from None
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
