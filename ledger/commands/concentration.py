"""Conditions that last only while someone concentrates.

`condition ogre --is paralyzed --held-by wren` stores who holds it up. The rules see one character
at a time, so they can't free the ogre when Wren falls. Instead, the command that ends her
concentration also records the end of his condition, and one `undo` takes back both.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ledger import events as ev
from ledger.commands.values import prepared
from ledger.errors import Refused
from ledger.games.state import HeldCondition
from ledger.store.writing.operation import Operation

Concentrating = dict[int, list[HeldCondition]]


def begin(op: Operation, event: ev.Condition) -> None:
    """Whoever is to hold a new condition up starts concentrating, if they aren't already."""
    if not (event.condition and (id := event.holder)):
        return
    op.check_seat(id)
    state = op.table_so_far().get(id)
    if state is None or state.dead or not op.game.can_concentrate(state):
        raise Refused(f"{op.name_of(id)} can't concentrate now", "Name someone who can.")
    if not op.game.concentration(state):
        given = {"condition": op.game.concentrating, "secret": event.secret}
        op.record_consequence(op.game.Condition(id, **prepared(op, op.game.Condition, given)))


@contextmanager
def followed(op: Operation) -> Iterator[None]:
    """Around a command: afterwards, it records the end of whatever is no longer held up."""
    before = _concentrating(op)
    yield
    for id, held in _concentrating(op).items():
        if not op.game.can_concentrate(op.table_so_far()[id]):
            _end(op, id, held)
        elif held != before.get(id):  # They have started another.
            _end(op, id, held[:-1])
    if before:
        _release(op, before, _concentrating(op))


def _concentrating(op: Operation) -> Concentrating:
    table = op.table_so_far() if op.game.concentrating else {}
    held = ((id, op.game.concentration(state)) for id, state in table.items() if state.conditions)
    return {id: conditions for id, conditions in held if conditions}


def _release(op: Operation, before: Concentrating, after: Concentrating) -> None:
    going_on = {condition.event for held in after.values() for condition in held}
    lost = {id for id, held in before.items() if held[-1].event not in going_on}
    for id, state in [*op.table_so_far().items()] if lost else ():
        for condition in (held for held in state.conditions if held.event < op.first):
            event = op.story().step(condition.event).event
            if isinstance(event, ev.Condition) and event.holder in lost:
                # The audit checks this cause, so it is given only if they now hold nothing.
                cause = {} if event.holder in after else {"held_by": event.holder}
                _end(op, id, [condition], **cause)


def _end(op: Operation, id: int, conditions: list[HeldCondition], **cause: Any) -> None:
    for condition in conditions:
        event = op.game.Condition(id, off=condition.name, secret=condition.secret, **cause)
        if not op.obstacle(event, op.table_so_far().get(id)):
            op.record_consequence(event)
