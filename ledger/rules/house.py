"""The house rules: their defaults, their values, and the set in force at one point."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from ledger.errors import Refused, quoted, suggest
from ledger.events import Init
from ledger.rules.games import Game, game_named

RULES_VERSION = 1


class Rules(msgspec.Struct, frozen=True):
    game: Game
    drive_rounding: str
    drive_lost_from: str
    dying_rounds: int
    wound_tn: tuple[int, ...]
    wound_bleed: tuple[int, ...]
    fatigue_stacks: str
    severe_level: int
    blood_pool: int
    rest_blood: int

    def value(self, key: str) -> str:
        value = getattr(self, key.replace("-", "_"))
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

    def spelled(self, key: str, value: str) -> str:
        """A typed value in the one spelling that is stored."""
        return self.changed(key, value).value(key)

    def changed(self, key: str, value: str) -> "Rules":
        return msgspec.structs.replace(self, **{key.replace("-", "_"): _parse(key, value)})


class Option(NamedTuple):
    default: str
    book: str
    values: str
    parse: Callable[[str], object]
    meaning: str


def _word(*choices: str) -> Callable[[str], str]:
    return lambda text: choices[choices.index(text.strip().lower())]


def _number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and low <= int(text) <= high):
            raise ValueError(text)
        return int(text)

    return parse


def _by_level(low: int, high: int, *, rising: bool) -> Callable[[str], tuple[int, ...]]:
    def parse(text: str) -> tuple[int, ...]:
        values = [_number(low, high)(part) for part in text.replace(",", " ").split()]
        if len(values) != 5 or (rising and values != sorted(values)):
            raise ValueError(text)
        return tuple(values)

    return parse


OPTIONS = {
    "drive-rounding": Option(
        "up", "blacksad", "up or down", _word("up", "down"), "How a Drive spend rounds its half"
    ),
    "drive-lost-from": Option(
        "cap",
        "blacksad",
        "cap or maximum",
        _word("cap", "maximum"),
        "What lost Resistance is counted from",
    ),
    "dying-rounds": Option(
        "0", "blacksad", "0 to 99", _number(0, 99), "Rounds of Dying that kill (0: the GM says)"
    ),
    "wound-tn": Option(
        "6,7,8,9,10",
        "bastards",
        "five TNs from 6 to 10, never falling",
        _by_level(6, 10, rising=True),
        "Base TN by worst wound",
    ),
    "wound-bleed": Option(
        "0,1,2,3,4",
        "bastards",
        "five ratings from 0 to 99",
        _by_level(0, 99, rising=False),
        "Blood Loss by wound level (blunt: one less)",
    ),
    "fatigue-stacks": Option(
        "no", "bastards", "no or yes", _word("no", "yes"), "Fatigue adds to the wound's TN"
    ),
    "severe-level": Option(
        "4", "bastards", "1 to 6", _number(1, 6), "Least wound level that bleeds each round"
    ),
    "blood-pool": Option(
        "8", "bastards", "1 to 99", _number(1, 99), "Blood lost at which one passes out"
    ),
    "rest-blood": Option("2", "bastards", "0 to 99", _number(0, 99), "Blood back from a rest"),
}
DEFAULTS = {key: option.default for key, option in OPTIONS.items()}


def option(key: str) -> Option:
    if key not in OPTIONS:
        raise Refused(f"There is no house rule {quoted(key)}", suggest(key, OPTIONS))
    return OPTIONS[key]


def _parse(key: str, value: str) -> object:
    rule = option(key)
    try:
        return rule.parse(value)
    except ValueError:
        raise Refused(
            f"{key} can't be {quoted(value)}",
            f"It takes {rule.values}, as in `rules set {key} {rule.default}`.",
        ) from None


def opening_rules(init: Init) -> Rules:
    """A campaign's own table, so that other defaults in a later release never change it."""
    values = {key.replace("-", "_"): _parse(key, value) for key, value in init.rules.items()}
    return Rules(game_named(init.game), **values)  # type: ignore[arg-type]
