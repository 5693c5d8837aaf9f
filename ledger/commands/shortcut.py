"""The short way for most calls in a batch: one character by a whole name, and plain fields.

It has what it needs at hand, and reads no words. Whatever it doesn't take goes the long way.
"""

from collections.abc import Callable, Sequence
from types import NoneType
from typing import Any

from ledger import events as ev
from ledger.commands.kinds import options_of
from ledger.commands.values import throw
from ledger.errors import Refused
from ledger.fields import Amount, EventNumber, Someone, declared
from ledger.games import limits
from ledger.games.refusals import Forbidden
from ledger.history.chain import Record
from ledger.store.writing.writer import Writer

Shortcut = Callable[[Sequence[Any], dict[str, Any], str], Record | None]
"""From a call's arguments and author to what it stored. None means that nothing has changed."""


def shortcut(writer: Writer, method: str) -> Shortcut | None:
    """It lasts as long as the writer's open transaction."""
    game, rules, projector = writer.log.game, writer.log.opening_rules, writer.projector
    cls = game.events.get(method)
    if not (cls and issubclass(cls, ev.CharacterEvent) and cls.example):
        return None
    if method in (*ev.PRESENCE, ev.Condition.kind, ev.Counter.kind, ev.Initiative.kind):
        return None
    bare, seated, now = game.number_field(cls), projector.seated, writer.began
    plain = {
        name: seated if type(field) is Someone else field.clean
        for name, field in options_of(cls, bare or "", "against", *cls.extras).items()
        if type(field) is not EventNumber and not field.many
    }

    amounts = [name for name, field in declared(cls).items() if isinstance(field, Amount)]

    def plain_event(args: Sequence[Any], given: dict[str, Any]) -> ev.CharacterEvent | None:
        fields = {bare: args[1]} if bare else {}
        for name, value in given.items():
            if value is None or name not in plain or (value := plain[name](value)) is None:
                return None
            fields[name] = value
        for name in amounts:
            if type(fields.get(name)) not in (int, NoneType):
                return None
        if not (id := seated(args[0])):
            return None
        if game.concentrating and (state := projector.state(id)) and state.conditions:
            return None  # It may end their concentration, and so someone else's condition.
        event = cls(id, **cls.prepare(fields, None, throw))
        limits.check(event, rules)
        return event

    def append(args: Sequence[Any], given: dict[str, Any], author: str) -> Record | None:
        if len(args) != (2 if bare else 1) or args[-1] is None or projector.backdated:
            return None
        try:
            event = plain_event(args, given)
        except (Refused, TypeError):  # The long way says what is wrong with it.
            return None
        if event is None:
            return None
        number = projector.known + 1
        body = ev.encode(event)
        record = Record(number, number, method, cls.stored_version, body, author, now, now)
        try:
            writer.append(record, event)
        except Forbidden:
            return None
        return record

    return append
