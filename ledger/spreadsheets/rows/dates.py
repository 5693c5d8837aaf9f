"""A spreadsheet's dates, in whichever spelling."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from ledger.errors import Refused, quoted
from ledger.history import zones
from ledger.text import normalise

ORDERS = ("day-first", "month-first")
_NUMERIC = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b(.*)")
# How a spreadsheet stores a date, which shows when its cell loses the format.
_SERIAL, _DAY_ZERO = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?"), datetime(1899, 12, 30)
# Spanish, French and German, without their accents.
_MONTHS = {
    "jan": "enero ene janvier janv januar janner",
    "feb": "febrero fevrier fevr fev februar",
    "mar": "marzo mars marz maerz mrz",
    "apr": "abril abr avril avr",
    "may": "mayo mai",
    "jun": "junio juin juni",
    "jul": "julio juillet juil juill juli",
    "aug": "agosto ago aout",
    "sep": "septiembre setiembre septembre",
    "oct": "octubre octobre oktober okt",
    "nov": "noviembre novembre",
    "dec": "diciembre dic decembre dezember dez",
    "": "de del el a la las le er am um den der uhr"
    " lunes martes miercoles jueves viernes sabado domingo lun mie jue vie sab dom"
    " lundi mardi mercredi jeudi vendredi samedi dimanche mer jeu ven sam dim"
    " montag dienstag mittwoch donnerstag freitag samstag sonnabend sonntag mo di mi do fr sa so",
}
_ENGLISH = {word: month for month, words in _MONTHS.items() for word in words.split()}


def day_first(cells: Iterable[tuple[int, str]], order: str | None) -> bool:
    """Settles the order of day and month for a whole file, from each line's date."""
    if order is not None:
        return order == ORDERS[0]
    numeric = [(line, match) for line, text in cells if (match := _NUMERIC.match(text))]
    days = any(int(match[1]) > 12 >= int(match[3]) for _, match in numeric)
    months = any(int(match[3]) > 12 >= int(match[1]) for _, match in numeric)
    if days != months:
        return days
    for line, match in numeric:
        # Nobody writes the month first with dots.
        if int(match[1]) != int(match[3]) and (match[2] != "." or days):
            raise Refused(
                f"Day and month can't be told apart in {quoted(match[0])}, on line {line}",
                "Say which comes first: --dates day-first or --dates month-first.",
            )
    return True


@lru_cache(maxsize=1024)
def parse(text: str, first_is_day: bool) -> date:
    """A date, or a datetime if the cell has a time of day."""
    plain, moment = " ".join(text[:100].split()), None
    with suppress(ValueError):
        plain, zone = zones.split(plain)  # dateutil takes GMT-5 for five hours ahead.
        for spelling in (str, _in_english):
            with suppress(ValueError, ArithmeticError, Warning):
                moment = moment or _moment(spelling(plain), first_is_day)
        if moment and zone:
            moment = moment.replace(tzinfo=zone)
        elif re.search(r"[A-Z]{3}[+-]\d[\d:]*$", plain) and ":" in plain:
            moment = None
    if moment is None or not 1970 < moment.year < 3000:
        zoned = re.search(r":\d\d.* [A-Z]{3,5}\b", plain)
        hint = "Give its zone as an offset, such as GMT-6." if zoned else "Write it as 2026-03-14."
        raise Refused(f"{quoted(text)} is not a whole date", hint)
    return moment.date() if (moment.hour, moment.minute, moment.second) == (0, 0, 0) else moment


def _in_english(text: str) -> str:
    text = re.sub(r"(?<=\d) ?([ap])\.? ?m\b\.?(?! \d)", r"\1.m", normalise(text))
    text = re.sub(r"^mar\.?,? (?=\d+\W+[a-z]{2,}.*\d{4})", "", text)  # Tuesday, and not March.
    text = re.sub(r"([a-z]{2,}|\ba\b(?!\.m))\.?", lambda w: _ENGLISH.get(w[1], w[1]), text)
    return " ".join(re.sub(r"(?<=\d)(?:\.(?= ?[a-z])|o\b)", " ", text).split()).strip(", ")


def _moment(text: str, first_is_day: bool) -> datetime | None:
    if _SERIAL.fullmatch(text):
        return _DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if match := _NUMERIC.fullmatch(text):
        day, month = (match[1], match[3]) if first_is_day else (match[3], match[1])
        year = int(match[4]) + (2000 if len(match[4]) == 2 else 0)
        text = f"{date(year, int(month), int(day))} {match[5].lstrip(',T')}"
    elif (iso := re.match(r"\d{4}\D(\d\d?)\D", text)) and int(iso[1]) > 12:
        return None
    with warnings.catch_warnings(action="error"):
        # Whatever the text leaves out comes from the default, so two defaults show a gap.
        first, other = (
            parser.parse(text, default=datetime(y, m, m)) for y, m in ((2000, 1), (2004, 3))
        )
    first.utcoffset()  # Raises ValueError for an offset of a day or more.
    return first if first == other else None
