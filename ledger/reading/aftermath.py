"""What one command did to the story, read from the projections before and after it."""

from collections.abc import Collection, Iterator, Sequence

from ledger import events as ev
from ledger.advice import Caution
from ledger.dice import Range
from ledger.games.seen import Seen
from ledger.games.state import Vitals
from ledger.history import names, positions, times
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, STRANDED
from ledger.reading.reader import Reader
from ledger.reading.screen import Screen
from ledger.store.story import periods, roster
from ledger.store.story.step_rows import StepRow
from ledger.store.writing.operation import Done as Done
from ledger.store.writing.operation import TakenUp

_MOST_TRACED = 30


class Aftermath:
    """Everything in it is fit for the reader's audience."""

    def __init__(self, reader: Reader, done: Done) -> None:
        """For a dry run, make it before the transaction is rolled back."""
        screen, numbers = reader._screen, done.numbers
        if done.dry_run and screen.hides:
            stored = reader.as_known_at(numbers.start - 1)._story
            reader = Reader(reader._story, screen := Screen(reader._story, screen.audience, stored))
        self.before = reader.as_known_at(numbers.start - 1)
        self.after = reader.as_known_at(numbers.stop - 1)
        self.numbers, self.dry_run, self.repeated = numbers, done.dry_run, done.repeated
        self.everyone, self.for_players = done.everyone, screen.hides
        self.events = [*filter(screen.shows_event, done.events)]
        # The command's own warnings and dice know the GM's secrets, unless a player gave it.
        is_own = screen.audience.is_gm or done.by_player
        self.warnings: Sequence[str | Caution] = done.warnings if is_own else ()
        self.previewed = not (done.dry_run and (done.ranges or done.blind))
        self.ranges: Sequence[Range] = done.ranges if is_own and not self.previewed else ()
        self.renumbered: dict[int, int] | None = {} if done.merged else None
        self.merged = self.changes_the_past = False
        self.moves: list[tuple[Vitals | None, Vitals | None]] = []
        """Each character whom it may have changed, as they stood before and as they stand now."""
        self.changed_from: dict[int, str] = {}
        """For each of those, the first place at which they may have changed."""
        self.stranded: list[int] = []
        self.revived: list[int] = []
        self.own: list[Seen] = []
        """Its story events, unless they were imported or merged."""
        self.backdated_to: str | None = None
        self._rows: list[StepRow] = []
        if self.previewed and done.taken_up:
            self._compare_with_replaced(done.taken_up)
        elif self.previewed and numbers:
            self._compare(reader._story.log.record(numbers[0]), done)

    def _compare(self, first: Record, done: Done) -> None:
        numbers, story, screen = done.numbers, self.after._story, self.after._screen
        self.merged = done.merged or first.kind == ev.Merge.kind
        self.changes_the_past = self.merged or first.kind in ev.CORRECTIONS or first.inserted
        rows = self._rows = story.rewritten(*self._reach(first, done), numbers[0])
        current = [row for row in rows if row.known_until > story.known]
        was = {row.number: row.status for row in rows if row.known_from < numbers[0]}
        for row in current:
            if STRANDED in (row.status, was.get(row.number)) and row.status != was.get(row.number):
                if screen.shows(row.character_id, row.position) and screen.sees(row.number):
                    self.stranded += [row.number] if row.status == STRANDED else []
                    self.revived += [row.number] if row.status == COUNTS else []
        self.stranded, self.revived = sorted({*self.stranded}), sorted({*self.revived})
        first_changes = {
            row.character_id: row.position for row in reversed(rows) if row.character_id
        }
        sheets_now = self.after.sheets(first_changes)
        self.changed_from = {
            id: at for id, at in sorted(first_changes.items()) if self.after.shows(id)
        }
        sheets_before = self.before.sheets(self.changed_from)
        self.moves = [(sheets_before.get(id), sheets_now.get(id)) for id in self.changed_from]
        if not (first.source or self.merged):
            self.own = [
                *self.after._seen(story.as_steps(r for r in current if r.number in numbers))
            ]
        if done.merged:
            self.renumbered = _renumbered(first, numbers)
        if self.own and not self.changes_the_past and first.played != first.recorded:
            session = periods.backdated(self.before._story, positions.LAST)
            if session == (times.day(first.recorded), first.played):
                self.backdated_to = times.day(first.played)

    def _reach(self, first: Record, done: Done) -> tuple[str, str]:
        """The stretch of the story that it can have changed."""
        story, everywhere = self.after._story, (positions.START, positions.FOREVER)
        if not self.changes_the_past:
            return positions.appended(first.number), story.end
        if done.reach and not self.merged:
            return done.reach
        is_small = len(done.numbers) + len(first.named()) <= _MOST_TRACED
        if self.merged or first.kind == ev.Unite.kind or not is_small:
            return everywhere
        named = story.concerned(done.numbers)
        return min(at for number in named for at in story.slots(number).values()), positions.FOREVER

    def _compare_with_replaced(self, was: TakenUp) -> None:
        """The story as it stood is no longer in the log, so the operation has kept its end."""
        after, screen = self.after, self.after._screen
        self.merged = self.changes_the_past = True
        self.renumbered = {number: number for number in was.lacked if screen.shows_event(number)}
        if screen.hides:
            return
        old = {id: after.game.character(id, state, was.rules) for id, state in was.states.items()}
        new = {who.id: who for who in after.characters(all=True)}
        self.moves = [(old.get(id), new.get(id)) for id in sorted(old | new)]
        self.stranded = sorted({*after.stranded()} - was.stranded)
        self.revived = [n for n in sorted(was.stranded) if after._story.step(n).status == COUNTS]

    def rewritten(self, reader: Reader) -> Iterator[Seen]:
        """The events whose outcome it may have changed, as `before` or `after` has them."""
        rows = [row for row in self._rows if row.known_from <= reader.known < row.known_until]
        return reader._seen(reader._story.as_steps(rows))

    def places_of(self, kinds: Collection[str]) -> list[str]:
        """Of the events of these kinds whose outcome it may have changed, in story order."""
        rows = (row for row in self._rows if row.kind in kinds)
        return [row.position for row in rows if self.after.shows(row.character_id, row.position)]

    def new_namesakes(self) -> dict[tuple[int, int], str]:
        """Each two characters whom it has left on the table together under one name."""
        ids = {row.character_id for row in self._rows if row.kind in ev.PRESENCE}
        story, shows = self.after._story, self.after._screen.shows
        keys = {names.key(stint.name) for stint in roster.of(story, filter(shows, ids))}
        earlier = roster.namesakes(self.before._story, keys)
        pairs = roster.namesakes(story, keys).items()
        return {two: name for two, name in pairs if two not in earlier and all(map(shows, two))}


def _renumbered(first: Record, numbers: range) -> dict[int, int]:
    merge = first.event() if first.kind == ev.Merge.kind else None
    if not isinstance(merge, ev.Merge) or max(first.named(), default=first.number) != numbers[-1]:
        return {number: number for number in numbers}
    pairs = enumerate(merge.numbers, merge.fork + merge.skipped + 1)
    return {theirs: ours for theirs, ours in pairs if ours in numbers}


def of(reader: Reader, first: int, last: int | None = None) -> Aftermath:
    """Of events that were recorded earlier."""
    return Aftermath(reader, Done(range(first, (last or first) + 1)))


def is_in_the_log(reader: Reader, done: Done) -> bool:
    """A restore or a two-way merge may have replaced its events."""
    records = reader._story.log.records(done.numbers[:1])
    return all(n in records and records[n].hash == done.hash for n in done.numbers[:1])
