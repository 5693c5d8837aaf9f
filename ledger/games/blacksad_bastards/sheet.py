"""The character sheet, and the GM's rulings on it."""

from msgspec.structs import replace

from ledger.games import Rules
from ledger.games.blacksad_bastards import blacksad
from ledger.games.blacksad_bastards.events import Add, Overrule, Set
from ledger.games.blacksad_bastards.state import HEALTH, State


def add(state: State, event: Add, number: int, rules: Rules) -> State:
    state = replace(
        state,
        endurance=event.endurance or 0,
        given_maximum=event.max_resistance,
        protection=event.protection or 0,
        drive_pool=event.drive,
        drive=event.drive or 0,
        combat_pool=event.combat_pool,
    )
    return replace(state, resistance=blacksad.maximum(state))


def change(state: State, event: Set, number: int, rules: Rules) -> State:
    if event.endurance is not None:
        state = replace(state, endurance=event.endurance)
    if event.max_resistance is not None:
        state = replace(state, given_maximum=event.max_resistance)
    if event.protection is not None:
        state = replace(state, protection=event.protection)
    if event.combat_pool is not None:
        state = replace(state, combat_pool=event.combat_pool)
    if event.drive is not None:
        points = event.drive if state.drive_pool is None else state.drive
        state = blacksad.with_drive(replace(state, drive_pool=event.drive), points)
    return blacksad.at_health(state, state.health, rules)


def overrule(state: State, event: Overrule, number: int, rules: Rules) -> State:
    if event.alive:
        state = replace(state, dead=False, rounds_dying=0)
    if event.resistance is not None:
        state = replace(state, resistance=event.resistance)
    if event.drive is not None:
        state = blacksad.with_drive(state, event.drive)
    if event.blood_lost is not None:
        state = replace(state, blood_lost=min(event.blood_lost, rules.blood_pool))
    health = state.health if event.health is None else HEALTH.index(event.health)
    return blacksad.at_health(state, health, rules)
