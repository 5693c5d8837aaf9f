"""One session: what happened, and how everyone stands after it."""

import msgspec
from msgspec.structs import replace

from ledger.reading import calendar
from ledger.reading.reader import Reader, View
from ledger.reports.audit.audit import Audit, Section, audit_of
from ledger.reports.audit.audit_rows import AuditRow
from ledger.reports.queries import periods as spans
from ledger.reports.queries.log import TURNS
from ledger.reports.queries.status import Status, status
from ledger.reports.stats.stats import Stats, stats
from ledger.text import counted

_MOST = 12


class Recap(msgspec.Struct):
    view: View
    title: str
    story: Audit
    standing: Status
    stats: Stats
    receipt: str | None
    turns: bool = False
    """Its text tells the turns and initiatives too."""

    @property
    def totals(self) -> list[str]:
        """A line for each of the party, and then for the busiest of the rest."""
        unit = "hits" if self.stats.damage is None else "damage"
        every = [
            (row.total, getattr(row.total, f"{unit}_dealt"), getattr(row.total, f"{unit}_taken"))
            for row in self.stats.rows
        ]
        sentences = [
            f"{tally.name}: {unit} dealt {dealt:,}, taken {taken:,}"
            + (f", knocked out {counted(tally.knockouts, 'time')}" if tally.knockouts else "")
            for tally, dealt, taken in sorted(every, key=lambda t: (t[0].npc, -t[1] - t[2]))
            if dealt or taken
        ]
        return (
            [*sentences[:_MOST], f"And {len(sentences) - _MOST:,} more"]
            if sentences[_MOST + 1 :]
            else sentences
        )

    @property
    def rounds(self) -> list[Section]:
        """What its text tells."""

        def matters(row: AuditRow) -> bool:
            return self.turns or row.line.kind not in TURNS or bool(row.flags or row.line.note)

        sections = (replace(s, entries=[*filter(matters, s.entries)]) for s in self.story.rounds)
        return [section for section in sections if section.entries]


def recap(reader: Reader, which: int | str | None = None, *, turns: bool = False) -> Recap:
    """By default the latest session, or the whole campaign if there is none."""
    span = (
        calendar.latest(reader, "session")
        if which is None
        else spans.find(reader, "session", which)
    )
    report = audit_of(reader, span)
    standing = status(reader.moved(span.stop) if span and span.stop < reader.at else reader)
    report.secret |= any(who.npc and reader.knows_numbers(who.id) for who in standing.characters)
    totals = stats(reader, f"{span.sort}:{span.number}" if span else None)
    return Recap(reader.view, report.title, report, standing, totals, report.receipt, turns)
