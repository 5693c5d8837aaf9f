"""`timeline`: a column for each event that changed the character."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from ledger.games.game import Game
from ledger.games.tracks import Track, bound
from ledger.reports.render.terminal.base import ALARMS, dim, heading, say
from ledger.reports.render.terminal.status import style
from ledger.reports.stats.party import Moment, Party, gravest
from ledger.reports.stats.timeline import Mark, Timeline
from ledger.text import abbreviated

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


class TextChart:
    def __init__(self, found: Timeline) -> None:
        self._found = found

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found, game = self._found, self._found.view.plays
        rows = _rows(game)
        yield heading(found.name, found.view, found.title)
        if not found.points:
            yield say("Nothing happened to them.")
            return
        width = 1 + max(len(str(cell(m) or "")) for m in found.points for cell in rows.values())
        marks = found.points[-max(1, (options.max_width - _MARGIN) // width) :]
        shown = [t for t in game.tracks if t.main and getattr(marks[0], t.key) is not None]
        if drawn := next((track for track in shown if track.is_number), None):
            most = max(10, *(getattr(mark, drawn.key) for mark in marks))
            yield from _bars(game, drawn, marks, width, bound(drawn.scale, found) or most)
        for label, cell in rows.items():
            if any(value is not None for value in map(cell, marks)):
                cells = ("" if value is None else str(value) for value in map(cell, marks))
                yield Text.assemble(dim(label.ljust(_MARGIN)), *(c.rjust(width) for c in cells))
        words = (t.word(level) for t in shown for level in t.levels[1:])
        key = [f"{abbreviated(word)}: {word}" for word in words]
        parts = ("░ up to the cap" if drawn and drawn.top else "", ", ".join(key))
        yield from [dim(". ".join(filter(None, parts)) + ".")] if any(parts) else ()
        if len(marks) < len(found.points):
            yield dim(
                f"The latest {len(marks)} of {len(found.points):,} changes."
                " --at, --session and --combat show others."
            )


def _bars(game: Game, track: Track, marks: list[Mark], width: int, top: int) -> Iterator[Text]:
    for row in reversed(range(_HEIGHT)):
        line = dim(str(top if row == _HEIGHT - 1 else "").rjust(_MARGIN))
        for mark in marks:
            value = getattr(mark, track.key)
            halves = max(round(2 * _HEIGHT * value / top), min(value, 1)) - 2 * row
            capped = round(_HEIGHT * (bound(track.top, mark) or 0) / top) > row
            block = "█" if halves > 1 else "▄" if halves > 0 else "░" if capped else " "
            line.append(" " + block * (width - 1), "not dim " + style(game, mark))
        yield line


class PartyChart:
    """A column for each scene, which shows the worst that it brought."""

    def __init__(self, found: Party) -> None:
        self._found = found

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found = self._found.squeezed(max(1, (options.max_width - _MARGIN) // 2))
        width = max(2, min(4, (options.max_width - _MARGIN) // len(found.scenes)))
        yield heading("The party", found.view, found.title)
        if not found.characters:
            yield say("No player's character took part.")
            return

        def row(label: str, cells: Iterable[Text]) -> Text:
            (start := say(label, "dim")).truncate(_MARGIN - 1, overflow="ellipsis", pad=True)
            return Text.assemble(start, " ", *cells)

        ruler, last = "", None
        for index, scene in enumerate(found.scenes):
            if scene.session != last and len(ruler) <= index * width:
                ruler, last = f"{ruler.ljust(index * width)}{scene.session} ", scene.session
        yield from [row("Session", [say(ruler)])] if ruler else ()
        yield row("Fight", (say(("x" if s.combats else "").ljust(width)) for s in found.scenes))
        for lane in found.characters:
            yield row(lane.name, (_worst(moments, width) for moments in lane.scenes))
        if any(scene.corrected for scene in found.scenes):
            yield row(
                "Corrected", (say(_count(len(s.corrected)).ljust(width)) for s in found.scenes)
            )
        yield dim("The lower the bar, the worse it went. v fell, † died.")


def _count(number: int) -> str:
    return "+" if number > 9 else str(number or "")


def _worst(moments: list[Moment], width: int) -> Text:
    if not moments:
        return say(" " * width)
    worst = gravest(moments)
    if worst.mark:
        return say(("†" if worst.mark == "death" else "v").ljust(width), "bold red")
    bar = "▁▂▃▄▅▆▇█"[round(7 * worst.share)] * (width - 1)
    return say(f"{bar} ", ALARMS[round(4 * (1 - worst.share))])
