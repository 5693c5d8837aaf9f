"""A roll's result, read from the state that it was made in."""

from collections.abc import Sequence

from ledger.games import RollResult
from ledger.games.blacksad_bastards.blacksad import AUTO_FAILURES
from ledger.games.blacksad_bastards.events import SIX_SIDED, Roll
from ledger.games.blacksad_bastards.state import State

_SUCCESSES = {"black": (0, 0, 0, 1, 1, 1), "red": (0, 0, 0, 1, 1, 2), "white": (0, 0, 0, 0, 0, 1)}


def tally(colour: str, faces: Sequence[int]) -> tuple[int, int]:
    """The successes and failures among Blacksad's dice of one colour."""
    failures = 0 if colour == "black" else faces.count(1)
    return sum(_SUCCESSES[colour][face - 1] for face in faces), failures


def result(roll: Roll, state: State, base_tn: int) -> RollResult:
    tn, failures = None, AUTO_FAILURES[state.health]
    if roll.dice is None:
        won, lost = zip(*(tally(c, getattr(roll, c) or ()) for c in SIX_SIDED), strict=True)
        successes = (roll.successes or 0) + (roll.extra or 0) + sum(won)
        failures += sum(lost)
    else:
        tn = roll.tn or base_tn
        successes = sum(face >= tn for face in roll.dice)
    net = max(0, successes - failures)
    return RollResult(roll.dice, tn, successes, net, passed=net > 0 if roll.against else None)
