"""The shared kinds by name, their encoding, and whom or what an event names."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger.events import placeless, story
from ledger.events.base import (
    CharacterEvent,
    Event,
    Roll,
    StoryEvent,
)
from ledger.events.placeless import Amend, Correction, Move, Redo, Undo, Unite
from ledger.events.story import Add, Init, Rename, Retire, Return, Turn
from ledger.fields import (
    Someone,
    declared,
)

KINDS: dict[str, type[Event]] = {
    cls.kind: cls
    for cls in (*vars(story).values(), *vars(placeless).values())
    if isinstance(cls, type) and issubclass(cls, Event) and "kind" in vars(cls)
}
"""The shared kinds. `Game.events` has a game's own too."""
CORRECTIONS = frozenset(kind for kind, cls in KINDS.items() if issubclass(cls, Correction))
PLACELESS = frozenset(kind for kind, cls in KINDS.items() if not issubclass(cls, StoryEvent))
ASIDES = PLACELESS - CORRECTIONS
PRESENCE = (Add.kind, Rename.kind, Retire.kind, Return.kind)
"""The kinds that change who is on the table, or under what name."""
UNDO_REDO = (Undo.kind, Redo.kind)
"""The corrections that no undo or redo may name."""

Decoders = Mapping[tuple[str, int], Callable[[str], Any]]
"""By kind and version. An old version's decoder gives today's event."""


def decoders(kinds: Mapping[str, type[Event]]) -> Decoders:
    latest = {
        (kind, cls.stored_version): msgspec.json.Decoder(cls).decode for kind, cls in kinds.items()
    }
    earlier = {(kind, 1): partial(_by_old_rules, decode) for (kind, _), decode in latest.items()}
    return earlier | latest


def _by_old_rules(decode: Callable[[str], Any], body: str) -> Any:
    return replace(decode(body), old_rules=True)


DECODERS = decoders({kind: KINDS[kind] for kind in (Init.kind, *PLACELESS)})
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
    """The id of the character whose state an event is played on, or 0."""
    if isinstance(event, CharacterEvent):
        if isinstance(event, Roll) and event.on_target and event.against:
            return event.against
        return event.character
    return number if isinstance(event, Add) else 0


def about(number: int, event: Event) -> int:
    """The same for reports, in which a turn is its character's, and a roll its roller's."""
    return event.character if isinstance(event, Turn | Roll) else subject(number, event)


def characters_in(event: Event) -> dict[str, int]:
    """The id in each field of a story event that names a character."""
    naming = (name for name, field in declared(type(event)).items() if isinstance(field, Someone))
    return {name: id for name in naming if (id := getattr(event, name))}


def targets(correction: Event) -> tuple[int, ...]:
    """The numbers of the events that a correction names."""
    if isinstance(correction, Unite) and correction.played:
        return (*correction.events, correction.into)
    if isinstance(correction, Undo | Redo | Move | Unite):
        return correction.events
    return (correction.event, *correction.also) if isinstance(correction, Amend) else ()
