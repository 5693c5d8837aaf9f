"""Unquoted words, read as names and numbers: `t1 t2 2 thug 3 1`."""

import re
from collections.abc import Iterator, Sequence

from ledger.campaign.cast import Cast, Who
from ledger.errors import Refused, UsageError, quoted
from ledger.rules import limits

_NUMBER = re.compile(r"[+-]?\d+")
_NEARLY_A_NUMBER = re.compile(r"[+-]?[\d.,]*\d[\d.,]*(?:[de]\d+(?:[+-]\d+)?)?", re.IGNORECASE)
_LONGEST_NAME = 6


def _is_number(word: Who) -> bool:
    return isinstance(word, str) and bool(_NUMBER.fullmatch(word))


def _is_plain(word: Who) -> bool:
    """Whether it could be only a part of a name."""
    return isinstance(word, str) and not word.startswith(("@", "id:")) and not word.endswith("*")


def whole_number(word: str) -> int:
    if not _NUMBER.fullmatch(word.strip()):
        raise UsageError(f"{quoted(word)} is not a whole number", "Give one such as 9.")
    if len(word) > 18:
        raise Refused("That number is too large", "Check it for a slip of the fingers.")
    return int(word)


def plain_number(word: str) -> int:
    """For a value that is set, where +2 would look as if it added."""
    number = whole_number(word)
    if word.strip()[0] in "+-" and number >= 0:
        raise UsageError(
            f"{quoted(word)} has a sign, but this sets the value and doesn't add to it",
            "Give the new value, without a sign.",
        )
    return number


def _one_name(cast: Cast, words: Sequence[Who]) -> bool:
    """Several words are one name if they spell one out, or fit one and nobody else."""
    if not all(map(_is_plain, words)) or any(map(_is_number, words)):
        return False
    texts = [str(word)[: limits.NAME_LENGTH] for word in words]
    if cast.on_table(joined := " ".join(texts), whole=True):
        return True
    if not cast.on_table(joined) and not cast.matches(joined, whole=True):
        return False
    each = [cast.on_table(text) for text in texts]
    return any(len(found) != 1 for found in each) or len(set().union(*each)) < len(texts)


def _joined(cast: Cast, words: Sequence[Who]) -> Iterator[Who]:
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_NAME), start + 1, -1)
        end = next((end for end in ends if _one_name(cast, words[start:end])), start + 1)
        yield " ".join(map(str, words[start:end])) if end > start + 1 else words[start]
        start = end


def completes(cast: Cast, name: Who, number: Who) -> bool:
    """Whether a number that was typed after a name is part of it."""
    if not _is_plain(name) or len(both := f"{name} {number}") > limits.NAME_LENGTH:
        return False
    if not str(number).isdecimal():
        return False
    if cast.on_table(both):
        return True
    # With Thug 2 retired, `hit thug 2` must not hit the last thug standing for 2.
    alone = cast.on_table(str(name))
    numbered = not alone or any(letter.isdecimal() for n in alone.values() for letter in n)
    settled = str(name)[-1:].isdecimal() or cast.on_table(str(name), whole=True)
    return numbered and not settled and bool(cast.matches(both))


def groups(
    cast: Cast, words: Sequence[Who], *, numbers: bool = True, adds: bool = True
) -> list[tuple[list[Who], int | None]]:
    """Each run of names with the number after it. Without `numbers`, all are parts of names."""
    found: list[tuple[list[Who], int | None]] = []
    run: list[Who] = []
    tokens = list(_joined(cast, words))
    for index, token in enumerate(tokens):
        if not _is_number(token):
            if isinstance(token, str) and _NEARLY_A_NUMBER.fullmatch(token):
                whole_number(token)
            run.append(token)
        elif not run:
            raise UsageError(
                f"{quoted(token)} needs a name before it",
                "Names come first, as in `hit john 9`. An id is written as id:12.",
            )
        elif not _is_number(tokens[index - 1]) and (
            (_is_plain(run[-1]) and (not numbers or any(map(_is_number, tokens[index + 1 :][:1]))))
            or completes(cast, run[-1], token)
        ):
            run[-1] = f"{run[-1]} {token}"
        elif numbers:
            found.append((run, (whole_number if adds else plain_number)(str(token))))
            run = []
        else:
            run.append(token)
    return [*found, (run, None)] if run else found


def everyone(cast: Cast, names: Sequence[Who], *, retired: bool = False) -> list[int]:
    """Each character named, once, in that order."""
    return list(dict.fromkeys(id for who in names for id in cast.every(who, retired=retired)))


def named(
    cast: Cast, words: Sequence[Who], *, retired: bool = False, several: bool = True
) -> list[int]:
    """Without `several`, the words are one name, though it may end in *."""
    names = [who for run, _ in groups(cast, words, numbers=False) for who in run]
    if len(names) > 1 and not several:
        if cast.matches(joined := " ".join(map(str, words))[: limits.NAME_LENGTH], retired=retired):
            return [cast.one(joined, retired=retired)]
        raise UsageError(
            f"This takes one name, and {quoted(joined)} is not one",
            "Give one character at a time. Text of several words needs quotes, and dice commas.",
        )
    return everyone(cast, names, retired=retired)
