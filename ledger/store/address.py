"""From what the user gave as `--db` to an engine, and to a label that is safe to show."""

import os
import re
import sqlite3
from pathlib import Path

from sqlalchemy import Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from ledger.errors import StoreError

_MISTYPED_URL = re.compile(r"postgres(ql)?:(?!//)|.*\bpassword=(?<![?&]password=)")
_URL_HINT = "Give a file's path, or postgresql://USER:PASSWORD@HOST/DATABASE."


def patience() -> float:
    """Seconds that a writer waits for another."""
    try:
        return min(max(0.01, float(os.environ.get("LEDGER_WAIT", ""))), 3600)
    except ValueError:
        return 30


class Address:
    def __init__(self, target: str | os.PathLike[str]) -> None:
        self._text = text = os.fspath(target)
        self.path: Path | None = None
        scheme, is_url, rest = text.partition("://")
        if "\0" in text or not text or _MISTYPED_URL.match(text):
            raise StoreError("That is not the address of a database", _URL_HINT)
        if not is_url or scheme == "sqlite":
            self.label = rest[1:] if is_url else text
            self.path = Path(os.path.expanduser(self.label))  # noqa: PTH111 - never raises
        elif scheme in ("postgresql", "postgres", "postgresql+psycopg"):
            if rest.count("@") > 1:
                raise StoreError("The database URL has a second @", "In a password, write it %40.")
            self.label = "postgresql://" + re.sub(r"^.*@|\?.*", "", rest, flags=re.DOTALL)
        else:
            raise StoreError("The ledger keeps campaigns in SQLite or PostgreSQL only", _URL_HINT)

    def engine(self, mode: str) -> Engine:
        """`mode` is SQLite's: ro, rw, or rwc to create the file."""
        return self._postgres() if self.path is None else self._sqlite(self.path, mode)

    @staticmethod
    def _sqlite(path: Path, mode: str) -> Engine:
        uri = f"{path.absolute().as_uri()}?mode={mode}"

        def connect() -> sqlite3.Connection:
            # The driver's own transactions leave out reads and DDL, so we begin ours by hand.
            connection = sqlite3.connect(
                uri, uri=True, isolation_level=None, timeout=patience(), check_same_thread=False
            )
            # The default rollback journal, not WAL: a plain copy of the file must hold everything.
            try:
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA fullfsync = ON")
                # Until a writer's cache spills into the file, readers can go on.
                connection.execute("PRAGMA cache_size = -32000")
            except sqlite3.Error:
                connection.close()
                raise
            return connection

        return create_engine("sqlite://", creator=connect, poolclass=NullPool)

    def _postgres(self) -> Engine:
        try:
            url = make_url(self._text).set(drivername="postgresql+psycopg")
            engine = create_engine(
                url,
                poolclass=NullPool,
                isolation_level="AUTOCOMMIT",
                connect_args={
                    "client_encoding": "utf8",
                    "connect_timeout": url.query.get("connect_timeout", 10),
                },
            )
        except ImportError:
            raise StoreError(
                "PostgreSQL needs the `postgres` extra",
                'In the project\'s folder, run: pip install ".[postgres]"',
            ) from None
        except (ArgumentError, ValueError):
            raise StoreError("The database URL can't be read", _URL_HINT) from None
        wait = f"SET lock_timeout = {round(patience() * 1000)}"
        event.listen(engine, "connect", lambda connection, _: connection.execute(wait))
        return engine
