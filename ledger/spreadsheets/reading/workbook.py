"""The sheets of an xlsx or ods file."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineWorkbook

from ledger.errors import Refused
from ledger.spreadsheets.reading.grid import MOST_BYTES, MOST_ROWS, Cells, Grid, clean, too_big

_MOST_UNPACKED = 150_000_000
_MOST_CELLS = 5_000_000
_LAST_ROW = 2**20
_SHEET = re.compile(r"content\.xml|.*worksheets/[^/]*\.xml")
_ODS_ERROR = re.compile(
    rb'office:value-type="\w+" office:[\w-]+="[^"<]*" calcext:value-type="error"'
)
_PLACE = re.compile(r"([A-Za-z]+)(\d+)")
_CONTENT = ("value", "value-type", ":formula")
_CELLS = ("c", "table-cell", "covered-table-cell")
_Range = tuple[tuple[int, int], tuple[int, int]]


def _unreadable(path: Path) -> Refused:
    return Refused(
        f"{path} can't be read as a workbook", "Open it, and save it again as xlsx, ods or CSV."
    )


def sheets(path: Path, data: bytes) -> list[Grid]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED:
                raise too_big(path, "it unpacks to too much")
            extent, is_ods = _Extent(path), "content.xml" in archive.namelist()
            # Shared text first, since the sheets refer to it.
            for part in sorted(archive.infolist(), key=lambda p: not _is_shared(p.filename)):
                if part.filename.endswith(".bin") and "worksheets/" in part.filename:
                    raise _unreadable(path)
                with archive.open(part) as file:
                    extent.measure(part.filename, file)
            data = _with_errors_as_text(archive) if extent.has_errors else data
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except Refused:
        raise
    except Exception:
        raise _unreadable(path) from None
    return [Grid(name, _rows(path, book, name, extent, is_ods)) for name in book.sheet_names]


def _with_errors_as_text(archive: zipfile.ZipFile) -> bytes:
    """The reader gives a cell such as #REF! as empty."""
    with zipfile.ZipFile(out := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = archive.read(name)
            if _SHEET.fullmatch(name):
                part = re.sub(rb"""(<(?:\w+:)?c\s[^<>]*?\bt=["'])e(?=["'])""", rb"\1str", part)
                part = _ODS_ERROR.sub(b'office:value-type="string"', part)
            copy.writestr(name, part)
    return out.getvalue()


def _rows(
    path: Path, book: CalamineWorkbook, name: str, extent: "_Extent", is_ods: bool
) -> Iterator[Cells]:
    try:
        # The reader can't give the merged cells of an ods file, so `extent` has gathered those.
        sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
        rows = sheet.to_python(skip_empty_area=False)
        ranges = extent.merged[name] if is_ods else sheet.merged_cell_ranges or []
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the reader is not an Exception.
        raise _unreadable(path) from None
    # A cell counts for each of its rows, but only for its first column: the rest is layout.
    starts = defaultdict(list)
    for (top, column), (bottom, _) in ranges:
        starts[top].append((column, bottom))
    reaching: dict[int, tuple[int, str]] = {}
    for index, row in enumerate(rows):
        values = [_text(value) for value in row]
        reaching = {column: cell for column, cell in reaching.items() if cell[0] >= index}
        merged = {column: text for column, (_, text) in reaching.items()} if any(values) else {}
        extent.count(sum(map(len, merged.values())))
        yield Cells(index + 1, values, merged=merged)
        for column, bottom in starts.get(index, ()):
            if column < len(values) and values[column]:
                reaching[column] = bottom, values[column]


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.6f}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date) else clean(str(value))


def _is_shared(name: str) -> bool:
    return name.lower().endswith("sharedstrings.xml")


def _times(given: dict[str, str], key: str) -> int:
    return max(1, int(given.get(key, 1)))


class _Extent:
    """The reader lays out every cell up to the last one filled, and copies the text of each that
    is repeated or shared. So a tiny file could take all the memory. This finds that out first."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._shared: list[int] = []
        """The length of each of an xlsx file's shared texts."""
        self.merged: defaultdict[str, list[_Range]] = defaultdict(list)
        """By sheet, for an ods file, whose merged cells the reader doesn't give."""
        self._sheet, self.has_errors = "", False
        self._cells = self._text = 0
        self._widest = self._deepest = 0
        self._next_sheet()

    def measure(self, name: str, part: IO[bytes]) -> None:
        self._next_sheet()
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        try:
            parser.ParseFile(part)
        except expat.ExpatError:  # Any part may be a sheet, but most others aren't even XML.
            if _is_shared(name) or _SHEET.fullmatch(name):
                raise

    def _next_sheet(self) -> None:
        self._cells += self._widest * self._deepest
        self._row = self._column = self._widest = self._deepest = self._filled = 0
        self._rows = self._copies = 1
        self._size = self._depth = 0
        self._index: str | None = None

    def _start(self, name: str, given: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if self._depth:  # Inside a cell or a shared text.
            self._depth += 1
            if tag in ("v", "is", "f"):
                self._fill()
            elif tag in ("s", "p", "tab", "line-break"):
                self._grow(_times(given, "text:c"))
        elif tag in _CELLS:
            columns = _times(given, "table:number-columns-repeated")
            self._column += columns
            if place := _PLACE.fullmatch(given.get("r", "")):
                self._column, self._row = _column_number(place[1]), int(place[2])
            self._depth, self._size, self._copies = 1, 0, self._rows * columns
            if (rows := _times(given, "table:number-rows-spanned")) > 1:
                top, column = self._row - 1, self._column - 1
                self.merged[self._sheet].append(((top, column), (top + rows - 1, column)))
            self.has_errors |= given.get("t") == "e" or given.get("calcext:value-type") == "error"
            self._index = "" if given.get("t") == "s" else None
            if tag != "c" and (values := [key for key in given if key.endswith(_CONTENT)]):
                self._fill()
                self._grow(sum(len(given[key]) for key in values if "type" not in key))
        elif tag == "si":
            self._depth, self._size, self._copies = 1, 0, 1
        elif tag in ("row", "table-row"):
            self._rows = _times(given, "table:number-rows-repeated")
            self._row, self._column = int(given.get("r", self._row + self._rows)), 0
        elif tag == "table":
            self._sheet = given.get("table:name", "")
            self._next_sheet()

    def _characters(self, text: str) -> None:
        if self._index is not None:
            self._index = (self._index + text).strip()[:20]
        elif self._depth > 1:
            self._grow(len(text.encode()))

    def _end(self, name: str) -> None:
        if self._depth == 1 and name.rpartition(":")[2] == "si":
            self._shared.append(self._size)
            self._text -= self._size  # It counts where it is used.
        elif self._index is not None and name.rpartition(":")[2] == "v":
            # The reader takes whatever isn't a number for the first.
            index = int(self._index) if self._index.isdecimal() else 0
            self._grow(sum(self._shared[index : index + 1]))
        if self._depth <= 1:
            self._index = None
        self._depth = max(0, self._depth - 1)

    def _grow(self, size: int) -> None:
        self._size += size
        self.count(size * self._copies)

    def count(self, size: int) -> None:
        self._text += size
        if self._text > MOST_BYTES:
            raise too_big(self._path, f"its cells hold over {MOST_BYTES // 10**6} MB of text")

    def _fill(self) -> None:
        self._filled += self._rows * (self._row > self._deepest)
        self._widest, self._deepest = max(self._widest, self._column), max(self._deepest, self._row)
        if self._cells + self._widest * self._deepest > _MOST_CELLS or self._deepest > _LAST_ROW:
            raise too_big(self._path, f"it reaches row {self._deepest:,}, column {self._widest}")
        # Titles and totals don't count as rows, so the exact limit is kept once it is read.
        if self._filled > 2 * MOST_ROWS:
            raise too_big(self._path, f"it has over {MOST_ROWS:,} rows")


def _column_number(letters: str) -> int:
    return sum((ord(c) - 64) * 26**n for n, c in enumerate(reversed(letters[:9].upper())))
