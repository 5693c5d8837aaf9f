"""What the ledger says back after it records something."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.games import registry
from ledger.games.state import Change, RollResult
from ledger.reports.describe import effects
from ledger.reports.describe.consequences import Consequence
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, aside, line, lines
from ledger.reports.outcome import Done, outcome_between
from ledger.reports.reader import Reader
from ledger.store.story.periods import Calendar
from ledger.store.story.story import Story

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
    game: str
    roll: RollResult | None
    lines: list[Line] = []
    correction: Edit | None = None
    revisions: list[Revision] = []
    retold: bool = False
    """It changed the past, so `changes` is its ripple through to the present."""
    knock_on: list[Line] = []
    """The events that it stranded or revived."""
    consequences: list[Consequence] = []
    renumbered: dict[int, int] | None = None
    """For a merge: from the other copy's numbers to ours."""
    dry_run: bool = False


def by_character(game: str, changes: Iterable[Change]) -> list[tuple[str, str]]:
    """Each character's name, with their changes in words."""
    groups = (list(group) for _, group in groupby(changes, attrgetter("id")))
    told = ((theirs[0].name, effects.in_words(registry.load(game), theirs)) for theirs in groups)
    return [(name, words) for name, words in told if words]


def answer(reader: Reader, done: Done, *, dry_run: bool = False, repeated: bool = False) -> Answer:
    """For a dry run, call it before the transaction is rolled back."""
    log, numbers = reader.story.log, done.numbers
    then = reader.moved(reader.at, Story(log, numbers.stop - 1))
    facts = outcome_between(then, done)
    kept = [] if dry_run else [*filter(reader.redactor.shows_event, done.events)]
    said = Answer(kept, *facts[:4], repeated, reader.game.name, facts.roll, dry_run=dry_run)
    said.consequences, said.renumbered = (
        facts.consequences,
        facts.renumbered if done.merged else None,
    )
    if not numbers:
        return said
    record = log.record(numbers[0])
    said.knock_on = [*_lines(then, (*facts.stranded, *facts.revived)[:_MOST_RETOLD])]
    if record.kind == ev.Merge.kind or done.merged:
        own = record.kind == ev.Merge.kind and not done.taken_up
        said.correction = Edits(then).get(record.number) if own else None
        said.retold = True
        return said
    if record.kind in ev.CORRECTIONS:
        said.correction = Edits(then).get(record.number)
        earlier = reader.moved(reader.at, Story(log, record.number - 1))
        named = then.story.concerned(record.named()[:_MOST_RETOLD]).values()
        for number in sorted(r.number for r in named if r.kind not in ev.PLACELESS)[:_MOST_RETOLD]:
            both = zip(_lines(earlier, [number]), _lines(then, [number]), strict=False)
            said.revisions += (Revision(*pair) for pair in both)
    elif record.kind in ev.ASIDES:
        said.lines = [*filter(None, [aside(then, record)])]
    else:
        seen = list(then.seen(facts.steps))
        timed = record.kind in Calendar.KINDS
        said.lines = lines(then, seen) if timed else [line(then, one) for one in seen]
    said.retold = bool((record.inserted and said.lines) or said.revisions or said.correction)
    return said


def _lines(reader: Reader, numbers: Iterable[int]) -> Iterator[Line]:
    return (line(reader, seen) for seen in reader.seen(map(reader.story.step, numbers)))
