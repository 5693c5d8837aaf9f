"""Sessions, combats, rounds, turns and days, as a reader may know them.

Their starts and ends are never secret. A combat's name may be, and so may a turn: to the players,
a hidden character's turn doesn't exist.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from ledger import events as ev
from ledger.games.seen import Clock, Seen
from ledger.history.positions import START, just_before
from ledger.history.steps import COUNTS, Step
from ledger.reading.reader import Reader
from ledger.store.story import periods, turns, viewpoint
from ledger.store.story.periods import Span as Span
from ledger.store.story.turns import ROUND_ENDS as ROUND_ENDS
from ledger.store.story.turns import TURN_ENDS as TURN_ENDS

CLOCK_KINDS = ("session-start", "session-end", "combat-start", "combat-end", "round")


class Start(NamedTuple):
    """Where a session or a combat starts."""

    sort: str
    number: int
    name: str | None
    event: int
    position: str
    played: str


def latest(reader: Reader, sort: str) -> Span | None:
    return periods.latest(reader._story, sort, reader.at, reader._title)


def find(reader: Reader, sort: str, which: int | str) -> Span:
    """By its number, or by its name."""
    return periods.find(reader._story, sort, which, reader._title)


def every(reader: Reader, sort: str) -> Iterator[Span]:
    return periods.every(reader._story, sort, reader.at, reader._title)


def round_of(reader: Reader, combat: Span, number: int) -> Span:
    return periods.round_of(reader._story, combat, number)


def day(reader: Reader, number: int) -> Span:
    return periods.day(reader._story, number)


def known_at_end(reader: Reader, span: Span) -> int:
    """How far the log ran when it ended."""
    return viewpoint.known_at_end(reader._story, span)


def count(reader: Reader, sort: str, low: str, high: str) -> int:
    """How many sessions, combats or rounds start in that stretch."""
    return reader._story.count(sort if sort == "round" else f"{sort}-start", low, high)


def rounds_of(reader: Reader, combats: Sequence[Span]) -> list[int]:
    """How many rounds each has."""
    if not combats:
        return []
    starts = reader._story.places_of("round", combats[0].start.position, combats[-1].stop)
    return [1 + bisect(starts, span.stop) - bisect(starts, span.start.position) for span in combats]


def starts(reader: Reader, sort: str, *, most: int | None = None, low: str = START) -> list[Start]:
    """Those from `low` up to the reader's place, or the latest so many; latest first."""
    story, kind = reader._story, f"{sort}-start"
    steps = (
        story.latest(kind, most, reader.at) if most else story.tagged(kind, low, reader.at)[::-1]
    )
    last = story.ordinal(kind, reader.at)
    return [
        Start(sort, last - index, reader._title(step), step.number, step.position, step.played)
        for index, step in enumerate(steps)
    ]


def passes(reader: Reader) -> Iterator[Seen]:
    """Each `pass` up to the reader's place, latest first."""
    return reader._seen(reversed(reader._story.tagged(ev.Pass.kind, START, reader.at)))


def rule_changes(reader: Reader, low: str, high: str) -> Iterator[Seen]:
    return reader._seen(reader._story.tagged(ev.HouseRule.kind, low, high))


def day_at(reader: Reader, at: str) -> int:
    return periods.day_of(reader._story.minutes(at))


def in_combat(reader: Reader) -> bool:
    return periods.in_combat(reader._story, reader.at)


def _is_seen(reader: Reader, step: Step) -> bool:
    return not isinstance(step.event, ev.Turn) or reader.shows(step.event.character, step.position)


def last_of(reader: Reader, kinds: Iterable[str], at: str) -> str:
    """The place of the last of these clock events up to there, or the story's start."""
    place = turns.latest(reader._story, kinds := [*kinds], at)
    while ev.Turn.kind in kinds and _is_hidden_turn(reader, place):
        place = turns.latest(reader._story, kinds, just_before(place))
    return place


def next_of(reader: Reader, kinds: Iterable[str], at: str) -> str | None:
    """The place of the first of them after there."""
    place = turns.following(reader._story, kinds := [*kinds], at)
    while place and ev.Turn.kind in kinds and _is_hidden_turn(reader, place):
        place = turns.following(reader._story, kinds, place)
    return place


def _is_hidden_turn(reader: Reader, at: str) -> bool:
    steps = reader._story.tagged(ev.Turn.kind, at, at) if reader._screen.hides else ()
    return not all(_is_seen(reader, step) for step in steps)


def clock(reader: Reader) -> Clock:
    """In full, at the reader's place."""
    story, table = reader._story, reader._table
    now = _ClockKeeper(reader, reader.at).clock
    taken = turns.taken(story, reader.at) if now.turn else []
    return replace(
        now,
        order=tuple(turns.order(story, table, in_combat=bool(now.combat))),
        acted=tuple(id for id in dict.fromkeys(taken) if id in table),
        day=periods.day_of(minutes := story.minutes(reader.at)),
        minutes=minutes,
    )


def passed_over(reader: Reader) -> list[int]:
    """The hidden characters whose turns a player's `next` has just gone past."""
    story = reader._story
    if not (hidden := {id for id, state in reader._table.items() if state.hidden}):
        return []
    fight_began = turns.latest(story, (ev.CombatStart.kind, ev.CombatEnd.kind), reader.at)
    recent = story.latest(ev.Turn.kind, len(hidden) + 1, reader.at)
    latest_first = [step for step in recent if step.position > fight_began]
    if not any(story.log.record(s.number).author.endswith(ev.AS_PLAYER) for s in latest_first[:1]):
        return []
    ids: list[int] = []
    for step in latest_first[1:]:
        if (id := ev.about(step.number, step.event)) not in hidden:
            break
        ids.insert(0, id)
    return ids


def clocks(reader: Reader, positions: Sequence[str]) -> Iterator[Clock]:
    """The session, combat, round and turn at each of these places, given in story order."""
    if not positions:
        return
    story, stretch = reader._story, (positions[0], positions[-1])
    keeper = _ClockKeeper(reader, just_before(positions[0]))
    ticks = merge(
        story.steps(*stretch, characters=[0], kinds=CLOCK_KINDS),
        story.tagged(ev.Turn.kind, *stretch),
        key=attrgetter("position"),
    )
    tick = next(ticks, None)
    for position in positions:
        clock = keeper.clock
        while tick and tick.position <= position:
            own = keeper.advance(tick)
            clock = own if tick.position == position else keeper.clock
            tick = next(ticks, None)
        yield clock


class _ClockKeeper:
    """The clock at one place in the story, moved on an event at a time."""

    def __init__(self, reader: Reader, at: str) -> None:
        self.clock, self._reader, story = Clock(), reader, reader._story
        self._started = {"session": 0, "combat": 0}
        for sort in self._started:
            if start := story.nth(f"{sort}-start", -1, START, at):
                self._started[sort] = story.ordinal(f"{sort}-start", at) - 1
                self.advance(start)
                if end := story.nth(f"{sort}-end", 0, start.position, at):
                    self.advance(end)
                elif sort == "combat":
                    self._set(round=1 + story.count(ev.Round.kind, start.position, at))
        taken = reversed(turns.taken(story, at))
        self._set(turn=next((id for id in taken if reader.shows(id, at)), None))

    def advance(self, step: Step) -> Clock:
        """Gives the clock that the step belongs to: an end is still part of what it ends."""
        before, kind = self.clock, step.event.kind
        if isinstance(step.event, ev.Turn) and _is_seen(self._reader, step):
            self._set(turn=step.event.character)
            return self.clock
        if step.status != COUNTS or kind not in CLOCK_KINDS:
            return before
        sort, _, edge = kind.partition("-")
        if edge == "start":
            self._started[sort] += 1
            self._set(**{sort: self._started[sort], f"{sort}_name": self._reader._title(step)})
        elif edge == "end":
            self._set(**{sort: None, f"{sort}_name": None})
        if kind in turns.RESETS:
            self._set(turn=None)
        if sort == "combat":
            self._set(round=1 if edge == "start" else None)
        elif sort == "round" and before.round:
            self._set(round=before.round + 1)
        return before if edge == "end" else self.clock

    def _set(self, **fields: object) -> None:
        self.clock = replace(self.clock, **fields)
