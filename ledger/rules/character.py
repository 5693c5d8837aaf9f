"""A state as people read it, under the rules in force at that point."""

from typing import Any

import msgspec

from ledger.rules import bastards, blacksad
from ledger.rules.games import Game
from ledger.rules.house import Rules
from ledger.rules.state import DYING, HEALTH, State, Wound


class Reading(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a change of house rules can alter without touching the state."""

    base_tn: int
    blood: str
    conscious: bool


def reading(state: State, rules: Rules) -> Reading:
    bled_out = state.blood_lost >= rules.blood_pool
    if bled_out:
        blood = "bled-out"
    elif state.bleeding or state.health == DYING:
        blood = "bleeding"
    else:
        blood = "stanched" if state.blood_lost else "none"
    out = state.dead or bled_out or (not state.resistance and rules.game.blacksad)
    return Reading(bastards.base_tn(state, rules), blood, not out)


class Vitals(msgspec.Struct, frozen=True, kw_only=True):
    """A character without the list of wounds. What the game doesn't track is None."""

    id: int
    name: str
    endurance: int | None = None
    resistance: int | None = None
    resistance_cap: int | None = None
    max_resistance: int | None = None
    protection: int | None = None
    health: str | None = None
    auto_failures: int | None = None
    drive: int | None = None
    drive_pool: int | None = None
    base_tn: int | None = None
    impact: int | None = None
    fatigue: int | None = None
    bleeding: int | None = None
    blood_lost: int | None = None
    blood: str | None = None
    conscious: bool
    dead: bool
    retired: bool
    npc: bool
    hidden: bool = False


class Character(Vitals, frozen=True, kw_only=True):
    """One character at one point in the story."""

    wounds: tuple[Wound, ...] | None = None


class Change(msgspec.Struct, frozen=True):
    """One field of one character. Either side is None where they weren't in the story."""

    id: int
    name: str
    field: str
    before: Any
    after: Any


def vitals(id: int, state: State, read: Reading, game: Game) -> Vitals:
    return Vitals(**_values(id, state, read, game))


def character(id: int, state: State, rules: Rules) -> Character:
    return Character(
        **_values(id, state, reading(state, rules), rules.game),
        wounds=state.wounds if rules.game.bastards else None,
    )


def character_if_any(id: int, state: State | None, rules: Rules) -> Character | None:
    return None if state is None else character(id, state, rules)


def _values(id: int, state: State, read: Reading, game: Game) -> dict[str, Any]:
    values: dict[str, Any] = {
        "id": id,
        "name": state.name,
        "blood": read.blood,
        "conscious": read.conscious,
        "dead": state.dead,
        "retired": state.retired,
        "npc": state.npc,
        "hidden": state.hidden,
    }
    if game.blacksad:
        values.update(
            endurance=state.endurance,
            resistance=state.resistance,
            resistance_cap=blacksad.cap(state, state.health),
            max_resistance=blacksad.maximum(state),
            protection=state.protection,
            health=HEALTH[state.health],
            auto_failures=blacksad.AUTO_FAILURES[state.health],
            drive=None if state.drive_pool is None else state.drive,
            drive_pool=state.drive_pool,
        )
    if game.bastards:
        values.update(
            base_tn=read.base_tn,
            impact=state.impact,
            fatigue=state.fatigue,
            bleeding=state.bleeding,
            blood_lost=state.blood_lost,
        )
    return values


def changes(before: Vitals | None, after: Vitals | None) -> list[Change]:
    who = after or before
    if who is None:
        return []
    sides = (
        (field, getattr(before, field, None), getattr(after, field, None))
        for field in who.__struct_fields__
        if field != "id"
    )
    return [Change(who.id, who.name, field, old, new) for field, old, new in sides if old != new]
