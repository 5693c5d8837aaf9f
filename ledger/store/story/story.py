"""Reading the story as it was known at one event number."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Executable, Table, bindparam, case, func, select, text

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.sql import STILL
from ledger.games.state import AnyEffect, State
from ledger.history import positions
from ledger.history.steps import COUNTS, STRANDED, Step
from ledger.store.db.failures import bad_projections
from ledger.store.db.schema import slots, steps
from ledger.store.log import Log
from ledger.store.story.links import Links
from ledger.store.story.step_rows import StepRow
from ledger.text import chunks


def believed(table: Table) -> ColumnElement[bool]:
    """The rows of campaign `c` that held once event `k` was recorded."""
    known = bindparam("k", type_=table.c.known_from.type)
    return (
        (table.c.campaign == bindparam("c"))
        & (table.c.known_from <= known)
        & (table.c.known_until > known)
    )


_s = steps.c
_COLUMNS = select(*list(_s)[1:])
_ROWS = _COLUMNS.where(believed(steps))
_ONWARD_RANGE = _s.position.between(bindparam("cursor"), bindparam("stop"))
_ONWARD = _ROWS.where(_ONWARD_RANGE).order_by(_s.position).limit(bindparam("size"))
_BACKWARD = (
    _ROWS.where(_s.position.between(bindparam("stop"), bindparam("cursor")))
    .order_by(_s.position.desc())
    .limit(bindparam("size"))
)
_VERSIONS = (
    _COLUMNS.where(_s.campaign == bindparam("c"), _s.known_from <= bindparam("k"), _ONWARD_RANGE)
    .order_by(_s.position)
    .limit(bindparam("size"))
)
_AT_PLACES = _ROWS.where(_s.position.in_(bindparam("places", expanding=True))).order_by(_s.position)
_THEIRS = _s.character_id == bindparam("id")
_LATEST = (
    select(_s.position, _s.effect)
    .where(believed(steps), _THEIRS, _s.position <= bindparam("cursor"), _s.effect.is_not(None))
    .order_by(_s.position.desc())
    .limit(bindparam("size"))
)
_IS_TAGGED = (
    believed(steps),
    _s.tag == bindparam("tag"),
    _s.position.between(bindparam("low"), bindparam("high")),
)
_TAGGED = _COLUMNS.where(*_IS_TAGGED).order_by(_s.position)
_NTH = _TAGGED.limit(1).offset(bindparam("skip"))
_NTH_LAST = _NTH.order_by(None).order_by(_s.position.desc()).limit(bindparam("size"))
_COUNT = select(func.count()).where(*_IS_TAGGED)
_PLACES = _TAGGED.with_only_columns(_s.position)
_WHOSE = select(_s.number, _s.character_id, _s.position).where(*_IS_TAGGED)
_WHOSE_SINCE = _WHOSE.where(_s.known_from >= bindparam("since"))
_HIDES = _WHOSE.where(_s.kind == ev.Hide.kind)
_SLOTS = select(slots.c.placing, slots.c.position).where(
    slots.c.campaign == bindparam("c"),
    slots.c.number == bindparam("number"),
    slots.c.known_from <= bindparam("k"),
)
_PLACED = select(slots.c.number).where(
    slots.c.campaign == bindparam("c"),
    slots.c.number.in_(bindparam("numbers", expanding=True)),
    slots.c.known_from <= bindparam("k"),
)
_STARTS = (
    select(_s.tag, func.count())
    .where(believed(steps), _s.position <= bindparam("high"))
    .where(_s.tag.in_((ev.SessionStart.kind, ev.CombatStart.kind)))
    .group_by(_s.tag)
)
_LANDMARK_TAGS = (
    *("session-start", "session-end", "combat-start", "combat-end"),
    *("round", "turn", "pass", "rule", STRANDED),
)
_LANDMARKS = text(
    " UNION ALL ".join(
        f"SELECT * FROM (SELECT {', '.join(StepRow._fields)} FROM steps WHERE campaign = :c"
        f" AND tag = '{tag}' AND known_from <= :k AND known_until > :k"
        " ORDER BY position DESC LIMIT 1) AS latest"
        for tag in _LANDMARK_TAGS
    )
)
"""The last step with each of these tags. It answers most questions about the clock at once."""


@cache
def _rows_by(backward: bool, *filters: str) -> Executable:
    by = {
        "id": _THEIRS,
        # "+ 0" keeps SQLite off the index by character, which would sort every page anew.
        "ids": (_s.character_id + 0).in_(bindparam("ids", expanding=True)),
        "kinds": _s.kind.in_(bindparam("kinds", expanding=True)),
    }
    return (_BACKWARD if backward else _ONWARD).where(*(by[name] for name in filters))


class Story(Links):
    """Every answer is fixed by `known`, so other writers can't change it between queries."""

    def __init__(self, log: Log, known: int | None = None) -> None:
        super().__init__(log, log.length() if known is None else known)
        self.end = positions.appended(self.known)
        self.game = log.game

    def effect_in(self, text: str) -> AnyEffect:
        try:
            return self.game.decode_effect(text)
        except (msgspec.DecodeError, TypeError):
            raise bad_projections("The projections are damaged") from None

    def event_in(self, row: StepRow) -> ev.StoryEvent:
        try:
            version = self.game.events[row.kind].stored_version
            event: ev.StoryEvent = self.game.decoders[row.kind, version](row.body)
        except (msgspec.DecodeError, KeyError):
            raise bad_projections("The projections are damaged") from None
        return event

    def as_steps(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[Step]:
        for position, group in groupby(rows, itemgetter(0)):
            own, *_ = here = sorted(map(StepRow._make, group), key=itemgetter(1))
            effects = [self.effect_in(row.effect) for row in here if row.effect]
            event = self.event_in(own)
            yield Step(own.number, position, event, own.played, own.status, own.cause, effects)

    def slots(self, number: int) -> dict[int, str]:
        """Every place that an event has had, by the event that put it there."""
        is_in_tail = (recent := self.recent) and number > recent.base
        placed = () if is_in_tail else self.ask(_SLOTS, number=number)
        return {number: positions.appended(number), **dict(map(tuple, placed))}

    def position(self, number: int) -> str:
        slots = self.slots(number)
        return slots[self.corrections([number]).placing(number) if len(slots) > 1 else number]

    def in_order(self, numbers: Collection[int]) -> list[int]:
        """As they stand in the story. Few were ever placed, so one query finds those."""
        rows = (row for some in chunks(sorted(numbers)) for row in self.ask(_PLACED, numbers=some))
        placed = {number: self.position(number) for (number,) in rows}
        return sorted(numbers, key=lambda n: placed.get(n) or positions.appended(n))

    def step(self, number: int) -> Step:
        position = self.position(number)
        for step in self.steps(position, position):
            return step
        raise bad_projections(f"Event {number} is missing from the projections")

    def rows(
        self,
        low: str,
        high: str,
        *,
        characters: Collection[int] | None = None,
        kinds: Collection[str] | None = None,
        backward: bool = False,
    ) -> Iterator[StepRow]:
        only: dict[str, Any] = {} if kinds is None else {"kinds": list(kinds)}
        if characters is not None:
            only |= {"id": min(characters)} if len(characters) == 1 else {"ids": list(characters)}
        newer = [
            row
            for row in self.tail(low, high)
            if characters is None or row.character_id in characters
            if kinds is None or row.kind in kinds
        ]
        if low > (high := self.within_base(high)):
            return reversed(newer) if backward else iter(newer)
        cursor, stop = (high, low) if backward else (low, high)
        pages = self.db.paged(_rows_by(backward, *only), cursor, self.ask, stop=stop, **only)
        older = map(StepRow._make, pages)
        return chain(reversed(newer), older) if backward else chain(older, newer)

    def steps(self, low: str, high: str, **only: Any) -> Iterator[Step]:
        """From `low` to `high` inclusive, with the filters that `rows` takes."""
        return self.as_steps(self.rows(low, high, **only))

    def ever_secret(self) -> set[int]:
        """The characters who were ever hidden, withdrawn, or given a secret condition."""
        marked = _s.body.contains('"hidden":true') | _s.body.contains('"secret":true')
        withdrawn = (_s.kind == ev.Add.kind) & (_s.status != COUNTS)
        query = select(_s.character_id).where(_s.campaign == self.log.id, _s.character_id > 0)
        query = query.where(_s.kind.in_((ev.Add.kind, ev.Condition.kind, ev.Hide.kind)))
        query = query.where(marked | withdrawn | (_s.kind == ev.Hide.kind))
        return {row[0] for row in self.db.rows(query.distinct())}

    def sifted(
        self, low: str, high: str, kinds: Collection[str], ids: set[int], counting: bool
    ) -> tuple[set[int], list[StepRow]]:
        """A stretch of the story in two parts. The second has the rows of the events of these kinds
        or characters, and of notes that may be secret. The first has the others' numbers. With
        `counting`, undone and stranded events are in neither."""
        is_note = (_s.kind == ev.Note.kind) & (
            _s.body.contains('"secret":true') | _s.body.contains('"about":') | (_s.status != COUNTS)
        )
        # A turn and an attack roll are not stored under the character whom they are about.
        body = case((is_note | _s.kind.in_((ev.Turn.kind, "roll") if ids else ()), _s.body))
        query = select(_s.position, _s.number, _s.character_id, _s.kind, body)
        query = query.where(believed(steps), _s.position.between(low, high))
        query = query.where(_s.status == COUNTS) if counting else query
        plain, doubtful = set[int](), dict[int, str]()
        for at, number, id, kind, stored in self.db.rows(query, **self.scope):
            about = msgspec.json.decode(stored).get("character") if stored else id
            if id in ids or about in ids or kind in kinds or (stored and kind == ev.Note.kind):
                doubtful[number] = at
            else:
                plain.add(number)
        places = chunks(sorted(doubtful.values()))
        rows = (self.db.rows(_AT_PLACES, places=some, **self.scope) for some in places)
        return plain - doubtful.keys(), [StepRow._make(row) for some in rows for row in some]

    def versions(self, low: str, high: str) -> Iterator[StepRow]:
        """Every row known so far in a stretch of the story, replaced ones too."""
        stop = self.within_base(high)
        older = self.db.paged(_VERSIONS, low, self.ask, stop=stop) if low <= stop else ()
        return chain(map(StepRow._make, older), self.tail(low, high))

    def every_row(self, number: int) -> list[StepRow]:
        """Those of one event."""
        return [row for at in self.slots(number).values() for row in self.versions(at, at)]

    def every_row_of(self, id: int, kinds: Collection[str]) -> list[StepRow]:
        """Those of one character's events of these kinds, replaced ones too."""
        query = _COLUMNS.where(_s.campaign == self.log.id, _s.known_from <= self.known)
        query = query.where(_s.character_id == id, _s.kind.in_(kinds))
        return [*map(StepRow._make, self.db.rows(query))]

    def revisers(self, id: int, at: str, first: int) -> set[int]:
        """The events after number `first` that changed how a character stood at that place."""
        query = _COLUMNS.where(
            _s.campaign == self.log.id,
            _s.character_id == id,
            _s.known_from <= self.known,
            _s.known_until > first,
            _s.effect.is_not(None),
            _s.position <= bindparam("cursor"),
        )
        query = query.order_by(_s.position.desc()).limit(bindparam("size"))
        numbers: set[int] = set()
        for row in map(StepRow._make, self.db.paged(query, at)):
            if not (
                ends := {n for n in (row.known_from, row.known_until) if first < n <= self.known}
            ):
                break
            numbers |= ends
        return numbers

    def replaced(self, id: int, at: str) -> Iterator[StepRow]:
        """A character's states up to there that corrections have done away with, latest first."""
        query = _COLUMNS.where(
            _s.campaign == bindparam("c"),
            _s.character_id == id,
            _s.known_until <= bindparam("k"),
            _s.effect.is_not(None),
            _s.position <= bindparam("cursor"),
        )
        query = query.order_by(_s.position.desc(), _s.known_from.desc()).limit(bindparam("size"))
        return map(StepRow._make, self.db.paged(query, at, **self.scope))

    def rewritten(self, low: str, high: str, first: int) -> list[StepRow]:
        """The rows from `low` to `high` that events from number `first` on wrote or replaced."""
        if (recent := self.recent) and first > recent.base:
            return [row for row in self.tail(low, high) if row.number >= first]
        query = _COLUMNS.where(
            _s.campaign == self.log.id,
            _s.position.between(low, high),
            _s.known_from.between(first, self.known) | _s.known_until.between(first, self.known),
        )
        return [StepRow._make(row) for row in self.db.rows(query.order_by(_s.position))]

    def newer_effects(self, at: str) -> dict[int, str]:
        """Each character's latest effect in the tail."""
        return {r.character_id: r.effect for r in self.tail(positions.START, at) if r.effect}

    def state(self, id: int, at: str, effect: str | None = None) -> State | None:
        """`effect` is their latest one, if the caller has it already."""
        if effect is None and (effect := self.newer_effects(at).get(id)) is None:
            rows = self.ask(_LATEST, id=id, cursor=self.within_base(at), size=1)
            effect = rows[0][1] if rows else None
        if effect is None:
            return None

        def texts() -> Iterator[str]:
            yield effect
            yield from islice(
                (row[1] for row in self.db.paged(_LATEST, at, id=id, **self.scope)), 1, None
            )
            raise bad_projections("The projections are damaged")

        return self.game.whole(map(self.effect_in, texts()))

    @cached_property
    def rule_changes(self) -> list[tuple[str, Rules]]:
        """The house rules from each place at which they change."""
        changes = [(positions.START, self.log.opening_rules)]
        for step in self.tagged(ev.HouseRule.kind, positions.START, self.end):
            assert isinstance(step.event, ev.HouseRule)
            changes.append(
                (step.position, changes[-1][1].changed(step.event.key, step.event.value))
            )
        return changes

    @cached_property
    def passes(self) -> list[tuple[str, int]]:
        """The place of each `pass`, and the minutes since the story began after it."""
        totals, minutes = [], 0
        for step in self.tagged(ev.Pass.kind, positions.START, self.end):
            if isinstance(step.event, ev.Pass):
                totals.append((step.position, minutes := minutes + step.event.minutes))
        return totals

    def minutes(self, at: str) -> int:
        index = bisect_right(self.passes, at, key=itemgetter(0))
        return self.passes[index - 1][1] if index else 0

    def rules(self, at: str) -> Rules:
        changes = self.rule_changes
        return changes[max(0, bisect_right(changes, at, key=itemgetter(0)) - 1)][1]

    def tagged(self, tag: str, low: str, high: str) -> list[Step]:
        return [
            *self.as_steps([*self._older(_TAGGED, tag, low, high), *self._newer(tag, low, high)])
        ]

    def nth(self, tag: str, index: int, low: str, high: str) -> Step | None:
        """Index -1 is the last."""
        newer = self._newer(tag, low, high)
        if index < 0:
            rows = newer[::-1][-1 - index :] or self._last_older(
                tag, low, high, -1 - index - len(newer)
            )
        else:
            rows = self._older(_NTH, tag, low, high, skip=index)
            if newer and not rows:
                rows = newer[index - (index and self.count(tag, low, high) - len(newer)) :]
        return next(self.as_steps(rows[:1]), None)

    def latest(self, tag: str, count: int, at: str = positions.LAST) -> Iterator[Step]:
        older = self._older(_NTH_LAST, tag, positions.START, at, skip=0, size=count)
        return self.as_steps([*reversed(self._newer(tag, positions.START, at)), *older][:count])

    def count(self, tag: str, low: str, high: str) -> int:
        older = self._older(_COUNT, tag, low, high)
        return sum(row[0] for row in older) + len(self._newer(tag, low, high))

    def ordinal(self, tag: str, at: str) -> int:
        """How many sessions or combats have started up to there. One query counts both."""
        totals = dict(map(tuple, self.ask(_STARTS, high=self.within_base(at))))
        return int(totals.get(tag, 0)) + len(self._newer(tag, positions.START, at))

    def places_of(self, tag: str, low: str, high: str) -> list[str]:
        return [
            row[0] for row in (*self._older(_PLACES, tag, low, high), *self._newer(tag, low, high))
        ]

    def subjects(self, tag: str, low: str, high: str) -> set[int]:
        return {
            row[1] for row in (*self._older(_WHOSE, tag, low, high), *self._newer(tag, low, high))
        }

    def tail(self, low: str, high: str) -> list[StepRow]:
        """The rows there that have been appended since the base: see `store/recent.py`."""
        if not (recent := self.recent) or self.known == recent.base or high <= recent.base_end:
            return []
        with self.db.mutex:
            if recent.tail_known < self.known:
                first = positions.appended(recent.tail_known + 1)
                rows = self.db.rows(_ONWARD, cursor=first, stop=self.end, size=STILL, **self.scope)
                # A correction may have been recorded since. To this story, the rows still stand.
                recent.tail += (StepRow._make(row)._replace(known_until=STILL) for row in rows)
                recent.tail_known = self.known
            return [row for row in recent.tail if low <= row.position <= min(high, self.end)]

    def within_base(self, at: str) -> str:
        """The place, or the end of the base if that is earlier."""
        return min(at, recent.base_end) if (recent := self.recent) else at

    def _newer(self, tag: str, low: str, high: str) -> list[StepRow]:
        return [row for row in self.tail(low, high) if row.tag == tag]

    def _landmark(self, tag: str) -> Any:
        return next((row for row in self.ask(_LANDMARKS) if row[-1] == tag), None)

    def _older(
        self, query: Executable, tag: str, low: str, high: str, **more: int
    ) -> Sequence[Any]:
        if self.recent and tag in _LANDMARK_TAGS:
            if (last := self._landmark(tag)) is None or last[0] < low:
                return ()
        high = self.within_base(high)
        return self.ask(query, tag=tag, low=low, high=high, **more) if low <= high else ()

    def _last_older(self, tag: str, low: str, high: str, skip: int) -> Sequence[Any]:
        if self.recent and tag in _LANDMARK_TAGS and not skip:
            if (last := self._landmark(tag)) and low <= last[0] <= high:
                return [last]
        return self._older(_NTH_LAST, tag, low, high, skip=skip, size=1)

    def stranded(self, at: str, since: int = 0) -> list[tuple[int, int, str]]:
        """The number, character and place of each stranded event up to there, by number. With
        `since`, only those that have been stranded from that event of the log on."""
        rows = self._older(_WHOSE_SINCE, STRANDED, positions.START, at, since=since)
        return sorted(map(tuple, rows))

    @cached_property
    def vainly_hidden(self) -> set[int]:
        """Those with a `hide` that is stranded."""
        return {row[1] for row in self._older(_HIDES, STRANDED, positions.START, self.end)}

    def rulings(self, id: int, after: str) -> list[Step]:
        """A character's later deaths and overrulings."""
        return self.tagged(f"ruling:{id}", after + "0", self.end)

    def notes_about(self, numbers: Iterable[int]) -> list[Step]:
        return [
            step
            for chunk in chunks(f"about:{number}" for number in numbers)
            for step in self.as_steps(self.db.rows(_ROWS.where(_s.tag.in_(chunk)), **self.scope))
        ]

    def last_played_by(self, stamp: str) -> str | None:
        query = select(_s.position).where(believed(steps), _s.played <= stamp)
        position = self.db.value(query.order_by(_s.position.desc()).limit(1), **self.scope)
        return str(position) if position else None

    def length(self, low: str, high: str) -> int:
        """How many story events count."""
        query = select(func.count(_s.position.distinct())).where(believed(steps))
        query = query.where(_s.status == COUNTS, _s.position.between(low, high))
        return int(self.db.value(query, **self.scope))
