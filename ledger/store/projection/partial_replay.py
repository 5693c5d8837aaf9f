"""Replaying the story from a correction or an insertion, only as far as it makes a difference."""

from collections.abc import Iterator
from functools import cached_property
from heapq import merge
from itertools import groupby
from operator import itemgetter

from ledger import events as ev
from ledger.games import timers
from ledger.games.state import State
from ledger.history.positions import FOREVER, START, just_before
from ledger.history.steps import COUNTS, UNDONE, Step, play
from ledger.history.table import Table
from ledger.store.db import schema
from ledger.store.projection.pending import Pending
from ledger.store.story import roster
from ledger.store.story.step_rows import StepRow, rows_of
from ledger.store.story.story import Story

_FEW = 30


class PartialReplay:
    """`was` and `now` are the steps that the next event changes, moves or inserts."""

    def __init__(self, pending: Pending, story: Story, was: list[Step], now: list[Step]):
        self.pending, self.story, self.known = pending, story, story.known + 1
        self.revised: dict[str, Step | None] = dict.fromkeys(step.position for step in was)
        """None for a place that is left empty."""
        self._new_places = sorted(s.position for s in now if s.position not in self.revised)
        self.revised.update((step.position, step) for step in now)
        subjects = {step.subject for step in (*was, *now)}  # With 0 for everyone.
        self.start, self.last = min(self.revised), max(self.revised)
        self.cast = None if 0 in subjects or len(subjects) > _FEW else subjects
        self.before = just_before(self.start)
        self.old_rules = self.story.rules(self.before)
        everyone = roster.states(self.story, self.before) if self.cast is None else {}
        self.table = Table(self.old_rules, everyone)
        self._loaded = set(everyone)
        for id in self.cast or ():
            self._load(id)
        self.diverged: dict[int, State | None] = {}
        """Those whose state now differs from the old telling's, with their state in that one."""
        self.renamed: set[int] = set()
        """Those whose name or presence on the table may have changed anywhere."""

    def _load(self, id: int) -> None:
        if id and id not in self._loaded:
            self._loaded.add(id)
            self.table.put(id, self.story.state(id, self.before))

    @cached_property
    def _retired(self) -> list[int]:
        return [stint.id for stint in roster.present(self.story, self.before, retired=True)]

    def run(self) -> str:
        """Returns the last position that it had to look at."""
        position = self.start
        quiet_after = self._last_own_row()
        for position, old in self._old_rows():
            if position in self.revised:
                step = self.revised[position]
            else:
                status = UNDONE if old[0].status == UNDONE else COUNTS
                event = self.story.event_in(old[0])
                step = Step(old[0].number, position, event, old[0].played, status)
            if step:
                if isinstance(step.event, ev.Add):
                    self._loaded.add(step.number)
                self._load(step.subject)
                if isinstance(step.event, ev.Pass) and self.cast is None:
                    for id in self._retired:
                        self._load(id)
            self._compare(old, play(self.table, step) if step else None)
            if position >= self.last and self._settled(position, quiet_after):
                break
        for id in sorted(self.renamed):
            self._restint(id)
        return position

    def _last_own_row(self) -> str:
        if self.cast is None:
            return FOREVER
        own = (
            self.story.rows(self.start, FOREVER, characters=[id], backward=True) for id in self.cast
        )
        return max(next((row.position for row in rows), START) for rows in own)

    def _old_rows(self) -> Iterator[tuple[str, list[StepRow]]]:
        only = None if self.cast is None else [0, *self.cast]
        rows = self.story.rows(self.start, FOREVER, characters=only)
        old = ((position, sorted(group)) for position, group in groupby(rows, itemgetter(0)))
        new: list[tuple[str, list[StepRow]]] = [(position, []) for position in self._new_places]
        yield from merge(old, new, key=itemgetter(0)) if new else old

    def _settled(self, position: str, quiet_after: str) -> bool:
        if self.table.rules != self.old_rules:
            return False
        if not self.diverged:
            return True
        states = filter(None, map(self.table.states.get, self.diverged))
        return position >= quiet_after and all(self._left_alone(s, position) for s in states)

    def _left_alone(self, state: State, position: str) -> bool:
        """Whether nothing later that happens to everyone can reach them."""
        if state.retired:
            return state.dead or all(at <= position for at, _ in self.story.passes[-1:])
        # A house rule may read the dead anew, and a combat's end clears them too.
        no_rules = position >= self.story.rule_changes[-1][0]
        return state.dead and no_rules and not timers.is_in_a_fight(state)

    def _compare(self, old: list[StepRow], step: Step | None) -> None:
        if old and old[0].tag == ev.HouseRule.kind:
            rule = self.story.event_in(old[0])
            assert isinstance(rule, ev.HouseRule)
            self.old_rules = self.old_rules.changed(rule.key, rule.value)
        was = {row.character_id: row for row in old}
        now = {row[1]: StepRow._make(row) for row in rows_of(step, self.known)} if step else {}
        moved = {effect.character: effect for effect in step.effects} if step else {}
        for id in sorted(was.keys() | now.keys()):
            before, after = was.get(id), now.get(id)
            if before and after and before[4:] == after[4:]:
                if id not in self.diverged:
                    continue
            else:
                if before:
                    self.pending.replace_step(before, self.known)
                if after:
                    self.pending.add(schema.steps, [after])
                if (after or was[id]).kind in ev.PRESENCE:
                    self.renamed.add(id)
            # Stored states may be abridged. They then compare unequal, which is safe:
            # the replay just goes on further than it needed to.
            if before and before.effect:
                self.diverged[id] = self.story.effect_in(before.effect).after
            elif id in moved:
                self.diverged.setdefault(id, moved[id].before)
            if id in self.diverged:
                self._load(id)
                if self.diverged[id] == self.table.states.get(id):
                    del self.diverged[id]

    def _restint(self, id: int) -> None:
        story = self.pending.story(self.known)
        steps = story.steps(START, FOREVER, characters=[id], kinds=ev.PRESENCE)
        states = ((step.position, step.effects[0].after) for step in steps if step.effects)
        new = set(roster.stints_of(id, [(at, state.name, state.retired) for at, state in states]))
        old = set(roster.of(story, [id]))
        for stint in old - new:
            self.pending.replace_stint(id, stint.start, self.known)
        for stint in new - old:
            self.pending.add(schema.stints, [roster.row_of(stint, self.known)])
