"""The geometry of a fighter's chart. The template draws it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple

from ledger.games.game import Game
from ledger.games.tracks import Track, bound
from ledger.reports.audit.audit import Audit
from ledger.reports.stats.party import Moment, gravest
from ledger.reports.stats.timeline import CORRECTED, Mark, Series
from ledger.text import abbreviated

WIDTH, LEFT, RIGHT = 360, 68, 358
TOP, PLOT, STRIP = 30, 56, 17
MOST_FIGHTERS = 40
_LETTER = 6.5
_ENDING = 36
"""Room to write how the fight ended."""

Placed = list[tuple[float, Mark]]
Read = Callable[[Mark], tuple[str, int] | None]
"""A band's text and shade."""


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
    played: bool = False


class Plot(NamedTuple):
    title: str
    y: float
    line: str
    played: str
    cap: str
    values: list[Label]
    played_values: list[Label]


class Chart(NamedTuple):
    name: str
    summary: str
    height: float
    rounds: list[Label]
    plots: list[Plot]
    strips: list[Strip]


def _band(track: Track, mark: Mark) -> tuple[str, int] | None:
    if (value := getattr(mark, track.key)) is None:
        return None
    return ("Dead", 4) if mark.dead and track.levels else (track.word(value), track.alarm(mark))


def _awake(mark: Mark) -> tuple[str, int]:
    return ("up", 0) if mark.conscious else ("dead" if mark.dead else "down", 4)


class _Axis:
    """A step for each event that changed anyone, and for each new round."""

    def __init__(self, report: Audit) -> None:
        moved = {m.event for f in report.fighters for m in (*f.points, *f.as_played)}
        starts = {s.entries[0].line.number: s.round for s in report.rounds if s.round}
        numbers = [e.line.number for section in report.rounds for e in section.entries]
        shown = [number for number in numbers if number in moved or number in starts]
        self._step = step = (RIGHT - LEFT - _ENDING) / (len(shown) + 0.5)
        self._x = {number: round(LEFT + step * n, 1) for n, number in enumerate(shown, 1)}
        marks = (Label(self._x[n], TOP - 19, f"R{round_}") for n, round_ in starts.items())
        self.rounds = list(_spaced(marks))

    def placed(self, marks: list[Mark]) -> Placed:
        """An event that was moved would run backwards as played, so it waits its turn."""
        own = (
            self._x.get(m.event or 0, LEFT) - (m.kind == CORRECTED) * self._step / 2 for m in marks
        )
        return list(zip(accumulate((round(x, 1) for x in own), max), marks, strict=True))


def _spaced(labels: Iterable[Label]) -> list[Label]:
    """From the right, so that the last is never the one left out."""
    kept: list[Label] = []
    for label in reversed(list(labels)):
        if not kept or label.x + _LETTER * len(label.text) + 3 <= kept[-1].x:
            kept.append(label)
    return kept[::-1]


def _plot(game: Game, track: Track, fighter: Series, now: Placed, played: Placed, y: float) -> Plot:
    cap = str(track.top) if track.top in game.by_key else None
    every = (getattr(m, key) for _, m in (*now, *played) for key in (track.key, cap or track.key))
    top = max(bound(track.scale, fighter) or 1, *(value or 0 for value in every))

    def height(mark: Mark, key: str) -> float:
        return round(float(y + PLOT * (1 - getattr(mark, key) / top)), 1)

    def path(marks: Placed, key: str) -> str:
        steps = (
            f"M{x} {height(m, key)}"
            if not n
            else f"H{max(LEFT, x - 3)}M{x} {height(m, key)}"
            if m.kind == CORRECTED
            else f"H{x}V{height(m, key)}"
            for n, (x, m) in enumerate(marks)
        )
        return "".join(steps) + f"H{RIGHT}"

    def labels(marks: Placed) -> list[Label]:
        runs = (
            next(run) for _, run in groupby(marks, lambda placed: getattr(placed[1], track.key))
        )
        return [Label(x + 2, height(m, track.key) - 4, str(getattr(m, track.key))) for x, m in runs]

    values, was = labels(now), labels(played)
    differs = bool(played) and was != values
    ending = [was[-1]._replace(x=RIGHT)] if differs and was[-1].text != values[-1].text else []
    drawn = path(now, track.key), path(played, track.key) if differs else ""
    return Plot(track.label, y, *drawn, path(now, cap) if cap else "", _spaced(values), ending)


def _bands(marks: Placed, read: Read) -> list[Band]:
    runs = [
        (next(run)[0], value)
        for value, run in groupby(marks, lambda placed: read(placed[1]))
        if value
    ]
    bands = []
    for (x, (text, shade)), end in zip(runs, [*(x for x, _ in runs[1:]), RIGHT], strict=False):
        fits = (short for short in (text, abbreviated(text)) if _LETTER * len(short) + 3 <= end - x)
        bands.append(Band(x, round(end - x, 1), next(fits, ""), text, shade))
    return bands


def _rows(
    tracks: list[Track], now: Placed, played: Placed
) -> Iterator[tuple[str, list[Band], bool]]:
    marks = [mark for _, mark in (*now, *played)]
    drawn = (t for t in tracks if not t.quiet or any(getattr(mark, t.key) for mark in marks))
    rows: dict[str, Read] = {t.fitting(int(LEFT / _LETTER)): partial(_band, t) for t in drawn}
    if not (tracks and all(mark.conscious for mark in marks)):
        rows["State"] = _awake
    for title, read in rows.items():
        bands, was = _bands(now, read), _bands(played, read)
        if bands:
            yield title, bands, False
            if was and was != bands:
                yield "as played", was, True


def _chart(game: Game, axis: _Axis, fighter: Series) -> Chart:
    now, played = axis.placed(fighter.points), axis.placed(fighter.as_played)
    main = [t for t in game.tracks if t.main and getattr(fighter.points[0], t.key) is not None]
    drawn = [track for track in main if track.scale]
    plots = [
        _plot(game, t, fighter, now, played, TOP + n * (PLOT + 18)) for n, t in enumerate(drawn)
    ]
    y = plots[-1].y + PLOT + 8 if plots else TOP - 14
    rows = _rows([track for track in main if not track.scale], now, played)
    strips = [Strip(title, y + STRIP * n, *row) for n, (title, *row) in enumerate(rows)]  # type: ignore[arg-type]
    sentences = [f"{plot.title} {' to '.join(v.text for v in plot.values[-30:])}" for plot in plots]
    sentences += [f"{s.title} {' to '.join(band.title for band in s.bands[-30:])}" for s in strips]
    return Chart(
        fighter.name, "; ".join(sentences), y + STRIP * len(strips) + 2, axis.rounds, plots, strips
    )


def key(drawn: list[Chart]) -> dict[str, str]:
    """The words that had to be cut short."""
    bands = (band for chart in drawn for strip in chart.strips for band in strip.bands)
    return {band.text: band.title for band in bands if band.text not in ("", band.title)}


def charts(report: Audit) -> list[Chart]:
    """For those whom most happened to, if there are too many."""
    axis = _Axis(report)
    busiest = sorted(report.fighters, key=lambda fighter: -len(fighter.points))[:MOST_FIGHTERS]
    return [
        _chart(report.view.plays, axis, fighter)
        for fighter in sorted(busiest, key=lambda fighter: fighter.id)
    ]


CELL, MOST_SCENES = 44, 48
"""A scene's square in the picture of the campaign, which is the least that a finger can tap."""


class Cell(NamedTuple):
    line: str
    marks: list[Label]
    gravest: Moment


def cell(moments: list[Moment]) -> Cell:
    """One character in one scene. A busy one keeps its ends, and the worst of each part."""
    size = -(-len(moments) // 8)
    parts = (gravest(moments[at : at + size]) for at in range(0, len(moments), size))
    kept = [moments[0], *parts, moments[-1]] if size > 1 else moments
    points = [
        (round(CELL * n / len(kept), 1), round(CELL - 8 - (CELL - 14) * moment.share, 1), moment)
        for n, moment in enumerate(kept)
    ]
    end = points[-1][0] if kept[-1].mark == "death" else CELL
    line = f"M0 {points[0][1]}" + "".join(f"H{x}V{y}" for x, y, _ in points[1:]) + f"H{end}"
    marks = [Label(x, y, moment.mark) for x, y, moment in points if moment.mark]
    return Cell(line, marks, gravest(moments))
