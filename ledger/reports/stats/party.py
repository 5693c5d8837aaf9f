"""A picture of the campaign: each player's character through its fights and sessions.

A *scene* is a fight with what follows it. A session's start belongs to its first fight.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.history.positions import START, just_before
from ledger.history.steps import COUNTS
from ledger.reports.queries import periods
from ledger.reports.reader import Reader, View
from ledger.reports.stats.gauge import Cast
from ledger.store.log import chunks
from ledger.store.story.name_resolver import Who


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
                [number for one in some for number in one.combats],
                None if some[1:] else some[0].name,
                [number for one in some for number in one.corrected],
            )
            for some in chunks(self.scenes, size)
        ]
        lanes = [
            Lane(
                one.id,
                one.name,
                [[m for s in some for m in s] for some in chunks(one.scenes, size)],
            )
            for one in self.characters
        ]
        return Party(self.view, self.title, scenes, lanes)


def gravest(moments: Sequence[Moment]) -> Moment:
    return min(moments, key=lambda m: (m.mark != "death", not m.mark, m.share, not m.event))


def party(
    reader: Reader, who: Sequence[Who], session: int | str | None, combat: int | str | None
) -> Party:
    """Of those named, or else of all the players' characters."""
    low, high, title = periods.scope(reader, session, combat)
    story, places, scenes = reader.story, *_scenes(reader, low, high)
    if who:
        ids = periods.named(reader, who, low, high)
    else:
        joined = (s for s in story.steps(START, high, kinds=[ev.Add.kind]) if s.status == COUNTS)
        ids = [s.number for s in joined if not getattr(s.event, "non_player", True)]
    for number, position in _corrected(reader):
        if low <= position <= high:
            scenes[max(0, bisect_right(places, position) - 1)].corrected.append(number)
    for scene in scenes:
        scene.corrected = sorted({*scene.corrected})
    lanes = (_lane(reader, id, places, low, high) for id in ids)
    return Party(reader.view, title, scenes, [lane for lane in lanes if any(lane.scenes)])


def _scenes(reader: Reader, low: str, high: str) -> tuple[list[str], list[Scene]]:
    story, kinds = reader.story, (ev.SessionStart.kind, ev.CombatStart.kind)
    session, combat = (story.count(kind, START, just_before(low)) for kind in kinds)
    places, scenes = [low], [Scene(next(story.rows(low, high)).number, session or None)]
    for step in merge(
        *(story.tagged(kind, low, high) for kind in kinds), key=attrgetter("position")
    ):
        is_fight, last = isinstance(step.event, ev.CombatStart), scenes[-1]
        session, combat = session + (not is_fight), combat + is_fight
        if last.combats or (not is_fight and last.session and step.position > low):
            places.append(step.position)
            scenes.append(last := Scene(step.number, None))
        last.session = session or None
        if is_fight:
            last.event, last.combats = step.number, [combat]
            last.name = getattr(step.event, "name", None)
    return places, scenes


def _corrected(reader: Reader) -> Iterator[tuple[int, str]]:
    story, shows = reader.story, reader.redactor.shows_event
    late = (r.number for r in story.log.late(story.known) if r.kind not in ev.ASIDES)
    own = [number for number in late if number not in story.merges and shows(number)]
    for record in story.concerned(own).values():
        if record.kind not in ev.PLACELESS and shows(record.number):
            yield record.number, story.position(record.number)


def _lane(reader: Reader, id: int, places: list[str], low: str, high: str) -> Lane:
    lane, gauge = Lane(id, reader.name_of(id, high), [[] for _ in places]), Cast(reader).gauge(id)
    if not (gauge and gauge.lead):
        return lane
    now, key = reader.moved(just_before(low)).sheets([id]).get(id), gauge.lead.key
    for scene, start, stop in zip(
        lane.scenes, places, [*map(just_before, places[1:]), high], strict=True
    ):
        if now and not (now.dead or now.retired) and reader.redactor.shows(id, start):
            scene.append(Moment(None, gauge.share(now), getattr(now, key)))
        for seen in reader.seen(reader.story.steps(start, stop, characters=[id])):
            for before, now in seen.moves:
                fell = before and before.conscious and not now.conscious
                mark = "death" if before and now.dead > before.dead else "fall" if fell else None
                moment = Moment(seen.number, gauge.share(now), getattr(now, key), mark)
                if mark or (not now.dead and (not scene or scene[-1].share != moment.share)):
                    scene.append(moment)
    return lane
