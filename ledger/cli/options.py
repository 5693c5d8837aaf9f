"""Arguments and options that several commands share."""

from typing import Annotated, Any

import typer

from ledger.campaign.words import plain_number, whole_number
from ledger.cli import completion
from ledger.rules.state import HEALTH, WOUND_TYPES


def event_number(text: str) -> int:
    """As the ledger prints it (#7), or bare."""
    return plain_number(str(text).removeprefix("#"))


def option(flag: str, metavar: str | None, help: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, show_default=False, **more)


def switch(flag: str, help: str, **more: Any) -> Any:
    return option(flag, None, help, **more)


def number(flag: str, help: str, **more: Any) -> Any:
    return option(flag, "N", help, parser=event_number, **more)


def added(flag: str, help: str) -> Any:
    return option(flag, "N", help, parser=whole_number)


def choice(flag: str, metavar: str, help: str, choices: tuple[str, ...]) -> Any:
    listed = f"{help}: {', '.join(choices)}."
    return option(flag, metavar, listed, autocompletion=completion.among(choices))


def argument(metavar: str, help: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False, **more)


def names(metavar: str, help: str) -> Any:
    return argument(metavar, help, autocompletion=completion.names)


def someone(flag: str, help: str) -> Any:
    return option(flag, "NAME", help, autocompletion=completion.names)


Name = Annotated[list[str], names("NAME", "A name, the start of one, or an id such as id:2.")]
AnyNames = Annotated[list[str] | None, names("[NAME…]", "Only these characters.")]

At = Annotated[
    str | None,
    option("--at", "POINT", "Just after an event number, session:3, combat:2:3, a name or a date."),
]
KnownAt = Annotated[
    str | None, option("--known-at", "POINT", "What the table believed then, before corrections.")
]
Player = Annotated[bool, switch("--player", "The players' view, without the GM's secrets.")]
Csv = Annotated[bool, switch("--csv", "Print CSV.")]
Force = Annotated[bool, switch("--force", "Replace the file if it exists.")]
Session = Annotated[str | None, option("--session", "N", "Only this session: a number or title.")]
Combat = Annotated[str | None, option("--combat", "N", "Only this combat: a number or name.")]
Reason = Annotated[str | None, option("--reason", "TEXT", "Why, for the audit.")]

Endurance = Annotated[int | None, number("--endurance", "Endurance.")]
MaxResistance = Annotated[int | None, number("--max-resistance", "If not 3 × Endurance.")]
Protection = Annotated[int | None, number("--protection", "Taken off each hit's damage.")]
Drive = Annotated[int | None, number("--drive", "The Drive pool. With none, it isn't counted.")]
Npc = Annotated[bool, switch("--npc", "A non-player character: players see no numbers.")]
Hidden = Annotated[bool, switch("--hidden", "Absent from the players' view until `reveal`.")]
By = Annotated[str | None, someone("--by", "Who did it.")]
Level = Annotated[int | None, number("--level", "The wound's level, 0 to 5.")]
Location = Annotated[
    str | None, option("--location", "TEXT", "Where it hit.", autocompletion=completion.locations)
]
Type = Annotated[str | None, choice("--type", "TYPE", "The wound's type", WOUND_TYPES)]
Bleed = Annotated[int | None, number("--bleed", "The wound's Blood Loss, if not the default.")]
IgnoreProtection = Annotated[bool, switch("--ignore-protection", "Protection doesn't count.")]
Purpose = Annotated[str | None, option("--for", "TEXT", "What it is for.")]
Gain = Annotated[int | None, added("--gain", "Gain this many points back instead.")]
Wound = Annotated[int | None, option("--wound", "ID", "Only this wound.", parser=event_number)]
Amount = Annotated[int | None, added("--amount", "Lower Blood Loss by this much, not to 0.")]
Failed = Annotated[bool, switch("--failed", "Record the attempt, with no effect.")]
Steps = Annotated[int | None, added("--steps", "How many steps; one by default.")]
Fully = Annotated[bool, switch("--fully", "To Healthy, with no wounds.")]
Dice = Annotated[str | None, option("--dice", "7,6,2", "The faces rolled at the table.")]
Pool = Annotated[int | None, number("--pool", "Have the ledger roll this many d10s.")]
Successes = Annotated[int | None, number("--successes", "A Blacksad roll made at the table.")]
Tn = Annotated[int | None, number("--tn", "The target number, if not the Base TN.")]
Health = Annotated[str | None, choice("--health", "LEVEL", "Health", HEALTH)]
Resistance = Annotated[int | None, number("--resistance", "Resistance, held to the cap.")]
BloodLost = Annotated[int | None, number("--blood-lost", "Blood lost.")]
Alive = Annotated[bool, switch("--alive", "Lift a death.")]
About = Annotated[int | None, number("--about", "The event that it stands beside in an audit.")]
Secret = Annotated[bool, switch("--secret", "Absent from the players' view.")]


def faces(dice: str | None) -> list[int] | None:
    return None if dice is None else [whole_number(die) for die in dice.replace(",", " ").split()]


def phrase(words: list[str] | None) -> str | None:
    """Words that were typed without quotes, as the one text that they are."""
    return " ".join(words) if words else None


_EVERYWHERE = {"rich_help_panel": "Every command"}
_RECORDING = {"rich_help_panel": "Recording"}
COMMON: dict[str, Any] = {
    "database": Annotated[
        str | None,
        option("--db", "PATH", "A file or PostgreSQL URL (LEDGER_DB; campaign.db).", **_EVERYWHERE),
    ],
    "campaign_name": Annotated[
        str | None,
        option("--campaign", "NAME", "If it holds several (LEDGER_CAMPAIGN).", **_EVERYWHERE),
    ],
    "author": Annotated[
        str | None,
        option("--author", "NAME", "Who records (LEDGER_AUTHOR; your login).", **_EVERYWHERE),
    ],
    "json": Annotated[bool | None, switch("--json", "Print one JSON object.", **_EVERYWHERE)],
}
RECORDS: dict[str, Any] = {
    "dry_run": Annotated[
        bool | None, switch("--dry-run", "Show what would change; store nothing.", **_RECORDING)
    ],
    "key": Annotated[
        str | None,
        option("--key", "TEXT", "A repeat with the same key records nothing.", **_RECORDING),
    ],
}
DESCRIBES: dict[str, Any] = {
    "note": Annotated[str | None, option("--note", "TEXT", "A note on the event.", **_RECORDING)],
    "played": Annotated[
        str | None, option("--played", "WHEN", "When it was played, if not now.", **_RECORDING)
    ],
    **RECORDS,
}
TELLS: dict[str, Any] = {
    "before": Annotated[
        int | None, number("--before", "It happened before event N.", **_RECORDING)
    ],
    "after": Annotated[int | None, number("--after", "It happened after event N.", **_RECORDING)],
    **DESCRIBES,
}
