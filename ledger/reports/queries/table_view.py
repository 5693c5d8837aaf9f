"""The table at one moment of the story, with the way to the moments beside it."""

from collections.abc import Iterator
from itertools import chain, islice, takewhile

import msgspec

from ledger.games.seen import Seen
from ledger.history import positions
from ledger.history.steps import COUNTS, UNDONE
from ledger.reading.reader import Reader
from ledger.reports.describe.lines import Line, brief_lines
from ledger.reports.queries.status import Status, status

_RECENT = 12


class TableView(msgspec.Struct):
    status: Status
    recent: list[Line]
    """Latest first."""
    at: int | None
    """The event that it is just after, or None when it follows the game."""
    previous: int | None
    next: int | None
    mark: int
    """How far along the log its place is, for a slider."""
    critically_hit: list[int]
    """Those whom an attack has just scored a critical hit on, with its damage yet to come."""


def before(reader: Reader) -> Iterator[Seen]:
    """What the reader may see up to their place, latest first."""
    return reader.events(positions.START, reader.at, backward=True)


def after(reader: Reader) -> Iterator[Seen]:
    return reader.events(reader.at + "0", reader.end)


def _stops(events: Iterator[Seen]) -> Iterator[int]:
    return (seen.number for seen in events if seen.status == COUNTS)


def stop_near(reader: Reader, mark: int) -> int:
    """Where a slider comes to rest: never on a secret, nor on what doesn't count."""
    return next(_stops(before(reader.moved(positions.appended(max(1, mark))))))


def _critically_hit(recent: list[Seen]) -> list[int]:
    latest: dict[int, bool] = {}
    counting = (seen for seen in recent if seen.status == COUNTS and seen.kind != "note")
    for seen in takewhile(lambda seen: seen.personal, counting):
        if target := seen.subject if seen.kind == "hit" else seen.fields.get("against"):
            latest.setdefault(target, seen.critical)
    return [target for target, critical in latest.items() if critical]


def table_view(reader: Reader, *, undone: bool) -> TableView:
    """With `undone`, the recent events include those, so that they can be redone."""
    past = reader.is_past
    events = (seen for seen in before(reader) if seen.status != UNDONE or undone)
    recent = [*islice(events, _RECENT)]
    report = status(reader, alerts=False)
    return TableView(
        report,
        brief_lines(reader, recent[::-1])[::-1],
        report.view.at if past else None,
        next(islice(_stops(chain(recent, events)), 1, None), None),
        next(_stops(after(reader)), None) if past else None,
        positions.appended_before(reader.at + "0") if past else reader.known,
        _critically_hit(recent),
    )
