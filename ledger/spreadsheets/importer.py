"""A spreadsheet's rows recorded as one operation, through the same rules as typed commands."""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TextIO

import msgspec

from ledger import events as ev
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.fields import not_together
from ledger.history import names, times
from ledger.progress import Progress, tracked
from ledger.spreadsheets import preview, rejects, rosters, suggest_mapping, warnings
from ledger.spreadsheets.plans import Plan, Planner
from ledger.spreadsheets.reading import tables
from ledger.spreadsheets.reimport import earlier, recall
from ledger.spreadsheets.reimport.repeats import Earlier, Repeats
from ledger.spreadsheets.rejects import BadRow
from ledger.spreadsheets.rows import dates, entries
from ledger.spreadsheets.rows.actions import Context, Entry
from ledger.spreadsheets.rows.entries import ReadTable
from ledger.spreadsheets.strangers import Policy, recurring
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation


@dataclass
class ImportOptions:
    map: Sequence[str] = ()
    sheet: str | None = None
    dates: str | None = None
    encoding: str | None = None
    stranger: dict[str, int] = field(default_factory=dict)
    """The sheet of those whom the file never introduces."""
    add_missing: bool = False
    fresh_extras: bool = True
    again: bool = False
    only_new: bool = False
    update: bool = False
    party: Sequence[str] = ()
    """Names, or one text with commas between them."""
    heal_between_sessions: bool = False


class Sheet(msgspec.Struct):
    """The lines of one sheet that are in the lists of the same names in `Imported`."""

    name: str | None
    totals: list[int]
    empty_rows: list[int]
    round_gaps: list[int] = []


class Imported(msgspec.Struct):
    ignored_columns: list[str]
    sheet: str | None
    """If it is the only one."""
    ignored_sheets: list[str]
    assumed_encoding: str | None
    warnings: list[str]
    sheets: list[Sheet] = []
    rows: int = 0
    """How many were recorded."""
    already_imported: int = 0
    totals: list[int] = []
    """Lines left out because they only sum up the others."""
    empty_rows: list[int] = []
    """Lines that name someone, but have nothing to record."""
    round_gaps: list[int] = []
    """Lines whose round is not the next one. Only one round passes there."""
    bad_rows: list[BadRow] = []
    kinds: dict[str, int] = {}
    added: list[str] = []
    """Characters that the file never introduces."""
    updated: list[str] = []
    map: dict[str, str] = {}
    """The further mapping that would rescue most of the bad rows."""
    needs_rests: bool = False
    """Rows failed because a player's character had died in an earlier session."""
    recurring: list[str] = []
    """Strangers who were taken for players' characters, and are hit in several sessions."""
    likely_party: list[str] = []
    first_rows: list[str] = []
    """The first of the rows that are new, as they were read."""
    remembered: str | None = None
    """The choices that were taken over from an earlier import of the file."""


def _is_idle(op: Operation, table: tables.SheetTable, entry: Entry) -> bool:
    """In a game without sheets, a name alone adds someone new, and is a miss for anyone else."""
    return (table.sized and "action" not in table.meanings) and any(
        a.kind == "add" and a.fields.keys() <= {"note"} and op.projector.named(a.who or "")
        for a in entry.actions
    )


class Import:
    """Reads the file when it is made, before any transaction is open."""

    def __init__(self, story: Story, path: Path, name: str, choices: ImportOptions) -> None:
        if choices.dates not in (None, *dates.ORDERS):
            raise UsageError(f"--dates can't be {quoted(choices.dates)}", suggest("", dates.ORDERS))
        if choices.again and choices.only_new:
            raise not_together("--again", "--only-new")
        self._choices, game, recalled = choices, story.log.game, None
        memo = earlier.Memo(name, tuple(choices.map), choices.dates, choices.encoding)
        if not choices.again:
            memo, recalled = recall.choices(story, path, choices.sheet, memo)
        self._memo = memo
        self.book = book = tables.read(path, game, memo.map, choices.sheet, memo.encoding)
        self._rows = [row for table in book.tables for row in table.rows]
        self._readings: list[ReadTable] = []
        self._noted: defaultdict[Callable[[list[str]], str], list[str]] = defaultdict(list)
        """For each caution, what it is about."""
        self.report = Imported(
            [*dict.fromkeys(heading for table in book.tables for heading in table.ignored)],
            None if book.tables[1:] else book.tables[0].sheet,
            book.other_sheets,
            book.assumed,
            [*warnings.about(book, game)],
            remembered=recall.in_words(memo) if recalled else None,
        )

    def write_rejects(self, file: TextIO) -> None:
        rejects.write(file, self._readings, self._day_first)

    def record(self, op: Operation, progress: Progress | None = None) -> None:
        """Records the good rows, and reports the bad."""
        choices, report, context = self._choices, self.report, self._context(op)
        self._readings = readings = [entries.read(table, context) for table in self.book.tables]
        repeats = Repeats(op.projector.story(), readings, self._memo.file, again=choices.again)
        known = repeats.earlier(only_new=choices.only_new, update=choices.update)
        every = [entry for reading in readings for entry in reading.entries]
        kinds = {action.kind for entry in every for action in entry.actions}
        divided = ev.SessionStart.kind in kinds or any("session" in one.marks for one in every)
        if choices.heal_between_sessions and not (divided or self.book.whole):
            raise Refused(
                "The file has no sessions to heal between",
                'Say which column starts one, as in --map "Date=session".',
            )
        party = choices.party.split(",") if isinstance(choices.party, str) else choices.party
        policy = Policy(
            choices.stranger,
            choices.add_missing,
            choices.fresh_extras,
            choices.update,
            [*filter(None, map(str.strip, party))],
            choices.heal_between_sessions,
        )
        planner, ticks = Planner(op, every, policy), iter(tracked(every, len(every), progress))
        for reading, before in zip(readings, known, strict=True):
            report.sheets.append(sheet := Sheet(reading.table.sheet, reading.totals, reading.empty))
            self._record_table(op, planner, reading, before, ticks)
            name = sheet.name if readings[1:] else None
            report.bad_rows += (BadRow.of(n, reading.bad[n], name) for n in sorted(reading.bad))
            report.totals += sheet.totals
            report.empty_rows += sheet.empty_rows
            report.round_gaps += sheet.round_gaps
        report.added = [*dict.fromkeys(report.added)]
        own = [
            name
            for name in report.added
            if not choices.party and not planner.strangers.sheet(name).get("npc")
        ]
        report.recurring, report.likely_party = recurring(readings, own)
        noted = ((caution, [*dict.fromkeys(about)]) for caution, about in self._noted.items())
        report.warnings += (caution(about) for caution, about in noted if about)
        report.map = suggest_mapping.mapping(readings, context)

    def _context(self, op: Operation) -> Context:
        dated = ((row.line, row.cells["date"]) for row in self._rows if "date" in row.cells)
        self._day_first = dates.day_first(dated, self._memo.dates)
        introduced = entries.introduced(self._rows)

        def is_name(text: str) -> bool:
            return bool(op.projector.named(text)) or names.key(text) in introduced

        return Context(op.game, self._day_first, is_name)

    def _session(self, reading: ReadTable) -> dict[str, str]:
        """The mark that makes a sheet a session. It is no part of its rows' identity, so a sheet
        that came in by itself is known among the others."""
        kinds = {action.kind for entry in reading.entries for action in entry.actions}
        own = ev.SessionStart.kind in kinds or any("session" in e.marks for e in reading.entries)
        played = self.book.whole and not own and kinds != {"add"}
        return {"session": reading.table.sheet or ""} if played else {}

    def _record_table(
        self,
        op: Operation,
        planner: Planner,
        reading: ReadTable,
        old: Earlier,
        ticks: Iterator[Entry],
    ) -> None:
        planner.first = op.projector.known + 1
        lineage, session = old.lineage or planner.first, self._session(reading)
        last_old = max((n for n, key in enumerate(old.keys) if key in old.known), default=-1)
        updates = rosters.last_updates(op, old.dropped) if self._choices.update else {}
        memo: earlier.Memo | None = self._memo
        if self._choices.only_new and not self._choices.update:
            self._noted[warnings.still_counted] += (f"#{number}" for number in old.dropped)
        for index, (key, entry) in enumerate(zip(old.keys, ticks, strict=False)):
            entry = entry._replace(marks=entry.marks | session) if session else entry
            sheets = [action for action in entry.actions if action.kind == "add"]
            # A sheet that was edited and then edited back is known, but no longer in force.
            theirs = (id for action in sheets for id in op.projector.named(action.who or ""))
            plan = None
            if key not in old.known and _is_idle(op, reading.table, entry):
                insort(reading.empty, entry.line)
                continue
            if key not in old.known or any(updates.get(id, 0) > old.known[key] for id in theirs):
                # A mended row belongs to a session that has been started already.
                in_turn = index > last_old and not reading.table.mended
                try:
                    stamp = times.parse(entry.played, date.today()) if entry.played else None
                    plan = planner.plan(entry, marks=in_turn)
                except Refused as error:
                    reading.bad[entry.line] = error.with_traceback(None)
                    if not self.report.needs_rests:
                        self.report.needs_rests = planner.wants_rest(entry, error)
                    continue
                for event in plan.events:
                    played = None if plan.updated else stamp
                    op.record(event, played=played, source=earlier.source(lineage, key, memo))
                if plan.events:
                    memo = None
                    if len(self.report.first_rows) < preview.SHOWN:
                        self.report.first_rows += preview.first_rows(op.game, [entry])
                self._count(entry, plan)
            planner.pass_marks(entry)
            if key in old.edited:
                self._noted[warnings.edited].append(self._place(entry))
            self.report.already_imported += plan is None or bool(sheets and not plan.events)
            for action in sheets if plan is None or plan.updated or not plan.events else ():
                self._noted[warnings.secrecy] += rosters.secrecy_missed(op, action)

    def _place(self, entry: Entry) -> str:
        return rejects.place(
            entry.line, self.report.sheets[-1].name if self._readings[1:] else None
        )

    def _count(self, entry: Entry, plan: Plan) -> None:
        report = self.report
        for event in plan.events:
            report.kinds[event.kind] = report.kinds.get(event.kind, 0) + 1
        report.rows += bool(plan.events)
        report.added += plan.added
        report.updated += plan.updated
        report.sheets[-1].round_gaps += [entry.line] if plan.skips_rounds else []
        self._noted[warnings.untyped] += [self._place(entry)] if plan.untyped else []
