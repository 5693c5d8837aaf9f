"""What makes an event well formed, whatever the state of the game."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from msgspec.structs import astuple, fields

from ledger import events as ev
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.rules import house
from ledger.rules.games import FIELD_BOOKS, GAMES, KIND_BOOKS, Game
from ledger.rules.house import Rules
from ledger.rules.state import HEALTH, WOUND_TYPES

MOST = 9_999
MOST_DICE = 100
MOST_EXTRAS = 500
MOST_EVENTS = 2**31 - 2
NAME_LENGTH = 100
KEY_LENGTH = 200
TEXT_LENGTH = 10_000

Check = Callable[[str, Any], None]

# PostgreSQL holds no NUL, and a lone surrogate is a byte that was never text.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")

EXCLUSIVE: dict[type[ev.Event], tuple[str, str]] = {
    ev.Drive: ("purpose", "gain"),
    ev.Heal: ("steps", "fully"),
    ev.Roll: ("dice", "successes"),
}
_ONE_OF: dict[type[ev.Event], tuple[str, ...]] = {
    ev.Hit: ("damage", "level"),
    ev.Roll: ("dice", "successes"),
    ev.Set: ("endurance", "max_resistance", "protection", "drive"),
    ev.Overrule: ("health", "resistance", "drive", "blood_lost", "alive"),
}


def flag(field: str) -> str:
    """The option that fills a field."""
    return "--" + {"purpose": "for", "character": "target"}.get(field, field).replace("_", "-")


def between(low: int, high: int) -> Check:
    def check(label: str, value: Any) -> None:
        if type(value) is not int or not low <= value <= high:
            huge = isinstance(value, int) and abs(value) > 10**15
            raise Refused(
                f"{label} can't be {'that large' if huge else quoted(value)[1:-1]}",
                f"Give a whole number from {low} to {high:,}.",
            )

    return check


def text(label: str, value: Any, longest: int = TEXT_LENGTH) -> None:
    if not isinstance(value, str) or not value.strip():
        raise Refused(f"{label} needs some text", "Write something, or leave it out.")
    if len(value) > longest:
        raise Refused(
            f"{label} is {len(value):,} characters long", f"The limit is {longest:,}. Shorten it."
        )
    if _NOT_TEXT.search(value):
        raise Refused(f"{label} holds bytes that are not text", "Type it again, as Unicode text.")


def title(label: str, value: Any) -> None:
    text(label, value, NAME_LENGTH)


def name(label: str, value: Any) -> None:
    title(label, value)
    if not any(letter.isalpha() for letter in value):
        raise Refused(f"The name {quoted(value)} needs a letter", 'Try one such as "Guard 7".')


def _one_of(choices: tuple[str, ...]) -> Check:
    def check(label: str, value: Any) -> None:
        if value not in choices:
            raise Refused(f"{label} can't be {quoted(value)}", suggest(str(value), choices))

    return check


def _dice(label: str, faces: Any) -> None:
    between(1, MOST_DICE)("The number of dice", len(faces))
    for face in faces:
        between(1, 10)("A d10", face)


def _switch(label: str, value: Any) -> None:
    if not isinstance(value, bool):
        raise Refused(f"{label} can't be {quoted(value)}", "Give true or false.")


_SHEET = ("max_resistance", "protection", "drive", "resistance", "blood_lost")
_SWITCHES = ("npc", "extra", "hidden", "secret", "ignore_protection", "failed", "fully", "alive")
_CHECKS: dict[str, Check] = {
    **dict.fromkeys((*_SHEET, "damage", "bleed", "amount"), between(0, MOST)),
    **dict.fromkeys(("gain", "steps"), between(1, MOST)),
    **dict.fromkeys(("character", "by", "wound", "about"), between(1, MOST_EVENTS)),
    **dict.fromkeys(("note", "text", "reason", "purpose", "location", "key", "value"), text),
    **dict.fromkeys(_SWITCHES, _switch),
    "endurance": between(1, 999),
    "level": between(0, 5),
    "successes": between(0, MOST_DICE),
    "tn": between(1, 10),
    "dice": _dice,
    "type": _one_of(WOUND_TYPES),
    "health": _one_of(HEALTH),
    "name": title,
    "fatigue.level": between(0, 4),
    "add.name": name,
    "rename.name": name,
    "init.name": name,
}


@cache
def _plan(cls: type[ev.Event], game_name: str) -> list[tuple[object, str, Check]]:
    """Each field's default, label and check, worked out once for each kind and game."""
    game = GAMES[game_name]
    game.require(KIND_BOOKS.get(cls.kind), f"`{cls.kind}`")
    plan: list[tuple[object, str, Check]] = []
    for field in fields(cls):
        if game.plays(book := FIELD_BOOKS.get(field.name)):
            label = "TN" if field.name == "tn" else field.name.replace("_", " ").capitalize()
            check = _CHECKS.get(f"{cls.kind}.{field.name}") or _CHECKS.get(field.name)
            plan.append((field.default, label, check or (lambda *_: None)))
        else:
            plan.append((field.default, flag(field.name), partial(_not_in_play, game, book)))
    return plan


def _not_in_play(game: Game, book: str | None, label: str, value: Any) -> None:
    game.require(book, label)


def check_values(event: ev.Event, rules: Rules) -> None:
    """Each field alone. Whatever passes this can be stored, read back and folded."""
    plan = _plan(type(event), rules.game.name)
    for index, value in enumerate(astuple(event)):
        if value is not plan[index][0]:
            _, label, check = plan[index]
            check(label, value)
    if isinstance(event, ev.Add) and rules.game.blacksad and event.endurance is None:
        raise UsageError(
            f"{event.name} needs an Endurance", "Give it as in `add NAME --endurance 4`."
        )
    if isinstance(event, ev.HouseRule):
        rules.game.require(house.option(event.key).book, event.key)
        rules.changed(event.key, event.value)


def check(event: ev.Event, rules: Rules) -> None:
    """The fields, and how they go together."""
    check_values(event, rules)
    cls = type(event)
    if cls in EXCLUSIVE and all(_given(event, field) for field in EXCLUSIVE[cls]):
        raise not_together(*map(flag, EXCLUSIVE[cls]))
    if isinstance(event, ev.Roll) and event.tn and event.successes is not None:
        raise not_together("--tn", "--successes")
    if cls in _ONE_OF:
        for field in _ONE_OF[cls]:
            if _given(event, field):
                return
        usable = [flag(f) for f in _ONE_OF[cls] if rules.game.plays(FIELD_BOOKS.get(f))]
        wanted = (
            ", ".join(usable).replace("--damage", "a number").replace("--dice", "--dice, --pool")
        )
        raise UsageError(f"This `{cls.kind}` gives nothing to record", f"Give one of: {wanted}.")


def _given(event: ev.Event, field: str) -> bool:
    value = getattr(event, field)
    return value is not None and value is not False


def not_together(first: str, second: str) -> UsageError:
    return UsageError(f"{first} and {second} don't go together", "Give one or the other.")
