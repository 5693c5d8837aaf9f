"""`status`, apart from the other reports so that it starts quickly."""

from functools import partial
from typing import Annotated

from ledger.commands.call import Call
from ledger.commands.declare import LOOK, At, Csv, Gm, KnownAt, Markdown, Player, command
from ledger.commands.reply import Reply
from ledger.fields import Someone, Switch
from ledger.reports.layouts import status as layout
from ledger.reports.queries import status as report
from ledger.reports.render import csv_rows


@command("status", LOOK, "status --at 3", open=True, slash=True)
def status(
    call: Call,
    *names: Annotated[
        str, Someone("Show their full sheets.", metavar="[NAME…]", many=True, open=True)
    ],
    all: Annotated[bool, Switch("The retired too.", open=True)] = False,
    at: At = None,
    known_at: KnownAt = None,
    player: Player = False,
    csv: Csv = False,
    as_markdown: Markdown = False,
    gm: Gm = False,
) -> Reply:
    """Show how everyone stands, now or at any point."""
    make = partial(report.status, who=names, all=all)
    own, shown = call.report(make, at, known_at, player=player, gm=gm, handout=as_markdown)
    table = csv_rows.structs(shown.view, shown.view.plays.Vitals, shown.characters) if csv else None
    draw = layout.sheets if names else layout.table
    return Reply(own, partial(draw, shown), as_markdown=as_markdown, rows=table)
