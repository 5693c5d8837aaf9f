"""One event in full."""

from typing import Any

import msgspec

from ledger import events as ev
from ledger.reports.answer import Answer, answer
from ledger.reports.audit.audit_rows import AuditRow, entries
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, line
from ledger.reports.describe.versions import versions_of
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
    undone: bool
    edits: list[Edit]
    notes: list[Line]
    entry: AuditRow | None = None
    """For a story event."""
    ripple: Answer | None = None
    """For any other: what it changed when it was recorded."""


def show(reader: Reader, which: int | str) -> Shown:
    story, record = reader.story, reader.event(which)
    number = record.number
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
        Edits(reader).all(correction for correction, *_ in story.links([number])),
        [line(reader, seen) for seen in reader.seen(story.notes_about([number]))],
    )
    if record.kind in ev.PLACELESS:
        shown.ripple = answer(
            reader, Done(range(number, story.log.operation_end(record, story.known) + 1))
        )
    else:
        shown.entry = next(entries(reader, Edits(reader), [versions_of(story, number)])).entry
    return shown
