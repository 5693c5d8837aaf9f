"""Finding a spreadsheet's header, and what each of its columns means."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.exchange.grid import MOST_ROWS, Cells, Grid, grids, too_big
from ledger.fields import Field, declared
from ledger.games.game import Game
from ledger.history import names

_SHARED = {
    "action": "event, kind, command, event type",
    "character": "target, name, who, victim, defender, character name",
    "amount": "damage, dmg, damage taken, damage dealt",
    "session": "episode",
    "combat": "fight, encounter, battle",
    "round": "tempo, page",
    "date": "played, when, day, timestamp, date time",
    "note": "notes, comment, comments, description, remarks",
}
_IGNORE = "ignore"
_TITLE_ROWS = 100


@cache
def fields_of(game: Game) -> dict[str, Field]:
    """The game's fields that can be imported, by name."""
    every = (pair for cls in game.events.values() for pair in declared(cls).items())
    return {name: field for name, field in every if field.columns is not None}


@cache
def headings(game: Game) -> dict[str, str]:
    """The column that each known heading means."""
    own = {name.replace("_", "-"): field.columns or () for name, field in fields_of(game).items()}
    every = {column: words.split(", ") for column, words in _SHARED.items()} | own
    return {names.key(word): column for column, words in every.items() for word in (column, *words)}


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By our names for the columns, without the empty ones."""
    problem: str | None


class Table(NamedTuple):
    rows: list[Row]
    ignored: list[str]
    """The headings that mean nothing to the ledger."""
    sheet: str | None
    other_sheets: list[str]


def _mapping(pairs: Sequence[str], known: dict[str, str]) -> dict[str, str]:
    found, columns = {}, dict.fromkeys(known.values())
    for pair in pairs:
        theirs, _, ours = pair.rpartition("=")
        if not theirs.strip():
            raise UsageError(
                f"{quoted(pair)} maps nothing", 'Write it as --map "Victim=character".'
            )
        meaning = known.get(names.key(ours), names.key(ours) or _IGNORE)
        if meaning not in (*columns, _IGNORE):
            raise UsageError(
                f"There is no column {quoted(ours)}", suggest(ours, (*columns, _IGNORE))
            )
        found[_key(theirs)] = meaning
    return found


def _key(heading: str) -> str:
    return names.key(heading[:200]) or heading.strip()


def _meanings(header: list[str], mapped: dict[str, str], known: dict[str, str]) -> list[str | None]:
    """A mapped heading wins its column over one that we would have recognised."""
    found: list[str | None] = []
    for heading in header:
        usual = known.get(_key(re.sub(r"\(.*\)|\[.*\]", "", heading[:200])))
        meaning = mapped.get(_key(heading)) or (None if usual in mapped.values() else usual)
        found.append(None if meaning == _IGNORE else meaning)
    return found


def _score(cells: Cells, mapped: dict[str, str], known: dict[str, str]) -> int:
    found = set(_meanings(cells.values[:500], mapped, known)) - {None}
    enough = len(found) > 1 or (found and len(mapped) == 1)
    return len(found) if enough and found & {"character", "amount", "action"} else 0


def read(path: Path, game: Game, pairs: Sequence[str] = (), sheet: str | None = None) -> Table:
    known = headings(game)
    mapped, every = _mapping(pairs, known), grids(path)
    titles = [grid.sheet for grid in every if grid.sheet is not None]
    if sheet is not None:
        every = [grid for grid in every if _key(grid.sheet or "") == _key(sheet)]
        if not every:
            hint = suggest(sheet, titles) if titles else "Only a workbook has sheets."
            raise Refused(f"{path} has no sheet {quoted(sheet)}", hint)
    found: list[tuple[int, Cells, Grid]] = []
    for grid in every:
        top = list(islice(grid.rows, _TITLE_ROWS))
        if header := max(top, key=lambda cells: _score(cells, mapped, known), default=None):
            rest = chain(top[top.index(header) + 1 :], grid.rows)
            found.append((_score(header, mapped, known), header, Grid(grid.sheet, rest)))
    if not (found := [one for one in found if one[0]]):
        raise Refused(
            f"{path} has no header that the ledger knows",
            'It needs columns such as character and amount. Name yours with --map "THEIRS=ours".',
        )
    if titles and len(found) > 1:
        choices = ", ".join(quoted(grid.sheet) for *_, grid in found)
        raise Refused(f"{path} has several sheets to import", f"Pick one with --sheet: {choices}.")
    _, header, grid = max(found, key=lambda one: one[0])
    meanings = _checked(header.values, mapped, known)
    ignored = [text for text, meaning in zip(header.values, meanings, strict=True) if not meaning]
    others = [title for title in titles if title != grid.sheet]
    return Table(_rows(path, grid, header, meanings), [*filter(None, ignored)], grid.sheet, others)


def _checked(header: list[str], mapped: dict[str, str], known: dict[str, str]) -> list[str | None]:
    if missing := mapped.keys() - set(map(_key, header)):
        headings = ", ".join(quoted(text) for text in header[:30] if text)
        raise Refused(f"No column is headed {quoted(min(missing))}", f"The file has {headings}.")
    meanings = _meanings(header, mapped, known)
    for index, meaning in enumerate(meanings):
        if meaning not in (None, "note") and (first := meanings.index(meaning)) != index:
            one, other = quoted(header[first]), quoted(header[index])
            raise Refused(
                f"The columns {one} and {other} both read as `{meaning}`",
                f'Say what one of them is, as in --map "{one[1:-1]}=by" or "{one[1:-1]}=ignore".',
            )
    return meanings


def _rows(path: Path, grid: Grid, header: Cells, meanings: list[str | None]) -> list[Row]:
    rows = []
    for line, values, problem in grid.rows:
        if not any(values) or values == header.values:
            continue
        if any(values[len(meanings) :]):
            problem = problem or "it has more cells than the header, so they may have shifted"
        cells: dict[str, str] = {}
        for column, text in zip(meanings, values, strict=False):
            if column and text:  # Only notes can be in several columns.
                cells[column] = f"{cells[column]}; {text}" if column in cells else text
        if cells or problem:
            rows.append(Row(line, cells, problem))
        if len(rows) > MOST_ROWS:
            raise too_big(path, f"it has over {MOST_ROWS:,} rows")
    return rows
