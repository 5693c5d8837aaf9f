"""A spreadsheet file as rows of text, however it was saved."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused
from ledger.files import user_files
from ledger.spreadsheets.reading import encodings

MOST_BYTES = 20_000_000
MOST_ROWS = 100_000
_END = "\uffff"
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


class Cells(NamedTuple):
    line: int
    values: list[str]
    problem: str | None = None
    merged: Mapping[int, str] = {}
    """By column, the text of cells that reach down into this row."""
    former: list[str] | None = None
    """The values in the encoding that would be assumed, if that is another."""


class Grid(NamedTuple):
    """One way to read the file: a sheet of a workbook, or text split at one delimiter."""

    sheet: str | None
    rows: Iterator[Cells]
    assumed: str | None = None
    """The encoding, if it is a guess."""


def too_big(path: Path, how: str) -> Refused:
    return Refused(
        f"{path} is too big to import: {how}",
        f"The limit is {MOST_ROWS:,} rows and {MOST_BYTES // 10**6} MB. Split it.",
    )


def clean(text: str) -> str:
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def grids(path: Path, encoding: str | None = None) -> list[Grid]:
    with user_files.reading(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise too_big(path, f"it is over {MOST_BYTES // 10**6} MB")
    if data.startswith(b"PK\x03\x04"):
        from ledger.spreadsheets.reading.workbook import sheets

        return sheets(path, data)
    text, former, assumed = encodings.read(path, data, encoding)
    lines = io.StringIO(text, newline="").readlines()

    def rows(delimiter: str) -> Iterator[Cells]:
        others = _split(io.StringIO(former, newline="").readlines(), delimiter) if former else None
        for cells in _split(lines, delimiter):
            other = next(others, None) if others else None
            yield cells._replace(former=other.values) if other else cells

    return [Grid(None, rows(delimiter), assumed) for delimiter in ",;\t|"]


def _split(lines: list[str], delimiter: str) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES + 10))
    # A quote that is never closed swallows this last line, and so gives itself away.
    reader = csv.reader([*lines, "\n", _END], delimiter=delimiter, skipinitialspace=True)
    start = 0
    for values in reader:
        spanned, line, start = lines[start : reader.line_num], start + 1, reader.line_num
        if values == [_END]:
            return
        problem = None
        if values and (values[-1].endswith(_END) or _runs_on(spanned, delimiter)):
            problem = "a quotation mark opens here and is not closed, which hides the rows after it"
        yield Cells(line, [clean(value.removesuffix(_END)) for value in values], problem)


def _runs_on(spanned: list[str], delimiter: str) -> bool:
    """Whether a row of several lines is a stray quote, rather than a line break in a cell."""
    if len(spanned) < 2:
        return False
    tidied = [re.sub(r'" +', '"', line) for line in spanned]
    try:
        list(csv.reader(tidied, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False
