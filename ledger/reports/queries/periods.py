"""Sessions, combats and campaigns as lists, and as the scope of other reports."""

import re
from bisect import bisect

import msgspec

from ledger.errors import Refused
from ledger.history.positions import START
from ledger.reports.reader import Reader, View
from ledger.store import catalog
from ledger.store.db.database import Database
from ledger.store.story import periods
from ledger.store.story.periods import Span
from ledger.store.story.story import Story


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


class Listing(msgspec.Struct):
    name: str
    game: str
    events: int
    created: str
    last_recorded: str


def title(span: Span) -> str:
    return f"{span.sort.capitalize()} {span.number}" + (f": {span.name}" if span.name else "")


def period(story: Story, span: Span, places: list[str] | None = None) -> Period:
    """`places` are those of the rounds, if the caller has them already."""
    start = span.start
    last = span.end.number if span.end else next(story.rows(START, span.stop, backward=True)).number
    rounds = None
    if span.sort == "combat":
        places = story.places_of("round", start.position, span.stop) if places is None else places
        rounds = 1 + bisect(places, span.stop) - bisect(places, start.position)
    return Period(
        span.sort, span.number, span.name, start.number, last, start.played, rounds, span.is_open
    )


def every(reader: Reader, sort: str) -> Periods:
    spans = periods.every(reader.story, sort, reader.at)
    places = reader.story.places_of("round", START, reader.story.end) if sort == "combat" else []
    return Periods(reader.view, [period(reader.story, span, places) for span in spans])


def find(story: Story, sort: str, which: int | str) -> Span:
    """By `2`, `combat:2`, `session:3`, `combat:2:3`, `last`, or a name."""
    which = str(which)
    if found := re.fullmatch(r"(?i)(?:(session|combat):)?(\d{1,9})(?::(\d{1,9}))?", which.strip()):
        span = periods.find(story, (found[1] or sort).lower(), int(found[2]))
        if found[3] and span.sort == "combat":
            return span._replace(stop=periods.round_of(story, span, int(found[3])).stop)
        if not found[3]:
            return span
    if which.lower() in ("last", "latest") and (last := periods.latest(story, sort, story.end)):
        return last
    return periods.find(story, sort, which)


def scope(
    reader: Reader, session: int | str | None, combat: int | str | None
) -> tuple[str, str, str]:
    """The first and last position that `--session` and `--combat` leave, and a title."""
    asked = (("session", session), ("combat", combat))
    spans = [find(reader.story, sort, which) for sort, which in asked if which is not None]
    low = max([START, *(span.start.position for span in spans)])
    high = min([reader.at, *(span.stop for span in spans)])
    if len(spans) > 1 and low > high:
        raise Refused("That combat is not in that session", "Give just one of the two.")
    return low, high, title(spans[-1]) if spans else "The whole campaign"


def campaigns(db: Database) -> list[Listing]:
    found = []
    for log in catalog.logs(db):
        first, last = log.record(1), log.record(log.length(projected=False))
        game = log.init.game
        found.append(Listing(log.name, game, last.number, first.recorded, last.recorded))
    return found
