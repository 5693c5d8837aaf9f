"""Characters' numbers over time."""

from collections.abc import Iterable, Sequence

import msgspec

from ledger.campaign.cast import Who
from ledger.reports import periods
from ledger.reports.lens import Lens, View
from ledger.reports.screen import Seen
from ledger.rules.character import Vitals


class Mark(msgspec.Struct):
    """One character just after one event. The first may be from just before: its event is None."""

    event: int | None
    kind: str | None
    resistance: int | None
    resistance_cap: int | None
    health: str | None
    base_tn: int | None
    bleeding: int | None
    blood_lost: int | None
    conscious: bool
    dead: bool


class Series(msgspec.Struct):
    id: int
    name: str
    max_resistance: int | None
    points: list[Mark] = []
    as_played: list[Mark] = []
    """Given only where it differs."""


class Timeline(msgspec.Struct):
    view: View
    title: str
    id: int
    name: str
    max_resistance: int | None
    points: list[Mark]


def _mark(seen: Seen | None, who: Vitals) -> Mark:
    values = (getattr(who, field) for field in Mark.__struct_fields__[2:])
    return Mark(seen and seen.number, seen and seen.kind, *values)  # type: ignore[arg-type]


def _gather(seen: Iterable[Seen]) -> dict[int, Series]:
    found: dict[int, Series] = {}
    for one in seen:
        for before, after in one.moves:
            own = found.setdefault(after.id, Series(after.id, after.name, after.max_resistance))
            if before and not own.points:
                own.points.append(_mark(None, before))
            if not before or _mark(None, before) != _mark(None, after):
                own.points.append(_mark(one, after))
            own.name = after.name
            if after.max_resistance is not None:
                own.max_resistance = max(own.max_resistance or 0, after.max_resistance)
    return found


def series(corrected: Iterable[Seen], played: Iterable[Seen]) -> list[Series]:
    """Everyone whom these events touched."""
    found, first = _gather(corrected), _gather(played)
    for id, old in first.items():
        if id not in found and old.points[0].event is None:
            found[id] = Series(id, old.name, old.max_resistance, old.points[:1])
        if id in found and old.points != found[id].points:
            found[id].as_played = old.points
    return [found[id] for id in sorted(found)]


def timeline(
    lens: Lens, who: Sequence[Who], session: str | None = None, combat: str | None = None
) -> Timeline:
    id = lens.one(who)
    low, high, title = periods.scope(lens, session, combat)
    own = _gather(lens.seen(lens.story.steps(low, high, characters=[id]))).get(id)
    own = own or Series(id, lens.name_of(id, high), None)
    return Timeline(lens.view, title, id, own.name, own.max_resistance, own.points)
