"""Who reads a report, and as of when: a point in time, and one side of the GM's screen."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import Self

import msgspec

from ledger.errors import Refused
from ledger.fields import LAST
from ledger.games import registry
from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import State, Vitals
from ledger.history import points
from ledger.history.chain import Record
from ledger.history.positions import START
from ledger.history.steps import Step
from ledger.reports.redactor import Redactor
from ledger.store.log import Log
from ledger.store.story import name_parsing, periods, roster, seats
from ledger.store.story.name_resolver import NameResolver, Who
from ledger.store.story.story import Story
from ledger.store.story.viewpoint import Point, Viewpoint, look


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
    def __init__(self, view: Viewpoint, redactor: Redactor, *, strict: bool = False) -> None:
        """To a `strict` reader, a secret event doesn't exist even as a point in time."""
        self.viewpoint, self.redactor, self.strict = view, redactor, strict
        self.story, self.at, self.game = view.story, view.at, view.story.game
        self.namer = roster.Namer(view.story)

    @classmethod
    def of(
        cls, story: Story, *, player: bool = False, seat: str | None = None, strict: bool = False
    ) -> Self:
        """`seat` is the name of the player who reads."""
        own = taken.characters if seat and (taken := seats.of(story, seat)) else ()
        redactor = Redactor(story, player=player, own=own)
        return cls(Viewpoint(story, story.end), redactor, strict=strict)

    @classmethod
    def on(
        cls,
        log: Log,
        at: Point | None = None,
        known_at: Point | None = None,
        *,
        player: bool = False,
        seat: str | None = None,
        strict: bool = False,
    ) -> Self:
        now = cls.of(Story(log), player=player, seat=seat, strict=strict)
        if at is None and known_at is None:
            return now
        at, known_at = (None if point is None else now.point(point) for point in (at, known_at))
        return cls(look(now.story, at, known_at), now.redactor, strict=strict)

    def moved(self, at: str, story: Story | None = None) -> "Reader":
        """The same reader, at another place or with other knowledge."""
        view = self.viewpoint._replace(at=at, point=at, story=story or self.story)
        return Reader(view, self.redactor, strict=self.strict)

    def name_of(self, id: int, at: str) -> str:
        """Someone who has gone out of sight keeps the name that they had until then."""
        return self.namer(id, min(at, self.redactor.hidden_from(id)))

    def event(self, number: object) -> Record:
        """The event that a number, or `last`, means."""
        story, shows = self.story, self.redactor.shows_event
        if number == LAST:
            number = next(filter(self.redactor.sees, story.in_force()))
        if self.strict and not (
            type(number) is int and 0 < number <= story.known and shows(number)
        ):
            raise Refused(f"There is no event {number}", "`log` shows the numbers.")
        return story.log.record(number, story.known)  # type: ignore[arg-type]

    def point(self, point: Point) -> Point:
        """`last` is an event only where no combat has such a name."""
        parsed = points.parse(point, date.today())
        if isinstance(parsed, points.AtEvent) and self.strict:
            self.event(parsed.number)
        if str(point).lower() == LAST:
            try:
                periods.find(self.story, "combat", LAST)
            except Refused:
                return self.event(LAST).number
        return point

    @cached_property
    def resolver(self) -> NameResolver:
        return NameResolver(self.story, self.at, shown=self.redactor.shows)

    def one(self, who: Sequence[Who]) -> int:
        """One character, from the words of their name."""
        return self.resolver.one(who[0] if len(who) == 1 else " ".join(map(str, who)))

    def named(self, who: Sequence[Who]) -> list[int]:
        return name_parsing.named(self.resolver, who)

    def state_of(self, id: int) -> State:
        if not self.redactor.shows(id, self.at):
            raise Refused(
                f"{self.name_of(id, self.at)} is out of sight", "`log` has what was seen of them."
            )
        if state := self.story.state(id, self.at):
            return self.redactor.state(state)
        raise Refused(
            f"{self.name_of(id, self.at)} is not in the story at that point",
            f"They were added by event {id}: ask about --at {id} or later.",
        )

    def character(self, id: int, state: State | None = None) -> Vitals:
        state = self.redactor.state(state) if state else self.state_of(id)
        return self.redactor.sheet(self.game.character(id, state, self.story.rules(self.at)))

    def sheets(self, ids: Iterable[int]) -> dict[int, Vitals]:
        """Without those who are not in the story, or out of sight."""
        shown = (id for id in ids if self.redactor.shows(id, self.at))
        states = roster.states_of(self.story, shown, self.at)
        return {id: self.character(id, state) for id, state in states.items()}

    @cached_property
    def table(self) -> dict[int, State]:
        """Those on the table whom this reader may see."""
        return self.redactor.in_sight(self.story, self.at, roster.states(self.story, self.at))

    def characters(self, who: Sequence[Who] = (), *, all: bool = False) -> list[Vitals]:
        """Those named; or else those on the table, and with `all` the retired too."""
        if who:
            return [*map(self.character, sorted(self.named(who)))]
        states = self.table | (roster.states(self.story, self.at, retired=True) if all else {})
        shown = (id for id in sorted(states) if self.redactor.shows(id, self.at))
        return [self.character(id, states[id]) for id in shown]

    def stranded(self) -> list[int]:
        found = (n for n, id, at in self.story.stranded(self.at) if self.redactor.shows(id, at))
        return [*filter(self.redactor.sees, found)]

    def doer(self, seen: Seen) -> str | None:
        """The name of whoever did it, as far as this reader may know."""
        by = seen.fields.get("by")
        return "someone" if seen.by_someone else self.name_of(by, seen.position) if by else None

    def seen(self, steps: Iterable[Step]) -> Iterator[Seen]:
        return filter(None, map(self.redactor.see, steps))

    @cached_property
    def view(self) -> View:
        story, asked, player = self.story, self.viewpoint, self.redactor.player
        earlier = (row.number for row in story.rows(START, self.at, backward=True))
        last = next(filter(self.redactor.sees, earlier) if self.strict else earlier)
        corrected = asked.known_at is None
        label = "as corrected" if corrected else f"as known at #{story.known}"
        if asked.point is not None:
            label = f"after #{last}, {label}"
        elif corrected:
            label = f"now, {label}"
        if player:
            label += ", the players' view"
        if story.db.sandbox:
            label += ", in a sandbox"
        return View(story.log.name, self.game.name, last, story.known, corrected, player, label)
