"""The one fold. Recording, replay, previews and explanations all get their numbers here."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.rules import bastards, blacksad, care, sheet
from ledger.rules.house import Rules
from ledger.rules.refusals import Forbidden
from ledger.rules.state import State


def _hit(state: State, hit: ev.Hit, number: int, rules: Rules) -> State:
    level = hit.level
    if hit.damage:
        net, severity = blacksad.injury(state, hit)
        state = blacksad.take_damage(state, net, severity)
        if level is None:
            level = severity
    if level and rules.game.bastards:
        return bastards.take_wound(state, hit, number, level, rules)
    return state


def _return(state: State, event: ev.Return, number: int, rules: Rules) -> State:
    if not state.retired:
        raise Forbidden("not-retired")
    return replace(state, retired=False)


def _reveal(state: State, event: ev.Reveal, number: int, rules: Rules) -> State:
    if not state.hidden:
        raise Forbidden("not-hidden")
    return replace(state, hidden=False)


_RULES: dict[type[ev.StoryEvent], Callable[[State, Any, int, Rules], State]] = {
    ev.Hit: _hit,
    ev.Rest: care.rest,
    ev.Bandage: care.bandage,
    ev.Heal: care.heal,
    ev.Drive: blacksad.drive,
    ev.Fatigue: bastards.fatigue,
    ev.Set: sheet.change,
    ev.Overrule: sheet.overrule,
    ev.Return: _return,
    ev.Reveal: _reveal,
    ev.Roll: lambda state, *_: state,
    ev.Die: lambda state, *_: replace(state, dead=True),
    ev.Retire: lambda state, *_: replace(state, retired=True),
    ev.Rename: lambda state, event, *_: replace(state, name=event.name),
}


def apply(state: State | None, event: ev.StoryEvent, number: int, rules: Rules) -> State:
    """A character's state after an event of their own. Raises Forbidden."""
    if state is None:
        if isinstance(event, ev.Add):
            return sheet.add(event)
        raise Forbidden("absent")
    if (state.dead or state.retired) and not isinstance(event, ev.Rename | ev.Return | ev.Reveal):
        if state.retired:
            raise Forbidden("retired")
        if not (isinstance(event, ev.Retire) or (isinstance(event, ev.Overrule) and event.alive)):
            raise Forbidden("dead")
    return _RULES[type(event)](state, event, number, rules)


def tick(state: State, event: ev.ClockEvent, rules: Rules) -> State:
    """A character's state after time passes for everyone."""
    if state.dead or state.retired:
        return state
    if isinstance(event, ev.Round):
        return blacksad.pass_round(bastards.pass_round(state, rules), rules)
    if isinstance(event, ev.Bleed):
        return bastards.lose_blood(state, state.bleeding, rules)
    return bastards.clear_impact(state)
