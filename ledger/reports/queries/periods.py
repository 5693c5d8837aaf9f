"""Sessions, combats and campaigns as lists, and as the scope of other reports."""

import re
from bisect import bisect
from collections.abc import Sequence

import msgspec

from ledger.errors import Refused
from ledger.fields import RANGE
from ledger.history import names
from ledger.history.positions import START
from ledger.reports.reader import Reader, View
from ledger.store import catalog
from ledger.store.db.database import Database
from ledger.store.story import name_parsing, periods, roster
from ledger.store.story.name_resolver import NameResolver, Who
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
    return titled(span.sort, span.number, span.name)


def titled(sort: str, number: int, name: str | None) -> str:
    return f"{sort.capitalize()} {number}" + (f": {name}" if name else "")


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


def stretch(story: Story, sort: str, which: int | str) -> tuple[Span, str]:
    """As `find`, or several such as `2-4` as one span. It comes with its title."""
    if not (ends := RANGE.fullmatch(str(which).strip())):
        return (span := find(story, sort, which)), title(span)
    first, last = (periods.find(story, sort, int(end)) for end in ends.groups())
    if first.number > last.number:
        raise Refused(f"The range {which} runs backwards", f"Write {last.number}-{first.number}.")
    return last._replace(start=first.start), f"{sort.capitalize()}s {first.number}–{last.number}"


def scope(
    reader: Reader, session: int | str | None, combat: int | str | None
) -> tuple[str, str, str]:
    """The first and last position that `--session` and `--combat` leave, and a title."""
    asked = (("session", session), ("combat", combat))
    found = [stretch(reader.story, sort, which) for sort, which in asked if which is not None]
    low = max([START, *(span.start.position for span, _ in found)])
    high = min([reader.at, *(span.stop for span, _ in found)])
    if len(found) > 1 and low > high:
        raise Refused("That combat is not in that session", "Give just one of the two.")
    return low, high, found[-1][1] if found else "The whole campaign"


def named(reader: Reader, who: Sequence[Who], low: str, high: str) -> list[int]:
    """In last month's session, a name means all who had it then."""
    if not who or low == START:
        return (reader.moved(high) if high < reader.at else reader).named(who) if who else []
    shows, stints = reader.redactor.shows, roster.during(reader.story, low, high)
    there = {stint.id: stint.name for stint in stints if shows(stint.id, max(low, stint.start))}
    resolver, found = NameResolver(reader.story, high, table=there, shown=shows), list[int]()
    for name in (name for run, _ in name_parsing.groups(resolver, who) for name in run):
        alike = resolver.on_table(name[:200]) if isinstance(name, str) else {}
        found += alike if len({*map(names.key, alike.values())}) == 1 else resolver.every(name)
    return [*dict.fromkeys(found)]


def campaigns(db: Database) -> list[Listing]:
    found = []
    for log in catalog.logs(db):
        first, last = log.record(1), log.record(log.length(projected=False))
        game = log.init.game
        found.append(Listing(log.name, game, last.number, first.recorded, last.recorded))
    return found
