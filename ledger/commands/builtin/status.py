"""`status`, apart from the other reports so that it starts quickly."""

from functools import partial
from typing import Annotated

from ledger.commands.call import Call, Result
from ledger.commands.declare import LOOK, At, Csv, Gm, KnownAt, Markdown, Player, command
from ledger.fields import Someone, Switch
from ledger.reports.queries import status as report
from ledger.reports.render import csv_rows
from ledger.reports.render.terminal import status as render


def _markdown(found: report.Status) -> str:
    from ledger.reports.render import markdown

    return markdown.status(found)


@command("status", LOOK, "status --at 3", open=True)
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
) -> Result:
    """Show how everyone stands, now or at any point."""
    make = partial(report.status, who=names, all=all)
    found, shown = call.report(make, at, known_at, player=player, gm=gm, handout=as_markdown)
    table = csv_rows.structs(shown.view, shown.view.plays.Vitals, shown.characters) if csv else None
    return Result(
        found,
        lambda: (render.sheets if names else render.table)(found),
        {},
        lambda: _markdown(shown),
        as_markdown,
        table,
    )
