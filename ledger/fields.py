"""What a field is: how it is typed, what it may hold, and who may see it or give it.

One of these goes in the annotation of each field of an event, and of each option of a command.
Options, `amend`, limits, secrecy, import columns and forms are all made from it.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from types import NoneType
from typing import Any, ClassVar

import msgspec

from ledger import dice
from ledger.dice import MOST_DICE
from ledger.errors import BadValue, UsageError, quoted, suggest
from ledger.text import capital, chosen, tidy

MOST = 9_999
MOST_EVENTS = 2**31 - 2
NAME_LENGTH = 100
TEXT_LENGTH = 10_000
OUT = "out"
"""In place of an initiative: they sit this fight out."""
LAST = "last"
"""In place of an event's number: the latest story event in force."""

WHOLE_NUMBER = re.compile(r"[+-]?\d+")
PERIOD = re.compile(r"(?i)(?:session|day)[: ]\d{1,9}|combat[: ]\d{1,9}(?::\d{1,9})?")
RANGE = re.compile(r"#?(\d{1,9})[-–]#?(\d{1,9})")
# PostgreSQL holds no NUL, and a lone surrogate is a byte that was never text.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


Roller = Callable[[dice.ToRoll, dice.Range], tuple[int, ...]]
"""Gives the faces for a formula, whose total will be in that range."""
MINUTES = {"minutes": 1, "hours": 60, "days": 24 * 60, "weeks": 7 * 24 * 60}
ROUNDS_A_MINUTE = 10


@dataclass(frozen=True, eq=False)
class Field:
    """What every sort of field has. Put one in an annotation: `Annotated[int, Number("Help.")]`."""

    help: str = ""
    """A sentence for help and for forms, without the command line's wording."""
    _: KW_ONLY
    typed_help: str = ""
    """More help, which only makes sense on the command line."""
    label: str = ""
    """What messages call it, if not its name."""
    caption: str = ""
    """What a form calls it, where its option's name would puzzle a reader."""
    flag: str = ""
    """Its option, if not its name."""
    short: str = ""
    """A second option of one letter, such as -b."""
    metavar: str = "TEXT"
    """What stands for its value in help."""
    bare: bool = False
    """It is the number after the name, as in `hit john 9`. It is an option only with a `flag`."""
    fixed: bool = False
    """No option sets it."""
    needed: bool = False
    """It must be given wherever its book is in play."""
    many: bool = False
    """The option or argument may be repeated."""
    public: bool = False
    """Players see it on a non-player character's event."""
    hinted: bool = False
    """Players see that it was given, but not its value."""
    open: bool = False
    """A player may give it."""
    local: bool = False
    """It reaches outside the campaign, so only the command line takes it."""
    book: str | None = None
    """The rulebook that it belongs to, in a game that may play several."""
    columns: tuple[str, ...] | None = None
    """It can be imported, under its name or these other headings."""
    roster: tuple[str, ...] = ()
    """More headings for it. A roster can give any field of a sheet, even one without `columns`."""
    track: str = ""
    """The track that shows it, for a field of a sheet whose name differs."""
    choices: Sequence[str] = ()
    """The words that a `Choice` takes, or that a `Text` offers."""
    also: tuple[type, ...] = ()
    """Further types that a Python call may give it as."""
    takes: ClassVar[tuple[type, ...]] = (object,)
    is_list: ClassVar[bool] = False
    """One value of it is several of what it `takes`."""

    def check_type(self, label: str, value: Any) -> None:
        """For a value from Python, before anything else looks at it."""
        if isinstance(value, list | tuple) and (self.many or self.is_list):
            for item in value:
                self.check_type(label, item)
        elif value is not None:
            check_type(label, value, *self.takes, *self.also)

    def parse(self, text: str) -> Any:
        """A typed word, as a Python call would give it."""
        return text

    def clean(self, value: Any) -> Any:
        """A value in the one spelling that is stored."""
        return value

    def rolled(self, name: str, value: Any, roller: Roller) -> dict[str, Any]:
        """The fields to store for a clean value, once any sum or dice in it have a total."""
        return {name: value}

    def check(self, label: str, value: Any) -> None:
        """Refuses a value that is out of bounds."""

    def typed(self, value: Any) -> str:
        """A stored value, as someone would type it."""
        if isinstance(value, list | tuple):
            return ",".join(map(str, value))
        return "" if value is None or value is False else "on" if value is True else str(value)

    def option(self, name: str) -> str:
        return self.flag or "--" + name.replace("_", "-")

    def title(self, name: str) -> str:
        return capital(self.label or name.replace("_", " "))


@dataclass(frozen=True, eq=False)
class Number(Field):
    """A whole number from `low` to `high`."""

    low: int = 0
    high: int = MOST
    _: KW_ONLY
    metavar: str = "N"
    adds: bool = False
    """It is added to something, so that a plus sign misleads nobody."""
    takes: ClassVar[tuple[type, ...]] = (int,)

    def parse(self, text: str) -> Any:
        number = whole_number(text.removeprefix("#"))
        if not self.adds and text.strip()[0] in "+-" and number >= 0:
            raise UsageError(
                f"{quoted(text)} has a sign, but this sets the value and doesn't add to it",
                "Give the new value, without a sign.",
            )
        return number

    def check(self, label: str, value: Any) -> None:
        if type(value) is not int or not self.low <= value <= self.high:
            huge = isinstance(value, int) and abs(value) > 10**15
            raise BadValue(
                f"{label} can't be {'that large' if huge else quoted(value)[1:-1]}",
                f"Give a whole number from {self.low} to {self.high:,}.",
            )


@dataclass(frozen=True, eq=False)
class Amount(Number):
    """A number that may be typed as a sum or as dice. Its event needs a field `thrown: Rolled`."""

    _: KW_ONLY
    each: bool = False
    """Everyone who is named gets a roll of their own."""
    types: Sequence[str] = ()
    """Words that may follow it as labels, as in "4 fire". Its event's `to_roll` reads them."""
    takes: ClassVar[tuple[type, ...]] = (int, str)

    def parse(self, text: str) -> Any:
        text = text.strip().replace("−", "-")
        if WHOLE_NUMBER.fullmatch(text):
            return super().parse(text)
        return dice.spelled(text, self.types)

    def clean(self, value: Any) -> Any:
        return self.parse(value) if isinstance(value, str) else value

    def rolled(self, name: str, value: Any, roller: Roller) -> dict[str, Any]:
        asked = dice.ToRoll(value) if dice.is_formula(value) else value
        if not isinstance(asked, dice.ToRoll):
            return {name: value}
        formula = "".join(term for term, _ in dice.labelled_terms(asked.formula))
        ends, has_dice = dice.range_of(formula), "d" in formula
        # Damage or healing that falls short of a penalty does nothing.
        floor = 0 if self.low == 0 else ends.low
        ends = dice.Range(formula, max(floor, ends.low), ends.high and max(floor, ends.high))
        if ends.high is None and self.high < MOST:  # Or the roll itself could be refused.
            raise BadValue(f"{formula} has no upper end", f"It must stay within {self.high:,}.")
        for end in (ends.low, ends.high):
            if end is not None and not self.low <= end <= self.high:
                message = f"{formula} {'could come' if has_dice else 'comes'} to {end:,}"
                raise BadValue(message, f"It must stay from {self.low:,} to {self.high:,}.")
        faces = roller(asked._replace(formula=formula), ends) if has_dice else ()
        return {
            name: max(floor, dice.total(formula, faces)),
            "thrown": dice.Thrown(name, formula, faces, asked.undoubled),
        }


class Faces(Field):
    """The formula and the faces behind an `Amount`. Players see it if they see that."""

    def check(self, label: str, value: Any) -> None:
        dice.check(label, value)


@dataclass(frozen=True, eq=False)
class Score(Amount):
    """An initiative. It may be negative, have two decimals, or be the word `out`."""

    low: int = -MOST
    takes: ClassVar[tuple[type, ...]] = (int, float, str)
    WORD = re.compile(r"(?i)[-−]?(?:\d{0,9}[.,])?\d{1,9}|out")

    def parse(self, text: str) -> Any:
        if text.isdecimal() or not self.WORD.fullmatch(text := text.strip().lower()):
            return super().parse(text)
        return text if text == OUT else self.clean(float(text.replace("−", "-").replace(",", ".")))

    def clean(self, value: Any) -> Any:
        return int(value) if type(value) is float and value.is_integer() else super().clean(value)

    def check(self, label: str, value: Any) -> None:
        if type(value) not in (int, float) or not abs(value) <= MOST or round(value, 2) != value:
            raise BadValue(
                f"{label} can't be {'that large' if type(value) is int else quoted(value)[1:-1]}",
                f"Give a number from -{MOST:,} to {MOST:,}, with at most two decimals.",
            )


@dataclass(frozen=True, eq=False)
class EventNumber(Number):
    """It refers to another event."""

    low: int = 1
    high: int = MOST_EVENTS
    takes: ClassVar[tuple[type, ...]] = (int, str)

    def parse(self, text: str) -> Any:
        return LAST if text.lower() == LAST else super().parse(text)


class Place(EventNumber):
    """An event, or a period such as combat:2."""

    def parse(self, text: str) -> Any:
        return text if PERIOD.fullmatch(text) else super().parse(text)


class Stretch(Place):
    """The same, or a range such as 38-49."""

    takes = (int, str, range)

    def parse(self, text: str) -> Any:
        return text if RANGE.fullmatch(text) else super().parse(text)


@dataclass(frozen=True, eq=False)
class Someone(Field):
    """A character: typed as a name, and stored as an id."""

    _: KW_ONLY
    metavar: str = "NAME"
    several: bool = False
    """More than one may be named. `many` only says that a name may be several words."""
    takes: ClassVar[tuple[type, ...]] = (str, int)
    _ID: ClassVar = EventNumber()

    def check(self, label: str, value: Any) -> None:
        if type(value) is not int or not 0 < value <= MOST_EVENTS:
            self._ID.check(label, value)


@dataclass(frozen=True, eq=False)
class Among(Someone):
    """Some of a command's targets, whose events get the switch that it `sets`. It is an extra."""

    _: KW_ONLY
    sets: str
    sign: str = "✓"
    """What stands for it beside a name in a form."""
    many: bool = True


@dataclass(frozen=True, eq=False)
class Text(Field):
    """Any text up to `longest` characters. Its `choices` are only offered."""

    longest: int = TEXT_LENGTH
    takes: ClassVar[tuple[type, ...]] = (str,)

    def check(self, label: str, value: Any) -> None:
        if not isinstance(value, str) or not value.strip():
            raise BadValue(f"{label} needs some text", "Write something, or leave it out.")
        if len(value) > self.longest:
            raise BadValue(
                f"{label} is {len(value):,} characters long",
                f"The limit is {self.longest:,}. Shorten it.",
            )
        check_text(label, value)


@dataclass(frozen=True, eq=False)
class Name(Text):
    longest: int = NAME_LENGTH

    def clean(self, value: Any) -> Any:
        return tidy(value)

    def check(self, label: str, value: Any) -> None:
        super().check(label, value)
        if not any(letter.isalpha() for letter in value):
            raise BadValue(f"The name {quoted(value)} needs a letter", 'Try one such as "Guard 7".')


class Duration(Text):
    """A length of time in the story, such as "8 hours"."""

    ROUNDS: ClassVar = {"rounds": 1} | {unit: n * ROUNDS_A_MINUTE for unit, n in MINUTES.items()}

    @classmethod
    def read(cls, text: str) -> tuple[int, str] | None:
        """Its length and unit, if it has both."""
        match = re.fullmatch(r"(\d{1,4}) ?([^\W\d]+)", tidy(text))
        unit = match and chosen(match[2], cls.ROUNDS)
        return (int(match[1]), unit) if match and unit in cls.ROUNDS and int(match[1]) else None

    @classmethod
    def in_rounds(cls, text: str) -> int:
        length, unit = cls.read(text) or (0, "rounds")
        return length * cls.ROUNDS[unit]

    def clean(self, value: Any) -> Any:
        read = isinstance(value, str) and self.read(value)
        return f"{read[0]} {read[1] if read[0] > 1 else read[1][:-1]}" if read else value

    def check(self, label: str, value: Any) -> None:
        if not (isinstance(value, str) and self.read(value)):
            raise BadValue(
                f"{quoted(value)} is not a length of time",
                f'Give 1 to {MOST:,} rounds, minutes, hours, days or weeks, as in "8 hours".',
            )


class Choice(Field):
    """One of its `choices`, or any clear start of one."""

    takes = (str,)

    def clean(self, value: Any) -> Any:
        return chosen(value, self.choices) if isinstance(value, str) else value

    def check(self, label: str, value: Any) -> None:
        if value not in self.choices:
            raise BadValue(f"{label} can't be {quoted(value)}", suggest(str(value), self.choices))


class Choices(Choice):
    """Several of its `choices`, with commas between; `none` is none of them."""

    is_list = True

    def parse(self, text: str) -> Any:
        return text.replace(",", " ").split()

    def clean(self, value: Any) -> Any:
        words = self.parse(value) if isinstance(value, str) else value
        return () if words == ["none"] else tuple(dict.fromkeys(map(super().clean, words)))

    def check(self, label: str, value: Any) -> None:
        for word in value:
            super().check(label, word)


class Switch(Field):
    """True if its option is given."""

    takes = (bool,)

    def check(self, label: str, value: Any) -> None:
        if not isinstance(value, bool):
            raise BadValue(f"{label} can't be {quoted(value)}", "Give true or false.")


@dataclass(frozen=True, eq=False)
class Dice(Field):
    """The faces of some dice with so many `sides`, typed with commas between."""

    sides: int = 10

    def check_type(self, label: str, value: Any) -> None:
        check_type(label, value, list, tuple, range, NoneType)
        for face in value or ():
            check_type(label, face, int)

    def parse(self, text: str) -> Any:
        return [whole_number(die) for die in text.replace(",", " ").split()]

    def clean(self, value: Any) -> Any:
        # Most ten-sided dice show their 10 as a 0.
        return tuple(10 if self.sides == 10 and type(f) is int and not f else f for f in value)

    def check(self, label: str, value: Any) -> None:
        Number("", 1, MOST_DICE).check("The number of dice", len(value))
        die = Number("", 1, self.sides)
        for face in value:
            die.check(f"A d{self.sides}", face)


TEXT, TITLE = Text(), Text("", NAME_LENGTH)


def check_type(label: str, value: object, *types: type) -> None:
    # To Python, True is also a whole number.
    is_bool_for_number = isinstance(value, bool) and bool not in types and object not in types
    if is_bool_for_number or not isinstance(value, types):
        wanted = " or ".join(sort.__name__ for sort in types if sort is not NoneType)
        raise UsageError(
            f"{label} can't be {quoted(repr(value))[1:-1]}, of type {type(value).__name__}",
            f"Give a value of type {wanted}.",
        )


def check_text(label: str, value: str) -> None:
    if not value.isprintable() and _NOT_TEXT.search(value):
        raise BadValue(f"{label} holds bytes that are not text", "Type it again, as Unicode text.")


def whole_number(word: str) -> int:
    if not WHOLE_NUMBER.fullmatch(word.strip()):
        raise UsageError(f"{quoted(word)} is not a whole number", "Give one such as 9.")
    if len(word) > 18:
        raise BadValue("That number is too large", "Check it for a slip of the fingers.")
    return int(word)


def not_together(first: str, second: str, *, plain: str = "") -> UsageError:
    plain = plain or f"{first} and {second} don't go together. Leave one of them out."
    return UsageError(
        f"{first} and {second} don't go together", "Give one or the other.", plain=plain
    )


def given_twice(what: str) -> UsageError:
    return UsageError(f"{what} was given twice, and takes one value", "Give it once.")


def field_in(annotation: Any) -> Field:
    """What has no Field in its annotation is the ledger's own, and has no option."""
    marks = getattr(annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, Field)), Field(fixed=True))


@cache
def declared(cls: type[msgspec.Struct]) -> Mapping[str, Field]:
    return {info.name: field_in(info.type) for info in msgspec.structs.fields(cls)}
