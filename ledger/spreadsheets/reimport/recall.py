"""Reading a file the way it was read when it was imported before.

A row is known by what it was read as. With other column choices, an old hit would look new.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ledger.errors import Refused
from ledger.history import names
from ledger.spreadsheets.reading import columns, tables
from ledger.spreadsheets.reimport import earlier, repeats
from ledger.spreadsheets.reimport.earlier import Memo
from ledger.spreadsheets.rows import dates, entries
from ledger.spreadsheets.rows.actions import Context
from ledger.store.story import roster
from ledger.store.story.story import Story

_MOST_TRIED = 30
"""Each earlier way of reading costs one reading of the file."""


def choices(story: Story, path: Path, sheet: str | None, given: Memo) -> tuple[Memo, int | None]:
    """`given` with the choices of the file's earlier import, and that import's first event if it
    added any. Choices that would bring old rows in again are refused."""
    asked, tried = replace(given, file=""), set()
    row_keys = cache(lambda way: _row_keys(story, path, sheet, way))
    headings = cache(lambda encoding: _headings(path, encoding))
    for number, (rows, memos) in reversed(earlier.lineages(story).items()):
        memo = memos[-1] if memos else replace(asked, encoding=None)
        tried.add(old := replace(memo, file=""))
        if old == asked or len(tried) > _MOST_TRIED:
            continue
        # It may have been saved as UTF-8 since, or have lost a column.
        ways = [_fitted(way, headings) for way in (replace(old, encoding=None), old)]
        old = max(ways, key=lambda way: len(rows.keys() & row_keys(way)))
        shared = rows.keys() & row_keys(old)
        if not shared or not (memo.file == given.file or 2 * len(shared) >= len(rows)):
            continue
        both = _joined(old, asked)
        if row_keys(both) and len(rows.keys() & row_keys(both)) < len(shared):
            raise Refused(
                f"This looks like the file imported at event {number}, which was read with other"
                f" choices ({in_words(old) or 'none'}). Its rows would now come in twice",
                "`undo` that import first. --again adds every row, as for another file.",
            )
        return replace(both, file=given.file), number if both != asked else None
    return given, None


def in_words(memo: Memo) -> str:
    order, encoding = memo.dates and f"dates {memo.dates}", memo.encoding
    return ", ".join(filter(None, (*(p.replace("=", " as ") for p in memo.map), order, encoding)))


def _heading(pair: str) -> str:
    return columns.key(pair.rpartition("=")[0])


def _joined(old: Memo, new: Memo) -> Memo:
    kept = (pair for pair in old.map if _heading(pair) not in map(_heading, new.map))
    return Memo("", (*kept, *new.map), new.dates or old.dates, new.encoding or old.encoding)


def _fitted(way: Memo, headings: Callable[[str | None], set[str]]) -> Memo:
    return replace(way, map=tuple(p for p in way.map if _heading(p) in headings(way.encoding)))


def _headings(path: Path, encoding: str | None) -> set[str]:
    try:
        return tables.top_cells(path, encoding)
    except Refused:
        return set()


def _row_keys(story: Story, path: Path, sheet: str | None, way: Memo) -> set[str]:
    """Empty if the file can't be read that way."""
    game = story.log.game
    try:
        book = tables.read(path, game, way.map, sheet, way.encoding)
        rows = [row for table in book.tables for row in table.rows]
        dated = ((row.line, row.cells["date"]) for row in rows if "date" in row.cells)
        day_first = dates.day_first(dated, way.dates)
    except Refused:
        return set()
    known = {*map(names.key, roster.every_name(story)), *entries.introduced(rows)}
    context = Context(game, day_first, lambda text: names.key(text) in known)
    return {key for table in book.tables for key in repeats.keys(entries.read(table, context))}
