"""The geometry of a fighter's chart. The template draws it."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ledger.games.game import Game
from ledger.games.tracks import Track, bound
from ledger.reports.audit import Audit
from ledger.reports.timeline import Mark, Series
from ledger.text import capital

WIDTH, LEFT, RIGHT = 360, 68, 358
TOP, PLOT, STRIP = 30, 64, 17
MOST_FIGHTERS = 40
_LETTER = 6.5
_ENDING = 36
"""Room to write how the fight ended."""


class Label(NamedTuple):
    x: float
    y: float
    text: str


class Band(NamedTuple):
    x: float
    width: float
    text: str
    """Empty where it wouldn't fit."""
    title: str
    shade: int


class Strip(NamedTuple):
    title: str
    y: float
    bands: list[Band]


class Chart(NamedTuple):
    name: str
    label: str
    summary: str
    height: float
    top: int | None
    line: str
    played: str
    cap: str
    values: list[Label]
    rounds: list[Label]
    strips: list[Strip]


def _band(track: Track, mark: Mark) -> tuple[str, int] | None:
    if (value := getattr(mark, track.key)) is None:
        return None
    return ("Dead", 4) if mark.dead and track.levels else (track.word(value), track.alarm(mark))


def _awake(mark: Mark) -> tuple[str, int]:
    return ("up", 0) if mark.conscious else ("down", 4)


class _Axis:
    """A step for each event that changed anyone, and for each new round."""

    def __init__(self, report: Audit) -> None:
        moved = {m.event for f in report.fighters for m in (*f.points, *f.as_played)}
        starts = {s.entries[0].line.number: s.round for s in report.rounds if s.round}
        numbers = [e.line.number for section in report.rounds for e in section.entries]
        shown = [number for number in numbers if number in moved or number in starts]
        step = (RIGHT - LEFT - _ENDING) / (len(shown) + 0.5)
        self._x = {number: round(LEFT + step * n, 1) for n, number in enumerate(shown, 1)}
        marks = (Label(self._x[n], TOP - 19, f"R{round_}") for n, round_ in starts.items())
        self.rounds = list(_spaced(marks))

    def x(self, mark: Mark) -> float:
        return self._x.get(mark.event or 0, LEFT)


def _spaced(labels: Iterator[Label]) -> Iterator[Label]:
    free = 0.0
    for label in labels:
        if label.x >= free:
            free = label.x + _LETTER * len(label.text) + 3
            yield label


def _y(value: int, top: int) -> float:
    return round(TOP + PLOT * (1 - value / top), 1)


def _path(axis: _Axis, marks: list[Mark], field: str, top: int | None) -> str:
    if not (top and marks):
        return ""
    first, *rest = ((axis.x(mark), _y(getattr(mark, field), top)) for mark in marks)
    return f"M{first[0]} {first[1]}" + "".join(f"H{x}V{y}" for x, y in rest) + f"H{RIGHT}"


def _bands(
    axis: _Axis, marks: list[Mark], read: Callable[[Mark], tuple[str, int] | None]
) -> list[Band]:
    runs = [(axis.x(next(run)), value) for value, run in groupby(marks, read) if value]
    bands = []
    for (x, (text, shade)), end in zip(runs, [*(x for x, _ in runs[1:]), RIGHT], strict=False):
        initials = "".join(word[0] for word in text.split()).upper() if " " in text else text[:2]
        fits = (short for short in (text, initials) if _LETTER * len(short) + 3 <= end - x)
        bands.append(Band(x, round(end - x, 1), next(fits, ""), text, shade))
    return bands


def _chart(game: Game, axis: _Axis, fighter: Series) -> Chart:
    marks, main = fighter.points, [track for track in game.tracks if track.main]
    drawn = next((t for t in main if t.scale and getattr(marks[0], t.key) is not None), None)
    key, top = (drawn.key, bound(drawn.scale, fighter)) if drawn else ("", None)
    y = TOP + PLOT + 8 if top else TOP - 14
    strips: list[Strip] = []
    for track in (track for track in main if track is not drawn and not track.living):
        if bands := _bands(axis, marks, partial(_band, track)):
            strips.append(Strip(capital(track.label), y + STRIP * len(strips), bands))
    if len(bands := _bands(axis, marks, _awake)) > 1 or not strips:
        strips.append(Strip("State", y + STRIP * len(strips), bands))
    levels = [(axis.x(next(run)), n) for n, run in groupby(marks, attrgetter(key))] if top else []
    values = (Label(x + 2, _y(n, top or 1) - 4, str(n)) for x, n in levels)
    label = drawn.label if drawn else ""
    said = [f"{label} {' to '.join(str(n) for _, n in levels[:30])}"] if levels else []
    said += [f"{s.title} {' to '.join(band.title for band in s.bands[:30])}" for s in strips]
    return Chart(
        fighter.name,
        label,
        "; ".join(said),
        y + STRIP * len(strips) + 2,
        top,
        _path(axis, marks, key, top),
        _path(axis, fighter.as_played, key, top),
        _path(axis, marks, str(drawn.top), top) if drawn and drawn.top in game.by_key else "",
        list(_spaced(values)),
        axis.rounds,
        strips,
    )


def charts(report: Audit) -> list[Chart]:
    """For those whom most happened to, if there are too many."""
    axis = _Axis(report)
    busiest = sorted(report.fighters, key=lambda fighter: -len(fighter.points))[:MOST_FIGHTERS]
    return [
        _chart(report.view.plays, axis, fighter)
        for fighter in sorted(busiest, key=lambda fighter: fighter.id)
    ]
