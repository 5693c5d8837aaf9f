"""The corrections in a verdict: whom each was about, and what it did to them."""

from collections import defaultdict
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from msgspec.structs import asdict

from ledger import events as ev
from ledger.games.state import Change, Vitals, changes
from ledger.history import times
from ledger.reading import corrections
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader
from ledger.reading.versions import Versions
from ledger.reports.audit import cancelling
from ledger.reports.audit.audit_rows import Audited
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import brief_lines
from ledger.reports.describe.standing import difference
from ledger.text import capital

_MOST_EVENTS, _MOST_CHARACTERS = 3, 8

Sides = dict[int, tuple[Vitals | None, Vitals | None]]
"""By id: a character just before a correction, and just after."""


class CorrectionMade(Edit):
    changes: list[Change] = []
    """What it did when it was made; or, if it came later, to how the audited stretch ended."""
    cancelled: bool = False
    """It is a slip, or others cancel it."""


class Point(NamedTuple):
    """A correction in words."""

    number: int
    text: str
    row: int | None
    """The audit's row that it is about."""


class Made(NamedTuple):
    corrections: list[CorrectionMade]
    points: list[Point]
    """For those that are not cancelled."""
    causes: dict[int, list[int]]
    """For each character, those of them that may have changed how the stretch ends."""
    slips: set[int]


def of_stretch(
    reader: Reader,
    edits: Edits,
    span: Span | None,
    high: str,
    audited: list[Audited],
    versions: list[Versions],
) -> Made:
    """Those of its own events, and those of earlier ones that changed anyone in it."""
    rows = {row.now.number: row for row in audited}
    touched = _touched(reader, span, versions, _fighters(audited))
    named = {edit.number for row in audited for edit in row.entry.edits}
    named |= set(filter(None, (corrections.merge_of(reader, n) for n in [*rows, *named])))
    named |= set(corrections.withdrawals_from(reader, span) if span else ())

    @cache
    def known(number: int) -> Reader:
        then = reader.as_known_at(number)
        return then.moved(min(high, then.end))

    candidates = edits.all([*named, *touched])
    cancelled = cancelling.among(reader, candidates)
    own = {edit.number for row in audited for edit in row.entry.edits if edit.events}
    sides: dict[int, Sides] = {}
    causes: dict[int, list[int]] = {}
    for edit in candidates:
        if edit.number in cancelled.corrections and edit.number not in own:
            continue
        last = corrections.last_of(reader, edit.number)
        before, after = known(edit.number - 1), known(last)
        ids = [id for id in sorted(touched[edit.number]) if after.shows(id)]
        was, now = before.sheets(ids), after.sheets(ids)
        moved = {id: (was.get(id), now.get(id)) for id in ids if was.get(id) != now.get(id)}
        if moved or edit.number in named:
            sides[edit.number] = moved
            for id in () if edit.number in cancelled.corrections else ids:
                causes.setdefault(id, []).append(edit.number)
    made = [
        CorrectionMade(
            **asdict(edit),
            changes=[change for both in sides[edit.number].values() for change in changes(*both)],
            cancelled=edit.number in cancelled.corrections,
        )
        for edit in edits.all(sides)
    ]
    commands = groupby((correction for correction in made if not correction.cancelled), _command)
    points = [_point(reader, [*together], sides, rows) for _, together in commands]
    return Made(made, points, causes, cancelled.slips)


def _fighters(audited: list[Audited]) -> set[int]:
    both = (seen for row in audited for seen in (row.played, row.now) if seen)
    ids = {after.id for seen in both for _, after in seen.moves}
    return ids.union(*((row.now.subject, row.now.fields.get("by") or 0) for row in audited)) - {0}


def _touched(
    reader: Reader, span: Span | None, versions: list[Versions], fighters: set[int]
) -> defaultdict[int, set[int]]:
    """For each correction, late entry and merge, the characters whom it may have changed."""
    by_cause: defaultdict[int, set[int]] = defaultdict(set)
    for event in versions:
        ids = event.touched
        for cause in (*event.causes, *([event.now.number] if event.late else ())):
            by_cause[cause] |= ids
        if merge := corrections.merge_of(reader, event.now.number):
            by_cause[merge] |= ids
    for id in fighters if span else ():
        assert span
        for cause in corrections.before_span(reader, id, span):
            by_cause[cause].add(id)
    return by_cause


def _command(edit: Edit) -> object:
    return (edit.recorded, edit.author, edit.reason) if edit.kind == "insert" else edit.number


def _point(
    reader: Reader,
    together: list[CorrectionMade],
    sides: dict[int, Sides],
    rows: dict[int, Audited],
) -> Point:
    """The late entries of one command are one point."""
    edit, joined = together[0], Sides()
    for correction in together:
        for id, (before, after) in sides[correction.number].items():
            joined[id] = joined.get(id, (before,))[0], after
    named = [
        number
        for correction in together
        for number in correction.events
        if number not in correction.withdrawn
    ]
    about = "" if edit.kind == ev.Unite.kind else _about(reader, edit.number, named)
    when = times.local(edit.recorded, "%d %b %H:%M").lstrip("0")
    text = capital(f"{about and f'{about}: '}{edit.what}, by {edit.author} on {when}")
    text += (f": “{edit.reason}”" if edit.reason else ".") + " (since undone)" * edit.undone
    sentences = [
        f"{who.name}: {words}"
        for before, after in joined.values()
        if (who := after or before) and (words := difference(reader.game, before, after, "{} → {}"))
    ]
    if more := sentences[_MOST_CHARACTERS:]:
        sentences[_MOST_CHARACTERS:] = [f"and {len(more):,} more"]
    row = next(
        (number for correction in together for number in correction.events if number in rows), None
    )
    return Point(edit.number, f"{text} {'; '.join(sentences)}." if sentences else text, row)


def _about(reader: Reader, correction: int, numbers: list[int]) -> str:
    """The story events that a correction bears on, as it found them."""
    in_story = corrections.story_events(reader, numbers[: _MOST_EVENTS + 1])
    sentences = []
    for number in in_story[:_MOST_EVENTS]:
        both = (
            reader.as_known_at(max(number, n)).event(number) for n in (correction - 1, correction)
        )
        sentences += [line.what for line in brief_lines(reader, [*islice(filter(None, both), 1)])]
    return "; ".join([*sentences, "and more"] if in_story[_MOST_EVENTS:] else sentences)
