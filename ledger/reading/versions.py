"""A story event as it was first recorded, as it stands now, and at each correction between."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter, itemgetter

from msgspec.structs import replace

from ledger import events as ev
from ledger.games.seen import Seen
from ledger.history.positions import is_inserted
from ledger.history.steps import UNDONE, Step
from ledger.reading.audience import PLAYERS
from ledger.reading.covers import OPEN
from ledger.reading.reader import Reader
from ledger.reading.screen import Screen
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story

MOVED = "moved"
"""The status of an event at the place that it was moved away from."""
WITHDRAWN = "withdrawn"
"""The kind that players get in place of a withdrawn event's own."""


class Versions:
    __slots__ = ("_causes", "_first", "_last", "_reader", "_rows", "now", "played")

    now: Seen
    played: Seen | None
    """As it stood when it was recorded. It is the very same object as `now` if nothing has changed
    it, and None if it was secret then."""

    def __init__(self, reader: Reader, rows: list[StepRow]) -> None:
        story, number = reader._story, rows[0].number
        self._reader, self._rows = reader, rows
        self._first = self._last = next(story.as_steps(r for r in rows if r.known_from == number))
        ends = {n for row in rows for n in (row.known_from, row.known_until)}
        self._causes = sorted(n for n in ends if number < n <= story.known)
        if self._causes:
            self._last = next(story.as_steps(r for r in rows if r.known_until > story.known))

    def _see(self) -> bool:
        """Fills in `played` and `now`. False if the audience may not know of the event."""
        story, screen, step = self._reader._story, self._reader._screen, self._last
        played = now = screen.see(step, story)
        if self._causes or step is not self._first:
            played = screen.see(self._first, Story(story.log, step.number))
            played = now if played == now else played
        if played and not now:  # What went behind the screen stays, as something corrected away.
            now = replace(played, status=UNDONE, cause=None, moves=[], effects=[], roll=None)
        elif not now and screen.withdrawer(step.number):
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
        if now:
            self.played, self.now = played, now
        return bool(now)

    @property
    def late(self) -> bool:
        return is_inserted(self._first.position)

    @property
    def causes(self) -> list[int]:
        """The later events that may have changed it, or what came of it. Only `Corrections` can
        tell which of those the audience may know of."""
        return self._causes

    @property
    def withdrawer(self) -> int:
        """The correction that withdrew it, or 0."""
        return self._reader._screen.withdrawer(self.now.number)

    @property
    def touched(self) -> set[int]:
        """The characters whom any version of it changed."""
        ids = {row.character_id for row in self._rows} - {0}
        return {id for id in ids if self._reader.shows(id, self._last.position)}

    def history(self) -> Iterator[tuple[int, Seen | None]]:
        """As it stood after each of its causes."""
        story, screen = self._reader._story, self._reader._screen
        written: defaultdict[int, list[StepRow]] = defaultdict(list)
        for row in self._rows:
            written[row.known_from].append(row)
        held = written[self._first.number]
        for cause in self._causes:
            held = [*(row for row in held if row.known_until > cause), *written[cause]]
            yield cause, screen.see(next(story.as_steps(held)), Story(story.log, cause))


def of(reader: Reader, number: int) -> Versions | None:
    versions = Versions(reader, reader._story.every_row(number))
    return versions if versions._see() else None


def between(reader: Reader, low: str, high: str) -> Iterator[Versions]:
    """Each event in a stretch of the story, and each that was moved out of it, where it began."""
    return (versions for versions in _every_between(reader, low, high) if versions._see())


def _every_between(reader: Reader, low: str, high: str) -> Iterator[Versions]:
    story = reader._story
    for position, group in groupby(story.versions(low, high), itemgetter(0)):
        rows = list(group)
        has_moved = _was_ever_elsewhere(story, rows)
        versions = Versions(reader, story.every_row(rows[0].number) if has_moved else rows)
        if versions._last.position != position:
            if versions._first.position != position or low <= versions._last.position <= high:
                continue
            versions._last = replace(versions._first, status=MOVED, cause=None, effects=[])
        yield versions


def _was_ever_elsewhere(story: Story, rows: list[StepRow]) -> bool:
    covered = rows[0].number
    for row in sorted(rows, key=attrgetter("known_from")):
        if row.known_from > covered:
            return True
        covered = max(covered, row.known_until)
    return covered <= story.known


def hold_secrets(reader: Reader, some: Iterable[Versions]) -> bool:
    """Whether the reader has been given anything in these that the players may not see."""
    if reader._screen.hides:
        return False
    players = Screen(Story(reader._story.log), PLAYERS)

    def is_secret(step: Step) -> bool:
        ids = (ev.about(step.number, step.event), *(effect.character for effect in step.effects))
        return any(players.standing(id, step.position) != OPEN for id in ids) or players.withholds(
            step.number, step.event, step.position
        )

    return any(is_secret(step) for versions in some for step in (versions._first, versions._last))
