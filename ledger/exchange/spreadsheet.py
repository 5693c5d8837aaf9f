"""A spreadsheet's rows recorded as one operation, through the same rules as typed commands."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec

from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.exchange import actions, columns, dates, repeats
from ledger.exchange.plans import Planner
from ledger.fields import not_together
from ledger.games.game import Game
from ledger.history import names, times
from ledger.store.operation import Operation
from ledger.store.rebuild import Progress, tracked
from ledger.text import counted


@dataclass
class Choices:
    map: Sequence[str] = ()
    sheet: str | None = None
    dates: str | None = None
    stranger: dict[str, int] = field(default_factory=dict)
    """The sheet of those whom the file never introduces."""
    add_missing: bool = False
    skip_bad: bool = False
    again: bool = False
    only_new: bool = False


class BadRow(msgspec.Struct):
    line: int
    error: str
    hint: str


class Imported(msgspec.Struct):
    ignored_columns: list[str]
    sheet: str | None
    ignored_sheets: list[str]
    rows: int = 0
    """How many were recorded."""
    already_imported: int = 0
    totals: list[int] = []
    """Lines left out because they only sum up the others."""
    round_gaps: list[int] = []
    """Lines whose round is not the next one. Only one round passes there."""
    bad_rows: list[BadRow] = []
    kinds: dict[str, int] = {}
    added: list[str] = []
    """Characters that the file never introduces."""


class Prepared(NamedTuple):
    record: Callable[[Operation], None]
    rows: list[str]
    """What a retry's key is held against."""
    report: Imported
    """It is filled in as the rows are recorded."""


def prepare(game: Game, path: Path, choices: Choices, progress: Progress | None = None) -> Prepared:
    """Reads the file, before any transaction is open."""
    if choices.dates not in (None, *dates.ORDERS):
        raise UsageError(f"--dates can't be {quoted(choices.dates)}", suggest("", dates.ORDERS))
    if choices.again and choices.only_new:
        raise not_together("--again", "--only-new")
    table = columns.read(path, game, choices.map, choices.sheet)
    report = Imported(table.ignored, table.sheet, table.other_sheets)

    def record(op: Operation) -> None:
        _record(op, _entries(op, table, choices, report), choices, report, progress)
        report.bad_rows.sort(key=lambda row: row.line)
        if report.bad_rows and not choices.skip_bad:
            lines = "".join(
                f"\n  line {row.line}: {row.error}. {row.hint}" for row in report.bad_rows
            )
            raise Refused(
                f"{counted(len(report.bad_rows), 'row')} of {path} can't be imported:{lines}",
                "Nothing was recorded. Mend those lines, or take the rest with --skip-bad.",
                bad_rows=report.bad_rows,
                ignored_columns=report.ignored_columns,
            )

    return Prepared(record, [json.dumps(row.cells) for row in table.rows], report)


def _entries(
    op: Operation, table: columns.Table, choices: Choices, report: Imported
) -> list[actions.Entry]:
    dated = ((row.line, row.cells["date"]) for row in table.rows if "date" in row.cells)
    day_first = dates.day_first(dated, choices.dates)
    introduced = {
        names.key(row.cells.get("character", "")[:200])
        for row in table.rows
        if "amount" not in row.cells
    }

    def is_name(text: str) -> bool:
        return bool(op.projector.named(text)) or names.key(text) in introduced

    totals = {row.line for row in table.rows if actions.is_total(row, is_name)}
    report.totals, found = sorted(totals), []
    for row in actions.carried_on(row for row in table.rows if row.line not in totals):
        try:
            found.append(actions.entry(row, op.game, day_first, is_name))
        except Refused as error:
            report.bad_rows.append(BadRow(row.line, error.message, error.hint))
    # A heading with nothing under it yet, or a footer, starts no session.
    while found and not found[-1].deeds:
        found.pop()
    return found


def _record(
    op: Operation,
    entries: list[actions.Entry],
    choices: Choices,
    report: Imported,
    progress: Progress | None,
) -> None:
    keys = repeats.keys(entry.identity() for entry in entries)
    earlier = repeats.Earlier(None, set())
    if not choices.again:
        earlier = repeats.earlier(op.projector.story(), keys, only_new=choices.only_new)
    last_old = max((n for n, key in enumerate(keys) if key in earlier.keys), default=-1)
    planner = Planner(op, entries, choices.stranger, choices.add_missing)
    for index, entry in enumerate(tracked(entries, len(entries), progress)):
        if keys[index] in earlier.keys:
            report.already_imported += 1
            planner.pass_marks(entry)
            continue
        try:
            stamp = times.parse(entry.played, date.today()) if entry.played else None
            # A mended row among old ones belongs to a session that has been started already.
            plan = planner.plan(entry, marks=index > last_old)
        except Refused as error:
            report.bad_rows.append(BadRow(entry.line, error.message, error.hint))
            continue
        for event in plan.events:
            op.record(event, played=stamp, source=f"{earlier.lineage or op.first}/{keys[index]}")
            report.kinds[event.kind] = report.kinds.get(event.kind, 0) + 1
        planner.pass_marks(entry)
        report.rows += bool(plan.events)
        report.added += plan.added
        report.round_gaps += [entry.line] * plan.skips_rounds
