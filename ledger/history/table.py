"""Everyone's state at one place in the story, moved on an event at a time."""

from collections.abc import Callable, Iterable

from ledger import events as ev
from ledger.games import fold, timers
from ledger.games.house import Rules
from ledger.games.state import AnyEffect, Effect, Reading, State
from ledger.history.moment import Moment

StateChange = tuple[int, State | None, State]
"""A character's id, with their state before and after."""
_ALIKE = (ev.Turn, ev.Round, ev.CombatStart, ev.CombatEnd)


class Restless:
    """Whom a kind of clock event left alone once, it leaves alone until they or the rules change.
    Without this, every round would visit every extra who was never retired."""

    def __init__(self) -> None:
        self.changed: set[int] = set()
        self._waiting: dict[object, set[int]] = {}

    def due(self, event: ev.ClockEvent, everyone: Callable[[], Iterable[int]]) -> list[int]:
        for waiting in self._waiting.values():
            waiting |= self.changed
        self.changed.clear()
        sort = event.kind, timers.ends_combat(event), timers.reaches_everyone(event)
        due = sorted(self._waiting[sort] if sort in self._waiting else everyone())
        # With other fields, one may do what the last didn't. For turns, see `watch`.
        if type(event) in _ALIKE or event.__struct_fields__ == ("note",):
            self._waiting[sort] = set()
        return due

    def watch(self, id: int, state: State | None, event: ev.ClockEvent) -> None:
        """Keeps someone due whom one turn left alone, but another's may not."""
        if state and isinstance(event, ev.Turn) and timers.waits_for_a_turn(state, event):
            self.changed.add(id)


class Table:
    def __init__(self, rules: Rules, states: dict[int, State]) -> None:
        self.rules = rules
        self.states = states
        self.moment = Moment()
        self._readings: dict[int, tuple[State, Reading]] = {}
        """Each one's latest, since what one event leaves is what the next one finds."""
        self._restless = Restless()
        self._here: set[int] | None = None
        """All whom a round can reach, and perhaps some others. A long story has thousands of
        retired characters, with nothing left to count down."""

    def _within_reach(self) -> set[int]:
        ids = self.states if self._here is None else self._here
        self._here = {
            id for id in ids if (state := self.states.get(id)) and timers.is_within_reach(state)
        }
        return self._here

    def _changed(self, id: int) -> None:
        self._restless.changed.add(id)
        if self._here is not None:
            self._here.add(id)

    def put(self, id: int, state: State | None) -> None:
        if state is None:
            self.states.pop(id, None)
            self._readings.pop(id, None)
        else:
            self.states[id] = state
            self._changed(id)

    def act(self, id: int, number: int, event: ev.StoryEvent) -> State:
        """Plays one character's event. Raises Forbidden, with nothing changed."""
        after = self.states[id] = fold.apply(self.states.get(id), event, number, self.rules)
        self._changed(id)
        return after

    def effect(
        self, event: ev.StoryEvent, id: int, before: State | None, after: State, old: Rules
    ) -> AnyEffect:
        """Of a move that was just made. `old` are the rules from before it."""
        game, last = old.game, self._readings.get(id)
        was = last[1] if last and last[0] is before else before and game.read(before, old)
        now = game.read(after, self.rules)
        self._readings[id] = after, now
        if after.retired:
            del self._readings[id]
        effect: AnyEffect = game.effect(event, Effect(id, before, after, was, now))
        return effect

    def play(self, number: int, event: ev.StoryEvent, id: int) -> list[StateChange]:
        """Plays any story event, and says whom it moved. `id` is its subject."""
        event = self.moment.filled_in(event)
        if id:
            return [(id, self.states.get(id), self.act(id, number, event))]
        if isinstance(event, ev.ClockEvent):
            self.moment = self.moment.after(event)
            return self._tick(number, event)
        if isinstance(event, ev.HouseRule):
            old, self.rules = self.rules, self.rules.changed(event.key, event.value)
            self._restless, self._readings, read = Restless(), {}, old.game.read
            here = ((id, self.states[id]) for id in sorted(self._within_reach()))
            return [
                (id, s, s)
                for id, s in here
                if not s.retired and read(s, old) != read(s, self.rules)
            ]
        return []

    def _tick(self, number: int, event: ev.ClockEvent) -> list[StateChange]:
        moves: list[StateChange] = []
        everyone = self.states.keys if type(event) is ev.Pass else self._within_reach
        for id in self._restless.due(event, everyone):
            before = self.states.get(id)
            after = before and fold.tick(before, id, event, number, self.rules)
            self._restless.watch(id, after, event)
            if after is not before and after and after != before:
                self.put(id, after)
                moves.append((id, before, after))
        return moves
