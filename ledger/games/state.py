"""What the ledger keeps of a character in any game, and how people read it.

The SQL views read the stored structs by position.
"""

from functools import cache
from itertools import repeat
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec.structs import asdict, astuple

from ledger.text import counted

T = TypeVar("T", bound=msgspec.Struct)


class HeldCondition(msgspec.Struct, frozen=True, gc=False):
    name: str
    rounds: int | None = None
    """How many are left, if it ends by itself."""

    def __str__(self) -> str:
        return f"{self.name} ({counted(self.rounds, 'round')})" if self.rounds else self.name


class State(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the rules remember. Each game adds its own fields, with defaults."""

    name: str
    npc: bool = False
    extra: bool = False
    hidden: bool = False
    dead: bool = False
    retired: bool = False
    initiative: int | None = None
    conditions: tuple[HeldCondition, ...] = ()

    @property
    def frozen(self) -> bool:
        return self.dead or self.retired


class Reading(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What follows from a state, under the house rules in force. A game may add to it."""

    conscious: bool


S = TypeVar("S")
R = TypeVar("R")
D = TypeVar("D")


class Effect(msgspec.Struct, Generic[S, R, D], frozen=True, array_like=True, gc=False):
    """What one event did to one character."""

    character: int
    before: S | None
    after: S
    was: R | None
    now: R
    detail: D | None = None
    """Whatever else the game wants kept of it."""


AnyEffect = Effect[Any, Any, Any]


class Open(msgspec.Struct, gc=False):
    """A result to which each game adds keys of its own, by `widened`."""


class _Who(msgspec.Struct, frozen=True, gc=False):
    id: int
    name: str


class Vitals(_Who, frozen=True, kw_only=True):
    """One character at one point in the story. Each game's tracks come after the name."""

    conscious: bool
    dead: bool
    retired: bool
    npc: bool
    hidden: bool = False
    initiative: int | None = None
    conditions: tuple[HeldCondition, ...] = ()


class Change(msgspec.Struct, frozen=True):
    """One field of one character. Either side is None where they weren't in the story."""

    id: int
    name: str
    field: str
    before: Any
    after: Any


class RollResult(msgspec.Struct, frozen=True):
    """`dice` is None unless it was one pool of like dice, and `tn` if there was none to reach."""

    dice: tuple[int, ...] | None
    tn: int | None
    successes: int
    net: int


@cache
def _widened(cls: type[msgspec.Struct], keys: tuple[str, ...]) -> type[msgspec.Struct]:
    # Pickle finds a class by its name, which is that of `cls`.
    own = {"__reduce__": lambda self: (_unpickled, (cls, keys, asdict(self)))}
    fields = [(key, Any, None) for key in keys]
    return msgspec.defstruct(cls.__name__, fields, bases=(cls,), namespace=own)


def _unpickled(cls: type[T], keys: tuple[str, ...], values: dict[str, Any]) -> T:
    return widened(cls, *keys)(**values)


def widened(cls: type[T], *keys: str) -> type[T]:
    """A struct with a game's keys too. They come before its keyword-only fields."""
    return cast(type[T], _widened(cls, keys))


def changes(before: Vitals | None, after: Vitals | None) -> list[Change]:
    who = after or before
    if who is None:
        return []
    old, new = (astuple(side) if side else repeat(None) for side in (before, after))
    # Someone who joins or leaves with no conditions has no news of them.
    quiet = ("id",) if (before and after) or who.conditions else ("id", "conditions")
    return [
        Change(who.id, who.name, field, was, now)
        for field, was, now in zip(who.__struct_fields__, old, new, strict=False)
        if was != now and field not in quiet
    ]
