"""The rules: from a state and an event to the next state."""

from collections.abc import Iterator

from msgspec.structs import replace

from ledger.games import Forbidden, Rules
from ledger.games.fifth_edition import events as ev
from ledger.games.fifth_edition.state import State

SAVES = 3
"""So many successes make someone stable, and so many failures kill."""
SUCCESS = 10
DEFENCES = ("resist", "vulnerable", "immune")


def _at(state: State, hp: int) -> State:
    """Any hit point at all ends the death saves."""
    if not hp:
        held = (one for one in state.conditions if ("ends_at_zero", True) not in one.changes)
        return replace(state, hp=0, conditions=tuple(held))
    hp = min(hp, state.max_hp)
    return replace(state, hp=hp, death_successes=0, death_failures=0, stable=False)


def _stable(state: State) -> State:
    return replace(state, death_successes=0, death_failures=0, stable=True)


def _failed(state: State, count: int) -> State:
    failures = min(SAVES, state.death_failures + count)
    return replace(state, death_failures=failures, stable=False, dead=failures == SAVES)


def _require_dying(state: State) -> None:
    if state.hp or state.stable:
        raise Forbidden("not-down" if state.hp else "stable")


def change(state: State, event: ev.Add | ev.Set, number: int, rules: Rules) -> State:
    given = {key: types for key in DEFENCES if (types := getattr(event, key)) is not None}
    return _at(replace(state, max_hp=event.hp or state.max_hp, **given), state.hp)


def add(state: State, event: ev.Add, number: int, rules: Rules) -> State:
    state = change(state, event, number, rules)
    return _at(state, state.max_hp)


def adjustments(
    state: State, damage: int, type: str | None, half: bool
) -> Iterator[tuple[str, int]]:
    """Each step that applies, in order, with the damage after it."""
    if half:
        yield "half", (damage := damage // 2)
    for key, times, over in zip(DEFENCES, (1, 2, 0), (2, 1, 1), strict=True):
        if type in (types := state.types(key)) or "all" in types:
            yield key, (damage := damage * times // over)


def net_damage(state: State, hit: ev.Hit) -> int:
    steps = [*adjustments(state, hit.damage, hit.type, hit.half)]
    return steps[-1][1] if steps else hit.damage


def dies_at_zero(state: State, rules: Rules) -> bool:
    return state.npc and rules.npc_death_saves == "no"


def hit(state: State, event: ev.Hit, number: int, rules: Rules) -> State:
    damage = net_damage(state, event) - state.temp_hp
    state = replace(state, temp_hp=max(0, -damage))
    if damage <= 0:
        return state
    if damage < state.hp:
        return _at(state, state.hp - damage)
    if damage - state.hp >= state.max_hp:
        return replace(_at(state, 0), stable=False, dead=True)
    if state.hp:
        return replace(_at(state, 0), dead=dies_at_zero(state, rules))
    return _failed(state, 2 if event.critical else 1)


def save(state: State, event: ev.Save, number: int, rules: Rules) -> State:
    _require_dying(state)
    if event.d20 == 20:
        return _at(state, 1)
    if event.d20 < SUCCESS:
        return _failed(state, 2 if event.d20 == 1 else 1)
    successes = state.death_successes + 1
    return _stable(state) if successes == SAVES else replace(state, death_successes=successes)


def heal(state: State, event: ev.Heal, number: int, rules: Rules) -> State:
    return _at(state, state.hp + event.points)


def temp(state: State, event: ev.Temp, number: int, rules: Rules) -> State:
    return replace(state, temp_hp=max(event.points, 0 if event.replace else state.temp_hp))


def bandage(state: State, event: ev.Bandage, number: int, rules: Rules) -> State:
    _require_dying(state)
    return _stable(state)


def rest(state: State, event: ev.Rest, number: int, rules: Rules) -> State:
    if not (state.hp or (event.short and state.stable)):
        raise Forbidden("down")
    return state if event.short else replace(state, hp=state.max_hp, temp_hp=0)


def overrule(state: State, event: ev.Overrule, number: int, rules: Rules) -> State:
    if state.dead:  # Only --alive gets this far.
        state = replace(state, dead=False, death_successes=0, death_failures=0)
    return state if event.hp is None else _at(state, event.hp)
