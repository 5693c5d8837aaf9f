"""The ways to name a point in time."""

import re
from datetime import date
from typing import NamedTuple

from ledger.errors import Refused, quoted
from ledger.history import times

Point = int | str | date
FORMS = "A point is an event, session:3, combat:2, combat:2:3, day:12, a combat's name or a date."


class AtEvent(NamedTuple):
    number: int


class AtPeriod(NamedTuple):
    """The end of a day, a session or a combat, or of one of a combat's rounds."""

    sort: str
    which: int | str
    round: int | None = None


class AtMoment(NamedTuple):
    stamp: str


def parse(point: int | str | date, today: date) -> AtEvent | AtPeriod | AtMoment:
    if isinstance(point, int):
        return AtEvent(point)
    text = str(point).strip()
    if isinstance(point, date) or times.looks_like_time(text):
        return AtMoment(times.parse(point, today, end=True))
    if match := re.fullmatch(r"#?(-?\d{1,18})", text):
        return AtEvent(int(match[1]))
    if match := re.fullmatch(r"(?i)(session|day)(?::| +)(\d{1,9})", text):
        return AtPeriod(match[1].lower(), int(match[2]))
    if match := re.fullmatch(r"(?i)combat(?::| +)(\d{1,9})(?::(\d{1,9}))?", text):
        return AtPeriod("combat", int(match[1]), int(match[2]) if match[2] else None)
    if not text or re.match(r"(?i)(session|combat):", text):
        raise Refused(f"{quoted(text)} is not a point in time", FORMS)
    return AtPeriod("combat", text)
