"""A merge keeps the other copy's records as they were, and is followed by renumbered copies."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import EventNumber, Someone, declared
from ledger.games.game import Game
from ledger.history.chain import Record, digest

Branch = tuple[int, list[Record]]
"""A fork, and the records that another copy had after it."""


def kept(merge: ev.Merge) -> list[Record]:
    return msgspec.convert(merge.records, list[Record])


def _merges(records: Iterable[Record]) -> Iterator[tuple[int, ev.Merge]]:
    told = ((r.number, r.event()) for r in records if r.kind == ev.Merge.kind)
    return ((n, event) for n, event in told if isinstance(event, ev.Merge) and event.records)


def _origins(records: Iterable[Record]) -> dict[int, str]:
    """For each copy that the merges among these brought, the hash that it was first stored with.
    That is what tells an event that has been here before, whichever way it came back."""
    found = {}
    for number, merge in _merges(records):
        inner = _origins(theirs := kept(merge))
        for record, ours in zip(theirs, merge.numbers, strict=True):
            if ours > number:
                found[ours] = inner.get(record.number, record.hash)
    return found


def branches(records: Iterable[Record]) -> Iterator[Branch]:
    """Every other copy's log that the merges among these keep, and that those keep in turn."""
    for _, merge in _merges(records):
        yield merge.fork, (theirs := kept(merge))
        for fork, inner in branches(theirs):
            yield min(fork, merge.fork), [*(r for r in theirs if r.number <= fork), *inner]


def matched(ours: list[Record], theirs: list[Record]) -> list[int | None]:
    """Our number for each of their records, if it has been here before. Both follow the fork."""
    here, there = _origins(ours), _origins(theirs)
    known = {here.get(record.number, record.hash): record.number for record in ours}
    return [known.get(there.get(record.number, record.hash)) for record in theirs]


def numbers(fork: int, ours: list[Record], theirs: list[Record]) -> tuple[int, ...]:
    """The same, with new numbers for the rest, if the merge is the next event."""
    fresh = count(fork + len(ours) + 2)
    return tuple(number or next(fresh) for number in matched(ours, theirs))


def is_sound(merge: ev.Merge, log: Callable[[int], list[Record]], game: Game) -> bool:
    """`log` gives the events before the merge, from some number on. The merges among the kept
    records are checked as well, as a receipt that only they hold must prove no less."""
    (fork, *ours), theirs = log(merge.fork), kept(merge)

    def their_log(end: int, start: int) -> list[Record]:
        shared = (record for record in log(start) if record.number <= merge.fork)
        return [*shared, *(record for record in theirs if start <= record.number < end)]

    return (
        bool(theirs)
        and _is_chain(fork, theirs)
        and merge.numbers == numbers(merge.fork, ours, theirs)
        and all(
            is_sound(inner, partial(their_log, number), game)
            and all(
                is_copy(theirs[copy.number - merge.fork - 1], copy, game)
                for copy in copies(number, inner, game)
            )
            for number, inner in _merges(theirs)
        )
    )


def is_copy(record: Record, copy: Record, game: Game) -> bool:
    """The bodies may be spelled differently, by another release."""
    same = record.event(game.decoders) == copy.event(game.decoders)
    return same and replace(record, body=copy.body, hash="") == copy


def _is_chain(previous: Record, records: list[Record]) -> bool:
    for record in records:
        if (record.number, record.hash) != (previous.number + 1, digest(previous.hash, record)):
            return False
        previous = record
    return True


def _renumbered(event: ev.Event, ours: Mapping[int, int], game: Game) -> ev.Event:
    def moved(values: Mapping[str, Any], classes: Iterable[type[ev.Event]]) -> dict[str, Any]:
        fields = (pair for cls in classes for pair in declared(cls).items())
        refer = {name for name, field in fields if isinstance(field, Someone | EventNumber)}
        return {
            name: tuple(ours.get(n, n) for n in value)
            if isinstance(value, tuple)
            else ours.get(value, value)
            for name, value in values.items()
            if name in refer
        }

    event = replace(event, **moved(msgspec.structs.asdict(event), [type(event)]))
    if isinstance(event, ev.Amend):
        return replace(event, fields=event.fields | moved(event.fields, game.events.values()))
    return event


def copies(number: int, merge: ev.Merge, game: Game) -> Iterator[Record]:
    """What must follow merge `number`, without hashes."""
    theirs = kept(merge)
    ours = dict(zip((record.number for record in theirs), merge.numbers, strict=True))
    for record in (record for record in theirs if ours[record.number] > number):
        event, own = record.event(game.decoders), ours[record.number]
        if isinstance(event, ev.Merge):
            brought = tuple(ours[n] for n in record.named() if ours[n] > own)
            event = ev.Merge(0, brought, reason=event.reason)
        else:
            event = _renumbered(event, ours, game)
        before, after = (n and ours.get(n, n) for n in (record.placed_before, record.placed_after))
        lineage, slash, key = (record.source or "").partition("/")
        source = (
            f"{ours.get(int(lineage), lineage)}{slash}{key}"
            if lineage.isdecimal()
            else record.source
        )
        yield replace(
            record,
            number=own,
            operation=ours.get(record.operation, record.operation),
            body=ev.encode(event),
            placed_before=before
            or (merge.before if isinstance(event, ev.StoryEvent) and not after else None),
            placed_after=after,
            source=source,
            hash="",
        )
