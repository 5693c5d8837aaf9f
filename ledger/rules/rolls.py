"""Rolls change no state; their result is read from the state that they were made in."""

import msgspec

from ledger.events import Roll
from ledger.rules.blacksad import AUTO_FAILURES
from ledger.rules.state import State


class RollResult(msgspec.Struct, frozen=True):
    """`dice` and `tn` are None for a Blacksad roll made at the table."""

    dice: tuple[int, ...] | None
    tn: int | None
    successes: int
    net: int


def result(roll: Roll, state: State, base_tn: int) -> RollResult:
    if roll.dice is None:
        tn, successes = None, roll.successes or 0
    else:
        tn = roll.tn or base_tn
        successes = sum(face >= tn for face in roll.dice)
    return RollResult(roll.dice, tn, successes, max(0, successes - AUTO_FAILURES[state.health]))
