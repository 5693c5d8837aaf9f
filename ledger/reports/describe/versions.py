"""An event as it first came out, as it stands now, and at each correction between."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

import msgspec
from msgspec.structs import replace

from ledger.games.seen import Seen
from ledger.history.positions import is_inserted
from ledger.history.steps import UNDONE, Step
from ledger.reports.reader import Reader
from ledger.reports.redactor import WITHDRAWN
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story

MOVED = "moved"


class Versions(msgspec.Struct, gc=False):
    first: Step
    """As it stood when it was recorded."""
    last: Step
    causes: list[int]
    """The later events that changed it, or what came of it."""
    rows: list[StepRow]

    @property
    def late(self) -> bool:
        return is_inserted(self.first.position)

    def history(self, story: Story) -> Iterator[tuple[int, Step]]:
        """As it stood after each of its causes."""
        written: defaultdict[int, list[StepRow]] = defaultdict(list)
        for row in self.rows:
            written[row.known_from].append(row)
        held = written[self.first.number]
        for cause in self.causes:
            held = [*(row for row in held if row.known_until > cause), *written[cause]]
            yield cause, next(story.as_steps(held))

    def seen(self, reader: Reader) -> tuple[Seen | None, Seen | None]:
        """As played and as corrected. What the players saw, and then went behind the screen,
        stays as something that was corrected away."""
        now = reader.redactor.see(self.last)
        played = reader.redactor.see(self.first) if self.causes else now
        if played and not now:
            now = replace(played, status=UNDONE, cause=None, moves=[], effects=[], roll=None)
        elif not now and reader.redactor.withdrawn((step := self.last).number):
            played = now = Seen(
                step.number,
                step.position,
                WITHDRAWN,
                0,
                {},
                step.played,
                UNDONE,
                None,
                [],
                [],
                None,
            )
        return played, now


def _versions(story: Story, rows: list[StepRow]) -> Versions:
    number = rows[0].number
    if len(rows) == 1 and rows[0].known_until > story.known:
        return Versions(step := next(story.as_steps(rows)), step, [], rows)
    first = next(story.as_steps(row for row in rows if row.known_from == number))
    ends = {n for row in rows for n in (row.known_from, row.known_until)}
    if causes := sorted(n for n in ends if number < n <= story.known):
        last = next(story.as_steps(row for row in rows if row.known_until > story.known))
    return Versions(first, last if causes else first, causes, rows)


def _ever_empty(story: Story, rows: list[StepRow]) -> bool:
    """Whether the event has been somewhere else than at these rows' place."""
    covered = rows[0].number
    for row in sorted(rows, key=attrgetter("known_from")):
        if row.known_from > covered:
            return True
        covered = max(covered, row.known_until)
    return covered <= story.known


def versions(story: Story, low: str, high: str) -> Iterator[Versions]:
    """Each event in a stretch of the story, and each that was moved out of it, where it began."""
    for position, group in groupby(story.versions(low, high), itemgetter(0)):
        if not _ever_empty(story, rows := list(group)):
            yield _versions(story, rows)
        elif (told := versions_of(story, rows[0].number)).last.position == position:
            yield told
        elif told.first.position == position and not low <= told.last.position <= high:
            yield replace(told, last=replace(told.first, status=MOVED, cause=None, effects=[]))


def versions_of(story: Story, number: int) -> Versions:
    return _versions(story, story.every_row(number))
