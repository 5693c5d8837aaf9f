"""Standard output and error, which may be closed or full. A file or a pipe gets UTF-8."""

import errno
import io
import os
import sys
from typing import Any


class OutputLost(Exception):
    """Not an OSError, so that it is never taken for trouble with the user's own files."""

    def __init__(self, error: OSError) -> None:
        super().__init__((error.strerror or "it failed").lower())
        self.unread = isinstance(error, BrokenPipeError)


class _Guarded(io.TextIOWrapper):
    """Drops what it couldn't write, which would otherwise fail again at every later flush."""

    def __init__(self, stream: Any, *, quiet: bool) -> None:
        self._sink, self._quiet = _Sink(stream and stream.fileno()), quiet
        super().__init__(io.BufferedWriter(self._sink), "utf-8", newline="\n", line_buffering=quiet)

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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
