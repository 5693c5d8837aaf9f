"""The table of `status` in a terminal.

When the terminal is narrow the dots give way first, then the names, the bars and the columns.
"""

from typing import NamedTuple

from rich.text import Text

from ledger.games.game import Game
from ledger.games.state import Vitals
from ledger.games.tracks import INITIATIVE, MARKERS, Track, bound
from ledger.reports.describe.standing import standing, status_word
from ledger.reports.document import Paragraph, Tone, labelled, say, soft
from ledger.reports.queries.status import Status, in_turn_order
from ledger.reports.render.terminal import ALARMS, rich_table, text

_BAR = 6
_SHORTEST_NAME, _USUAL_NAME = 8, 16


def tone_of(game: Game, who: object) -> Tone:
    """That of the first main track that is a word."""
    worded = (track for track in game.tracks if track.main and not track.is_number)
    return next((ALARMS[track.alarm(who)] for track in worded), "")


def gauge(report: Status, track: Track, who: Vitals, width: int) -> Paragraph:
    """In a bar, █ is what they have, ░ what they could get back, and · what is out of reach."""
    words, value = track.shown(who, report), track.value(who)
    if value is None or track.cell:
        return say(words, "bad" if track.levels else "")
    if track.levels:
        steps = track.levels.index(value)
        dots = "●" * steps + "○" * (len(track.levels) - 1 - steps)
        return say(f"{dots} {words}" if width else words, ALARMS[track.alarm(who)])
    if not (track.scale and width):
        return say(words)
    scale = bound(track.scale, who, report) or 1
    now, top = (
        min(width, max(round(width * n / scale), min(n, 1)))
        for n in (value, bound(track.top or track.scale, who, report) or 0)
    )
    bar = "█" * now + "░" * (top - now) + "·" * (width - max(top, now))
    return say(bar, tone_of(report.view.plays, who)) + say(("  " if value < 10 else " ") + words)


def _word(game: Game, who: Vitals) -> Paragraph:
    word = status_word(game, who)
    return say("" if word == "up" else word.upper(), "soft" if word == "retired" else "danger")


class _Column(NamedTuple):
    title: str
    cells: list[Text]
    width: int

    @classmethod
    def of(cls, title: str, paragraphs: list[Paragraph]) -> "_Column":
        cells = [*map(text, paragraphs)]
        return cls(title, cells, max(len(title.lstrip(">")), *(cell.cell_len for cell in cells)))


def _column(report: Status, everyone: list[Vitals], track: Track, width: int) -> _Column:
    is_numeric = track is INITIATIVE or (track.is_number and not (track.scale or track.cell))
    title = track.column[:3] if track.scale and not width else track.column
    cells = [gauge(report, track, who, width) for who in everyone]
    return _Column.of(f">{title}" if is_numeric else title, cells)


def fitted(report: Status, width: int) -> object:
    game, everyone = report.view.plays, in_turn_order(report)
    tracks = [track for track in (*game.tracks, *MARKERS) if track.column]
    marks = dict.fromkeys(report.clock.acted, soft("✓")) | {report.clock.turn: say("▶", "alert")}
    names = _Column.of("Name", [say(who.name, "" if who.npc else "strong") for who in everyone])
    every = {
        "▶": _Column.of(" ", [marks.get(who.id, say("")) for who in everyone]),
        "id": _Column.of("Id", [soft(f"@{who.id}") for who in everyone]),
        "name": names,
        **{track.key: _column(report, everyone, track, _BAR) for track in tracks},
        "": _Column.of("", [_word(game, who) for who in everyone]),
    }
    columns = {key: column for key, column in every.items() if any(column.cells)}

    def room() -> int:
        return width - sum(1 + column.width for column in columns.values() if column is not names)

    if room() < min(names.width, _USUAL_NAME):
        columns |= {
            t.key: _column(report, everyone, t, 0) for t in tracks if t.levels and t.key in columns
        }
    if room() < _SHORTEST_NAME:
        columns |= {
            t.key: _column(report, everyone, t, 0) for t in tracks if t.scale and t.key in columns
        }
    if room() < min(_SHORTEST_NAME, names.width):
        return labelled((soft(f"@{who.id}"), _in_words(game, who)) for who in everyone)
    for name in names.cells if names.width > room() else ():
        _shorten(name, max(room(), _SHORTEST_NAME))
    table = rich_table([column.title for column in columns.values()])
    # A column to a cell: Rich lays out one tall row many times faster than hundreds of rows.
    table.add_row(*(Text("\n", no_wrap=True).join(column.cells) for column in columns.values()))
    if names.width + len(columns) <= room():
        table.padding = (0, 1, 0, 0)
    return table


def _in_words(game: Game, who: Vitals) -> Paragraph:
    parts = ", ".join(standing(game, who, pools=True, conditions=False))
    return say(who.name, "strong") + say(f": {parts}")


def _shorten(name: Text, width: int) -> None:
    """Keeps the end, which is what tells Dock worker 1 from Dock worker 2."""
    if name.cell_len > width:
        end = name.plain[-2:]
        name.truncate(width - 1 - Text(end).cell_len)
        name.append(f"…{end}")
