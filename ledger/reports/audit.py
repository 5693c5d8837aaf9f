"""A stretch of the story round by round, with what was played beside what now stands."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import msgspec

from ledger.errors import Refused
from ledger.games.seen import Clock
from ledger.games.state import State
from ledger.history.positions import START, is_inserted
from ledger.history.steps import COUNTS
from ledger.reports import periods as spans
from ledger.reports.edits import Edit, Edits, Versions, versions
from ledger.reports.effects import roll_in_words
from ledger.reports.flags import FLAGS, flags
from ledger.reports.lines import Line, clocks, line
from ledger.reports.reader import Reader, View
from ledger.reports.timeline import Series, series
from ledger.store import periods
from ledger.store.periods import Span
from ledger.text import capital, event_numbers


class Entry(msgspec.Struct):
    line: Line
    """As corrected."""
    as_played: Line | None
    """Given only where it differs."""
    verdict: str | None
    """For a roll that came out differently."""
    edits: list[Edit]
    flags: list[str]
    notes: list[Line]
    warning: str
    """The flags in words."""


class Section(msgspec.Struct):
    title: str
    combat: int | None
    round: int | None
    entries: list[Entry]


class Audit(msgspec.Struct):
    view: View
    title: str
    period: spans.Period | None
    rounds: list[Section]
    fighters: list[Series]
    flagged: list[int]
    receipt: str


def audit(reader: Reader, which: int | str | None = None, *, all: bool = False) -> Audit:
    """Of one combat, by default the latest; or of the whole campaign."""
    if which is not None:
        span: Span | None = spans.find(reader.story, "combat", which)
    else:
        span = None if all else periods.latest(reader.story, "combat", reader.at)
    if span and span.start.position > reader.at:
        raise Refused(
            f"{spans.title(span)} had not started at that point",
            "Move --at later, or leave it out.",
        )
    return audit_of(reader, span)


def audit_of(reader: Reader, span: Span | None) -> Audit:
    story = reader.story
    low, high = (span.start.position, min(span.stop, reader.at)) if span else (START, reader.at)
    told = list(versions(story, story.versions(low, high)))
    found = list(entries(reader, told))
    sections = [
        Section(_heading(clock), clock.combat, clock.round, [entry for _, entry in group])
        for clock, group in groupby(found, lambda pair: _place(pair[0]))
    ]
    return Audit(
        reader.view,
        spans.title(span) if span else "The whole campaign",
        span and spans.period(story, span),
        sections,
        series(
            reader.game,
            reader.seen(one.last for one in told),
            reader.seen(one.first for one in told if not is_inserted(one.first.position)),
        ),
        [entry.line.number for _, entry in found if entry.flags],
        str(story.log.receipt(story.known)),
    )


def _place(clock: Clock) -> Clock:
    return Clock(None, None, clock.combat, clock.combat_name, clock.round)


def _heading(clock: Clock) -> str:
    if not clock.combat:
        return "Outside combat"
    return f"{clock.combat_name or f'Combat {clock.combat}'}, round {clock.round}"


def entries(reader: Reader, told: list[Versions]) -> Iterator[tuple[Clock, Entry]]:
    edits = Edits(reader)
    direct = _corrections(reader, [one.last.number for one in told])
    notes = _notes(reader, direct, [one.last.number for one in told])
    beside = {note.number for n, some in notes.items() for note in some if note.number != n}
    previous = None
    states: dict[int, State | None] = {}
    for one, clock in zip(told, clocks(reader, [v.last.position for v in told]), strict=True):
        seen = reader.redactor.see(one.last)
        untouched = not (one.causes or is_inserted(one.last.position))
        if seen is None or (seen.number in beside and untouched and not notes[seen.number]):
            continue
        now, played = line(reader, seen, clock), None
        if one.causes and (first := reader.redactor.see(one.first)):
            played = line(reader, first, clock)
            if _gist(played) == _gist(now):
                played = None
        late = [seen.number] if is_inserted(seen.position) else []
        own = [seen.number, *direct[seen.number]]
        changed = edits.touching(own, [*late, *own[1:], *(one.causes if played else ())])
        ruling = getattr(one.last.event, "ruling", "")
        marks = list(flags(seen, previous, clock, changed, played is not None, ruling))
        marks += reader.game.flagged(seen, clock) if seen.status == COUNTS else ()
        states.update((effect.character, effect.after) for effect in one.last.effects)
        if (by := seen.fields.get("by")) and seen.status == COUNTS:
            if by not in states:
                states[by] = reader.story.state(by, seen.position)
            if (doer := states[by]) is None or doer.frozen:
                marks.append("by-dead" if doer and doer.dead else "by-absent")
        verdict = _verdict(played, now)
        warning = _warning(reader, seen.number, marks, changed, verdict)
        yield clock, Entry(now, played, verdict, changed, marks, notes[seen.number], warning)
        if seen.status == COUNTS and seen.kind != "note":
            previous = seen


def _warning(
    reader: Reader, number: int, marks: list[str], edits: list[Edit], verdict: str | None
) -> str:
    words = {**FLAGS, **reader.game.flags}
    after = event_numbers(e.number for e in edits if number not in e.events) or "a correction"
    said = [f"{words[flag]} after {after}" if flag == "changed" else words[flag] for flag in marks]
    return capital("; ".join([*said, *filter(None, [verdict])]))


def _gist(told: Line) -> object:
    """What happened and what it did, whatever anyone was called at the time."""
    sums = [(w.character, w.text.rpartition(": ")[2]) for w in told.working]
    return told.fields, told.status, told.effect if told.character else (sums, told.became)


def _verdict(played: Line | None, now: Line) -> str | None:
    if not (played and played.roll and now.roll) or played.roll == now.roll:
        return None
    after = roll_in_words(now.roll).replace(" successes", "").replace(" success", "")
    return f"played as {roll_in_words(played.roll)}, now {after}"


def _corrections(reader: Reader, numbers: Iterable[int]) -> defaultdict[int, list[int]]:
    """For each story event, the corrections of it and of its amendments."""
    found: defaultdict[int, list[int]] = defaultdict(list)
    amended: dict[int, int] = {}
    for number, target, kind in reader.story.links(numbers):
        found[amended.get(target, target)].append(number)
        if kind == "amend":
            amended[number] = target
    return found


def _notes(
    reader: Reader, corrections: dict[int, list[int]], numbers: list[int]
) -> defaultdict[int, list[Line]]:
    """For each story event, the notes about it or about a correction of it."""
    owner = {n: number for number in numbers for n in (number, *corrections.get(number, ()))}
    found: defaultdict[int, list[Line]] = defaultdict(list)
    steps = sorted(reader.story.notes_about(owner), key=lambda step: step.position)
    for seen in reader.seen(step for step in steps if step.position <= reader.at):
        found[owner[seen.fields["about"]]].append(line(reader, seen))
    return found
