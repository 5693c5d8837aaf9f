"""Sums and dice as people type them: `11-3`, `2d6+3`, `(8d6+2)/2`, `2d6ro<3[fire]`.

`notation.py` reads such a *formula*, and `rolling.py` works out what it comes to.
"""

from ledger.dice.notation import (
    MOST_DICE,
    check_count,
    doubled,
    goes_on,
    is_formula,
    labelled_terms,
    spelled,
    starts_like_one,
)
from ledger.dice.rolling import (
    Range,
    Throw,
    Thrown,
    ToRoll,
    check,
    first_term,
    kept,
    range_of,
    roll,
    total,
)

__all__ = [
    "MOST_DICE",
    "Range",
    "Throw",
    "Thrown",
    "ToRoll",
    "check",
    "check_count",
    "doubled",
    "first_term",
    "goes_on",
    "is_formula",
    "kept",
    "labelled_terms",
    "range_of",
    "roll",
    "spelled",
    "starts_like_one",
    "total",
]
