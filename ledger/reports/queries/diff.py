"""What changed between two points."""

from collections.abc import Sequence

import msgspec

from ledger.games.state import Change, changes
from ledger.reports.reader import Reader, View
from ledger.store.story.name_resolver import Who
from ledger.store.story.viewpoint import Point, place


class Diff(msgspec.Struct):
    view: View
    start: int
    end: int
    changes: list[Change]
    warnings: list[str]


def diff(reader: Reader, start: Point, end: Point, who: Sequence[Who] = ()) -> Diff:
    story = reader.story
    first, last = (reader.moved(place(story, reader.point(point))) for point in (start, end))
    low, high = sorted((first.at, last.at))
    # The earlier place comes first: those who were on the table then are the ones compared.
    ids = reader.moved(low).named(who) if who else {r.character_id for r in story.rows(low, high)}
    was, now = first.sheets(ids), last.sheets(ids)
    moved = [c for id in sorted(ids) for c in changes(was.get(id), now.get(id))]
    one, other = first.view.at, last.view.at
    backward = (
        f"The points are in reverse story order: #{other} comes before #{one}, so these changes"
        f" run backwards. `diff {other} {one}` shows what happened."
    )
    return Diff(last.view, one, other, moved, [backward] if first.at > last.at else [])
