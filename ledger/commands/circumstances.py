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
from ledger.text import normalise


def timing(story: Story, at: str, given: dict[str, Any]) -> dict[str, Any]:
    """For a condition with these fields: whose turn it is, or whether theirs is past."""
    if whose := given.get("until") or given.get("through"):
        return {"acted": True} if whose in turns.taken(story, at) else {}
    taken = turns.taken(story, at) if given.get("rounds") else ()
    return {"turn": taken[-1]} if taken else {}


def of(story: Story, at: str, event: ev.Condition | ev.Return, state: State) -> dict[str, Any]:
    """Further fields for a new event."""
    if isinstance(event, ev.Return):
        return {"missed_end": is_in_a_fight(state) and _missed_end(story, at, event.character)}
    held = next((one for one in state.conditions if normalise(one.name) == event.name_key), None)
    if held and held.secret and event.off:
        return {"secret": True}
    if held and not held.secret and event.condition and event.secret:
        raise Refused(
            f"The players can see that {state.name} is {held.name}",
            Advice("amend", (held.event,), "withdraws that", blank="--secret"),
        )
    return timing(story, at, ev.fields_of(event))


def _missed_end(story: Story, at: str, id: int) -> bool:
    """Whether a combat has ended since they retired."""
    retirements = story.rows(START, at, characters=[id], kinds=[ev.Retire.kind], backward=True)
    if (left := next(retirements, None)) is None:
        return False
    ends = (story.nth(cls.kind, -1, left.position, at) for cls in (ev.CombatEnd, ev.CombatStart))
    return any(end and getattr(end.event, "clears", False) for end in ends)
