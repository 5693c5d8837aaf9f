"""One event in full."""

from typing import Any

import msgspec

from ledger import events as ev
from ledger.history.chain import Record
from ledger.reports.answer import Answer, answer
from ledger.reports.audit.audit_rows import AuditRow, entries
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, aside, line
from ledger.reports.describe.versions import versions_of
from ledger.reports.evidence import Evidence, evidence
from ledger.reports.reader import Reader, View
from ledger.store.writing.operation import Done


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
    reader = Reader(reader.viewpoint, reader.redactor, strict=reader.redactor.player)
    story, record = reader.story, reader.event(which)
    number, edits = record.number, Edits(reader)
    shown = Shown(
        reader.view,
        number,
        record.operation,
        record.kind,
        {k: v for k, v in ev.fields_of(story.log.event(record)).items() if k != "records"},
        record.author,
        record.recorded,
        record.played,
        record.placed_before,
        record.placed_after,
        record.hash,
        number in story.corrections([number]).undone,
        edits.all(correction for correction, *_ in story.links([number])),
        [line(reader, seen) for seen in reader.seen(story.notes_about([number]))],
        evidence=evidence(reader, number),
    )
    if record.kind in ev.PLACELESS:
        shown.ripple = answer(
            reader, Done(range(number, story.log.operation_end(record, story.known) + 1))
        )
    else:
        shown.entry = next(entries(reader, edits, [versions_of(story, number)])).entry
    return _redacted(reader, record, shown) if reader.redactor.player else shown


def _redacted(reader: Reader, record: Record, shown: Shown) -> Shown:
    # With the hashes, a player could try values for the secret fields until one fitted.
    shows, shown.hash, shown.fields = reader.redactor.shows_event, "", {}
    if record.kind not in ev.PLACELESS:
        if seen := versions_of(reader.story, record.number).seen(reader)[0]:
            shown.kind, shown.fields = seen.kind, seen.fields
    elif record.kind in ev.ASIDES and (told := aside(reader, record)):
        shown.fields = told.fields
    shown.operation = record.operation if shows(record.operation) else record.number
    shown.placed_before, shown.placed_after = (
        n if n and shows(n) else None for n in (record.placed_before, record.placed_after)
    )
    return shown
