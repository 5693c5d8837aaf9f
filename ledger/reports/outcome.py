"""What an operation did to the story, read from the projections before and after it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.errors import StoreError
from ledger.games.state import Change, RollResult, Vitals, changes
from ledger.history import names, positions, times
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, STRANDED, Step
from ledger.reports.describe.consequences import Consequence, consequences
from ledger.reports.queries import disputes
from ledger.reports.reader import Reader
from ledger.reports.redactor import OPEN
from ledger.store.log import Log
from ledger.store.story import periods, roster
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story
from ledger.store.writing.operation import TakenUp

Reach = tuple[str, str]
"""A stretch of the story."""
_ANYWHERE = (positions.START, positions.FOREVER)
_STRANDED = "#{0} is stranded: `show {0}` says why, and `undo {0}` drops it."


class Done(msgspec.Struct, frozen=True, gc=False):
    """An operation, as its own command knows it."""

    numbers: range
    reach: Reach | None = None
    """What it can have changed, if that is known."""
    everyone: bool = False
    """It was given `--all`."""
    warnings: Sequence[str] = ()
    hash: str = ""
    merged: bool = False
    """It took in another copy's events."""
    taken_up: TakenUp | None = None

    @property
    def events(self) -> Sequence[int]:
        """Those that are new here."""
        return self.taken_up.lacked if self.taken_up else self.numbers


class Facts(NamedTuple):
    changes: list[Change]
    stranded: list[int]
    revived: list[int]
    warnings: list[str]
    roll: RollResult | None
    consequences: list[Consequence]
    steps: list[Step]
    """Its own story events, unless they were imported or merged."""
    renumbered: dict[int, int]


class Outcome:
    """What a recording call did. All but `events` is worked out when it is first read."""

    events: list[int] = []
    """The new events' numbers. A dry run has none."""
    repeated = False
    """Its key was used before: nothing was recorded, and this is the first answer."""

    def __init__(self, log: Callable[[], Log], done: Done, stored: bool, repeated: bool) -> None:
        self._log, self._done = log, done
        self.events, self.repeated = list(done.events) if stored else [], repeated

    @cached_property
    def _facts(self) -> Facts:
        log, numbers, hash = self._log(), self._done.numbers, self._done.hash
        if numbers and getattr(log.records(numbers[:1]).get(numbers[0]), "hash", None) != hash:
            raise StoreError("Those events are no longer in the log", "Read `status` instead.")
        return outcome_between(Reader.of(Story(log, numbers.stop - 1)), self._done)

    @property
    def changes(self) -> list[Change]:
        """How each character stands now, against how they stood before the call."""
        return self._facts.changes

    @property
    def stranded(self) -> list[int]:
        """Older events that the rules now refuse."""
        return self._facts.stranded

    @property
    def revived(self) -> list[int]:
        """Stranded events that count again."""
        return self._facts.revived

    @property
    def warnings(self) -> list[str]:
        return self._facts.warnings

    @property
    def roll(self) -> RollResult | None:
        return self._facts.roll

    @property
    def consequences(self) -> list[Consequence]:
        """The turning points of a correction or a late entry."""
        return self._facts.consequences

    @property
    def renumbered(self) -> dict[int, int]:
        """For a merge: from the other copy's numbers to ours."""
        return self._facts.renumbered

    def _told(self) -> dict[str, Any]:
        shown = ("events", "stranded", "revived", "warnings", "roll", "changes", "repeated")
        return {name: getattr(self, name) for name in shown}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outcome) and self._told() == other._told()

    def __repr__(self) -> str:
        return f"Outcome({', '.join(f'{name}={value!r}' for name, value in self._told().items())})"

    def __getstate__(self) -> dict[str, Any]:
        return {"events": self.events, "repeated": self.repeated, "_facts": self._facts}


def outcome_between(reader: Reader, done: Done) -> Facts:
    """The reader's story ends with the operation. All of it is as that reader may see it."""
    numbers, new, shows = done.numbers, reader.story, reader.redactor.shows
    if not numbers:
        return Facts([], [], [], [], None, [], [], {})
    if done.taken_up:
        return _after_taking_up(reader, done.taken_up, done.warnings)
    old, record = Story(new.log, numbers[0] - 1), new.log.record(numbers[0])
    merged = done.merged or record.kind == ev.Merge.kind
    retold = merged or record.kind in ev.CORRECTIONS or record.inserted
    reach = (
        (_ANYWHERE if merged else done.reach or _ANYWHERE)
        if retold
        else (positions.appended(numbers[0]), new.end)
    )
    rows = new.rewritten(*reach, numbers[0])
    was = {row.number: row.status for row in rows if row.known_from < numbers[0]}
    current = [row for row in rows if row.known_until > new.known]
    now = {row.number: row.status for row in current if shows(row.character_id, row.position)}
    since = {
        r.character_id: r.position
        for r in reversed(rows)
        if r.character_id and shows(r.character_id, new.end)
    }
    moves = [
        [reader.moved(story.end, story).sheet(id) for story in (old, new)] for id in sorted(since)
    ]
    steps = (
        []
        if record.source or merged
        else [*new.as_steps(r for r in current if r.number in numbers)]
    )
    warnings = [] if reader.redactor.player and not reader.strict else [*done.warnings]
    if steps:
        warnings += _reminders(reader, steps, done.everyone)
    stranded = sorted(n for n, status in now.items() if status == STRANDED != was.get(n))
    if merged:
        warnings += map(_STRANDED.format, stranded)
    if record.kind == ev.SessionEnd.kind:
        warnings += _left_open(reader.moved(steps[0].position) if steps else reader)
    if steps and record.played != record.recorded and not retold:
        session = periods.backdated(old, positions.LAST)
        if session == (times.day(record.recorded), record.played):
            warnings.append(f"Dated {times.day(record.played)}, like its session.")
    turning: list[Consequence] = []
    if retold:
        told = (_steps(story, rows) for story in (old, new))
        turning = consequences(reader.game, *map(reader.seen, told))
        present = {row.character_id for row in rows if row.kind in ev.PRESENCE} & since.keys()
        warnings += (said for move in moves if (said := _life_and_death(reader, *move)))
        warnings += _rulings(reader, old, since, numbers)
        warnings += () if merged else _namesakes(reader, old, present)
    return Facts(
        [change for move in moves for change in changes(*move)],
        stranded,
        sorted(n for n, status in now.items() if status == COUNTS and was.get(n) == STRANDED),
        warnings,
        next((seen.roll for seen in reader.seen(steps[:1])), None),
        turning,
        steps,
        _renumbered(record, numbers) if merged else {},
    )


def _after_taking_up(reader: Reader, was: TakenUp, warnings: Sequence[str]) -> Facts:
    """The story as it stood is no longer in the log, so the operation has kept its end."""
    old = {id: reader.game.character(id, state, was.rules) for id, state in was.states.items()}
    new = {who.id: who for who in reader.characters(all=True)}
    moves = [(old.get(id), new.get(id)) for id in sorted(old | new)]
    stranded = sorted({*reader.stranded()} - was.stranded)
    lives = filter(None, (_life_and_death(reader, *move) for move in moves))
    revived = (n for n in sorted(was.stranded) if reader.story.step(n).status == COUNTS)
    return Facts(
        [change for move in moves for change in changes(*move)],
        stranded,
        [*revived],
        [*warnings, *map(_STRANDED.format, stranded), *lives],
        None,
        [],
        [],
        {number: number for number in was.lacked},
    )


def _renumbered(first: Record, numbers: range) -> dict[int, int]:
    merge = first.event() if first.kind == ev.Merge.kind else None
    if not isinstance(merge, ev.Merge) or max(first.named(), default=first.number) != numbers[-1]:
        return {number: number for number in numbers}
    return {
        theirs: ours for theirs, ours in enumerate(merge.numbers, merge.fork + 1) if ours in numbers
    }


def _steps(story: Story, rows: list[StepRow]) -> Iterator[Step]:
    """As that story has them. A step's rows that didn't change are not among these."""
    return story.as_steps(row for row in rows if row.known_from <= story.known < row.known_until)


def _reminders(reader: Reader, steps: list[Step], everyone: bool) -> Iterator[str]:
    game, table = reader.game, cache(reader.moved(steps[0].position).characters)
    if everyone and (skipped := game.by_kind[steps[0].event.kind].skipped):
        taken = {step.subject for step in steps}
        for who in (who for who in table() if who.id not in taken):
            why = _peril(reader, who)
            yield f"{who.name} is {why} and {skipped}." if why else f"{who.name} {skipped}."
    said = (
        reminder
        for seen in reader.seen(steps)
        for reminder in game.reminders(seen, lambda: [who for who in table() if not who.dead])
    )
    yield from dict.fromkeys(said)


def _left_open(reader: Reader) -> Iterator[str]:
    if (combat := periods.latest(reader.story, "combat", reader.at)) and combat.is_open:
        yield f"Combat {combat.number} is still open. `combat end` ends it."
    if waiting := disputes.still_open(reader):
        yield disputes.reminder(waiting)


def _peril(reader: Reader, who: Vitals | None) -> str | None:
    return None if who is None else "dead" if who.dead else reader.game.peril(who)


def _life_and_death(reader: Reader, before: Vitals | None, after: Vitals | None) -> str | None:
    if not after or (was := _peril(reader, before)) == (now := _peril(reader, after)):
        return None
    if was is None or now == "dead":
        return f"{after.name} is now {now}."
    return f"{after.name} is no longer {was}{f', but is {now}' if now else ''}."


def _rulings(reader: Reader, old: Story, since: dict[int, str], own: range) -> Iterator[str]:
    """Deaths and overrulings that were decided on a state that is no longer so."""

    def met(step: Step) -> Vitals | None:
        effect = step.effects[0] if step.effects else None
        if not (effect and effect.before and effect.was):
            return None
        return replace(
            reader.game.vitals(0, effect.before, effect.was), name="", npc=False, hidden=False
        )

    for id, position in sorted(since.items()):
        for step in (
            reader.story.rulings(id, position) if reader.redactor.standing(id) == OPEN else ()
        ):
            assert isinstance(step.event, ev.CharacterEvent)
            unsaved = isinstance(step.event, ev.Die) and _peril(reader, met(step))
            if step.number not in own and not unsaved and met(step) != met(old.step(step.number)):
                yield (
                    f"{step.effects[0].after.name}'s {step.event.ruling} at #{step.number} still"
                    f" stands. `undo {step.number}` takes it back."
                )


def _namesakes(reader: Reader, old: Story, ids: set[int]) -> Iterator[str]:
    keys = {names.key(stint.name) for stint in roster.of(reader.story, ids)}
    known = roster.namesakes(old, keys)
    for (one, other), name in roster.namesakes(reader.story, keys).items():
        if (one, other) not in known and all(map(reader.redactor.shows, (one, other))):
            yield (
                f"Two characters are now named {name}: @{one} and @{other}."
                f" `amend {other} --name NAME` tells them apart."
            )
