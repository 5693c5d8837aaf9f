"""Finding the mapping that would rescue most of the bad rows, by trying it on a sample."""

import re
from collections import Counter
from collections.abc import Iterator

from ledger.errors import Refused
from ledger.history import names
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.tables import SheetRow, SheetTable
from ledger.spreadsheets.rows import actions
from ledger.spreadsheets.rows.actions import Context
from ledger.spreadsheets.rows.entries import ReadTable

_SAMPLE = 200
_WIDEST = 40
_HINTS = {
    "character": re.compile(r"(?i)\b(?:target|victim|foe|enemy|opponent|against|to|recipient)s?\b"),
    "amount": re.compile(r"(?i)damage|dmg|amount|harm|hurt|lost|points"),
}
# To leave out one of these would mend nothing: it would change what the rows say.
_ESSENTIAL = (None, "action", "character", "amount", *columns.SECRECY)

Remap = tuple[tuple[str, str], ...]


def mapping(readings: list[ReadTable], context: Context) -> dict[str, str]:
    """By heading. Empty if there is none, or if two would do equally well."""
    step = 1 + sum(len(reading.bad) for reading in readings) // _SAMPLE
    stride = 1 + sum(len(reading.table.rows) for reading in readings) // _SAMPLE
    gains: Counter[Remap] = Counter()
    tried = 0
    for reading in (reading for reading in readings if reading.bad):
        table = reading.table
        bad = [row for row in table.rows if row.line in reading.bad][::step]
        good = [row for row in table.rows if row.line not in reading.bad][::stride]
        unread = [row for row in bad if reading.dealers or not _reads(table, (), row, context)]
        good = [row for row in good if _reads(table, (), row, context)]
        tried += len(bad)
        for remap in _candidates(reading, context) if unread else ():
            rescued = sum(_reads(table, remap, row, context) for row in unread)
            spoilt = sum(not _reads(table, remap, row, context) for row in good)
            gains[remap] += rescued * (rescued * step > spoilt * stride)

    def merit(remap: Remap) -> tuple[int, int, int]:
        hinted = sum(ours in _HINTS and bool(_HINTS[ours].search(text)) for text, ours in remap)
        return gains[remap], -len(remap), hinted

    best = sorted((remap for remap in gains if 2 * gains[remap] > tried), key=merit, reverse=True)
    return dict(best[0]) if best and not (best[1:] and merit(best[0]) == merit(best[1])) else {}


def _candidates(reading: ReadTable, context: Context) -> Iterator[Remap]:
    table = reading.table
    pairs = list(zip(table.header, table.meanings, strict=True))[:_WIDEST]
    spare = [text for text in table.ignored[:_WIDEST] if columns.key(text) not in table.mapped]
    people: list[Remap] = [] if reading.dealers else [()]
    if table.vague:
        people.append(((table.heading("character"), "by"),))
    if table.vague or "character" not in table.meanings:
        named = [text for text in spare if _holds_targets(table, text, context)][:3]
        people += [(*people[-1], (text, "character")) for text in named]
    for remap in people:
        yield from ([remap] if remap else [])
        if "amount" not in table.meanings:
            yield from ((*remap, (text, "amount")) for text in spare)
    if 2 * len(reading.bad) > len(table.rows) and not reading.dealers:
        yield from (((text, columns.IGNORE),) for text, meant in pairs if meant not in _ESSENTIAL)


def _holds_targets(table: SheetTable, heading: str, context: Context) -> bool:
    """Any text would pass for a name, so it takes a known one, or a telling heading."""
    index, rows = table.header.index(heading), table.rows[:_SAMPLE]
    known = {names.key(row.cells.get("by", "")[:200]) for row in rows} - {""}
    texts = (text[:200] for row in rows for text in row.values[index : index + 1] if text)
    return bool(_HINTS["character"].search(heading)) or any(
        names.key(text) in known or context.is_name(text) for text in texts
    )


def _reads(table: SheetTable, remap: Remap, row: SheetRow, context: Context) -> bool:
    new = {text: None if ours == columns.IGNORE else ours for text, ours in remap}
    meanings = [new.get(t, meant) for t, meant in zip(table.header, table.meanings, strict=True)]
    try:
        entry = actions.entry(row.line, columns.cells(meanings, row.values), context)
    except Refused:
        return False
    return not (row.problem or entry.doubt)
