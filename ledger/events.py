"""The kinds of event that every game shares. Kinds and field names are the stored format."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Annotated, Any, ClassVar

import msgspec

from ledger.fields import (
    NAME_LENGTH,
    OUT,
    Choice,
    EventNumber,
    Field,
    Name,
    Number,
    Score,
    Someone,
    Switch,
    Text,
    declared,
)
from ledger.text import normalise, tidy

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
    unseen: ClassVar[bool] = False
    """For a non-player character, the players don't see it at all."""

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


REFILLS = TURN, COMBAT, SHORT_REST, REST = "turn", "combat", "short-rest", "rest"


class SheetCounter(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    label: str
    max: int
    refill: str | None = None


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
    initiative: Annotated[int | float | None, Score("Their place in the turn order.")] = None
    sheet_counters: tuple[SheetCounter, ...] = ()
    """Those of the sheet that they were copied from."""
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
    """Bring retired characters back."""

    kind, example, several, actions = "return", "return boris", True, ()
    missed_end: Annotated[bool, Switch(fixed=True, public=True)] = False
    """A combat ended while they were away, and does so for them now."""


class Rename(CharacterEvent, frozen=True):
    kind = "rename"
    name: Annotated[str, Name("Their new name.", public=True)]


class Hide(CharacterEvent, frozen=True):
    """Take characters out of the players' sight from now on, until they are revealed."""

    kind, example, several = "hide", "hide sniper", True


class Reveal(CharacterEvent, frozen=True):
    """Let the players see hidden characters, and all that they did while hidden."""

    kind, example, several = "reveal", "reveal sniper", True


class Initiative(CharacterEvent, frozen=True):
    """Set the turn order: highest first, and on a tie whoever joined first."""

    kind, example = "initiative", "initiative john 14 t1 9"
    one_of, exclusive = ("initiative", "out"), (("initiative", "out"),)
    initiative: Annotated[int | float | None, Score("It lasts for the combat.", bare=True)] = None
    out: Annotated[bool, Switch("They get no turns in this fight.", public=True)] = False

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        return (
            given | {"initiative": None, "out": True} if given.get("initiative") == OUT else given
        )


_USUAL: dict[str, Any] = {
    "choices": ("prone", "stunned", "surrendered"),
    "public": True,
    "metavar": "CONDITION",
}
TIMINGS = ("rounds", "until", "through")


class Condition(CharacterEvent, frozen=True):
    """Mark characters as prone, or anything else."""

    kind, example, several = "condition", "condition john --is prone --rounds 2", True
    one_of = ("condition", "off")
    exclusive = (("condition", "off"), *combinations((*TIMINGS, "off"), 2))
    condition: Annotated[
        str | None, Text("What they now are.", NAME_LENGTH, flag="--is", **_USUAL)
    ] = None
    rounds: Annotated[int | None, Number("It ends this many rounds from now.", 1, public=True)] = (
        None
    )
    off: Annotated[str | None, Text("What they no longer are.", NAME_LENGTH, **_USUAL)] = None
    until: Annotated[int | None, Someone("It ends as their next turn starts.", public=True)] = None
    through: Annotated[int | None, Someone("It ends as their next turn ends.", public=True)] = None
    secret: Annotated[bool, Switch("Absent from the players' view.")] = False
    turn: Annotated[int | None, Someone(fixed=True)] = None
    """With `rounds`: whose turn it was given in."""
    acted: Annotated[bool, Switch(fixed=True)] = False
    """With `until` or `through`: that character has had their turn in this round."""

    @property
    def name_key(self) -> str:
        """The name that it gives or takes off, as such names are compared."""
        return normalise(tidy(self.condition or self.off or ""))


_LABEL: dict[str, Any] = {"metavar": "LABEL", "open": True}
Label = Annotated[str, Name("The counter.", flag="--is", **_LABEL)]


class Counter(CharacterEvent, frozen=True):
    """Keep count of bullets, spell slots or anything else. It starts full."""

    kind, example, several = "counter", "counter john --is bullets --max 6", True
    private = unseen = True
    one_of, exclusive = ("label", "off"), (("label", "off"), ("max", "off"), ("refill", "off"))
    label: Annotated[str | None, Name("What is counted.", flag="--is", metavar="LABEL")] = None
    max: Annotated[int | None, Number("How many it holds.", 1)] = None
    refill: Annotated[str | None, Choice("When it fills up again.", choices=REFILLS)] = None
    off: Annotated[str | None, Name("The counter to remove.", metavar="LABEL")] = None


class Spend(CharacterEvent, frozen=True):
    kind, player = "spend", "character"
    private = unseen = True
    label: Label
    units: Annotated[int, Number("How many.", 1, label="number", bare=True, open=True)] = 1


class Regain(CharacterEvent, frozen=True):
    kind = "regain"
    private = unseen = True
    label: Label
    units: Annotated[int | None, Number("How many.", 1, label="number", bare=True)] = None
    """None is all."""


class ClockEvent(Noted, frozen=True):
    """Time passing for everyone on the table."""


class Turn(ClockEvent, frozen=True):
    """Anyone's condition may end with it, so it is time passing, and nothing can strand it."""

    kind = "turn"
    character: Annotated[int, Someone("Whose turn it is.", flag="--target", public=True)]


Clears = Annotated[bool, Switch(fixed=True)]
"""It ends a combat's initiatives and timed conditions, as none did before format 3."""


class CombatStart(ClockEvent, frozen=True):
    kind, actions = "combat-start", ()
    name: Title = None
    clears: Clears = False


class CombatEnd(ClockEvent, frozen=True):
    kind, actions = "combat-end", ()
    clears: Clears = False

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        return given if old else given | {"clears": True}


class Round(ClockEvent, frozen=True):
    """Start the next round, which is also called a tempo or a page."""

    kind, example, aliases, actions = "round", "round", ("tempo", "page"), ("tempo",)


MINUTES = {"minutes": 1, "hours": 60, "days": 24 * 60, "weeks": 7 * 24 * 60}


class Pass(ClockEvent, frozen=True):
    """Alone among the clock events, it reaches the retired."""

    kind = "pass"
    length: Annotated[int, Number("How long.", 1, bare=True)]
    unit: Annotated[str, Choice("Of what.", choices=tuple(MINUTES))]
    heal: Annotated[int | None, Number("Heal everyone this much.", 1, adds=True)] = None
    rest: Annotated[bool, Switch("Then everyone rests.")] = False

    @property
    def minutes(self) -> int:
        return self.length * MINUTES[self.unit]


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


class Foe(Aside, frozen=True):
    """A line of the bestiary, or with `encounter` of that. With no `sheet`, it removes the lines
    of that name, or all of the encounter's. No game can give a kind a name with a dot."""

    kind = "prepare.foe"
    name: Annotated[str | None, Name()] = None
    encounter: Annotated[str | None, Name(label="title")] = None
    sheet: dict[str, Any] | None = None
    """Fields of an `add`."""
    like: Annotated[str | None, Name()] = None
    """The bestiary's entry that an encounter's sheet came from, and follows while there is one."""
    options: dict[str, Any] = {}
    """An encounter's further fields of an `add`, which override the sheet."""
    count: Annotated[int | None, Number("", 1, 500)] = None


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


def about(number: int, event: Event) -> int:
    """The same for reports, in which a turn is its character's."""
    return event.character if isinstance(event, Turn) else subject(number, event)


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
