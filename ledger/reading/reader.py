"""The story as one audience may know it, at one point in time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from heapq import merge
from operator import attrgetter
from typing import Self

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.errors import Refused
from ledger.fields import LAST
from ledger.games import registry
from ledger.games.game import Game
from ledger.games.house import Rules
from ledger.games.seen import Seen
from ledger.games.state import State, Vitals
from ledger.history import names, points
from ledger.history.names import Who
from ledger.history.points import Point
from ledger.history.positions import START
from ledger.history.steps import COUNTS, Step
from ledger.reading.audience import Audience
from ledger.reading.screen import Screen
from ledger.store.log import Log
from ledger.store.story import name_parsing, periods, roster, seats, viewpoint
from ledger.store.story.name_resolver import NameResolver
from ledger.store.story.story import Story


class View(msgspec.Struct, frozen=True):
    """Says which story a report shows."""

    campaign: str
    game: str
    at: int
    """The last story event shown."""
    known_at: int
    """The last event of the log that was read."""
    corrected: bool
    """False when it is what was known then."""
    player: bool
    label: str

    @property
    def plays(self) -> Game:
        return registry.load(self.game)


class Reader:
    """`at` is its place in the story, and `known` is the last event of the log that it takes in."""

    def __init__(
        self, story: Story, screen: Screen, at: str | None = None, *, corrected: bool = True
    ) -> None:
        self._story, self._screen, self._corrected = story, screen, corrected
        self.game, self.known, self.end = story.game, story.known, story.end
        self.campaign_id = story.log.uid
        self.at, self.is_past = at or story.end, at is not None
        # Players get only names that still stand, since an old one may have been a slip.
        self._names_from = screen.present if screen.hides else story
        self._namer = screen.namer if self._names_from is screen.present else roster.Namer(story)

    @classmethod
    def on(
        cls, log: Log, audience: Audience, at: Point | None = None, known_at: Point | None = None
    ) -> Self:
        if not isinstance(audience, Audience):
            raise TypeError(f"{audience!r} is not an audience")
        reader = cls(story := Story(log), screen := Screen(story, audience))
        if known_at is not None:
            known = viewpoint.known_at(story, reader._safe(known_at))
            known = next(filter(screen.shows_event, range(known, 0, -1)))
            reader = cls(Story(log, known), screen, corrected=False)
        if at is None:
            return reader
        return cls(reader._story, screen, reader.place(at), corrected=known_at is None)

    def moved(self, at: str) -> "Reader":
        """The same reader, at another place in the story."""
        return Reader(self._story, self._screen, at, corrected=self._corrected)

    def as_known_at(self, number: int) -> "Reader":
        """The same reader, at the end of the story as it stood once that event was recorded."""
        story = Story(self._story.log, number)
        return Reader(story, self._screen, story.end, corrected=self._corrected)

    @cached_property
    def view(self) -> View:
        log, screen, known = self._story.log, self._screen, self.known
        last = self.last_event(self.at)
        label = "as corrected" if self._corrected else f"as known at #{known}"
        if self.is_past:
            label = f"after #{last}, {label}"
        elif self._corrected:
            label = f"now, {label}"
        if screen.hides:
            label += ", the players' view"
        if log.db.sandbox:
            label += ", in a sandbox"
        return View(log.name, self.game.name, last, known, self._corrected, screen.hides, label)

    def rules(self, at: str | None = None) -> Rules:
        return self._story.rules(at or self.at)

    # Points in time

    def number(self, given: object) -> int:
        """The event that a number, or `last`, means. A secret one doesn't exist."""
        story, screen = self._story, self._screen
        if given == LAST:
            given = next(filter(screen.sees, story.in_force()))
        if screen.hides and not (
            type(given) is int and 0 < given <= story.known and screen.shows_event(given)
        ):
            raise Refused(f"There is no event {given}", "`log` shows the numbers.")
        return story.log.record(given, story.known).number  # type: ignore[arg-type]

    def as_a_point(self, number: int) -> int:
        """The GM may ask what the players saw at a secret event. It stands for the last before it
        that they know of. To a player, it doesn't exist."""
        log, shows = self._story.log, self._screen.shows_event
        if not self._screen.audience.previewed or shows(log.record(number, self.known).number):
            return self.number(number)
        return next(r.number for r in log.backward(number) if not r.inserted and shows(r.number))

    def _safe(self, point: Point) -> Point:
        """The point, in a form that no secret went into."""
        story, screen = self._story, self._screen
        parsed = points.parse(point, date.today())
        if isinstance(parsed, points.AtEvent) and screen.hides:
            return self.as_a_point(parsed.number)
        if isinstance(parsed, points.AtPeriod) and isinstance(parsed.which, str):
            try:
                return f"combat:{periods.find(story, 'combat', parsed.which, self._title).number}"
            except Refused:
                if parsed.which.lower() != LAST:  # It is an event, unless a combat has that name.
                    raise
            return self.number(LAST)
        return point

    def _title(self, start: Step) -> str | None:
        if isinstance(event := start.event, ev.CombatStart):
            return self._screen.combat_title(start.number, event.name, event.shown_as, self._story)
        return periods.title(start)

    def place(self, point: Point) -> str:
        """The position that a point is just after."""
        return viewpoint.place(self._story, self._safe(point))

    def start_of(self, point: Point) -> str:
        """The first position of a point, for a range that includes it."""
        return viewpoint.start_of(self._story, self._safe(point))

    def log_range(self, start: Point | None, end: Point | None) -> range:
        """The numbers of what was recorded from the start of one point to the end of another."""
        first = 1 if start is None else viewpoint.log_start(self._story, self._safe(start))
        last = self.known if end is None else viewpoint.log_end(self._story, self._safe(end))
        return range(first, last + 1)

    # Events

    def _seen(self, steps: Iterable[Step]) -> Iterator[Seen]:
        return filter(None, (self._screen.see(step, self._story) for step in steps))

    def events(
        self,
        low: str,
        high: str,
        *,
        characters: Collection[int] | None = None,
        kinds: Collection[str] | None = None,
        backward: bool = False,
        counting: bool = False,
    ) -> Iterator[Seen]:
        """From one place to another, inclusive. `characters` keeps the events that are played on
        those, and `counting` leaves out the undone and the stranded."""
        steps = self._story.steps(low, high, characters=characters, kinds=kinds, backward=backward)
        return self._seen(step for step in steps if not counting or step.status == COUNTS)

    def events_about(
        self, ids: Collection[int], low: str, high: str, kinds: Collection[str] | None
    ) -> Iterator[Seen]:
        """Latest first: all that may concern these characters. Their turns are stored under nobody,
        and their attack rolls may be stored under the targets."""
        story, stored_under = self._story, [0, *ids]
        steps = story.steps(low, high, characters=stored_under, kinds=kinds, backward=True)
        if self.game.events.get("roll", ev.Event).on_target and "roll" in (kinds or ["roll"]):
            rolls = story.steps(low, high, kinds=["roll"], backward=True)
            attacks = (step for step in rolls if step.subject not in stored_under)
            steps = merge(steps, attacks, key=attrgetter("position"), reverse=True)
        return self._seen(steps)

    def event(self, number: int) -> Seen | None:
        """A story event as it stands, or None if it is secret."""
        return next(self._seen([self._story.step(number)]), None)

    def last_event(self, at: str) -> int:
        """The number of the last story event up to a place."""
        story = self._story
        if self._screen.hides:
            return next(self.events(START, at, backward=True)).number
        return next(story.rows(START, at, backward=True)).number

    def latest_conditions(self, count: int) -> Iterator[Seen]:
        return self._seen(self._story.latest(ev.Condition.kind, count))

    def notes_about(self, numbers: Iterable[int]) -> list[Seen]:
        return sorted(self._seen(self._story.notes_about(numbers)), key=attrgetter("position"))

    def count_events(self, low: str, high: str) -> int:
        """Those that count."""
        if not self._screen.hides:
            return self._story.length(low, high)
        if self._screen.is_present(self._story):
            return len(self._screen.plainly_shown(low, high, counting=True))
        return sum(1 for _ in self.events(low, high, counting=True))

    def stranded(self, since: int = 0) -> list[int]:
        """With `since`, only those that have been stranded from that event of the log on."""
        screen = self._screen
        shown = (n for n, id, at in self._story.stranded(self.at, since) if screen.shows(id, at))
        return [*filter(screen.sees, shown)]

    def conditions_given(self, id: int) -> Iterator[Seen]:
        """The events that gave a character the conditions that they have."""
        state = self._story.state(id, self.at)
        return filter(
            None, (self.event(held.event) for held in (state.conditions if state else ()))
        )

    def rulings(self, id: int, after: str) -> Iterator[Seen]:
        """A character's later deaths and overrulings."""
        return self._seen(self._story.rulings(id, after))

    # Characters

    def shows(self, id: int, at: str | None = None) -> bool:
        """Whether they are in sight, by default at the reader's place."""
        return self._screen.shows(id, at or self.at)

    def knows_numbers(self, id: int) -> bool:
        """False for a foe, whose sheet has None for all but what anyone can see."""
        return not self._screen.masks(id)

    def name_of(self, id: int, at: str | None = None) -> str:
        """Someone who has gone out of sight keeps the name that they had until then."""
        hidden_from = self._screen.hidden_from(id)
        return (
            "someone" if hidden_from == START else self._namer(id, min(at or self.at, hidden_from))
        )

    def learn_names(self, ids: Iterable[int]) -> None:
        """One query, in place of one for each later `name_of`."""
        self._namer.learn(ids)

    def doer(self, seen: Seen) -> str | None:
        """The name of whoever did it."""
        by = seen.fields.get("by")
        return "someone" if seen.by_someone else self.name_of(by, seen.position) if by else None

    @cached_property
    def resolver(self) -> NameResolver:
        return NameResolver(self._names_from, self.at, shown=self._screen.shows)

    def one(self, who: Sequence[Who]) -> int:
        """One character, from the words of their name."""
        return self.resolver.one(who[0] if len(who) == 1 else " ".join(map(str, who)))

    def named(self, who: Sequence[Who]) -> list[int]:
        return name_parsing.named(self.resolver, who)

    def named_during(self, who: Sequence[Who], low: str, high: str) -> list[int]:
        """In last month's session, a name means all who had it then."""
        if not who or low == START:
            return (self.moved(high) if high < self.at else self).named(who) if who else []
        shows, stints = self._screen.shows, roster.during(self._names_from, low, high)
        there = {stint.id: stint.name for stint in stints if shows(stint.id, max(low, stint.start))}
        resolver, ids = NameResolver(self._names_from, high, table=there, shown=shows), list[int]()
        for name in (name for run, _ in name_parsing.groups(resolver, who) for name in run):
            alike = resolver.on_table(name[:200]) if isinstance(name, str) else {}
            ids += alike if len({*map(names.key, alike.values())}) == 1 else resolver.every(name)
        return [*dict.fromkeys(ids)]

    def names(self, *, retired: bool = False) -> list[str]:
        """Of those on the table, or else of the retired."""
        stints = roster.present(self._names_from, self.at, retired=retired)
        return [stint.name for stint in stints if self.shows(stint.id)]

    @cached_property
    def _table(self) -> dict[int, State]:
        return self._screen.in_sight(self._story, self.at, roster.states(self._story, self.at))

    def _state(self, id: int) -> State:
        if not self.shows(id):
            raise Refused(f"{self.name_of(id)} is out of sight", "`log` has what was seen of them.")
        if state := vars(self).get("_table", {}).get(id) or self._story.state(id, self.at):
            return state
        raise Refused(
            f"{self.name_of(id)} is not in the story at that point",
            f"They were added by event {id}: ask about --at {id} or later.",
        )

    def state_of(self, id: int) -> State:
        """What the rules remember of them. A foe's has only their name and their conditions."""
        screen, state = self._screen, self._state(id)
        if state.retired and (left := screen.as_they_left(id, self.at, self._story)):
            state = replace(left.after, name=state.name)
        state = screen.state(id, state, self._story)
        if not screen.masks(id):
            return state
        conditions = tuple(replace(held, changes=()) for held in state.conditions)
        return State(
            state.name, True, dead=state.dead, retired=state.retired, conditions=conditions
        )

    def character(self, id: int) -> Vitals:
        return self._screen.sheet(id, self._state(id), self._story, self.at)

    def _sheets(self, states: dict[int, State]) -> dict[int, Vitals]:
        shown = self._screen.in_sight(self._story, self.at, states).items()
        return {id: self._screen.sheet(id, state, self._story, self.at) for id, state in shown}

    def sheets(self, ids: Iterable[int]) -> dict[int, Vitals]:
        """Without those who are not in the story, or out of sight."""
        return self._sheets(roster.states_of(self._story, ids, self.at))

    def characters(self, who: Sequence[Who] = (), *, all: bool = False) -> list[Vitals]:
        """Those named; or else those on the table, and with `all` the retired too."""
        if who:
            return [*map(self.character, sorted(self.named(who)))]
        retired = roster.states(self._story, self.at, retired=True) if all else {}
        return sorted(self._sheets(self._table | retired).values(), key=attrgetter("id"))

    def touched(self, low: str, high: str) -> set[int]:
        """The characters whom something in that stretch may have changed."""
        ids = {row.character_id for row in self._story.rows(low, high)}
        return {id for id in ids if id and self.shows(id, low)}

    def seats(self) -> dict[str, ev.Seat]:
        """Each player's seat, by their name without its case."""
        return {
            key: replace(
                seat, characters=tuple(id for id in seat.characters if self._screen.shows(id))
            )
            for key, seat in seats.with_companions(self._story).items()
        }
