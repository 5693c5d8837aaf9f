"""Reading a formula into a tree.

In `2d6ro<3[fire]+1`, the *pool* `2d6ro<3` is two six-sided dice with one *modifier*, `ro<3`.
`[fire]` is a *label*. The *terms* are what is added or taken off: the pool, and the 1.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from ledger.errors import BadValue, Refused, UsageError, quoted

MOST_DICE, MOST_SIDES, _LONGEST = 100, 1_000, 100
REROLL, REROLL_ONCE, EXPLODE, AT_LEAST, AT_MOST = "rr", "ro", "e", "mi", "ma"
KEEP_HIGHEST, KEEP_LOWEST = "kh", "kl"

_SIGNS = str.maketrans("−–×÷", "--*/")
_MODIFIER = re.compile(
    r"(k[hl]?|[pd][hl]|d(?=\d)|m[ia](?=\d))(\d*)|(r[ro]?|e|!)(?:([<>]?=?)(\d+))?"
)
_POOL = re.compile(rf"(\d*)d(\d+|%)((?:{_MODIFIER.pattern})*+)")
_TOKEN = re.compile(rf"{_POOL.pattern}|\d+|\[[^\[\]]*\]|//|\S")
_ADVANTAGE = re.compile(r"(?<![a-z\[])(adv|dis)(?:advantage|antage)?(?![a-z\]])")
_LONE_D20 = re.compile(r"(?<![\w\[])1?d20(?![\w!])")
_START = re.compile(
    r"[-+( ]*(?:\d*d[\d%]|\d+d(?![a-eg-z])|[\d.,]+ ?(?:[-+*/()\[^]|x(?![a-z])))|[-+]?\("
)
_HINT = "Write dice as in 2d6+3, (8d6)/2, 4d6kh3, 2d6ro<3 or 1d20+5 adv."


class Modifier(NamedTuple):
    action: str
    number: int = 0
    """How many dice it keeps, or the least or most that a die counts for."""
    faces: frozenset[int] = frozenset()
    """The faces that are rolled again, or that explode."""


class Pool(NamedTuple):
    dice: int
    sides: int
    modifiers: tuple[Modifier, ...]

    def has(self, *actions: str) -> bool:
        return any(modifier.action in actions for modifier in self.modifiers)


class Arithmetic(NamedTuple):
    left: "Tree"
    sign: str
    right: "Tree"


Tree = int | Pool | Arithmetic


def _tidy(text: str) -> str:
    return " ".join(text.lower().translate(_SIGNS).split())


def _tokens(formula: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(formula)]


def _unreadable(formula: str, cause: str = "") -> UsageError:
    return UsageError(
        f"{quoted(formula)} is not a whole number, a sum or dice{cause and ': '}{cause}", _HINT
    )


def starts_like_one(text: str) -> bool:
    """Whether it begins as dice or a sum do. A plain number doesn't."""
    return bool(_START.match(_tidy(text[:_LONGEST])))


def goes_on(start: str, word: str) -> bool:
    """Whether the next word of a line is more of the formula that `start` begins."""
    start, word = _tidy(start), _tidy(word)
    return (
        start.endswith((*"+-*/(", " x"))
        or start.count("[") > start.count("]")
        or word.startswith(tuple("+-*/)["))
        or word == "x"
        or bool(_ADVANTAGE.match(word) and "d" in start)
    )


def is_formula(text: object) -> bool:
    """A plain number is not one."""
    try:
        return isinstance(text, str) and not spelled(text).lstrip("+-").isdecimal()
    except Refused:
        return False


def spelled(text: str, labels: Collection[str] = ()) -> str:
    """A formula as it is stored. One of the `labels` needs no brackets, as in "4 fire"."""
    if len(text := _tidy(text)) > 3 * _LONGEST:
        raise _too_long()
    text = re.sub(
        r"\[[^\]]*\]|(?<=[^-+*/(] )[a-z]+\b",
        lambda word: f"[{word[0]}]" if word[0] in labels else word[0],
        text,
    )
    text = _with_advantage(text)
    check_count(sum(pool.dice for pool in pools(tree(text))))
    if len(formula := "".join(_tokens(text))) > _LONGEST:
        raise _too_long()
    return formula


def _too_long() -> BadValue:
    return BadValue("That sum is too long", f"The limit is {_LONGEST} characters.")


def _with_advantage(text: str) -> str:
    """`1d20+5 adv` is `2d20kh1+5`. Advantage and disadvantage cancel each other."""
    if not (words := {*_ADVANTAGE.findall(text)}):
        return text
    pool = "1d20" if len(words) > 1 else "2d20kh1" if "adv" in words else "2d20kl1"
    formula, changed = _LONE_D20.subn(pool, _ADVANTAGE.sub("", text), count=1)
    if not changed:
        raise _unreadable(text, "adv and dis go after a single d20")
    return formula


def check_count(count: int) -> None:
    if count > MOST_DICE:
        raise BadValue(f"That is {count:,} dice", f"The limit is {MOST_DICE}.")


@lru_cache(256)
def tree(formula: str) -> Tree:
    """Multiplying and dividing come before adding and taking off. Labels are passed over."""
    waiting = [token for token in reversed(_tokens(formula)) if not _is_label(token)]

    def take(*signs: str) -> str:
        return waiting.pop() if waiting and waiting[-1] in signs else ""

    def terms() -> Tree:
        left = factors()
        while sign := take("+", "-"):
            left = Arithmetic(left, sign, factors())
        return left

    def factors() -> Tree:
        left = single()
        while sign := take("*", "/", "//"):
            left = Arithmetic(left, sign[0], single())
        return left

    def single() -> Tree:
        if sign := take("+", "-"):
            return Arithmetic(0, sign, single())
        if take("("):
            inner = terms()
            if not take(")"):
                raise _unreadable(formula, "" if waiting else "a bracket is never closed")
            return inner
        token = waiting.pop() if waiting else ""
        if pool := _POOL.fullmatch(token):
            return _pool(pool)
        if not token.isdecimal():
            raise _unreadable(formula)
        return int(token)

    whole = terms()
    if waiting:
        raise _unreadable(formula, "write * to multiply" if waiting[-1] == "x" else "")
    return whole


def _is_label(token: str) -> bool:
    return token.startswith("[") and token.endswith("]")


def _pool(match: re.Match[str]) -> Pool:
    dice, sides = int(match[1] or 1), 100 if match[2] == "%" else int(match[2])

    def refuse(hint: str) -> BadValue:
        return BadValue(f"The dice {quoted(match[0])} can't be rolled", hint)

    if not (dice and 0 < sides <= MOST_SIDES):
        raise refuse(f"Roll one or more dice of 1 to {MOST_SIDES:,} sides.")
    if "!!" in match[0]:
        raise refuse("Write one ! for dice that explode.")
    modifiers: list[Modifier] = []
    for typed in _MODIFIER.finditer(match[3]):
        modifier = _by_number(typed, dice) if typed[1] else _by_face(typed, sides)
        if modifier.faces and modifiers and modifiers[-1].action == modifier.action:
            modifier = modifier._replace(faces=modifier.faces | modifiers.pop().faces)
        if modifier.action in (REROLL, EXPLODE) and len(modifier.faces) == sides:
            raise refuse("Every face would be rolled again, so it would never end.")
        modifiers.append(modifier)
    keeps = [m.number for m in modifiers if m.action in (KEEP_HIGHEST, KEEP_LOWEST)]
    if keeps[1:] or not all(0 < number <= dice for number in keeps):
        raise refuse("Keep or drop only once, and keep from one to all of the dice.")
    return Pool(dice, sides, tuple(modifiers))


def _by_number(typed: re.Match[str], dice: int) -> Modifier:
    word, number = typed[1], int(typed[2] or 1)
    if word.startswith("m"):
        return Modifier(word, number)
    if word.startswith("k"):
        return Modifier(KEEP_LOWEST if word == "kl" else KEEP_HIGHEST, number)
    return Modifier(KEEP_LOWEST if word.endswith("h") else KEEP_HIGHEST, dice - number)


def _by_face(typed: re.Match[str], sides: int) -> Modifier:
    word, sign = typed[3], typed[4] or "="
    action = {"r": REROLL, "!": EXPLODE}.get(word, word)
    number = int(typed[5] or (sides if action == EXPLODE else 1))
    # `r` and `!` are Roll20's spellings, and there < and > include the number.
    included = "=" in sign or word in ("r", "!")
    faces = (
        face
        for face in range(1, sides + 1)
        if (included if face == number else ("<" if face < number else ">") in sign)
    )
    return Modifier(action, faces=frozenset(faces))


def pools(part: Tree) -> Iterator[Pool]:
    if isinstance(part, Pool):
        yield part
    elif isinstance(part, Arithmetic):
        yield from (*pools(part.left), *pools(part.right))


def doubled(formula: str) -> str:
    """With every die rolled twice: `1d8+3` becomes `2d8+3`."""

    def twice(token: str) -> str:
        if not (pool := _POOL.fullmatch(token)):
            return token
        if _pool(pool).has(KEEP_HIGHEST, KEEP_LOWEST):
            return f"({token}+{token})"
        return f"{2 * int(pool[1] or 1)}{token[len(pool[1]) :]}"

    return spelled("".join(map(twice, _tokens(formula))))


def labelled_terms(formula: str) -> list[tuple[str, list[str]]]:
    """Each term with its sign, and apart from it the labels in it: `2d6[fire]+1` gives
    ("2d6", ["fire"]) and ("+1", [])."""
    terms: list[tuple[list[str], list[str]]] = [([], [])]
    for token in _tokens(formula):
        so_far = terms[-1][0]
        is_whole = (
            so_far and so_far[-1][-1] not in "+-*/" and so_far.count("(") == so_far.count(")")
        )
        if _is_label(token):
            terms[-1][1].append(token[1:-1].strip())
        elif token in ("+", "-") and is_whole:
            terms.append(([token], []))
        else:
            so_far.append(token)
    return [("".join(tokens), labels) for tokens, labels in terms]
