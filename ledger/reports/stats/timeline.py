"""Characters' numbers over time."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter

from msgspec.structs import replace

from ledger.errors import Refused
from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Open, Vitals, widened
from ledger.history.names import Who
from ledger.history.positions import START
from ledger.reading.reader import Reader, View
from ledger.reports.queries import periods

CORRECTED = "correction"
"""The kind of a mark at which the played line starts afresh."""


class _Event(Open):
    event: int | None
    kind: str | None


class Mark(_Event, kw_only=True):
    """A character's main tracks just after one event. The first may be from just before: its
    event is None."""

    conscious: bool
    dead: bool


class _Whose(Open):
    id: int
    name: str


class Series(_Whose, kw_only=True):
    """The greatest scale of each track that has one is a key too."""

    points: list[Mark] = []
    as_played: list[Mark] = []
    """Given only where it differs."""


class Timeline(_Whose, kw_only=True):
    view: View
    title: str
    points: list[Mark]


@cache
def mark_of(game: Game) -> type[Mark]:
    keys = (key for t in game.tracks if t.main for key in (t.key, t.top) if key in game.by_key)
    return widened(Mark, *dict.fromkeys(map(str, keys)))


@cache
def _scales(game: Game) -> list[str]:
    return [*dict.fromkeys(str(t.scale) for t in game.tracks if t.scale in game.by_key)]


def _gather(game: Game, seen: Iterable[Seen], *, played: bool = False) -> dict[int, Series]:
    by_id: dict[int, Series] = {}
    cls, point, scales = widened(Series, *_scales(game)), mark_of(game), _scales(game)
    values = attrgetter(*point.__struct_fields__[2:])

    def mark(number: int | None, kind: str | None, who: Vitals) -> Mark:
        *tracks, conscious, dead = values(who)
        return point(number, kind, *tracks, conscious=conscious, dead=dead)

    for event in seen:
        for before, after in event.moves:
            own = by_id.setdefault(after.id, cls(after.id, after.name))
            if before and not own.points:
                own.points.append(mark(None, None, before))
            elif played and before and values(before) != values(own.points[-1]):
                # A correction in mid-fight changed what this event was played from.
                own.points.append(mark(event.number, CORRECTED, before))
            if not before or values(before) != values(after) or event.kind in game.milestones:
                own.points.append(mark(event.number, event.kind, after))
            own.name = after.name
            for key in scales:
                if (scale := getattr(after, key)) is not None:
                    setattr(own, key, max(getattr(own, key) or 0, scale))
    return by_id


def series(game: Game, corrected: Iterable[Seen], played: Iterable[Seen]) -> list[Series]:
    """Everyone whom these events touched."""
    by_id, first = _gather(game, corrected), _gather(game, played, played=True)
    for id, old in first.items():
        if id not in by_id and old.points[0].event is None:
            by_id[id] = replace(old, points=old.points[:1])
        if id in by_id and old.points != by_id[id].points:
            by_id[id].as_played = old.points
    return [by_id[id] for id in sorted(by_id)]


def timeline(
    reader: Reader,
    who: Sequence[Who],
    session: int | str | None = None,
    combat: int | str | None = None,
) -> Timeline:
    low, high, title = periods.scope(reader, session, combat)
    id, *others = reader.named_during(who, low, high) if low > START else [reader.one(who)]
    if others:
        raise Refused("That is several characters", f"Give an id such as id:{id}, or --party.")
    game = reader.game
    own = _gather(game, reader.events(low, high, characters=[id])).get(id)
    scales = {key: getattr(own, key, None) for key in _scales(game)}
    name, points = (own.name, own.points) if own else (reader.name_of(id, high), [])
    return widened(Timeline, *scales)(
        id, name, **scales, view=reader.view, title=title, points=points
    )
