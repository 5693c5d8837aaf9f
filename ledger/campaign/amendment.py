"""From the options of an `amend` to the fields that it stores."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import msgspec

from ledger import events as ev
from ledger.campaign.cast import Cast
from ledger.campaign.recording import keyword, rolled, tidy
from ledger.errors import Refused, UsageError
from ledger.history import times
from ledger.history.corrections import amended
from ledger.history.positions import just_before
from ledger.history.steps import UNDONE, Step
from ledger.rules import limits
from ledger.rules.games import FIELD_BOOKS
from ledger.store.story import Story

_FIELDS = {"target": "character", "for": "purpose", "pool": "dice"}
# No option sets these. An overruling's `reason` shares its option with the amendment's own.
_FIXED = {"extra", "rolled_by_ledger", "key", "reason"}


def fields(
    story: Story, event: int, number: int | None, given: dict[str, Any], unset: Sequence[str]
) -> dict[str, Any]:
    step = _amendable(story, event)
    found: dict[str, Any] = {}
    if number is not None:
        field = _number_field(story, step)
        if field in given:
            raise limits.not_together("A number", limits.flag(field))
        found[field] = str(number) if field == "value" else number
    for option, value in given.items():
        found[field := _field(story, step, option)] = _value(story, step, option, value)
        if field == "dice" and (option == "pool" or getattr(step.event, "rolled_by_ledger", False)):
            found["rolled_by_ledger"] = option == "pool" or None
    if "dice" in given and "pool" in given:
        raise limits.not_together("--pool", "--dice")
    for option in unset:
        if (field := _field(story, step, option.lstrip("-").replace("-", "_"))) in found:
            raise limits.not_together(limits.flag(field), f"--unset {option}")
        found[field] = None
    if not found:
        raise UsageError(f"Nothing was given to change in event {event}", _usage(story, step))
    if "value" in found and isinstance(step.event, ev.HouseRule) and found["value"] is not None:
        found["value"] = story.log.opening_rules.spelled(step.event.key, str(found["value"]))
    _drop_what_it_replaces(step.event, found)
    _check(story, step, found)
    return found


def _amendable(story: Story, number: int) -> Step:
    record = story.log.record(number)
    if number == 1:
        raise Refused(
            "Event 1 creates the campaign, and can't be amended",
            "`rules set` changes a house rule, and `init NAME` starts another campaign.",
        )
    if record.kind in ev.CORRECTIONS:
        target = ev.targets(record.event())[0]
        raise Refused(
            f"Event {number} is a correction, and can't be amended",
            f"`show {target}` has the event that it corrects, and `amend {target}` changes that.",
        )
    if (step := story.step(number)).status == UNDONE:
        raise Refused(f"Event {number} is undone", f"`redo {number}` first, then amend it.")
    return step


def _open_fields(story: Story, step: Step) -> list[str]:
    own = (field for field in step.event.__struct_fields__ if field not in _FIXED)
    return [*(field for field in own if story.game.plays(FIELD_BOOKS.get(field))), "played"]


def _usage(story: Story, step: Step) -> str:
    options = ["NUMBER" if f == "damage" else limits.flag(f) for f in _open_fields(story, step)]
    return f"`amend {step.number}` takes {', '.join(options)}."


def _field(story: Story, step: Step, option: str) -> str:
    field = _FIELDS.get(option, option)
    if field in step.event.__struct_fields__:
        story.game.require(FIELD_BOOKS.get(field), limits.flag(option))
    if field not in _open_fields(story, step):
        raise Refused(
            f"Event {step.number} ({step.event.kind}) has no {limits.flag(option[:60])}",
            _usage(story, step),
        )
    return field


def _number_field(story: Story, step: Step) -> str:
    numbers = {ev.Hit: story.game.hit_number, ev.Fatigue: "level", ev.HouseRule: "value"}
    if type(step.event) not in numbers:
        raise Refused(
            f"Event {step.number} ({step.event.kind}) has no number of its own",
            _usage(story, step),
        )
    return numbers[type(step.event)]


def _value(story: Story, step: Step, option: str, value: Any) -> Any:
    if option in ("target", "by"):
        returning = option == "target" and isinstance(step.event, ev.Return)
        return Cast(story, just_before(step.position)).one(value, retired=returning)
    if option == "played":
        return times.parse(value, date.today())
    if option == "pool":
        return rolled(value, story.game)
    if option == "about":
        return story.log.record(value).number
    if option in ("type", "health"):
        return keyword(value)
    return tidy(value) if option == "name" else value


def _drop_what_it_replaces(event: ev.StoryEvent, found: dict[str, Any]) -> None:
    """`--gain` on a spend `--for` something means instead of it, not as well."""
    pair = limits.EXCLUSIVE.get(type(event), ())
    for field, other in zip(pair, reversed(pair), strict=True):
        if found.get(field) is not None:
            dropped = (other, "tn", "rolled_by_ledger") if field == "successes" else (other,)
            found.update({f: None for f in dropped if f in ev.fields_of(event) and f not in found})


def _check(story: Story, step: Step, found: dict[str, Any]) -> None:
    for field in (ev.required(type(step.event)) | {"played"}) & found.keys():
        if found[field] is None:
            raise Refused(
                f"Event {step.number} can't do without its {limits.flag(field)}",
                f"Give it another value, or `undo {step.number}`.",
            )
    try:
        event = amended(step.event, found)
    except msgspec.ValidationError as error:
        raise Refused(f"That doesn't fit the event: {error}", _usage(story, step)) from None
    limits.check(event, story.log.opening_rules)
