"""From what a command was given to the fields that are stored: ids, one spelling, dice rolled."""

import random
from collections.abc import Collection, Iterable, Mapping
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
    return [item for some in given for item in (some if isinstance(some, list | tuple) else [some])]


def prepared(
    op: Operation, cls: type[ev.Event], fields: dict[str, Any], old: ev.Event | None = None
) -> dict[str, Any]:
    """What the kind's own `prepare` makes of the fields. A dry run hides any dice that it rolls."""

    def throw_unseen(count: int, sides: int) -> tuple[int, ...]:
        op.blind = True
        return throw(count, sides)

    return cls.prepare(dict(fields), old, throw_unseen)


def clean(op: Operation, field: Field, value: Any) -> Any:
    """One value that names nobody, in its one spelling. Sums and dice are not yet worked out."""
    if type(field) is EventNumber and value == LAST:
        value = op.event(value).number
    return field.clean(value)


def rolled(op: Operation, cls: type[ev.Event], given: Mapping[str, Any]) -> dict[str, Any]:
    """With a total in place of each sum or roll. A None, which removes a field, stays."""

    def roll(asked: dice.ToRoll, ends: dice.Range) -> tuple[int, ...]:
        op.ranges = [*op.ranges, ends]
        return dice.roll(asked, throw)

    fields: dict[str, Any] = {}
    for name, value in given.items():
        field = declared(cls).get(name) if value is not None else None
        new = field.rolled(name, value, roll) if field else {name: value}
        if "thrown" in new.keys() & fields.keys():
            raise UsageError("Only one number can be a sum or dice", "Give the other as it stands.")
        fields |= new
    return fields


def among(resolver: NameResolver, value: Any) -> list[int]:
    return name_parsing.everyone(resolver, flat([value]))


def unrolled(op: Operation, cls: type[ev.Event], given: Mapping[str, Any]) -> dict[str, Any]:
    """Each option clean, with ids for names."""
    own, fields = declared(cls), dict[str, Any]()
    for name, value in given.items():
        field = own.get(name) or cls.extras[name]
        if isinstance(field, Among):
            fields[name] = among(op.resolver, value)
        elif isinstance(field, Someone):
            fields[name] = op.one(value)
        else:
            fields[name] = clean(op, field, value)
            if name not in own:
                op.game.require(field.book, field.option(name))
                field.check(f"The {field.title(name).lower()}", fields[name])
    return fields


def fields_from(op: Operation, cls: type[ev.Event], given: Mapping[str, Any]) -> dict[str, Any]:
    return rolled(op, cls, cls.to_roll(unrolled(op, cls, given), None))


def singled_out(
    op: Operation, cls: type[ev.Event], fields: dict[str, Any], targets: Collection[int]
) -> dict[str, list[int]]:
    """Takes each `Among` out of the fields. Gives whom it names, by the switch that it sets."""
    switches = {}
    for name, field in cls.extras.items():
        if isinstance(field, Among) and name in fields:
            ids = switches[field.sets] = fields.pop(name)
            for id in (id for id in ids if id not in targets):
                raise UsageError(
                    f"{op.name_of(id)} is named by {field.option(name)}, but is not a target",
                    "Name them among the targets. To amend their hit, give its number or --whole.",
                )
    return switches
