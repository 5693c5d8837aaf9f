from typing import Annotated, Any

from ledger.campaign.api import Campaign
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.record import record
from ledger.cli.run import Run

Numbers = Annotated[list[str] | None, o.argument("[N…]", "Just these events.")]
_FIELDS: dict[str, Any] = {
    "target": Annotated[str | None, o.someone("--target", "Whom it happened to.")],
    "by": o.By,
    "level": o.Level,
    "location": o.Location,
    "type": o.Type,
    "bleed": o.Bleed,
    "ignore_protection": o.IgnoreProtection,
    "name": Annotated[str | None, o.option("--name", "TEXT", "The name or title that it gives.")],
    "endurance": o.Endurance,
    "max_resistance": o.MaxResistance,
    "protection": o.Protection,
    "drive": o.Drive,
    "npc": o.Npc,
    "hidden": o.Hidden,
    "purpose": o.Purpose,
    "gain": o.Gain,
    "wound": o.Wound,
    "amount": o.Amount,
    "failed": o.Failed,
    "steps": o.Steps,
    "fully": o.Fully,
    "dice": o.Dice,
    "pool": o.Pool,
    "successes": o.Successes,
    "tn": o.Tn,
    "health": o.Health,
    "resistance": o.Resistance,
    "blood_lost": o.BloodLost,
    "alive": o.Alive,
    "text": Annotated[str | None, o.option("--text", "TEXT", "A note's text.")],
    "about": o.About,
    "secret": o.Secret,
    "value": Annotated[str | None, o.option("--value", "VALUE", "A house rule's value.")],
}


@command("undo", 'undo 3 --reason "that one missed"', o.RECORDS)
def undo(run: Run, events: Numbers = None, reason: o.Reason = None) -> None:
    """Take back your latest command, or any events. What came after is replayed."""
    record(run, Campaign.undo, *map(o.event_number, events or ()), reason=reason)


@command("redo", "redo", o.RECORDS)
def redo(run: Run, events: Numbers = None, reason: o.Reason = None) -> None:
    """Bring back what you last undid, or any undone events."""
    record(run, Campaign.redo, *map(o.event_number, events or ()), reason=reason)


@command("amend", 'amend 3 7 --reason "misread the dice"', {**_FIELDS, **o.DESCRIBES})
def amend(
    run: Run,
    event: Annotated[int, o.argument("N", "The event to change.", parser=o.event_number)],
    number: Annotated[
        int | None, o.argument("[NUMBER]", "A hit's damage or level.", parser=o.event_number)
    ] = None,
    unset: Annotated[list[str] | None, o.option("--unset", "OPTION", "Remove an option.")] = None,
    reason: o.Reason = None,
) -> None:
    """Change an event, with the options of the command that recorded it."""
    run.options["dice"] = o.faces(run.options["dice"])
    record(run, Campaign.amend, event, number, unset=unset or (), reason=reason)
