"""The sheets of an xlsx or ods file."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineWorkbook

from ledger.errors import Refused
from ledger.exchange.grid import Cells, Grid, clean, too_big

_MOST_UNPACKED = 150_000_000
_MOST_CELLS = 5_000_000


def _unreadable(path: Path) -> Refused:
    return Refused(
        f"{path} can't be read as a workbook", "Open it, and save it again as xlsx, ods or CSV."
    )


def sheets(path: Path, data: bytes) -> list[Grid]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED:
                raise too_big(path, "it unpacks to too much")
            for name in archive.namelist():
                if name.endswith(".bin") and "worksheets/" in name:
                    raise _unreadable(path)
                if name == "content.xml" or re.fullmatch(r".*worksheets/[^/]*\.xml", name):
                    with archive.open(name) as part:
                        _Extent(path).measure(part)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except Refused:
        raise
    except Exception:
        raise _unreadable(path) from None
    return [Grid(name, _rows(path, book, name)) for name in book.sheet_names]


def _rows(path: Path, book: CalamineWorkbook, name: str) -> Iterator[Cells]:
    try:
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the reader is not an Exception.
        raise _unreadable(path) from None
    for line, row in enumerate(rows, 1):
        yield Cells(line, [_text(value) for value in row])


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.6f}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else clean(str(value))


class _Extent:
    """The reader lays out every cell up to the last one filled, so a tiny file with one far
    cell would take all the memory. This finds that out first."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._row = self._column = self._widest = self._deepest = 0

    def measure(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.ParseFile(part)

    def _start(self, name: str, given: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag == "table":
            self._row = self._widest = self._deepest = 0
        elif tag in ("row", "table-row"):
            self._row += int(given.get("table:number-rows-repeated", 1))
            self._row, self._column = int(given.get("r", self._row)), 0
        elif tag in ("c", "table-cell", "covered-table-cell"):
            self._column += int(given.get("table:number-columns-repeated", 1))
            if place := re.fullmatch(r"([A-Za-z]+)(\d+)", given.get("r", "")):
                letters = reversed(place[1].upper())
                self._column = sum((ord(c) - 64) * 26**n for n, c in enumerate(letters))
                self._row = int(place[2])
        if tag in ("v", "is") or "office:value-type" in given:
            self._widest = max(self._widest, self._column)
            self._deepest = max(self._deepest, self._row)
            if self._widest * self._deepest > _MOST_CELLS:
                raise too_big(
                    self._path, f"it reaches row {self._deepest:,}, column {self._widest}"
                )
