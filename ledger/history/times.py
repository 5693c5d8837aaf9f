"""Times are stored as UTC text that sorts, and are typed and shown in local time."""

import re
from datetime import UTC, date, datetime, time, timedelta

from ledger.errors import Refused, quoted
from ledger.history import zones

_STAMP = re.compile(r"[12]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CLOCK = re.compile(r"(?i)(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])m)?")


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
    if _DATE.match(text):
        return True
    try:
        return bool(_CLOCK.match(text) and _CLOCK.fullmatch(zones.split(text[:100])[0]))
    except ValueError:
        return True


def _clock(match: re.Match[str]) -> time:
    hour = int(match[1])
    if match[4]:
        if not 1 <= hour <= 12:
            raise ValueError(match[0])
        hour = hour % 12 + 12 * (match[4] in "pP")
    return time(hour, int(match[2]), int(match[3] or 0))


def parse(when: str | date, today: date, *, start: bool = False, end: bool = False) -> str:
    """A bare date is its noon, which stays on that day in nearby time zones. `start` gives the
    last instant before the day or second named, and `end` the last instant in it."""
    text = when.isoformat() if isinstance(when, date) else str(when).strip()
    try:
        plain, zone = (text, None) if isinstance(when, date) else zones.split(text[:100])
        if _DATE.fullmatch(plain):
            hour = time.max if end else time.min if start else time(12)
            moment = datetime.combine(date.fromisoformat(plain), hour)
        elif clock := _CLOCK.fullmatch(plain):
            moment = datetime.combine(today, _clock(clock))
        elif not _DATE.match(plain):
            raise ValueError(text)
        elif clock := _CLOCK.fullmatch(plain[11:]):
            moment = datetime.combine(date.fromisoformat(plain[:10]), _clock(clock))
        else:
            moment = datetime.fromisoformat(re.sub(r"[ T](\d:)", r"T0\1", plain))
        moment = moment.replace(tzinfo=moment.tzinfo or zone)
        if end and not moment.microsecond:
            moment = moment.replace(microsecond=999_999)
        if start:
            moment -= timedelta(microseconds=1)
        if not _STAMP.fullmatch(stamped := stamp(moment)):
            raise ValueError(text)
    except (ValueError, OverflowError, OSError):
        raise Refused(
            f"{quoted(text)} is not a date or time",
            'Write it as 2026-03-14, "2026-03-14 21:30", or 21:30 for today.'
            " A zone may follow, as in GMT-5.",
        ) from None
    return stamped
