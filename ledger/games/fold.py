"""The one fold. Recording, replay, previews and explanations all get their numbers here."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import HeldCondition, State
from ledger.text import normalise, tidy

Fold = Callable[[Any, Any, int, Rules], Any]
"""From a state, an event, its number and the house rules, to the next state."""


def _return(state: State, event: ev.Return, number: int, rules: Rules) -> State:
    if not state.retired:
        raise Forbidden("not-retired")
    return replace(state, retired=False)


def _hide(state: State, event: ev.Hide, number: int, rules: Rules) -> State:
    if state.hidden:
        raise Forbidden("already-hidden")
    return replace(state, hidden=True)


def _reveal(state: State, event: ev.Reveal, number: int, rules: Rules) -> State:
    if not state.hidden:
        raise Forbidden("not-hidden")
    return replace(state, hidden=False)


def _condition(state: State, event: ev.Condition, number: int, rules: Rules) -> State:
    name = tidy(event.condition or event.off or "")
    others = tuple(one for one in state.conditions if normalise(one.name) != normalise(name))
    if event.condition:
        return replace(state, conditions=(*others, HeldCondition(name, event.rounds)))
    if others == state.conditions:
        raise Forbidden("no-condition")
    return replace(state, conditions=others)


SHARED: dict[type[ev.Event], Fold] = {
    ev.Condition: _condition,
    ev.Initiative: lambda state, event, *_: replace(state, initiative=event.initiative),
    ev.Turn: lambda state, *_: state,
    ev.Return: _return,
    ev.Hide: _hide,
    ev.Reveal: _reveal,
    ev.Die: lambda state, *_: replace(state, dead=True),
    ev.Retire: lambda state, *_: replace(state, retired=True),
    ev.Rename: lambda state, event, *_: replace(state, name=event.name),
}
_ALWAYS_ALLOWED = (ev.Rename, ev.Return, ev.Hide, ev.Reveal)


def apply(state: State | None, event: ev.StoryEvent, number: int, rules: Rules) -> State:
    """A character's state after an event of their own. Raises Forbidden."""
    if state is None:
        if not isinstance(event, ev.Add):
            raise Forbidden("absent")
        state = rules.game.State(
            event.name, event.non_player, event.extra, event.hidden, initiative=event.initiative
        )
    elif (state.dead or state.retired) and not isinstance(event, _ALWAYS_ALLOWED):
        if state.retired:
            raise Forbidden("retired")
        if not (isinstance(event, ev.Retire) or getattr(event, "alive", False)):
            raise Forbidden("dead")
    after: State = rules.game.folds[type(event)](state, event, number, rules)
    return after


def tick(state: State, event: ev.ClockEvent, number: int, rules: Rules) -> State:
    """A character's state after time passes for everyone."""
    if state.dead or state.retired:
        return state
    if state.conditions and type(event) is ev.Round:
        left = (HeldCondition(c.name, c.rounds and c.rounds - 1) for c in state.conditions)
        state = replace(state, conditions=tuple(one for one in left if one.rounds != 0))
    if not (rule := rules.game.folds.get(type(event))):
        return state
    after: State = rule(state, event, number, rules)
    return after
