"""What corrections make of an event."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, UNDONE, Step

# Beside real fields, a correction may set which placing holds, and whom a duplicate's id means.
_PLACING = 0
_OWN_TO_A_DUPLICATE = ("add", *ev.SHEET_CHANGES, "rename", "retire", "return")


def amended(event: ev.StoryEvent, fields: dict[str, Any]) -> ev.StoryEvent:
    """Raises msgspec.ValidationError if the fields don't fit this kind of event."""
    merged = ev.fields_of(event) | fields
    merged.pop("played", None)
    return msgspec.convert({k: v for k, v in merged.items() if v is not None}, type(event))


def masked(
    brought: Mapping[int, Sequence[int]], switches: Iterable[tuple[int, int, str]]
) -> set[int]:
    """What undone merges brought. `switches` are the number, target and kind of each undo and redo
    of a merge; one that came in by a merge that is undone doesn't count either."""
    hidden, settled = set[int](), set[int]()
    for number, merge, kind in sorted(switches, reverse=True):
        if number not in hidden and merge not in settled:
            settled.add(merge)
            hidden.update(brought[merge] if kind == ev.Undo.kind else ())
    return hidden


def concerned(
    numbers: Iterable[int], fetch: Callable[[set[int]], Mapping[int, Record]]
) -> dict[int, Record]:
    """These events, and all that the corrections among them bear on."""
    records: dict[int, Record] = {}
    while more := fetch({number for number in numbers if number not in records}):
        records |= more
        numbers = [n for r in more.values() if r.kind in ev.CORRECTIONS for n in r.named()]
    return records


def _sets(number: int, event: ev.Event, target: int) -> Mapping[Any, Any]:
    if isinstance(event, ev.Amend):
        return event.fields
    if isinstance(event, ev.Unite) and not (event.played and target == event.into):
        return {event.duplicate: event.into}
    assert isinstance(event, ev.Move | ev.Unite)
    return {_PLACING: number, "played": event.played}


class Corrections:
    """The net result of some corrections. Those of any one event come in log order."""

    def __init__(self, masked: Iterable[int] = ()) -> None:
        self.masked = set(masked)
        self.undone = set(self.masked)
        self._sets: defaultdict[int, dict[int, Mapping[Any, Any]]] = defaultdict(dict)
        # For each corrected event and field, the corrections in force that set it, latest last.
        self.setters: dict[int, defaultdict[Any, list[int]]] = {}

    def add(self, number: int, event: ev.Event, only: int | None = None) -> None:
        """With `only`, as far as it concerns that one of its targets."""
        targets = () if number in self.masked else ev.targets(event) if only is None else [only]
        for target in targets:
            if not isinstance(event, ev.Undo | ev.Redo):
                self._sets[number][target] = _sets(number, event, target)
                if number not in self.undone:
                    self._switch(number, [target], on=True)
            elif (
                isinstance(event, ev.Undo) != (target in self.undone) and target not in self.masked
            ):
                self.undone ^= {target}
                self._switch(target, self._sets.get(target, ()), on=target not in self.undone)

    def _switch(self, number: int, targets: Iterable[int], *, on: bool) -> None:
        for target in targets:
            setters = self.setters.setdefault(target, defaultdict(list))
            for field in self._sets[number][target]:
                if on:
                    insort(setters[field], number)
                else:
                    del setters[field][bisect_left(setters[field], number)]

    def _values(self, number: int) -> dict[Any, Any]:
        """In the order in which they were set."""
        latest = [(by[-1], field) for field, by in self.setters.get(number, {}).items() if by]
        return {f: self._sets[n][number][f] for n, f in sorted(latest, key=lambda pair: pair[0])}

    def fields(self, number: int) -> dict[str, Any]:
        """What the corrections in force set on a story event."""
        return {f: value for f, value in self._values(number).items() if isinstance(f, str)}

    def placing(self, number: int) -> int:
        """The correction that put an event where it is, or else the event itself."""
        return int(self._values(number).get(_PLACING, number))

    def united(self, number: int) -> dict[int, int]:
        """For each duplicate that an event names, whom that means."""
        return {f: into for f, into in self._values(number).items() if isinstance(f, int) and f}

    def step(self, record: Record, event: ev.Event, position: str) -> Step:
        """A story event as corrected."""
        assert isinstance(event, ev.StoryEvent)
        number, out = record.number, record.number in self.undone
        if fields := self.fields(number):
            event = amended(event, fields)
        for duplicate, into in self.united(number).items():
            if ev.subject(number, event) == duplicate and event.kind in _OWN_TO_A_DUPLICATE:
                out = True
                break
            event = replace(event, **dict.fromkeys(naming(event, duplicate), into))
        played = fields.get("played") or record.played
        return Step(number, position, event, played, UNDONE if out else COUNTS)


def naming(event: ev.Event, id: int) -> list[str]:
    """The fields in which an event names a character."""
    return [name for name, named in ev.characters_in(event).items() if named == id]


def landing(event: ev.Event) -> tuple[Sequence[int], int | None, int | None]:
    """The events that a correction places, and the one that they go before or else after."""
    if isinstance(event, ev.Move):
        return event.events, event.before, event.after
    if isinstance(event, ev.Unite) and event.played:
        return [event.into], event.duplicate, None
    return (), None, None
