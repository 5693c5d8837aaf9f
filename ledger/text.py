"""Small helpers for words, and the one place that makes users' text safe to show."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

# Control codes, the marks that reorder text, and bytes that were never text.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str, *, lines: bool = False) -> str:
    """Spells out whatever a terminal would obey. Line breaks become spaces, unless `lines`."""

    def spell(found: re.Match[str]) -> str:
        if found[0] in "\n\t":
            return found[0] if lines else " "
        return ascii(found[0])[1:-1]

    return _UNSAFE.sub(spell, text.replace("\r\n", "\n"))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 10) -> str:
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def event_numbers(numbers: Iterable[int]) -> str:
    """Such as "#3, #7–#12 and #20"."""
    parts: list[str] = []
    for _, group in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        run = [f"#{number}" for _, number in group]
        parts += run if len(run) < 3 else [f"{run[0]}–{run[-1]}"]
    return listed(parts)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def typed(word: str, otherwise: str = "NAME") -> str:
    """A word for a printed command, in a form that bash, zsh, PowerShell and the prompt keep."""
    if re.fullmatch(r"\w[\w./:=-]*", word):
        return word
    return f'"{word}"' if re.fullmatch(r"[^-\"“”„$`!\\][^\"“”„$`!\\]*", word) else otherwise
