"""What changed between two points."""

from collections.abc import Sequence

import msgspec

from ledger.games.state import Change, changes
from ledger.history.names import Who
from ledger.history.points import Point
from ledger.reading.reader import Reader, View


class Diff(msgspec.Struct):
    view: View
    start: int
    end: int
    changes: list[Change]
    warnings: list[str]


def diff(reader: Reader, start: Point, end: Point, who: Sequence[Who] = ()) -> Diff:
    first, last = (reader.moved(reader.place(point)) for point in (start, end))
    low, high = sorted((first.at, last.at))
    # The earlier place comes first: those who were on the table then are the ones compared.
    ids = reader.moved(low).named(who) if who else reader.touched(low, high)
    was, now = first.sheets(ids), last.sheets(ids)
    moved = [c for id in sorted(ids) for c in changes(was.get(id), now.get(id))]
    a, b = first.view.at, last.view.at
    backward = (
        f"The points are in reverse story order: #{b} comes before #{a}, so these changes"
        f" run backwards. `diff {b} {a}` shows what happened."
    )
    return Diff(last.view, a, b, moved, [backward] if first.at > last.at else [])
