"""The rows of an audit: each event as played and as corrected, with what to look at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from ledger import events as ev
from ledger.games.seen import Clock, Seen
from ledger.games.state import Vitals
from ledger.history.steps import COUNTS
from ledger.reading import corrections
from ledger.reading.calendar import clocks
from ledger.reading.reader import Reader
from ledger.reading.versions import WITHDRAWN, Versions
from ledger.reports import evidence, suspicions
from ledger.reports.audit.flags import FLAGS, flags
from ledger.reports.describe import effects
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.effects import roll_in_words
from ledger.reports.describe.lines import Line, line
from ledger.reports.describe.working import working
from ledger.text import capital, event_numbers


class AuditRow(msgspec.Struct, gc=False):
    line: Line
    """As corrected."""
    as_played: Line | None
    """Given only where it differs."""
    verdict: str | None
    """For a roll that came out differently."""
    edits: list[Edit]
    flags: list[str]
    notes: list[Line]
    warning: str
    """The flags in words."""


class Audited(NamedTuple):
    clock: Clock
    entry: AuditRow
    played: Seen | None
    """None for a late entry, which nobody played."""
    now: Seen


def audited(
    reader: Reader, edits: Edits, stretch: list[Versions], disputed: Iterable[int] = ()
) -> Iterator[Audited]:
    if not stretch:
        return
    numbers, disputed = [event.now.number for event in stretch], set(disputed)
    positions = [event.now.position for event in stretch]
    direct = corrections.of_events(reader, numbers)
    notes = _notes(reader, direct, numbers)
    beside = {note.number for n, some in notes.items() for note in some if note.number != n}
    reader.learn_names({by for event in stretch if (by := event.now.fields.get("by"))})
    suspect = defaultdict[int, list[str]](list)
    whole = suspicions.among(reader, (event.now for event in stretch))
    for flag, seen, _ in whole if stretch[1:] else suspicions.between(reader, *positions * 2):
        suspect[seen.number].append(flag)
    previous: Seen | None = None
    latest: dict[int, Vitals | None] = {}
    for event, clock in zip(stretch, clocks(reader, positions), strict=True):
        first, seen, number = event.played, event.now, event.now.number
        own = [number, *direct.get(number, ())]
        if number in beside and not (event.late or notes[number] or edits.all(own[1:])):
            continue
        now, played = line(reader, seen, clock), None
        if first and first is not seen and _gist(reader, first) != _gist(reader, seen):
            played = line(reader, first, clock)
        if seen.kind == WITHDRAWN:
            cause = edits.touching([number], [event.withdrawer])
            row = AuditRow(now, None, None, cause, [WITHDRAWN], [], "Withdrawn")
            yield Audited(clock, row, seen, seen)
            continue
        blamed = _blamed(reader, event, first) if played and first else ()
        changed = edits.touching(own, [*(own if event.late else own[1:]), *blamed])
        marks = list(flags(reader, event, previous, clock, changed, played is not None))
        if seen.status == COUNTS:
            marks += reader.game.flagged(seen, clock)
            latest.update((after.id, after) for _, after in seen.moves)
            marks += suspect[number]
            if seen.kind == ev.Turn.kind:
                if seen.subject not in latest:
                    latest[seen.subject] = (
                        reader.moved(seen.position).sheets([seen.subject]).get(seen.subject)
                    )
                marks += _skipped(reader, seen, latest[seen.subject])
            previous = previous if seen.kind == "note" else seen
        marks += ["noted"] if notes[number] else []
        marks += [] if disputed.isdisjoint(own) else ["disputed"]
        verdict = _verdict(played, now)
        warning = _warning(reader, number, marks, changed, verdict) if marks else ""
        row = AuditRow(now, played, verdict, changed, marks, notes[number], warning)
        yield Audited(clock, row, None if event.late else first, seen)


def _skipped(reader: Reader, turn: Seen, who: Vitals | None) -> Iterator[str]:
    if who and reader.knows_numbers(who.id) and (kind := reader.game.due(who)):
        if evidence.is_skipped(reader, turn, kind):
            yield f"{kind}-skipped"


def _blamed(reader: Reader, event: Versions, played: Seen) -> Iterator[int]:
    """The corrections that changed what its line says, not merely the numbers beneath it."""
    if len(event.causes) == 1:
        yield from event.causes
        return
    gist = _gist(reader, played)
    for cause, seen in event.history():
        if gist != (gist := seen and _gist(reader, seen)):
            yield cause


def _warning(
    reader: Reader, number: int, marks: list[str], edits: list[Edit], verdict: str | None
) -> str:
    words = {**FLAGS, **reader.game.flags}
    after = event_numbers(e.number for e in edits if number not in e.events) or "a correction"
    sentences = [
        f"{words[flag]} after {after}" if flag == "changed" else words[flag] for flag in marks
    ]
    return capital("; ".join([*sentences, *filter(None, [verdict])]))


def _gist(reader: Reader, seen: Seen) -> object:
    """What happened and what it did, whatever anyone was called at the time."""
    game = reader.game
    if seen.personal:
        return seen.fields, seen.status, seen.cause, effects.effect(game, seen)
    sums = working(seen, reader.rules(seen.position), named=False)
    became = [effects.became(game, *move) for move in seen.moves]
    return (
        seen.fields,
        seen.status,
        [w for w in sums if w.field not in game.passing],
        [*filter(None, became)],
    )


def _verdict(played: Line | None, now: Line) -> str | None:
    if not (played and played.roll and now.roll) or played.roll == now.roll:
        return None
    return f"played as {roll_in_words(played.roll)}, now {roll_in_words(now.roll, brief=True)}"


def _notes(
    reader: Reader, corrections: dict[int, list[int]], numbers: list[int]
) -> defaultdict[int, list[Line]]:
    """For each story event, the notes about it or about a correction of it."""
    owner = {n: number for number in numbers for n in (number, *corrections.get(number, ()))}
    by_event: defaultdict[int, list[Line]] = defaultdict(list)
    for seen in (seen for seen in reader.notes_about(owner) if seen.position <= reader.at):
        by_event[owner[seen.fields["about"]]].append(line(reader, seen))
    return by_event
