"""From the options of an `amend` to the fields that it stores."""

from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

import msgspec

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands import circumstances
from ledger.commands.declare import DESCRIBES
from ledger.commands.kinds import cleaned, throw
from ledger.errors import Refused, UsageError
from ledger.fields import OUT, Field, Someone, declared, not_together
from ledger.games import limits
from ledger.games.game import Game
from ledger.history import times
from ledger.history.chain import Record
from ledger.history.corrections import amended
from ledger.history.positions import just_before
from ledger.history.steps import UNDONE, Step
from ledger.store.story.name_resolver import NameResolver
from ledger.store.writing.operation import Operation


@cache
def _amendable(cls: type[ev.Event]) -> dict[str, Field]:
    """By keyword. An event's own `reason` would share its option with the amendment's."""
    every = {**declared(cls), **cls.extras, "played": DESCRIBES["played"]}
    return {_keyword(n): field for n, field in every.items() if not field.fixed and n != "reason"}


def _keyword(name: str) -> str:
    return "target" if name == "character" else name


def options(game: Game) -> dict[str, Field]:
    """Those of every kind of story event."""
    found: dict[str, Field] = {}
    for cls in (*(kind.event for kind in game.kinds), *game.events.values()):
        if issubclass(cls, ev.StoryEvent) and cls is not ev.Init:
            taken = {*found, *(field.flag for field in found.values() if field.flag)}
            found |= {n: f for n, f in _amendable(cls).items() if taken.isdisjoint((n, f.flag))}
    first, last = ["target"], ["note", "played"]
    return {name: found[name] for name in (*first, *(n for n in found if n not in last), *last)}


def fields(
    op: Operation, record: Record, number: Any, given: dict[str, Any], unset: Sequence[str]
) -> dict[str, Any]:
    step = _step(op, record)
    cls = type(step.event)
    found: dict[str, Any] = {}
    if number is not None:
        if (bare := op.game.number_field(cls)) is None:
            raise Refused(
                f"Event {step.number} ({cls.kind}) has no number of its own", _usage(op, step)
            )
        if bare in given:
            raise not_together("A number", limits.flag(cls, bare))
        found[bare] = declared(cls)[bare].clean(number)
        if number != OUT or cls is not ev.Initiative:
            declared(cls)[bare].check(declared(cls)[bare].title(bare), number)
    for keyword, value in given.items():
        name, field = _field(op, step, keyword)
        found[name] = _value(op, step, name, field, value)
    for option in unset:
        if (name := _field(op, step, option.lstrip("-").replace("-", "_"))[0]) in found:
            raise not_together(limits.flag(cls, name), f"--unset {option}")
        found[name] = None
    if not found:
        raise UsageError(f"Nothing was given to change in event {step.number}", _usage(op, step))
    if isinstance(step.event, ev.HouseRule) and found.get("value") is not None:
        found["value"] = op.log.opening_rules.spelled(step.event.key, str(found["value"]))
    found = cls.prepare(found, step.event, throw)
    _drop_what_it_replaces(step.event, found)
    if isinstance(step.event, ev.Condition):
        _retime(op, step, found)
    _check(op, step, found)
    return found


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
    option = "--" + keyword[:60].replace("_", "-")
    flag = options(op.game).get(keyword, Field()).flag or option
    for name, field in _amendable(type(step.event)).items():
        if _keyword(keyword) == name or field.option(name) in (option, flag):
            op.game.require(field.book, field.option(name))
            return "character" if name == "target" else name, field
    raise Refused(f"Event {step.number} ({step.event.kind}) has no {flag}", _usage(op, step))


def _value(op: Operation, step: Step, name: str, field: Field, value: Any) -> Any:
    if isinstance(field, Someone):
        returning = name == "character" and isinstance(step.event, ev.Return)
        return NameResolver(op.story(), just_before(step.position)).one(value, retired=returning)
    if name == "played":
        return times.parse(value, date.today())
    if name == "about":
        return op.event(value).number
    value = cleaned(op, field, value)
    if name in step.event.extras:
        field.check(f"The {field.title(name).lower()}", value)
    return value


def _drop_what_it_replaces(event: ev.StoryEvent, found: dict[str, Any]) -> None:
    """Of two fields that don't go together, a new one means instead of the other."""
    had, given = ev.fields_of(event), [name for name in found if found[name] is not None]
    for pair in event.exclusive:
        for one, other in (pair, pair[::-1]):
            if one in given and other in had:
                found.setdefault(other, None)


def _retime(op: Operation, step: Step, found: dict[str, Any]) -> None:
    """A condition that now ends another way needs to know the turn that it was given in."""
    had = ev.fields_of(step.event)
    if found.keys() & ev.TIMINGS and not (found.get("rounds") and "rounds" in had):
        found |= dict.fromkeys(had.keys() & {"turn", "acted"})
        found |= circumstances.timing(op.story(), step.position, had | found)


def _check(op: Operation, step: Step, found: dict[str, Any]) -> None:
    for field in (ev.required(type(step.event)) | {"played"}) & found.keys():
        if found[field] is None:
            raise Refused(
                f"Event {step.number} can't do without its {limits.flag(type(step.event), field)}",
                f"Give it another value, or `undo {step.number}`.",
                plain=f"It can't do without its {field}.",
            )
    try:
        event = amended(step.event, found)
    except msgspec.ValidationError as error:
        raise Refused(f"That doesn't fit the event: {error}", _usage(op, step)) from None
    limits.check(event, op.log.opening_rules)
