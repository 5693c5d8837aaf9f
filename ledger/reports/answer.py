"""What a recording command answers: what was recorded, what came of it, and any warnings."""

from collections.abc import Iterable

import msgspec

from ledger import events as ev
from ledger.advice import Caution
from ledger.dice import Range
from ledger.games.state import Change, RollResult, changes
from ledger.reading import corrections, entries
from ledger.reading.aftermath import Aftermath
from ledger.reading.reader import Reader
from ledger.reports import cautions
from ledger.reports.describe.consequences import Consequence, consequences
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, aside, brief_lines, line

_MOST_RETOLD = 12


class Revision(msgspec.Struct):
    """An event that a correction named."""

    was: Line
    now: Line


class Answer(msgspec.Struct):
    events: list[int]
    game: str
    changes: list[Change] = []
    stranded: list[int] = []
    revived: list[int] = []
    warnings: list[str] = []
    cautions: list[Caution] = []
    """The warnings again, each with its advice apart."""
    repeated: bool = False
    roll: RollResult | None = None
    lines: list[Line] = []
    correction: Edit | None = None
    revisions: list[Revision] = []
    retold: bool = False
    """It changed the past, so `changes` is its ripple through to the present."""
    knock_on: list[Line] = []
    """The events that it stranded or revived."""
    consequences: list[Consequence] = []
    renumbered: dict[int, int] | None = None
    """For a merge: from the other copy's numbers to ours."""
    dry_run: bool = False
    previewed: bool = True
    """False in a dry run that rests on dice, or whose result a player may not have in advance."""
    ranges: list[Range] = []
    """In a dry run: what its dice could give."""
    player: bool = False
    """It is the players' view, so more may have changed than it says."""

    def warn(self, warnings: Iterable[str | Caution | None]) -> None:
        for warning in filter(None, warnings):
            self.warnings.append(str(warning))
            self.cautions.append(Caution(warning) if isinstance(warning, str) else warning)


def answer(done: Aftermath) -> Answer:
    reader = done.after
    reply = Answer(
        done.events,
        reader.game.name,
        [change for move in done.moves for change in changes(*move)],
        done.stranded,
        done.revived,
        repeated=done.repeated,
        roll=done.own[0].roll if done.own else None,
        renumbered=done.renumbered,
        dry_run=done.dry_run,
        previewed=done.previewed,
        ranges=[*dict.fromkeys(done.ranges)],
        player=done.for_players,
    )
    reply.warn(done.warnings)
    if not done.previewed:
        return reply
    if done.changes_the_past:
        reply.consequences = consequences(
            reader, done.rewritten(done.before), done.rewritten(reader)
        )
    reply.warn(cautions.after(done, reply.consequences))
    _say_what_was_recorded(reply, done)
    reply.knock_on = _lines(reader, [*reply.stranded, *reply.revived][:_MOST_RETOLD])
    return reply


def _say_what_was_recorded(reply: Answer, done: Aftermath) -> None:
    reader = done.after
    if done.merged:  # Its events are too many to tell.
        merge = entries.among(reader, done.numbers[:1], [ev.Merge.kind])
        reply.correction, reply.retold = Edits(reader).get(merge[0].number) if merge else None, True
    elif done.own:
        reply.lines, reply.retold = brief_lines(reader, done.own), done.changes_the_past
    elif done.changes_the_past:
        recorded = entries.among(reader, done.numbers)
        reply.lines = [aside(reader, entry) for entry in recorded if entry.aside]
        edits = Edits(reader).all(entry.number for entry in recorded if not entry.aside)
        named = [number for edit in edits for number in edit.events[:_MOST_RETOLD]]
        for number in corrections.story_events(reader, named)[:_MOST_RETOLD]:
            versions = zip(_lines(done.before, [number]), _lines(reader, [number]), strict=False)
            reply.revisions += (Revision(was, now) for was, now in versions)
        reply.correction, reply.retold = next(iter(edits), None), bool(edits)
    else:
        asides = entries.among(reader, done.numbers[:_MOST_RETOLD], ev.ASIDES)
        reply.lines = [aside(reader, entry) for entry in asides]


def _lines(reader: Reader, numbers: Iterable[int]) -> list[Line]:
    known = (number for number in numbers if number <= reader.known)
    return [line(reader, seen) for seen in map(reader.event, known) if seen]
