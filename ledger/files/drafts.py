"""Files beside the database: their names, their modes and their safety."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ledger.errors import StoreError

COMPANIONS = ("", "-journal", "-wal", "-shm")
"""A file and those that SQLite would apply to whatever has its name."""


def private_like(*paths: Path | None) -> int:
    """The mode for a copy: it is open to nobody whom one of these files keeps out."""
    mode = 0o666
    for path in filter(None, paths):
        with suppress(OSError):
            mode &= path.stat().st_mode
    return mode | 0o600


def unused(path: Path, middle: str, suffix: str) -> Path:
    """A free name beside `path`, such as campaign.db.0001-2.bak."""
    names = (f"{path.name}.{middle}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
    return next(free for name in names if not os.path.lexists(free := path.with_name(name)))


def sync_folder(path: Path) -> None:
    """Makes a file's new name outlast a power cut, where the system can."""
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def drafted(path: Path, mode: int) -> Iterator[Path]:
    """Gives an empty file beside `path`, which takes its place only once it is whole."""
    draft = path.parent / f".ledger-{secrets.token_hex(6)}.part"
    draft.touch(mode)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path)
    except StoreError as error:
        error.message = error.message.replace(str(draft), str(path))
        raise
    finally:
        draft.unlink(missing_ok=True)
