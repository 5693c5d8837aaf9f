"""The rows of an audit: each event as played and as corrected, with what to look at."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from ledger import events as ev
from ledger.games.seen import Clock, Seen
from ledger.games.state import State
from ledger.history.positions import START
from ledger.history.steps import COUNTS, Step
from ledger.reports import evidence
from ledger.reports.audit.flags import FLAGS, flags
from ledger.reports.describe import effects
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.effects import roll_in_words
from ledger.reports.describe.lines import Line, clocks, line
from ledger.reports.describe.versions import Versions
from ledger.reports.describe.working import working
from ledger.reports.reader import Reader
from ledger.reports.redactor import WITHDRAWN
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


def entries(
    reader: Reader, edits: Edits, told: list[Versions], disputed: Iterable[int] = ()
) -> Iterator[Audited]:
    numbers, open_ = [one.last.number for one in told], set(disputed)
    direct = corrections_of(reader, numbers)
    notes = _notes(reader, direct, numbers)
    beside = {note.number for n, some in notes.items() for note in some if note.number != n}
    reader.namer.learn({by for one in told if (by := getattr(one.last.event, "by", None))})
    ends = (told[0].last.position, told[-1].last.position) if told else (START, START)
    after_misses = evidence.hits_after_misses(reader, *ends)
    previous: Step | None = None
    states: dict[int, State | None] = {}
    for one, clock in zip(told, clocks(reader, [v.last.position for v in told]), strict=True):
        first, seen = one.seen(reader)
        if seen is None or (
            seen.number in beside and not (one.causes or one.late or notes[seen.number])
        ):
            continue
        now, played = line(reader, seen, clock), None
        if one.causes and first and _gist(reader, first) != _gist(reader, seen):
            played = line(reader, first, clock)
        if seen.kind == WITHDRAWN:
            cause = edits.touching([seen.number], [reader.redactor.withdrawn(seen.number)])
            yield Audited(
                clock, AuditRow(now, None, None, cause, [WITHDRAWN], [], "Withdrawn"), seen, seen
            )
            continue
        own = [seen.number, *direct[seen.number]]
        blamed = _blamed(reader, one, first) if played and first else ()
        changed = edits.touching(own, [*own[not one.late :], *blamed])
        marks = list(flags(one, seen, previous, clock, changed, played is not None))
        if seen.status == COUNTS:
            marks += reader.game.flagged(seen, clock)
            states.update((effect.character, effect.after) for effect in one.last.effects)
            # A turn and some attack rolls are not played on the state of whoever has them.
            if by := seen.fields.get("by") or (seen.subject != one.last.subject and seen.subject):
                if by not in states:
                    states[by] = reader.story.state(by, seen.position)
                marks += _of_doer(reader, seen, by, states[by])
            marks += ["hit-after-miss"] if seen.number in after_misses else []
            previous = previous if seen.kind == "note" else one.last
        marks += ["noted"] * bool(notes[seen.number]) + ["disputed"] * (not open_.isdisjoint(own))
        verdict = _verdict(played, now)
        warning = _warning(reader, seen.number, marks, changed, verdict) if marks else ""
        entry = AuditRow(now, played, verdict, changed, marks, notes[seen.number], warning)
        yield Audited(clock, entry, None if one.late else first, seen)


def _of_doer(reader: Reader, seen: Seen, id: int, state: State | None) -> Iterator[str]:
    if seen.kind != ev.Turn.kind:
        if state is None or state.frozen:
            yield "by-dead" if state and state.dead else "by-absent"
    elif state and not reader.redactor.masks(id) and (kind := reader.game.due(state)):
        if evidence.is_skipped(reader, seen, kind):
            yield f"{kind}-skipped"


def _blamed(reader: Reader, told: Versions, played: Seen) -> Iterator[int]:
    """The corrections that changed what its line says, not merely the numbers beneath it."""
    if len(told.causes) == 1:
        yield from told.causes
        return
    gist = _gist(reader, played)
    for cause, step in told.history(reader.story):
        seen = reader.redactor.see(step)
        if gist != (gist := seen and _gist(reader, seen)):
            yield cause


def _warning(
    reader: Reader, number: int, marks: list[str], edits: list[Edit], verdict: str | None
) -> str:
    words = {**FLAGS, **reader.game.flags}
    after = event_numbers(e.number for e in edits if number not in e.events) or "a correction"
    said = [f"{words[flag]} after {after}" if flag == "changed" else words[flag] for flag in marks]
    return capital("; ".join([*said, *filter(None, [verdict])]))


def _gist(reader: Reader, seen: Seen) -> object:
    """What happened and what it did, whatever anyone was called at the time."""
    game = reader.game
    if seen.personal:
        return seen.fields, seen.status, seen.cause, effects.effect(game, seen)
    sums = working(seen, reader.story.rules(seen.position), named=False)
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


def corrections_of(reader: Reader, numbers: Iterable[int]) -> defaultdict[int, list[int]]:
    """For each story event, the corrections of it and of its amendments."""
    found: defaultdict[int, list[int]] = defaultdict(list)
    amended: dict[int, int] = {}
    for number, target, kind in reader.story.links(numbers):
        found[amended.get(target, target)].append(number)
        if kind not in ev.UNDO_REDO:
            amended[number] = target
    return found


def _notes(
    reader: Reader, corrections: dict[int, list[int]], numbers: list[int]
) -> defaultdict[int, list[Line]]:
    """For each story event, the notes about it or about a correction of it."""
    owner = {n: number for number in numbers for n in (number, *corrections.get(number, ()))}
    found: defaultdict[int, list[Line]] = defaultdict(list)
    steps = sorted(reader.story.notes_about(owner), key=lambda step: step.position)
    for seen in reader.seen(step for step in steps if step.position <= reader.at):
        found[owner[seen.fields["about"]]].append(line(reader, seen))
    return found
