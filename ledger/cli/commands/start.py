from collections.abc import Iterator
from typing import Annotated

from rich.text import Text

from ledger.campaign.api import Founding
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.render.base import dim, say
from ledger.cli.run import Run
from ledger.errors import quoted
from ledger.rules.games import GAMES
from ledger.store import catalog
from ledger.store.restore import destination
from ledger.text import typed


@command("init", 'init "Noir nights" --game blacksad', o.DESCRIBES)
def init(
    run: Run,
    name: Annotated[list[str] | None, o.argument("[NAME]", "The campaign's name.")] = None,
    game: Annotated[str, o.choice("--game", "GAME", "What it plays", tuple(GAMES))] = "combined",
) -> None:
    """Start a campaign."""
    given = {option: run.options[option] for option in ("note", "played", "key")}
    founding = Founding(o.phrase(name) or run.campaign_name, game, run.author, **given)
    with destination(run.db, dry_run=run.dry_run) as db:
        log = founding.carry_out(db, keep=not run.dry_run)
        several = len(catalog.logs(db)) + run.dry_run > 1
    played = founding.rules.game
    if not run.dry_run:
        run.adopt(log.name)

    def shown() -> Iterator[Text]:
        verb = "Dry run: would start" if run.dry_run else "#1 Started"
        yield say(f"{verb} {quoted(log.name)} in {run.label}, playing {played.title}.")
        others = " or ".join(f"--game {other}" for other in GAMES if other != played.name)
        yield dim(f"That is the `{played.name}` game. For another, use `init NAME` with {others}.")
        if several:
            yield say(
                f"It holds several now: pick with --campaign {typed(log.name)} or LEDGER_CAMPAIGN."
            )
        yield dim(f"Next: add John{' --endurance 4 --drive 3' if played.blacksad else ''}")

    data = {"events": [] if run.dry_run else [1], "changes": [], "stranded": [], "warnings": []}
    run.answer(data, shown(), campaign=log.name, game=played.name, dry_run=run.dry_run)


@command("demo", "demo")
def demo(run: Run) -> None:
    """Play a short campaign into its own file, to see what the ledger does."""
    from ledger.cli.demo import play_demo

    play_demo(run)
