"""The story, or the log itself, as lines that filters narrow."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

import msgspec

from ledger import events as ev
from ledger.errors import Refused, quoted, suggest
from ledger.fields import TEXT, EventNumber
from ledger.games import Game
from ledger.games.seen import Seen
from ledger.games.state import widened
from ledger.history import positions
from ledger.history.names import Who
from ledger.history.points import Point
from ledger.history.steps import COUNTS, UNDONE
from ledger.reading import calendar, corrections, entries, versions
from ledger.reading.calendar import clocks
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader, View
from ledger.reading.versions import Versions
from ledger.reports.describe import effects
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import Line, aside, line, lines
from ledger.reports.queries import periods
from ledger.text import chosen, chunks, normalise

SCREENFUL = 20
TURNS = (ev.Turn.kind, ev.Initiative.kind)
"""What a reader of the story seldom wants."""
_NOTHING = Seen(0, "", "", 0, {}, "", UNDONE, None, [], [], None)
_KIND_ALIASES = {
    "session": ("session-start", "session-end"),
    "combat": ("combat-start", "combat-end"),
    "rules": ("rule",),
    "correction": tuple(ev.CORRECTIONS),
}


@dataclass
class Filters:
    who: Sequence[Who] = ()
    by: Who | None = None
    kinds: Sequence[str] = ()
    session: int | str | None = None
    combat: int | str | None = None
    start: Point | None = None
    end: Point | None = None
    text: str | None = None
    became: str | None = None
    recorded_by: str | None = None
    own: Mapping[str, Any] = field(default_factory=dict)
    """The game's own filters."""
    turns: bool = True
    """Without it, turns and initiatives are left out of the story, unless `kinds` has them."""
    undone: bool = False


class Recorded(Line, kw_only=True):
    """An event as it was first recorded, with its status now."""

    author: str
    recorded: str
    amended: bool = False
    placed_before: int | None = None
    placed_after: int | None = None


class Listed(msgspec.Struct):
    view: View
    as_recorded: bool
    events: list[Line]
    earlier: bool
    """Whether earlier matches were left out for room."""
    titles: dict[str, str] = {}
    """Of the sessions and combats that the events are in, under keys such as "session:3"."""

    def heading(self, event: Line) -> str:
        places = (f"session:{event.session}", f"combat:{event.combat}")
        return " · ".join(self.titles[place] for place in places if place in self.titles)

    @property
    def chapters(self) -> list[tuple[str, list[Line]]]:
        groups = [(title, [*some]) for title, some in groupby(self.events, self.heading)]
        between = "Outside any session or combat" if groups[1:] else ""
        return [(title or between, some) for title, some in groups]


def _choice(what: str, typed: str, choices: Sequence[str]) -> str:
    if (word := chosen(typed, choices)) not in choices:
        raise Refused(f"{quoted(typed)} is not {what}", suggest(word, choices))
    return word


def _kinds(game: Game, given: Sequence[str]) -> list[str]:
    typed = [part for kind in given for part in kind.split(",")]
    words = [_choice("a kind of event", kind, [*game.events, *_KIND_ALIASES]) for kind in typed]
    return [kind for word in words for kind in _KIND_ALIASES.get(word, [word])]


class _Sieve:
    def __init__(self, reader: Reader, f: Filters, recorded: bool) -> None:
        self.reader, game = reader, reader.game
        self.low, self.high, _ = periods.scope(reader, f.session, f.combat)
        self.numbers = reader.log_range(*((f.start, f.end) if recorded else (None, None)))
        self.during = range(0)
        """What was recorded while the session or combat ran, whatever it concerns."""
        if f.start is not None and not recorded:
            self.low = max(self.low, reader.start_of(f.start))
        if f.end is not None and not recorded:
            self.high = min(self.high, reader.place(f.end))
        if recorded and (which := f.combat or f.session):
            span = periods.stretch(reader, "combat" if f.combat else "session", which)[0]
            self.during = range(span.start.number, calendar.known_at_end(reader, span) + 1)
        self.author = None if f.recorded_by is None else normalise(f.recorded_by.strip())
        self.ids = reader.named_during(f.who, self.low, self.high) or None
        self.by = reader.named_during([] if f.by is None else [f.by], self.low, self.high)
        self.kinds = _kinds(game, f.kinds) or None
        self.skipped = () if f.turns or self.kinds else TURNS
        self.undone = f.undone
        self.became = f.became and _choice("something to become", f.became, effects.outcomes(game))
        if f.text and not isinstance(f.text, str):
            TEXT.check("The text", f.text)
        self.text = f.text and normalise(f.text)
        self.tests = [game.filters[key].test(str(v)) for key, v in f.own.items() if v is not None]

    def passes(self, seen: Seen, number: int = 0) -> bool:
        """Every filter but those of kind and text, which a correction answers for itself."""
        game, against = self.reader.game, seen.fields.get("against")
        moves = [move for move in seen.moves if not self.ids or move[1].id in self.ids]
        return (
            (self.low <= seen.position <= self.high or number in self.during)
            and (not self.ids or bool(moves or {seen.subject, against}.intersection(self.ids)))
            and (not self.by or seen.fields.get("by") in self.by)
            and (not self.became or any(self.became in effects.became(game, *m) for m in moves))
            and all(test(seen) for test in self.tests)
        )

    def takes(self, seen: Seen) -> bool:
        return (self.undone or seen.status != UNDONE) and seen.kind not in self.skipped

    def takes_aside(self, number: int) -> bool:
        """It has no place in the story and changes nobody, so those filters leave it out."""
        narrowed = self.ids or self.by or self.became or self.tests
        return not narrowed and (not self.during or number in self.during)

    def has_author(self, seen: Seen) -> bool:
        return not self.author or self.author == normalise(
            entries.get(self.reader, seen.number).author
        )

    def says(self, event: Line) -> bool:
        if not self.text or self.text.removeprefix("#") == str(event.number):
            return True
        whole = normalise(f"{event.text} {event.note or ''}")
        return all(word in whole for word in self.text.split())


def log(reader: Reader, filters: Filters, limit: int | None, *, recorded: bool = False) -> Listed:
    """The latest `limit` matches, or with None all of them, oldest first."""
    if limit is not None:
        EventNumber().check("The limit", limit)
    numbers = [re.fullmatch(r"#?(\d{1,9})", _word(who)) for who in filters.who]
    if numbers and all(numbers):
        return _by_number(reader, {int(number[1]) for number in numbers[:1_000] if number})
    # What has no place in the story is in the log alone.
    recorded |= not ev.PLACELESS.isdisjoint(_kinds(reader.game, filters.kinds))
    sieve, room = _Sieve(reader, filters, recorded), limit and limit + 1
    if recorded:
        found: list[Line] = list(islice(_recorded(reader, sieve), room))
        return Listed(reader.view, True, found[:limit][::-1], len(found) == room)
    seen = list(islice(_story(reader, sieve), room))
    return _listed(reader, seen[:limit][::-1], len(seen) == room)


def _word(who: Who) -> str:
    """From Python, a number is a character's id."""
    return who if isinstance(who, str) else ""


def _listed(reader: Reader, seen: list[Seen], earlier: bool) -> Listed:
    report = Listed(reader.view, False, [], earlier)
    for event, clock in zip(seen, clocks(reader, [event.position for event in seen]), strict=True):
        report.events.append(line(reader, event, clock))
        for sort in ("session", "combat"):
            if number := getattr(clock, sort):
                name = getattr(clock, f"{sort}_name")
                report.titles[f"{sort}:{number}"] = periods.titled(sort, number, name)
    return report


def _by_number(reader: Reader, numbers: set[int]) -> Listed:
    asked_for = [entries.get(reader, number) for number in sorted(numbers)]
    if all(entry.in_story for entry in asked_for):
        events = (own.now for number in numbers if (own := versions.of(reader, number)))
        return _listed(reader, sorted(events, key=attrgetter("position")), False)
    sieve, recorded = _Sieve(reader, Filters(), True), list[Line]()
    for number in sorted(numbers):
        sieve.numbers = range(number, number + 1)
        recorded += _recorded(reader, sieve)
    return Listed(reader.view, True, recorded, False)


def whole_story(reader: Reader) -> Iterator[Line]:
    """Every line in story order, in memory that doesn't grow with the campaign."""
    events = (seen for seen in reader.events(positions.START, reader.at) if seen.status != UNDONE)
    for chunk in chunks(events, 5_000):
        yield from lines(reader, chunk)


def _story(reader: Reader, sieve: _Sieve) -> Iterator[Seen]:
    if sieve.ids:
        events = reader.events_about(sieve.ids, sieve.low, sieve.high, sieve.kinds)
    else:
        events = reader.events(sieve.low, sieve.high, kinds=sieve.kinds, backward=True)
    for seen in filter(sieve.takes, events):
        if sieve.passes(seen) and (not sieve.text or sieve.says(line(reader, seen))):
            if sieve.has_author(seen):
                yield seen


def _recorded(reader: Reader, sieve: _Sieve) -> Iterator[Recorded]:
    edits, versions_of = Edits(reader), cache(partial(versions.of, reader))
    for entry, own in entries.backward(reader, sieve.numbers, sieve.kinds, sieve.author):
        if own:
            recorded = _as_recorded(reader, sieve, own, entry)
        elif entry.aside:
            recorded = _aside(reader, sieve, entry)
        else:
            recorded = _correction(reader, sieve, edits, entry, versions_of)
        if recorded and sieve.says(recorded):
            yield recorded


def _stamped(plain: Line, entry: Entry, *, amended: bool = False) -> Recorded:
    values = msgspec.structs.asdict(plain)
    games_own = (key for key in values if key not in Line.__struct_fields__)
    return widened(Recorded, *games_own)(
        **values,
        author=entry.author,
        recorded=entry.recorded,
        amended=amended,
        placed_before=entry.placed_before,
        placed_after=entry.placed_after,
    )


def _aside(reader: Reader, sieve: _Sieve, entry: Entry) -> Recorded | None:
    if not sieve.takes_aside(entry.number):
        return None
    plain = aside(reader, entry)
    plain.status = UNDONE if entries.is_undone(reader, entry.number) else COUNTS
    return _stamped(plain, entry)


def _as_recorded(reader: Reader, sieve: _Sieve, own: Versions, entry: Entry) -> Recorded | None:
    played, now = own.played, own.now
    if not (played and sieve.passes(played, entry.number)):
        return None
    first = line(reader, played)
    first.status = now.status
    return _stamped(
        first, entry, amended=(played.fields, played.played) != (now.fields, now.played)
    )


def _correction(
    reader: Reader,
    sieve: _Sieve,
    edits: Edits,
    entry: Entry,
    versions_of: Callable[[int], Versions | None],
) -> Recorded | None:
    if (edit := edits.get(entry.number)) is None:
        return None
    named = corrections.story_events(reader, edit.events)
    both = (seen for own in map(versions_of, named) if own for seen in (own.played, own.now))
    if not any(sieve.passes(seen, entry.number) for seen in both if seen):
        if named or not sieve.takes_aside(entry.number):
            return None
    what = f"{edit.author} {edit.what}"
    return widened(Recorded, *reader.game.line_keys(_NOTHING))(
        number=entry.number,
        kind=entry.kind,
        text=f"{what}: “{edit.reason}”" if edit.reason else f"{what}.",
        what=what,
        effect="",
        status=UNDONE if edit.undone else COUNTS,
        fields={"events": edit.events, "reason": edit.reason},
        played=entry.played,
        author=entry.author,
        recorded=entry.recorded,
    )
