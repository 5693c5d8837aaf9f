"""What can be recorded in this game. Kinds and field names are the stored format."""

from collections.abc import Iterable
from itertools import product
from typing import Annotated, Any

from ledger import dice, games
from ledger.fields import not_together
from ledger.games import (
    Among,
    Amount,
    By,
    CharacterEvent,
    Choice,
    Choices,
    Number,
    Rolled,
    Switch,
    Text,
    Throw,
)
from ledger.games.fifth_edition.parts import TYPES, Part, Parts
from ledger.text import normalise

CONCENTRATING = "concentrating"
_SEEN: dict[str, Any] = {"public": True, "open": True}
_HP: dict[str, Any] = {
    "low": 1,
    "label": "hit point maximum",
    "track": "max_hp",
    "columns": ("max hp", "hit points", "hp max", "maximum hp", "max hit points"),
}


def _types(help: str, *columns: str) -> Choices:
    roster, every = tuple(f"damage {word}" for word in columns), (*TYPES, "all")
    return Choices(help, metavar="TYPE,…", choices=every, columns=columns, roster=roster, open=True)


Types = tuple[str, ...] | None
Resist = Annotated[Types, _types("Every type that is halved.", "resistance", "resistances")]
Vulnerable = Annotated[Types, _types("Every type that is doubled.", "vulnerabilities")]
Immune = Annotated[Types, _types("Every type that does nothing.", "immunities")]
ArmourClass = Annotated[
    int | None, Number("Armour Class.", high=99, label="AC", roster=("armour class", "armor class"))
]
InitiativeBonus = Annotated[
    int | None,
    Number(
        "Added to an initiative roll.",
        -99,
        99,
        adds=True,
        roster=("init bonus", "initiative modifier"),
    ),
]


class Add(games.Add, frozen=True):
    example = "add Ada --hp 24 --resist fire"
    hp: Annotated[int | None, Number("The hit point maximum.", needed=True, **_HP)] = None
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ac: ArmourClass = None
    initiative_bonus: InitiativeBonus = None


class Set(CharacterEvent, frozen=True):
    """Change a sheet from now on. To mend a mistyped one, amend their joining."""

    kind, example, actions, private = "set", "set ada --hp 31 --resist none", (), True
    one_of = ("hp", "resist", "vulnerable", "immune", "ac", "initiative_bonus")
    hp: Annotated[int | None, Number("The hit point maximum.", **_HP)] = None
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ac: ArmourClass = None
    initiative_bonus: InitiativeBonus = None


class Condition(games.Condition, frozen=True):
    """Mark characters as prone, or anything else."""

    exclusive = (*games.Condition.exclusive, *product(("resist", "vulnerable", "immune"), ["off"]))
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ends_at_zero: Annotated[bool, Switch(fixed=True)] = False
    """Before format 3, `concentrating` didn't."""

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        if normalise(str(given.get("condition"))).strip() == CONCENTRATING:
            return given | {"ends_at_zero": True}
        renamed = old and old.ends_at_zero and given.keys() & {"condition", "off"}
        return given | {"ends_at_zero": None} if renamed else given


class Hit(CharacterEvent, frozen=True):
    """Record damage to one character or several."""

    kind, example, player = "hit", "hit ada 9 --type fire --half", "character"
    actions = ("damage",)
    extras = {
        "saved": Among("They made their save, and take half.", sets="half", sign="½", open=True)
    }
    damage: Annotated[int, Amount("The damage as rolled.", bare=True, adds=True, **_SEEN)]
    by: By = None
    type: Annotated[
        str | None, Choice("The damage type.", choices=TYPES, columns=("damage type",), **_SEEN)
    ] = None
    half: Annotated[bool, Switch("Halve it, as after a saving throw.", columns=(), **_SEEN)] = False
    critical: Annotated[
        bool, Switch("At 0 hit points, it is two failed saves.", columns=("crit",), **_SEEN)
    ] = False
    weapon: games.With = None
    plus: Annotated[
        tuple[Part, ...],
        Parts(
            'More damage of another type, as "8 poison".', metavar='"N TYPE"', many=True, **_SEEN
        ),
    ] = ()
    ignore_resistance: Annotated[
        bool, Switch("Resistance and vulnerability don't count.", **_SEEN)
    ] = False
    knock_out: Annotated[
        bool, Switch("Whoever it would drop is left unconscious at 1 hit point.", **_SEEN)
    ] = False
    thrown: Rolled = None

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        if "plus" in given:
            dice.check_count(_dice_in(given.get("thrown"), given["plus"] or ()))
        return given

    @property
    def has_ledger_dice(self) -> bool:
        return bool(_dice_in(self.thrown, self.plus))


def _dice_in(thrown: object, parts: Iterable[object]) -> int:
    every = (thrown, *(getattr(part, "thrown", None) for part in parts))
    return sum(len(getattr(one, "faces", ())) for one in every)


class Roll(games.Roll, frozen=True):
    """Record an attack, a saving throw or a check: its total, or dice for the ledger to roll."""

    kind, example, player = "roll", "roll ada 1d20+5 --against bram", "character"
    exclusive, on_target = (("vs", "against"),), True
    total: Annotated[int, Amount("The total.", -99, 999, bare=True, each=True, open=True)]
    purpose: Annotated[str | None, Text("What it is for.", flag="--for", **_SEEN)] = None
    vs: Annotated[int | None, Number("The number to reach.", high=99, label="DC", open=True)] = None
    natural: Annotated[
        int | None, Number("What the d20 showed, if it was rolled at the table.", 1, 20, open=True)
    ] = None
    thrown: Rolled = None

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        thrown = given.get("thrown", old and "total" not in given and old.thrown)
        if getattr(thrown, "faces", None) and given.get("natural"):
            raise not_together("--natural", "the ledger's dice")
        return given | {"natural": None} if old and old.natural and "thrown" in given else given

    @property
    def d20(self) -> int | None:
        """The face of the one d20 that counts, if that is known."""
        terms = dice.kept(self.thrown.formula, self.thrown.faces) if self.thrown else ()
        faces = [face for term, some in terms if term.dice and term.size == 20 for face in some]
        return faces[0] if len(faces) == 1 else self.natural


class Drain(CharacterEvent, frozen=True):
    """Lower the hit point maximum until a long rest. At 0 they die."""

    kind, example = "drain", "drain ada 5"
    points: Annotated[int, Amount("By how much.", label="drain", bare=True, adds=True)]
    by: By = None
    thrown: Rolled = None


class Save(CharacterEvent, frozen=True):
    """Record a death save."""

    kind, example, player, actions = "save", "save ada 14", "character", ("death-save",)
    form_title = "Death save"
    d20: Annotated[int, Amount("What the d20 showed.", 1, 20, bare=True, each=True, open=True)]
    thrown: Rolled = None


class Heal(CharacterEvent, frozen=True):
    """Give hit points back, which wakes someone at 0."""

    kind, example, player, actions = "heal", "heal ada 5", "character", ("healing",)
    points: Annotated[int, Amount("The hit points.", label="healing", bare=True, adds=True)]
    by: By = None
    thrown: Rolled = None


class Temp(CharacterEvent, frozen=True):
    """Give temporary hit points. The higher of the old and the new is kept."""

    kind, example, player, actions = "temp", "temp ada 5", "character", ()
    points: Annotated[int, Amount("How many.", label="temporary hit points", bare=True)]
    replace: Annotated[
        bool, Switch("Keep the new, even if they are fewer.", columns=(), open=True)
    ] = False
    thrown: Rolled = None


class Bandage(CharacterEvent, frozen=True):
    """Make someone at 0 hit points stable, or wake someone who was knocked out."""

    kind, example, player, actions = "bandage", "bandage ada --by bram", "by", ()
    form_title = "Stabilise"
    by: By = None


class Rest(CharacterEvent, frozen=True):
    """Take a long rest: full hit points, and no temporary ones."""

    kind, example, several, actions = "rest", "rest --all", True, ()
    form_title, quick = "Long rest", False
    everyone = "Everyone on the table who can."
    short: Annotated[
        bool, Switch("A short rest, which only refills its counters.", public=True)
    ] = False


class Overrule(CharacterEvent, frozen=True):
    """Set a character's state outright, as a ruling."""

    kind, example = "overrule", 'overrule ada --alive --hp 1 --reason "raised"'
    ruling, private, one_of = "overruling", True, ("hp", "alive")
    reason: Annotated[str, Text("Why, for the audit.", label="the reason")]
    hp: Annotated[int | None, Number("Hit points, held to the maximum.", label="HP")] = None
    alive: Annotated[bool, Switch("Lift a death.")] = False
