"""One cell as a field's value, as people and stat blocks write it."""

import re
from typing import Any

import msgspec

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import Choice, Choices, Dice, Field, Number, Score, Switch
from ledger.history import names
from ledger.spreadsheets.rows import amounts
from ledger.text import normalise

_YES = re.compile(r"y|yes|true|1(?:[.,]0+)?|[x✓✔☑✅]|si|oui|ja|verdadero|vrai|wahr")
_NO = re.compile(r"n|no|false|0(?:[.,]0+)?|☐|non|nein|falso|faux|falsch|pc|visible")
# The bracket of "12 (31)" might be the maximum, so it takes a word, dice or a sign.
_EXPLAINED = re.compile(r"(\d+(?= ?\([^()]*[^\W\d])|[+−-]\d+) ?\([^()]*\)")
_CONDITIONS = {
    *("blinded", "charmed", "deafened", "exhaustion", "exhausted", "frightened", "grappled"),
    *("incapacitated", "invisible", "paralyzed", "paralysed", "petrified", "poisoned", "prone"),
    *("restrained", "stunned", "unconscious"),
}
_FILLERS = {"and", "or", "damage", "magical", "attacks", "weapons"}
_WEAPONS = r"(?:bludgeoning|piercing|slashing)"
_THREE = rf"{_WEAPONS}(?:(?:, ?|,? and |/| ){_WEAPONS}){{0,2}}(?: damage)?"
_MUNDANE = r"non[- ]?magical"
_NONMAGICAL = re.compile(
    rf"(?:{_THREE} )?\(?from (?:{_MUNDANE}(?: weapons?)?(?: attacks)?"
    r"|(?:weapons|attacks) that (?:aren['’]t|are not) magical)\)?"
    rf"|{_THREE} \({_MUNDANE}\)|{_MUNDANE} {_THREE}(?: (?:from )?(?:attacks|weapons))?"
)
_PROVISO = re.compile(
    r"(?i)\b(?:from|that|while|when|unless|except|against|by|with|not|if|in)\b|\("
)
_QUALIFIED = re.compile(rf"{_PROVISO.pattern}|\bmagical")


def value(column: str, field: Field, text: str) -> Any:
    """None if it says that there is none."""
    if column == "sheet_counters":
        return _counters(text)
    if isinstance(field, Number | Choices) and text.lower() == "na":
        return None
    if isinstance(field, Number):
        return _number(column, field, text)
    if isinstance(field, Switch):
        word = normalise(text[:100])
        if _YES.fullmatch(word) or names.key(word) == names.key(column):
            return True
        if _NO.fullmatch(word):
            return False
        raise Refused(f"the {column} {quoted(text)} is neither yes nor no", "Write yes or no.")
    if isinstance(field, Choices):
        return _several(column, field, text)
    if not isinstance(field, Choice | Dice):
        return text
    parsed = field.clean(field.parse(text))
    if column == "type":  # Other names may differ by the kind.
        field.check(field.title(column), parsed)
    return parsed


def is_qualified(field: Field, text: str) -> bool:
    """It has a proviso which no sheet can hold, such as "that aren't silvered"."""
    if not isinstance(field, Choices):
        return False
    text = text[:1000].lower()
    of_some = any(0 < len(re.findall(_WEAPONS, found)) < 3 for found in _NONMAGICAL.findall(text))
    return of_some or bool(_QUALIFIED.search(_NONMAGICAL.sub("", text)))


def _number(column: str, field: Number, text: str) -> int | float:
    text = match[1] if (match := _EXPLAINED.fullmatch(text[:200])) else text
    text = re.sub(r"^[−–](?=\d)", "-", text)
    if isinstance(field, Score) and re.fullmatch(r"-?\d{1,4}[.,]\d\d?0*", text):
        score: float = field.clean(float(text.replace(",", ".")))
        return score
    return (amounts.number if field.adds and field.low < 0 else amounts.value)(column, text)


def _several(column: str, field: Choices, text: str) -> tuple[str, ...]:
    words: list[str] = []
    for clause in _NONMAGICAL.sub(", nonmagical ", text[:1000].lower()).split(";"):
        qualified = False
        for piece in clause.split(","):
            head, *proviso = _PROVISO.split(piece, 1)
            own = [w for w in names.words(head) if w not in _FILLERS and w not in _CONDITIONS]
            if proviso and "all" in own:
                raise Refused(f"the {column} {quoted(text)} can't be read", "List the types.")
            # What follows a proviso may be the rest of it: "that aren't silver, or adamantine".
            words += [word for word in own if word in field.choices or not qualified]
            qualified = qualified or bool(proviso)
    chosen_words: tuple[str, ...] = field.clean(words)
    field.check(field.title(column), chosen_words)
    return chosen_words


def _counters(text: str) -> tuple[ev.SheetCounter, ...]:
    try:
        return msgspec.json.decode(text, type=tuple[ev.SheetCounter, ...])
    except (msgspec.DecodeError, RecursionError):
        raise Refused(
            f"the counters {quoted(text)} can't be read", "Write them as `bestiary --csv` does."
        ) from None
