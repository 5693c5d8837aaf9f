"""From what the user gave as `--db` to an engine, and to a label that is safe to show."""

import os
import re
import sqlite3
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from itertools import cycle
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from sqlalchemy import Connection, Engine, NullPool, create_engine

from ledger import extras
from ledger.errors import StoreError

OLDEST_SQLITE = (3, 31)
_MISTYPED_URL = re.compile(r"postgres(ql)?:(?!//)|.*\bpassword=(?<![?&]password=)")
_URL_HINT = "Give a file's path, or postgresql://USER:PASSWORD@HOST/DATABASE."
_TIME_OUTS = {
    "connect_timeout": 10,
    # Without these, a connection that goes silent is waited on for a quarter of an hour or more.
    "keepalives_idle": 4,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


def patience() -> float:
    """Seconds that a writer waits for another."""
    try:
        return min(max(0.01, float(os.environ.get("LEDGER_WAIT", ""))), 3600)
    except ValueError:
        return 30


def sqlite_uri(path: PurePath, mode: str) -> str:
    """Not `as_uri`, which makes a host of a Windows server's name, and SQLite takes no host."""
    text = path.as_posix()
    rooted = text if text.startswith("/") else f"/{text}"
    return f"file://{quote(os.fsencode(rooted), safe='/:')}?mode={mode}"


def check_sqlite(version: tuple[int, ...] = sqlite3.sqlite_version_info) -> None:
    if version < OLDEST_SQLITE:
        have, need = (".".join(map(str, numbers)) for numbers in (version, OLDEST_SQLITE))
        raise StoreError(
            f"This Python has SQLite {have}, and the ledger needs {need} or later",
            "Install a newer Python, or upgrade the system's SQLite library.",
        )


class Address:
    def __init__(self, target: str | os.PathLike[str]) -> None:
        text = os.fspath(target)
        self.path: Path | None = None
        scheme, is_url, rest = text.partition("://")
        if "\0" in text or not text or _MISTYPED_URL.match(text):
            raise StoreError("That is not the address of a database", _URL_HINT)
        if not is_url or scheme == "sqlite":
            self.label = rest[1:] if is_url else text
            self.path = Path(os.path.expanduser(self.label))  # noqa: PTH111 - never raises
        elif scheme in ("postgresql", "postgres", "postgresql+psycopg"):
            self._settings = _settings(rest)
            self.label = _label(self._settings)
        else:
            raise StoreError("The ledger keeps campaigns in SQLite or PostgreSQL only", _URL_HINT)

    @staticmethod
    def of(target: "Target") -> "Address":
        return target if isinstance(target, Address) else Address(target)

    def connect(self, *, create: bool = False) -> Connection:
        if self.path is None:
            return _postgres(self._settings)
        return _sqlite(sqlite_uri(self.path.absolute(), "rwc" if create else "rw"))


Target = str | os.PathLike[str] | Address


def _sqlite(uri: str) -> Connection:
    check_sqlite()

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

    _CONNECT.set(connect)
    return _sqlite_engine().connect()


_CONNECT: ContextVar[Callable[[], Any]] = ContextVar("connect")


@cache
def _sqlite_engine() -> Engine:
    """One for all files, since an engine compiles each statement anew."""
    return create_engine("sqlite://", creator=lambda: _CONNECT.get()(), poolclass=NullPool)


@cache
def _postgres_engine() -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        creator=lambda: _CONNECT.get()(),
        poolclass=NullPool,
        isolation_level="AUTOCOMMIT",
        pool_reset_on_return=None,  # It would log a traceback for a connection that was killed.
    )


def _settings(rest: str) -> dict[str, Any]:
    """A URL after its scheme, as psycopg reads it."""
    try:
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise StoreError("PostgreSQL needs the `postgres` extra", extras.hint("postgres")) from None
    # A bare @ or / in a password would have the rest of it taken for a host, and shown.
    place, *query = re.split(r"(?=\?\w+=)", rest, maxsplit=1)
    login, at, place = place.rpartition("@")
    try:
        login = ":".join(quote(unquote_to_bytes(part), safe="") for part in login.split(":", 1))
        url = f"postgresql://{login}{at}{place}{''.join(query).replace('@', '%40')}"
        settings = conninfo_to_dict(url)
    except (Error, ValueError):  # Its own words would quote the URL.
        settings = None
    if settings is None or not re.fullmatch(r"[\d,]*", str(settings.get("port", ""))):
        raise StoreError("The database URL can't be read", _URL_HINT)
    return {**_TIME_OUTS, **settings, "client_encoding": "utf8"}


def _label(settings: dict[str, Any]) -> str:
    hosts, ports = (settings.get(key, "").split(",") for key in ("host", "port"))
    hosts = [f"[{host}]" if ":" in host else host.replace("/", "%2F") for host in hosts]
    places = (f"{h}:{p}" if p else h for h, p in zip(hosts, cycle(ports)))
    return f"postgresql://{','.join(places)}/{settings.get('dbname', '')}"


def _postgres(settings: dict[str, Any]) -> Connection:
    import psycopg

    schemas: list[str] = []

    def connect() -> Any:
        driver: Any = psycopg.connect(**settings, autocommit=True)
        process, schemas[:] = driver.execute(
            "SELECT pg_backend_pid(), current_schemas(false)::text[]"
        ).fetchone()
        # A pooler makes up the process id that it greets us with. Behind one the session is
        # shared with other clients, so nothing may outlast a transaction.
        if process == driver.info.backend_pid:
            driver.execute(f"SET lock_timeout = {round(patience() * 1000)}")
        else:
            driver.prepare_threshold = None
        return driver

    _CONNECT.set(connect)
    connection = _postgres_engine().connect()
    if len(schemas) > 1:  # A table that ours lacks must not be found in the next.
        connection.execution_options(schema_translate_map={None: schemas[0]})
    return connection
