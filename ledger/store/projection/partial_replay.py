"""Replaying the story from a correction or an insertion, only as far as it makes a difference."""

from collections.abc import Iterator
from functools import cached_property
from heapq import merge
from itertools import groupby
from operator import itemgetter

from ledger import events as ev
from ledger.games import timers
from ledger.games.state import State
from ledger.history import moment
from ledger.history.positions import FOREVER, START, just_before
from ledger.history.steps import COUNTS, UNDONE, Step, play
from ledger.history.table import Table
from ledger.store.db import schema
from ledger.store.projection.pending import Pending
from ledger.store.story import absentees, periods, roster, turns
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
        if any(step.event.kind in turns.TURN_ENDS for step in (*was, *now)):
            self.last = self._last_to_depend_on_the_clock(was + now)
        self._knows_moment = False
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

    def _last_to_depend_on_the_clock(self, revised: list[Step]) -> str:
        """A changed turn bears on the conditions given in the rest of its round, and a changed
        start or end of a combat on the next one."""
        story, edges = self.story, (ev.CombatStart.kind, ev.CombatEnd.kind)
        round_end = turns.following(story, turns.RESETS, self.last) or story.end
        condition = story.nth(ev.Condition.kind, -1, self.last, round_end)
        if any(step.event.kind in edges for step in revised):
            next_edge = turns.following(story, edges, self.last)
        else:
            next_edge = None
        return max(next_edge or self.last, condition.position if condition else self.last)

    def _load(self, id: int) -> None:
        if id and id not in self._loaded:
            self._loaded.add(id)
            self.table.put(id, self.story.state(id, self.before))

    @cached_property
    def _retired(self) -> list[int]:
        return [stint.id for stint in roster.present(self.story, self.before, retired=True)]

    @cached_property
    def _absentees(self) -> list[int]:
        return [*absentees.at(self.story, self.before)]

    def _prepare_table(self, step: Step) -> None:
        """Looks up whatever this step is the first to need."""
        if isinstance(step.event, ev.Add):
            self._loaded.add(step.number)
        self._load(step.subject)
        if self.cast is None and isinstance(step.event, ev.Timing):
            for id in self._retired if isinstance(step.event, ev.Pass) else self._absentees:
                self._load(id)
        if not self._knows_moment and moment.matters_to(step.event):
            retold = self.pending.story(self.known)
            self.table.moment = periods.moment(retold, just_before(step.position))
            self._knows_moment = True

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
                self._prepare_table(step)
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
        if timers.is_in_a_fight(state):
            return False
        if state.retired:
            return state.dead or all(at <= position for at, _ in self.story.passes[-1:])
        # A house rule may read the dead anew.
        return state.dead and position >= self.story.rule_changes[-1][0]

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
