"""The history of every place in the story that a correction or a late entry has touched.

It is worked out from the log alone, so that `whole_replay.py` can rebuild the projections in one
pass. Its terms:

- *Beliefs* say what was believed to be true, from each event number on.
- *Tellings* are the beliefs about one place: which version of which event stood there.

Say event 5 is "Ada takes 9", event 8 amends it to 6, and event 12 moves it. The tellings of its
first place are `{5: takes 9, 8: takes 6, 12: None}`, and those of its new place `{12: takes 6}`.
"""

from array import array
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.history import positions
from ledger.history.chain import Record
from ledger.history.corrections import Corrections, concerned, landing, masked
from ledger.history.steps import UNDONE, Step
from ledger.history.table import Table

T = TypeVar("T")
Beliefs = dict[int, T]
"""What holds from each of these event numbers on, in order."""
Tellings = Beliefs[Step | None]
"""One place in the story. It holds None while its event is elsewhere."""
Stored = tuple[int, str, int, str, str]
"""An event's number, kind, version, body and date."""
Fetch = Callable[[Iterable[int]], Mapping[int, Record]]


class Retold(NamedTuple):
    """A place in the story that a correction or a late entry has touched."""

    horizon: int
    """The last appended event at or before this place. No event after this place can have been
    recorded before that one."""
    tellings: Tellings


class _Plan:
    """Goes through the late records in log order, and keeps much that a replay has no use for."""

    def __init__(
        self, length: int, late: Sequence[Record], fetch: Fetch, decoders: ev.Decoders
    ) -> None:
        self.slots: list[tuple[int, int, int, str]] = []
        """Each place that was made: for which event, by which, known from which, and where."""
        self._decoders, self.late = decoders, {record.number for record in late}
        self._appended = array("i", filterfalse(self.late.__contains__, range(1, length + 1)))
        self._made: list[str] = []
        self._places: dict[tuple[int, int], str] = {}
        self.at: dict[int, str] = {}
        self.tellings: dict[str, Tellings] = {}
        self._corrections = Corrections()
        self._told: list[tuple[int, ev.Event]] = []
        self._brought: dict[int, Sequence[int]] = {}
        named = (n for record in late if record.kind in ev.CORRECTIONS for n in record.named())
        self._held = {record.number: record for record in late}
        self._held |= fetch({*named} - self.late)
        for record in late:
            if record.inserted:
                number = record.number
                self._place(number, [number], record.placed_before, record.placed_after)
                self._retell(number, record)
            elif record.kind == ev.Merge.kind:
                self._brought[record.number] = record.named()
            elif record.kind in ev.CORRECTIONS:
                self._correct(record.number, record.event())

    def _correct(self, number: int, event: ev.Event) -> None:
        self._place(number, *landing(event))
        self._told.append((number, event))
        again, merges = self._told[-1:], self._brought.keys()
        if not merges.isdisjoint(targets := ev.targets(event)):
            # What counts as a correction has itself changed.
            switches = ((n, t, e.kind) for n, e in self._told for t in merges & ev.targets(e))
            self._corrections, again = Corrections(masked(self._brought, switches)), self._told
        for correction in again:
            self._corrections.add(*correction)
        for record in concerned(targets, lambda some: {n: self._held[n] for n in some}).values():
            if record.kind not in ev.PLACELESS:
                self._retell(number, record)

    def _place(self, by: int, events: Sequence[int], before: int | None, after: int | None) -> None:
        if not (anchor := before or after):
            return
        at = self.at.get(anchor) or positions.appended(anchor)
        whole, made, appended = positions.appended_before(at), self._made, self._appended
        if before:
            index = bisect_left(made, at)
            earlier = appended[bisect(appended, whole - (not positions.is_inserted(at))) - 1]
            gap = max([positions.appended(earlier), *made[max(0, index - 1) : index]]), at
        else:
            index, later = bisect(made, at), bisect(appended, whole)
            following = positions.appended(min([by, *appended[later : later + 1]]))
            gap = at, min([following, *made[index : index + 1]])
        made[index:index] = places = positions.spread(*gap, len(events))
        for number, position in zip(events, places, strict=True):
            if number != by and (number, number) not in self._places:
                self._slot(number, number, by, positions.appended(number))
            self._slot(number, by, by, position)

    def _slot(self, number: int, placing: int, by: int, position: str) -> None:
        self._places[number, placing] = position
        self.slots.append((number, placing, by, position))

    def _retell(self, known: int, record: Record) -> None:
        number, event = record.number, record.event(self._decoders)
        first = positions.appended(number)
        if number not in self.at and not record.inserted:
            self.at[number] = first
            self.tellings[first] = {number: Corrections().step(record, event, first)}
        at = self._places.get((number, self._corrections.placing(number)), first)
        if (left := self.at.get(number, at)) != at:
            self.tellings[left][known] = None
        self.at[number] = at
        self.tellings.setdefault(at, {0: None})[known] = self._corrections.step(record, event, at)


class Layout:
    def __init__(
        self, length: int, late: Sequence[Record], fetch: Fetch, decoders: ev.Decoders
    ) -> None:
        """`late` are the placeless and inserted records of a log that has been checked."""
        plan = _Plan(length, late, fetch, decoders)
        self.length, self.slots, self._decoders = length, plan.slots, decoders
        self._touched = plan.late | plan.at.keys()
        self._beside: defaultdict[int, list[Retold]] = defaultdict(list)
        for position, tellings in sorted(plan.tellings.items()):
            horizon = positions.appended_before(position)
            self._beside[horizon].append(Retold(horizon, tellings))

    def in_story_order(self, log: Iterable[Stored]) -> Iterator[Stored | Retold]:
        """An event that nothing has touched comes as it is stored."""
        touched, beside = self._touched, self._beside
        for stored in log:
            if stored[0] not in touched:
                yield stored
            if stored[0] in beside:
                yield from beside[stored[0]]

    def replay(self, rules: Rules, log: Iterable[Stored]) -> Table:
        """The story as it now stands, played once from nothing."""
        table, decoders = Table(rules, {}), self._decoders
        for place in self.in_story_order(log) if self._touched else log:
            if not isinstance(place, Retold):
                number, event = place[0], decoders[place[1], place[2]](place[3])
            elif (step := [*place.tellings.values()][-1]) and step.status != UNDONE:
                number, event = step.number, step.event
            else:
                continue
            try:
                table.play(number, event, ev.subject(number, event))
            except Forbidden:
                continue
        return table
