from typing import Annotated

from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.render import status as render
from ledger.cli.run import Run
from ledger.cli.sheets import print_structs
from ledger.reports import status as report
from ledger.rules.character import Vitals


@command("status", "status --at 3")
def status(
    run: Run,
    names: Annotated[list[str] | None, o.names("[NAME…]", "Show their full sheets.")] = None,
    all: Annotated[bool, o.switch("--all", "The retired too.")] = False,
    at: o.At = None,
    known_at: o.KnownAt = None,
    player: o.Player = False,
    csv: o.Csv = False,
) -> None:
    """Show how everyone stands, now or at any point."""
    found = report.status(run.lens(at, known_at, player), names or (), all=all)
    if csv:
        return print_structs(run, found.view, Vitals, found.characters)
    return run.answer(found, render.sheets(found) if names else render.table(found))
