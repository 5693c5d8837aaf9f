"""Completion in a shell, through Typer's scripts."""

from typing import Any

import typer
from typer._click.shell_completion import CompletionItem
from typer.core import TyperCommand

from ledger.cli.run import Run
from ledger.commands.syntax import completion
from ledger.history import names
from ledger.text import normalise


def complete(run: Run, args: list[str]) -> None:
    """Answers the shell, or installs or shows its script, and exits."""

    class Line(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            ctx.obj = list(args)
            return super().parse_args(ctx, [] if ctx.resilient_parsing else args)

        def shell_complete(self, ctx: Any, incomplete: str) -> list[CompletionItem]:
            run.foresee(ctx.obj)
            return [
                *map(
                    CompletionItem,
                    _as_typed(incomplete, completion.offers(run, ctx.obj, incomplete)),
                )
            ]

    app = typer.Typer()
    app.command(cls=Line)(lambda: None)
    app(args)


def _as_typed(typed: str, offers: list[str]) -> list[str]:
    """A shell keeps only what starts with the typed letters, and doesn't quote it for us."""
    plain = (c if c.replace("-", "").isalnum() else "-".join(names.words(c)) for c in offers)
    size, start = len(typed), normalise(typed)
    return [typed + c[size:] for c in plain if normalise(c[:size]) == start]
