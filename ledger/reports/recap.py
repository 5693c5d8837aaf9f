"""One session: what happened, and how everyone stands after it."""

import msgspec

from ledger.reports import periods as spans
from ledger.reports.audit import Audit, audit_of
from ledger.reports.lens import Lens, View
from ledger.reports.status import Status, status
from ledger.store import periods


class Recap(msgspec.Struct):
    view: View
    title: str
    story: Audit
    standing: Status
    receipt: str


def recap(lens: Lens, which: str | None = None) -> Recap:
    """By default the latest session, or the whole campaign if there is none."""
    story = lens.story
    if which is None:
        span = periods.latest(story, "session", lens.at)
    else:
        span = spans.find(story, "session", which)
    told = audit_of(lens, span)
    standing = status(lens.moved(span.stop) if span and span.stop < lens.at else lens)
    return Recap(lens.view, told.title, told, standing, told.receipt)
