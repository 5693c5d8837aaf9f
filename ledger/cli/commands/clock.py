from typing import Annotated

from ledger.campaign.api import Campaign
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.record import record
from ledger.cli.run import Run
from ledger.errors import UsageError


def _start_or_end(sort: str) -> UsageError:
    return UsageError(f"`{sort}` needs start or end", f"Use `{sort} start`; `{sort}s` lists them.")


@command("session", 'session start "The docks"')
def session(run: Run) -> None:
    """Start or end an evening of play."""
    raise _start_or_end("session")


@command("session start", 'session start "The docks"', o.TELLS)
def session_start(
    run: Run, title: Annotated[list[str] | None, o.argument("[TITLE]", "Its title.")] = None
) -> None:
    """Start a session, which ends any that is open."""
    record(run, Campaign.start_session, o.phrase(title))


@command("session end", "session end", o.TELLS)
def session_end(run: Run) -> None:
    """End the session, and print a receipt for the players to keep."""
    record(run, Campaign.end_session)


@command("combat", 'combat start "Bar fight"')
def combat(run: Run) -> None:
    """Start or end a fight."""
    raise _start_or_end("combat")


@command("combat start", 'combat start "Bar fight"', o.TELLS)
def combat_start(
    run: Run, name: Annotated[list[str] | None, o.argument("[NAME]", "Its name.")] = None
) -> None:
    """Start a combat in round 1, which ends any that is open."""
    record(run, Campaign.start_combat, o.phrase(name))


@command("combat end", "combat end --clear", o.TELLS)
def combat_end(
    run: Run,
    clear: Annotated[bool, o.switch("--clear", "Retire the extras of `add --count`.")] = False,
) -> None:
    """End the combat."""
    record(run, Campaign.end_combat, clear=clear)


@command("round", "round", o.TELLS)
def round_(run: Run) -> None:
    """Start the next round. `tempo` and `page` do the same."""
    record(run, Campaign.round)


@command("bleed", "bleed", o.TELLS)
def bleed(run: Run) -> None:
    """Let a stretch of aftermath pass, in which every open wound bleeds."""
    record(run, Campaign.bleed)


@command("note", 'note "We agreed that it stands" --about 3', o.TELLS)
def note(
    run: Run,
    text: Annotated[list[str], o.argument("TEXT", "What to note.")],
    about: o.About = None,
    secret: o.Secret = False,
) -> None:
    """Write a note into the story."""
    record(run, Campaign.note, " ".join(text), about=about, secret=secret)
