"""Unquoted words, read as names and numbers: `t1 t2 2 thug 3 1`."""

import re
from collections.abc import Iterator, Sequence

from ledger import dice
from ledger.errors import UsageError, quoted
from ledger.fields import NAME_LENGTH, WHOLE_NUMBER, Amount, Number, Score, whole_number
from ledger.history.names import Who
from ledger.store.story.name_resolver import NameResolver
from ledger.text import listed

# A fraction, a sum or dice: no name is without a letter, and none reads like 2d6.
_NEARLY_A_NUMBER = re.compile(
    r"[+-]?[\d.,]*\d[\d.,]*[de]\d+(?:[k+-].*)?|(?!@)(?=.*\d)[\W\d]+", re.IGNORECASE
)
_LONGEST_NAME, _FEW = 6, 20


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
    return any(len(matches) != 1 for matches in each) or len(set().union(*each)) < len(texts)


def _joined(resolver: NameResolver, words: Sequence[Who]) -> Iterator[Who]:
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + _LONGEST_NAME), start + 1, -1)
        end = next((end for end in ends if _one_name(resolver, words[start:end])), start + 1)
        yield " ".join(map(str, words[start:end])) if end > start + 1 else words[start]
        if end == start + 1 and len(words) - end > _FEW and _is_nobody(resolver, words[start]):
            yield from words[end:]  # The line will be refused, so the rest needs no queries.
            return
        start = end


def _is_nobody(resolver: NameResolver, word: Who) -> bool:
    return (
        str(word)[:1].isalpha()
        and not dice.starts_like_one(str(word))
        and not (Score.WORD.fullmatch(str(word)) or _finds(resolver, word))
    )


def _starts_amount(resolver: NameResolver, word: Who, *, after_name: bool) -> bool:
    """Whether a word is a number, or is meant as a sum or dice. d4 is also short for Drowned 4."""
    if not isinstance(word, str):
        return False
    if _is_number(word.replace("−", "-")):
        return True
    if not dice.starts_like_one(word):
        return False
    if re.fullmatch(r"(?i)d\d+", word):
        return after_name and not _finds(resolver, word)
    if word.endswith("*"):  # The 7* of `7* 2` is no pattern of names.
        return after_name and not word[0].isalpha()
    return dice.is_formula(word) or not _finds(resolver, word)


def _may_number(resolver: NameResolver, name: Who, number: str) -> bool:
    """Whether it could be which of several namesakes is meant, as the 2 in `thug 2 +3` is."""
    if not (number.isdecimal() and _is_plain(name)) or str(name)[-1:].isdecimal():
        return False
    namesakes = resolver.on_table(str(name)[:NAME_LENGTH]).values()
    whole = resolver.on_table(str(name)[:NAME_LENGTH], whole=True)
    numbered = not whole and any(other[-1].isdecimal() for other in namesakes)
    return numbered or completes(resolver, name, number)


def _is_type(resolver: NameResolver, field: Amount, word: str, rest: Sequence[Who]) -> bool:
    """Whether the word after an amount is its type, and not the start of the next name."""
    if word.lower() not in field.types:
        return False
    if not rest or dice.goes_on("", str(rest[0])) or not (people := resolver.on_table(word)):
        return True
    if _starts_amount(resolver, rest[0], after_name=True) or _one_name(resolver, [word, rest[0]]):
        return False
    raise UsageError(
        f"{quoted(word)} could be a type, or {listed([*people.values()])}",
        f"Write [{word}] for the type, or id:{max(people)} for the character.",
    )


def whole_amounts(resolver: NameResolver, words: Sequence[Who], field: Amount) -> list[Who]:
    """With an amount that was typed with spaces as one word: `7 * 2`, `1d20 -1` or `4 fire`."""
    joined: list[Who] = []
    in_amount = False
    for index, word in enumerate(words):
        if in_amount and isinstance(word, str):
            amount, rest = str(joined[-1]), words[index + 1 : index + 2]
            signed = re.match(r"[-+−][^-+−]", word)
            if signed and joined[1:] and _may_number(resolver, joined[-2], amount):
                joined.append(word)
                continue
            if dice.goes_on(amount, word) or _is_type(resolver, field, word, rest):
                joined[-1] = f"{amount} {word}"
                continue
            # At the end of the line, the kh3 of `4d6 kh3` can't be a name: it has no number.
            if not rest and word[:1].isalpha() and "d" in amount and dice.is_formula(amount + word):
                joined[-1] = amount + word
                continue
        in_amount = _starts_amount(resolver, word, after_name=bool(joined))
        joined.append(word)
    return joined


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
    runs: list[tuple[list[Who], int | None]] = []
    run: list[Who] = []
    rolls = isinstance(number, Amount)
    if isinstance(number, Amount):
        words = whole_amounts(resolver, words, number)
    tokens = list(_joined(resolver, words))

    def is_number(word: Who) -> bool:
        # An amount that was put together from several words is known by its first.
        if rolls and isinstance(word, str) and not _finds_whole(resolver, word):
            if _starts_amount(resolver, word.partition(" ")[0], after_name=bool(run)):
                return True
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
            runs.append((run, number.parse(str(token))))
            run = []
        else:
            run.append(token)
    return [*runs, (run, None)] if run else runs


def _finds_whole(resolver: NameResolver, word: str) -> bool:
    """Whether several words are the name of someone on the table, such as "7 Veils"."""
    return " " in word and bool(resolver.on_table(word[:NAME_LENGTH], whole=True))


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
