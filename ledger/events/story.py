"""The shared kinds that have a place in the story."""

from itertools import combinations
from typing import Annotated, Any

import msgspec

from ledger.dice import Throw
from ledger.events.base import (
    CharacterEvent,
    ClockEvent,
    Noted,
    OldRules,
    Remark,
    Rolled,
    StoryEvent,
    Title,
)
from ledger.fields import (
    MINUTES,
    NAME_LENGTH,
    OUT,
    Amount,
    Choice,
    Duration,
    EventNumber,
    Name,
    Number,
    Score,
    Someone,
    Switch,
    Text,
)
from ledger.text import normalise, tidy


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
    initiative: Annotated[
        int | float | None, Score("Their place in the turn order.", roster=("init",))
    ] = None
    owner: Annotated[int | None, Someone("Whose summon or companion they are.", public=True)] = None
    sheet_counters: tuple[SheetCounter, ...] = ()
    """Those of the sheet that they were copied from."""
    thrown: Rolled = None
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


SHEET_CHANGES = ("set", "level-up")
"""The kinds by which a game changes a sheet after `add`."""


class Die(CharacterEvent, frozen=True):
    """Record a death."""

    kind, example, ruling, actions = "die", "die john", "death", ("death", "died")
    stored_version = 2
    old_rules: OldRules = False


class Retire(CharacterEvent, frozen=True):
    """Take characters off the table. Their history stays."""

    kind, example, several, actions = "retire", "retire john", True, ()


class Return(CharacterEvent, frozen=True):
    """Bring retired characters back."""

    kind, example, several, actions = "return", "return boris", True, ()
    missed_end: Annotated[bool, Switch(fixed=True, public=True)] = False
    """A combat ended by the old rules while they were away, and does so for them now."""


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

    kind, example, player = "initiative", "initiative john 14 t1 9", "character"
    one_of, exclusive = ("initiative", "out"), (("initiative", "out"),)
    initiative: Annotated[
        int | float | None, Score("It lasts for the combat.", bare=True, each=True)
    ] = None
    out: Annotated[bool, Switch("They get no turns in this fight.", public=True)] = False
    thrown: Rolled = None

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        return (
            given | {"initiative": None, "out": True} if given.get("initiative") == OUT else given
        )


_SEEN: dict[str, Any] = {"public": True, "open": True}
_USUAL = {"choices": ("prone", "stunned", "surrendered"), "metavar": "CONDITION", **_SEEN}
TIMINGS = ("rounds", "lasts", "until", "through")


class Condition(CharacterEvent, frozen=True):
    """Mark characters as prone, or anything else."""

    kind, example, several = "condition", "condition john --is prone --rounds 2", True
    one_of, player, stored_version = ("condition", "off"), "character", 2
    exclusive = (("condition", "off"), *combinations((*TIMINGS, "off"), 2))
    condition: Annotated[
        str | None,
        Text("What they now are.", NAME_LENGTH, flag="--is", **_USUAL, caption="Condition"),
    ] = None
    rounds: Annotated[int | None, Number("It ends this many rounds from now.", 1, **_SEEN)] = None
    off: Annotated[
        str | None,
        Text("What they no longer are.", NAME_LENGTH, **_USUAL, caption="Condition to take off"),
    ] = None
    until: Annotated[
        int | None,
        Someone("It ends as their next turn starts.", **_SEEN, caption="Until the turn of"),
    ] = None
    through: Annotated[
        int | None,
        Someone("It ends as their next turn ends.", **_SEEN, caption="Through the turn of"),
    ] = None
    secret: Annotated[bool, Switch("Absent from the players' view.")] = False
    lasts: Annotated[
        str | None, Duration('It ends after this long, as "8 hours".', metavar="TIME", **_SEEN)
    ] = None
    turn: Annotated[int | None, Someone(fixed=True)] = None
    """Whose turn it was given in. Like `acted`, it is filled in as the event is played, and was
    stored only under the old rules."""
    acted: Annotated[bool, Switch(fixed=True)] = False
    """With `until` or `through`: that character has had their turn in this round."""
    by_player: Annotated[bool, Switch(fixed=True)] = False
    """It leaves a secret condition of the same name alone."""
    old_rules: OldRules = False

    @property
    def holder(self) -> int | None:
        """Whose concentration holds it up, in a game whose conditions have `held_by`."""
        return getattr(self, "held_by", None)

    @property
    def duration(self) -> int | None:
        """In rounds."""
        return Duration.in_rounds(self.lasts) if self.lasts else self.rounds

    @property
    def name_key(self) -> str:
        """The name that it gives or takes off, as such names are compared."""
        return normalise(tidy(self.condition or self.off or ""))


_LABEL: dict[str, Any] = {"metavar": "LABEL", "open": True}
Label = Annotated[str, Name("The counter.", flag="--is", **_LABEL)]


class Counter(CharacterEvent, frozen=True):
    """Keep count of bullets, spell slots or anything else. Given again, it keeps what is spent."""

    kind, example, several = "counter", "counter john --is bullets --max 6", True
    private = unseen = True
    stored_version = 2
    one_of, exclusive = ("label", "off"), (("label", "off"), ("max", "off"), ("refill", "off"))
    label: Annotated[
        str | None, Name("What is counted.", flag="--is", metavar="LABEL", caption="Counter's name")
    ] = None
    max: Annotated[int | None, Number("How many it holds.", 1, caption="Maximum")] = None
    refill: Annotated[str | None, Choice("When it fills up again.", choices=REFILLS)] = None
    off: Annotated[
        str | None, Name("The counter to remove.", metavar="LABEL", caption="Counter to remove")
    ] = None
    old_rules: OldRules = False


class Spend(CharacterEvent, frozen=True):
    kind, player = "spend", "character"
    private = unseen = True
    label: Label
    units: Annotated[int, Number("How many.", 1, label="number", bare=True, open=True)] = 1


class Regain(CharacterEvent, frozen=True):
    kind, player = "regain", "character"
    private = unseen = True
    label: Label
    units: Annotated[int | None, Amount("How many.", 1, label="number", bare=True, open=True)] = (
        None
    )
    """None is all."""
    thrown: Rolled = None


class Turn(ClockEvent, frozen=True):
    """Anyone's condition may end with it, so it is time passing, and nothing can strand it."""

    kind, stored_version = "turn", 2
    character: Annotated[int, Someone("Whose turn it is.", flag="--target", public=True)]
    old_rules: OldRules = False


Clears = Annotated[bool, Switch(fixed=True)]
"""It ends a combat's initiatives and short conditions. It is filled in as the event is played, and
was stored only in format 3."""


class CombatStart(ClockEvent, frozen=True):
    kind, actions, stored_version = "combat-start", (), 2
    name: Title = None
    shown_as: Annotated[
        str | None,
        Text(
            "The name that the players see.",
            NAME_LENGTH,
            flag="--as",
            caption="Name for the players",
        ),
    ] = None
    clears: Clears = False
    old_rules: OldRules = False


class CombatEnd(ClockEvent, frozen=True):
    kind, actions, stored_version = "combat-end", (), 2
    clears: Clears = False
    old_rules: OldRules = False


class Round(ClockEvent, frozen=True):
    """Start the next round, which is also called a tempo or a page."""

    kind, example, aliases, actions = "round", "round", ("tempo", "page"), ("tempo",)
    stored_version = 2
    old_rules: OldRules = False


class Pass(ClockEvent, frozen=True):
    """Alone among the clock events, it heals and rests the retired."""

    kind, stored_version = "pass", 2
    length: Annotated[int, Number("How long.", 1, bare=True)]
    unit: Annotated[str, Choice("Of what.", choices=tuple(MINUTES))]
    heal: Annotated[int | None, Amount("Heal everyone this much.", 1, adds=True)] = None
    rest: Annotated[bool, Switch("Then everyone rests.")] = False
    thrown: Rolled = None
    old_rules: OldRules = False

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
        int | None,
        EventNumber(
            "The event that it stands beside in an audit.", open=True, caption="About event"
        ),
    ] = None
    secret: Annotated[bool, Switch("Absent from the players' view.")] = False


class HouseRule(Noted, frozen=True):
    kind = "rule"
    key: Annotated[str, Text(fixed=True)]
    value: Annotated[str, Text("A house rule's value.", metavar="VALUE", bare=True, also=(int,))]


Timing = Turn | Round | CombatStart | CombatEnd | Pass
"""The clock events that move conditions and counters on."""
