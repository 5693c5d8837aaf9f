"""One event in full."""

from typing import Any

import msgspec

from ledger.reading import aftermath, entries, versions
from ledger.reading.reader import Reader, View
from ledger.reports.answer import Answer, answer
from ledger.reports.audit.audit_rows import AuditRow, audited
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, line
from ledger.reports.evidence import Evidence, evidence


class Shown(msgspec.Struct):
    view: View
    number: int
    operation: int
    kind: str
    fields: dict[str, Any]
    """As they were recorded."""
    author: str
    recorded: str
    played: str
    placed_before: int | None
    placed_after: int | None
    hash: str
    """Empty for the players."""
    undone: bool
    edits: list[Edit]
    notes: list[Line]
    entry: AuditRow | None = None
    """For a story event."""
    ripple: Answer | None = None
    """For any other: what it changed when it was recorded."""
    evidence: Evidence | None = None


def show(reader: Reader, which: int | str) -> Shown:
    entry, edits = entries.get(reader, which), Edits(reader)
    number = entry.number
    shown = Shown(
        reader.view,
        number,
        entry.operation,
        *entries.as_recorded(reader, number),
        entry.author,
        entry.recorded,
        entry.played,
        entry.placed_before,
        entry.placed_after,
        entry.hash,
        entries.is_undone(reader, number),
        edits.of(number),
        [line(reader, seen) for seen in reader.notes_about([number])],
        evidence=evidence(reader, number),
    )
    if not entry.in_story:
        shown.ripple = answer(aftermath.of(reader, number, entries.operation_end(reader, number)))
    elif own := versions.of(reader, number):
        shown.entry = next(audited(reader, edits, [own])).entry
    return shown
