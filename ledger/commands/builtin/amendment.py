"""From the options of an `amend` to the fields that it stores."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands.declare import DESCRIBES
from ledger.commands.values import among, clean, flat, prepared, rolled, singled_out
from ledger.errors import Refused, UsageError
from ledger.fields import OUT, Among, Field, Someone, declared, not_together
from ledger.games import limits
from ledger.games.game import Game
from ledger.history import moment, times
from ledger.history.chain import Record
from ledger.history.corrections import amended
from ledger.history.positions import just_before
from ledger.history.steps import UNDONE, Step
from ledger.store.story import periods
from ledger.store.story.authors import alike
from ledger.store.writing.operation import Operation

_STORED_TURN = ("turn", "acted", "old_rules")


@cache
def _amendable(cls: type[ev.Event]) -> dict[str, Field]:
    """By keyword. An event's own `reason` would share its option with the amendment's."""
    every = {**declared(cls), **cls.extras, "played": DESCRIBES["played"]}
    return {_keyword(n): field for n, field in every.items() if not field.fixed and n != "reason"}


def _keyword(name: str) -> str:
    return "target" if name == "character" else name


def options(game: Game) -> dict[str, Field]:
    """Those of every kind of story event."""
    fields: dict[str, Field] = {}
    for cls in (*(kind.event for kind in game.kinds), *game.events.values()):
        if issubclass(cls, ev.StoryEvent) and cls is not ev.Init:
            taken = {*fields, *(field.flag for field in fields.values() if field.flag)}
            fields |= {n: f for n, f in _amendable(cls).items() if taken.isdisjoint((n, f.flag))}
    first, last = ["target"], ["note", "played"]
    return {name: fields[name] for name in (*first, *(n for n in fields if n not in last), *last)}


def amendments(
    op: Operation, event: object, values: Mapping[str, Any], *, whole: bool = False
) -> list[ev.Amend]:
    """`values` are the number and the options. It takes several only where events of the
    `whole` command need different fields."""
    steps = _steps(op, op.event(event), whole)
    asked, cls = _asked(op, steps[0], values), type(steps[0].event)
    for own in asked.keys() & {"character", "name"} if whole else ():
        raise not_together("--whole", limits.flag(cls, own))
    switches = singled_out(op, cls, asked, [step.subject for step in steps])
    rolls: dict[str, dict[str, Any]] = {}
    changes = []
    for step in steps:
        to_roll = cls.to_roll(dict(asked), step.event)
        if repr(to_roll) not in rolls:  # One roll serves all the events that ask for the same.
            rolls[repr(to_roll)] = _checked(cls, rolled(op, cls, to_roll))
        singled = {name: True for name, ids in switches.items() if step.subject in ids}
        changes.append((step, singled | rolls[repr(to_roll)]))
    return _made(op, changes)


def _checked(cls: type[ev.Event], fields: dict[str, Any]) -> dict[str, Any]:
    """A number of the wrong sort is refused in its own words, before it is stored in the event."""
    for name, field in declared(cls).items():
        if field.bare and fields.get(name) not in (None, OUT):
            field.check(field.title(name), fields[name])
    return fields


def refitted(op: Operation, dispute: ev.Dispute) -> list[ev.Amend]:
    """What a dispute proposed, for the events and the characters as they stand now."""
    steps, fields = _steps(op, op.log.record(dispute.about), dispute.whole), dict(dispute.fields)
    for name, field in declared(type(steps[0].event)).items():
        if isinstance(field, Someone) and fields.get(name):
            fields[name] = op.story().united(fields[name])
    return _made(op, [(step, fields) for step in steps])


def _steps(op: Operation, record: Record, whole: bool) -> list[Step]:
    return [_step(op, record), *map(op.story().step, alike(op.story(), record) if whole else ())]


def _made(op: Operation, changes: list[tuple[Step, dict[str, Any]]]) -> list[ev.Amend]:
    groups: dict[str, list[tuple[int, dict[str, Any]]]] = {}
    for step, asked in changes:
        if asked:
            fields = _fitted(op, step, asked)
            groups.setdefault(repr(fields), []).append((step.number, fields))
    return [ev.Amend(*first, tuple(n for n, _ in rest)) for first, *rest in groups.values()]


def named_fields(op: Operation, number: int, values: Mapping[str, Any]) -> list[str]:
    """The fields and extras that some values would set or remove."""
    step, keywords = op.story().step(number), values.keys() - {"number", "unset"}
    field_names = [
        _field(op, step, option)[0] for option in (*keywords, *flat([values.get("unset", ())]))
    ]
    bare = op.game.number_field(type(step.event)) if "number" in values else None
    return [*field_names, bare] if bare else field_names


def _asked(op: Operation, step: Step, values: Mapping[str, Any]) -> dict[str, Any]:
    cls, changes = type(step.event), dict[str, Any]()
    given = {name: value for name, value in values.items() if value is not False}
    number, unset = given.pop("number", None), flat([given.pop("unset", ())])
    unset += (name for name, value in values.items() if value is False)
    if number is not None:
        if (bare := op.game.number_field(cls)) is None:
            raise Refused(
                f"Event {step.number} ({cls.kind}) has no number of its own", _usage(op, step)
            )
        if bare in given:
            raise not_together("A number", limits.flag(cls, bare))
        if number == OUT and cls is ev.Initiative:
            changes[bare] = OUT
        else:
            changes[bare] = clean(op, declared(cls)[bare], number)
    for keyword, value in given.items():
        _put(op, step, changes, *_field(op, step, keyword), value)
    for option in unset:
        if (name := _field(op, step, option)[0]) in changes:
            raise not_together(limits.flag(cls, name), f"--unset {option}")
        changes[getattr(cls.extras.get(name), "sets", name)] = None
    if not changes:
        raise UsageError(f"Nothing was given to change in event {step.number}", _usage(op, step))
    if isinstance(step.event, ev.HouseRule) and changes.get("value") is not None:
        changes["value"] = op.log.opening_rules.spelled(step.event.key, str(changes["value"]))
    return changes


def _fitted(op: Operation, step: Step, changes: dict[str, Any]) -> dict[str, Any]:
    """What one event's amendment stores."""
    changes = prepared(op, type(step.event), changes, step.event)
    _drop_what_it_replaces(step.event, changes)
    if hasattr(step.event, "thrown") and "thrown" not in changes:
        # Any earlier version's dice, as undoing another amendment would bring them back.
        story = op.story()
        ever = (
            getattr(story.event_in(row), "thrown", None) for row in story.every_row(step.number)
        )
        if any(thrown and thrown.field in changes for thrown in ever):
            changes["thrown"] = None
    if isinstance(step.event, ev.Condition):
        _retime(step.event, changes)
    changes = dict(msgspec.to_builtins(changes))
    _check(op, step, changes)
    return changes


def _step(op: Operation, record: Record) -> Step:
    if (number := record.number) == 1:
        raise Refused(
            "Event 1 creates the campaign, and can't be amended",
            "`rules set` changes a house rule, and `init NAME` starts another campaign.",
        )
    if record.kind in ev.ASIDES:
        raise Refused(
            f"Event {number} is a {record.kind}, and can't be amended",
            Advice("undo", (number,), "takes it back"),
        )
    if record.kind in ev.CORRECTIONS:
        target = next(iter(record.named()), number)
        raise Refused(
            f"Event {number} is a correction, and can't be amended",
            f"`show {target}` has the event that it corrects, and `amend {target}` changes that.",
        )
    if (step := op.story().step(number)).status == UNDONE:
        raise Refused(
            f"Event {number} is undone", Advice("redo", (number,), "brings it back, to be amended")
        )
    return step


def _usage(op: Operation, step: Step) -> str:
    usable = (
        "NUMBER" if field.bare and not field.flag else field.option(name)
        for name, field in _amendable(type(step.event)).items()
        if op.game.plays(field.book)
    )
    return f"`amend {step.number}` takes {', '.join(usable)}."


def _field(op: Operation, step: Step, keyword: str) -> tuple[str, Field]:
    """The field that a keyword or an option's name means."""
    keyword = keyword.lstrip("-").replace("-", "_")
    option = "--" + keyword[:60].replace("_", "-")
    flag = options(op.game).get(keyword, Field()).flag or option
    for name, field in _amendable(type(step.event)).items():
        if _keyword(keyword) == name or field.option(name) in (option, flag):
            op.game.require(field.book, field.option(name))
            return "character" if name == "target" else name, field
    raise Refused(
        f"Event {step.number} ({step.event.kind}) has no {flag}",
        _usage(op, step),
        plain=f"Event {step.number} has no {keyword[:60].replace('_', ' ')} to change.",
    )


def _put(
    op: Operation, step: Step, changes: dict[str, Any], name: str, field: Field, value: Any
) -> None:
    if isinstance(field, Among):
        changes[name] = among(op.resolver_at(just_before(step.position)), value)
    elif isinstance(field, Someone):
        returning = name == "character" and isinstance(step.event, ev.Return)
        changes[name] = op.resolver_at(just_before(step.position)).one(value, retired=returning)
    elif name == "played":
        changes[name] = times.parse(value, date.today())
    elif name == "about":
        changes[name] = op.event(value).number
    else:
        changes[name] = clean(op, field, value)
        if name in step.event.extras:
            field.check(f"The {field.title(name).lower()}", changes[name])


def _drop_what_it_replaces(event: ev.StoryEvent, changes: dict[str, Any]) -> None:
    """Of two fields that don't go together, a new one means instead of the other."""
    had, given = ev.fields_of(event), [name for name in changes if changes[name] is not None]
    for pair in event.exclusive:
        for first, other in (pair, pair[::-1]):
            if first in given and other in had:
                changes.setdefault(other, None)


def _retime(condition: ev.Condition, fields: dict[str, Any]) -> None:
    """An old condition that now ends another way no longer goes by the turn that it stored."""
    if fields.keys() & ev.TIMINGS and not (fields.get("rounds") and condition.rounds):
        fields |= dict.fromkeys(ev.fields_of(condition).keys() & _STORED_TURN)


def retime_old_conditions(op: Operation, numbers: Iterable[int]) -> None:
    """After a move or a union. Before format 4 a condition stored the turn that it was given in,
    and one whose turn is now another has that taken out."""
    story = op.story()
    for record in story.log.records(numbers).values():
        if (record.kind, record.version) == (ev.Condition.kind, 1):
            step = story.step(record.number)
            renewed = replace(step.event, old_rules=False)
            if moment.matters_to(renewed) and step.status != UNDONE:
                if periods.moment(story, step.position).filled_in(renewed) != renewed:
                    op.record(ev.Amend(step.number, dict.fromkeys(_STORED_TURN)))


def _check(op: Operation, step: Step, changes: dict[str, Any]) -> None:
    for field in (ev.required(type(step.event)) | {"played"}) & changes.keys():
        if changes[field] is None:
            raise Refused(
                f"Event {step.number} can't do without its {limits.flag(type(step.event), field)}",
                f"Give it another value, or `undo {step.number}`.",
                plain=f"{limits.flag(type(step.event), field)} can't be left empty.",
            )
    try:
        event = amended(step.event, changes)
    except msgspec.ValidationError as error:
        raise Refused(f"That doesn't fit the event: {error}", _usage(op, step)) from None
    limits.check(event, op.log.opening_rules)
