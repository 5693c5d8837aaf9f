"""Sums and dice as people type them: `11-3`, `2d6+3`, `2d20kh1+5`.

A *formula* is terms with + or - between. A term is a number or some dice, of which `kh2` keeps the
highest two and `kl2` the lowest two. The *faces* are what all its dice showed, in order.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import msgspec

from ledger.errors import BadValue, UsageError, quoted

MOST_DICE, MOST_SIDES, _LONGEST = 100, 1_000, 100
_TERM = re.compile(r"([+-]?)(?:(\d*)d(\d+)(?:k([hl])(\d*))?|(\d+))")
_BODY = r"(?:\d*d\d+(?:k[hl]\d*)?|\d+)"
_FORMULA = re.compile(rf"[+-]?{_BODY}(?:[+-]{_BODY})*")

Throw = Callable[[int, int], tuple[int, ...]]
"""Rolls so many dice of so many sides."""


class Thrown(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How one field of an event came by its number. A plain sum has no faces."""

    field: str
    formula: str
    faces: tuple[int, ...] = ()


class Range(msgspec.Struct, frozen=True):
    formula: str
    low: int
    high: int


class Term(NamedTuple):
    sign: int
    dice: int
    size: int
    """The sides of its dice; or, with no dice, its number."""
    keep: int = 0
    lowest: bool = False


def _tidy(text: str) -> str:
    return re.sub(r" ?([+-]) ?", r"\1", " ".join(text.lower().replace("−", "-").split()))


def is_formula(text: object) -> bool:
    """A plain number is not one."""
    if not isinstance(text, str):
        return False
    text = _tidy(text)
    return bool(_FORMULA.fullmatch(text)) and not text.lstrip("+-").isdecimal()


def spelled(text: str) -> str:
    """A formula as it is stored. Refuses anything else."""
    if not is_formula(text):
        raise UsageError(
            f"{quoted(text)} is not a whole number, a sum or dice",
            "Give one such as 9, 11-3 or 2d6+3.",
        )
    if len(formula := _tidy(text)) > _LONGEST:
        raise BadValue("That sum is too long", f"The limit is {_LONGEST} characters.")
    check_count(sum(term.dice for term in terms(formula)))
    return formula


def check_count(count: int) -> None:
    if count > MOST_DICE:
        raise BadValue(f"That is {count:,} dice", f"The limit is {MOST_DICE}.")


def terms(formula: str) -> Iterator[Term]:
    for found in _TERM.finditer(formula):
        minus, count, sides, which, keep, number = found.groups()
        sign = -1 if minus == "-" else 1
        if number:
            yield Term(sign, 0, int(number))
            continue
        dice = int(count or 1)
        term = Term(sign, dice, int(sides), int(keep or 1) if which else dice, which == "l")
        if not (0 < term.keep <= dice and 0 < term.size <= MOST_SIDES):
            raise BadValue(
                f"{quoted(found[0].lstrip('+-'))} can't be rolled",
                f"Roll dice of 1 to {MOST_SIDES:,} sides, and keep from one to all of them.",
            )
        yield term


def roll(formula: str, throw: Throw) -> tuple[int, ...]:
    return tuple(f for term in terms(formula) if term.dice for f in throw(term.dice, term.size))


def kept(formula: str, faces: Sequence[int]) -> Iterator[tuple[Term, list[int]]]:
    """Each term, with the numbers that count in it."""
    rest = iter(faces)
    for term in terms(formula):
        own = sorted(islice(rest, term.dice), reverse=not term.lowest)
        yield term, own[: term.keep] if term.dice else [term.size]


def total(formula: str, faces: Sequence[int]) -> int:
    return sum(term.sign * sum(numbers) for term, numbers in kept(formula, faces))


def range_of(formula: str) -> Range:
    ends = [
        sorted(t.sign * n for n in ((t.keep, t.keep * t.size) if t.dice else (t.size, t.size)))
        for t in terms(formula)
    ]
    return Range(formula, sum(low for low, _ in ends), sum(high for _, high in ends))


def check(label: str, thrown: Thrown) -> None:
    """Refuses faces that its formula can't have given."""
    sides = [term.size for term in terms(spelled(thrown.formula)) for _ in range(term.dice)]
    fits = (0 < face <= most for face, most in zip(thrown.faces, sides, strict=True))
    if len(sides) != len(thrown.faces) or not all(fits):
        raise BadValue(f"{label} has faces that don't fit its dice", "Roll it again.")
