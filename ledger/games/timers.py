"""Conditions and counters, and how turns, rounds, rests and a combat's end move them on."""

from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import ROUNDS_A_MINUTE
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import HeldCondition, HeldCounter, State
from ledger.text import normalise, tidy


@cache
def sheet_fields(cls: type[ev.Condition]) -> list[str]:
    """Those that a game adds to `condition`."""
    shared = (*ev.Condition.__struct_fields__, "held_by")
    return [name for name in cls.__struct_fields__ if name not in shared]


def condition(state: State, event: ev.Condition, number: int, rules: Rules) -> State:
    others = tuple(
        condition
        for condition in state.conditions
        if normalise(condition.name) != event.name_key or (condition.secret and event.by_player)
    )
    if not event.condition:
        if others == state.conditions:
            raise Forbidden("no-condition")
        return replace(state, conditions=others)
    whose = event.until or event.through
    held = HeldCondition(
        tidy(event.condition),
        number,
        event.duration,
        event.turn if event.duration else whose,
        through=bool(event.through),
        due=bool(whose) and not event.acted,
        secret=event.secret,
        changes=tuple(
            (f, value) for f in sheet_fields(type(event)) if (value := getattr(event, f))
        ),
    )
    return replace(state, conditions=(*others, held))


def _holding(state: State, conditions: Iterable[HeldCondition | None]) -> State:
    held = tuple(filter(None, conditions))
    return state if held == state.conditions else replace(state, conditions=held)


def _after_round(held: HeldCondition) -> HeldCondition | None:
    if held.rounds and held.rounds > 1:
        return replace(held, rounds=held.rounds - 1)
    if held.turn and not (held.due or held.ending):
        return replace(held, due=True)
    return None if held.timed else held


def _after_turn(held: HeldCondition, whose: int) -> HeldCondition | None:
    if held.ending:
        return None
    if held.turn != whose or (held.rounds and not held.due):
        return held
    return replace(held, ending=True) if held.through else None


def _after_minutes(held: HeldCondition, minutes: int) -> HeldCondition | None:
    if (left := (held.rounds or 0) - ROUNDS_A_MINUTE * minutes) > 0:
        return replace(held, rounds=left)
    return None if held.timed else held


def after_minutes(state: State, minutes: int) -> State:
    return _holding(state, (_after_minutes(held, minutes) for held in state.conditions))


def reaches_everyone(event: ev.StoryEvent) -> bool:
    """Whether it also moves on the conditions of the dead and the retired."""
    return isinstance(event, ev.Timing) and not event.old_rules


def ends_combat(event: ev.StoryEvent) -> bool:
    return isinstance(event, ev.CombatStart | ev.CombatEnd) and event.clears


def tick(state: State, id: int, event: ev.ClockEvent) -> State:
    if isinstance(event, ev.Round):
        return _holding(state, map(_after_round, state.conditions))
    if isinstance(event, ev.Pass):
        return after_minutes(state, event.minutes)
    if isinstance(event, ev.Turn):
        state = _holding(state, (_after_turn(held, event.character) for held in state.conditions))
        return refilled(state, ev.TURN) if id == event.character and not state.frozen else state
    return state


def waits_for_a_turn(state: State, turn: ev.Turn) -> bool:
    if state.frozen:
        return not turn.old_rules and any(held.turn for held in state.conditions)
    return any(held.turn for held in state.conditions) or any(
        counter.refill == ev.TURN and counter.left < counter.max for counter in state.held_counters
    )


def is_in_a_fight(state: State) -> bool:
    """Whether a combat's end may have something to clear."""
    return (
        state.initiative is not None
        or state.excused
        or any(held.timed for held in state.conditions)
        or any(
            counter.refill == ev.COMBAT and counter.left < counter.max
            for counter in state.held_counters
        )
    )


def is_within_reach(state: State) -> bool:
    """Whether a turn, a round or a combat's end may change them."""
    return not state.retired or is_in_a_fight(state)


def outlasts_combat(condition: HeldCondition) -> bool:
    """Whether it is timed, with more than a minute left."""
    return (condition.rounds or 0) > ROUNDS_A_MINUTE


def after_combat(state: State, rules: Rules, *, old_rules: bool) -> State:
    if not is_in_a_fight(state):
        return state
    lasting = (
        replace(held, turn=None)  # The next fight has another order of turns.
        for held in state.conditions
        if not held.timed or (outlasts_combat(held) and not old_rules)
    )
    state = _holding(refilled(state, ev.COMBAT), lasting)
    initiative = state.initiative if rules.keep_initiative == "yes" else None
    return replace(state, initiative=initiative, excused=False)


def refilled(state: State, *sorts: str) -> State:
    held = tuple(replace(c, left=c.max) if c.refill in sorts else c for c in state.held_counters)
    return state if held == state.held_counters else replace(state, held_counters=held)


def counter_named(state: State, label: str) -> HeldCounter | None:
    return next((c for c in state.held_counters if normalise(c.name) == normalise(label)), None)


def _swapped(state: State, old: HeldCounter | None, new: HeldCounter | None) -> State:
    held = (new if counter is old else counter for counter in (*state.held_counters, None))
    return replace(state, held_counters=tuple(filter(None, held)))


def counter(state: State, event: ev.Counter, number: int, rules: Rules) -> State:
    old = counter_named(state, event.label or event.off or "")
    if event.label and event.max:
        new = HeldCounter(event.label, event.max, event.max, event.refill)
        if old and not event.old_rules:
            left = max(0, new.max - (old.max - old.left))
            new = replace(new, left=left, refill=new.refill or old.refill)
        return _swapped(state, old, new)
    if old is None:
        raise Forbidden("no-counter")
    return _swapped(state, old, None)


def spend(state: State, event: ev.Spend, number: int, rules: Rules) -> State:
    if (old := counter_named(state, event.label)) is None:
        raise Forbidden("no-counter")
    if old.left < event.units:
        raise Forbidden("too-few")
    return _swapped(state, old, replace(old, left=old.left - event.units))


def regain(state: State, event: ev.Regain, number: int, rules: Rules) -> State:
    if (old := counter_named(state, event.label)) is None:
        raise Forbidden("no-counter")
    return _swapped(
        state, old, replace(old, left=min(old.max, old.left + (event.units or old.max)))
    )
