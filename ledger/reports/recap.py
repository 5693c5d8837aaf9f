"""One session: what happened, and how everyone stands after it."""

import msgspec

from ledger.reports import periods as spans
from ledger.reports.audit import Audit, audit_of
from ledger.reports.reader import Reader, View
from ledger.reports.status import Status, status
from ledger.store import periods


class Recap(msgspec.Struct):
    view: View
    title: str
    story: Audit
    standing: Status
    receipt: str


def recap(reader: Reader, which: int | str | None = None) -> Recap:
    """By default the latest session, or the whole campaign if there is none."""
    story = reader.story
    if which is None:
        span = periods.latest(story, "session", reader.at)
    else:
        span = spans.find(story, "session", which)
    told = audit_of(reader, span)
    standing = status(reader.moved(span.stop) if span and span.stop < reader.at else reader)
    return Recap(reader.view, told.title, told, standing, told.receipt)
