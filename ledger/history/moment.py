"""Where a fight stands at one place in the story, for the few events whose rule depends on that.

A condition given "for 2 rounds" in Ada's turn ends in Ada's turn, and a combat that starts while
another is open ends that one. Neither fact is stored, because a correction could make it false.
The replay fills it in just before the event is played, so each rule still sees one character.
"""

from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ledger import events as ev

Played = TypeVar("Played", bound=ev.StoryEvent)


class Moment(NamedTuple):
    in_combat: bool = False
    turn: int | None = None
    acted: frozenset[int] = frozenset()
    """Those who have had a turn in this round."""

    def after(self, event: ev.StoryEvent) -> "Moment":
        if isinstance(event, ev.Turn):
            return Moment(self.in_combat, event.character, self.acted | {event.character})
        if isinstance(event, ev.Round):
            return Moment(self.in_combat)
        if isinstance(event, ev.CombatStart | ev.CombatEnd):
            return Moment(isinstance(event, ev.CombatStart))
        return self

    def filled_in(self, event: Played) -> Played:
        if isinstance(event, ev.CombatEnd) and not event.old_rules:
            return replace(event, clears=True)
        if not matters_to(event):
            return event
        if not isinstance(event, ev.Condition):
            return replace(event, clears=self.in_combat)
        acted = (event.until or event.through) in self.acted
        return replace(event, turn=self.turn if event.duration else None, acted=acted)


def matters_to(event: ev.StoryEvent) -> bool:
    if isinstance(event, ev.Condition):
        return not event.old_rules and bool(event.duration or event.until or event.through)
    return isinstance(event, ev.CombatStart) and not event.old_rules
