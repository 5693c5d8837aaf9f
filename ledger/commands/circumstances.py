"""What a new event stores about the state that it finds, which the replay can't work out."""

from typing import Any

from ledger import events as ev
from ledger.advice import Advice
from ledger.errors import Refused
from ledger.games.state import State
from ledger.games.timers import ends_combat, is_in_a_fight
from ledger.history.positions import START
from ledger.store.story.story import Story
from ledger.text import normalise


def of(story: Story, at: str, event: ev.Condition | ev.Return, state: State) -> dict[str, Any]:
    """Further fields for a new event."""
    if isinstance(event, ev.Return):
        return {"missed_end": is_in_a_fight(state) and _missed_end(story, at, event.character)}
    held = next(
        (
            condition
            for condition in state.conditions
            if normalise(condition.name) == event.name_key
        ),
        None,
    )
    if held and held.secret and event.off:
        return {"secret": True}
    if held and not held.secret and event.condition and event.secret:
        raise Refused(
            f"The players can see that {state.name} is {held.name}",
            Advice("amend", (held.event,), "withdraws that", blank="--secret"),
        )
    return {}


def _missed_end(story: Story, at: str, id: int) -> bool:
    """Whether a combat has ended since they retired, in format 3. Such an end passed them by."""
    retirements = story.rows(START, at, characters=[id], kinds=[ev.Retire.kind], backward=True)
    if (left := next(retirements, None)) is None:
        return False
    ends = (story.tagged(cls.kind, left.position, at) for cls in (ev.CombatEnd, ev.CombatStart))
    return any(ends_combat(step.event) for steps in ends for step in steps)
