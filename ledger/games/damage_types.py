"""Reading the damage types in an amount, as in `2d6[slashing]+1d6[fire]`."""

from collections.abc import Sequence
from typing import Any

from ledger import dice
from ledger.errors import UsageError, quoted
from ledger.fields import Choice


def by_type(amount: Any, given: str | None, types: Sequence[str]) -> list[tuple[Any, str | None]]:
    """The amount's part of each type. A term with no label is of the type that was `given` as an
    option. Without that, it goes with the next label, as in `1d8+3[slashing]`, or else the last."""
    if not (isinstance(amount, str) and "[" in amount):
        return [(amount, given)]
    terms = [(term, _type_of(term, labels, types)) for term, labels in dice.labelled_terms(amount)]
    named = [type for _, type in terms if type]
    if given and given not in named and len(named) == len(terms):
        raise UsageError(f"The amount says {named[0]}, and the type {given}", "Give one of them.")
    parts: dict[str | None, str] = {}
    for index, (term, type) in enumerate(terms):
        following = (later for _, later in terms[index:] if later)
        type = type or given or next(following, named[-1] if named else None)
        parts[type] = parts.get(type, "") + term
    formulas = ((part.removeprefix("+"), type) for type, part in parts.items())
    return [(int(part) if part.isdecimal() else part, type) for part, type in formulas]


def _type_of(term: str, labels: list[str], types: Sequence[str]) -> str | None:
    choice = Choice(choices=types)
    own = {choice.clean(label) for label in labels if label}
    for type in own:
        choice.check("A damage type", type)
    if len(own) > 1:
        raise UsageError(
            f"{quoted(term)} mixes damage types",
            "Give each type a term of its own, as in 2d6[slashing]*2+1d6[fire]*2.",
        )
    return own.pop() if own else None
