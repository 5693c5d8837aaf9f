"""The geometry of a fighter's chart. The template draws it."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ledger.reports.audit import Audit
from ledger.reports.phrases import health_word
from ledger.reports.timeline import Mark, Series
from ledger.rules.state import HEALTH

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
    summary: str
    height: float
    top: int | None
    line: str
    played: str
    cap: str
    values: list[Label]
    rounds: list[Label]
    strips: list[Strip]


def _health(mark: Mark) -> tuple[str, int] | None:
    if mark.dead:
        return "Dead", 4
    return (health_word(mark.health), HEALTH.index(mark.health)) if mark.health else None


def _number(value: int | None, least: int, step: int) -> tuple[str, int] | None:
    return None if value is None else (str(value), min(4, -((least - value) // step)))


_STRIPS: dict[str, Callable[[Mark], tuple[str, int] | None]] = {
    "Health": _health,
    "Base TN": lambda mark: _number(mark.base_tn, 6, 1),
    "Blood lost": lambda mark: _number(mark.blood_lost, 0, 2),
    "State": lambda mark: ("up", 0) if mark.conscious else ("down", 4),
}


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


def _chart(axis: _Axis, fighter: Series) -> Chart:
    marks, top = fighter.points, fighter.max_resistance
    y = TOP + PLOT + 8 if top else TOP - 14
    strips: list[Strip] = []
    for title, read in _STRIPS.items():
        if (bands := _bands(axis, marks, read)) and (
            title != "State" or len(bands) > 1 or not strips
        ):
            strips.append(Strip(title, y + STRIP * len(strips), bands))
    levels = [next(run) for _, run in groupby(marks, lambda mark: mark.resistance)] if top else []
    values = (
        Label(axis.x(m) + 2, _y(m.resistance or 0, top or 1) - 4, str(m.resistance)) for m in levels
    )
    said = [f"Resistance {' to '.join(str(m.resistance) for m in levels[:30])}"] if levels else []
    said += [f"{s.title} {' to '.join(band.title for band in s.bands[:30])}" for s in strips]
    return Chart(
        fighter.name,
        "; ".join(said),
        y + STRIP * len(strips) + 2,
        top,
        _path(axis, marks, "resistance", top),
        _path(axis, fighter.as_played, "resistance", top),
        _path(axis, marks, "resistance_cap", top),
        list(_spaced(values)),
        axis.rounds,
        strips,
    )


def charts(report: Audit) -> list[Chart]:
    """For those whom most happened to, if there are too many."""
    axis = _Axis(report)
    busiest = sorted(report.fighters, key=lambda fighter: -len(fighter.points))[:MOST_FIGHTERS]
    return [_chart(axis, fighter) for fighter in sorted(busiest, key=lambda fighter: fighter.id)]
