"""The kinds of event that every game shares. Kinds and field names are the stored format."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar

import msgspec

from ledger.fields import (
    NAME_LENGTH,
    EventNumber,
    Field,
    Name,
    Number,
    Someone,
    Switch,
    Text,
    declared,
)

VERSION = 1
"""The version of every kind of event so far."""

AS_PLAYER = "\u00a0(player)"
"""Ends the author of whatever a player records. The no-break space is in no other author."""

Throw = Callable[[int, int], tuple[int, ...]]
"""Rolls so many dice of so many sides."""

Remark = Annotated[str | None, Text("A note on the event.", public=True, open=True)]
Title = Annotated[str | None, Text("Its name.", NAME_LENGTH)]
By = Annotated[
    int | None,
    Someone(
        "Who did it.",
        short="-b",
        public=True,
        open=True,
        columns=("attacker", "source", "from", "dealt by", "hit by"),
    ),
]


class Event(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    kind: ClassVar[str]
    book: ClassVar[str | None] = None
    """The rulebook that it belongs to, in a game that may play several."""
    example: ClassVar[str] = ""
    """With one, the kind has a command of its name, whose help is the class's docstring."""
    aliases: ClassVar[tuple[str, ...]] = ()
    """Other names of that command."""
    actions: ClassVar[tuple[str, ...] | None] = None
    """It can be imported, as an action of its name or of these others."""
    exclusive: ClassVar[Sequence[tuple[str, str]]] = ()
    """Pairs of fields that don't go together. Amending one in removes the other."""
    one_of: ClassVar[Sequence[str]] = ()
    """At least one of these fields must be given."""
    extras: ClassVar[Mapping[str, Field]] = {}
    """Options that are not stored, which `prepare` turns into fields."""
    private: ClassVar[bool] = False
    """For a non-player character, even the notes and reasons on it are secret."""

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        """The fields for some options. `old` is the event, if it is being amended."""
        return given


class StoryEvent(Event, frozen=True):
    """Something that happened in the game, and so has a place in the story."""


class Noted(StoryEvent, frozen=True, kw_only=True):
    note: Remark = None


class Init(Noted, frozen=True):
    kind = "init"
    id: str
    name: Annotated[str, Name()]
    game: str
    rules: dict[str, str]
    rules_version: int
    hash_version: int
    package: Annotated[str | None, Name()] = None
    """What to install, for a game that doesn't come with the ledger."""


class _Named(StoryEvent, frozen=True):
    name: Annotated[str, Name("Their name.", public=True)]


class Add(_Named, frozen=True, kw_only=True):
    """Each game adds its sheet to this. The character's id is this event's number."""

    kind, actions, private = "add", (), True
    npc: Annotated[
        bool, Switch("A non-player character: players see no numbers.", columns=("non player",))
    ] = False
    extra: Annotated[bool, Switch(fixed=True)] = False
    hidden: Annotated[bool, Switch("Absent from the players' view until revealed.", columns=())] = (
        False
    )
    initiative: Annotated[int | None, Number("Their place in the turn order.")] = None
    # Not from Noted, which would store it ahead of those above.
    note: Remark = None

    @property
    def non_player(self) -> bool:
        return self.npc or self.extra or self.hidden

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        # Being hidden made them non-player. Coming into sight mustn't put their numbers on show.
        if old and old.hidden and given.get("hidden", True) is None and not (old.npc or old.extra):
            return {"npc": True} | given
        return given


class CharacterEvent(Noted, frozen=True):
    character: Annotated[int, Someone("Whom it happened to.", flag="--target", public=True)]

    several: ClassVar[bool] = False
    """Its command takes several names."""
    everyone: ClassVar[str] = ""
    """The help of its `--all`, if it has one."""
    everyone_needs: ClassVar[str] = ""
    """A field without which its `--all` makes no sense."""
    player: ClassVar[str] = ""
    """Players may record it, if this field names a character whom they play."""
    ruling: ClassVar[str] = ""
    """What to call it, if it is the GM's word on a state that a correction may change."""


class Die(CharacterEvent, frozen=True):
    """Record a death."""

    kind, example, ruling, actions = "die", "die john", "death", ("death", "died")


class Retire(CharacterEvent, frozen=True):
    """Take characters off the table. Their history stays."""

    kind, example, several, actions = "retire", "retire john", True, ()


class Return(CharacterEvent, frozen=True):
    """Bring a retired character back."""

    kind, example, actions = "return", "return boris", ()


class Rename(CharacterEvent, frozen=True):
    kind = "rename"
    name: Annotated[str, Name("Their new name.", public=True)]


class Hide(CharacterEvent, frozen=True):
    """Take characters out of the players' sight from now on, until they are revealed."""

    kind, example, several = "hide", "hide sniper", True


class Reveal(CharacterEvent, frozen=True):
    """Let the players see a hidden character, and all that they did while hidden."""

    kind, example = "reveal", "reveal sniper"


class Initiative(CharacterEvent, frozen=True):
    """Set the turn order: highest first, and on a tie whoever joined first."""

    kind, example = "initiative", "initiative john 14 t1 9"
    initiative: Annotated[int, Number("It lasts until changed.", bare=True)]


class Turn(CharacterEvent, frozen=True):
    """It changes no state, so nothing can strand it."""

    kind = "turn"


_USUAL: dict[str, Any] = {
    "choices": ("prone", "stunned", "surrendered"),
    "public": True,
    "metavar": "CONDITION",
}


class Condition(CharacterEvent, frozen=True):
    """Mark characters as prone, or anything else. It changes no numbers."""

    kind, example, several = "condition", "condition john --is prone --rounds 2", True
    one_of, exclusive = ("condition", "off"), (("condition", "off"), ("rounds", "off"))
    condition: Annotated[
        str | None, Text("What they now are.", NAME_LENGTH, flag="--is", **_USUAL)
    ] = None
    rounds: Annotated[
        int | None, Number("It ends at this many rounds from now.", 1, public=True)
    ] = None
    off: Annotated[str | None, Text("What they no longer are.", NAME_LENGTH, **_USUAL)] = None


class ClockEvent(Noted, frozen=True):
    """Time passing for everyone on the table."""


class CombatStart(ClockEvent, frozen=True):
    kind, actions = "combat-start", ()
    name: Title = None


class CombatEnd(ClockEvent, frozen=True):
    kind, actions = "combat-end", ()


class Round(ClockEvent, frozen=True):
    """Start the next round, which is also called a tempo or a page."""

    kind, example, aliases, actions = "round", "round", ("tempo", "page"), ("tempo",)


class SessionStart(Noted, frozen=True):
    kind, actions = "session-start", ()
    name: Title = None


class SessionEnd(Noted, frozen=True):
    kind, actions = "session-end", ()


class Note(Noted, frozen=True):
    kind, actions = "note", ()
    text: Annotated[str, Text("A note's text.", label="the note")]
    about: Annotated[
        int | None, EventNumber("The event that it stands beside in an audit.", open=True)
    ] = None
    secret: Annotated[bool, Switch("Absent from the players' view.")] = False


class HouseRule(Noted, frozen=True):
    kind = "rule"
    key: Annotated[str, Text(fixed=True)]
    value: Annotated[str, Text("A house rule's value.", metavar="VALUE", bare=True)]


class Aside(Event, frozen=True):
    """On the record, but no part of the story. These apply in log order, and can be undone."""


class Seat(Aside, frozen=True):
    """Whom a player plays from now on: nobody, if `characters` is empty."""

    kind = "seat"
    player: Annotated[str, Name(longest=80)]
    characters: Annotated[tuple[int, ...], Someone(many=True)] = ()


class Dispute(Aside, frozen=True):
    kind = "dispute"
    about: Annotated[int, EventNumber()]
    text: Annotated[str, Text(label="the objection")]


class Settle(Aside, frozen=True):
    """The GM's ruling. It is `about` a dispute."""

    kind = "settle"
    about: Annotated[int, EventNumber()]
    text: Annotated[str, Text(label="the ruling")]


Reason = Annotated[str | None, Text("Why, for the audit.", open=True)]
Events = Annotated[tuple[int, ...], EventNumber(many=True)]


class Correction(Event, frozen=True, kw_only=True):
    reason: Reason = None


class Undo(Correction, frozen=True):
    """`already` are those in its ranges that were undone before, for `redo` to leave out too."""

    kind = "undo"
    events: Events
    already: Events = ()


class Redo(Correction, frozen=True):
    kind = "redo"
    events: Events


class Amend(Correction, frozen=True):
    """`fields` holds only what changes; a null removes that field."""

    kind = "amend"
    event: Annotated[int, EventNumber()]
    fields: dict[str, Any]


Beside = Annotated[int | None, EventNumber()]


class Move(Correction, frozen=True):
    """`events` are in story order, and `played` is their new neighbour's date."""

    kind = "move"
    events: Events
    played: str
    before: Beside = None
    after: Beside = None


class Unite(Correction, frozen=True):
    """`events` are all that ever named the duplicate. With `played`, `into` joins in its place."""

    kind = "unite"
    duplicate: Annotated[int, Someone()]
    into: Annotated[int, Someone()]
    events: Events
    played: str | None = None


class Merge(Correction, frozen=True):
    """Another copy's `records` after the `fork`, exactly as they were, with our number for each.

    Those that were new follow it. A merge that came in by a merge keeps only their numbers.
    If it is `rebased`, the records are the merging copy's own, added to the other copy's log.
    """

    kind = "merge"
    fork: int
    numbers: Events
    records: tuple[dict[str, Any], ...] = ()
    before: Beside = None
    rebased: bool = False


KINDS: dict[str, type[Event]] = {
    cls.kind: cls
    for cls in list(globals().values())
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
    return {(kind, VERSION): msgspec.json.Decoder(cls).decode for kind, cls in kinds.items()}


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
    """The id of the character whom an event concerns, or 0."""
    if isinstance(event, CharacterEvent):
        return event.character
    return number if isinstance(event, Add) else 0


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
    return (correction.event,) if isinstance(correction, Amend) else ()
