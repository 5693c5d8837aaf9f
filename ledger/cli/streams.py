"""Standard output and error, on a terminal that may not speak UTF-8."""

import codecs
import io
import sys

_PLAINER = {
    "→": "->",
    "≥": ">=",
    "×": "x",
    "−": "-",
    "–": "-",
    "…": "...",
    "·": ".",
    "“": '"',
    "”": '"',
    "█": "#",
    "▄": "_",
    "░": "-",
    "●": "*",
    "○": "o",
    "─": "-",
    "│": "|",
    "\u200d": "",
}


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_PLAINER.get(letter, ascii(letter)[1:-1]) for letter in letters), error.end


def prepare() -> None:
    codecs.register_error("ledger-plainer", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ledger-plainer")


class Data(io.StringIO):
    """Standard output for CSV and Markdown: UTF-8 in a file or a pipe, whatever the locale."""

    def write(self, text: str) -> int:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.flush()
            sys.stdout.buffer.write(text.encode())
        else:
            sys.stdout.write(text)
        return len(text)
