"""A spreadsheet's dates, in whichever spelling."""

import re
import warnings
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from ledger.errors import Refused, quoted

ORDERS = ("day-first", "month-first")
_NUMERIC = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b(.*)")
# How a spreadsheet stores a date, which shows when its cell loses the format.
_SERIAL, _DAY_ZERO = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?"), datetime(1899, 12, 30)


def day_first(cells: Iterable[tuple[int, str]], order: str | None) -> bool:
    """Settles the order of day and month for a whole file, from each line's date."""
    if order is not None:
        return order == ORDERS[0]
    numeric = [(line, found) for line, text in cells if (found := _NUMERIC.match(text))]
    days = any(int(found[1]) > 12 >= int(found[3]) for _, found in numeric)
    months = any(int(found[3]) > 12 >= int(found[1]) for _, found in numeric)
    if days != months:
        return days
    for line, found in numeric:
        # Nobody writes the month first with dots.
        if int(found[1]) != int(found[3]) and (found[2] != "." or days):
            raise Refused(
                f"Day and month can't be told apart in {quoted(found[0])}, on line {line}",
                "Say which comes first: --dates day-first or --dates month-first.",
            )
    return True


@lru_cache(maxsize=1024)
def parse(text: str, first_is_day: bool) -> date:
    """A date, or a datetime if the cell has a time of day."""
    try:
        moment = _moment(" ".join(text[:100].split()), first_is_day)
    except (ValueError, ArithmeticError, Warning):
        moment = None
    if moment is None or not 1970 < moment.year < 3000:
        raise Refused(f"{quoted(text)} is not a whole date", "Write it as 2026-03-14.")
    return moment.date() if (moment.hour, moment.minute, moment.second) == (0, 0, 0) else moment


def _moment(text: str, first_is_day: bool) -> datetime | None:
    if _SERIAL.fullmatch(text):
        return _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if found := _NUMERIC.fullmatch(text):
        day, month = (found[1], found[3]) if first_is_day else (found[3], found[1])
        year = int(found[4]) + (2000 if len(found[4]) == 2 else 0)
        text = f"{date(year, int(month), int(day))} {found[5].lstrip(',T')}"
    elif (iso := re.match(r"\d{4}\D(\d\d?)\D", text)) and int(iso[1]) > 12:
        return None
    with warnings.catch_warnings(action="error"):
        # Whatever the text leaves out comes from the default, so two defaults show a gap.
        one, other = (
            parser.parse(text, default=datetime(y, m, m)) for y, m in ((2000, 1), (2004, 3))
        )
    return one if one == other else None
