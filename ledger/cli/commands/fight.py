from typing import Annotated

from ledger.campaign.api import Campaign
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.record import record
from ledger.cli.run import Run


@command("hit", "hit john 9 --by t1 --location arm", o.TELLS)
def hit(
    run: Run,
    words: Annotated[
        list[str],
        o.names("NAME… NUMBER", "Who, then the damage (`bastards`: the level). May repeat."),
    ],
    by: o.By = None,
    level: o.Level = None,
    location: o.Location = None,
    type: o.Type = None,
    bleed: o.Bleed = None,
    ignore_protection: o.IgnoreProtection = False,
) -> None:
    """Record a hit on one character or several."""
    record(
        run,
        Campaign.hit,
        words,
        by=by,
        level=level,
        location=location,
        type=type,
        bleed=bleed,
        ignore_protection=ignore_protection,
    )


@command("drive", "drive john", o.TELLS)
def drive(run: Run, name: o.Name, purpose: o.Purpose = None, gain: o.Gain = None) -> None:
    """Spend a Drive point for half the lost Resistance, or --for something else."""
    record(run, Campaign.drive, name, purpose=purpose, gain=gain)


@command("roll", "roll john --dice 7,6,2,9", o.TELLS)
def roll(
    run: Run,
    name: o.Name,
    dice: o.Dice = None,
    pool: o.Pool = None,
    successes: o.Successes = None,
    tn: o.Tn = None,
    purpose: o.Purpose = None,
) -> None:
    """Record a roll, and count its successes."""
    faces = o.faces(dice)
    record(
        run, Campaign.roll, name, dice=faces, pool=pool, successes=successes, tn=tn, purpose=purpose
    )


@command("fatigue", "fatigue john 2", o.TELLS)
def fatigue(
    run: Run, words: Annotated[list[str], o.names("NAME LEVEL", "Who, then 0 to 4.")]
) -> None:
    """Set a character's fatigue."""
    record(run, Campaign.fatigue, words)


@command("bandage", "bandage john --by t1", o.TELLS)
def bandage(
    run: Run,
    name: o.Name,
    wound: o.Wound = None,
    amount: o.Amount = None,
    failed: o.Failed = False,
    by: o.By = None,
) -> None:
    """Stop the bleeding, and stabilise the Dying."""
    record(run, Campaign.bandage, name, wound=wound, amount=amount, failed=failed, by=by)


@command("rest", "rest --all", o.TELLS)
def rest(
    run: Run,
    names: Annotated[list[str] | None, o.names("[NAME…]", "Who rests.")] = None,
    all: Annotated[bool, o.switch("--all", "Everyone on the table who can.")] = False,
) -> None:
    """Fill Resistance to its cap, and clear fatigue and Impact."""
    record(run, Campaign.rest, *names or (), all=all)


@command("heal", "heal john --steps 2", o.TELLS)
def heal(
    run: Run, name: o.Name, steps: o.Steps = None, fully: o.Fully = False, wound: o.Wound = None
) -> None:
    """Heal a step of health and a level of a wound."""
    record(run, Campaign.heal, name, steps=steps, fully=fully, wound=wound)
