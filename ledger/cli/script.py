"""`play` from a file or a pipe."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import cast

from ledger.cli.app import Exit, execute
from ledger.cli.run import Run
from ledger.commands.syntax import tokens
from ledger.errors import LedgerError, Refused
from ledger.files import user_files

LEAVE = ("exit", "quit")


def play_line(run: Run, line: str, number: int | None = None) -> int:
    """The exit code of one line. A blank line and a comment do nothing."""
    if not (line := line.strip()) or line.startswith("#"):
        return 0
    own = run.next_line(number)
    try:
        words = tokens.split(line)
    except LedgerError as error:
        return own.refuse(error)
    return execute(own, words)


def play_script(run: Run, file: Path | None, keep_going: bool) -> None:
    if file is None and sys.stdin is None:
        raise Refused("There is no input to read", "Give a file, as in `play evening.txt`.")
    refused = False
    pipe = None if file else cast(io.BufferedReader, sys.stdin.buffer)
    with user_files.reading(file) if file else nullcontext(pipe) as source:
        assert source is not None
        for number, line in enumerate(user_files.text_lines(source, 20 * tokens.LONGEST_LINE), 1):
            if line.strip() in LEAVE:
                break
            if play_line(run, line, number):
                refused = True
                if not keep_going:
                    break
    if refused:
        raise Exit
