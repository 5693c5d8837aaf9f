"""What can be recorded in these games. Kinds and field names are the stored format."""

from itertools import product
from typing import Annotated, Any

from ledger import games
from ledger.dice import MOST_DICE
from ledger.errors import UsageError
from ledger.events import OldRules
from ledger.fields import not_together
from ledger.games import (
    Amount,
    By,
    CharacterEvent,
    Choice,
    Dice,
    EventNumber,
    Number,
    Switch,
    Text,
    Throw,
)
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD, HEALTH, WOUND_TYPES
from ledger.games.damage_types import by_type

_BODY = ("head", "face", "neck", "shoulder", "arm", "hand", "chest", "belly", "back", "leg", "foot")
_SEEN: dict[str, Any] = {"public": True, "open": True}
_ENDURANCE: dict[str, Any] = {"low": 1, "high": 999, "book": BLACKSAD, "columns": ()}

LOCATION = Text(
    "Where it hit.", short="-l", choices=_BODY, columns=("hit location", "body part"), **_SEEN
)
MaxResistance = Annotated[
    int | None, Number("If not 3 × Endurance.", book=BLACKSAD, columns=("maximum resistance",))
]
Protection = Annotated[
    int | None, Number("Taken off each hit's damage.", book=BLACKSAD, columns=("armour", "armor"))
]
DrivePool = Annotated[
    int | None,
    Number(
        "The Drive pool. With none, it isn't counted.",
        book=BLACKSAD,
        columns=("drive pool",),
        track="drive_pool",
    ),
]
CombatPool = Annotated[
    int | None, Number("The Combat Pool, in dice.", label="Combat Pool", book=BASTARDS)
]
SIX_SIDED = ("black", "red", "white")
_D6: dict[str, Any] = {"sides": 6, "metavar": "2,5", "book": BLACKSAD, "open": True}
_POOL: dict[str, Any] = {"high": MOST_DICE, "book": BLACKSAD, "open": True}
Purpose = Annotated[str | None, Text("What it is for.", flag="--for", **_SEEN, caption="Purpose")]
WoundId = Annotated[
    int | None, EventNumber("Only this wound.", metavar="ID", book=BASTARDS, open=True)
]


class Add(games.Add, frozen=True):
    example = "add John --endurance 4 --drive 3"
    endurance: Annotated[int | None, Number("Endurance.", needed=True, **_ENDURANCE)] = None
    max_resistance: MaxResistance = None
    protection: Protection = None
    drive: DrivePool = None
    combat_pool: CombatPool = None


class Set(CharacterEvent, frozen=True):
    """Change a sheet from now on. To mend a mistyped one, amend their joining."""

    kind, example = "set", "set john --protection 1"
    actions, private = (), True
    one_of = ("endurance", "max_resistance", "protection", "drive", "combat_pool")
    endurance: Annotated[int | None, Number("Endurance.", **_ENDURANCE)] = None
    max_resistance: MaxResistance = None
    protection: Protection = None
    drive: DrivePool = None
    combat_pool: CombatPool = None


class Condition(games.Condition, frozen=True):
    """Mark characters as prone, or anything else."""

    exclusive = (*games.Condition.exclusive, ("protection", "off"))
    protection: Annotated[
        int | None, Number("Protection that it adds.", book=BLACKSAD, adds=True, open=True)
    ] = None


class Hit(CharacterEvent, frozen=True):
    """Record a hit on one character or several."""

    kind, example, player = "hit", "hit john 9 --by t1 --location arm", "character"
    actions, one_of = ("damage", "wound"), ("damage", "level")
    stored_version = 2
    damage: Annotated[
        int | None,
        Amount("The damage.", bare=True, adds=True, book=BLACKSAD, types=WOUND_TYPES, **_SEEN),
    ] = None
    level: Annotated[
        int | None,
        Amount(
            "The wound's level, 0 to 5.",
            high=5,
            types=WOUND_TYPES,
            bare=True,
            flag="--level",
            book=BASTARDS,
            open=True,
            columns=("wound level", "wound"),
        ),
    ] = None
    by: By = None
    location: Annotated[str | None, LOCATION] = None
    type: Annotated[
        str | None,
        Choice(
            "The wound's type.", choices=WOUND_TYPES, columns=("wound type", "damage type"), **_SEEN
        ),
    ] = None
    bleed: Annotated[
        int | None,
        Number(
            "The wound's Blood Loss, if not the default.",
            book=BASTARDS,
            open=True,
            columns=("bleeding", "blood loss"),
        ),
    ] = None
    ignore_protection: Annotated[
        bool, Switch("Protection doesn't count.", book=BLACKSAD, open=True)
    ] = False
    pierce: Annotated[
        int | None, Number("Ignore this much Protection.", book=BLACKSAD, open=True)
    ] = None
    weapon: games.With = None
    thrown: games.Rolled = None
    reaction: games.Reaction = False
    old_rules: OldRules = False

    @classmethod
    def to_roll(cls, given: dict[str, Any], old: Any) -> dict[str, Any]:
        for name in given.keys() & {"damage", "level"}:
            (amount, type), *others = by_type(given[name], given.get("type"), WOUND_TYPES)
            if others:
                raise UsageError("A hit has one type in this game", "Record a hit for each.")
            given = given | {name: amount} | ({"type": type} if type else {})
        return given


class Drive(CharacterEvent, frozen=True):
    """Spend a Drive point for half the lost Resistance, or for something else."""

    kind, example, book, player = "drive", "drive john", BLACKSAD, "character"
    actions, exclusive = (), (("purpose", "gain"),)
    everyone, everyone_needs = "Everyone who has a pool gains.", "gain"
    purpose: Purpose = None
    gain: Annotated[
        int | None,
        Number(
            "Gain this many points back instead.",
            1,
            adds=True,
            hinted=True,
            caption="Points gained",
        ),
    ] = None


class Roll(games.Roll, frozen=True):
    """Record a roll, and count its successes."""

    kind, example, player = "roll", "roll john --dice 7,6,2,9", "character"
    one_of = ("dice", "pool", "successes", *SIX_SIDED, "action")
    exclusive = (
        *product(("dice", "tn", "rolled_by_ledger"), ["successes"]),
        *product(SIX_SIDED, ("dice", "tn", "successes")),
        *product(["extra"], ("dice", "tn")),
    )
    extras = {
        "pool": Number(
            "Have the ledger roll this many d10s.",
            1,
            MOST_DICE,
            book=BASTARDS,
            open=True,
            caption="Pool to roll",
        ),
        "action": Number(
            "Have the ledger roll this many black dice, and white to make six.",
            **_POOL,
            caption="Action dice to roll",
        ),
        "tension": Number(
            "This many red dice, besides the action dice.", **_POOL, caption="Tension dice to roll"
        ),
    }
    dice: Annotated[
        tuple[int, ...] | None,
        Dice(
            "The d10s rolled at the table.",
            metavar="7,6,2",
            book=BASTARDS,
            open=True,
            caption="Dice shown",
        ),
    ] = None
    rolled_by_ledger: bool = False
    successes: Annotated[
        int | None,
        Number("A Blacksad roll made at the table.", 0, MOST_DICE, book=BLACKSAD, open=True),
    ] = None
    tn: Annotated[
        int | None,
        Number(
            "The target number, if not the Base TN.", 1, 10, label="TN", book=BASTARDS, open=True
        ),
    ] = None
    purpose: Purpose = None
    black: Annotated[
        tuple[int, ...] | None, Dice("The action dice.", **_D6, caption="Black dice shown")
    ] = None
    red: Annotated[
        tuple[int, ...] | None, Dice("The tension dice.", **_D6, caption="Red dice shown")
    ] = None
    white: Annotated[
        tuple[int, ...] | None, Dice("Those that fill the pool.", **_D6, caption="White dice shown")
    ] = None
    extra: Annotated[int | None, Number("Successes from traits.", adds=True, **_POOL)] = None
    bonus: Annotated[
        int | None,
        Number(
            "How many of the dice are not from the Combat Pool.",
            1,
            MOST_DICE,
            book=BASTARDS,
            open=True,
        ),
    ] = None

    @classmethod
    def prepare(cls, given: dict[str, Any], old: Any, throw: Throw) -> dict[str, Any]:
        count = given.get("pool") or len(given.get("dice") or (old and old.dice) or ())
        if (bonus := given.get("bonus", old and old.bonus)) and bonus > count:
            raise UsageError(
                f"{bonus} of {count} dice can't be extra", "Count the extra dice in the roll too."
            )
        if given.keys() & {"action", "tension"}:
            for other in given.keys() & {"pool", *SIX_SIDED}:
                raise not_together("--action", f"--{other}")
            if (black := given.pop("action", None)) is None:
                raise UsageError(
                    "The ledger's roll needs --action",
                    "Give it, even if it is 0.",
                    plain="Give the action dice, even if they are 0.",
                )
            red = given.pop("tension", None) or 0
            counts = zip(SIX_SIDED, (black, red, max(0, 6 - black - red)), strict=True)
            faces = {colour: throw(count, 6) or None for colour, count in counts}
            return faces | {"rolled_by_ledger": True} | given
        if "pool" in given:
            for other in given.keys() & {"dice", "successes"}:
                raise not_together("--pool", f"--{other}")
            pool = given.pop("pool")
            return {
                "dice": None if pool is None else throw(pool, 10),
                "rolled_by_ledger": True,
            } | given
        if old and old.rolled_by_ledger and given.keys() & {"dice", *SIX_SIDED}:
            return given | {"rolled_by_ledger": None}
        return given


class Fatigue(CharacterEvent, frozen=True):
    """Set a character's fatigue."""

    kind, example, book, actions = "fatigue", "fatigue john 2", BASTARDS, ()
    level: Annotated[int, Number("The level of fatigue, 0 to 4.", high=4, bare=True)]


class Bandage(CharacterEvent, frozen=True):
    """Stop the bleeding, and stabilise the Dying."""

    kind, example, player, actions = "bandage", "bandage john --by t1", "by", ()
    everyone = "Everyone on the table who needs it."
    wound: WoundId = None
    amount: Annotated[
        int | None,
        Amount("Lower Blood Loss by this much, not to 0.", adds=True, book=BASTARDS, open=True),
    ] = None
    failed: Annotated[bool, Switch("Record the attempt, with no effect.", **_SEEN)] = False
    by: By = None
    thrown: games.Rolled = None


class Rest(CharacterEvent, frozen=True):
    """Fill Resistance to its cap, and clear fatigue and Impact."""

    kind, example, several, actions = "rest", "rest --all", True, ()
    everyone, stored_version = "Everyone on the table who can.", 2
    old_rules: OldRules = False


class Heal(CharacterEvent, frozen=True):
    """Heal a step of health and a level of a wound."""

    kind, example, actions = "heal", "heal john --steps 2", ()
    exclusive = (("steps", "fully"), *product(["resistance"], ("steps", "fully", "wound")))
    everyone = "Everyone on the table who needs it."
    steps: Annotated[
        int | None,
        Amount("How many steps; one by default.", 1, adds=True, caption="Health steps healed"),
    ] = None
    fully: Annotated[bool, Switch("To Healthy, with no wounds.")] = False
    wound: WoundId = None
    resistance: Annotated[
        int | None,
        Amount(
            "Only give back this much Resistance.",
            1,
            adds=True,
            book=BLACKSAD,
            caption="Resistance healed",
        ),
    ] = None
    by: By = None
    thrown: games.Rolled = None


class Overrule(CharacterEvent, frozen=True):
    """Set a character's state outright, as a ruling."""

    kind, example = "overrule", 'overrule john --health bruised --reason "the doctor"'
    ruling, private = "overruling", True
    one_of = ("health", "resistance", "drive", "blood_lost", "alive")
    reason: Annotated[str, Text("Why, for the audit.", label="the reason")]
    health: Annotated[str | None, Choice("Health.", choices=HEALTH, book=BLACKSAD)] = None
    resistance: Annotated[int | None, Number("Resistance, held to the cap.", book=BLACKSAD)] = None
    drive: Annotated[int | None, Number("Drive points, held to the pool.", book=BLACKSAD)] = None
    blood_lost: Annotated[int | None, Number("Blood lost.", book=BASTARDS)] = None
    alive: Annotated[bool, Switch("Lift a death.", caption="Bring back to life")] = False


class Bleed(games.ClockEvent, frozen=True):
    """Let a stretch of aftermath pass, in which every open wound bleeds."""

    kind, example, actions = "bleed", "bleed", ()
