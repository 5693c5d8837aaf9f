"""Resistance, health and Drive."""

from msgspec.structs import replace

from ledger.games import Forbidden, Rules
from ledger.games.blacksad_bastards.events import Drive, Hit
from ledger.games.blacksad_bastards.state import DYING, INJURED, State

AUTO_FAILURES = (0, 0, 1, 2, 2)
LETHAL = 4
# No house rule waits longer, and a count that stops lets a forgotten extra's state settle.
MOST_ROUNDS_DYING = 99


def maximum(state: State) -> int:
    return 3 * state.endurance if state.given_maximum is None else state.given_maximum


def cap(state: State, health: int, rules: Rules) -> int:
    most = maximum(state)
    if health < INJURED:
        return most
    limit = state.endurance * (2 if health == INJURED else rules.badly_injured_cap)
    return limit if limit < most else most


def injury(state: State, hit: Hit) -> tuple[int, int]:
    """A hit's net damage and its severity."""
    net = hit.damage or 0
    if not hit.ignore_protection:
        protection = state.whole_protection if state.conditions else state.protection
        net -= max(0, protection - hit.pierce) if hit.pierce else protection
    if net <= 0:
        return 0, 0
    severity = net // state.endurance
    return net, severity if severity < LETHAL else LETHAL


def take_damage(state: State, net: int, severity: int, rules: Rules) -> State:
    left = state.resistance - net if net < state.resistance else 0
    if not severity:
        return replace(state, resistance=left)
    health = min(state.health + severity, DYING)
    return replace(state, health=health, resistance=min(left, cap(state, health, rules)))


def at_health(state: State, health: int, rules: Rules) -> State:
    return replace(
        state,
        health=health,
        resistance=min(state.resistance, cap(state, health, rules)),
        rounds_dying=state.rounds_dying if health == DYING else 0,
    )


def recovery(state: State, rules: Rules) -> tuple[int, int]:
    """The Resistance that counts as lost, and the half of it that a Drive point gives back."""
    top = cap(state, state.health, rules) if rules.drive_lost_from == "cap" else maximum(state)
    lost = top - state.resistance
    return lost, (lost + (rules.drive_rounding == "up")) // 2


def drive(state: State, event: Drive, number: int, rules: Rules) -> State:
    if event.gain is not None:
        return with_drive(state, state.drive + event.gain)
    if state.drive_pool is not None:
        if not state.drive:
            raise Forbidden("no-drive")
        state = replace(state, drive=state.drive - 1)
    if event.purpose is not None:
        return state
    top = cap(state, state.health, rules)
    if state.resistance >= top:
        raise Forbidden("at-cap")
    return replace(state, resistance=min(top, state.resistance + recovery(state, rules)[1]))


def with_drive(state: State, points: int) -> State:
    if state.drive_pool is None:
        raise Forbidden("drive-not-counted")
    return replace(state, drive=min(points, state.drive_pool))


def pass_round(state: State, rules: Rules) -> State:
    if state.health != DYING:
        return state
    rounds = min(state.rounds_dying + 1, MOST_ROUNDS_DYING)
    return replace(state, rounds_dying=rounds, dead=0 < rules.dying_rounds <= rounds)
