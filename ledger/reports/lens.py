"""What a report looks through: a point in time, and the GM's or the players' side of the screen."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import msgspec

from ledger.campaign import reading, words
from ledger.campaign.api import Campaign
from ledger.campaign.cast import Cast, Who
from ledger.history.positions import START
from ledger.history.steps import Step
from ledger.reports.screen import Screen, Seen
from ledger.rules.character import Character
from ledger.store import roster
from ledger.store.story import Story
from ledger.store.viewpoint import Point, Viewpoint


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


class Lens:
    def __init__(self, view: Viewpoint, *, player: bool = False) -> None:
        self.viewpoint = view
        self.story, self.at, self.game = view.story, view.at, view.story.game
        self.screen = Screen(view.present, player=player)
        self.name_of = roster.Namer(view.story)

    @classmethod
    def on(
        cls,
        campaign: Campaign,
        at: Point | None = None,
        known_at: Point | None = None,
        *,
        player: bool = False,
    ) -> Self:
        return cls(campaign._look(at, known_at), player=player)

    def moved(self, at: str, story: Story | None = None) -> "Lens":
        """The same reader, at another place or with other knowledge."""
        view = self.viewpoint._replace(at=at, point=at, story=story or self.story)
        moved = Lens(view)
        moved.screen = self.screen
        return moved

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.story, self.at, shown=self.screen.shows)

    def one(self, who: Sequence[Who]) -> int:
        """One character, from the words of their name."""
        return self.cast.one(" ".join(map(str, who)))

    def named(self, who: Sequence[Who]) -> list[int]:
        return words.named(self.cast, who)

    def characters(self, who: Sequence[Who] = (), *, all: bool = False) -> list[Character]:
        found = reading.characters(self.viewpoint, self.cast, who, all)
        return [self.screen.sheet(one) for one in found if self.screen.shows(one.id)]

    def seen(self, steps: Iterable[Step]) -> Iterator[Seen]:
        return filter(None, map(self.screen.see, steps))

    @cached_property
    def view(self) -> View:
        story, asked = self.story, self.viewpoint
        last = next(story.rows(START, self.at, backward=True)).number
        corrected = asked.known_at is None
        label = "as corrected" if corrected else f"as known at #{story.known}"
        if asked.point is not None:
            label = f"after #{last}, {label}"
        elif corrected:
            label = f"now, {label}"
        if self.screen.player:
            label += ", the players' view"
        name = story.log.name
        return View(name, self.game.name, last, story.known, corrected, self.screen.player, label)
