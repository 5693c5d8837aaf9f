import sys
from pathlib import Path
from typing import Annotated

from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.render.base import say
from ledger.cli.run import Run
from ledger.cli.script import play_script
from ledger.errors import Refused, UsageError


def _not_within_play(run: Run, name: str) -> None:
    if run.playing:
        raise UsageError(f"`{name}` can't run inside `play`", "Run it in another terminal.")


@command("play", "play evening.txt")
def play(
    run: Run,
    file: Annotated[Path | None, o.argument("[FILE]", "Commands, one a line.")] = None,
    keep_going: Annotated[bool, o.switch("--keep-going", "Go on after a refusal.")] = False,
) -> None:
    """Stay open at a prompt, or run commands from a file or a pipe."""
    _not_within_play(run, "play")
    if file is None and sys.stdin is not None and sys.stdin.isatty():
        from ledger.cli.prompt import play_at_prompt

        play_at_prompt(run)
    else:
        play_script(run, None if str(file) == "-" else file, keep_going)


@command("serve", "serve --port 8642")
def serve(
    run: Run,
    host: Annotated[str, o.option("--host", "ADDRESS", "0.0.0.0 lets phones in.")] = "127.0.0.1",
    port: Annotated[int, o.number("--port", "8642 by default; 0 picks a free one.")] = 8642,
    allow_host: Annotated[
        list[str] | None, o.option("--allow-host", "NAME", "A name that players reach it by.")
    ] = None,
    gm: Annotated[bool, o.switch("--gm", "Show the secrets too. Loopback only.")] = False,
) -> None:
    """Serve a read-only page of the table that follows the game."""
    _not_within_play(run, "serve")
    try:
        from ledger.web.server import Server
    except ImportError:
        raise Refused(
            "`serve` needs the `web` extra", 'In the project\'s folder, run: pip install ".[web]"'
        ) from None
    server = Server(run.campaign, host, port, allow_host or (), gm=gm)
    whose = "The GM's view" if gm else "The players' view"
    run.answer({"url": server.url}, [say(f"{whose} is at {server.url}  (Ctrl-C stops it)")])
    sys.stdout.flush()
    server.run()
