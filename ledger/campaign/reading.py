"""Characters as they stood at one point."""

from collections.abc import Sequence

from ledger.campaign import words
from ledger.campaign.cast import Cast, Who
from ledger.errors import Refused
from ledger.rules.character import Character, character
from ledger.rules.state import State
from ledger.store import roster
from ledger.store.viewpoint import Viewpoint


def state_of(view: Viewpoint, id: int) -> State:
    if state := view.story.state(id, view.at):
        return state
    name = roster.Namer(view.story)(id, view.at)
    raise Refused(
        f"{name} is not in the story at that point",
        f"They were added by event {id}: ask about --at {id} or later.",
    )


def characters(view: Viewpoint, cast: Cast, who: Sequence[Who], all: bool) -> list[Character]:
    """Those named; or else those on the table, and with `all` the retired too."""
    if who:
        states = {id: state_of(view, id) for id in words.named(cast, who)}
    else:
        states = roster.states(view.story, view.at)
        if all:
            states |= roster.states(view.story, view.at, retired=True)
    rules = view.story.rules(view.at)
    return [character(id, state, rules) for id, state in sorted(states.items())]
