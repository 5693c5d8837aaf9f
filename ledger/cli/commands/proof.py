from typing import Annotated

from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.render.base import say
from ledger.cli.run import Run
from ledger.history.chain import Receipt
from ledger.store.repair import repair
from ledger.store.verify import verify
from ledger.text import counted, listed


@command("verify", "verify")
def verify_(
    run: Run,
    receipt: Annotated[
        str | None, o.option("--receipt", "TOKEN", "Also check that the log continues this one.")
    ] = None,
) -> None:
    """Check the file, the numbering, the hash chain, the guards and the projections."""
    token = None if receipt is None else Receipt.parse(receipt)
    log = run.campaign._log
    with run.progress("Verifying") as progress:
        length = verify(log, token, progress)
    said = [f"Verified {counted(length, 'event')}: numbering, hashes, guards and projections."]
    if token:
        later = counted(length - token.number, "event")
        said.append(
            f"This log continues the receipt's: the same up to #{token.number}, then {later}."
        )
    data = {"verified": length, "receipt": str(log.receipt(length))}
    run.answer(data, map(say, said), receipt_check=token and "continues")


@command("receipt", "receipt")
def receipt_(run: Run, known_at: o.KnownAt = None) -> None:
    """Print a token of the log so far, for the players to keep."""
    story = run.lens(None, known_at).story
    token = str(story.log.receipt(story.known))
    if run.json:
        run.print_json({"receipt": token, "campaign": story.log.name, "event": story.known})
    else:
        print(token)


@command("rebuild", "rebuild")
def rebuild_(
    run: Run,
    force: Annotated[bool, o.switch("--force", "Even if the log was cut short.")] = False,
) -> None:
    """Make the projections, and any missing table, view or guard, again from the log."""
    playing = run.opened.get((run.db, run.campaign_name))
    with run.progress("Rebuilding") as progress:
        done = repair(run.db, playing.name if playing else run.campaign_name, progress, force=force)
    run.stored = "The rebuild was stored"
    run.adopt(done.campaign)
    said = [f"Rebuilt the projections from {counted(done.rebuilt, 'event')}."]
    said += [f"Mended {listed(done.mended)}."] if done.mended else []
    said += [f"Put back the guards {listed(done.guards_restored)}."] if done.guards_restored else []
    said += [f"The damaged file is kept as {file}." for file in done.kept]
    run.answer(done, map(say, said + done.warnings))
