"""The charts of `timeline` in a terminal."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from rich.cells import set_cell_size

from ledger.games.game import Game
from ledger.games.tracks import Track, bound
from ledger.reports.document import Paragraph, say, soft
from ledger.reports.render.status_table import tone_of
from ledger.reports.render.terminal import ALARMS
from ledger.reports.stats.party import Moment, Party, gravest
from ledger.reports.stats.timeline import Mark, Timeline
from ledger.text import abbreviated, visible

_HEIGHT = 6
_MARGIN = 11


def _cell(track: Track, mark: Mark) -> object:
    value = getattr(mark, track.key)
    if value is None or track.is_number:
        return value
    if track.switch:
        return "yes" * value
    return "ok" if value == track.levels[0] else abbreviated(track.word(value))


def _rows(game: Game) -> dict[str, Callable[[Mark], object]]:
    return {
        **{t.fitting(_MARGIN - 1): partial(_cell, t) for t in game.tracks if t.main},
        "Down": lambda mark: "dead" if mark.dead else None if mark.conscious else "out",
        "Event": lambda mark: f"#{mark.event}" if mark.event else "",
    }


def character(report: Timeline, room: int) -> Iterator[Paragraph]:
    """A column for each event that changed them."""
    rows = _rows(game := report.view.plays)
    width = 1 + max(len(str(cell(mark) or "")) for mark in report.points for cell in rows.values())
    marks = report.points[-max(1, (room - _MARGIN) // width) :]
    shown = [
        track for track in game.tracks if track.main and getattr(marks[0], track.key) is not None
    ]
    if drawn := next((track for track in shown if track.is_number), None):
        most = max(10, *(getattr(mark, drawn.key) for mark in marks))
        yield from _bars(game, drawn, marks, width, bound(drawn.scale, report) or most)
    for label, cell in rows.items():
        if any(value is not None for value in map(cell, marks)):
            cells = (str(say(value)).rjust(width) for value in map(cell, marks))
            yield soft(label.ljust(_MARGIN)) + say("".join(cells))
    words = (track.word(level) for track in shown for level in track.levels[1:])
    key = ", ".join(f"{abbreviated(word)}: {word}" for word in words)
    if legend := ". ".join(filter(None, ("░ up to the cap" if drawn and drawn.top else "", key))):
        yield soft(f"{legend}.")
    if len(marks) < len(report.points):
        yield soft(
            f"The latest {len(marks)} of {len(report.points):,} changes."
            " --at, --session and --combat show others."
        )


def _bars(game: Game, track: Track, marks: list[Mark], width: int, top: int) -> Iterator[Paragraph]:
    for row in reversed(range(_HEIGHT)):
        line = soft(str(top if row == _HEIGHT - 1 else "").rjust(_MARGIN))
        for mark in marks:
            value = getattr(mark, track.key)
            halves = max(round(2 * _HEIGHT * value / top), min(value, 1)) - 2 * row
            capped = round(_HEIGHT * (bound(track.top, mark) or 0) / top) > row
            block = "█" if halves > 1 else "▄" if halves > 0 else "░" if capped else " "
            line += say(" " + block * (width - 1), tone_of(game, mark))
        yield line


def party(report: Party, room: int) -> Iterator[Paragraph]:
    """A column for each scene, which shows the worst that it brought."""
    report = report.squeezed(max(1, (room - _MARGIN) // 2))
    scenes, width = report.scenes, max(2, min(4, (room - _MARGIN) // len(report.scenes)))

    def row(label: str, cells: Iterable[Paragraph]) -> Paragraph:
        return sum(cells, soft(set_cell_size(visible(label), _MARGIN - 1) + " "))

    ruler, last = "", None
    for index, scene in enumerate(scenes):
        if scene.session != last and len(ruler) <= index * width:
            ruler, last = f"{ruler.ljust(index * width)}{scene.session} ", scene.session
    if ruler:
        yield row("Session", [say(ruler)])
    yield row("Fight", (say(("x" if scene.combats else "").ljust(width)) for scene in scenes))
    for lane in report.characters:
        yield row(lane.name, (_worst(moments, width) for moments in lane.scenes))
    if any(scene.corrected for scene in scenes):
        yield row("Corrected", (say(_count(len(scene.corrected)).ljust(width)) for scene in scenes))
    yield soft("The lower the bar, the worse it went. v fell, † died.")


def _count(number: int) -> str:
    return "+" if number > 9 else str(number or "")


def _worst(moments: list[Moment], width: int) -> Paragraph:
    if not moments:
        return say(" " * width)
    worst = gravest(moments)
    if worst.mark:
        return say(("†" if worst.mark == "death" else "v").ljust(width), "danger")
    bar = "▁▂▃▄▅▆▇█"[round(7 * worst.share)] * (width - 1)
    return say(f"{bar} ", ALARMS[round(4 * (1 - worst.share))])
