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
from ledger.history.kept import Kept, merges_among


class Merging:
    """Works out merges, given all those that the logs in question have so far."""

    def __init__(self, merges: Iterable[Record], game: Game) -> None:
        self.kept, self._game = Kept(merges), game
        self._sound = set(self.kept)
        """The kept merges that need no checking again."""
        self._origins_by_merge: dict[str, dict[int, str]] = {}

    def _origins(self, records: Iterable[Record]) -> dict[int, str]:
        """For each copy that the merges among these brought, the hash that it was first stored
        with. That tells an event that has been here before, whichever way it came back."""
        origins: dict[int, str] = {}
        for record, merge in merges_among(records):
            if record.hash not in self._origins_by_merge:
                inner = self._origins(theirs := self.kept.branch(merge))
                self._origins_by_merge[record.hash] = {
                    ours: inner.get(original.number, original.hash)
                    for original, ours in zip(theirs[merge.skipped :], merge.numbers, strict=True)
                    if ours > record.number
                }
            origins |= self._origins_by_merge[record.hash]
        return origins

    def keeps(self, ours: list[Record], record: Record) -> bool:
        """Whether our merges keep another copy's record, and so all that came before it."""
        return any(r.hash == record.hash for _, theirs in self.kept.branches(ours) for r in theirs)

    def is_trunk(self, theirs: list[Record], ours: list[Record]) -> bool:
        """Whether their log is the one that both copies go on from, as it has taken ours in before.
        Both follow the fork. If each has taken the other in, both copies choose the same one."""

        def claim(own: list[Record], other: list[Record]) -> tuple[bool, bool, str]:
            rebased = any(merge.rebased for _, merge in merges_among(own))
            return self.keeps(own, other[0]) or rebased, self.keeps(own, other[-1]), own[0].hash

        return bool(ours and theirs) and claim(theirs, ours) > max(claim(ours, theirs), (True,))

    def matched(
        self, ours: list[Record], theirs: list[Record], *, by_key: bool = True
    ) -> list[int | None]:
        """Our number for each of their records, if it has been here. Both follow the fork."""
        here, there = self._origins(ours), self._origins(theirs)
        known = {here.get(record.number, record.hash): record.number for record in ours}
        numbers = [known.get(there.get(record.number, record.hash)) for record in theirs]
        taken = set(numbers)
        twins = _twins([r for r in ours if r.number not in taken], theirs) if by_key else {}
        return [n or twins.get(record.number) for n, record in zip(numbers, theirs, strict=True)]

    def numbers(
        self, fork: int, ours: list[Record], theirs: list[Record], *, by_key: bool = True
    ) -> tuple[int, ...]:
        """The same as `matched`, with new numbers for the rest, if the merge is the next event."""
        fresh = count(fork + len(ours) + 2)
        return tuple(number or next(fresh) for number in self.matched(ours, theirs, by_key=by_key))

    def owed(self, merge: ev.Merge, log: Callable[[int], list[Record]]) -> list[Record]:
        """The copies that must follow a merge. Raises ValueError or LookupError if it is unsound.

        `log` gives the events before the merge, from some number on. The merges among the kept
        records are checked as well, as a receipt that only they hold must prove no less.
        """
        self.kept.add(merge)
        (fork, *ours), theirs = log(merge.fork), self.kept.branch(merge)
        own = merge.fork + len(ours) + 1
        # Format 2 took no notice of retry keys.
        either = (self.numbers(merge.fork, ours, theirs, by_key=k) for k in (True, False))
        numbers = next((some for some in either if some[merge.skipped :] == merge.numbers), ())
        if not numbers or max([0, *numbers[: merge.skipped]]) > own or not _is_chain(fork, theirs):
            raise ValueError("the merge doesn't fit its records")

        def their_log(end: int, start: int) -> list[Record]:
            shared = (record for record in log(start) if record.number <= merge.fork)
            return [*shared, *(record for record in theirs if start <= record.number < end)]

        for record, inner in merges_among(r for r in theirs if r.hash not in self._sound):
            for copy in self.owed(inner, partial(their_log, record.number)):
                if not is_copy(theirs[copy.number - merge.fork - 1], copy, self._game):
                    raise ValueError("a kept merge is not followed by its copies")
            self._sound.add(record.hash)
        return [*_copies(own, merge, theirs, numbers, self._game)]


def _twins(ours: list[Record], theirs: list[Record]) -> dict[int, int]:
    """From their numbers to ours, for each command that both copies stored under one retry key."""

    def command(record: Record) -> object:
        return record.retry_key, record.request, key_owner(record.author)

    firsts = {command(r): r.number for r in ours if r.retry_key and r.kind != ev.Merge.kind}
    same = {r.number: firsts.pop(command(r)) for r in theirs if command(r) in firsts}
    own = {(r.operation, r.number - r.operation, r.kind): r.number for r in ours}
    places = {r.number: (same.get(r.operation, 0), r.number - r.operation, r.kind) for r in theirs}
    return {number: own[place] for number, place in places.items() if place in own}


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


def _copies(
    number: int, merge: ev.Merge, theirs: list[Record], numbers: tuple[int, ...], game: Game
) -> Iterator[Record]:
    """What must follow merge `number`, without hashes."""
    ours = dict(zip((record.number for record in theirs), numbers, strict=True))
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
