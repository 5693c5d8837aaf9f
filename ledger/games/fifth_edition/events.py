"""What can be recorded in this game. Kinds and field names are the stored format."""

from collections.abc import Iterable
from itertools import product
from typing import Annotated, Any

from ledger import dice, games
from ledger.errors import BadValue, quoted
from ledger.events import OldRules
from ledger.fields import Roller, not_together
from ledger.games import (
    Among,
    Amount,
    By,
    CharacterEvent,
    Choice,
    Choices,
    Number,
    Rolled,
    Someone,
    Switch,
    Text,
    Throw,
)
from ledger.games.fifth_edition.parts import (
    NONMAGICAL,
    TYPES,
    Part,
    Parts,
    with_critical,
    with_types,
)
from ledger.text import normalise

_SEEN: dict[str, Any] = {"public": True, "open": True}
_HP: dict[str, Any] = {
    "low": 1,
    "label": "hit point maximum",
    "track": "max_hp",
    "columns": ("max hp", "hit points", "hp max", "maximum hp", "max hit points"),
    "roster": ("hit pts", "hit point maximum", "max health"),
}


def is_concentration(condition: str) -> bool:
    return normalise(condition).strip().startswith("concentrat")


def _types(help: str, *columns: str) -> Choices:
    roster, every = tuple(f"damage {word}" for word in columns), (*TYPES, NONMAGICAL, "all")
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
DeathSaves = Annotated[bool, Switch("They make death saves, though a non-player character.")]


class Add(games.Add, frozen=True):
    example = "add Ada --hp 24 --resist fire"
    hp: Annotated[int | None, Amount("The hit point maximum.", needed=True, each=True, **_HP)] = (
        None
    )
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ac: ArmourClass = None
    initiative_bonus: InitiativeBonus = None
    death_saves: DeathSaves = False


class Set(CharacterEvent, frozen=True):
    """Change a sheet from now on. To mend a mistyped one, amend their joining."""

    kind, example, actions, private = "set", "set ada --hp 31 --resist none", (), True
    one_of = ("hp", "resist", "vulnerable", "immune", "ac", "initiative_bonus", "death_saves")
    hp: Annotated[int | None, Number("The hit point maximum.", **_HP)] = None
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ac: ArmourClass = None
    initiative_bonus: InitiativeBonus = None
    death_saves: DeathSaves = False


class LevelUp(Set, frozen=True):
    """Change a sheet for a new level. Hit points rise by as much as their maximum does."""

    kind, example = "level-up", "level-up ada --hp 31"


class Condition(games.Condition, frozen=True):
    """Mark characters as prone, or anything else."""

    exclusive = (
        *games.Condition.exclusive,
        *product(("resist", "vulnerable", "immune", "ac"), ["off"]),
    )
    resist: Resist = None
    vulnerable: Vulnerable = None
    immune: Immune = None
    ac: Annotated[
        int | None, Number("Added to Armour Class.", -99, 99, label="AC", adds=True, open=True)
    ] = None
    held_by: Annotated[int | None, Someone("It ends when their concentration does.", **_SEEN)] = (
        None
    )
    ends_at_zero: Annotated[bool, Switch(fixed=True)] = False
    """It is concentration. Earlier formats gave this to fewer names, or to none."""

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        if is_concentration(str(given.get("condition"))):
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
    damage: Annotated[
        int, Amount("The damage as rolled.", bare=True, adds=True, types=TYPES, **_SEEN)
    ]
    by: By = None
    type: Annotated[
        str | None, Choice("The damage type.", choices=TYPES, columns=("damage type",), **_SEEN)
    ] = None
    half: Annotated[bool, Switch("Halve it, as after a saving throw.", columns=(), **_SEEN)] = False
    critical: Annotated[
        bool,
        Switch(
            "Dice are rolled twice. At 0 hit points, it is two failed saves.",
            columns=("crit",),
            **_SEEN,
        ),
    ] = False
    weapon: games.With = None
    plus: Annotated[
        tuple[Part, ...],
        Parts(
            'More damage of another type, as "8 poison".',
            metavar='"N TYPE"',
            many=True,
            **_SEEN,
            caption="Extra damage",
        ),
    ] = ()
    ignore_resistance: Annotated[bool, Switch("Resistance doesn't count.", **_SEEN)] = False
    knock_out: Annotated[
        bool, Switch("Whoever it would drop is left unconscious at 1 hit point.", **_SEEN)
    ] = False
    thrown: Rolled = None
    magical: Annotated[
        bool, Switch("It gets past defences against nonmagical weapons.", **_SEEN)
    ] = False
    reaction: games.Reaction = False
    keeps_vulnerability: Annotated[bool, Switch(fixed=True, public=True)] = False
    """Without it, `ignore_resistance` skips vulnerability too: as before format 4, and for an
    imported amount that is already final."""

    @classmethod
    def to_roll(cls, given: dict[str, Any], old: Any) -> dict[str, Any]:
        return with_critical(with_types(given), old)

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        if "plus" in given:
            dice.check_count(_dice_in(given.get("thrown"), given["plus"] or ()))
        return given | {"keeps_vulnerability": True} if given.get("ignore_resistance") else given

    @property
    def has_ledger_dice(self) -> bool:
        return bool(_dice_in(self.thrown, self.plus))


def _dice_in(thrown: object, parts: Iterable[object]) -> int:
    every = (thrown, *(getattr(part, "thrown", None) for part in parts))
    return sum(len(getattr(throw, "faces", ())) for throw in every)


class Roll(games.Roll, frozen=True):
    """Record an attack, a saving throw or a check: its total, or dice for the ledger to roll."""

    kind, example, player = "roll", "roll ada 1d20+5 --against bram", "character"
    exclusive, on_target = (("vs", "against"),), True
    total: Annotated[int, Amount("The total.", -99, 999, bare=True, each=True, open=True)]
    purpose: Annotated[
        str | None, Text("What it is for.", flag="--for", **_SEEN, caption="Purpose")
    ] = None
    vs: Annotated[int | None, Number("The number to reach.", high=99, label="DC", open=True)] = None
    natural: Annotated[
        int | None,
        Number(
            "What the d20 showed, if it was rolled at the table.",
            1,
            20,
            open=True,
            caption="Natural roll",
        ),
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
        faces = dice.kept(self.thrown, 20) if self.thrown else []
        return faces[0] if len(faces) == 1 else self.natural


class Drain(CharacterEvent, frozen=True):
    """Lower the hit point maximum until a long rest. At 0 they die."""

    kind, example = "drain", "drain ada 5"
    points: Annotated[int, Amount("By how much.", label="drain", bare=True, adds=True)]
    by: By = None
    thrown: Rolled = None


class _SaveRoll(Amount):
    """The first term is the die, and the rest a bonus."""

    def rolled(self, name: str, value: Any, roller: Roller) -> dict[str, Any]:
        if not dice.is_formula(value):
            return {name: value}
        die = dice.first_term(value)
        ends = dice.range_of(die)
        if ends.low < 1 or (ends.high or 21) > 20 or ("d20" in value and "d20" not in die):
            raise BadValue(
                f"A death save starts with its d20, and {quoted(die)} is not that",
                "Put the die first and any bonus after it, as in 18+2 or 1d20+1d4.",
            )
        fields = Amount("", -99, 999).rolled(name, value, roller)
        face = dice.total(die, fields["thrown"].faces)
        return fields | {name: face, "bonus": fields[name] - face or None}

    def check(self, label: str, value: Any) -> None:
        if type(value) is int and 20 < value < 100:
            raise BadValue(
                f"A d20 can't show {value}",
                "Give a number from 1 to 20, and any bonus after it, as in 18+4.",
            )
        super().check(label, value)


class Save(CharacterEvent, frozen=True):
    """Record a death save."""

    kind, example, player, actions = "save", "save ada 14", "character", ("death-save",)
    form_title = "Death save"
    d20: Annotated[
        int,
        _SaveRoll("What the d20 showed, and any bonus.", 1, 20, bare=True, each=True, open=True),
    ]
    thrown: Rolled = None
    bonus: Annotated[int | None, Number("", -999, 999, label="bonus", fixed=True)] = None

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        return {"bonus": None} | given if old and "d20" in given else given


class Heal(CharacterEvent, frozen=True):
    """Give hit points back, which wakes someone at 0."""

    kind, example, player, actions = "heal", "heal ada 5", "character", ("healing",)
    points: Annotated[
        int, Amount("The hit points.", label="healing", bare=True, adds=True, caption="HP healed")
    ]
    by: By = None
    thrown: Rolled = None


class Temp(CharacterEvent, frozen=True):
    """Give temporary hit points. The higher of the old and the new is kept."""

    kind, example, player, actions = "temp", "temp ada 5", "character", ()
    points: Annotated[int, Amount("How many.", label="temporary hit points", bare=True)]
    replace: Annotated[
        bool,
        Switch(
            "Keep the new, even if they are fewer.",
            columns=(),
            open=True,
            caption="Replace the old",
        ),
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
    form_title, quick, stored_version, player = "Long rest", False, 2, "character"
    everyone = "Everyone on the table who can."
    short: Annotated[
        bool,
        Switch("A short rest, of an hour, which heals nothing.", **_SEEN, caption="Short rest"),
    ] = False
    old_rules: OldRules = False


class Overrule(CharacterEvent, frozen=True):
    """Set a character's state outright, as a ruling."""

    kind, example = "overrule", 'overrule ada --alive --hp 1 --reason "raised"'
    ruling, private, one_of = "overruling", True, ("hp", "alive")
    reason: Annotated[str, Text("Why, for the audit.", label="the reason")]
    hp: Annotated[int | None, Number("Hit points, held to the maximum.", label="HP")] = None
    alive: Annotated[bool, Switch("Lift a death.", caption="Bring back to life")] = False
