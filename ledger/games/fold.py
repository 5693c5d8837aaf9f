"""The one fold. Recording, replay, previews and explanations all get their numbers here."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.games import timers
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import HeldCounter, State

Fold = Callable[[Any, Any, int, Rules], Any]
"""From a state, an event, its number and the house rules, to the next state."""


def _return(state: State, event: ev.Return, number: int, rules: Rules) -> State:
    if not state.retired:
        raise Forbidden("not-retired")
    state = replace(state, retired=False)
    return timers.after_combat(state, rules, old_rules=True) if event.missed_end else state


def _die(state: State, event: ev.Die, number: int, rules: Rules) -> State:
    state = replace(state, dead=True)
    return state if event.old_rules else rules.game.died(state)


def _hide(state: State, event: ev.Hide, number: int, rules: Rules) -> State:
    if state.hidden:
        raise Forbidden("already-hidden")
    return replace(state, hidden=True)


def _reveal(state: State, event: ev.Reveal, number: int, rules: Rules) -> State:
    if not state.hidden:
        raise Forbidden("not-hidden")
    return replace(state, hidden=False)


def _initiative(state: State, event: ev.Initiative, number: int, rules: Rules) -> State:
    if event.out:
        return replace(state, excused=True)
    return replace(state, initiative=event.initiative, excused=False)


SHARED: dict[type[ev.Event], Fold] = {
    ev.Counter: timers.counter,
    ev.Spend: timers.spend,
    ev.Regain: timers.regain,
    ev.Initiative: _initiative,
    ev.Return: _return,
    ev.Hide: _hide,
    ev.Reveal: _reveal,
    ev.Die: _die,
    ev.Retire: lambda state, *_: replace(state, retired=True),
    ev.Rename: lambda state, event, *_: replace(state, name=event.name),
}
_ALWAYS_ALLOWED = (ev.Rename, ev.Return, ev.Hide, ev.Reveal)


def apply(state: State | None, event: ev.StoryEvent, number: int, rules: Rules) -> State:
    """A character's state after an event of their own. Raises Forbidden."""
    if state is None:
        if not isinstance(event, ev.Add):
            raise Forbidden("absent")
        counters = tuple(HeldCounter(c.label, c.max, c.max, c.refill) for c in event.sheet_counters)
        state = rules.game.State(event.name, event.non_player, event.extra, event.hidden)
        state = replace(
            state, initiative=event.initiative, held_counters=counters, owner=event.owner
        )
    elif (state.dead or state.retired) and not isinstance(event, _ALWAYS_ALLOWED):
        if state.retired:
            raise Forbidden("retired")
        if not (isinstance(event, ev.Retire) or getattr(event, "alive", False)):
            raise Forbidden("dead")
    after: State = rules.game.folds[type(event)](state, event, number, rules)
    if after.conditions and (minutes := rules.game.minutes_taken(event)):
        after = timers.after_minutes(after, minutes)
    return _rested(after, event, event) if after.held_counters else after


def _rested(state: State, event: ev.StoryEvent, stored: ev.StoryEvent) -> State:
    """`stored` is the event in the log: the rest itself, or a `pass` that gives one."""
    if event.kind != "rest":
        return state
    longer = () if getattr(event, "short", False) else (ev.REST,)
    shorter = () if getattr(stored, "old_rules", True) else (ev.TURN,)
    return timers.refilled(state, *shorter, ev.SHORT_REST, *longer)


def tick(state: State, id: int, event: ev.ClockEvent, number: int, rules: Rules) -> State:
    """A character's state after time passes for everyone."""
    if type(event) is ev.Pass and not state.dead:
        return _recovered(state, id, event, number, rules)
    old_rules = not timers.reaches_everyone(event)
    if timers.ends_combat(event) and not (state.retired and old_rules):
        state = timers.after_combat(state, rules, old_rules=old_rules)
    if (state.conditions or state.held_counters) and not (state.frozen and old_rules):
        state = timers.tick(state, id, event)
    if state.frozen:
        return state
    if not (rule := rules.game.folds.get(type(event))):
        return state
    after: State = rule(state, event, number, rules)
    return after


def _recovered(state: State, id: int, event: ev.Pass, number: int, rules: Rules) -> State:
    state = timers.tick(state, id, event)
    if rule := rules.game.folds.get(ev.Pass):
        state = rule(state, event, number, rules)
    for care in rules.game.care(id, event):
        with suppress(Forbidden):
            state = _rested(rules.game.folds[type(care)](state, care, number, rules), care, event)
    return state
