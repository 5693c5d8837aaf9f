"""The table at one place on a slider that runs through the story."""

from itertools import islice

import msgspec

from ledger.history.positions import START
from ledger.history.steps import COUNTS
from ledger.reports import periods as spans
from ledger.reports.lines import Line, lines
from ledger.reports.reader import Reader
from ledger.reports.status import Status, status
from ledger.store import periods

_COMBATS = 30


class TableView(msgspec.Struct):
    status: Status
    latest: Line
    at: int | None
    """The event that it is just after, or None when it follows the game."""
    combats: list[tuple[int, str]]


def table_view(reader: Reader, place: int | None) -> TableView:
    """`place` counts the story's events from 0."""
    story = reader.story
    number = None if place is None else story.number_at(place)
    here = reader if number is None else reader.moved(story.position(number))
    earlier = (s for s in story.steps(START, here.at, backward=True) if s.status == COUNTS)
    total = story.count("combat-start", START, story.end)
    recent = (periods.find(story, "combat", n) for n in range(total, 0, -1))
    return TableView(
        status(here),
        lines(here, [next(here.seen(earlier))])[0],
        number,
        [(span.number, spans.title(span)) for span in islice(recent, _COMBATS)],
    )
