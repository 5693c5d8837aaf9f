"""The commands that put the table on the web."""

import sys
from typing import Annotated

from ledger.cli.run import Run
from ledger.cli.start import not_within_play
from ledger.commands.call import Result
from ledger.commands.declare import START, command
from ledger.errors import Refused
from ledger.fields import Number, Switch, Text
from ledger.reports.render.base import say


@command("serve", START, "serve --port 8642", local=True)
def serve(
    run: Run,
    *,
    host: Annotated[str, Text("0.0.0.0 lets phones in.", metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, Number("8642 by default; 0 picks a free one.")] = 8642,
    allow_host: Annotated[
        list[str] | None, Text("A name that players reach it by.", metavar="NAME", many=True)
    ] = None,
    gm: Annotated[bool, Switch("Show the secrets too. Loopback only.")] = False,
) -> None:
    """Serve a read-only page of the table that follows the game."""
    not_within_play(run, "serve")
    try:
        from ledger.web.server import Server
    except ImportError:
        raise Refused(
            "`serve` needs the `web` extra", 'In the project\'s folder, run: pip install ".[web]"'
        ) from None
    server = Server(run.reader().story.log, host, port, allow_host or (), gm=gm)
    whose = "The GM's view" if gm else "The players' view"
    run.answer(
        Result({"url": server.url}, lambda: [say(f"{whose} is at {server.url}  (Ctrl-C stops it)")])
    )
    sys.stdout.flush()
    server.run()
