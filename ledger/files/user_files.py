"""Reading and writing users' files, with errors that name the way out."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ledger.errors import Refused
from ledger.files.drafts import drafted, private_like

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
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


def wide_encoding(start: bytes) -> str | None:
    """The encoding of a file that starts so, if it is UTF-16 or UTF-32."""
    for marks, encoding in _MARKS:
        if start.startswith(marks):
            return encoding
    even, odd = start[:64:2].count(0), start[1:64:2].count(0)
    if max(even, odd) > len(start[:64]) / 4 and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decoded(data: bytes) -> str:
    """UTF-8, or else what Windows saves in Western Europe and the Americas."""
    data = data.removeprefix(codecs.BOM_UTF8)
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeDecodeError):
            return data.decode(encoding)
    return data.decode("latin-1")


def text_lines(file: io.BufferedReader, longest: int) -> Iterator[str]:
    """A line at a time, so that a pipe is answered as it is written."""
    wide = wide_encoding(file.peek(64)[:64])
    text = io.TextIOWrapper(file, wide or "latin-1", "replace")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line) > longest:
                raise Refused(
                    f"Line {number} is over {longest:,} characters long", "Check the file."
                )
            yield line if wide or line.isascii() else decoded(line.encode("latin-1"))
    finally:
        with suppress(ValueError):
            text.detach()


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
