"""What can be recorded. These kinds and field names are the stored format."""

from collections.abc import Callable
from typing import Any, ClassVar

import msgspec

VERSION = 1
"""The version of every kind of event so far."""


class Event(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    kind: ClassVar[str]


class StoryEvent(Event, frozen=True, kw_only=True):
    """Something that happened in the game, and so has a place in the story."""

    note: str | None = None


class Init(StoryEvent, frozen=True):
    kind = "init"
    id: str
    name: str
    game: str
    rules: dict[str, str]
    rules_version: int
    hash_version: int


class Add(StoryEvent, frozen=True):
    """The character's id is this event's number."""

    kind = "add"
    name: str
    endurance: int | None = None
    max_resistance: int | None = None
    protection: int | None = None
    drive: int | None = None
    npc: bool = False
    extra: bool = False
    hidden: bool = False


class CharacterEvent(StoryEvent, frozen=True):
    character: int


class Hit(CharacterEvent, frozen=True):
    kind = "hit"
    damage: int | None = None
    level: int | None = None
    by: int | None = None
    location: str | None = None
    type: str | None = None
    bleed: int | None = None
    ignore_protection: bool = False


class Rest(CharacterEvent, frozen=True):
    kind = "rest"


class Drive(CharacterEvent, frozen=True):
    """With neither field, a point spent to get Resistance back."""

    kind = "drive"
    purpose: str | None = None
    gain: int | None = None


class Bandage(CharacterEvent, frozen=True):
    kind = "bandage"
    wound: int | None = None
    amount: int | None = None
    failed: bool = False
    by: int | None = None


class Heal(CharacterEvent, frozen=True):
    kind = "heal"
    steps: int | None = None
    fully: bool = False
    wound: int | None = None


class Fatigue(CharacterEvent, frozen=True):
    kind = "fatigue"
    level: int


class Roll(CharacterEvent, frozen=True):
    kind = "roll"
    dice: tuple[int, ...] | None = None
    rolled_by_ledger: bool = False
    successes: int | None = None
    tn: int | None = None
    purpose: str | None = None


class Set(CharacterEvent, frozen=True):
    kind = "set"
    endurance: int | None = None
    max_resistance: int | None = None
    protection: int | None = None
    drive: int | None = None


class Overrule(CharacterEvent, frozen=True):
    kind = "overrule"
    reason: str
    health: str | None = None
    resistance: int | None = None
    drive: int | None = None
    blood_lost: int | None = None
    alive: bool = False


class Die(CharacterEvent, frozen=True):
    kind = "die"


class Retire(CharacterEvent, frozen=True):
    kind = "retire"


class Return(CharacterEvent, frozen=True):
    kind = "return"


class Rename(CharacterEvent, frozen=True):
    kind = "rename"
    name: str


class Reveal(CharacterEvent, frozen=True):
    kind = "reveal"


class ClockEvent(StoryEvent, frozen=True):
    """Time passing for everyone on the table."""


class CombatStart(ClockEvent, frozen=True):
    kind = "combat-start"
    name: str | None = None


class CombatEnd(ClockEvent, frozen=True):
    kind = "combat-end"


class Round(ClockEvent, frozen=True):
    kind = "round"


class Bleed(ClockEvent, frozen=True):
    kind = "bleed"


class SessionStart(StoryEvent, frozen=True):
    kind = "session-start"
    name: str | None = None


class SessionEnd(StoryEvent, frozen=True):
    kind = "session-end"


class Note(StoryEvent, frozen=True):
    kind = "note"
    text: str
    about: int | None = None
    secret: bool = False


class HouseRule(StoryEvent, frozen=True):
    kind = "rule"
    key: str
    value: str


class Correction(Event, frozen=True, kw_only=True):
    reason: str | None = None


class Undo(Correction, frozen=True):
    kind = "undo"
    events: tuple[int, ...]


class Redo(Correction, frozen=True):
    kind = "redo"
    events: tuple[int, ...]


class Amend(Correction, frozen=True):
    """`fields` holds only what changes; a null removes that field."""

    kind = "amend"
    event: int
    fields: dict[str, Any]


def _kinds(base: type[Event]) -> dict[str, type[Event]]:
    found = {base.kind: base} if "kind" in vars(base) else {}
    for subclass in base.__subclasses__():
        found |= _kinds(subclass)
    return found


KINDS = _kinds(Event)
CORRECTIONS = frozenset(_kinds(Correction))
TURNS = (Undo.kind, Redo.kind)
"""The corrections that no undo or redo may name."""
DECODERS: dict[str, Callable[[str], Any]] = {
    kind: msgspec.json.Decoder(cls).decode for kind, cls in KINDS.items()
}
_encode = msgspec.json.Encoder().encode


def encode(value: object) -> str:
    return _encode(value).decode()


def fields_of(event: Event) -> dict[str, Any]:
    """The fields that were given, as plain data."""
    fields: dict[str, Any] = msgspec.to_builtins(event)
    return fields


def required(cls: type[Event]) -> set[str]:
    """The fields that it can't do without."""
    return set(cls.__struct_fields__[: len(cls.__struct_fields__) - len(cls.__struct_defaults__)])


def subject(number: int, event: Event) -> int:
    """The id of the character whom an event concerns, or 0."""
    if isinstance(event, CharacterEvent):
        return event.character
    return number if isinstance(event, Add) else 0


def targets(correction: Event) -> tuple[int, ...]:
    """The numbers of the events that a correction names."""
    if isinstance(correction, Undo | Redo):
        return correction.events
    return (correction.event,) if isinstance(correction, Amend) else ()
