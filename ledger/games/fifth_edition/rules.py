"""The rules: from a state and an event to the next state."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from ledger.events import fields_of
from ledger.games import Forbidden, Pass, RollResult, Rules
from ledger.games.fifth_edition import events as ev
from ledger.games.fifth_edition.parts import NONMAGICAL, WEAPON_TYPES
from ledger.games.fifth_edition.state import State

SAVES = 3
"""So many successes make someone stable, and so many failures kill."""
SUCCESS = 10
SHORT_REST, LONG_REST, LONGEST_STABLE = 60, 8 * 60, 4 * 60
"""In minutes. The rules leave someone stable for 1d4 hours, and we take the longest."""
INCAPACITATING = {"incapacitated", "paralyzed", "paralysed", "petrified", "stunned", "unconscious"}
DEFENCES = ("resist", "vulnerable", "immune")


def _fallen(state: State, hp: int) -> State:
    held = (
        condition
        for condition in state.conditions
        if ("ends_at_zero", True) not in condition.changes
    )
    return replace(state, hp=hp, knocked_out=bool(hp), minutes_out=0, conditions=tuple(held))


def _at(state: State, hp: int) -> State:
    """Any hit point at all ends the death saves."""
    if not (hp := min(hp, state.max_hp)):
        return _fallen(state, 0)
    return replace(state, hp=hp, death_successes=0, death_failures=0, stable=False)


def _woken(state: State) -> State:
    return replace(state, knocked_out=False) if state.knocked_out else state


def _maximum(state: State, whole: int, drained: int) -> State:
    drained = min(drained, whole)
    state = replace(state, max_hp=whole - drained, drained=drained, dead=drained == whole)
    return _at(state, state.hp)


def _stable(state: State) -> State:
    return replace(state, death_successes=0, death_failures=0, stable=True, minutes_out=0)


def _failed(state: State, count: int) -> State:
    failures = min(SAVES, state.death_failures + count)
    return replace(state, death_failures=failures, stable=False, dead=failures == SAVES)


def _require_dying(state: State) -> None:
    if state.hp or state.stable:
        raise Forbidden("not-down" if state.hp else "stable")


def change(state: State, event: ev.Add | ev.Set, number: int, rules: Rules) -> State:
    sheet = (*DEFENCES, "ac", "initiative_bonus")
    given = {key: value for key in sheet if (value := getattr(event, key)) is not None}
    whole = event.hp or state.max_hp + state.drained
    state = replace(state, **given, death_saves=state.death_saves or event.death_saves)
    return _maximum(state, whole, state.drained)


def level_up(state: State, event: ev.LevelUp, number: int, rules: Rules) -> State:
    after = change(state, event, number, rules)
    return _at(after, after.hp + max(0, after.max_hp - state.max_hp))


def drain(state: State, event: ev.Drain, number: int, rules: Rules) -> State:
    return _maximum(state, state.max_hp + state.drained, state.drained + event.points)


def add(state: State, event: ev.Add, number: int, rules: Rules) -> State:
    state = change(state, event, number, rules)
    return _at(state, state.max_hp)


class Share(NamedTuple):
    """A blow's damage of one type."""

    type: str | None
    damage: int
    steps: list[tuple[str, int]]
    """Each that applies, in order, with the damage after it."""

    @property
    def net(self) -> int:
        return self.steps[-1][1] if self.steps else self.damage


def covers(defence: Collection[str], type: str | None, hit: Mapping[str, Any]) -> bool:
    """Whether a list of resistances, vulnerabilities or immunities applies to a hit's damage."""
    is_mundane = type in WEAPON_TYPES and not hit.get("magical")
    return type in defence or "all" in defence or (is_mundane and NONMAGICAL in defence)


def _ignored(hit: Mapping[str, Any]) -> tuple[str, ...]:
    if not hit.get("ignore_resistance"):
        return ()
    return ("resist",) if hit.get("keeps_vulnerability") else ("resist", "vulnerable")


def shares(state: State | None, hit: Mapping[str, Any]) -> Iterator[Share]:
    """From a hit's fields. With no state, no defence applies."""
    by_type = Counter[str | None]()
    for part in (hit, *hit.get("plus", ())):
        by_type[part.get("type")] += part["damage"]
    for type, damage in by_type.items():
        share = Share(type, damage, [])
        if hit.get("half"):
            share.steps.append(("half", damage // 2))
        for key, times, over in zip(DEFENCES, (1, 2, 0), (2, 1, 1), strict=True):
            if state and key not in _ignored(hit) and covers(state.types(key), type, hit):
                share.steps.append((key, share.net * times // over))
        yield share


def net_damage(state: State, hit: ev.Hit) -> int:
    return sum(share.net for share in shares(state, fields_of(hit)))


def result(roll: ev.Roll, state: State) -> RollResult:
    """`state` is the target's, if it has one."""
    goal = state.present_ac if roll.against else roll.vs
    passed = None if goal is None else roll.total >= goal
    if roll.against and roll.d20 in (1, 20):
        passed = roll.d20 == 20
    faces = roll.thrown.faces if roll.thrown else ()
    successes, critical = int(bool(passed)), bool(roll.against) and roll.d20 == 20
    return RollResult(faces or None, goal, successes, successes, roll.total, passed, critical)


def dies_at_zero(state: State, rules: Rules) -> bool:
    return state.npc and not state.death_saves and rules.npc_death_saves == "no"


def hit(state: State, event: ev.Hit, number: int, rules: Rules) -> State:
    damage = net_damage(state, event) - state.temp_hp
    state = replace(state, temp_hp=max(0, -damage))
    if damage <= 0:
        return state
    if damage < state.hp:
        return _at(state, state.hp - damage)
    if event.knock_out and state.hp:
        return _fallen(state, 1)
    if damage - state.hp >= state.max_hp:
        return replace(_at(state, 0), stable=False, dead=True)
    if state.hp:
        return replace(_at(state, 0), dead=dies_at_zero(state, rules))
    return _failed(state, 2 if event.critical else 1)


def save_succeeds(save: Mapping[str, Any]) -> bool:
    """From its fields. No bonus changes what a natural 1 or 20 does."""
    return bool(save["d20"] == 20 or (save["d20"] > 1 and save_total(save) >= SUCCESS))


def save_total(save: Mapping[str, Any]) -> int:
    return int(save["d20"] + save.get("bonus", 0))


def save(state: State, event: ev.Save, number: int, rules: Rules) -> State:
    _require_dying(state)
    if event.d20 == 20:
        return _at(state, 1)
    if not save_succeeds(fields_of(event)):
        return _failed(state, 2 if event.d20 == 1 else 1)
    successes = state.death_successes + 1
    return _stable(state) if successes == SAVES else replace(state, death_successes=successes)


def heal(state: State, event: ev.Heal, number: int, rules: Rules) -> State:
    return _at(_woken(state) if event.points else state, state.hp + event.points)


def temp(state: State, event: ev.Temp, number: int, rules: Rules) -> State:
    return replace(state, temp_hp=max(event.points, 0 if event.replace else state.temp_hp))


def bandage(state: State, event: ev.Bandage, number: int, rules: Rules) -> State:
    if state.knocked_out:
        return _woken(state)
    _require_dying(state)
    return _stable(state)


def rest(state: State, event: ev.Rest, number: int, rules: Rules) -> State:
    if not (state.hp or (event.old_rules and event.short and state.stable)):
        raise Forbidden("down")
    if event.short:
        return _woken(state)
    whole = state.max_hp + state.drained
    return replace(state, hp=whole, max_hp=whole, drained=0, temp_hp=0, knocked_out=False)


def time_passes(state: State, event: Pass, number: int, rules: Rules) -> State:
    if event.old_rules or not (state.stable or state.knocked_out):
        return state
    minutes = state.minutes_out + event.minutes
    if minutes < (LONGEST_STABLE if state.stable else SHORT_REST):
        return replace(state, minutes_out=minutes)
    return _at(_woken(state), max(1, state.hp))


def died(state: State) -> State:
    held = tuple(
        condition for condition in state.conditions if not ev.is_concentration(condition.name)
    )
    return replace(_fallen(state, 0), stable=False, conditions=held)


def overrule(state: State, event: ev.Overrule, number: int, rules: Rules) -> State:
    if state.dead:  # Only --alive gets this far.
        state = replace(state, dead=False, death_successes=0, death_failures=0)
    if not state.max_hp:  # With none, they would die again at once.
        state = _maximum(state, state.drained, 0)
    return state if event.hp is None else _at(_woken(state), event.hp)
