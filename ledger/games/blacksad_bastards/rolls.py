"""Rolls change no state; their result is read from the state that they were made in."""

from ledger.games import RollResult
from ledger.games.blacksad_bastards.blacksad import AUTO_FAILURES
from ledger.games.blacksad_bastards.events import Roll
from ledger.games.blacksad_bastards.state import State


def result(roll: Roll, state: State, base_tn: int) -> RollResult:
    if roll.dice is None:
        tn, successes = None, roll.successes or 0
    else:
        tn = roll.tn or base_tn
        successes = sum(face >= tn for face in roll.dice)
    return RollResult(roll.dice, tn, successes, max(0, successes - AUTO_FAILURES[state.health]))
