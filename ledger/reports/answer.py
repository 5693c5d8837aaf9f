"""What the ledger says back after it records something."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.campaign.outcome import Outcome
from ledger.reports import effects
from ledger.reports.edits import Edit, Edits
from ledger.reports.lens import Lens
from ledger.reports.lines import Line, line, lines
from ledger.rules.character import Change
from ledger.store.periods import Calendar
from ledger.store.story import Story

_MOST_RETOLD = 12


class Revision(msgspec.Struct):
    """An event that a correction named."""

    was: Line
    now: Line


class Answer(msgspec.Struct):
    events: list[int]
    changes: list[Change]
    stranded: list[int]
    revived: list[int]
    warnings: list[str]
    repeated: bool
    lines: list[Line] = []
    correction: Edit | None = None
    revisions: list[Revision] = []
    retold: bool = False
    """It changed the past, so `changes` is its ripple through to the present."""
    knock_on: list[Line] = []
    """The events that it stranded or revived."""
    dry_run: bool = False


def by_character(changes: Iterable[Change]) -> list[tuple[str, str]]:
    """Each character's name, with their changes in words."""
    groups = (list(group) for _, group in groupby(changes, attrgetter("id")))
    return [(theirs[0].name, words) for theirs in groups if (words := effects.in_words(theirs))]


def answer(lens: Lens, outcome: Outcome, *, dry_run: bool = False) -> Answer:
    """For a dry run, call it before the transaction is rolled back."""
    o = outcome
    kept = [] if dry_run else o.events
    said = Answer(kept, o.changes, o.stranded, o.revived, o.warnings, o.repeated, dry_run=dry_run)
    if not (numbers := o.events or o._numbers):
        return said
    log = lens.story.log
    then = lens.moved(lens.at, Story(log, numbers[-1]))
    record = log.record(numbers[0])
    said.retold = record.inserted or record.kind in ev.CORRECTIONS
    said.knock_on = [_line(then, n) for n in (*o.stranded, *o.revived)[:_MOST_RETOLD]]
    if record.kind in ev.CORRECTIONS:
        said.correction = Edits(then).get(record.number)
        earlier = lens.moved(lens.at, Story(log, record.number - 1))
        named = log.records(ev.targets(record.event())[:_MOST_RETOLD]).values()
        told = sorted({r.story_event() for r in named})
        said.revisions = [Revision(_line(earlier, n), _line(then, n)) for n in told]
    elif record.source is None:
        seen = list(then.seen(map(then.story.step, numbers)))
        timed = record.kind in Calendar.KINDS
        said.lines = lines(then, seen) if timed else [line(then, one) for one in seen]
    return said


def _line(lens: Lens, number: int) -> Line:
    return line(lens, next(lens.seen([lens.story.step(number)])))
