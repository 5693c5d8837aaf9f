"""Reading and writing users' files, with errors that name the way out."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from ledger.errors import Refused, UsageError, quoted
from ledger.files.drafts import drafted, private_like

WESTERN = "windows-1252"
NAME_THE_ENCODING = (
    "Save it as UTF-8, or give --encoding, such as windows-1250, windows-1251 or shift-jis."
)
_SQLITE = b"SQLite format 3\0"


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise Refused(f"{path} can't be read: {_cause(error)}", "Check the path.") from None
    with file:
        yield file


def text_of(path: Path, data: bytes, encoding: str | None) -> tuple[str, bool]:
    """A file's text, and whether it was only assumed to be in `WESTERN`."""
    if encoding is None:
        from charset_normalizer import from_bytes  # Slow to import, and seldom needed.

        if (match := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
            raise Refused(f"{path} is not text in UTF-8, UTF-16 or {WESTERN}", NAME_THE_ENCODING)
        return str(match), match.encoding == "cp1252"
    try:
        if codecs.lookup(encoding).name in ("idna", "punycode"):  # For host names, and very slow.
            raise LookupError(encoding)
        return data.decode(encoding).removeprefix("\ufeff"), False
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"Line {line} of {path} is not {quoted(encoding)} text"
        raise Refused(problem, NAME_THE_ENCODING) from None
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {quoted(encoding)}", NAME_THE_ENCODING) from None


def lines(text: TextIO, longest: int) -> Iterator[tuple[int, str]]:
    """Each with its number. One is read at a time, so that a pipe is answered as it is written."""
    for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
        if len(line) > longest:
            raise Refused(f"Line {number} is over {longest:,} characters long", "Check the file.")
        yield number, line


@contextmanager
def named(path: Path | None) -> Iterator[None]:
    """Says which file the system refused to write."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise Refused(
            f"{path} can't be written: {_cause(error)}",
            "Check that its folder exists, and that it has room and lets you write.",
        ) from None


@contextmanager
def writing(path: Path, *, force: bool, database: Path | None = None) -> Iterator[Path]:
    """Gives a draft of `path`, as private as the database that it comes from, and as the file
    that it replaces."""
    with named(path):
        _check_target(path, force, database)
        with drafted(path, private_like(database, path)) as draft:
            yield draft
            _check_target(path, force, database)


def same(path: Path, other: Path | None) -> bool:
    with suppress(OSError, ValueError):
        return other is not None and path.samefile(other)
    return False


def _check_target(path: Path, force: bool, database: Path | None) -> None:
    if same(path, database):
        raise Refused(f"{path} is the campaign's own database", "Choose another file.")
    # SQLite would take it for the new file's own, and roll that back into nonsense.
    if (journal := Path(f"{path}-journal")).exists():
        raise Refused(f"{path} is being written, or a crash left {journal}", "Choose another file.")
    if not path.exists():
        return
    if not path.is_file():
        raise Refused(f"{path} is not an ordinary file", "Give a file's name.")
    if not force:
        raise Refused(f"{path} already exists", "Choose another name, or replace it with --force.")


def is_database(path: Path) -> bool:
    with reading(path) as file:
        return file.read(len(_SQLITE)) == _SQLITE
