"""The story, or the log itself, as lines that filters narrow."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from heapq import merge
from itertools import groupby, islice, takewhile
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
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, UNDONE, Step
from ledger.reports.describe import effects
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import Line, aside, clocks, line, lines
from ledger.reports.describe.versions import MOVED, Versions, versions, versions_of
from ledger.reports.queries import periods
from ledger.reports.reader import Reader, View
from ledger.store.log import chunks
from ledger.store.story.name_resolver import Who
from ledger.store.story.viewpoint import Point, known_at_end, log_end, log_start, place, start_of
from ledger.text import chosen, normalise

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

    def heading(self, told: Line) -> str:
        places = (f"session:{told.session}", f"combat:{told.combat}")
        return " · ".join(self.titles[place] for place in places if place in self.titles)

    @property
    def chapters(self) -> list[tuple[str, list[Line]]]:
        found = [(title, [*some]) for title, some in groupby(self.events, self.heading)]
        between = "Outside any session or combat" if found[1:] else ""
        return [(title or between, some) for title, some in found]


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
        self.reader, story, game = reader, reader.story, reader.game
        start, end = (None if p is None else reader.point(p) for p in (f.start, f.end))
        self.low, self.high, _ = periods.scope(reader, f.session, f.combat)
        self.first, self.last = 1, story.known
        self.during = range(0)
        """What was recorded while the session or combat ran, whatever it concerns."""
        if start is not None and recorded:
            self.first = log_start(story, start)
        elif start is not None:
            self.low = max(self.low, start_of(story, start))
        if end is not None and recorded:
            self.last = log_end(story, end)
        elif end is not None:
            self.high = min(self.high, place(story, end))
        if recorded and (which := f.combat or f.session):
            span = periods.stretch(story, "combat" if f.combat else "session", which)[0]
            self.during = range(span.start.number, known_at_end(story, span) + 1)
        self.author = None if f.recorded_by is None else normalise(f.recorded_by.strip())
        self.ids = periods.named(reader, f.who, self.low, self.high) or None
        self.by = periods.named(reader, [] if f.by is None else [f.by], self.low, self.high)
        self.kinds = _kinds(game, f.kinds) or None
        self.skipped = () if f.turns or self.kinds else TURNS
        self.undone = f.undone and not reader.redactor.player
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

    def takes(self, step: Step) -> bool:
        return (self.undone or step.status != UNDONE) and step.event.kind not in self.skipped

    def takes_aside(self, number: int) -> bool:
        """It has no place in the story and changes nobody, so those filters leave it out."""
        narrowed = self.ids or self.by or self.became or self.tests
        return not narrowed and (not self.during or number in self.during)

    def wrote(self, record: Record) -> bool:
        return self.author in (None, normalise(record.author))

    def says(self, told: Line) -> bool:
        if not self.text or self.text.removeprefix("#") == str(told.number):
            return True
        return self.text in normalise(f"{told.text} {told.note or ''}")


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
    found = Listed(reader.view, False, [], earlier)
    for one, clock in zip(seen, clocks(reader, [one.position for one in seen]), strict=True):
        found.events.append(line(reader, one, clock))
        for sort in ("session", "combat"):
            if number := getattr(clock, sort):
                name = getattr(clock, f"{sort}_name")
                found.titles[f"{sort}:{number}"] = periods.titled(sort, number, name)
    return found


def _by_number(reader: Reader, numbers: set[int]) -> Listed:
    strict = Reader(reader.viewpoint, reader.redactor, strict=reader.redactor.player)
    if ev.PLACELESS.isdisjoint({strict.event(number).kind for number in sorted(numbers)}):
        told = (versions_of(reader.story, number).seen(reader)[1] for number in numbers)
        return _listed(reader, sorted(filter(None, told), key=attrgetter("position")), False)
    sieve, found = _Sieve(reader, Filters(), True), list[Line]()
    for number in sorted(numbers):
        sieve.first = sieve.last = number
        found += _recorded(reader, sieve)
    return Listed(reader.view, True, found, False)


def whole_story(reader: Reader) -> Iterator[Line]:
    """Every line in story order, in memory that doesn't grow with the campaign."""
    steps = (s for s in reader.story.steps(positions.START, reader.at) if s.status != UNDONE)
    for chunk in chunks(reader.seen(steps), 5_000):
        yield from lines(reader, chunk)


def _story(reader: Reader, sieve: _Sieve) -> Iterator[Seen]:
    ids = sieve.ids and [0, *sieve.ids]  # Their turns are stored under nobody.
    steps = reader.story.steps(
        sieve.low, sieve.high, characters=ids, kinds=sieve.kinds, backward=True
    )
    if ids and getattr(reader.game.events.get("roll"), "on_target", False):
        # Their attack rolls are stored under the targets.
        kinds = {"roll"}.intersection(sieve.kinds or ["roll"])
        rolls = reader.story.steps(sieve.low, sieve.high, kinds=kinds, backward=True)
        attacks = (step for step in rolls if step.subject not in ids)
        steps = merge(steps, attacks, key=attrgetter("position"), reverse=True)
    for seen in reader.seen(filter(sieve.takes, steps)):
        if sieve.passes(seen) and (not sieve.text or sieve.says(line(reader, seen))):
            if sieve.author is None or sieve.wrote(reader.story.log.record(seen.number)):
                yield seen


def _recorded(reader: Reader, sieve: _Sieve) -> Iterator[Recorded]:
    story, edits = reader.story, Edits(reader)
    ranged = takewhile(lambda r: r.number >= sieve.first, story.log.backward(sieve.last))
    versions_at = cache(partial(versions_of, story))
    for chunk in chunks(filter(sieve.wrote, ranged), 64):
        ends = (positions.appended(record.number) for record in (chunk[-1], chunk[0]))
        told = {one.last.number: one for one in versions(story, *ends) if one.last.status != MOVED}
        for record in chunk:
            if sieve.kinds and record.kind not in sieve.kinds:
                continue
            if record.kind in ev.CORRECTIONS:
                found = _correction(reader, sieve, edits, record, versions_at)
            elif record.kind in ev.ASIDES:
                found = _aside(reader, sieve, record)
            else:
                own = told.get(record.number) or versions_at(record.number)
                found = _as_recorded(reader, sieve, own, record)
            if found and sieve.says(found):
                yield found


def _stamped(told: Line, record: Record, **more: Any) -> Recorded:
    values = msgspec.structs.asdict(told)
    own = (key for key in values if key not in Line.__struct_fields__)
    return widened(Recorded, *own)(**values, author=record.author, recorded=record.recorded, **more)


def _aside(reader: Reader, sieve: _Sieve, record: Record) -> Recorded | None:
    if not (sieve.takes_aside(record.number) and (told := aside(reader, record))):
        return None
    if reader.story.corrections([record.number]).undone:
        told.status = UNDONE
    return _stamped(told, record)


def _as_recorded(reader: Reader, sieve: _Sieve, told: Versions, record: Record) -> Recorded | None:
    seen, now = told.seen(reader)
    if not (seen and now and sieve.passes(seen, record.number)):
        return None
    first = line(reader, seen)
    first.status = now.status
    return _stamped(
        first,
        record,
        amended=(seen.fields, seen.played) != (now.fields, now.played),
        placed_before=record.placed_before,
        placed_after=record.placed_after,
    )


def _correction(
    reader: Reader,
    sieve: _Sieve,
    edits: Edits,
    record: Record,
    versions_at: Callable[[int], Versions],
) -> Recorded | None:
    if (edit := edits.get(record.number)) is None:
        return None
    named = reader.story.concerned(edit.events).values()
    told = (versions_at(r.number) for r in named if r.kind not in ev.PLACELESS)
    both = (seen for one in told for seen in one.seen(reader))
    if not any(sieve.passes(seen, record.number) for seen in both if seen):
        aside = all(record.kind in ev.PLACELESS for record in named)
        if not (aside and sieve.takes_aside(record.number)):
            return None
    what = f"{edit.author} {edit.what}"
    return widened(Recorded, *reader.game.line_keys(_NOTHING))(
        number=record.number,
        kind=record.kind,
        text=f"{what}: “{edit.reason}”" if edit.reason else f"{what}.",
        what=what,
        effect="",
        status=UNDONE if edit.undone else COUNTS,
        fields={"events": edit.events, "reason": edit.reason},
        played=record.played,
        author=record.author,
        recorded=record.recorded,
    )
