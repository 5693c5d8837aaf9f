"""Keeps the projections up with the log, one event at a time."""

from collections import defaultdict
from collections.abc import Set
from functools import cached_property

from ledger import events as ev
from ledger.games import fold, timers
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import State
from ledger.history import moment, names, positions
from ledger.history.chain import Record
from ledger.history.corrections import Corrections, landing
from ledger.history.steps import Step, play
from ledger.history.table import Table
from ledger.store.db import schema
from ledger.store.log import Log
from ledger.store.projection.partial_replay import PartialReplay
from ledger.store.projection.pending import Pending
from ledger.store.story import absentees, periods, roster, slots
from ledger.store.story.links import links_of
from ledger.store.story.step_rows import rows_of, usual_row
from ledger.store.story.story import Story

_NOBODY = frozenset[int]()


class Projector:
    def __init__(self, log: Log, known: int) -> None:
        self.log, self.known = log, known
        self.pending = Pending(log)
        self.reach: tuple[str, str] | None = None
        """The stretch of the story that was retold since this was last cleared."""
        self._table: Table | None = None
        self._absentees: dict[int, State] | None = None
        self._named: defaultdict[str, set[int]] = defaultdict(set)
        self._corrections: Corrections | None = None
        self._corrected: set[int] = set()
        """The story events whose corrections are all in `_corrections`."""
        self._rule_changes: list[tuple[str, Rules]] | None = None

    def story(self) -> Story:
        story = self.pending.story(self.known)
        self._rule_changes = story.rule_changes = self._rule_changes or story.rule_changes
        if self._corrections:
            story.masked = self._corrections.masked
        return story

    @cached_property
    def backdated(self) -> tuple[str, str] | None:
        return periods.backdated(self.story(), positions.LAST)

    @property
    def table(self) -> Table:
        """Those on the table at the end of the story. The retired are looked up when needed."""
        if self._table is None:
            self._table = Table(self.log.opening_rules, {})
            self._named.clear()
            self._absentees = None
            if self.known:
                story = self.story()
                self._table.rules = story.rules(story.end)
                for id, state in roster.states(story, story.end).items():
                    self._seat(id, None, state)
        return self._table

    def named(self, name: str) -> Set[int]:
        """Those on the table now with this whole name."""
        self._table = self._table or self.table  # Loading it fills in the names.
        return self._named.get(names.key(name), _NOBODY)

    def seated(self, who: object) -> int | None:
        """Whom an id or a whole name means among those on the table now, with no query."""
        if type(who) is str and who[-1:] != "*" and len(ids := self.named(who)) == 1:
            (id,) = ids
            return id
        return who if type(who) is int and who in self.table.states else None

    def state(self, id: int) -> State | None:
        return self.table.states.get(id) or self.story().state(id, positions.FOREVER)

    def _seat(self, id: int, before: State | None, state: State | None) -> None:
        if before:
            self._named[names.key(before.name)].discard(id)
        self.table.put(id, state if state and not state.retired else None)
        if state and not state.retired:
            self._named[names.key(state.name)].add(id)
        if self._absentees is not None:
            self._absentees.pop(id, None)
            if state and absentees.is_one(state):
                self._absentees[id] = state

    def project(self, record: Record, event: ev.Event, new: bool) -> None:
        """If a story event is `new`, raises Forbidden rather than strand it."""
        if record.kind in ev.PLACELESS:
            self.pending.add(schema.links, links_of(record))
            if record.kind in ev.CORRECTIONS:
                self._correct(record.number, event)
        elif record.placed_before or record.placed_after:
            self._insert(record, event, new)  # type: ignore[arg-type]
        elif row := usual_row(
            self._table or self.table,
            record.number,
            event,
            record.played,
            record.body if new else "",
        ):
            self.pending.add(schema.steps, (row,))
        else:
            self._append(record, event, new)  # type: ignore[arg-type]
        self.known = record.number

    def _append(self, record: Record, event: ev.StoryEvent, new: bool) -> None:
        table, number, kind = self.table, record.number, event.kind
        step = Step(number, positions.appended(number), event, record.played)
        id = step.subject
        away = id and id != number and id not in table.states
        if away:
            table.put(id, self.state(id))
        before = table.states.get(id)
        retired = self._retired_in_reach(event)
        for absentee, state in retired.items():
            table.put(absentee, state)
        if moment.matters_to(event):
            table.moment = periods.moment(self.story(), positions.LAST)
        step = play(table, step)
        for absentee in retired:
            self._seat(absentee, None, table.states[absentee])
        if away or kind in ev.PRESENCE:
            after = table.states.get(id)
            self._seat(id, before, after)
            if after and step.effects and kind in ev.PRESENCE:
                if before:
                    self.pending.stop_stint(id, step.position)
                stint = (id, after.name, after.retired, step.position, positions.FOREVER)
                self.pending.add(schema.stints, [roster.row_of(roster.Stint(*stint), number)])
        elif type(event) is ev.HouseRule and self._rule_changes:
            self._rule_changes.append((step.position, table.rules))
        elif isinstance(event, ev.Init):
            self.pending.add(schema.layouts, [(number, self.log.game.layout)])
        elif isinstance(event, ev.SessionStart | ev.SessionEnd):
            vars(self).pop("backdated", None)
        if type(event) is ev.HouseRule:
            self._absentees = None  # `keep-initiative` bears on who they are.
        if step.cause and new:
            raise Forbidden(step.cause)
        self.pending.add(schema.steps, rows_of(step, number))

    def _retired_in_reach(self, event: ev.StoryEvent) -> dict[int, State]:
        if isinstance(event, ev.Pass):
            return roster.states(story := self.story(), story.end, retired=True)
        if not timers.reaches_everyone(event):
            return {}
        if self._absentees is None:
            self._absentees = absentees.at(story := self.story(), story.end)
        return dict(self._absentees)

    def _insert(self, record: Record, event: ev.StoryEvent, new: bool) -> None:
        number, story = record.number, self.story()
        position = positions.between(*slots.gap(story, record.placed_before, record.placed_after))
        step = Step(number, position, event, record.played)
        replay = PartialReplay(self.pending, story, [], [step])
        if new and step.subject:
            table = replay.table
            fold.apply(table.states.get(step.subject), event, number, table.rules)
        self.pending.add(schema.slots, [(number, number, number, position)])
        self._retell(replay)

    def _correct(self, number: int, event: ev.Event) -> None:
        story = self.story()
        concerned = story.concerned(ev.targets(event))
        originals = [r for r in concerned.values() if r.kind not in ev.PLACELESS]
        corrections = self._corrections = self._corrections or Corrections(story.masked)
        story.corrections({r.number for r in originals} - self._corrected, corrections)
        self._corrected.update(r.number for r in originals)
        made = self._place(story, number, event)

        def told(original: Record) -> Step:
            n = original.number
            if (by := corrections.placing(n)) == number:
                position = made[n]
            else:
                position = (
                    story.slots(n)[by] if original.inserted or by != n else positions.appended(n)
                )
            return corrections.step(original, self.log.event(original), position)

        before = [*map(told, originals)]
        if any(r.kind == ev.Merge.kind for r in concerned.values()):
            # What counts as a correction has itself changed.
            corrections = self.pending.story(number).corrections(r.number for r in originals)
            self._corrections, self._corrected = None, set()
        else:
            corrections.add(number, event)
        if originals:
            self._retell(PartialReplay(self.pending, story, before, [*map(told, originals)]))

    def _place(self, story: Story, by: int, event: ev.Event) -> dict[int, str]:
        """Makes the slots of a move."""
        events, before, after = landing(event)
        places = positions.spread(*slots.gap(story, before, after), len(events)) if events else []
        made = dict(zip(events, places, strict=True))
        for number, position in made.items():
            if story.slots(number) == {number: (first := positions.appended(number))}:
                self.pending.add(schema.slots, [(number, number, by, first)])
            self.pending.add(schema.slots, [(number, by, by, position)])
        return made

    def _retell(self, replay: PartialReplay) -> None:
        reach = (replay.start, replay.run(), *(self.reach or ()))
        self.reach = min(reach), max(reach)
        vars(self).pop("backdated", None)
        self._absentees = None
        if any(isinstance(step.event, ev.HouseRule) for step in replay.revised.values() if step):
            self._rule_changes = None
        if replay.table.rules != replay.old_rules:
            self._table = None
        elif self._table is not None:
            for id in replay.diverged:
                self._seat(id, self._table.states.get(id), replay.table.states.get(id))
