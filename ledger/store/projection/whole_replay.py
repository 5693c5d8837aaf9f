"""Every row of the projections from the log alone, in one pass through the story.

The projections hold the story as it was known after each correction. Replaying it once for each
would be slow, so all those stories are played together, and a character has one *version* of their
state for each that differs.

Say event 5 is "Ada takes 9" and event 8 amends it to 6. From event 5 on, Ada has two versions: the
one believed until event 8, and the one believed since. Events 6 and 7 are played on both. Event 9
was recorded after the amendment, so nobody ever saw it played on the first version, which is
dropped there. Versions that become equal, as after a rest, are joined again.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any, TypeVar

from sqlalchemy import Table as SqlTable

from ledger import events as ev
from ledger.games import fold, timers
from ledger.games.house import Rules
from ledger.games.state import State
from ledger.history.layout import Beliefs, Layout, Retold, Tellings
from ledger.history.moment import Moment, matters_to
from ledger.history.positions import appended
from ledger.history.steps import COUNTS, Step, play
from ledger.history.table import Restless, Table
from ledger.progress import Progress, tracked
from ledger.store.db import schema
from ledger.store.log import Log
from ledger.store.projection.pending import BATCH
from ledger.store.projection.stint_rows import Presence
from ledger.store.story.links import links_of
from ledger.store.story.step_rows import StepRow, rows_of, usual_row
from ledger.text import chunks

T = TypeVar("T")
RowBatch = list[tuple[Any, ...]]
_KIND = StepRow._fields.index("kind")


def _since(versions: Beliefs[T], horizon: int) -> Beliefs[T]:
    """Without the versions that were no longer believed at event `horizon`."""
    return {max(known, horizon): value for known, value in versions.items()}


def _together(*several: Beliefs[Any]) -> Iterator[tuple[int, list[Any]]]:
    """Each event at which any of the beliefs changes, with the value of each from there on."""
    values: list[Any] = [None] * len(several)
    for known in sorted(set().union(*several)):
        yield known, (values := [*map(dict.get, several, repeat(known), values)])


def _add(versions: Beliefs[T], known: int, value: T) -> None:
    if not versions or next(reversed(versions.values())) != value:
        versions[known] = value


class WholeReplay:
    def __init__(self, log: Log, layout: Layout) -> None:
        self._log, self._layout = log, layout
        self._table = Table(log.opening_rules, {})
        """The fast path: characters with one version, while the house rules have only one too."""
        self._rules: Beliefs[Rules] = {0: log.opening_rules}
        self._moments: Beliefs[Moment] = {0: Moment()}
        self._others: dict[int, Beliefs[State | None]] = {}
        """Characters with several versions. Each event of theirs is played on every version."""
        self._present: set[int] = set()
        """The ids in `_others` who are on the table in some version."""
        self._restless = Restless()
        self._presence = Presence(log.game)

    def tables(self, progress: Progress | None) -> Iterator[tuple[SqlTable, Iterable[RowBatch]]]:
        """Each with its rows in batches, in the order of its key. Read one before the next."""
        yield schema.steps, self._steps(progress)
        yield schema.stints, chunks(self._presence.rows())
        placeless = (r for r in self._log.late(self._layout.length) if r.kind in ev.PLACELESS)
        yield schema.links, [sorted(chain.from_iterable(map(links_of, placeless)))]
        yield schema.slots, [sorted(self._layout.slots)]
        yield schema.layouts, [[(1, self._log.game.layout)]]

    def _steps(self, progress: Progress | None) -> Iterator[RowBatch]:
        table, decoders, length = self._table, self._log.game.decoders, self._layout.length
        stored = tracked(self._log.stored(length), length, progress)
        for some in chunks(self._layout.in_story_order(stored), BATCH):
            rows: RowBatch = []
            for place in some:
                if isinstance(place, Retold):
                    made = self._retell(*place)
                else:
                    number, kind, version, body, played = place
                    event = decoders[kind, version](body)
                    if row := usual_row(table, number, event, played):
                        rows.append(row)
                        continue
                    made = self._tell(Step(number, appended(number), event, played))
                rows += made
                if made[0][_KIND] in ev.PRESENCE:
                    self._presence.note(made)
            yield rows

    def _tell(self, step: Step) -> RowBatch:
        """An event that no correction has touched."""
        number, event = step.number, step.event
        tellings: Tellings = {number: step}
        if len(self._rules) > 1 or step.subject in self._others or event.kind == "rule":
            return self._retell(number, tellings)
        if matters_to(event):
            self._moments = _since(self._moments, number)
            if len(self._moments) > 1:
                return self._retell(number, tellings)
            self._table.moment = self._moments[number]
        rows = rows_of(play(self._table, step), number)
        if isinstance(event, ev.ClockEvent):
            if self._others and (moved := self._moved(number, tellings)):
                rows = sorted(rows + self._follow(moved, number, tellings))
            self._advance_moments(number, tellings)
        return rows

    def _advance_moments(self, horizon: int, tellings: Tellings) -> None:
        old, self._moments = _since(self._moments, horizon), {}
        for known, (step, moment) in _together(_since(tellings, horizon), old):
            counts = step and step.status == COUNTS
            _add(self._moments, known, moment.after(step.event) if counts else moment)

    def _retell(self, horizon: int, tellings: Tellings) -> RowBatch:
        self._rules = _since(self._rules, horizon)
        ids = {step.subject for step in tellings.values() if step}
        event = next(filter(None, tellings.values())).event
        everyone = isinstance(event, ev.ClockEvent | ev.HouseRule)
        self._set_apart([*self._table.states] if everyone else ids & self._table.states.keys())
        if everyone:
            ids.update(self._present if event.kind == "rule" else self._moved(horizon, tellings))
        rows = self._follow(sorted(ids), horizon, tellings)
        if isinstance(event, ev.ClockEvent):
            self._advance_moments(horizon, tellings)
        if event.kind == "rule":
            old, self._rules = self._rules, {}
            for known, (step, rules) in _together(_since(tellings, horizon), old):
                if step and step.status == COUNTS:
                    rules = rules.changed(step.event.key, step.event.value)
                _add(self._rules, known, rules)
            self._set_apart([*self._table.states])
        self._table.rules = [*self._rules.values()][-1]
        return rows

    def _set_apart(self, ids: Iterable[int]) -> None:
        for id in ids:
            self._keep(id, {0: self._table.states[id]})
            self._table.put(id, None)

    def _keep(self, id: int, states: Beliefs[State | None]) -> None:
        self._others[id] = states
        self._restless.changed.add(id)
        here = any(state and timers.is_within_reach(state) for state in states.values())
        (self._present.add if here else self._present.discard)(id)

    def _moved(self, horizon: int, tellings: Tellings) -> list[int]:
        """Those set apart whom a clock event would move in some version."""
        steps = {
            moment.filled_in(step.event): step.number
            for step in tellings.values()
            if step and isinstance(step.event, ev.ClockEvent)
            for moment in self._moments.values()
        }
        moved = []
        for id in {id for event in steps for id in self._restless.due(event, self._others.keys)}:
            for state in self._others.get(id, {}).values():
                self._restless.watch(id, state, next(iter(steps)))
            if id in self._others and any(
                state and fold.tick(state, id, event, number, rules) != state
                for _, (state, rules) in _together(_since(self._others[id], horizon), self._rules)
                for event, number in steps.items()
            ):
                moved.append(id)
        return sorted(moved)

    def _follow(self, ids: Iterable[int], horizon: int, tellings: Tellings) -> RowBatch:
        """Their rows at one place. With 0, the event's own."""
        rows: RowBatch = []
        tellings, rules = _since(tellings, horizon), _since(self._rules, horizon)
        matters = any(step and matters_to(step.event) for step in tellings.values())
        moments = _since(self._moments, horizon) if matters else {horizon: Moment()}
        for id in ids:
            old, open_ = _since(self._others.pop(id, {}), horizon), None
            states: Beliefs[State | None] = {}
            for known, (step, these, moment, state) in _together(tellings, rules, moments, old):
                row = None
                if step and step.subject in (0, id):
                    table = Table(these, {id: state} if state else {})
                    table.moment = moment
                    row = rows_of(play(table, step), known)[-1]
                    row, state = row if row[1] == id else None, table.states.get(id)
                _add(states, known, state)
                if open_ and not (row and row[4:] == open_[4:]):
                    rows[-1], open_ = (*open_[:3], known, *open_[4:]), None
                if row and not open_:
                    rows.append(open_ := row)
            if len(states) == len(rules) == 1:
                self._table.put(id, states[horizon])
                self._present.discard(id)
            elif id:
                self._keep(id, states)
        return rows
