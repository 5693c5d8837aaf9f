"""One session: what happened, and how everyone stands after it."""

import msgspec

from ledger.reports.audit.audit import Audit, audit_of
from ledger.reports.queries import periods as spans
from ledger.reports.queries.stats import Stats, stats
from ledger.reports.queries.status import Status, status
from ledger.reports.reader import Reader, View
from ledger.store.story import periods
from ledger.text import counted


class Recap(msgspec.Struct):
    view: View
    title: str
    story: Audit
    standing: Status
    stats: Stats
    receipt: str | None

    @property
    def totals(self) -> list[str]:
        """A line for each of the busiest."""
        unit = "hits" if self.stats.damage is None else "damage"
        every = [
            (t, getattr(t, f"{unit}_dealt"), getattr(t, f"{unit}_taken"))
            for t in self.stats.characters
        ]
        return [
            f"{tally.name}: {unit} dealt {dealt:,}, taken {taken:,}"
            + f", knocked out {counted(tally.knockouts, 'time')}" * bool(tally.knockouts)
            for tally, dealt, taken in sorted(every, key=lambda one: -one[1] - one[2])[:8]
            if dealt or taken
        ]


def recap(reader: Reader, which: int | str | None = None) -> Recap:
    """By default the latest session, or the whole campaign if there is none."""
    story = reader.story
    if which is None:
        span = periods.latest(story, "session", reader.at)
    else:
        span = spans.find(story, "session", which)
    told = audit_of(reader, span)
    standing = status(reader.moved(span.stop) if span and span.stop < reader.at else reader)
    told.secret |= not reader.redactor.player and any(who.npc for who in standing.characters)
    totals = stats(reader, f"{span.sort}:{span.number}" if span else None)
    return Recap(reader.view, told.title, told, standing, totals, told.receipt)
