"""What an event stores of the moment that it is recorded in, so that its rule needs only one
character's state."""

from typing import Any

from ledger import events as ev
from ledger.advice import Advice
from ledger.errors import Refused
from ledger.games.state import State
from ledger.games.timers import is_in_a_fight
from ledger.history.positions import START
from ledger.store.story import turns
from ledger.store.story.story import Story
from ledger.text import normalise, tidy


def timing(story: Story, at: str, given: dict[str, Any]) -> dict[str, Any]:
    """For a condition with these fields: whose turn it is, or whether theirs is past."""
    if whose := given.get("until") or given.get("through"):
        return {"acted": True} if whose in turns.taken(story, at) else {}
    taken = turns.taken(story, at) if given.get("rounds") else ()
    return {"turn": taken[-1]} if taken else {}


def of(story: Story, at: str, event: ev.CharacterEvent, state: State) -> dict[str, Any]:
    """Further fields for a new event."""
    if isinstance(event, ev.Return) and is_in_a_fight(state):
        left = next(
            story.rows(
                START, at, characters=[event.character], kinds=[ev.Retire.kind], backward=True
            ),
            None,
        )
        ends = (
            (story.nth(cls.kind, -1, left.position, at) for cls in (ev.CombatEnd, ev.CombatStart))
            if left
            else ()
        )
        return {"missed_end": any(end and getattr(end.event, "clears", False) for end in ends)}
    if not isinstance(event, ev.Condition):
        return {}
    name = normalise(tidy(event.off or ""))
    if any(one.secret and normalise(one.name) == name for one in state.conditions):
        return {"secret": True}
    given = normalise(tidy(event.condition or ""))
    for one in state.conditions if event.secret else ():
        if not one.secret and normalise(one.name) == given:
            raise Refused(
                f"The players can see that {state.name} is {one.name}",
                Advice("amend", (one.event,), "withdraws that", blank="--secret"),
            )
    return timing(story, at, ev.fields_of(event))
