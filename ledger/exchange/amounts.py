"""Numbers as spreadsheets write them, and amounts that name their target: `18 to Creature 1`."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import NamedTuple

from ledger.errors import Refused, quoted

_NUMBER = re.compile(r"[+-]?\d{1,9}(?:[.,]\d{0,20})?(?:e[+-]\d\d?)?", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}([ \xa0\u202f'’.,])\d{3}")
# Any other word might mean healing, or "each", so it isn't guessed at.
_SORTS = (
    *("cutting", "piercing", "blunt", "generic"),
    *("acid", "bludgeoning", "cold", "crushing", "electric", "fire", "force", "ice", "lightning"),
    *("magic", "magical", "necrotic", "poison", "psychic", "radiant", "slashing", "thunder"),
)
_ASIDE = r"(?:\(([^()]*)\) ?)?"
_BLOW = re.compile(
    rf"(\d+) ?{_ASIDE}(?:({'|'.join(_SORTS)})\b ?)?(?:(?:damage|dmg)\b ?)?{_ASIDE}"
    r"(?:(?<=[ )])to (.+))?",
    re.IGNORECASE,
)
_NEXT_BLOW = re.compile(r"(?:[,;] ?(?:and )?| and |\n)(?=\d+\b[^,;]*?\bto )", re.IGNORECASE)
_NOT_ONE_NAME = re.compile(
    r"[,;&+/?()=]| x ?\d| [-–—] |\d[-–]\d"
    r"|\b(?:to|and|or|in|on|at|with|for|from|by|each|all|both|twice|thrice|again)\b"
    r"|^(?:every(?:one|body)|(?:him|her|it|them)(?:sel(?:f|ves))?|self|same|ditto|unknown|hit)$"
    r"|^(?:the |his |her )?(?:left |right )?(?:head|face|neck|arm|hand|chest|body|back|leg|foot)$",
    re.IGNORECASE,
)


def could_be_one_name(text: str) -> bool:
    """Not a list, a remark or a stand-in such as "ditto", which would invent a character."""
    return not _NOT_ONE_NAME.search(text)


class Blow(NamedTuple):
    amount: int | None
    target: str | None = None
    type: str | None = None
    aside: str | None = None
    """What the cell said that no field holds."""


def number(column: str, text: str) -> int:
    text = text.lstrip("'").replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        if grouped[1] not in ".,":
            return int(text.replace(grouped[1], ""))
        raise Refused(
            f"the {column} {quoted(text)} could be thousands or a fraction",
            "Write it in digits alone.",
        )
    if _NUMBER.fullmatch(text) and (value := Decimal(text.replace(",", "."))) == int(value):
        return int(value)
    raise Refused(f"the {column} {quoted(text)} is not a whole number", "Write one such as 9.")


def value(column: str, text: str) -> int:
    """A number that is set, where +2 would look as if it added."""
    if text.lstrip("'").startswith("+"):
        raise Refused(f"the {column} {quoted(text)} has a sign, but is set", "Write the new value.")
    return number(column, text)


def blows(text: str, types: Collection[str], is_name: Callable[[str], bool]) -> list[Blow]:
    """`is_name` vouches for a known name that would otherwise look like several."""
    if len(text) > 1_000 or _NUMBER.fullmatch(text) or not any(map(str.isalpha, text)):
        return [Blow(number("amount", text))]
    found = []
    for part in _NEXT_BLOW.split(re.sub(r"[^\S\n]+", " ", text)):
        blow = _BLOW.fullmatch(part.strip(" \n,;"))
        if not blow or not (could_be_one_name(blow[5] or "") or is_name(blow[5])):
            raise Refused(f"the amount {quoted(text)} can't be read", 'Write 9, or "9 to NAME".')
        sort = blow[3] and blow[3].lower()
        known = sort if sort in types else None
        aside = ", ".join(filter(None, (blow[2], None if known else blow[3], blow[4])))
        found.append(Blow(number("amount", blow[1]), blow[5], known, aside or None))
    return found
