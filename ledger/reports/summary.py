"""An audit's verdict: what is disputed, what was corrected, and what that changed."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger.games.game import Game
from ledger.games.state import Vitals, changes
from ledger.history import positions, times
from ledger.reports import consequences, effects
from ledger.reports.consequences import Consequence
from ledger.reports.disputes import Dispute
from ledger.reports.edits import Edit, Edits
from ledger.reports.entries import Audited
from ledger.reports.flags import FLAGS
from ledger.reports.reader import Reader
from ledger.reports.standing import standing
from ledger.store.periods import Span
from ledger.store.story import Story
from ledger.store.viewpoint import known_at_end

NOTHING = "Nothing to report: no disputes, corrections or late entries."
# The corrections say these already.
_SAID = {"late", "amended", "undone", "restored", "changed", "disputed", "moved", "united"}


class Ending(msgspec.Struct):
    id: int
    name: str
    field: str
    played: Any
    corrected: Any


class Point(msgspec.Struct):
    text: str
    event: int | None = None
    """The row that it is about."""


class Part(msgspec.Struct):
    title: str
    points: list[Point]


class Summary(msgspec.Struct):
    disputes: list[Dispute]
    corrections: list[Edit]
    endings: list[Ending]
    turning_points: list[Consequence]
    parts: list[Part]
    """All of it in words, without the parts that are empty."""


def _as_played(story: Story, span: Span | None, high: str, rows: list[int]) -> tuple[Story, str]:
    """The story as it was known when the stretch ended, and that place in it."""
    if span and span.next and span.stop <= high:
        played = Story(story.log, max(known_at_end(story, span), span.start.number))
        if span.next.number > played.known:
            return played, played.end
    last = story.log.record(max(rows))
    played = Story(story.log, story.log.operation_end(last, story.known))
    return played, played.position(last.number)


def _headline(game: Game, who: Vitals) -> str:
    own = (t.text(who) for t in game.tracks if t.main and (t.scale or t.levels))
    down = "dead" if who.dead else "" if who.conscious else "unconscious"
    text = " ".join(filter(None, own)) if sum(bool(t.scale) for t in game.tracks) < 2 else ""
    return ", ".join(filter(None, (text, down))) if text else ", ".join(standing(game, who))


def _ending(game: Game, played: Vitals | None, now: Vitals | None) -> str:
    was, stands = (_headline(game, who) if who else "absent" for who in (played, now))
    if was == stands:
        return effects.in_words(game, changes(played, now))
    return f"played {was}, now {stands}"


def _command(edit: Edit) -> object:
    return (edit.recorded, edit.author, edit.reason) if edit.kind == "insert" else edit.number


def _correction(together: list[Edit], rows: dict[int, Audited]) -> Point:
    """The late entries of one command are one point."""
    edit = together[0]
    named = [rows[number] for one in together for number in one.events if number in rows]
    what = edit.what
    if named and (len(edit.events) == 1 or edit.kind == "insert"):
        entry, more = named[0].entry, len(together) - 1
        told = entry.as_played if entry.as_played and edit.kind != "insert" else entry.line
        what = f"{told.what}{f', and {more} more' * bool(more)}: {what}"
    when = times.local(edit.recorded, "%d %b %H:%M").lstrip("0")
    text = f"{what[:1].upper()}{what[1:]}, by {edit.author} on {when}"
    text += (f": “{edit.reason}”" if edit.reason else ".") + " (since undone)" * edit.undone
    return Point(text, named[0].now.number if named else None)


def _look(game: Game, row: Audited) -> Point:
    told, words = row.entry.line, {**FLAGS, **game.flags}
    warning = "; ".join(words[flag] for flag in row.entry.flags if flag not in _SAID)
    notes = "".join(f" {note.text}" for note in row.entry.notes[:2])
    return Point(f"#{told.number} {told.what}: {warning}.{notes}", told.number)


def _endings(
    reader: Reader, played: Story, at: str, high: str, ids: set[int]
) -> Iterator[tuple[Vitals | None, Vitals | None]]:
    for id in sorted(filter(reader.redactor.shows, ids)):
        sides = []
        for story, place in ((played, at), (reader.story, high)):
            state = story.state(id, place)
            sides.append(reader.moved(place, story).character(id, state) if state else None)
        was, now = sides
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
    appended: list[int],
    disputes: list[Dispute],
) -> Summary:
    """`appended` are the stretch's events that were not entered late or moved there."""
    game, story, rows = reader.game, reader.story, {one.now.number: one for one in audited}
    named = {edit.number for one in audited for edit in one.entry.edits}
    named |= set(filter(None, map(story.merge_of, [*rows, *named])))
    edits = every.all(named)
    ids = {after.id for one in audited for s in (one.played, one.now) if s for _, after in s.moves}
    ids |= {one.now.fields.get("by") or 0 for one in audited}
    played, at = _as_played(story, span, high, appended or [*rows] or [1])
    stale = played.known < story.known
    ended = [*_endings(reader, played, at, high, ids - {0})] if stale else []
    if ended and not edits:  # The cause lies earlier in the story.
        causes = story.rewritten(positions.START, high, played.known + 1)
        edits = every.all(
            r.known_from for r in causes if r.known_from > played.known and r.character_id in ids
        )
    changed = [one for one in audited if one.played is not one.now]
    turning = consequences.consequences(
        game, (o.played for o in changed if o.played), (o.now for o in changed)
    )
    own = {*rows, *named}
    raised = [one for one in disputes if one.about in own or span is None]
    parts = {
        "Open disputes": [
            Point(one.said, one.about if one.about in rows else None) for one in raised
        ],
        "Corrections": [_correction([*some], rows) for _, some in groupby(edits, _command)],
        "How it ended": [
            Point(f"{who.name}: {_ending(game, was, now)}")
            for was, now in ended
            if (who := now or was)
        ],
        "Turning points": [
            Point(text, int(text[1:].split()[0])) for text in consequences.in_words(turning)
        ],
        "Worth a look": [
            _look(game, one) for one in audited if not _SAID.issuperset(one.entry.flags)
        ],
    }
    return Summary(
        raised,
        edits,
        [
            Ending(c.id, c.name, c.field, c.before, c.after)
            for pair in ended
            for c in changes(*pair)
        ],
        turning,
        [Part(title, points) for title, points in parts.items() if points],
    )
