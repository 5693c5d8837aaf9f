"""Sessions and combats as lists, and as the scope of other reports."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import msgspec

from ledger.errors import Refused
from ledger.fields import RANGE
from ledger.history.positions import START
from ledger.reading import calendar
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader, View


class Period(msgspec.Struct):
    sort: str
    number: int
    name: str | None
    first_event: int
    last_event: int
    played: str
    rounds: int | None
    open: bool


class Periods(msgspec.Struct):
    view: View
    periods: list[Period]


def title(span: Span) -> str:
    return titled(span.sort, span.number, span.name)


def titled(sort: str, number: int, name: str | None) -> str:
    return f"{sort.capitalize()} {number}" + (f": {name}" if name else "")


def periods(reader: Reader, spans: Sequence[Span]) -> list[Period]:
    rounds = calendar.rounds_of(reader, spans) if spans and spans[0].sort == "combat" else ()
    return [
        Period(
            span.sort,
            span.number,
            span.name,
            span.start.number,
            span.end.number if span.end else reader.last_event(span.stop),
            span.start.played,
            count,
            span.is_open,
        )
        for span, count in zip_longest(spans, rounds)
    ]


def every(reader: Reader, sort: str) -> Periods:
    return Periods(reader.view, periods(reader, [*calendar.every(reader, sort)]))


def find(reader: Reader, sort: str, which: int | str) -> Span:
    """By `2`, `combat:2`, `session:3`, `combat:2:3`, `last`, or a name."""
    which = str(which)
    if parts := re.fullmatch(
        r"(?i)(?:(session|combat|day)(?::| +))?(\d{1,9})(?::(\d{1,9}))?", which.strip()
    ):
        sort, number = (parts[1] or sort).lower(), int(parts[2])
        span = (
            calendar.day(reader, number) if sort == "day" else calendar.find(reader, sort, number)
        )
        if parts[3] and span.sort == "combat":
            return span._replace(stop=calendar.round_of(reader, span, int(parts[3])).stop)
        if not parts[3]:
            return span
    if which.lower() in ("last", "latest"):
        if last := calendar.latest(reader.moved(reader.end), sort):
            return last
    return calendar.find(reader, sort, which)


def stretch(reader: Reader, sort: str, which: int | str) -> tuple[Span, str]:
    """As `find`, or several such as `2-4` as one span. It comes with its title."""
    if not (ends := RANGE.fullmatch(str(which).strip())):
        return (span := find(reader, sort, which)), title(span)
    first, last = (calendar.find(reader, sort, int(end)) for end in ends.groups())
    if first.number > last.number:
        raise Refused(f"The range {which} runs backwards", f"Write {last.number}-{first.number}.")
    return last._replace(start=first.start), f"{sort.capitalize()}s {first.number}–{last.number}"


def scope(
    reader: Reader, session: int | str | None, combat: int | str | None
) -> tuple[str, str, str]:
    """The first and last position that `--session` and `--combat` leave, and a title."""
    asked = (("session", session), ("combat", combat))
    spans = [stretch(reader, sort, which) for sort, which in asked if which is not None]
    low = max([START, *(span.start.position for span, _ in spans)])
    high = min([reader.at, *(span.stop for span, _ in spans)])
    if len(spans) > 1 and low > high:
        raise Refused("That combat is not in that session", "Give just one of the two.")
    return low, high, spans[-1][1] if spans else "The whole campaign"
