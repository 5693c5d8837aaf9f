"""From what a command was given to the fields that are stored: ids, one spelling, dice rolled."""

import random
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

from ledger import dice
from ledger import events as ev
from ledger.errors import UsageError
from ledger.fields import LAST, Among, EventNumber, Field, Someone, declared
from ledger.store.story import name_parsing
from ledger.store.story.name_resolver import NameResolver
from ledger.store.writing.operation import Operation


def throw(count: int, sides: int) -> tuple[int, ...]:
    return tuple(random.SystemRandom().choices(range(1, sides + 1), k=count))


def flat(given: Iterable[Any]) -> list[Any]:
    """Lists and single arguments alike."""
    return [one for some in given for one in (some if isinstance(some, list | tuple) else [some])]


def _roll(op: Operation, ends: dice.Range) -> tuple[int, ...]:
    op.ranges = [*op.ranges, ends]
    return dice.roll(ends.formula, throw)


def put(op: Operation, found: dict[str, Any], name: str, field: Field, value: Any) -> None:
    """Adds one value that names nobody to the fields that are `found` so far."""
    if type(field) is EventNumber and value == LAST:
        value = op.event(value).number
    new = field.rolled(name, field.clean(value), partial(_roll, op))
    if "thrown" in new.keys() & found.keys():
        raise UsageError("Only one number can be a sum or dice", "Give the other as it stands.")
    found |= new


def among(resolver: NameResolver, value: Any) -> list[int]:
    return name_parsing.everyone(resolver, flat([value]))


def fields_from(op: Operation, cls: type[ev.Event], given: Mapping[str, Any]) -> dict[str, Any]:
    own, found = declared(cls), dict[str, Any]()
    for name, value in given.items():
        field = own.get(name) or cls.extras[name]
        if isinstance(field, Among):
            found[name] = among(op.resolver, value)
        elif isinstance(field, Someone):
            found[name] = op.one(value)
        else:
            put(op, found, name, field, value)
            if name not in own:
                op.game.require(field.book, field.option(name))
                field.check(f"The {field.title(name).lower()}", found[name])
    return found


def singled_out(
    op: Operation, cls: type[ev.Event], found: dict[str, Any], targets: Collection[int]
) -> dict[str, list[int]]:
    """Takes each `Among` out of the fields. Gives whom it names, by the switch that it sets."""
    switches = {}
    for name, field in cls.extras.items():
        if isinstance(field, Among) and name in found:
            ids = switches[field.sets] = found.pop(name)
            for id in (id for id in ids if id not in targets):
                raise UsageError(
                    f"{op.name_of(id)} is named by {field.option(name)}, but is not a target",
                    "Name them among the targets too.",
                )
    return switches
