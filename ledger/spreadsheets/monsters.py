"""A roster or a JSON list, as one event of the bestiary."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import declared
from ledger.files import csv_out
from ledger.games.game import Game
from ledger.history import names
from ledger.spreadsheets import preview, warnings
from ledger.spreadsheets.reading import columns, stat_blocks, tables
from ledger.spreadsheets.reimport import earlier
from ledger.spreadsheets.rejects import BadRow
from ledger.spreadsheets.rows import actions, entries
from ledger.store.story.prepared import Prepared, as_add
from ledger.store.writing.operation import Operation

MOST = 10_000


class Listed(msgspec.Struct):
    ignored_columns: list[str]
    warnings: list[str]
    added: list[str] = []
    updated: list[str] = []
    unchanged: int = 0
    bad_rows: list[BadRow] = []
    first_rows: list[str] = []
    """As they were read."""

    @property
    def mostly_bad(self) -> bool:
        return len(self.bad_rows) > len(self.added) + len(self.updated) + self.unchanged


def exported(game: Game, bestiary: list[dict[str, Any]]) -> tuple[list[str], list[list[object]]]:
    """The columns and rows that `MonsterList` reads back as the same entries."""
    own = declared(game.events["add"])
    keys = ["name", *(key for key in columns.foe_sheet_of(game) if game.plays(own[key].book))]

    def cell(key: str, value: object) -> object:
        if isinstance(value, list | tuple):
            return ev.encode(value) if key == "sheet_counters" else own[key].typed(value) or "none"
        return value

    return keys, [[cell(key, monster.get(key)) for key in keys] for monster in bestiary]


class MonsterList:
    """Reads the file when it is made, before any transaction is open."""

    def __init__(
        self, game: Game, path: Path, map: Sequence[str], sheet: str | None, encoding: str | None
    ) -> None:
        self.book = book = tables.read(path, game, map, sheet, encoding, monsters=True)
        if sum(len(table.rows) for table in book.tables) > MOST:
            raise Refused(f"{path} has over {MOST:,} monsters", "That is the limit. Split it.")
        ignored = [*dict.fromkeys(text for table in book.tables for text in table.ignored)]
        self.report = Listed(ignored, [*warnings.about(book, game, monsters=True)])

    def record(self, op: Operation, file: str) -> None:
        """The file's columns replace those of an entry, which keeps the rest of its sheet."""
        report, old, sheets = self.report, Prepared(op.story()).bestiary, {}
        seen: dict[str, dict[str, Any]] = {}
        # What a program wrote has no line of totals.
        written = self.book.of_records or self.book.tables[0].header == exported(op.game, [])[0]
        for table in self.book.tables:
            reading = entries.read(table, actions.Context(op.game, True, lambda _: written))
            report.warnings += (f"Line {n} was taken for a total." for n in reading.totals)
            given = {column.replace("-", "_") for column in table.meanings if column}
            if stat_blocks.DEXTERITY in given:
                given.add("initiative_bonus")
            for entry in (entry for entry in reading.entries if entry.actions):
                name = csv_out.unguarded((action := entry.actions[0]).who or "")
                was = old.get(key := names.key(name))
                kept = {k: v for k, v in ((was and was.sheet) or {}).items() if k not in given}
                try:
                    whole = ev.fields_of(as_add(op.log.opening_rules, name, kept | action.fields))
                    sheet = {k: whole[k] for k in columns.foe_sheet_of(op.game) if k in whole}
                    sheet = msgspec.json.decode(ev.encode(sheet))  # As it is read back.
                    if seen.setdefault(key, sheet) != sheet:
                        text = f"{quoted(name)} is listed earlier, with another sheet"
                        raise Refused(text, "Rename one of them.")
                except Refused as error:
                    error.hint = "Fill it in." if "--" in error.hint else error.hint
                    reading.bad[entry.line] = error
                    continue
                if was and (was.name, was.sheet) == (name, sheet):
                    report.unchanged += 1
                elif seen[key] is sheet:
                    (report.updated if was else report.added).append(name)
                    sheets[name] = sheet
            good = [entry for entry in reading.entries if entry.line not in reading.bad]
            report.first_rows += preview.first_rows(op.game, good)
            title = table.sheet if self.book.tables[1:] else None
            named = {row.line: row.cells.get("character", "")[:100] for row in table.rows}
            report.bad_rows += (
                BadRow.of(line, reading.bad[line], title, named[line] or None)
                for line in sorted(reading.bad)
            )
        if sheets:
            source = earlier.source(op.projector.known + 1, "monsters", earlier.Memo(file))
            op.record(ev.Foe(sheets=sheets), source=source)
