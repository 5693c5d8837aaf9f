"""A spreadsheet file as rows of text, however it was saved."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused

MOST_BYTES = 20_000_000
MOST_ROWS = 100_000
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


class Cells(NamedTuple):
    line: int
    values: list[str]
    problem: str | None = None
    merged: Mapping[int, str] = {}
    """By column, the text of cells that reach down into this row."""


class Grid(NamedTuple):
    """One way to read the file: a sheet of a workbook, or text split at one delimiter."""

    sheet: str | None
    rows: Iterator[Cells]
    assumed: bool = False
    """Its encoding is a guess."""


def too_big(path: Path, how: str) -> Refused:
    return Refused(
        f"{path} is too big to import: {how}",
        f"The limit is {MOST_ROWS:,} rows and {MOST_BYTES // 10**6} MB. Split it.",
    )


def clean(text: str) -> str:
    text = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
