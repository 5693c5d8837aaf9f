"""Small helpers for a game's phrases."""

from collections.abc import Mapping
from typing import Any

Values = Mapping[str, Any]


def given(fields: Values, field: str, form: str) -> str:
    """The form filled with the field, or nothing if the reader has no such field."""
    value = fields.get(field)
    return "" if value is None or value is False else form.format(value)


def bracketed(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""


def joins(who: str, fields: Values, sheet: list[str]) -> str:
    role = ["hidden"] if fields.get("hidden") else ["non-player"] if fields.get("npc") else []
    return f"{who} joins{bracketed([*role, *sheet])}"


def thrown(fields: Values) -> str:
    """How an amount came about, in brackets: "11-3", or "the ledger's 2d6+3: 4, 2"."""
    if not (how := fields.get("thrown")):
        return ""
    faces = ", ".join(map(str, how.get("faces", ())))
    return f" (the ledger's {how['formula']}: {faces})" if faces else f" ({how['formula']})"
