"""The GM's screen. Every report gets its facts through here, so a secret is filtered once.

What is secret is judged by what is known now, even in a view of the past.
"""

from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.campaign.outcome import roll_in
from ledger.history.steps import Effect, Step
from ledger.rules.character import Character, Vitals, vitals
from ledger.rules.rolls import RollResult
from ledger.store.story import Story, event_in

OPEN, MASKED, HIDDEN = "open", "masked", "hidden"
Move = tuple[Vitals | None, Vitals]

_SHEET_EVENTS = (ev.Add, ev.Set, ev.Overrule)
# What the table saw happen to a non-player character. Any other field stays behind the screen.
_WITNESSED = {"character", "by", "name", "location", "type", "damage", "failed", "purpose", "note"}


class Seen(msgspec.Struct):
    """A step, less whatever this reader may not know."""

    number: int
    position: str
    kind: str
    subject: int
    fields: dict[str, Any]
    played: str
    status: str
    cause: str | None
    moves: list[Move]
    effects: list[Effect]
    """Only for those whose numbers may be shown."""
    roll: RollResult | None
    by_someone: bool = False


class Screen:
    def __init__(self, present: Story, *, player: bool) -> None:
        self.player = player
        self._present = present
        self._standing: dict[int, str] = {}
        self._guarded: dict[int, bool] = {}

    def standing(self, id: int) -> str:
        if not self.player or not id:
            return OPEN
        if id not in self._standing:
            # Someone whose `add` is undone has no state, but is no less of a secret.
            sheet: Any = self._present.state(id, self._present.end) or self._present.step(id).event
            masked = sheet.npc or sheet.extra
            self._standing[id] = HIDDEN if sheet.hidden else MASKED if masked else OPEN
        return self._standing[id]

    def shows(self, id: int) -> bool:
        return self.standing(id) != HIDDEN

    def sheet(self, who: Character) -> Character:
        return who if self.standing(who.id) == OPEN else _glimpse(who)

    def see(self, step: Step) -> Seen | None:
        event, standing = step.event, self.standing(step.subject)
        if standing == HIDDEN or (self.player and self._is_secret_note(step)):
            return None
        seen = Seen(
            step.number,
            step.position,
            event.kind,
            step.subject,
            ev.fields_of(event),
            step.played,
            step.status,
            step.cause if standing == OPEN else None,
            [move for effect in step.effects if (move := self._move(effect, step.subject))],
            [effect for effect in step.effects if self.standing(effect.character) == OPEN],
            roll_in([step]) if standing == OPEN else None,
        )
        if standing == MASKED:
            gained = {"gain": None} if "gain" in seen.fields else {}
            seen.fields = {f: value for f, value in seen.fields.items() if f in _WITNESSED} | gained
        if not self.shows(seen.fields.get("by", 0)):
            del seen.fields["by"]
            seen.by_someone = True
        if "note" in seen.fields and self.guards(step.number):
            del seen.fields["note"]
        return seen

    def _move(self, effect: Effect, subject: int) -> Move | None:
        id, game = effect.character, self._present.game
        if (standing := self.standing(id)) == HIDDEN:
            return None
        before = (
            vitals(id, effect.before, effect.was, game) if effect.before and effect.was else None
        )
        after = vitals(id, effect.after, effect.now, game)
        if standing == MASKED:
            before, after = _glimpse(before) if before else None, _glimpse(after)
        # Impact running out is no news: its dice were discarded long before.
        news = id == subject or not before or replace(before, impact=after.impact) != after
        return (before, after) if news else None

    def _is_secret_note(self, step: Step) -> bool:
        if not isinstance(step.event, ev.Note):
            return False
        return self._withholds(step.number, step.event) or self._withholds(
            step.number, self._present.step(step.number).event
        )

    def guards(self, number: int) -> bool:
        """Whether words about this event, such as a note or a reason, could give a secret away."""
        if self.player and number not in self._guarded:
            self._guarded[number] = False  # A note may be amended to be about itself.
            event = self._present.log.record(number).event()
            if isinstance(event, ev.Correction):
                self._guarded[number] = any(map(self.guards, ev.targets(event)))
            else:
                position = self._present.position(number)
                told = map(event_in, self._present.versions(position, position))
                self._guarded[number] = any(self._withholds(number, event) for event in told)
        return self._guarded.get(number, False)

    def _withholds(self, number: int, event: ev.StoryEvent) -> bool:
        if isinstance(event, ev.Note):
            return event.secret or (event.about is not None and self.guards(event.about))
        standing = self.standing(ev.subject(number, event))
        return (
            standing == HIDDEN
            or (standing == MASKED and isinstance(event, _SHEET_EVENTS))
            or not self.shows(getattr(event, "by", None) or 0)
        )


def _glimpse(who: Vitals) -> Character:
    return Character(
        id=who.id,
        name=who.name,
        health=who.health,
        conscious=who.conscious,
        dead=who.dead,
        retired=who.retired,
        npc=True,
    )
