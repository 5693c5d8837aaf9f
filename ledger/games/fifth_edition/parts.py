"""The parts of a blow: its damage of each type, as in `--plus "8 poison"`, and their dice."""

import re
from collections.abc import Mapping, Sized
from typing import Any

import msgspec

from ledger import dice
from ledger.errors import BadValue, UsageError, quoted
from ledger.fields import Amount, Choice, Roller, Text
from ledger.games.damage_types import by_type

TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)
NONMAGICAL, WEAPON_TYPES = "nonmagical", ("bludgeoning", "piercing", "slashing")
_DAMAGE, _TYPE, _MOST = Amount(adds=True, types=TYPES), Choice(choices=TYPES), 20


class Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    damage: int
    type: str
    thrown: dice.Thrown | None = None


class Parts(Text):
    """Each is an amount and a type. Several may be typed with commas between."""

    def clean(self, value: Any) -> Any:
        some = value if isinstance(value, list | tuple) else [value]
        _check_count(typed := ",".join(map(str, some)).split(",") if some else [])
        return [part for text in typed for part in _read(text)]

    def rolled(self, name: str, value: Any, roller: Roller) -> dict[str, Any]:
        _check_count(value)
        parts = (Part(type=type, **_DAMAGE.rolled("damage", size, roller)) for size, type in value)
        return {name: tuple(parts)}

    def check(self, label: str, value: Any) -> None:
        _DAMAGE.check("Damage", value.damage)
        _TYPE.check("Type", value.type)
        if value.thrown:
            dice.check(label, value.thrown)

    def typed(self, value: tuple[Mapping[str, Any], ...] | None) -> str:
        return ", ".join(f"{part['damage']} {part['type']}" for part in value or ())


def _check_count(parts: Sized) -> None:
    if len(parts) > _MOST:
        raise BadValue(f"That blow has {len(parts):,} further parts", f"The limit is {_MOST}.")


def _read(text: str) -> list[tuple[Any, str | None]]:
    text = re.sub(r"\s([^\W\d]+)$", r"[\1]", text.strip()[:200])
    if "[" not in text:
        raise UsageError(
            f"{quoted(text)} is not an amount and a type", 'Give both, as in "8 poison".'
        )
    return by_type(_DAMAGE.parse(text), None, TYPES)


def with_types(given: dict[str, Any]) -> dict[str, Any]:
    """A hit's options, with the types in its amount moved to `type` and `plus`."""
    if not isinstance(amount := given.get("damage"), str):
        return given
    amount, magical = re.subn(r"(?<=\[) ?magical\b ?", "", amount)  # As Avrae writes it.
    (damage, type), *others = by_type(amount, given.get("type"), TYPES)
    plus = others and [*others, *(given.get("plus") or ())]
    more = {"type": type, "plus": plus, "magical": bool(magical)}
    return given | {"damage": damage} | {name: value for name, value in more.items() if value}


def with_critical(given: dict[str, Any], old: Any) -> dict[str, Any]:
    """A hit's options, with its dice doubled if it is critical. If an amendment makes it critical,
    or no longer so, the dice that the ledger rolled for it stand as far as they go."""
    critical = bool(given.get("critical", old and old.critical))

    def typed_now(amount: Any) -> Any:
        is_dice = isinstance(amount, str) and "d" in amount
        return dice.ToRoll(dice.doubled(amount), amount) if critical and is_dice else amount

    def rolled_before(part: Any) -> Any:
        if not (thrown := part.thrown):
            return part.damage
        if critical and thrown.faces:
            return dice.ToRoll(dice.doubled(thrown.formula), thrown.formula, thrown)
        return dice.ToRoll(thrown.undoubled or thrown.formula, None, thrown)

    def is_changed(part: Any) -> bool:
        return bool(part.thrown and (part.thrown.faces if critical else part.thrown.undoubled))

    given, turned = dict(given), old and old.critical != critical
    if "damage" in given:
        given["damage"] = typed_now(given["damage"])
    elif turned and is_changed(old):
        given["damage"] = rolled_before(old)
    if given.get("plus"):
        given["plus"] = [(typed_now(amount), type) for amount, type in given["plus"]]
    elif turned and "plus" not in given and any(map(is_changed, old.plus)):
        given["plus"] = [(rolled_before(part), part.type) for part in old.plus]
    return given
