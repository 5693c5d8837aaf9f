"""What the ledger keeps of a character in any game, and how people read it.

The SQL views read the stored structs by position.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import repeat
from typing import Any, ClassVar, Generic, TypeVar, cast

import msgspec
from msgspec.structs import asdict, astuple

from ledger.fields import MINUTES, ROUNDS_A_MINUTE
from ledger.text import counted

T = TypeVar("T", bound=msgspec.Struct)


SheetChanges = tuple[tuple[str, int | bool | str | tuple[str, ...]], ...]


_MOST_ROUNDS_SHOWN = 100


def _time_left(rounds: int) -> str:
    """Such as "9 rounds" or "7 hours 30 minutes". Part of a minute counts as one."""
    if rounds <= _MOST_ROUNDS_SHOWN:
        return counted(rounds, "round")
    days, minutes = divmod(-(-rounds // ROUNDS_A_MINUTE), MINUTES["days"])
    parts = zip((days, *divmod(minutes, MINUTES["hours"])), ("day", "hour", "minute"), strict=True)
    return " ".join(counted(length, unit) for length, unit in parts if length)


class HeldCondition(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A condition as the rules remember it. `timers.py` has how it ends."""

    name: str
    event: int
    """The number of the event that gave it."""
    rounds: int | None = None
    turn: int | None = None
    """The character on whose turn it ends."""
    through: bool = False
    """It lasts to the end of that turn."""
    due: bool = False
    """That turn is in this round."""
    ending: bool = False
    """That turn has begun."""
    secret: bool = False
    changes: SheetChanges = ()
    """The fields that the game adds to `condition`."""

    @property
    def timed(self) -> bool:
        return bool(self.rounds or self.turn)

    def shown(self) -> "Condition":
        until, through = (None, self.turn) if self.through else (self.turn, None)
        return Condition(self.name, self.rounds, until, through, self.secret, dict(self.changes))


class Condition(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A condition as people read it."""

    name: str
    rounds: int | None
    """How many are left, if it was given for some."""
    until: int | None = None
    """It ends as this character's turn starts."""
    through: int | None = None
    """It ends as this character's turn ends."""
    secret: bool = False
    changes: dict[str, Any] = {}

    def __hash__(self) -> int:
        return hash((self.name, self.rounds))

    def __str__(self) -> str:
        return self.among(())

    def among(self, people: Iterable["Vitals"]) -> str:
        """In words, with the name of whoever's turn ends it."""
        turn = next((w.name for w in people if w.id == (self.until or self.through)), None)
        parts = (
            self.secret and "secret",
            self.rounds and _time_left(self.rounds),
            (self.rounds or 0) <= _MOST_ROUNDS_SHOWN
            and turn
            and f"{'through' if self.through else 'until'} {turn}'s turn",
        )
        text = ", ".join(part for part in parts if isinstance(part, str))
        return f"{self.name} ({text})" if text else self.name


class Counter(msgspec.Struct, frozen=True, gc=False):
    name: str
    left: int
    max: int

    def __str__(self) -> str:
        return f"{self.name} {self.left}/{self.max}"


class HeldCounter(Counter, frozen=True):
    refill: str | None = None


class State(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the rules remember. Each game adds its own fields, with defaults."""

    name: str
    npc: bool = False
    extra: bool = False
    hidden: bool = False
    dead: bool = False
    retired: bool = False
    initiative: int | float | None = None
    conditions: tuple[HeldCondition, ...] = ()
    held_counters: tuple[HeldCounter, ...] = ()
    excused: bool = False
    """They get no turns in this fight."""
    owner: int | None = None
    """Whose summon or companion they are."""

    @property
    def frozen(self) -> bool:
        return self.dead or self.retired

    def lent(self, field: str) -> list[tuple[str, Any]]:
        """Each condition that changes this field of the sheet: its name, and its value for it."""
        return [(c.name, v) for c in self.conditions for key, v in c.changes if key == field]


def party(table: Mapping[int, State]) -> set[int]:
    """The players' characters, and their companions."""
    own = {id for id, state in table.items() if not (state.npc or state.owner)}
    return own | {id for id, state in table.items() if state.owner in own}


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
    """These two are given by position, and the rest of `Vitals` by keyword."""

    id: int
    name: str


class Vitals(_Who, frozen=True, kw_only=True):
    """One character at one point in the story. Each game's tracks come after the name."""

    last_columns: ClassVar[tuple[str, ...]] = ("counters", "excused")
    """Fields that CSV puts at the end, so that the columns of earlier releases stay put."""
    conscious: bool
    dead: bool
    retired: bool
    npc: bool
    hidden: bool = False
    initiative: int | float | None = None
    conditions: tuple[Condition, ...] = ()
    counters: tuple[Counter, ...] | None = None
    excused: bool = False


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
    total: int | None = None
    """Where the dice are added up. Such a roll has one success if it passed."""
    passed: bool | None = None
    """None if it had nothing to beat."""
    critical: bool = False
    """It is an attack that scored a critical hit."""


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
    quiet = ["id"]
    if not (before and after):  # Who joins or leaves with none of these has no news of them.
        quiet += (key for key in ("conditions", "counters", "excused") if not getattr(who, key))
    return [
        Change(who.id, who.name, field, was, now)
        for field, was, now in zip(who.__struct_fields__, old, new, strict=False)
        if was != now and field not in quiet
    ]
