"""What an audience may know of each character.

A character is *open* (everything is known), *masked* (a non-player character, whose numbers are
secret) or *hidden* (not known to be there). That is judged by the story as it is known now, even
in a view of the past, so that a later `hide` or amendment protects earlier versions too.
"""

from functools import cached_property

from msgspec.structs import replace

from ledger import events as ev
from ledger.games.state import AnyEffect, HeldCondition, State, Vitals
from ledger.history.positions import FOREVER, LAST, START
from ledger.history.steps import COUNTS
from ledger.reading.audience import Audience
from ledger.store.story import roster, seats, secrecy, turns
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story
from ledger.text import tidy

OPEN, MASKED, HIDDEN = range(3)


class Covers:
    def __init__(self, present: Story, audience: Audience, stored: Story | None = None) -> None:
        """In a dry run, `stored` is the story without it. What is secret there stays secret, since
        nothing has really been revealed."""
        self.present, self.audience, self.game = present, audience, present.game
        self.hides = not audience.is_gm
        self.namer = roster.Namer(present)
        self._stories = [present, stored] if stored else [present]
        self._covers: dict[int, tuple[str, bool]] = {}
        self._rows: dict[int, list[StepRow]] = {}
        self._turns_in_sight: dict[int, int | None] = {}

    @cached_property
    def own(self) -> tuple[int, ...]:
        """The characters whom this one player is seated for, and their companions."""
        player = self.audience.player
        seat = player and seats.with_companions(self.present).get(tidy(player).casefold())
        return seat.characters if seat else ()

    @cached_property
    def _table(self) -> dict[int, State]:
        """One query, in place of one for each character who is asked about."""
        return roster.states(self.present, self.present.end)

    def _cover(self, id: int, state_now: State | None = None) -> tuple[str, bool]:
        """The place from which they are hidden, and whether they are a non-player character."""
        if not self.hides or not id:
            return FOREVER, False
        if id not in self._covers:
            covers = [
                secrecy.cover(
                    story, id, (state_now or self._table.get(id)) if story is self.present else None
                )
                for story in self._stories
                if id <= story.known
            ]
            start = min(START if cover.withdrawn else cover.hidden_from for cover in covers)
            self._covers[id] = start, any(cover.npc for cover in covers)
        return self._covers[id]

    def in_sight(self, story: Story, at: str, states: dict[int, State]) -> dict[int, State]:
        """Those whom it `shows`. States of the present spare it a query for each."""
        now = states if story.known == self.present.known and at >= story.end else {}
        return {id: state for id, state in states.items() if at < self._cover(id, now.get(id))[0]}

    def hidden_from(self, id: int) -> str:
        return self._cover(id)[0]

    def shows(self, id: int, at: str = LAST) -> bool:
        """Whether they are in sight at that place in the story."""
        return at < self._cover(id)[0]

    def masks(self, id: int) -> bool:
        """Whether their numbers are secret."""
        return self._cover(id)[1] and id not in self.own

    def standing(self, id: int, at: str = LAST) -> int:
        if not self.hides:
            return OPEN
        return HIDDEN if not self.shows(id, at) else MASKED if self.masks(id) else OPEN

    def rows_of(self, number: int) -> list[StepRow]:
        """Every version that a story event has had."""
        if number not in self._rows:
            self._rows[number] = self.present.every_row(number)
        return self._rows[number]

    def row_in(self, story: Story, number: int) -> StepRow:
        rows = self.rows_of(number)
        return next(row for row in rows if row.known_from <= story.known < row.known_until)

    def is_present(self, story: Story) -> bool:
        """Whether what this story says needs no check against later corrections."""
        return story.known == self.present.known and len(self._stories) == 1

    def is_secret_now(self, number: int) -> bool:
        """Whether a condition's event is marked secret, after all corrections."""
        rows = (self.row_in(story, number) for story in self._stories if number <= story.known)
        return any(getattr(self.present.event_in(row), "secret", False) for row in rows)

    def is_withdrawn_name(self, id: int, name: str) -> bool:
        """A name that was amended or undone may be a secret that slipped out."""
        return self.hides and name not in self.namer.every(id)

    def state(self, id: int, state: State, story: Story, *, arithmetic: bool = False) -> State:
        """Without secret conditions or a withdrawn name. For `arithmetic`, what those conditions
        change stays, unnamed."""
        if not self.hides:
            return state
        is_present = self.is_present(story)
        if not is_present and self.is_withdrawn_name(id, state.name):
            state = replace(state, name=self.namer(id, self.hidden_from(id)))
        shown = []
        for held in state.conditions:
            if not (held.secret or (not is_present and self.is_secret_now(held.event))):
                shown.append(self._without_hidden_turn(held))
            elif arithmetic and held.changes:
                shown.append(HeldCondition("", 0, changes=held.changes))
        return replace(state, conditions=tuple(shown)) if state.conditions else state

    def _without_hidden_turn(self, held: HeldCondition) -> HeldCondition:
        """To the players, a hidden character's turn is part of the turn before it."""
        if self.shows(held.turn or 0):
            return held
        if held.rounds and held.event not in self._turns_in_sight:
            self._turns_in_sight[held.event] = self.whose_turn(self.present.position(held.event))
        return replace(held, turn=self._turns_in_sight[held.event] if held.rounds else None)

    def whose_turn(self, at: str) -> int | None:
        taken = turns.taken(self.present, at)
        return next((id for id in reversed(taken) if self.shows(id, at)), None)

    def as_they_left(self, id: int, at: str, story: Story) -> AnyEffect | None:
        """For a foe who is retired at that place, the effect of their `retire`. The players don't
        see what becomes of them afterwards."""
        if not self.masks(id):
            return None
        steps = story.steps(START, at, characters=[id], kinds=[ev.Retire.kind], backward=True)
        return next((step.effects[0] for step in steps if step.status == COUNTS), None)

    def sheet(self, id: int, state: State, story: Story, at: str) -> Vitals:
        if state.retired and (left := self.as_they_left(id, at, story)):
            state = replace(left.after, name=state.name)
        return self.masked(self.game.character(id, self.state(id, state, story), story.rules(at)))

    def masked(self, who: Vitals) -> Vitals:
        """Without their numbers, if those are secret."""
        if not self.masks(who.id):
            return who
        public = {track.key: getattr(who, track.key) for track in self.game.tracks if track.public}
        return self.game.Character(
            who.id,
            who.name,
            **public,
            conscious=who.conscious,
            dead=who.dead,
            retired=who.retired,
            npc=True,
            conditions=tuple(replace(held, changes={}) for held in who.conditions),
            excused=who.excused,
        )
