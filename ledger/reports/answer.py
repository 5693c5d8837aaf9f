"""What an operation did to the story, read from the projections before and after it."""

from collections.abc import Iterable, Iterator

import msgspec

from ledger import events as ev
from ledger.advice import Caution
from ledger.dice import Range
from ledger.games.state import Change, RollResult, changes
from ledger.history import positions, times
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, STRANDED, Step
from ledger.reports import cautions
from ledger.reports.describe.consequences import Consequence, consequences
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import Line, aside, brief_lines, line
from ledger.reports.reader import Reader
from ledger.reports.redactor import Redactor
from ledger.store.story import periods
from ledger.store.story.story import Story
from ledger.store.writing.operation import Done, TakenUp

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

    def warn(self, some: Iterable[str | Caution | None]) -> None:
        for one in filter(None, some):
            self.warnings.append(str(one))
            self.cautions.append(Caution(one) if isinstance(one, str) else one)


def answer(reader: Reader, done: Done) -> Answer:
    """As that reader may see it. For a dry run, call it before the transaction is rolled back."""
    log, numbers, player = reader.story.log, done.numbers, reader.redactor.player
    old, new = Story(log, numbers.start - 1), Story(log, numbers.stop - 1)
    if done.dry_run and player:
        redactor = Redactor(reader.story, player=True, own=reader.redactor.own, stored=old)
        reader = Reader(reader.viewpoint, redactor, strict=reader.strict)
    reader = reader.moved(new.end, new)
    events = [*filter(reader.redactor.shows_event, done.events)]
    said = Answer(events, reader.game.name, repeated=done.repeated, dry_run=done.dry_run)
    said.renumbered = {} if done.merged else None
    # The command's own warnings and dice know the GM's secrets, unless a player gave it.
    own = reader.strict or not player
    said.warn(done.warnings if own else ())
    if done.dry_run and (done.ranges or done.blind):
        said.previewed, said.ranges = False, [*dict.fromkeys(done.ranges if own else ())]
        return said
    if done.taken_up:
        _compare_with_replaced(said, reader, done.taken_up)
    elif numbers:
        record = log.record(numbers[0])
        steps = _compare(said, reader, old, record, done)
        _tell(said, reader, old, record, steps)
    said.knock_on = [*_lines(reader, (*said.stranded, *said.revived)[:_MOST_RETOLD])]
    return said


def _compare(said: Answer, reader: Reader, old: Story, first: Record, done: Done) -> list[Step]:
    """Fills in what changed. Returns its own story events, unless imported or merged."""
    numbers, new, shows = done.numbers, reader.story, reader.redactor.shows
    merged = done.merged or first.kind == ev.Merge.kind
    retold = merged or first.kind in ev.CORRECTIONS or first.inserted
    reach = (
        (None if merged else done.reach) if retold else (positions.appended(numbers[0]), new.end)
    )
    rows = new.rewritten(*(reach or (positions.START, positions.FOREVER)), numbers[0])
    current = [row for row in rows if row.known_until > new.known]
    was = {row.number: row.status for row in rows if row.known_from < numbers[0]}
    now = {row.number: row.status for row in current if shows(row.character_id, row.position)}
    now = {n: now[n] for n in now if STRANDED in (now[n], was.get(n)) and reader.redactor.sees(n)}
    said.stranded = sorted(n for n, status in now.items() if status == STRANDED != was.get(n))
    said.revived = sorted(n for n in now if (was.get(n), now[n]) == (STRANDED, COUNTS))
    # For each character, the first place at which they changed.
    since = {r.character_id: r.position for r in reversed(rows) if r.character_id}
    since = {id: position for id, position in sorted(since.items()) if shows(id, new.end)}
    before, after = reader.moved(old.end, old).sheets(since), reader.sheets(since)
    moves = [(before.get(id), after.get(id)) for id in since]
    said.changes = [change for move in moves for change in changes(*move)]
    own = () if first.source or merged else (row for row in current if row.number in numbers)
    if steps := [*new.as_steps(own)]:
        said.roll = next((seen.roll for seen in reader.seen(steps[:1])), None)
        said.warn(cautions.reminders(reader, steps, done.everyone))
    if merged:
        said.renumbered, said.retold = _renumbered(first, numbers) if done.merged else None, True
        said.warn(map(cautions.stranded, said.stranded))
    if steps and first.kind in (ev.CombatStart.kind, ev.CombatEnd.kind) and not retold:
        ends = first.kind == ev.CombatEnd.kind or periods.in_combat(old, old.end)
        said.warn(cautions.lasting(reader) if ends else ())
    if first.kind == ev.SessionEnd.kind:
        said.warn(cautions.left_open(reader.moved(steps[0].position) if steps else reader))
    if retold:
        # Each story's own rows, among those that changed.
        told = (
            s.as_steps([r for r in rows if r.known_from <= s.known < r.known_until])
            for s in (old, new)
        )
        said.consequences = consequences(reader, *map(reader.seen, told))
        present = {row.character_id for row in rows if row.kind in ev.PRESENCE} & since.keys()
        said.warn(cautions.life_and_death(reader, *move) for move in moves)
        said.warn(cautions.hits_after_misses(reader, old, rows))
        said.warn(cautions.rulings(reader, old, since, numbers))
        said.warn(() if merged else cautions.namesakes(reader, old, present))
    elif steps and first.played != first.recorded:
        if periods.backdated(old, positions.LAST) == (times.day(first.recorded), first.played):
            said.warn([f"Dated {times.day(first.played)}, like its session."])
    return steps


def _compare_with_replaced(said: Answer, reader: Reader, was: TakenUp) -> None:
    """The story as it stood is no longer in the log, so the operation has kept its end."""
    old = {id: reader.game.character(id, state, was.rules) for id, state in was.states.items()}
    new = {who.id: who for who in reader.characters(all=True)}
    moves = [(old.get(id), new.get(id)) for id in sorted(old | new)]
    said.changes = [change for move in moves for change in changes(*move)]
    said.stranded = sorted({*reader.stranded()} - was.stranded)
    said.revived = [n for n in sorted(was.stranded) if reader.story.step(n).status == COUNTS]
    said.renumbered, said.retold = {number: number for number in was.lacked}, True
    said.warn(map(cautions.stranded, said.stranded))
    said.warn(cautions.life_and_death(reader, *move) for move in moves)


def _renumbered(first: Record, numbers: range) -> dict[int, int]:
    merge = first.event() if first.kind == ev.Merge.kind else None
    if not isinstance(merge, ev.Merge) or max(first.named(), default=first.number) != numbers[-1]:
        return {number: number for number in numbers}
    pairs = enumerate(merge.numbers, merge.fork + merge.skipped + 1)
    return {theirs: ours for theirs, ours in pairs if ours in numbers}


def _tell(said: Answer, reader: Reader, old: Story, first: Record, steps: list[Step]) -> None:
    """Fills in what was recorded, in words."""
    if said.retold:  # A merge's events are too many to tell.
        said.correction = Edits(reader).get(first.number) if first.kind == ev.Merge.kind else None
        return
    if first.kind in ev.CORRECTIONS:
        said.correction, earlier = Edits(reader).get(first.number), reader.moved(old.end, old)
        own = reader.story.since(first.number)
        said.lines = [*filter(None, (aside(reader, r) for r in own if r.kind in ev.ASIDES))]
        targets = [n for r in own if r.kind in ev.CORRECTIONS for n in r.named()[:_MOST_RETOLD]]
        named = reader.story.concerned(targets).values()
        for number in sorted(r.number for r in named if r.kind not in ev.PLACELESS)[:_MOST_RETOLD]:
            both = zip(_lines(earlier, [number]), _lines(reader, [number]), strict=False)
            said.revisions += (Revision(*pair) for pair in both)
    elif first.kind in ev.ASIDES:
        said.lines = [*filter(None, [aside(reader, first)])]
    else:
        said.lines = brief_lines(reader, [*reader.seen(steps)])
    said.retold = bool((first.inserted and said.lines) or said.revisions or said.correction)


def _lines(reader: Reader, numbers: Iterable[int]) -> Iterator[Line]:
    return (line(reader, seen) for seen in reader.seen(map(reader.story.step, numbers)))
