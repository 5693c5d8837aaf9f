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
from ledger.history.chain import Record, digest, key_owner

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


def keeps(ours: list[Record], record: Record) -> bool:
    """Whether the merges among these keep another copy's record, and so all that came before it."""
    return any(one.hash == record.hash for _, theirs in branches(ours) for one in theirs)


def is_trunk(theirs: list[Record], ours: list[Record]) -> bool:
    """Whether their log is the one that both copies go on from, as it has taken ours in before.
    Both follow the fork. If each has taken the other in, both copies choose the same one."""

    def claim(one: list[Record], other: list[Record]) -> tuple[bool, bool, str]:
        partly = keeps(one, other[0]) or any(merge.rebased for _, merge in _merges(one))
        return partly, keeps(one, other[-1]), one[0].hash

    return bool(ours and theirs) and claim(theirs, ours) > max(claim(ours, theirs), (True,))


def matched(ours: list[Record], theirs: list[Record], *, by_key: bool = True) -> list[int | None]:
    """Our number for each of their records, if it has been here before. Both follow the fork."""
    here, there = _origins(ours), _origins(theirs)
    known = {here.get(record.number, record.hash): record.number for record in ours}
    found = [known.get(there.get(record.number, record.hash)) for record in theirs]
    taken = set(found)
    twins = (
        _twins([record for record in ours if record.number not in taken], theirs) if by_key else {}
    )
    return [n or twins.get(record.number) for n, record in zip(found, theirs, strict=True)]


def _twins(ours: list[Record], theirs: list[Record]) -> dict[int, int]:
    """From their numbers to ours, for each command that both copies stored under one retry key."""

    def command(record: Record) -> object:
        return record.retry_key, record.request, key_owner(record.author)

    firsts = {command(r): r.number for r in ours if r.retry_key and r.kind != ev.Merge.kind}
    same = {r.number: firsts.pop(command(r)) for r in theirs if command(r) in firsts}
    own = {(r.operation, r.number - r.operation, r.kind): r.number for r in ours}
    places = {r.number: (same.get(r.operation, 0), r.number - r.operation, r.kind) for r in theirs}
    return {number: own[place] for number, place in places.items() if place in own}


def numbers(
    fork: int, ours: list[Record], theirs: list[Record], *, by_key: bool = True
) -> tuple[int, ...]:
    """The same as `matched`, with new numbers for the rest, if the merge is the next event."""
    fresh = count(fork + len(ours) + 2)
    return tuple(number or next(fresh) for number in matched(ours, theirs, by_key=by_key))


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
        # Format 2 took no notice of retry keys.
        and any(merge.numbers == numbers(merge.fork, ours, theirs, by_key=k) for k in (True, False))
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
    if isinstance(event, ev.Amend | ev.Dispute):
        return replace(event, fields=event.fields | moved(event.fields, game.events.values()))
    return event


def copies(number: int, merge: ev.Merge, game: Game) -> Iterator[Record]:
    """What must follow merge `number`, without hashes."""
    theirs = kept(merge)
    ours = dict(zip((record.number for record in theirs), merge.numbers, strict=True))
    operations: dict[int, int] = {}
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
            operation=operations.setdefault(record.operation, own),
            body=ev.encode(event),
            placed_before=before
            or (merge.before if isinstance(event, ev.StoryEvent) and not after else None),
            placed_after=after,
            source=source,
            hash="",
        )
