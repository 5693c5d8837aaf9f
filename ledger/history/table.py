"""Everyone's state at one place in the story, moved on an event at a time."""

from ledger import events as ev
from ledger.games import fold
from ledger.games.house import Rules
from ledger.games.state import State

Move = tuple[int, State | None, State]
"""A character's id, with their state before and after."""


class Table:
    def __init__(self, rules: Rules, states: dict[int, State]) -> None:
        self.rules = rules
        self.states = states
        # Whom a kind of clock event left alone once, it leaves alone until they or the rules
        # change. Without this, every round would visit every extra who was never retired.
        self._changed: set[int] = set()
        self._restless: dict[type[ev.ClockEvent], set[int]] = {}

    def put(self, id: int, state: State | None) -> None:
        if state is None:
            self.states.pop(id, None)
        else:
            self.states[id] = state
            self._changed.add(id)

    def act(self, id: int, number: int, event: ev.StoryEvent) -> State:
        """Plays one character's event. Raises Forbidden, with nothing changed."""
        state = self.states[id] = fold.apply(self.states.get(id), event, number, self.rules)
        self._changed.add(id)
        return state

    def play(self, number: int, event: ev.StoryEvent) -> list[Move]:
        """Plays any story event, and says whom it moved."""
        if (id := ev.subject(number, event)) and type(event) is not ev.Turn:
            return [(id, self.states.get(id), self.act(id, number, event))]
        if isinstance(event, ev.ClockEvent):
            return self._tick(number, event)
        if isinstance(event, ev.HouseRule):
            old, self.rules = self.rules, self.rules.changed(event.key, event.value)
            self._restless.clear()
            read = old.game.read
            return [
                (id, state, state)
                for id, state in sorted(self.states.items())
                if not state.retired and read(state, old) != read(state, self.rules)
            ]
        return []

    def _tick(self, number: int, event: ev.ClockEvent) -> list[Move]:
        for waiting in self._restless.values():
            waiting |= self._changed
        self._changed.clear()
        moves: list[Move] = []
        for id in sorted(self._restless.get(type(event), self.states)):
            before = self.states.get(id)
            if before and (after := fold.tick(before, event, number, self.rules)) != before:
                self.put(id, after)
                moves.append((id, before, after))
        self._restless[type(event)] = set()
        return moves
