"""A stretch of the story round by round, with what was played beside what now stands."""

from itertools import groupby

import msgspec

from ledger.errors import Refused
from ledger.games.seen import Clock
from ledger.history.positions import START
from ledger.reading import calendar, entries, versions
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader, View
from ledger.reports.audit.audit_rows import AuditRow, audited
from ledger.reports.audit.summary import Summary, summary
from ledger.reports.describe.edits import Edits
from ledger.reports.queries import periods as spans
from ledger.reports.stats.timeline import Series, series


class Section(msgspec.Struct):
    title: str
    combat: int | None
    round: int | None
    entries: list[AuditRow]
    chapter: str
    """The title without the round."""


class Audit(msgspec.Struct):
    view: View
    title: str
    summary: Summary
    period: spans.Period | None
    rounds: list[Section]
    fighters: list[Series]
    flagged: list[int]
    receipt: str | None
    secret: bool
    """It holds something that the players may not see."""


def audit(reader: Reader, which: int | str | None = None, *, all: bool = False) -> Audit:
    """Of one combat, by default the latest; or of the whole campaign."""
    if which is not None:
        span: Span | None = spans.find(reader, "combat", which)
    else:
        span = None if all else calendar.latest(reader, "combat")
    if span and span.start.position > reader.at:
        raise Refused(
            f"{spans.title(span)} had not started at that point",
            "Move --at later, or leave it out.",
        )
    return audit_of(reader, span)


def audit_of(reader: Reader, span: Span | None, since: str = START) -> Audit:
    """With no span, it runs from `since` to the reader's place."""
    low, high = (span.start.position, min(span.stop, reader.at)) if span else (since, reader.at)
    stretch = list(versions.between(reader, low, high))
    disputed = (dispute.about for dispute, _ in entries.disputes(reader, only_open=True))
    edits = Edits(reader)
    rows = list(audited(reader, edits, stretch, disputed))
    sections = [
        _section(clock, [row.entry for row in group])
        for clock, group in groupby(rows, lambda row: _place(row.clock))
    ]
    played = sorted((row.played for row in rows if row.played), key=lambda seen: seen.position)
    return Audit(
        reader.view,
        spans.title(span) if span else "The whole campaign",
        summary(reader, edits, span, (low, high), rows, stretch),
        span and spans.periods(reader, [span])[0],
        sections,
        series(reader.game, (row.now for row in rows), played),
        [row.now.number for row in rows if row.entry.flags],
        entries.token(reader),
        versions.hold_secrets(reader, stretch),
    )


def _place(clock: Clock) -> Clock:
    return Clock(None, None, clock.combat, clock.combat_name, clock.round)


def _section(clock: Clock, rows: list[AuditRow]) -> Section:
    chapter = clock.combat_name or (f"Combat {clock.combat}" if clock.combat else "Outside combat")
    title = f"{chapter}, round {clock.round}" if clock.combat else chapter
    return Section(title, clock.combat, clock.round, rows, chapter)
