"""A table's rows as entries, with what only the rows around them can tell."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ledger.errors import Refused, quoted
from ledger.history import names
from ledger.spreadsheets.reading.tables import SheetRow, SheetTable
from ledger.spreadsheets.rows import actions
from ledger.spreadsheets.rows.actions import BLANKS, MARKS, Context, Entry, mark_key

_TOTAL = re.compile(r"(?i)(?:(?:grand|sub|session|combat|round)[ -]?)?(?:totals?|sum):?")


class ReadTable(NamedTuple):
    table: SheetTable
    """Its rows have their dates and marks carried on."""
    entries: list[Entry]
    bad: dict[int, Refused]
    empty: list[int]
    totals: list[int]
    dealers: bool
    """Its characters seem to be those who struck."""


def _is_total(row: SheetRow, is_name: Callable[[str], bool]) -> bool:
    """A line that sums up the others, which would otherwise read as one great hit."""
    first = next((text for column, text in row.cells.items() if column != "note"), "")
    labels = (label for label in (first, row.cells.get("character", "")) if len(label) < 30)
    return any(_TOTAL.fullmatch(label) and not is_name(label) for label in labels)


def introduced(rows: Iterable[SheetRow]) -> set[str]:
    """The keys of the names that the file vouches for. A roster's total is not one."""
    named = ((row.cells.get("character", "")[:200], row.cells) for row in rows)
    return {
        names.key(name)
        for name, cells in named
        if not cells.keys() & {"amount", "healing"}
        and ("action" in cells or not _TOTAL.fullmatch(name))
    }


def _carried_on(rows: Iterable[dict[str, str]]) -> Iterator[dict[str, str]]:
    """Fills an empty date, session, combat or round from above, even from a row that is bad."""
    above: dict[str, str] = {}
    for cells in rows:
        given = {c: text for c, text in cells.items() if text.lower() not in BLANKS}
        for index, mark in enumerate(MARKS):
            if mark in given and mark_key(given[mark]) != mark_key(above.get(mark, "")):
                for inner in MARKS[index + 1 :]:
                    above.pop(inner, None)
        above.update((column, given[column]) for column in (*MARKS, "date") if column in given)
        yield cells | above


def read(table: SheetTable, context: Context) -> ReadTable:
    totals = {row.line for row in table.rows if _is_total(row, context.is_name)}
    rows = [row for row in table.rows if row.line not in totals]
    context = context._replace(roster=table.roster)
    carried = zip(rows, _carried_on(row.cells for row in rows), strict=True)
    rows = [row._replace(cells=cells) for row, cells in carried]
    entries, bad, empty = [], dict[int, Refused](), []
    for row in rows:
        try:
            if row.problem:
                raise Refused(row.problem, "Mend the line.")
            entries.append(actions.entry(row.line, row.cells, context))
        except Refused as error:
            if table.sized and isinstance(error, actions.NothingToRecord):
                empty.append(row.line)
            else:
                bad[row.line] = error.with_traceback(None)
    # A heading with nothing under it yet, or a footer, starts no session.
    while entries and not (entries[-1].actions or entries[-1].doubt):
        entries.pop()
    errors = (*bad.values(), *(entry.doubt for entry in entries))
    others = sum(isinstance(error, actions.WrongCharacter) for error in errors)
    dealers = table.vague and (table.dealt or 0 < others >= sum(map(_is_bare, entries)))
    if dealers:
        entries = [_doubted(entry, table) if _is_bare(entry) else entry for entry in entries]
    return ReadTable(table._replace(rows=rows), entries, bad, empty, sorted(totals), dealers)


def _is_bare(entry: Entry) -> bool:
    """It has an amount that names no target."""
    blows = (action.blow for action in entry.actions if action.blow)
    return not entry.doubt and any(blow.amount is not None and not blow.target for blow in blows)


def _doubted(entry: Entry, table: SheetTable) -> Entry:
    vouch = quoted(f"{table.heading('character')}=target")
    doubt = Refused(
        f"it names {quoted(entry.actions[0].who)}, who seems to have dealt it, and no target",
        f'Write "9 to NAME". If that column holds those who were hit, add --map {vouch}.',
    )
    return entry._replace(doubt=doubt)
