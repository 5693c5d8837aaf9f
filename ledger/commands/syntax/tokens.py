"""A line split into words as people type them, not as a shell would."""

import re
from contextlib import suppress

from ledger.errors import UsageError

LONGEST_LINE, MOST_WORDS = 50_000, 5_000
_OPENING = re.compile(r"""(--?[\w-]+=|\w+=)?(["“„'‘])""")
# A quote closes only at the end of a word, so an apostrophe inside one is a letter.
_DOUBLE = re.compile(r'(.*?)(?:(?<!\\)["”“](?=\s|$)|"(?=\s*$))', re.DOTALL)
_SINGLE = re.compile(r"(.*?)['’](?=\s|$)(?<!'\"'\"')", re.DOTALL)
_WORD = re.compile(r"\S+")
_APOSTROPHE = "'\"'\"'"
"""How a shell script spells one inside single quotes."""


def split(line: str, *, unfinished: bool = False) -> list[str]:
    """A line that is still being typed is `unfinished`: its last quote may be open."""
    if len(line) > LONGEST_LINE:
        raise UsageError(f"The line is over {LONGEST_LINE:,} characters long", "Shorten it.")
    words: list[str] = []
    end = 0
    unclosed = False
    while word := _WORD.search(line, end):
        text, end = word[0], word.end()
        if opening := _OPENING.match(line, word.start()):
            start, single = opening[1] or "", opening[2] in "'‘"
            closed = None if single and unclosed else _closed(line, opening.end(), single)
            if closed:
                text, end = start + closed[0], closed[1]
            elif unfinished:
                text, end = start + line[opening.end() :], len(line)
            elif single:  # As in 'tis.
                unclosed = True
            else:
                raise UsageError("A quotation mark is never closed", 'End the text with ".')
        words.append(text)
        check_length(words)
    return words[1:] if words[:1] == ["ledger"] else words


def check_length(words: list[str]) -> None:
    if len(words) > MOST_WORDS:
        raise UsageError(f"The line has over {MOST_WORDS:,} words", "Shorten it.")


def _closed(line: str, start: int, single: bool) -> tuple[str, int] | None:
    if match := (_SINGLE if single else _DOUBLE).match(line, start):
        escape, letter = (_APOSTROPHE, "'") if single else ('\\"', '"')
        return match[1].replace(escape, letter), match.end()
    return None


def quote(word: str) -> str:
    """So that `split` gives it back."""
    if _WORD.fullmatch(word) and not _OPENING.match(word):
        return word
    # A phone types curly quotation marks, which would close a straight one early.
    for spelling in (
        '"' + word.replace('"', '\\"') + '"',
        "'" + word.replace("'", _APOSTROPHE) + "'",
    ):
        with suppress(UsageError):
            if split(f"a {spelling} 'z'") == ["a", word, "z"]:
                return spelling
    return "'" + re.sub("['’]", _APOSTROPHE, word) + "'"
