"""What a formula comes to. Its *faces* are all that its dice showed, in the order of rolling,
so rerolled and dropped dice are among them. The same faces always give the same total."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import msgspec

from ledger.dice import notation
from ledger.dice.notation import MOST_DICE, Arithmetic, Pool, Tree, pools, tree
from ledger.errors import BadValue, quoted

Throw = Callable[[int, int], tuple[int, ...]]
"""Rolls so many dice of so many sides."""
Die = Callable[[int], int]
"""Gives the next face of a die with so many sides."""
_SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}


class Thrown(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How one field of an event came by its number. A plain sum has no faces."""

    field: str
    formula: str
    faces: tuple[int, ...] = ()
    undoubled: str | None = None
    """The formula as it was typed, if a critical hit doubled its dice."""


class ToRoll(NamedTuple):
    """A formula that is about to be rolled."""

    formula: str
    undoubled: str | None = None
    earlier: Thrown | None = None
    """A roll whose faces stand, so that only the dice that it lacks are rolled."""


class Range(msgspec.Struct, frozen=True):
    formula: str
    low: int
    high: int | None
    """None for dice that explode."""

    def __str__(self) -> str:
        upper = "or more" if self.high is None else f"to {self.high}"
        return f"{self.formula} gives {self.low} {upper}"


def _counting(pool: Pool, die: Die) -> list[int]:
    """The numbers that count in a pool, once its modifiers have been applied in order."""
    numbers = [die(pool.sides) for _ in range(pool.dice)]
    for action, number, faces in pool.modifiers:
        if action in (notation.KEEP_HIGHEST, notation.KEEP_LOWEST):
            numbers = sorted(numbers, reverse=action == notation.KEEP_HIGHEST)[:number]
        elif action in (notation.AT_LEAST, notation.AT_MOST):
            numbers = [(max if action == notation.AT_LEAST else min)(n, number) for n in numbers]
        elif action == notation.EXPLODE:
            for face in numbers:  # The loop goes on to the dice that it adds.
                if face in faces:
                    numbers.append(die(pool.sides))
        else:
            for index in range(len(numbers)):
                while numbers[index] in faces:
                    numbers[index] = die(pool.sides)
                    if action == notation.REROLL_ONCE:
                        break
    return numbers


def _value(part: Tree, die: Die) -> int:
    if isinstance(part, Arithmetic):
        return int(_SIGNS[part.sign](_value(part.left, die), _value(part.right, die)))
    return sum(_counting(part, die)) if isinstance(part, Pool) else part


def _replaying(faces: Sequence[int]) -> Die:
    rest = iter(faces)
    return lambda sides: next(rest, 0)


def _faces_by_sides(thrown: Thrown) -> defaultdict[int, list[int]]:
    by_sides, stored = defaultdict[int, list[int]](list), _replaying(thrown.faces)

    def die(sides: int) -> int:
        by_sides[sides].append(face := stored(sides))
        return face

    for pool in pools(tree(thrown.formula)):
        _counting(pool, die)
    return by_sides


def roll(asked: ToRoll, throw: Throw) -> tuple[int, ...]:
    faces: list[int] = []
    standing = _faces_by_sides(asked.earlier) if asked.earlier else {}

    def die(sides: int) -> int:
        if len(faces) == MOST_DICE:
            raise BadValue(
                f"With rerolls and explosions, {asked.formula} took over {MOST_DICE} dice",
                f"The limit is {MOST_DICE}. Roll fewer.",
            )
        faces.append(standing[sides].pop(0) if standing.get(sides) else throw(1, sides)[0])
        return faces[-1]

    _value(tree(asked.formula), die)
    return tuple(faces)


def total(formula: str, faces: Sequence[int]) -> int:
    return _value(tree(formula), _replaying(faces))


def kept(thrown: Thrown, sides: int) -> list[int]:
    """The numbers that count, among its dice of so many sides."""
    die = _replaying(thrown.faces)
    each = [(pool.sides, _counting(pool, die)) for pool in pools(tree(thrown.formula))]
    return [number for size, numbers in each if size == sides for number in numbers]


def first_term(formula: str) -> str:
    return notation.labelled_terms(formula)[0][0]


def range_of(formula: str) -> Range:
    """Refuses a formula that could divide by 0."""

    def ends(part: Tree) -> tuple[int, int]:
        if not isinstance(part, Arithmetic):
            return _ends_of_pool(part) if isinstance(part, Pool) else (part, part)
        left, right = ends(part.left), ends(part.right)
        if part.sign == "/" and right[0] <= 0 <= right[1]:
            raise BadValue(f"{quoted(formula)} could divide by 0", "Divide by 1 or more.")
        corners = [_SIGNS[part.sign](*corner) for corner in product(left, right)]
        return min(corners), max(corners)

    low, high = ends(tree(formula))
    explodes = any(pool.has(notation.EXPLODE) for pool in pools(tree(formula)))
    return Range(formula, low, None if explodes else high)


def _ends_of_pool(pool: Pool) -> tuple[int, int]:
    every = {*range(1, pool.sides + 1)}
    possible, fewest, most = every, pool.dice, pool.dice
    for action, number, faces in pool.modifiers:
        if action in (notation.KEEP_HIGHEST, notation.KEEP_LOWEST):
            fewest = most = number
        elif action in (notation.AT_LEAST, notation.AT_MOST):
            possible = {(max if action == notation.AT_LEAST else min)(n, number) for n in possible}
        elif possible & faces:
            possible = (possible | every) - (faces if action == notation.REROLL else set())
            most = MOST_DICE if action == notation.EXPLODE else most
    return fewest * min(possible), most * max(possible)


def check(label: str, thrown: Thrown) -> None:
    """Refuses faces that its formula can't have given."""
    for formula in filter(None, (thrown.undoubled, thrown.formula)):
        range_of(notation.spelled(formula))
    by_sides = _faces_by_sides(thrown)
    fits = all(0 < face <= sides for sides, faces in by_sides.items() for face in faces)
    if not fits or sum(map(len, by_sides.values())) != len(thrown.faces):
        raise BadValue(f"{label} has faces that don't fit its dice", "Roll it again.")
