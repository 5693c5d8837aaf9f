"""CSV that a spreadsheet opens without running or rewriting users' text."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from ledger.text import visible

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DIGITS = r"[\d\s.,:/%$€£()+-]"
# A formula, or what would be taken for a number, a date, a time or a truth value.
_NOT_LEFT_ALONE = re.compile(
    rf"\s*(?:[=+\-@'＝＋－＠\t].*|true|false"
    rf"|(?=.*\d){_DIGITS}*(?:(?:{_MONTH}|e|[ap]m){_DIGITS}*)?)",
    re.IGNORECASE | re.DOTALL,
)


class Plain(str):
    """Text of the ledger's own, such as a date, that a spreadsheet is welcome to read."""


def cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str) or isinstance(value, Plain):
        return value
    text = visible(value, lines=True)
    return f"'{text}" if _NOT_LEFT_ALONE.fullmatch(text[:200]) else text


def unguarded(text: str) -> str:
    """The text that `cell` was given."""
    return text[1:] if text.startswith("'") and _NOT_LEFT_ALONE.fullmatch(text[1:201]) else text


def write(file: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> int:
    """Returns how many rows there were."""
    # Quoted text stays in one cell where a spreadsheet splits at semicolons as well.
    plain = csv.writer(file, lineterminator="\n")
    careful = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    plain.writerow(map(cell, columns))
    count = 0
    for row in rows:
        cells = [cell(value) for value in row]
        risky = any(isinstance(text, str) and re.search(r"[;\t]\s*[=+\-@]", text) for text in cells)
        (careful if risky else plain).writerow(cells)
        count += 1
    return count
