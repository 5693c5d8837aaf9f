"""Small helpers for a game's phrases."""

from collections.abc import Mapping
from typing import Any

Fields = Mapping[str, Any]


def given(fields: Fields, field: str, form: str) -> str:
    """The form filled with the field, or nothing if the reader has no such field."""
    value = fields.get(field)
    return "" if value is None or value is False else form.format(value)


def bracketed(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""
