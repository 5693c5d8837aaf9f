"""`play` from a file or a pipe."""

import io
import sys
from pathlib import Path
from typing import TextIO

from ledger.cli.app import Exit, execute
from ledger.cli.run import Run
from ledger.commands.syntax import tokens
from ledger.errors import LedgerError, Refused, UsageError
from ledger.files import user_files

LEAVE = ("exit", "quit")
_MOST_BYTES = 50_000_000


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


def _script(file: Path | None, encoding: str | None) -> TextIO:
    if file is None:
        if sys.stdin is None:
            raise Refused("There is no input to read", "Give a file, as in `play evening.txt`.")
        if encoding:
            raise UsageError("--encoding is for a file", "A pipe is always UTF-8.")
        # A bad byte is refused with its own line, and not with an earlier one of the same block.
        return open(
            sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", closefd=False
        )
    with user_files.reading(file) as source:
        data = source.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise Refused(f"{file} is over {_MOST_BYTES // 10**6} MB", "Split it.")
    text, assumed = user_files.text_of(file, data, encoding)
    if assumed:  # A script has no preview, so a wrong guess would store garbled names.
        raise Refused(
            f"{file} is not UTF-8, so its names might be misread",
            "Save it as UTF-8, or give --encoding: windows-1252 for Western European text,"
            " windows-1250, windows-1251, shift-jis…",
        )
    return io.StringIO(text, newline=None)


def play_script(run: Run, file: Path | None, encoding: str | None, keep_going: bool) -> None:
    refused = False
    with _script(file, encoding) as script:
        for number, line in user_files.lines(script, 20 * tokens.LONGEST_LINE):
            if line.strip() in LEAVE:
                break
            if play_line(run, line, number):
                refused = True
                if not keep_going:
                    break
    if refused:
        raise Exit
