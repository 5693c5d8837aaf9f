"""How typed text matches a name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby

from ledger.text import normalise

Who = str | int
"""A name, the start of one, or an id."""


def _sort(letter: str) -> str:
    if letter.isdecimal():
        return "number"
    return "word" if unicodedata.category(letter)[0] in "LMN" else ""


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple("".join(run) for sort, run in groupby(normalise(name), _sort) if sort)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Equal for two spellings of one whole name."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words(name)))


def starts(typed: str, name: str, *, initials: bool = False) -> bool:
    """Whether the typed words start words of the name, in order, with numbers matched whole.

    A typed word may run on past a whole word (`obr` for O'Brien), and with `initials` past
    any part of one (`jd` for José Díaz).
    """
    wanted, have = words(typed), words(name)
    if not wanted or not any(word[0] == wanted[0][0] for word in have):
        return False
    if any(word.isdecimal() and word not in have for word in wanted):
        return False

    @cache
    def match(part: int, letter: int, word: int) -> bool:
        if part == len(wanted):
            return True
        if word == len(have):
            return False
        rest, this = wanted[part][letter:], have[word]
        if rest.isdecimal() or this.isdecimal():
            if rest == this and match(part + 1, 0, word + 1):
                return True
        elif this.startswith(rest) and match(part + 1, 0, word + 1):
            return True
        else:
            for size in range(1 if initials else len(this), min(len(this), len(rest) - 1) + 1):
                if rest.startswith(this[:size]) and match(part, letter + size, word + 1):
                    return True
        return (initials or not letter) and match(part, letter, word + 1)

    return any(not word.isdecimal() for word in wanted) and match(0, 0, 0)


def starting(typed: str, names: Iterable[str]) -> set[str]:
    """The names that typed text starts. Initials count only if nothing plainer matches."""
    names = set(names)
    return {name for name in names if starts(typed, name)} or {
        name for name in names if starts(typed, name, initials=True)
    }


def number_in(name: str, base: str) -> int | None:
    """The 3 of "Thug 3", if the rest of the name is `base`."""
    *stem, last = words(name) or [""]
    return int(last) if last.isdecimal() and key(" ".join(stem)) == key(base) else None


def unnumbered(name: str) -> str:
    """What like extras share: the Thug of "Thug 3"."""
    return re.sub(r" \d+$", "", name)
