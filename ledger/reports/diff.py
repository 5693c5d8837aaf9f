"""What changed between two points."""

from collections.abc import Sequence

import msgspec

from ledger.campaign.cast import Who
from ledger.reports.lens import Lens, View
from ledger.rules.character import Change, Character, changes, character_if_any
from ledger.store.viewpoint import Point, place


class Diff(msgspec.Struct):
    view: View
    start: int
    end: int
    changes: list[Change]
    warnings: list[str]


def diff(lens: Lens, start: Point, end: Point, who: Sequence[Who] = ()) -> Diff:
    story = lens.story
    first, last = (lens.moved(place(story, point)) for point in (start, end))
    low, high = sorted((first.at, last.at))
    # The earlier place comes first: those who were on the table then are the ones compared.
    ids = lens.moved(low).named(who) if who else {r.character_id for r in story.rows(low, high)}

    def sheet(at: str, id: int) -> Character | None:
        return character_if_any(id, story.state(id, at), story.rules(at))

    moved = [c for id in sorted(ids) for c in changes(sheet(first.at, id), sheet(last.at, id))]
    one, other = first.view.at, last.view.at
    backward = (
        f"The points are in reverse story order: #{other} comes before #{one}, so these changes"
        f" run backwards. `diff {other} {one}` shows what happened."
    )
    return Diff(last.view, one, other, moved, [backward] if first.at > last.at else [])
