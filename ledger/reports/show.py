"""One event in full."""

from typing import Any

import msgspec

from ledger import events as ev
from ledger.campaign.ripple import ripple
from ledger.reports.answer import Answer, answer
from ledger.reports.audit import Entry, entries
from ledger.reports.edits import Edit, Edits, versions_of
from ledger.reports.lens import Lens, View
from ledger.reports.lines import Line, line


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
    entry: Entry | None = None
    """For a story event."""
    ripple: Answer | None = None
    """For a correction: what it changed when it was recorded."""


def show(lens: Lens, number: int) -> Shown:
    story = lens.story
    record = story.log.record(number, story.known)
    shown = Shown(
        lens.view,
        number,
        record.operation,
        record.kind,
        ev.fields_of(record.event()),
        record.author,
        record.recorded,
        record.played,
        record.placed_before,
        record.placed_after,
        record.hash,
        number in story.corrections([number]).undone,
        Edits(lens).all(correction for correction, *_ in story.links([number])),
        [line(lens, seen) for seen in lens.seen(story.notes_about([number]))],
    )
    if record.kind in ev.CORRECTIONS:
        shown.ripple = answer(lens, ripple(story.log, range(number, number + 1)))
    else:
        _, shown.entry = next(entries(lens, [versions_of(story, number)]))
    return shown
