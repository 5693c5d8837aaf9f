"""Small helpers for words, and the one place that makes users' text safe to show."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import TypeVar

T = TypeVar("T")

# Control codes, the marks that reorder text, and bytes that were never text.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Accents, and Hebrew and Arabic points. Other scripts' marks are vowels that tell names apart.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ʼ": "'"}
)
_LINK = r"https?://(?:[\w.~:/?#&=%+,;!-]|@(?!everyone|here))*[\w/=]"
_MARKUP = re.compile(rf"(?P<link>{_LINK})|[\\`*_\[\]|~@]|<(?! )|&(?=\S)")


def visible(text: str, *, lines: bool = False) -> str:
    """Spells out whatever a terminal would obey. Line breaks become spaces, unless `lines`."""
    if text.isprintable():
        return text

    def spell(match: re.Match[str]) -> str:
        if match[0] in "\n\t":
            return match[0] if lines else " "
        return ascii(match[0])[1:-1]

    return _UNSAFE.sub(spell, text.replace("\r\n", "\n"))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 10) -> str:
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def runs(numbers: Iterable[int]) -> list[list[int]]:
    """Sorted, and split wherever one is skipped."""
    groups = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    return [[number for _, number in group] for _, group in groups]


def ranges(numbers: Iterable[int]) -> str:
    """As a command takes them, such as "3 7-12"."""
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs(numbers))


def event_numbers(numbers: Iterable[int]) -> str:
    """Such as "#3, #7–#12 and #20"."""
    parts: list[str] = []
    for run in runs(numbers):
        parts += [f"#{number}" for number in run] if len(run) < 3 else [f"#{run[0]}–#{run[-1]}"]
    return listed(parts)


def abbreviated(text: str) -> str:
    """So that "Badly injured" is BI, and "Bruised" is Br."""
    words = text.split()
    return "".join(word[0] for word in words).upper() if words[1:] else text[:2]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def typed(word: str, otherwise: str = "NAME") -> str:
    """A word for a printed command, in a form that bash, zsh, PowerShell and the prompt keep."""
    if re.fullmatch(r"\w[\w./:=-]*", word):
        return word
    return f'"{word}"' if re.fullmatch(r"[^-\"“”„$`!\\][^\"“”„$`!\\]*", word) else otherwise


def tidy(name: str) -> str:
    return " ".join(name.split()) if isinstance(name, str) else name


def keyword(word: str) -> str:
    """So that "Badly injured" is `badly-injured`."""
    return "-".join(str(word).lower().replace("_", " ").split())


def chosen(typed: str, choices: Collection[str]) -> str:
    """The choice that a word is, or clearly starts; or else the word."""
    word = keyword(typed)
    started = [choice for choice in choices if word and choice.startswith(word)]
    return started[0] if len(started) == 1 and word not in choices else word


def spoken(word: str) -> str:
    """So that `badly-injured` is "Badly injured"."""
    return capital(word.replace("-", " "))


def normalise(text: str) -> str:
    """Text without its case or accents."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


def escaped(text: str) -> str:
    """For Markdown. A web address stays as it is, since a backslash would break the link."""

    def safe(match: re.Match[str]) -> str:
        # The joiner keeps a chat from reading a name as a mention of everyone.
        return match["link"] or ("@\u200d" if match[0] == "@" else f"\\{match[0]}")

    return _MARKUP.sub(safe, visible(text))


def chunks(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk
