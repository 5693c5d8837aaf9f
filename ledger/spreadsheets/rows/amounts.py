"""Numbers as spreadsheets write them, and amounts that name their target: `18 to Creature 1`."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from ledger.errors import Refused, quoted
from ledger.games.parts import LoggedAmount
from ledger.spreadsheets.rows.name_checks import could_be_one_name

_NUMBER = re.compile(r"[+-]?\d{1,9}(?:[.,]\d{0,20})?(?:e[+-]\d\d?)?", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}([ \xa0\u202f'’.,])\d{3}")
# Any other word might mean healing, or "each", so it isn't guessed at.
_SORTS = (
    *("cutting", "piercing", "blunt", "generic"),
    *("acid", "bludgeoning", "cold", "crushing", "electric", "fire", "force", "ice", "lightning"),
    *("magic", "magical", "necrotic", "poison", "psychic", "radiant", "slashing", "thunder"),
)
_HEALING = ("healing", "healed", "heal")
_BRACKET = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_NEXT_BLOW = re.compile(r"(?:[,;] ?(?:and )?| and |\n)(?=\d+\b[^,;]*?\bto )", re.IGNORECASE)
_NEXT_SHARE = re.compile(rf"{_NEXT_BLOW.pattern}| ?[+&] ?(?=\d)", re.IGNORECASE)


_WORKING = re.compile(
    r"(?i)[\d)] ?[/÷x×*] ?[24]\b(?![.,]?\d)|\b(?:hal(?:f|ved)|doubled|resist\w*|vulnerab\w*)\b"
)


_NO_DEFENCE = re.compile(r"(?i)\b(?:crit|sav(?:e|ing))|\dd\d.*[x×*]")


def _is_final(bracket: str) -> bool:
    """It halves or doubles, and doesn't say that this was for a save or a critical hit."""
    saved_only = _NO_DEFENCE.search(bracket) and not re.search("(?i)resist|vulnerab", bracket)
    return bool(_WORKING.search(bracket)) and not saved_only


class Blow(NamedTuple):
    amount: int | None
    target: str | None = None
    type: str | None = None
    aside: str | None = None
    """What the cell said that no field holds."""
    heals: bool = False
    shares: tuple["Blow", ...] = ()
    """What its bracket shares it out as: `6 (2 to A + 4 to B)`."""
    told: LoggedAmount = LoggedAmount()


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
    worded = any(map(str.isalpha, text)) or text.endswith((")", "]"))
    if len(text) > 1_000 or _NUMBER.fullmatch(text) or not worded:
        return [Blow(number("amount", text))]
    spaced, types = re.sub(r"[^\S\n]+", " ", text), tuple(types)
    for form in (_summed(spaced, types), spaced):
        if blows := _blows(form, _NEXT_BLOW, types, is_name):
            return blows
    raise unreadable(text)


def _summed(text: str, types: tuple[str, ...]) -> str:
    """`4 Fire + 2 Cold to A` as `6 (4 Fire + 2 Cold) to A`."""
    whole, to, target = text.partition(" to ")
    sizes = _told(None, "", whole, types).sizes
    return f"{sum(sizes)} ({whole}){to}{target}" if sizes else text


def _told(size: int | None, sort: str, bracket: str, types: tuple[str, ...]) -> LoggedAmount:
    """The bracket gives the parts of a blow if they add up: `4 Fire + 2 Cold`, or `4/2`."""
    plain = _BRACKET.sub("", bracket).lower()
    parts = [re.fullmatch(r" ?(\d{1,9}) *([a-z]*) *", p) for p in re.split(r"[+&,/]| and ", plain)]
    sizes = tuple(int(part[1]) for part in parts if part)
    every = f"{sort} {bracket}".lower()
    sorts = tuple(dict.fromkeys(w for w in re.findall("[a-z]+", every) if w in (*_SORTS, *types)))
    own = tuple(part[2] for part in parts if part and part[2])
    each = own if len(own) == len(sizes) and {*own} <= {*sorts} else () if own else sorts
    if 1 < len(parts) == len(sizes) == len(each) and size in (None, sum(sizes)):
        return LoggedAmount(each, sizes, any(map(_is_final, _BRACKET.findall(bracket))))
    whole = (size,) if size is not None and not sort and sorts == (plain,) else ()
    return LoggedAmount(sorts, whole, _is_final(bracket))


def unreadable(text: str) -> Refused:
    return Refused(f"the amount {quoted(text)} can't be read", 'Write 9, or "9 to NAME".')


@cache
def _grammar(types: tuple[str, ...]) -> re.Pattern[str]:
    sort = rf"(?:{'|'.join(map(re.escape, (*_SORTS, *types)))})\b"
    sorts = rf"{sort}(?:(?: ?[/+&,] ?(?:and )?| and | ){sort})*|(?:{'|'.join(_HEALING)})\b"
    aside = r"(?:[(\[](_*)[)\]] ?)?"
    return re.compile(
        rf"(\d+) ?{aside}(?:({sorts}) ?)?(?:(?:damage|dmg)\b ?)?{aside}(?:(?<=[ )\]])to (.+))?",
        re.IGNORECASE,
    )


def _blows(
    text: str, between: re.Pattern[str], types: tuple[str, ...], is_name: Callable[[str], bool]
) -> list[Blow]:
    """None at all, unless every one can be read."""
    # With the brackets blanked out, nothing inside one can end a blow or name its target.
    blanked = _BRACKET.sub(lambda b: b[0][0] + "_" * (len(b[0]) - 2) + b[0][-1], text)
    blanked = between.sub(lambda gap: "\0" * len(gap[0]), blanked)
    blows = []
    for part in re.finditer(r"[^\0 \n,;](?:[^\0]*[^\0 \n,;])?", blanked):
        if not (match := _grammar(types).fullmatch(blanked, *part.span())):
            return []
        size, first, sort, second, target = (text[slice(*match.span(n))] for n in range(1, 6))
        if not (could_be_one_name(target) or is_name(target)):
            return []
        known, heals = sort.lower() if sort.lower() in types else None, sort.lower() in _HEALING
        aside = ", ".join(filter(None, (first, None if known or heals else sort, second)))
        blow = Blow(number("amount", size), target or None, known, aside or None, heals)
        blow = blow._replace(told=_told(blow.amount, sort, f"{first} {second}".strip(), types))
        if not target and between is _NEXT_BLOW:
            shares = _blows(first or second, _NEXT_SHARE, types, is_name)
            named = all(s.target and (s.target[0].isupper() or is_name(s.target)) for s in shares)
            if named and sum(share.amount or 0 for share in shares) == blow.amount:
                blow = blow._replace(shares=tuple(_share(blow, sort, share) for share in shares))
        blows.append(blow)
    return blows


def _share(whole: Blow, sort: str, share: Blow) -> Blow:
    """It is of the whole's sort, unless it names its own."""
    if share.type or share.heals:
        return share
    aside = ", ".join(filter(None, (share.aside, None if whole.type or whole.heals else sort)))
    logged_amount = share.told._replace(
        sorts=share.told.sorts or tuple(re.findall("[a-z]+", sort.lower()))
    )
    return share._replace(
        type=whole.type, heals=whole.heals, aside=aside or None, told=logged_amount
    )
