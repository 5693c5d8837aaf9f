"""From a command line to its exit code. One-shot commands, scripts and the prompt all come here."""

import os
import re
import sys
from contextlib import redirect_stdout
from difflib import get_close_matches
from functools import cache
from io import StringIO
from itertools import takewhile
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ledger.cli import catalogue, naming, streams
from ledger.cli.options import switch
from ledger.cli.run import Run
from ledger.errors import LedgerError, Refused, StoreError, UsageError, quoted

_COMPLETING = "_LEDGER_COMPLETE", "_CAMPAIGN_LEDGER_COMPLETE"


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(catalogue.HOMES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        name = catalogue.ALIASES.get(cmd_name.lower(), cmd_name.lower())
        if name in catalogue.HOMES:
            return catalogue.load(name)
        if ctx.resilient_parsing:
            return None
        near = get_close_matches(name[:50], [*catalogue.HOMES, *catalogue.ALIASES], n=1)
        raise UsageError(
            f"There is no command {quoted(cmd_name)}",
            f"Did you mean {near[0]}?" if near else "`ledger --help` lists them.",
        )


def _ledger(
    run: Run, version: Annotated[bool, switch("--version", "Print the version.")] = False
) -> None:
    """An auditable record of tabletop combat, for Blacksad and Band of Bastards."""
    if not version:
        raise UsageError("No command was given", "`ledger --help` lists them; try `ledger demo`.")
    from importlib.metadata import version as installed

    number = installed("campaign-ledger")
    run.answer({"version": number}, [f"campaign-ledger {number}"])


@cache
def root() -> Any:
    app = typer.Typer(cls=_Commands)
    app.callback(invoke_without_command=True, epilog="Example: ledger hit john 9 --location arm")(
        catalogue.entry_point(catalogue.Spec(_ledger, "", {}))
    )
    return catalogue.built(app)


def _misuse(error: typer.TyperException) -> LedgerError:
    message = error.format_message().rstrip(".")
    if re.match(r"No such option\W+-[\d.]", message):
        return UsageError(
            "A number can't be negative", "To take damage back use `undo`, `amend` or `heal`."
        )
    path = getattr(getattr(error, "ctx", None), "command_path", "ledger")
    name = path.partition(" ")[2].lower()
    spec = catalogue.SPECS.get(catalogue.ALIASES.get(name, name))
    example = f"For example: `{spec.example}`. " if spec else ""
    return UsageError(message[:300], f"{example}`{path} --help` has more.")


def _invoke(run: Run, words: list[str]) -> None:
    run.words = words
    try:
        with root().make_context("ledger", list(words), obj=run) as ctx:
            root().invoke(ctx)
    except naming.Rejoined as again:
        _invoke(run, again.words)


def _help_as_json(run: Run, words: list[str]) -> None:
    try:
        with redirect_stdout(StringIO()) as printed:
            _invoke(run, words)
    except typer.Exit:
        run.print_json({"help": printed.getvalue()})
    else:  # It was only some option's text.
        sys.stdout.write(printed.getvalue())


def execute(run: Run, args: list[str]) -> int:
    # Until the line is parsed, this is all that there is to say how to answer it.
    wants_json = run.json or "--json" in takewhile("--".__ne__, args)
    if args[:1] == ["help"]:
        args = [*args[1:], "--help"]
    try:
        (_help_as_json if wants_json and "--help" in args else _invoke)(run, args)
        sys.stdout.flush()
        return 0
    except typer.Exit as done:
        return done.exit_code
    except streams.OutputLost as lost:
        if lost.unread and not run.stored:  # As after `| head`, which is no news.
            raise
        error: LedgerError = Refused(
            f"The answer couldn't be written: {lost}", "Check where standard output goes."
        )
    except typer.TyperException as misuse:
        error = _misuse(misuse)
    except LedgerError as refusal:
        error = refusal
    except OSError as failure:
        error = Refused(f"The system refused: {failure}", "Check the disk and the paths given.")
    except Exception as fault:
        if os.environ.get("LEDGER_DEBUG"):
            raise
        error = StoreError(
            f"The ledger failed unexpectedly: {type(fault).__name__}: {str(fault)[:200]}",
            "Run `verify`. If that passes, report this; LEDGER_DEBUG=1 gives the details.",
        )
    if error.details.get("replaced"):
        run.close()
    if run.stored:  # To report a failure would invite a duplicate.
        run.warn(f"{run.stored}, so don't enter it again. {error}.")
        return 0
    run.json = wants_json
    return run.refuse(error)


INTERRUPTED = Refused("Interrupted", "A command is stored whole or not at all; `log` shows which.")


def main(args: list[str]) -> int:
    streams.prepare()
    run = Run()
    try:
        if any(map(os.environ.get, _COMPLETING)):
            root().main(args)
        code = execute(run, args or ["--help"])
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        run.refuse(INTERRUPTED)
        return 130
    except streams.OutputLost:
        return 1
    finally:
        run.close()
