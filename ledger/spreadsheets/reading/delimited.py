"""A CSV or TSV file: its bytes as text, split at each delimiter that it may have."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from ledger.errors import Refused
from ledger.files import user_files
from ledger.spreadsheets.reading.grid import MOST_BYTES, Cells, Grid, clean

_END = "\uffff"


def grids(path: Path, data: bytes, encoding: str | None) -> list[Grid]:
    text, assumed = user_files.text_of(path, data, encoding)
    if "\0" in (text := text.rstrip("\0")):
        raise Refused(
            f"{path} is not a CSV, TSV, xlsx or ods file",
            "Save it as one of those. If it is one, name its --encoding.",
        )
    lines = io.StringIO(text, newline="").readlines()
    return [Grid(None, _split(lines, delimiter), assumed) for delimiter in ",;\t|"]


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
