"""Unquoted words, read as names and numbers: `t1 t2 2 thug 3 1`."""

import re
from collections.abc import Iterator, Sequence

from ledger import dice
from ledger.errors import UsageError, quoted
from ledger.fields import NAME_LENGTH, WHOLE_NUMBER, Amount, Number, Score, whole_number
from ledger.store.story.name_resolver import NameResolver, Who

# A fraction, a sum or dice: no name is without a letter, and none reads like 2d6.
_NEARLY_A_NUMBER = re.compile(
    r"[+-]?[\d.,]*\d[\d.,]*[de]\d+(?:[k+-].*)?|(?!@)(?=.*\d)[\W\d]+", re.IGNORECASE
)
_LONGEST_NAME = 6


def _is_number(word: Who) -> bool:
    return isinstance(word, str) and bool(WHOLE_NUMBER.fullmatch(word))


def _is_plain(word: Who) -> bool:
    """Whether it could be only a part of a name."""
    return isinstance(word, str) and not word.startswith(("@", "id:")) and not word.endswith("*")


def _one_name(resolver: NameResolver, words: Sequence[Who]) -> bool:
    """Several words are one name if they spell one out, or fit one and nobody else."""
    if not all(map(_is_plain, words)) or any(map(_is_number, words)):
        return False
    texts = [str(word)[:NAME_LENGTH] for word in words]
    if resolver.on_table(joined := " ".join(texts), whole=True):
        return True
    if not resolver.on_table(joined) and not resolver.matches(joined, whole=True):
        return False
    each = [resolver.on_table(text) for text in texts]
    return any(len(found) != 1 for found in each) or len(set().union(*each)) < len(texts)


def _joined(resolver: NameResolver, words: Sequence[Who]) -> Iterator[Who]:
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_NAME), start + 1, -1)
        end = next((end for end in ends if _one_name(resolver, words[start:end])), start + 1)
        yield " ".join(map(str, words[start:end])) if end > start + 1 else words[start]
        start = end


def _whole_sums(words: Sequence[Who]) -> list[Who]:
    """`2d6 + 3` and `2d6 +3` are one word. In `thug 2 +3`, the 2 may be part of the name."""
    found: list[Who] = []
    for word in words:
        last = str(found[-1]) if found else ""
        signed = str(word).startswith("+") and dice.is_formula(last)
        if (word in ("+", "-") and last[-1:].isdecimal()) or signed or re.search(r"\d[+-]$", last):
            found[-1] = f"{last}{word}"
        else:
            found.append(word)
    return found


def completes(resolver: NameResolver, name: Who, number: Who) -> bool:
    """Whether a number that was typed after a name is part of it."""
    if not _is_plain(name) or len(both := f"{name} {number}") > NAME_LENGTH:
        return False
    if not str(number).isdecimal():
        return False
    if resolver.on_table(both):
        return True
    # With Thug 2 retired, `hit thug 2` must not hit the last thug standing for 2.
    alone = resolver.on_table(str(name))
    numbered = not alone or any(letter.isdecimal() for n in alone.values() for letter in n)
    settled = str(name)[-1:].isdecimal() or resolver.on_table(str(name), whole=True)
    return numbered and not settled and bool(resolver.matches(both))


def groups(
    resolver: NameResolver, words: Sequence[Who], *, number: Number | None = None
) -> list[tuple[list[Who], int | None]]:
    """Each run of names with the number after it. Without a `number`, all are parts of names."""
    found: list[tuple[list[Who], int | None]] = []
    run: list[Who] = []
    rolls = isinstance(number, Amount)
    tokens = list(_joined(resolver, _whole_sums(words) if rolls else words))

    def is_number(word: Who) -> bool:
        if rolls and dice.is_formula(word):  # d4 is also short for Drowned 4.
            return not (
                re.fullmatch(r"(?i)d\d+", str(word)) and (not run or _finds(resolver, word))
            )
        is_score = (
            isinstance(number, Score) and isinstance(word, str) and Score.WORD.fullmatch(word)
        )
        return _is_number(word) or bool(run and (is_score or re.fullmatch(r"−\d+", str(word))))

    for index, token in enumerate(tokens):
        if not is_number(token):
            if isinstance(token, str) and _NEARLY_A_NUMBER.fullmatch(token):
                (number.parse if number and rolls else whole_number)(token)
            run.append(token)
        elif not run:
            raise UsageError(
                f"{quoted(token)} needs a name before it",
                "Names come first, as in `hit john 9`. An id is written as id:12.",
            )
        elif not _is_number(tokens[index - 1]) and (
            (_is_plain(run[-1]) and (not number or any(map(is_number, tokens[index + 1 :][:1]))))
            or completes(resolver, run[-1], token)
        ):
            run[-1] = f"{run[-1]} {token}"
        elif number:
            found.append((run, number.parse(str(token))))
            run = []
        else:
            run.append(token)
    return [*found, (run, None)] if run else found


def _finds(resolver: NameResolver, who: Who, retired: bool = False) -> bool:
    return not _is_plain(who) or bool(resolver.matches(str(who)[:NAME_LENGTH], retired=retired))


def everyone(resolver: NameResolver, names: Sequence[Who], *, retired: bool = False) -> list[int]:
    """Each character named, once, in that order."""
    return list(dict.fromkeys(id for who in names for id in resolver.every(who, retired=retired)))


def named(
    resolver: NameResolver, words: Sequence[Who], *, retired: bool = False, several: bool = True
) -> list[int]:
    """Without `several`, the words are one name, though it may end in *."""
    names = [who for run, _ in groups(resolver, words) for who in run]
    if len(words) > 1 and _is_number(words[-1]) and not _finds(resolver, names[-1], retired):
        if _finds(resolver, words[-2], retired) and len(resolver.on_table(str(words[-2]))) < 2:
            raise UsageError(
                f"This takes no number after the name, so {quoted(words[-1])} can't be read",
                "`help COMMAND` lists the options that take one.",
            )
    if len(names) > 1 and not several:
        if resolver.matches(joined := " ".join(map(str, words))[:NAME_LENGTH], retired=retired):
            return [resolver.one(joined, retired=retired)]
        raise UsageError(
            f"This takes one name, and {quoted(joined)} is not one",
            "Give one character at a time. Text of several words needs quotes, and dice commas.",
        )
    return everyone(resolver, names, retired=retired)
