"""The one fold. Recording, replay, previews and explanations all get their numbers here."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import State

Fold = Callable[[Any, Any, int, Rules], Any]
"""From a state, an event, its number and the house rules, to the next state."""


def _return(state: State, event: ev.Return, number: int, rules: Rules) -> State:
    if not state.retired:
        raise Forbidden("not-retired")
    return replace(state, retired=False)


def _reveal(state: State, event: ev.Reveal, number: int, rules: Rules) -> State:
    if not state.hidden:
        raise Forbidden("not-hidden")
    return replace(state, hidden=False)


SHARED: dict[type[ev.Event], Fold] = {
    ev.Return: _return,
    ev.Reveal: _reveal,
    ev.Die: lambda state, *_: replace(state, dead=True),
    ev.Retire: lambda state, *_: replace(state, retired=True),
    ev.Rename: lambda state, event, *_: replace(state, name=event.name),
}


def apply(state: State | None, event: ev.StoryEvent, number: int, rules: Rules) -> State:
    """A character's state after an event of their own. Raises Forbidden."""
    if state is None:
        if not isinstance(event, ev.Add):
            raise Forbidden("absent")
        npc = event.npc or event.extra or event.hidden
        state = rules.game.State(event.name, npc, event.extra, event.hidden)
    elif (state.dead or state.retired) and not isinstance(event, ev.Rename | ev.Return | ev.Reveal):
        if state.retired:
            raise Forbidden("retired")
        if not (isinstance(event, ev.Retire) or getattr(event, "alive", False)):
            raise Forbidden("dead")
    after: State = rules.game.folds[type(event)](state, event, number, rules)
    return after


def tick(state: State, event: ev.ClockEvent, number: int, rules: Rules) -> State:
    """A character's state after time passes for everyone."""
    if state.dead or state.retired or not (rule := rules.game.folds.get(type(event))):
        return state
    after: State = rule(state, event, number, rules)
    return after
