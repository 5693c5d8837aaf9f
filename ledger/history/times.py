"""Times are stored as UTC text that sorts, and are typed and shown in local time."""

import re
from datetime import UTC, date, datetime, time, timedelta

from ledger.errors import Refused, quoted

_STAMP = re.compile(r"[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")


def stamp(moment: datetime) -> str:
    """A time without a zone is local."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


def is_stamp(text: str) -> bool:
    try:
        return bool(_STAMP.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def local(stamped: str, form: str = "%Y-%m-%d %H:%M") -> str:
    moment = datetime.fromisoformat(stamped)
    try:
        return moment.astimezone().strftime(form)
    except (OSError, OverflowError):  # Windows has no local time before 1970.
        return moment.strftime(form)


def day(stamped: str) -> str:
    return local(stamped, "%Y-%m-%d")


def looks_like_time(text: str) -> bool:
    return bool(_DATE.match(text) or _CLOCK.fullmatch(text))


def parse(when: str | date, today: date, *, start: bool = False, end: bool = False) -> str:
    """A bare date is its noon, which stays on that day in nearby time zones. `start` gives the
    last instant before the day or second named, and `end` the last instant in it."""
    text = when.isoformat() if isinstance(when, date) else str(when).strip()
    try:
        if _DATE.fullmatch(text):
            hour = time.max if end else time.min if start else time(12)
            moment = datetime.combine(date.fromisoformat(text), hour)
        elif _CLOCK.fullmatch(text):
            moment = datetime.combine(today, time(*map(int, text.split(":"))))  # type: ignore[arg-type]
        elif _DATE.match(text):
            moment = datetime.fromisoformat(re.sub(r"[ T](\d:)", r"T0\1", text))
        else:
            raise ValueError(text)
        if end and not moment.microsecond:
            moment = moment.replace(microsecond=999_999)
        if start:
            moment -= timedelta(microseconds=1)
        if not _STAMP.fullmatch(stamped := stamp(moment)):
            raise ValueError(text)
    except (ValueError, OverflowError, OSError):
        raise Refused(
            f"{quoted(text)} is not a date or time",
            'Write it as 2026-03-14, "2026-03-14 21:30", or 21:30 for today.',
        ) from None
    return stamped
