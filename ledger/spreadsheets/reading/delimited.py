"""A CSV or TSV file: its bytes as text, split at each delimiter that it may have."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from ledger.errors import Refused, UsageError, quoted
from ledger.spreadsheets.reading.grid import MOST_BYTES, Cells, Grid, clean

WESTERN = "windows-1252"
_END = "\uffff"
_NAME_IT = "Save it as UTF-8, or give --encoding, such as windows-1250, windows-1251 or shift-jis."


def grids(path: Path, data: bytes, encoding: str | None) -> list[Grid]:
    assumed = None
    if encoding is not None:
        text = _as_told(path, data, encoding)
    elif charset_match := charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best():
        text, assumed = str(charset_match), WESTERN if charset_match.encoding == "cp1252" else None
    else:
        raise Refused(f"{path} is not text in UTF-8, UTF-16 or {WESTERN}", _NAME_IT)
    if "\0" in (text := text.rstrip("\0")):
        raise Refused(
            f"{path} is not a CSV, TSV, xlsx or ods file",
            "Save it as one of those, or name its --encoding. A ledger's database is for --db.",
        )
    lines = io.StringIO(text, newline="").readlines()
    return [Grid(None, _split(lines, delimiter), assumed) for delimiter in ",;\t|"]


def _as_told(path: Path, data: bytes, encoding: str) -> str:
    try:
        if codecs.lookup(encoding).name in ("idna", "punycode"):  # For host names, and very slow.
            raise LookupError(encoding)
        return data.decode("utf-8" if data.startswith(codecs.BOM_UTF8) else encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(f"Line {line} of {path} is not {quoted(encoding)} text", _NAME_IT) from None
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {quoted(encoding)}", _NAME_IT) from None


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
