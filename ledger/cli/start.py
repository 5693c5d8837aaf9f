"""The commands that start a campaign or a prompt."""

import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated, Any

from ledger.cli.file_commands import Encoding
from ledger.cli.run import Run
from ledger.commands.builtin.founding import Founding
from ledger.commands.declare import DESCRIBES, HISTORY, START, Csv, Fields, Phrase, command
from ledger.commands.reply import Reply
from ledger.errors import UsageError, quoted
from ledger.fields import Number, Switch, Text, declared
from ledger.games import registry
from ledger.history.chain import Listing
from ledger.maintenance import copies
from ledger.maintenance.copy_log import destination
from ledger.reports.document import Document, say, soft
from ledger.reports.layouts import lists
from ledger.reports.render import csv_rows
from ledger.store import catalog, opening
from ledger.store.db.address import Address
from ledger.text import counted, event_numbers, typed


def _missing(game: object) -> Fields:
    """There is no campaign to ask yet, and only the default game's package has several games."""
    sheet = declared(registry.load(registry.DEFAULT).events["add"]).items()
    return {name: Number("With --from: for those who have none.") for name, f in sheet if f.needed}


@command("init", START, 'init "Noir nights"', DESCRIBES, more=_missing, by_game=False, local=True)
def init(
    run: Run,
    name: Annotated[str | None, Phrase("The campaign's name.", metavar="[NAME]")] = None,
    *,
    game: Annotated[str, Text("What it plays.", metavar="GAME")] = registry.DEFAULT,
    source: Annotated[
        str | None,
        Text("Replay this campaign's corrected story into it.", flag="--from", metavar="CAMPAIGN"),
    ] = None,
    **given: Any,
) -> Reply:
    """Start a campaign."""
    note, when, dry, key = (given.pop(option, None) for option in DESCRIBES)
    dry_run = bool(dry)
    founding = Founding(name or run.campaign_name, game, run.author, note, when, key, source, given)
    with closing(opening.connect(run.db)) if source else destination(run.db, dry_run=dry_run) as db:
        log = founding.carry_out(db, keep=not dry_run)
        present = [other.uid for other in catalog.logs(db)]
    several = len(present) + dry_run > 1
    offered = copies.offer(Address(run.db), present)
    played = founding.game
    if not dry_run:
        run.stored = "It was stored"
        run.adopt(log.name)

    def shown() -> Document:
        verb = "Dry run: would start" if dry_run else "#1 Started"
        yield say(f"{verb} {quoted(log.name)} in {run.label}, playing {played.title}.")
        if source:
            length = counted(founding.length, "event")
            yield say(f"It has the story of {quoted(source)}, which stays as it is: {length}.")
            for left in founding.left:
                yield say(
                    f"Not carried over: {left.what}, at {event_numbers(left.events)}.", "warning"
                )
        if offered:
            yield say(offered[1], "warning")
        others = " or ".join(
            f"--game {other}" for other in registry.names() if other != played.name
        )
        yield soft(f"That is the `{played.name}` game. For another, use `init NAME` with {others}.")
        if several:
            yield say(
                f"It holds several now: pick with --campaign {typed(log.name)} or LEDGER_CAMPAIGN."
            )
        yield soft(f"Next: {'status' if source else played.example(played.events['add'])}")

    data = {
        "events": [] if dry_run else [*range(1, founding.length + 1)],
        "changes": [],
        "stranded": [],
        "warnings": [offered[1]] if offered else [],
        "not_carried": founding.left,
    }
    return Reply(data, shown, {"campaign": log.name, "game": played.name, "dry_run": dry_run})


@command("demo", START, "demo", local=True)
def demo(run: Run) -> Reply:
    """Play a short campaign into its own file, to see what the ledger does."""
    from ledger.cli.demo import play_demo

    return play_demo(run)


def not_within_play(run: Run, name: str) -> None:
    if run.playing:
        raise UsageError(f"`{name}` can't run inside `play`", "Run it in another terminal.")


@command("play", START, "play evening.txt", local=True)
def play(
    run: Run,
    file: Annotated[str | None, Text("Commands, one a line.", metavar="[FILE]")] = None,
    *,
    encoding: Encoding = None,
    keep_going: Annotated[bool, Switch("Go on after a refusal.")] = False,
    sandbox: Annotated[bool, Switch("Try things on a throwaway copy: nothing is stored.")] = False,
) -> None:
    """Stay open at a prompt, or run commands from a file or a pipe."""
    not_within_play(run, "play")
    with (
        run.sandboxed() if sandbox else nullcontext(run) as own,
        nullcontext() if sandbox else copies.while_open(Address(run.db)),
    ):
        if file is None and sys.stdin is not None and sys.stdin.isatty():
            from ledger.cli.prompt import play_at_prompt

            play_at_prompt(own)
        else:
            from ledger.cli.script import play_script

            play_script(own, None if file in (None, "-") else Path(str(file)), encoding, keep_going)


@command("campaigns", HISTORY, "campaigns", local=True)
def campaigns(run: Run, *, csv: Csv = False) -> Reply:
    """List the campaigns in the database."""
    with closing(opening.connect(run.db)) as db:
        listings = catalog.listings(db)
    table = csv_rows.structs(None, Listing, listings) if csv else None
    return Reply({"campaigns": listings}, lambda: lists.campaigns(listings), rows=table)
