"""Finding a spreadsheet's header, and its rows by what their columns mean."""

import json
import mimetypes
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused, quoted, suggest
from ledger.fields import declared
from ledger.files import csv_out, user_files
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns, records, stat_blocks
from ledger.spreadsheets.reading.columns import SECRECY, Meanings, key
from ledger.spreadsheets.reading.grid import MOST_BYTES, MOST_ROWS, Cells, Grid, too_big

REASON = "rejected because"
"""The first heading of a file of rejected rows."""
_TITLE_ROWS = 100
_OTHER_FILES = {"image/": "a picture", "application/pdf": "a PDF"}
_DEALT = re.compile(r"(?i)\b(?:dealt|done|inflicted|given|caused)\b")


class SheetRow(NamedTuple):
    line: int
    cells: dict[str, str]
    """By our names for the columns, without the empty ones."""
    problem: str | None
    values: list[str]


class SheetTable(NamedTuple):
    sheet: str | None
    header: list[str]
    meanings: Meanings
    rows: list[SheetRow]
    mapped: dict[str, str]
    roster: bool
    sized: bool
    """A column holds amounts. If none does, a row without one shows that a column was missed."""
    mended: bool
    """It is a file of rejected rows."""

    def heading(self, column: str) -> str:
        return self.header[self.meanings.index(column)] if column in self.meanings else ""

    @property
    def ignored(self) -> list[str]:
        unread = (text for text, meant in zip(self.header, self.meanings, strict=True) if not meant)
        return [text for text in unread if text and key(text) != key(REASON)]

    @property
    def vague(self) -> bool:
        """Nothing says that its characters are those who were hit."""
        who = self.heading("character")
        is_clear = "by" in self.meanings or key(who) in self.mapped or columns.names_target(who)
        return bool(who) and not is_clear

    @property
    def dealt(self) -> bool:
        return bool(_DEALT.search(self.heading("amount").replace("_", " ")))


class Book(NamedTuple):
    tables: list[SheetTable]
    other_sheets: list[str]
    whole: bool
    """Every sheet that fits was asked for."""
    assumed: str | None
    of_records: bool
    """It is JSON, whose rows are numbered by record."""

    def request(self) -> list[str]:
        """What a retry's key is held against."""
        return [json.dumps(row.cells) for table in self.tables for row in table.rows]


class _Found(NamedTuple):
    header: Cells
    meanings: Meanings
    mapped: dict[str, str]
    grid: Grid


def read(
    path: Path,
    game: Game,
    pairs: Sequence[str],
    sheet: str | None,
    encoding: str | None,
    *,
    monsters: bool = False,
) -> Book:
    """With `monsters`, only names and sheets are read."""
    mapped, data = columns.mapping(pairs, game), _bytes(path)
    if of_records := records.is_json(path, data):
        every = [records.grid(path, data, encoding, game, mapped)]
    else:
        every = _grids(path, data, encoding)
    if of_records and not monsters:
        raise Refused(f"{path} is a list of monsters", "Bring it in with `bestiary import`.")
    titles = [grid.sheet for grid in every if grid.sheet is not None]
    named = [grid for grid in every if sheet is not None and key(grid.sheet or "") == key(sheet)]
    whole = not named and key(sheet or "") in ("all", "*")
    if sheet is not None and not (named or whole):
        hint = suggest(sheet, titles) if titles else "Only a workbook has sheets."
        raise Refused(f"{path} has no sheet {quoted(sheet)}", hint)
    whole = whole and bool(titles)
    founds = [
        headed_grid
        for grid in named or every
        if (headed_grid := _find(path, grid, game, mapped, whole))
    ]
    if not founds:
        raise Refused(
            f"{path} has no header that the ledger knows",
            'It needs columns such as character and amount. Name yours with --map "THEIRS=ours".',
        )
    if not titles:
        founds = [max(founds, key=lambda headed_grid: columns.fit(headed_grid.meanings, mapped))]
    elif not whole:
        founds = [f for f in founds if columns.fit({*f.meanings} - {*SECRECY}, mapped)] or founds
        if len(founds) > 1:
            choices = ", ".join(quoted(headed_grid.grid.sheet) for headed_grid in founds[:10])
            raise Refused(
                f"{path} has several sheets to import",
                f"Take them in order with --sheet all, or pick one with --sheet: {choices}"
                f"{'…' if founds[10:] else '.'}",
            )
    headed = {key(text) for headed_grid in founds for text in headed_grid.header.values}
    if (missing := mapped.keys() - headed) and key(REASON) not in headed:
        has = ", ".join(quoted(text) for text in founds[0].header.values[:30] if text)
        raise Refused(f"No column is headed {quoted(min(missing))}", f"The file has {has}.")
    if monsters:
        founds = _only_sheets(founds if of_records else _not_logs(path, founds, game), game)
    tables, room = [], MOST_ROWS
    for headed_grid in founds:
        tables.append(
            _table(
                headed_grid, game, room, (f" of {quoted(headed_grid.grid.sheet)}" if whole else "")
            )
        )
        if (room := room - sum(map(_weight, tables[-1].rows))) < 0:
            raise too_big(path, f"it has over {MOST_ROWS:,} rows")
    for table in tables if monsters else ():
        stat_blocks.as_sheets([row.cells for row in table.rows])
    taken = {table.sheet for table in tables}
    assumed = user_files.WESTERN if every[0].assumed else None
    return Book(tables, [t for t in titles if t not in taken], whole, assumed, of_records)


def outline(
    path: Path, game: Game, encoding: str | None, sheet: str | None
) -> tuple[list[str], list[str]]:
    """Its sheets, and what are most likely its headings, even if it can't be imported."""

    def merit(cells: Cells) -> tuple[int, int]:
        fit = columns.fit(columns.meanings(cells.values[:500], {}, game), {})
        return fit, sum(map(bool, cells.values))

    if records.is_json(path, data := _bytes(path)):
        return [], []
    every = _grids(path, data, encoding)
    chosen = [grid for grid in every if grid.sheet == sheet] or every[:4]
    top = [row for grid in chosen for row in islice(grid.rows, _TITLE_ROWS)]
    header = max(top, key=merit).values[:60] if top else []
    return [grid.sheet for grid in every if grid.sheet], [*filter(None, dict.fromkeys(header))]


def sort_of(path: Path, game: Game) -> str | None:
    """ "monsters" or "log" if the file can only be that. A roster might be of either side."""
    if records.is_json(path, _bytes(path)):
        return "monsters"
    meant = columns.meanings(outline(path, game, None, None)[1], {}, game)
    return "log" if "action" in meant or _is_log(meant, game) else None


def top_cells(path: Path, encoding: str | None) -> set[str]:
    """The key of every cell that could be a heading."""
    tops = (islice(grid.rows, _TITLE_ROWS) for grid in _grids(path, _bytes(path), encoding))
    return {key(text) for top in tops for row in top for text in row.values[:500]}


def _weight(row: SheetRow) -> int:
    """Each extra of a `count` is as much as a row."""
    count = row.cells.get("count", "")
    return max(1, int(count)) if count.isdecimal() and len(count) < 4 else 1


def _is_log(meant: Meanings, game: Game) -> bool:
    """Beside a sheet, a Damage column is what a monster deals, unless someone deals it."""
    present = {column.replace("-", "_") for column in meant if column}
    deeds = present & {"action", "by"} or not present & {*columns.foe_sheet_of(game)}
    return bool(present & {"amount", "healing"} and deeds)


def _not_logs(path: Path, founds: list[_Found], game: Game) -> list[_Found]:
    if not (lists := [found for found in founds if not _is_log(found.meanings, game)]):
        raise Refused(
            f"{path} is a log of hits, not a list of monsters", "Bring it in with `import`."
        )
    return lists


def _only_sheets(founds: list[_Found], game: Game) -> list[_Found]:
    return [
        found._replace(meanings=stat_blocks.meanings(found.header.values, found.meanings, game))
        for found in founds
    ]


def _bytes(path: Path) -> bytes:
    sort = mimetypes.guess_type(path.name, strict=False)[0] or ""
    if other := next((name for start, name in _OTHER_FILES.items() if sort.startswith(start)), ""):
        raise Refused(
            f"{path} is {other}, and not a spreadsheet",
            "Choose a CSV, TSV, xlsx or ods file, or a JSON list of monsters.",
        )
    with user_files.reading(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise too_big(path, f"it is over {MOST_BYTES // 10**6} MB")
    return data


def _grids(path: Path, data: bytes, encoding: str | None) -> list[Grid]:
    if data.startswith(b"PK\x03\x04"):
        from ledger.spreadsheets.reading.workbook import sheets

        return sheets(path, data)
    from ledger.spreadsheets.reading.delimited import grids

    return grids(path, data, encoding)


def _find(path: Path, grid: Grid, game: Game, mapped: dict[str, str], whole: bool) -> _Found | None:
    def as_header(cells: Cells) -> _Found:
        own = mapped
        if whole or key(REASON) in map(key, cells.values[:1]):  # A map may be for other columns.
            own = {key(t): mapped[key(t)] for t in cells.values[:500] if key(t) in mapped}
        return _Found(cells, columns.meanings(cells.values[:500], own, game), own, grid)

    if not (top := list(islice(grid.rows, _TITLE_ROWS))):
        return None
    best = max(map(as_header, top), key=lambda candidate: columns.fit(candidate.meanings, mapped))
    rest = top[top.index(best.header) + 1 :]
    if columns.is_export(best.header.values, next((r.values for r in rest if any(r.values)), [])):
        raise Refused(
            f"{path} is the ledger's own CSV export, which is only for reading: it lacks what"
            " failed, what was gained and who is hidden, so it would come in wrong",
            "Move a campaign with `export FILE.jsonl` and import that. Join two copies with"
            " `merge FILE`. Start anew with the same characters with"
            " `init NAME --game GAME --from CAMPAIGN`.",
        )
    if not columns.fit(best.meanings, mapped):
        return None
    meanings = columns.meanings(best.header.values, best.mapped, game)
    return best._replace(meanings=meanings, grid=grid._replace(rows=chain(rest, grid.rows)))


def _table(found: _Found, game: Game, room: int, where: str) -> SheetTable:
    header, usual = found.header.values, found.meanings
    meant = {column.replace("-", "_"): t for t, column in zip(header, usual, strict=True) if column}
    sheet, sizes = meant.keys() & columns.sheet_of(game), meant.keys() & columns.sizes_of(game)
    hit = declared(game.events["hit"]) if "hit" in game.events else {}
    of_hits = meant.keys() & hit.keys() - {"character", "note"}
    fight = of_hits | meant.keys() & {"action", "amount", "healing", "combat", "round"}
    # Beside a sheet, a plain "level", "type" or "source" is more likely the character's.
    loose = {c for c in of_hits if columns.bare_key(meant[c]) in (key(c), "source", "from")}
    if sizes and columns.names_target(meant.get("character", "")):
        loose = set()
    by_hand = {c for c, heading in meant.items() if key(heading) in found.mapped}
    if roster := bool(sheet) and fight <= loose - by_hand:
        unread = loose
    else:
        unread = columns.only_in_rosters(game) - by_hand
        if "action" not in meant and sheet - unread <= {*SECRECY}:
            unread |= sheet - by_hand  # In a list of hits, "hidden" may be said of anyone.
    meanings = [None if c and c.replace("-", "_") in unread else c for c in usual]
    columns.check_distinct(header, meanings, where)
    sized, mended = bool(sizes - unread) or "healing" in meant, key(REASON) in map(key, header)
    rows = _rows(found, meanings, mended)
    kept = list(islice(rows, room + 1))
    # A stat block's initiative, +3, is a bonus to the roll.
    if "initiative_bonus" in columns.sheet_of(game) and "initiative-bonus" not in meanings:
        signs = {row.cells.get("initiative", "0").lstrip("'")[:1] for row in kept}
        if "+" in signs and signs <= {*"+-−–—0"}:
            meanings[meanings.index("initiative")] = "initiative-bonus"
            kept = [row._replace(cells=columns.cells(meanings, row.values)) for row in kept]
    return SheetTable(found.grid.sheet, header, meanings, kept, found.mapped, roster, sized, mended)


def _rows(sheet: _Found, meanings: Meanings, mended: bool) -> Iterator[SheetRow]:
    header = sheet.header.values
    for line, values, problem, merged in sheet.grid.rows:
        if not any(values) or values == header:
            continue
        if any(values[len(meanings) :]):
            problem = problem or "it has more cells than the header, so they may have shifted"
        if mended:
            values = [*map(csv_out.unguarded, values)]
        cells = columns.cells(meanings, values)
        # A row that adds only a remark to the cells above it is no second hit.
        if merged and cells.keys() - {"note"}:
            filled = enumerate(zip(values, header, strict=True))
            values = [
                text or merged.get(n, "") * (merged.get(n) != top) for n, (text, top) in filled
            ]
            cells = columns.cells(meanings, values)
        if cells or problem:
            yield SheetRow(line, cells, problem, values)
