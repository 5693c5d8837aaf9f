"""What every event has, and the classes that a game's own kinds are made from."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

import msgspec

from ledger.dice import Throw, Thrown
from ledger.fields import NAME_LENGTH, Faces, Field, Someone, Switch, Text

AS_PLAYER = "\u00a0(player)"
"""Ends the author of whatever a player records. The no-break space is in no other author."""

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
With = Annotated[
    str | None,
    Text(
        "The weapon or spell.",
        NAME_LENGTH,
        flag="--with",
        public=True,
        open=True,
        caption="Weapon or spell",
    ),
]
Reaction = Annotated[
    bool, Switch("A reaction, such as an opportunity attack.", public=True, open=True)
]
Rolled = Annotated[Thrown | None, Faces(fixed=True, public=True)]
OldRules = Annotated[bool, Switch(fixed=True)]
"""The event was stored before format 4 changed its rule, and still plays as it did then."""


class Event(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    kind: ClassVar[str]
    stored_version: ClassVar[int] = 1
    """A kind whose rule has changed is at version 2, and has a field `old_rules: OldRules`."""
    book: ClassVar[str | None] = None
    """The rulebook that it belongs to, in a game that may play several."""
    example: ClassVar[str] = ""
    """With one, the kind has a command of its name, whose help is the class's docstring."""
    quick: ClassVar[bool] = True
    """If a name is all that it needs, one tap records it, unconfirmed."""
    form_title: ClassVar[str] = ""
    """What its button and its form are called, if not by the kind."""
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
    ruling: ClassVar[str] = ""
    """What to call it, if it is the GM's word on a state that a correction may change."""
    on_target: ClassVar[bool] = False
    """For an attack roll: its result depends on its target, so its rule gets their state."""

    @classmethod
    def to_roll(cls, given: dict[str, Any], old: Any) -> dict[str, Any]:
        """The options as they are to be rolled, while each amount is still as it was typed."""
        return given

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        """The fields for some options. `old` is the event, if it is being amended."""
        return given

    @property
    def has_ledger_dice(self) -> bool:
        thrown = getattr(self, "thrown", None)
        return bool(getattr(self, "rolled_by_ledger", False) or (thrown and thrown.faces))


class StoryEvent(Event, frozen=True):
    """Something that happened in the game, and so has a place in the story."""


class Noted(StoryEvent, frozen=True, kw_only=True):
    note: Remark = None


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


class Roll(CharacterEvent, frozen=True, kw_only=True):
    """Each game that has rolls adds its dice to this, and gives it the kind `roll`."""

    against: Annotated[int | None, Someone("Whom it attacks.", public=True, open=True)] = None


class ClockEvent(Noted, frozen=True):
    """Time passing for everyone on the table."""
