"""What can be recorded in this game. Kinds and field names are the stored format."""

from itertools import product
from typing import Annotated, Any

from ledger import games
from ledger.games import By, CharacterEvent, Choice, Choices, Number, Switch, Text, Throw
from ledger.text import normalise

TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)
CONCENTRATING = "concentrating"
_SEEN: dict[str, Any] = {"public": True, "open": True}
_HP: dict[str, Any] = {
    "low": 1,
    "label": "hit point maximum",
    "track": "max_hp",
    "columns": ("max hp", "hit points"),
}


def _types(help: str, *columns: str) -> Choices:
    return Choices(help, metavar="TYPE,…", choices=(*TYPES, "all"), columns=columns)


Types = tuple[str, ...] | None
Resist = Annotated[Types, _types("Damage types that are halved.", "resistance", "resistances")]
Vulnerable = Annotated[Types, _types("Damage types that are doubled.", "vulnerabilities")]
Immune = Annotated[Types, _types("Damage types that do nothing.", "immunities")]


class Add(games.Add, frozen=True):
    example = "add Ada --hp 24 --resist fire"
    hp: Annotated[int | None, Number("The hit point maximum.", needed=True, **_HP)] = None
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None


class Set(CharacterEvent, frozen=True):
    """Change a sheet from now on. A list replaces the old one, and "none" empties it."""

    kind, example, actions, private = "set", "set ada --hp 31", (), True
    one_of = ("hp", "resist", "vulnerable", "immune")
    hp: Annotated[int | None, Number("The hit point maximum.", **_HP)] = None
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None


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
    damage: Annotated[int, Number("The damage as rolled.", bare=True, adds=True, **_SEEN)]
    by: By = None
    type: Annotated[
        str | None, Choice("The damage type.", choices=TYPES, columns=("damage type",), **_SEEN)
    ] = None
    half: Annotated[bool, Switch("Halve it, as after a saving throw.", columns=(), **_SEEN)] = False
    critical: Annotated[
        bool, Switch("At 0 hit points, it is two failed saves.", columns=("crit",), **_SEEN)
    ] = False


class Save(CharacterEvent, frozen=True):
    """Record a death save."""

    kind, example, player, actions = "save", "save ada 14", "character", ("death-save",)
    d20: Annotated[int, Number("What the d20 showed.", 1, 20, bare=True, open=True)]


class Heal(CharacterEvent, frozen=True):
    """Give hit points back, which wakes someone at 0."""

    kind, example, actions = "heal", "heal ada 5", ("healing",)
    points: Annotated[int, Number("The hit points.", label="healing", bare=True, adds=True)]
    by: By = None


class Temp(CharacterEvent, frozen=True):
    """Give temporary hit points. The higher of the old and the new is kept."""

    kind, example, actions = "temp", "temp ada 5", ()
    points: Annotated[int, Number("How many.", label="temporary hit points", bare=True)]
    replace: Annotated[bool, Switch("Keep the new, even if they are fewer.", columns=())] = False


class Bandage(CharacterEvent, frozen=True):
    """Make someone at 0 hit points stable."""

    kind, example, player, actions = "bandage", "bandage ada --by bram", "by", ()
    by: By = None


class Rest(CharacterEvent, frozen=True):
    """Take a long rest: full hit points, and no temporary ones."""

    kind, example, several, actions = "rest", "rest --all", True, ()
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
