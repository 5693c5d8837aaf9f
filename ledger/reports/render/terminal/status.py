"""The table at a glance, and one character's full sheet."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from ledger.games.game import Game
from ledger.games.state import Vitals
from ledger.games.tracks import CONDITIONS, COUNTERS, INITIATIVE, MARKERS, Track, bound
from ledger.reports.describe.standing import standing, status_word
from ledger.reports.queries import disputes
from ledger.reports.queries.status import Status, in_turn_order, moment_in_words
from ledger.reports.render.terminal import base
from ledger.reports.render.terminal.base import ALARMS, dim, heading, say
from ledger.text import capital, event_numbers, visible

_BAR = 6
_SHORTEST_NAME, _USUAL_NAME = 8, 16


def style(game: Game, who: object) -> str:
    """That of the first main track that is a word."""
    worded = (t for t in game.tracks if t.main and not t.is_number)
    return next((ALARMS[track.alarm(who)] for track in worded), "")


def _drawn(found: Status, track: Track, who: Vitals, width: int) -> Text:
    """In a bar, █ is what they have, ░ what they could get back, and · what is out of reach."""
    text, value = track.shown(who, found), track.value(who)
    if value is None or track.cell:
        return say(text, "red" if track.levels else "")
    if track.levels:
        steps = track.levels.index(value)
        dots = "●" * steps + "○" * (len(track.levels) - 1 - steps)
        return say(f"{dots} {text}" if width else text, ALARMS[track.alarm(who)])
    if not (track.scale and width):
        return say(text)
    scale = bound(track.scale, who, found) or 1
    now, top = (
        min(width, max(round(width * n / scale), min(n, 1)))
        for n in (value, bound(track.top or track.scale, who, found) or 0)
    )
    bar = "█" * now + "░" * (top - now) + "·" * (width - max(top, now))
    return Text.assemble((bar, style(found.view.plays, who)), " " * (1 + (value < 10)), say(text))


def _word(game: Game, who: Vitals) -> Text:
    word = status_word(game, who)
    return say("" if word == "up" else word.upper(), "dim" if word == "retired" else "bold red")


class _Column(NamedTuple):
    title: str
    cells: list[Text]
    width: int

    @classmethod
    def of(cls, title: str, cells: list[Text]) -> "_Column":
        return cls(title, cells, max(len(title.lstrip(">")), *(cell.cell_len for cell in cells)))


def _column(found: Status, everyone: list[Vitals], track: Track, width: int) -> _Column:
    numeric = track is INITIATIVE or (track.is_number and not (track.scale or track.cell))
    title = track.column[:3] if track.scale and not width else track.column
    return _Column.of(">" * numeric + title, [_drawn(found, track, w, width) for w in everyone])


class _Table:
    """When the terminal is narrow the dots give way, then the names, the bars and the columns."""

    def __init__(self, found: Status) -> None:
        self._found = found

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found = self._found
        game, everyone = found.view.plays, in_turn_order(found)
        tracks = [track for track in (*game.tracks, *MARKERS) if track.column]
        marks = dict.fromkeys(found.clock.acted, dim("✓"))
        marks[found.clock.turn or 0] = say("▶", "bold yellow")
        turn = [marks.get(who.id, Text()) for who in everyone]
        names = _Column.of("Name", [say(w.name, "" if w.npc else "bold") for w in everyone])
        every = {
            "▶": _Column.of(" ", turn),
            "id": _Column.of("Id", [dim(f"@{who.id}") for who in everyone]),
            "name": names,
            **{track.key: _column(found, everyone, track, _BAR) for track in tracks},
            "": _Column.of("", [_word(game, who) for who in everyone]),
        }
        columns = {key: column for key, column in every.items() if any(column.cells)}

        def room() -> int:
            return options.max_width - sum(1 + c.width for c in columns.values() if c is not names)

        for needed, drawing in (
            (min(names.width, _USUAL_NAME), "levels"),
            (_SHORTEST_NAME, "scale"),
        ):
            if room() < needed:
                plainer = (t for t in tracks if t.key in columns and getattr(t, drawing))
                columns.update([(t.key, _column(found, everyone, t, 0)) for t in plainer])
        if room() < min(_SHORTEST_NAME, names.width):
            yield base.hanging((dim(f"@{who.id}"), _in_words(game, who)) for who in everyone)
            return
        for name in names.cells if names.width > room() else ():
            _shorten(name, max(room(), _SHORTEST_NAME))
        made = base.table(*(column.title for column in columns.values()))
        # A column to a cell: Rich lays out one tall row many times faster than hundreds of rows.
        made.add_row(*(Text("\n", no_wrap=True).join(column.cells) for column in columns.values()))
        if names.width + len(columns) <= room():
            made.padding = (0, 1, 0, 0)
        yield made


def _in_words(game: Game, who: Vitals) -> Text:
    parts = ", ".join(standing(game, who, pools=True, conditions=False))
    return Text.assemble(say(who.name, "bold"), say(f": {parts}"))


def _shorten(name: Text, width: int) -> None:
    """Keeps the end, which is what tells Dock worker 1 from Dock worker 2."""
    if name.cell_len > width:
        end = name.plain[-2:]
        name.truncate(width - 1 - Text(end).cell_len)
        name.append(f"…{end}")


def _loose_ends(found: Status) -> Iterator[Text]:
    if found.hidden_turns:
        yield say(found.hidden_turns, "yellow")
    if found.disputes:
        yield say(disputes.reminder(found.disputes), "yellow")
    if found.stranded:
        latest, earlier = found.stranded[-5:], found.stranded[:-5]
        more = f" ({len(earlier):,} earlier too)" if earlier else ""
        yield say(f"Stranded: {event_numbers(latest)}{more}. `show N` says why.", "yellow")


def table(found: Status) -> Iterator[RenderableType]:
    yield heading(found.view.campaign, found.view, moment_in_words(found))
    yield _Table(found) if found.characters else say("Nobody is on the table.")
    for who in (who for who in in_turn_order(found) if not who.dead):
        if said := "; ".join(filter(None, (t.shown(who, found) for t in (CONDITIONS, COUNTERS)))):
            yield say(f"{who.name}: {said}", "cyan")
    yield from _loose_ends(found)


def sheets(found: Status) -> Iterator[RenderableType]:
    for index, who in enumerate(found.characters):
        roles = ("hidden" if who.hidden else who.npc and "non-player", who.retired and "retired")
        state = "dead" if who.dead else "conscious" if who.conscious else "unconscious"
        about = ", ".join(word for word in (f"@{who.id}", *roles, state) if isinstance(word, str))
        yield from [""] if index else ()
        yield heading(f"{who.name} ({about})", found.view)
        marked = [(t.label, None, text) for t in MARKERS if (text := t.shown(who, found))]
        yield base.hanging(
            (
                dim(capital(label)),
                (_drawn(found, track, who, 20) if track else Text()).append(visible(text)),
            )
            for label, track, text in (*found.view.plays.sheet(who, found), *marked)
        )
    yield from _loose_ends(found)
