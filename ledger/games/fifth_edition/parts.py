"""The damage types, and the further parts of a blow that has several: `--plus "8 poison"`."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from ledger import dice
from ledger.errors import BadValue, UsageError, quoted
from ledger.fields import Amount, Choice, Roller, Text

TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)
_DAMAGE, _TYPE, _MOST = Amount(adds=True), Choice(choices=TYPES), 20


class Part(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    damage: int
    type: str
    thrown: dice.Thrown | None = None


class Parts(Text):
    """Each is an amount and a type. Several may be typed with commas between."""

    def clean(self, value: Any) -> Any:
        some = value if isinstance(value, list | tuple) else [value]
        if len(typed := ",".join(map(str, some)).split(",") if some else []) > _MOST:
            raise BadValue(f"That blow has {len(typed):,} further parts", f"The limit is {_MOST}.")
        return [*map(_read, typed)]

    def rolled(self, name: str, value: Any, roller: Roller) -> dict[str, Any]:
        parts = (Part(type=type, **_DAMAGE.rolled("damage", size, roller)) for size, type in value)
        return {name: tuple(parts)}

    def check(self, label: str, value: Any) -> None:
        _DAMAGE.check("Damage", value.damage)
        _TYPE.check("Type", value.type)
        if value.thrown:
            dice.check(label, value.thrown)

    def typed(self, value: tuple[Mapping[str, Any], ...] | None) -> str:
        return ", ".join(f"{part['damage']} {part['type']}" for part in value or ())


def _read(text: str) -> tuple[int | str, str]:
    if not (found := re.fullmatch(r"(.*\d)\s+([^\W\d]+)", text.strip()[:200])):
        raise UsageError(
            f"{quoted(text.strip())} is not an amount and a type", 'Give both, as in "8 poison".'
        )
    return _DAMAGE.parse(found[1]), _TYPE.clean(found[2])
