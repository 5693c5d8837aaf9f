"""A state as people read it, and as it is stored."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from ledger import games
from ledger.games import Game, Rules
from ledger.games.blacksad_bastards import bastards, blacksad, rolls
from ledger.games.blacksad_bastards.events import Hit, Roll
from ledger.games.blacksad_bastards.state import (
    BASTARDS,
    BLACKSAD,
    DYING,
    HEALTH,
    Effect,
    Harm,
    Reading,
    State,
    Wound,
)

# A table that never heals anyone piles up wounds, and copying the pile into every step would
# grow with the square of the hits. Past this many, a step keeps only the wounds that it changed.
_LISTED_WOUNDS = 16


def reading(state: State, rules: Rules) -> Reading:
    bled_out = state.blood_lost >= rules.blood_pool
    if bled_out:
        blood = "bled-out"
    elif state.bleeding or state.health == DYING:
        blood = "bleeding"
    else:
        blood = "stanched" if state.blood_lost else "none"
    out = state.dead or bled_out or (not state.resistance and BLACKSAD in rules.game.books)
    cap = blacksad.cap(state, state.health, rules)
    return Reading(not out, bastards.base_tn(state, rules), blood, cap)


def values(state: State, read: Reading, game: Game) -> dict[str, Any]:
    values: dict[str, Any] = {"blood": read.blood}
    if game.plays(BLACKSAD):
        values.update(
            endurance=state.endurance,
            resistance=state.resistance,
            resistance_cap=read.cap,
            max_resistance=blacksad.maximum(state),
            protection=state.whole_protection if state.conditions else state.protection,
            health=HEALTH[state.health],
            auto_failures=blacksad.AUTO_FAILURES[state.health],
            drive=None if state.drive_pool is None else state.drive,
            drive_pool=state.drive_pool,
        )
    if game.plays(BASTARDS):
        values.update(
            base_tn=read.base_tn,
            impact=state.impact,
            fatigue=state.fatigue,
            bleeding=state.bleeding,
            blood_lost=state.blood_lost,
            combat_pool=state.combat_pool,
            pool_left=state.pool_left,
            dice_spent=None if state.combat_pool is None else state.dice_spent,
        )
    return values


def stored(event: object, effect: Effect) -> Effect:
    """With the harm that it did, and without the lists of wounds that can be worked out."""
    if (before := effect.before) is None:
        return effect
    old, new = before.wounds, effect.after.wounds
    if old is new:
        changed: tuple[Wound, ...] = ()
    elif len(new) > len(old):
        changed = new[len(old) :]
    else:
        left = {wound.id: wound for wound in new}
        changed = tuple(
            left.get(wound.id) or replace(wound, level=0, bleed=0)
            for wound in old
            if left.get(wound.id) != wound
        )
    if type(event) is Hit:
        harm: Harm | None = Harm(changed, *blacksad.injury(before, event))
    elif type(event) is Roll:
        harm = Harm(roll=rolls.result(event, before, effect.now.base_tn))
    else:
        harm = Harm(changed) if changed else None
    before = replace(before, wounds=()) if old else before
    after = replace(effect.after, wounds=()) if len(new) > _LISTED_WOUNDS else effect.after
    return games.Effect(effect.character, before, after, effect.was, effect.now, harm)


def whole(effects: Iterator[Effect]) -> State:
    run = [next(effects)]
    while run[-1].after.worst_wound and not run[-1].after.wounds:
        run.append(next(effects))
    if len(run) == 1:
        return run[0].after
    wounds = {wound.id: wound for wound in run[-1].after.wounds}
    for effect in reversed(run[:-1]):
        wounds.update(
            (wound.id, wound) for wound in (effect.detail.wounds if effect.detail else ())
        )
    return replace(run[0].after, wounds=tuple(wound for wound in wounds.values() if wound.level))
