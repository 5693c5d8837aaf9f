"""The story, or the log itself, as lines that filters narrow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, takewhile

import msgspec

from ledger import events as ev
from ledger.campaign.recording import keyword
from ledger.errors import Refused, quoted, suggest
from ledger.history import names, positions
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, UNDONE
from ledger.reports import effects, periods
from ledger.reports.edits import Edits, Versions, versions, versions_of
from ledger.reports.lens import Lens, View
from ledger.reports.lines import Line, line, lines
from ledger.reports.screen import Seen
from ledger.rules import limits
from ledger.rules.state import SEVERITIES
from ledger.store.log import chunks
from ledger.store.viewpoint import known_at_end, log_end, log_start, place, start_of

SCREENFUL = 20
_KIND_ALIASES = {
    "session": ("session-start", "session-end"),
    "combat": ("combat-start", "combat-end"),
    "rules": ("rule",),
    "correction": tuple(ev.CORRECTIONS),
}


@dataclass
class Filters:
    who: Sequence[str] = ()
    by: str | None = None
    kinds: Sequence[str] = ()
    session: str | None = None
    combat: str | None = None
    start: str | None = None
    end: str | None = None
    severity: str | None = None
    location: str | None = None
    text: str | None = None
    became: str | None = None
    recorded_by: str | None = None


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


def _choice(what: str, typed: str, choices: Sequence[str]) -> str:
    if (word := keyword(typed) or "") not in choices:
        raise Refused(f"{quoted(typed)} is not {what}", suggest(word, choices))
    return word


class _Sieve:
    def __init__(self, lens: Lens, f: Filters, recorded: bool) -> None:
        self.lens, story = lens, lens.story
        self.low, self.high, _ = periods.scope(lens, f.session, f.combat)
        self.first, self.last = 1, story.known
        self.during = range(0)
        """What was recorded while the session or combat ran, whatever it concerns."""
        if f.start is not None and recorded:
            self.first = log_start(story, f.start)
        elif f.start is not None:
            self.low = max(self.low, start_of(story, f.start))
        if f.end is not None and recorded:
            self.last = log_end(story, f.end)
        elif f.end is not None:
            self.high = min(self.high, place(story, f.end))
        if recorded and (which := f.combat or f.session):
            span = periods.find(story, "combat" if f.combat else "session", which)
            self.during = range(span.start.number, known_at_end(story, span) + 1)
        self.author = None if f.recorded_by is None else names.fold(f.recorded_by.strip())
        # In last month's combat, a name means whoever had it then.
        then = lens.moved(self.high) if self.high < lens.at else lens
        self.ids = then.named(f.who) if f.who else None
        self.by = None if f.by is None else then.cast.one(f.by)
        typed = [part for kind in f.kinds for part in kind.split(",")]
        chosen = [_choice("a kind of event", kind, [*ev.KINDS, *_KIND_ALIASES]) for kind in typed]
        self.kinds = [kind for word in chosen for kind in _KIND_ALIASES.get(word, [word])] or None
        self.severity = None
        if f.severity is not None:
            levels = [*SEVERITIES, *map(str, range(6))]
            self.severity = levels.index(_choice("a severity", f.severity, levels))
            self.severity -= len(SEVERITIES) if f.severity.strip().isdecimal() else 0
        self.became = f.became and _choice("something to become", f.became, effects.BECAME)
        self.location = f.location and names.fold(f.location)
        self.text = f.text and names.fold(f.text)

    def passes(self, seen: Seen, number: int = 0) -> bool:
        """Every filter but those of kind and text, which a correction answers for itself."""
        moves = [move for move in seen.moves if not self.ids or move[1].id in self.ids]
        return (
            (self.low <= seen.position <= self.high or number in self.during)
            and (not self.ids or seen.subject in self.ids or bool(moves))
            and (self.by is None or seen.fields.get("by") == self.by)
            and (not self.location or self.location in names.fold(seen.fields.get("location", "")))
            and (not self.became or any(self.became in effects.became(*move) for move in moves))
            and (self.severity is None or self._severity(seen) >= self.severity)
        )

    def _severity(self, seen: Seen) -> int:
        if seen.kind != "hit" or not seen.effects:
            return -1
        hit = seen.effects[0]
        return max([hit.severity, *(wound.level for wound in hit.wounds)])

    def wrote(self, record: Record) -> bool:
        return self.author in (None, names.fold(record.author))

    def says(self, told: Line) -> bool:
        return not self.text or self.text in names.fold(f"{told.text} {told.note or ''}")


def log(lens: Lens, filters: Filters, limit: int | None, *, recorded: bool = False) -> Listed:
    """The latest `limit` matches, or with None all of them, oldest first."""
    if limit is not None:
        limits.between(1, limits.MOST_EVENTS)("The limit", limit)
    sieve, room = _Sieve(lens, filters, recorded), limit and limit + 1
    if recorded:
        found: list[Line] = list(islice(_recorded(lens, sieve), room))
        return Listed(lens.view, True, found[:limit][::-1], len(found) == room)
    seen = list(islice(_story(lens, sieve), room))
    return Listed(lens.view, False, lines(lens, seen[:limit][::-1]), len(seen) == room)


def whole_story(lens: Lens) -> Iterator[Line]:
    """Every line in story order, in memory that doesn't grow with the campaign."""
    steps = (s for s in lens.story.steps(positions.START, lens.at) if s.status != UNDONE)
    for chunk in chunks(lens.seen(steps), 5_000):
        yield from lines(lens, chunk)


def _story(lens: Lens, sieve: _Sieve) -> Iterator[Seen]:
    if barred := ev.CORRECTIONS.intersection(sieve.kinds or ()):
        raise Refused(f"The story has no `{min(barred)}` events", "Add --recorded to see the log.")
    steps = lens.story.steps(
        sieve.low, sieve.high, characters=sieve.ids, kinds=sieve.kinds, backward=True
    )
    for seen in lens.seen(step for step in steps if step.status != UNDONE):
        if sieve.passes(seen) and (not sieve.text or sieve.says(line(lens, seen))):
            if sieve.author is None or sieve.wrote(lens.story.log.record(seen.number)):
                yield seen


def _recorded(lens: Lens, sieve: _Sieve) -> Iterator[Recorded]:
    story, edits = lens.story, Edits(lens)
    ranged = takewhile(lambda r: r.number >= sieve.first, story.log.backward(sieve.last))
    versions_at = cache(partial(versions_of, story))
    for chunk in chunks(filter(sieve.wrote, ranged), 64):
        ends = (positions.appended(record.number) for record in (chunk[-1], chunk[0]))
        told = {one.last.number: one for one in versions(story, story.versions(*ends))}
        for record in chunk:
            if sieve.kinds and record.kind not in sieve.kinds:
                continue
            if record.kind in ev.CORRECTIONS:
                found = _correction(lens, sieve, edits, record, versions_at)
            else:
                own = told.get(record.number) or versions_at(record.number)
                found = _as_recorded(lens, sieve, own, record)
            if found and sieve.says(found):
                yield found


def _as_recorded(lens: Lens, sieve: _Sieve, told: Versions, record: Record) -> Recorded | None:
    seen, now = lens.screen.see(told.first), lens.screen.see(told.last)
    if not (seen and now and sieve.passes(seen, record.number)):
        return None
    first = line(lens, seen)
    first.status = now.status
    return Recorded(
        **msgspec.structs.asdict(first),
        author=record.author,
        recorded=record.recorded,
        amended=(seen.fields, seen.played) != (now.fields, now.played),
        placed_before=record.placed_before,
        placed_after=record.placed_after,
    )


def _correction(
    lens: Lens, sieve: _Sieve, edits: Edits, record: Record, versions_at: Callable[[int], Versions]
) -> Recorded | None:
    if (edit := edits.get(record.number)) is None:
        return None
    named = (lens.story.log.record(number) for number in edit.events)
    told = (versions_at(r.story_event()) for r in named)
    both = lens.seen(step for one in told for step in (one.first, one.last))
    if not any(sieve.passes(seen, record.number) for seen in both):
        return None
    what = f"{edit.author} {edit.what}"
    return Recorded(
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
