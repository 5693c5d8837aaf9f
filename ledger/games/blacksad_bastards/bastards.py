"""Wounds, Impact, Base TN, fatigue and blood loss."""

from collections.abc import Iterable

from msgspec.structs import replace

from ledger.games import Rules
from ledger.games.blacksad_bastards.events import Fatigue, Hit, Roll
from ledger.games.blacksad_bastards.state import State, Wound

UNHURT_TN = 6
HIGHEST_TN = 10


def impact_of(level: int) -> int:
    return 2 * level


def take_wound(state: State, hit: Hit, number: int, level: int, rules: Rules) -> State:
    bleed = hit.bleed
    if bleed is None:
        bleed = rules.wound_bleed[level - 1]
        if bleed and hit.type == "blunt":
            bleed -= 1
    return replace(
        state,
        wounds=(*state.wounds, Wound(number, level, hit.location, hit.type or "generic", bleed)),
        worst_wound=level if level > state.worst_wound else state.worst_wound,
        bleeding=state.bleeding + bleed,
        fresh_impact=state.fresh_impact + impact_of(level),
        early_impact=state.early_impact + (impact_of(level) if hit.old_rules else 0),
    )


def with_wounds(state: State, wounds: Iterable[Wound]) -> State:
    left = tuple(wound for wound in wounds if wound.level)
    return replace(
        state,
        wounds=left,
        worst_wound=max((wound.level for wound in left), default=0),
        bleeding=sum(wound.bleed for wound in left),
    )


def wound_tn(state: State, rules: Rules) -> int:
    return int(rules.wound_tn[state.worst_wound - 1]) if state.worst_wound else UNHURT_TN


def base_tn(state: State, rules: Rules) -> int:
    tn = wound_tn(state, rules)
    if not state.fatigue:
        return tn
    tired = (tn if rules.fatigue_stacks == "yes" else UNHURT_TN) + state.fatigue
    return min(max(tn, tired), HIGHEST_TN)


def fatigue(state: State, event: Fatigue, number: int, rules: Rules) -> State:
    return replace(state, fatigue=event.level)


def lose_blood(state: State, amount: int, rules: Rules) -> State:
    if not amount or state.blood_lost >= rules.blood_pool:
        return state
    return replace(state, blood_lost=min(state.blood_lost + amount, rules.blood_pool))


def bleed(state: State, event: object, number: int, rules: Rules) -> State:
    return lose_blood(state, state.bleeding, rules)


def roll(state: State, event: Roll, number: int, rules: Rules) -> State:
    if state.combat_pool is None or not event.dice:
        return state
    return replace(state, dice_spent=state.dice_spent + len(event.dice) - (event.bonus or 0))


def refresh(state: State, *_: object) -> State:
    """The pool is whole again."""
    if not (state.impact or state.dice_spent):
        return state
    return _new_tempo(state, 0)


def _new_tempo(state: State, impact: int) -> State:
    return replace(state, fresh_impact=0, early_impact=0, fading_impact=impact, dice_spent=0)


def pass_round(state: State, rules: Rules) -> State:
    if state.fresh_impact or state.fading_impact or state.dice_spent:
        state = _new_tempo(state, state.fresh_impact)
    if state.worst_wound < rules.severe_level or state.blood_lost >= rules.blood_pool:
        return state
    severe = sum(wound.bleed for wound in state.wounds if wound.level >= rules.severe_level)
    return lose_blood(state, severe, rules)
