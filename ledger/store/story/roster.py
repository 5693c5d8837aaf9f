"""Who is on the table, and under what name, at a place in the story."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import Executable, bindparam, select, union_all

from ledger import events as ev
from ledger.games.sql import STILL
from ledger.games.state import State
from ledger.history import names
from ledger.history.positions import FOREVER, block
from ledger.store.db.schema import steps, stints
from ledger.store.story.story import Story, believed
from ledger.text import chunks


class Stint(NamedTuple):
    id: int
    name: str
    retired: int
    start: str
    stop: str


NameChange = tuple[str, str, bool]
"""A place in the story, with someone's name from there on, and whether they are retired."""


def stints_of(id: int, changes: Sequence[NameChange]) -> list[Stint]:
    stops = [*(start for start, *_ in changes[1:]), FOREVER]
    return [
        Stint(id, name, int(retired), start, stop)
        for (start, name, retired), stop in zip(changes, stops, strict=False)
    ]


def row_of(stint: Stint, known: int, until: int = STILL) -> tuple[Any, ...]:
    id, name, retired, start, stop = stint
    lasting = start < block(stop)
    return id, start, known, until, stop, int(retired), name, names.key(name), int(lasting)


_t, _s = stints.c, steps.c
_STINTS = select(_t.character_id, _t.name, _t.retired, _t.start, _t.stop).where(believed(stints))
_THEIRS = _STINTS.where(_t.character_id.in_(bindparam("ids", expanding=True)))
_NAMED = _STINTS.where(_t.name_key.in_(bindparam("keys", expanding=True)))
_HERE = (_t.retired == bindparam("retired"), _t.start <= bindparam("at"), _t.stop > bindparam("at"))
_LASTING = (*_HERE, _t.lasting == 1)
_BRIEF = (*_HERE, _t.lasting == 0, _t.stop < bindparam("horizon"))
_EFFECT = (
    select(_s.effect)
    .where(believed(steps), _s.character_id == _t.character_id)
    .where(_s.position <= bindparam("at"), _s.effect.is_not(None))
    .order_by(_s.position.desc())
    .limit(1)
    .scalar_subquery()
)
_EFFECTS = select(_t.character_id, _EFFECT).where(believed(stints))
_STATES: Executable = union_all(_EFFECTS.where(*_LASTING), _EFFECTS.where(*_BRIEF))
_STATES_OF = _EFFECTS.where(_t.character_id.in_(bindparam("ids", expanding=True))).distinct()
_PRESENT: Executable = union_all(_STINTS.where(*_LASTING), _STINTS.where(*_BRIEF))


def _place(story: Story, at: str, retired: bool) -> dict[str, object]:
    at = story.within_base(at)
    return {"at": at, "horizon": block(at) + FOREVER, "retired": int(retired)}


def states(story: Story, at: str, *, retired: bool = False) -> dict[int, State]:
    """Those on the table, or else the retired, by id."""
    rows, newer = story.ask(_STATES, **_place(story, at, retired)), story.newer_effects(at)
    latest = ((id, newer.get(id, effect)) for id, effect in sorted(rows))
    return {id: state for id, effect in latest if (state := story.state(id, at, effect))}


def states_of(story: Story, ids: Iterable[int], at: str) -> dict[int, State]:
    """Of those who are in the story there."""
    newer, ids = story.newer_effects(at), sorted(ids)
    effects = {id: newer[id] for id in ids if id in newer}
    for some in chunks(id for id in ids if id not in newer):
        effects.update(map(tuple, story.ask(_STATES_OF, ids=some, at=story.within_base(at))))
    return {
        id: state for id, text in effects.items() if text and (state := story.state(id, at, text))
    }


def _stints(story: Story, query: Executable, **values: object) -> list[Stint]:
    return sorted(map(Stint._make, story.ask(query, **values)))


def present(story: Story, at: str, *, retired: bool = False) -> list[Stint]:
    return _stints(story, _PRESENT, **_place(story, at, retired))


def during(story: Story, low: str, high: str) -> list[Stint]:
    """Those who were on the table at some place in a stretch of the story."""
    query = _STINTS.where(_t.retired == 0, _t.lasting.in_((0, 1)), _t.stop > low, _t.start <= high)
    return _stints(story, query)


def named(story: Story, keys: Collection[str]) -> list[Stint]:
    """Everyone who ever had one of these names."""
    return [s for c in chunks(keys) for s in _stints(story, _NAMED, keys=c)]


def namesakes(story: Story, keys: Collection[str]) -> dict[tuple[int, int], str]:
    """Each two ids that are on the table together under one of these names."""
    pairs = {}
    latest: dict[str, Stint] = {}
    for stint in sorted((s for s in named(story, keys) if not s.retired), key=lambda s: s.start):
        other = latest.setdefault(key := names.key(stint.name), stint)
        if other.id != stint.id and other.stop > stint.start:
            pairs[min(other.id, stint.id), max(other.id, stint.id)] = stint.name
        latest[key] = max(other, stint, key=lambda s: s.stop)
    return pairs


def every_name(story: Story) -> list[str]:
    query = select(_t.name).where(believed(stints)).distinct()
    return [row[0] for row in story.db.rows(query, **story.scope)]


def of(story: Story, ids: Iterable[int]) -> list[Stint]:
    found = (stint for chunk in chunks(ids) for stint in _stints(story, _THEIRS, ids=chunk))
    return sorted(found, key=lambda stint: (stint.id, stint.start))


class Namer:
    """What each character was called at a place in the story, or as near to it as they lived."""

    def __init__(self, story: Story) -> None:
        self._story = story
        self._stints: dict[int, list[Stint]] = {}

    def learn(self, ids: Iterable[int]) -> None:
        """One query, in place of one for each."""
        for id, theirs in groupby(of(self._story, ids), attrgetter("id")):
            self._stints[id] = [*theirs]

    def _stints_of(self, id: int) -> list[Stint]:
        if id not in self._stints:
            self._stints[id] = of(self._story, [id]) or [self._undone(id)]
        return self._stints[id]

    def every(self, id: int) -> set[str]:
        """All the names that they have in this story."""
        return {stint.name for stint in self._stints_of(id)}

    def __call__(self, id: int, at: str) -> str:
        theirs = self._stints_of(id)
        return next((s for s in reversed(theirs) if s.start <= at), theirs[0]).name

    def _undone(self, id: int) -> Stint:
        is_an_add = id <= self._story.known and self._story.log.record(id).kind == ev.Add.kind
        name = getattr(self._story.step(id).event, "name", "") if is_an_add else f"@{id}"
        return Stint(id, name, 0, "", "")
