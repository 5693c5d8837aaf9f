"""Rest, bandages and healing, which both games share."""

from msgspec.structs import replace

from ledger.games import Forbidden, Rules
from ledger.games.blacksad_bastards import bastards, blacksad
from ledger.games.blacksad_bastards.events import Bandage, Heal, Rest
from ledger.games.blacksad_bastards.state import BADLY_INJURED, DYING, HEALTHY, State


def rest(state: State, event: Rest, number: int, rules: Rules) -> State:
    if state.health == DYING:
        raise Forbidden("dying")
    lost = state.blood_lost
    if lost and not state.bleeding:
        lost = max(0, lost - rules.rest_blood)
    cap = blacksad.cap(state, state.health, rules)
    return replace(bastards.refresh(state), resistance=cap, fatigue=0, blood_lost=lost)


def bandage(state: State, event: Bandage, number: int, rules: Rules) -> State:
    treated = {w.id for w in state.wounds if w.bleed and event.wound in (None, w.id)}
    if not treated and event.wound is not None:
        raise Forbidden("no-bleeding-wound")
    stabilises = state.health == DYING and rules.stabilise == "bandage"
    if not (treated or stabilises):
        raise Forbidden("needs-healing" if state.health == DYING else "not-bleeding")
    if event.failed:
        return state
    state = bastards.with_wounds(
        state,
        (
            replace(w, bleed=0 if event.amount is None else max(0, w.bleed - event.amount))
            if w.id in treated
            else w
            for w in state.wounds
        ),
    )
    if stabilises and not state.bleeding:
        return blacksad.at_health(state, BADLY_INJURED, rules)
    return state


def heal(state: State, event: Heal, number: int, rules: Rules) -> State:
    if event.resistance is not None:
        if state.resistance >= (cap := blacksad.cap(state, state.health, rules)):
            raise Forbidden("nothing-to-give-back")
        return replace(state, resistance=min(cap, state.resistance + event.resistance))
    levels = {w.id: w.level for w in state.wounds if event.wound in (None, w.id)}
    if not levels and event.wound is not None:
        raise Forbidden("no-wound")
    if not levels and state.health == HEALTHY:
        raise Forbidden("unhurt")
    if event.fully:
        return bastards.with_wounds(blacksad.at_health(state, HEALTHY, rules), ())
    steps = event.steps or 1
    for _ in range(min(steps, sum(levels.values()))):
        levels[max(levels, key=levels.__getitem__)] -= 1
    return bastards.with_wounds(
        blacksad.at_health(state, max(HEALTHY, state.health - steps), rules),
        (
            w if levels.get(w.id) in (None, w.level) else replace(w, level=levels[w.id])
            for w in state.wounds
        ),
    )
