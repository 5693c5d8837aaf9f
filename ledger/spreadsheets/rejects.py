"""The rows that can't be imported: grouped by cause, and written out to be mended."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

import msgspec

from ledger.errors import Refused, quoted
from ledger.files import csv_out
from ledger.spreadsheets.reading.tables import REASON, SheetRow
from ledger.spreadsheets.rows import dates
from ledger.spreadsheets.rows.entries import ReadTable
from ledger.text import counted

_SHOWN = 3
_PARTICULARS = re.compile(r'".*"|[-+]?\d[\d,.]*')
_NUMBER = re.compile(r"0|-?[1-9]\d{0,8}")


class BadRow(msgspec.Struct):
    line: int
    error: str
    hint: str
    cause: str
    """The same for rows that failed in the same way."""
    sheet: str | None
    """Where several are imported."""
    name: str | None = None
    """In a list of monsters."""

    @classmethod
    def of(cls, line: int, error: Refused, sheet: str | None, name: str | None = None) -> "BadRow":
        cause = error.details.get("cause") or _PARTICULARS.sub("…", error.message)
        return cls(line, error.message, error.hint, str(cause), sheet, name)

    def said(self, start: str = "line ") -> str:
        name = f" ({self.name})" if self.name else ""
        return f"{place(self.line, self.sheet, start)}{name}: {self.error}"


def place(line: int, sheet: str | None, start: str = "line ") -> str:
    return f"{start}{line}" + (f" of {quoted(sheet)}" if sheet else "")


def grouped(rows: list[BadRow], start: str = "line ") -> Iterator[str]:
    """Each cause with its count and its first few lines, the commonest first."""
    causes = defaultdict(list)
    for row in rows:
        causes[row.cause].append(row)
    for alike in sorted(causes.values(), key=len, reverse=True):
        shown = alike[:_SHOWN]
        if len(alike) == 1:
            yield f"  {shown[0].said(start)}. {shown[0].hint}"
            continue
        one_hint = len({row.hint for row in shown}) == 1
        such = ", such as" if len(alike) > _SHOWN else ""
        yield f"  {counted(len(alike), 'row')} with one cause{such}:"
        yield from (f"    {r.said(start)}.{'' if one_hint else f' {r.hint}'}" for r in shown)
        if one_hint:
            yield f"    {shown[0].hint}"


def write(file: TextIO, readings: list[ReadTable], day_first: bool) -> None:
    """Under the ledger's own headings, so that the file needs no --map, --dates or --sheet."""
    # These headings leave the same doubt, or the same certainty, about who was hit.
    doubted = any(reading.dealers and reading.bad for reading in readings)
    headings = {"amount": "damage dealt"} if doubted else {"character": "target"}
    columns: dict[str, None] = {}
    found: list[tuple[str, dict[str, str], list[str]]] = []
    for reading in (reading for reading in readings if reading.bad):
        table = reading.table
        columns |= dict.fromkeys(headings.get(c, c) for c in table.meanings if c)
        for row in (row for row in table.rows if row.line in reading.bad):
            bad = BadRow.of(row.line, reading.bad[row.line], table.sheet if readings[1:] else None)
            cells = {headings.get(column, column): text for column, text in row.cells.items()}
            with suppress(KeyError, Refused):
                cells["date"] = csv_out.Plain(dates.parse(cells["date"], day_first))
            for top, meant, text in zip(table.header, table.meanings, row.values, strict=False):
                if text and not meant and top != REASON:
                    name = f"ignored: {top.removeprefix('ignored: ')}"
                    cells[name] = f"{cells[name]}; {text}" if name in cells else text
            columns |= dict.fromkeys(cells)
            found.append((bad.said(), cells, _overflow(row, len(table.header))))
    rows = (
        map(_plain, (why, *(cells.get(column, "") for column in columns), *more))
        for why, cells, more in found
    )
    csv_out.write(file, [REASON, *columns], rows)


def _overflow(row: SheetRow, width: int) -> list[str]:
    """Cells past the last heading keep a broken row from coming in unmended."""
    more = row.values[width:]
    return more if any(more) or not row.problem else ["Empty this cell once the row is mended."]


def _plain(text: str) -> str:
    return csv_out.Plain(text) if _NUMBER.fullmatch(text) else text
