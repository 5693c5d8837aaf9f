"""From a command line to its exit code. One-shot commands, scripts and the prompt all come here."""

import os
import sys

from ledger.cli import streams
from ledger.cli.run import Run
from ledger.commands.declare import Param
from ledger.commands.reply import Reply
from ledger.commands.syntax import line, parser
from ledger.errors import LedgerError, Refused, Replaced, StoreError
from ledger.fields import Switch
from ledger.progress import WATCHER

_COMPLETING = "_LEDGER_COMPLETE", "_CAMPAIGN_LEDGER_COMPLETE"
_COMPLETION = {"--install-completion", "--show-completion"}
_VERSION = Param("version", Switch())


class Exit(Exception):
    """A command has said all that there is to say, and failed."""


def _answer(run: Run, args: list[str]) -> Reply:
    if "--version" not in args or parser.split(run, args)[0]:
        return line.run(run, line.parse(run, args))
    from importlib.metadata import version

    number = version("campaign-ledger")
    return Reply.saying({"version": number}, f"campaign-ledger {number}")


def execute(run: Run, args: list[str]) -> int:
    run.foresee(args := parser.undashed(args, [*parser.settings(run), _VERSION]))
    WATCHER.set(run.progress)
    try:
        if result := _answer(run, args):
            run.answer(result)
        sys.stdout.flush()
        return 0
    except Exit:
        return 1
    except streams.OutputLost as lost:
        if lost.unread and not run.stored:  # As after `| head`, which is no news.
            raise
        error: LedgerError = Refused(
            f"The answer couldn't be written: {lost}", "Check where standard output goes."
        )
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
    if isinstance(error, Replaced):
        run.close()
    if run.stored:  # To report a failure would invite a duplicate.
        run.warn(f"{run.stored}, so don't enter it again. {error}.")
        return 0
    return run.refuse(error)


INTERRUPTED = Refused("Interrupted", "A command is stored whole or not at all; `log` shows which.")


def main(args: list[str]) -> int:
    streams.prepare()
    run = Run()
    try:
        if any(map(os.environ.get, _COMPLETING)) or _COMPLETION.intersection(args[:1]):
            from ledger.cli.shell_completion import complete

            complete(run, args)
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
