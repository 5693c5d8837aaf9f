"""Standard output and error, which may be closed or full, or not speak UTF-8."""

import codecs
import errno
import io
import os
import sys
from typing import Any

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


class OutputLost(Exception):
    """Not an OSError, so that it is never taken for trouble with the user's own files."""

    def __init__(self, error: OSError) -> None:
        super().__init__((error.strerror or "it failed").lower())
        self.unread = isinstance(error, BrokenPipeError)


class _Guarded(io.TextIOWrapper):
    """Drops what it couldn't write, which would otherwise fail again at every later flush."""

    def __init__(self, stream: Any, *, quiet: bool) -> None:
        self._sink, self._quiet = _Sink(stream and stream.fileno()), quiet
        encoding = stream.encoding if stream else "utf-8"
        super().__init__(io.BufferedWriter(self._sink), encoding, line_buffering=quiet)

    def flush(self) -> None:
        super().flush()
        error, self._sink.error = self._sink.error, None
        if error and not self._quiet:
            raise OutputLost(error)


class _Sink(io.RawIOBase):
    def __init__(self, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self.error: OSError | None = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        if self._descriptor is None:
            raise OSError(errno.EBADF, "standard output is closed")
        return self._descriptor

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.error else os.write(self.fileno(), data)
        except OSError as error:
            self.error = error
            return len(data)


def prepare() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None or (stream is getattr(sys, f"__{name}__") and not stream.isatty()):
            setattr(sys, name, _Guarded(stream, quiet=name == "stderr"))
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
