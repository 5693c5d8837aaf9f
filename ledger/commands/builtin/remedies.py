"""The correction that a dispute proposes: checking it, and recording it once it is accepted."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.commands import catalogue
from ledger.commands.builtin import amendment, exposure
from ledger.commands.call import Call
from ledger.commands.syntax import parser, tokens
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused, UsageError
from ledger.fields import Field, declared
from ledger.games import limits
from ledger.history.chain import Record
from ledger.history.corrections import amended
from ledger.history.steps import UNDONE
from ledger.reading import entries
from ledger.reading.audience import GM, Audience, one_player
from ledger.reading.reader import Reader
from ledger.store.writing.operation import Operation

_FOR_THE_GM = ("note", "reason", "hidden", "npc", "secret")


def open_fields(reader: Reader, number: int) -> dict[str, Field]:
    """Those of an event that a player can see, and so may propose to change."""
    seen = reader.event(number) if entries.get(reader, number).in_story else None
    if not (seen and seen.personal) or seen.status == UNDONE:
        return {}
    masked = not reader.knows_numbers(seen.subject)
    return {
        name: field
        for name, field in declared(reader.game.events[seen.kind]).items()
        if not (field.fixed or name in _FOR_THE_GM) and (field.public or not masked)
        if not (name == "weapon" and seen.by_someone)
    }


def _audience(op: Operation) -> Audience:
    return GM if op.player is None else one_player(op.player)


def _typed(op: Operation, record: Record, text: str) -> dict[str, Any]:
    call, command = Call(UnitOfWork(op.log), _audience(op)), catalogue.find("amend", op.game)
    assert command
    words = parser.undashed([str(record.number), *tokens.split(text)], command.params)
    words, options = parser.read(call, command, parser.rejoined(call, command, words))
    values = parser.values(call, command, words, options)
    return {name: value for name, value in values.items() if name != "event"}


def proposed(
    op: Operation, record: Record, asked: int | str | Mapping[str, Any]
) -> tuple[dict[str, Any], bool]:
    """The fields that the amendment would have, and whether it is for the whole command."""
    values = dict(asked) if isinstance(asked, Mapping) else _typed(op, record, str(asked))
    for other in values.keys() & {"reason", "dry_run", "key"}:
        option = Field().option(other)
        raise UsageError(f"A remedy takes no {option}", "Give only what should change.")
    for name, field in amendment.options(op.game).items():
        if values.get(name) is not False:
            field.check_type(field.title(name), values.get(name))
    whole = bool(values.pop("whole", False))
    if op.player is not None:
        _check_open(op, record, values)
    if whole and values.keys() & {"target", "name", *op.game.events[record.kind].extras}:
        raise UsageError("That is about one target, and not the whole", "Leave out --whole.")
    (made,) = amendment.amendments(op, record.number, values)
    if op.ranges or op.blind:
        raise Refused("A remedy can't roll dice", "Give the number that it should be.")
    step = op.story().step(record.number)
    if amended(step.event, made.fields) == step.event and "played" not in made.fields:
        raise Refused(f"Event {record.number} says that already", "Give what it should say.")
    return made.fields, whole


def _check_open(op: Operation, record: Record, values: Mapping[str, Any]) -> None:
    """Before anything is tried, as whether it would fit may tell what is secret."""
    own = open_fields(Reader.on(op.log, _audience(op)), record.number)
    if not own:
        raise Refused(f"Event {record.number} has nothing that you can amend", "Try --undo.")
    cls = op.game.events[record.kind]
    for name in amendment.named_fields(op, record.number, values):
        if getattr(cls.extras.get(name), "sets", name) not in own:
            raise Refused(
                f"{limits.flag(cls, name)} of event {record.number} is for the GM",
                "Say in the objection what should change.",
            )


def check_undo(op: Operation, record: Record) -> None:
    number = record.number
    if number == 1 or record.kind in (*ev.UNDO_REDO, ev.Merge.kind):
        raise Refused(f"A remedy can't undo event {number}", "Say what should happen instead.")
    if number in op.story().corrections([number]).undone:
        raise Refused(f"Event {number} is already undone", "Leave the remedy out.")


def accept(op: Operation, record: Record) -> None:
    dispute = record.event()
    assert isinstance(dispute, ev.Dispute)
    reason = "the remedy that a dispute proposed"
    if dispute.undo:
        check_undo(op, op.log.record(dispute.about))
        exposure.record(op, ev.Undo((dispute.about,), reason=reason))
    elif dispute.fields:
        for amend in amendment.refitted(op, dispute):
            op.record(replace(amend, reason=reason))
    elif not any(number > record.number for number, *_ in op.story().links([dispute.about])):
        raise Refused(
            f"Dispute {record.number} proposes no remedy",
            f"Make any correction yourself, and then `settle {record.number} --accept`.",
            plain="It proposes no remedy. Correct the event first, and then accept it.",
        )
