"""An audit's verdict: what is disputed, what was corrected, and what that changed."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger.games.game import Game
from ledger.games.state import Vitals, changes
from ledger.reading import calendar, entries, versions
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader
from ledger.reading.versions import WITHDRAWN, Versions
from ledger.reports.audit import corrections
from ledger.reports.audit.audit_rows import Audited
from ledger.reports.audit.corrections import CorrectionMade
from ledger.reports.audit.flags import FLAGS
from ledger.reports.describe import consequences
from ledger.reports.describe.consequences import Consequence
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.standing import difference
from ledger.reports.queries.disputes import Dispute

NOTHING = "Nothing to report: no disputes, corrections or late entries."
# The corrections say these already.
_SAID = {
    "late",
    "amended",
    "undone",
    "restored",
    "changed",
    "disputed",
    "moved",
    "united",
    WITHDRAWN,
}


class Ending(msgspec.Struct):
    id: int
    name: str
    field: str
    played: Any
    corrected: Any


class Finding(msgspec.Struct):
    text: str
    event: int | None = None
    """The row that it is about."""


class Part(msgspec.Struct):
    title: str
    points: list[Finding]


class Summary(msgspec.Struct):
    disputes: list[Dispute]
    corrections: list[CorrectionMade]
    endings: list[Ending]
    turning_points: list[Consequence]
    parts: list[Part]
    """All of it in words, without the parts that are empty."""


def _as_played(reader: Reader, span: Span | None, high: str, rows: list[int]) -> Reader:
    """The story as it was known when the stretch ended, at that place in it."""
    if span and span.next and span.stop <= high:
        then = reader.as_known_at(max(calendar.known_at_end(reader, span), span.start.number))
        if span.next.number > then.known:
            return then
    then = reader.as_known_at(entries.operation_end(reader, max(rows)))
    return then.moved(last.now.position) if (last := versions.of(then, max(rows))) else then


def _look(game: Game, row: Audited) -> Finding:
    told, words = row.entry.line, {**FLAGS, **game.flags}
    warning = "; ".join(words[flag] for flag in row.entry.flags if flag not in _SAID)
    notes = "".join(f" {note.text}" for note in row.entry.notes[:2])
    return Finding(f"#{told.number} {told.what}: {warning}.{notes}", told.number)


def _endings(
    reader: Reader, played: Reader, high: str, ids: set[int]
) -> Iterator[tuple[Vitals | None, Vitals | None]]:
    shown = sorted(id for id in ids if reader.shows(id, max(played.at, high)))
    old, new = played.sheets(shown), reader.moved(high).sheets(shown)
    for was, now in ((old.get(id), new.get(id)) for id in shown):
        if was and now:  # What someone is called is no part of how the fight ended.
            was = replace(was, name=now.name, npc=now.npc, hidden=now.hidden)
        if was != now:
            yield was, now


def summary(
    reader: Reader,
    every: Edits,
    span: Span | None,
    high: str,
    audited: list[Audited],
    told: list[Versions],
    appended: list[int],
    disputes: list[Dispute],
) -> Summary:
    """`appended` are the stretch's events that were not entered late or moved there."""
    game, rows = reader.game, {one.now.number: one for one in audited}
    ids = {after.id for one in audited for s in (one.played, one.now) if s for _, after in s.moves}
    ids = ids.union(*((one.now.subject, one.now.fields.get("by") or 0) for one in audited)) - {0}
    made = corrections.of_stretch(reader, every, span, high, audited, told, ids)
    played = _as_played(reader, span, high, appended or [*rows] or [1])
    ended = [*_endings(reader, played, high, ids)] if played.known < reader.known else []
    changed = [one for one in audited if one.played is not one.now]
    turning = consequences.consequences(
        reader, (o.played for o in changed if o.played), (o.now for o in changed)
    )
    own = {*rows, *(one.number for one in made.corrections)}
    raised = [one for one in disputes if one.about in own or span is None]
    parts = {
        "Open disputes": [
            Finding(one.said, one.about if one.about in rows else None) for one in raised
        ],
        "Corrections": [Finding(*point) for point in made.points],
        "How it ended": [
            Finding(f"{who.name}: {difference(game, was, now, 'played {}, now {}')}")
            for was, now in ended
            if (who := now or was)
        ],
        "Turning points": [Finding(*point) for point in consequences.in_words(turning)],
        "Worth a look": [
            _look(game, one) for one in audited if not _SAID.issuperset(one.entry.flags)
        ],
    }
    return Summary(
        raised,
        made.corrections,
        [
            Ending(c.id, c.name, c.field, c.before, c.after)
            for pair in ended
            for c in changes(*pair)
        ],
        turning,
        [Part(title, points) for title, points in parts.items() if points],
    )
