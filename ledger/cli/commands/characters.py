from typing import Annotated

from ledger.campaign.api import Campaign
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.record import record
from ledger.cli.run import Run
from ledger.errors import UsageError


@command("add", "add John --endurance 4 --drive 3", o.TELLS)
def add(
    run: Run,
    name: Annotated[list[str], o.argument("NAME", "Their name.")],
    endurance: o.Endurance = None,
    max_resistance: o.MaxResistance = None,
    protection: o.Protection = None,
    drive: o.Drive = None,
    npc: o.Npc = False,
    hidden: o.Hidden = False,
    count: Annotated[int | None, o.number("--count", "Add this many numbered extras.")] = None,
) -> None:
    """Bring a character to the table."""
    record(
        run,
        Campaign.add,
        " ".join(name),
        endurance=endurance,
        max_resistance=max_resistance,
        protection=protection,
        drive=drive,
        npc=npc,
        hidden=hidden,
        count=count,
    )


@command("set", "set john --protection 1", o.TELLS)
def set_(
    run: Run,
    name: o.Name,
    endurance: o.Endurance = None,
    max_resistance: o.MaxResistance = None,
    protection: o.Protection = None,
    drive: o.Drive = None,
) -> None:
    """Change a sheet from now on. To mend a mistyped one, `amend` its `add`."""
    record(
        run,
        Campaign.set,
        name,
        endurance=endurance,
        max_resistance=max_resistance,
        protection=protection,
        drive=drive,
    )


@command("overrule", 'overrule john --health bruised --reason "the doctor"', o.TELLS)
def overrule(
    run: Run,
    name: o.Name,
    reason: Annotated[str, o.option("--reason", "TEXT", "Why, for the audit.")],
    health: o.Health = None,
    resistance: o.Resistance = None,
    drive: Annotated[int | None, o.number("--drive", "Drive points, held to the pool.")] = None,
    blood_lost: o.BloodLost = None,
    alive: o.Alive = False,
) -> None:
    """Set a character's state outright, as a ruling."""
    record(
        run,
        Campaign.overrule,
        name,
        reason=reason,
        health=health,
        resistance=resistance,
        drive=drive,
        blood_lost=blood_lost,
        alive=alive,
    )


@command("die", "die john", o.TELLS)
def die(run: Run, name: o.Name) -> None:
    """Record a death."""
    record(run, Campaign.die, name)


@command("retire", "retire john", o.TELLS)
def retire(run: Run, names: Annotated[list[str], o.names("NAME…", "Who leaves.")]) -> None:
    """Take characters off the table. Their history stays."""
    record(run, Campaign.retire, *names)


@command("return", "return boris", o.TELLS)
def return_(run: Run, name: o.Name) -> None:
    """Bring a retired character back."""
    record(run, Campaign.return_, name)


@command("rename", 'rename t2 "Big Tony"', o.TELLS)
def rename(
    run: Run, words: Annotated[list[str], o.names("NAME NEW", "Who, and their new name.")]
) -> None:
    """Give a character another name. The old one still finds them."""
    *old, new = words
    if not old or not all(word.isdecimal() for word in old[1:]):
        raise UsageError(
            "`rename` takes a name and a new name",
            'Put quotes around one of several words, as in `rename t2 "Big Tony"`.',
        )
    record(run, Campaign.rename, " ".join(old), new)


@command("reveal", "reveal sniper", o.TELLS)
def reveal(run: Run, name: o.Name) -> None:
    """Let the players see a character who was added with --hidden."""
    record(run, Campaign.reveal, name)
