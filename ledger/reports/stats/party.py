"""A picture of the campaign: each player's character through its fights and sessions.

A *scene* is a fight with what follows it, or a session's harm before its first fight.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.history.names import Who
from ledger.history.positions import START, just_before
from ledger.reading import calendar, corrections
from ledger.reading.reader import Reader, View
from ledger.reports.queries import periods
from ledger.reports.stats.gauge import Cast
from ledger.text import chunks


class Scene(msgspec.Struct):
    event: int
    """Its first."""
    session: int | None
    combats: list[int] = []
    name: str | None = None
    corrected: list[int] = []
    """Its events that were corrected, or entered late."""


class Moment(msgspec.Struct):
    event: int | None
    """None for how they stood as the scene began."""
    share: float
    """From 1 when all is well, down to 0."""
    value: object = None
    """That of the game's first main track."""
    mark: str | None = None
    """`fall` or `death`."""


class Lane(msgspec.Struct):
    id: int
    name: str
    scenes: list[list[Moment]]
    """For each scene. It is empty while they are not on the table."""


class Party(msgspec.Struct):
    view: View
    title: str
    scenes: list[Scene]
    characters: list[Lane]

    def squeezed(self, most: int) -> "Party":
        """With neighbouring scenes joined, until there are no more than so many."""
        size = max(1, -(-len(self.scenes) // most))
        scenes = [
            Scene(
                some[0].event,
                some[0].session,
                [number for scene in some for number in scene.combats],
                None if some[1:] else some[0].name,
                [number for scene in some for number in scene.corrected],
            )
            for some in chunks(self.scenes, size)
        ]
        lanes = [
            Lane(
                lane.id,
                lane.name,
                [[m for s in some for m in s] for some in chunks(lane.scenes, size)],
            )
            for lane in self.characters
        ]
        return Party(self.view, self.title, scenes, lanes)


def gravest(moments: Sequence[Moment]) -> Moment:
    return min(moments, key=lambda m: (m.mark != "death", not m.mark, m.share, not m.event))


def party(
    reader: Reader, who: Sequence[Who], session: int | str | None, combat: int | str | None
) -> Party:
    """Of those named, or else of all the players' characters."""
    low, high, title = periods.scope(reader, session, combat)
    places, scenes = _scenes(reader, low, high)
    if who:
        ids = reader.named_during(who, low, high)
    else:
        joined = reader.events(START, high, kinds=[ev.Add.kind], counting=True)
        ids = [seen.number for seen in joined if not seen.moves[0][1].npc]
    for number, position in corrections.corrected_places(reader):
        if low <= position <= high:
            scenes[max(0, bisect_right(places, position) - 1)].corrected.append(number)
    for scene in scenes:
        scene.corrected = sorted({*scene.corrected})
    lanes = (_lane(reader, id, places, places[0], high) for id in ids)
    return Party(reader.view, title, scenes, [lane for lane in lanes if any(lane.scenes)])


def _scenes(reader: Reader, low: str, high: str) -> tuple[list[str], list[Scene]]:
    """Each comes with the place at which it starts."""
    session = calendar.count(reader, "session", START, just_before(low)) or None
    places, scenes = [low], [Scene(next(reader.events(low, high)).number, session)]
    both = (calendar.starts(reader.moved(high), sort, low=low) for sort in ("session", "combat"))
    for start in sorted(chain(*both), key=attrgetter("position")):
        is_fight, last = start.sort == "combat", scenes[-1]
        session = session if is_fight else start.number
        # What led up to a fight is not charged to it: it is a scene of its own, or none at all.
        lead_in = (
            is_fight
            and not last.combats
            and any(
                reader.events(places[-1], start.position, kinds=["hit", ev.Die.kind], counting=True)
            )
        )
        if is_fight and not (last.combats or lead_in):
            places[-1] = start.position
        elif last.combats or lead_in or (not is_fight and last.session and start.position > low):
            places.append(start.position)
            scenes.append(last := Scene(start.event, None))
        last.session = session
        if is_fight:
            last.event, last.combats, last.name = start.event, [start.number], start.name
    return places, scenes


def _lane(reader: Reader, id: int, places: list[str], low: str, high: str) -> Lane:
    lane, gauge = Lane(id, reader.name_of(id, high), [[] for _ in places]), Cast(reader).gauge(id)
    if not (gauge and gauge.lead):
        return lane
    now, key = reader.moved(just_before(low)).sheets([id]).get(id), gauge.lead.key
    for scene, start, stop in zip(
        lane.scenes, places, [*map(just_before, places[1:]), high], strict=True
    ):
        if now and not (now.dead or now.retired) and reader.shows(id, start):
            scene.append(Moment(None, gauge.share(now), getattr(now, key)))
        for seen in reader.events(start, stop, characters=[id]):
            for before, now in seen.moves:
                fell = before and before.conscious and not now.conscious
                mark = "death" if before and now.dead > before.dead else "fall" if fell else None
                moment = Moment(seen.number, gauge.share(now), getattr(now, key), mark)
                if mark or (not now.dead and (not scene or scene[-1].share != moment.share)):
                    scene.append(moment)
    return lane
