"""Appending events that were hashed elsewhere. A hash proves no more than that someone computed
it, so each is checked as we would have checked it."""

from collections import deque
from collections.abc import Iterable

import msgspec

from ledger import events as ev
from ledger.errors import Refused
from ledger.fields import TEXT
from ledger.games import limits
from ledger.history import merging, times
from ledger.history.chain import Record, broken
from ledger.history.corrections import amended, landing
from ledger.store.writer import Writer


def extend(writer: Writer, records: Iterable[Record]) -> None:
    """The caller checks their chain."""
    operation = writer.length + 1
    owed: deque[Record] = deque()
    for record in records:
        event = writer.log.event(record)
        try:
            sound = _sound(writer, record, event, operation)
            if owed:
                sound = sound and merging.is_copy(record, owed.popleft(), writer.log.game)
            elif sound and isinstance(event, ev.Merge):
                sound = merging.is_sound(event, writer.projector.story().since, writer.log.game)
                owed.extend(merging.copies(record.number, event, writer.log.game) if sound else ())
        except (Refused, msgspec.ValidationError, TypeError, LookupError, ValueError):
            sound = False
        if not sound:
            raise broken(record.number, "is not one that the ledger could have recorded")
        writer.append(record, event)
        # Event 1 and each correction are a whole operation.
        alone = record.number == 1 or record.kind in ev.CORRECTIONS
        operation = record.number + 1 if alone else record.operation
    if owed:
        raise broken(writer.length + 1, "is missing: the log was cut short in a merge")


def _sound(writer: Writer, record: Record, event: ev.Event, operation: int) -> bool:
    limits.check_values(event, writer.log.opening_rules)
    for text in (record.author, record.retry_key, record.request, record.source):
        if text is not None:
            TEXT.check("A field", text)
    return (
        record.operation in (operation, record.number)
        and (record.operation == record.number or not isinstance(event, ev.Correction))
        and isinstance(event, ev.Init) == (record.number == 1)
        and times.is_stamp(record.recorded)
        and (record.played == record.recorded or times.is_stamp(record.played))
        and (
            _beside(writer, record.placed_before, record.placed_after, ())
            if record.inserted
            else isinstance(event, ev.StoryEvent) or _fits(writer, event)
        )
        and not (record.inserted and record.kind in ev.PLACELESS)
    )


def _earlier(writer: Writer, numbers: Iterable[int]) -> list[Record]:
    """Raises KeyError for one that isn't there."""
    found = writer.projector.story().log.records(numbers := list(numbers))
    return [found[number] for number in numbers]


def _beside(writer: Writer, before: int | None, after: int | None, moved: Iterable[int]) -> bool:
    (anchor,) = _earlier(writer, filter(None, (before, after)))
    return anchor.kind not in ev.PLACELESS and before != 1 and anchor.number not in moved


def _fits(writer: Writer, event: ev.Event) -> bool:
    """Whether a correction or an aside names what it may."""
    if isinstance(event, ev.Seat):
        return all(record.kind == ev.Add.kind for record in _earlier(writer, event.characters))
    if isinstance(event, ev.Dispute | ev.Settle):
        (about,) = _earlier(writer, [event.about])
        return isinstance(event, ev.Dispute) or about.kind == ev.Dispute.kind
    if isinstance(event, ev.Merge):
        return event.before is None or _beside(writer, event.before, None, ())
    named = _earlier(writer, numbers := ev.targets(event))
    if not named or 1 in numbers or len(set(numbers)) < len(numbers):
        return False
    if isinstance(event, ev.Undo | ev.Redo):
        return all(record.kind not in ev.UNDO_REDO for record in named)
    if any(record.kind in ev.PLACELESS for record in named):
        return False
    if isinstance(event, ev.Amend):
        told = writer.log.event(named[0])
        assert isinstance(told, ev.StoryEvent)
        limits.check_values(amended(told, event.fields), writer.log.opening_rules)
        played = event.fields.get("played")
        return played is None or times.is_stamp(played)
    assert isinstance(event, ev.Move | ev.Unite)
    if isinstance(event, ev.Unite):
        kinds = [record.kind for record in _earlier(writer, {event.duplicate, event.into})]
        if kinds != [ev.Add.kind] * 2:
            return False
        if event.played is None:
            return True
    moved, before, after = landing(event)
    return times.is_stamp(event.played or "") and _beside(writer, before, after, moved)
