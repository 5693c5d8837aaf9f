"""A spreadsheet file as rows of text, however it was saved."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused
from ledger.exchange import files

MOST_BYTES = 20_000_000
MOST_ROWS = 100_000
_END = "\uffff"
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


class Cells(NamedTuple):
    line: int
    values: list[str]
    problem: str | None = None


class Grid(NamedTuple):
    """One way to read the file: a sheet of a workbook, or text split at one delimiter."""

    sheet: str | None
    rows: Iterator[Cells]


def too_big(path: Path, how: str) -> Refused:
    return Refused(
        f"{path} is too big to import: {how}",
        f"The limit is {MOST_ROWS:,} rows and {MOST_BYTES // 10**6} MB. Split it.",
    )


def clean(text: str) -> str:
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def grids(path: Path) -> list[Grid]:
    with files.reading(path) as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise too_big(path, f"it is over {MOST_BYTES // 10**6} MB")
    if data.startswith(b"PK\x03\x04"):
        from ledger.exchange.workbook import sheets

        return sheets(path, data)
    wide = files.wide_encoding(data)
    text = data.decode(wide, "replace") if wide else files.decoded(data.rstrip(b"\0"))
    if "\0" in text:
        raise Refused(
            f"{path} is not a CSV, TSV, xlsx or ods file",
            "Save it as one of those. To use a ledger's database, pass it as --db.",
        )
    lines = io.StringIO(text, newline="").readlines()
    return [Grid(None, _split(lines, delimiter)) for delimiter in ",;\t|"]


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
        yield Cells(line, [clean(value) for value in values], problem)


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
