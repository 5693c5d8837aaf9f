"""Users' own SQL, on a connection where the database itself refuses to write."""

import json
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import text

from ledger.errors import Refused, StoreError
from ledger.fields import TEXT, Number
from ledger.store.db import failures, views
from ledger.store.db.address import patience, sqlite_uri
from ledger.store.db.database import Database
from ledger.store.log import Log
from ledger.text import counted

# Well under a writer's patience: on SQLite, a running query holds writers up.
SECONDS = 5


class Rows(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


def ask(log: Log, sql: str, seconds: int = SECONDS) -> Rows:
    from ledger.store.query_worker import MOST_ROWS

    TEXT.check("The query", sql)
    Number("", 1, 3_600).check("--seconds", seconds)
    named = (name for name in views.of(log.game, log.db.postgres) if name != views.CLOCK)
    hint = f"Give one SELECT over the views {', '.join(named)}."
    path = log.db.path
    reply = _sqlite(log, path, sql, seconds) if path else _postgres(log, sql, seconds)
    if "out_of_time" in reply:
        raise Refused(
            f"The query was stopped after {counted(seconds, 'second')}",
            "Narrow it with WHERE, or allow it longer with --seconds.",
        )
    if "too_big" in reply:
        raise Refused(
            f"The query was stopped: it gives more than {MOST_ROWS:,} rows or 50 MB",
            "Narrow it with WHERE or LIMIT.",
        )
    if "error" in reply:
        cause = reply["error"].partition("\n")[0]
        raise Refused(f"The database refused the query: {cause}", hint)
    if not reply["columns"]:
        raise Refused("That is not a query", hint)
    return Rows(**reply)


def _scope(log: Log, schema: str) -> list[str]:
    """Temporary views hide the stored ones, so that a query sees this campaign alone."""
    with log.db.direct() as connection:
        missing, blocked = views.missing(connection), views.blocked(connection)
        stored = views.wanted(connection)
    if missing:
        raise failures.bad_projections(f"Some views are missing: {', '.join(missing)}")
    sources = {view: f"{schema}.{view}" for view in stored if view not in (*blocked, views.CLOCK)}
    own = views.of(log.game, log.db.postgres).items()
    sources |= {view: f"({query}) own" for view, query in own if query != stored.get(view)}
    return [
        f"CREATE TEMP VIEW {view} AS SELECT * FROM {source} WHERE campaign = {log.id}"
        for view, source in sources.items()
    ]


def _sqlite(log: Log, path: Path, sql: str, seconds: int) -> dict[str, Any]:
    import subprocess

    from ledger.store import query_worker

    job = {"uri": sqlite_uri(path.absolute(), "ro"), "scope": _scope(log, "main"), "sql": sql}
    done = subprocess.run(
        [sys.executable, "-I", "-S", query_worker.__file__],
        input=json.dumps(job | {"patience": patience(), "seconds": seconds}).encode(),
        capture_output=True,
    )
    if done.returncode == query_worker.OUT_OF_TIME:
        return {"out_of_time": True}
    if done.returncode:
        raise StoreError(
            f"The query's process ended with code {done.returncode}",
            "It may have run out of memory: narrow it with WHERE or LIMIT.",
        )
    reply: dict[str, Any] = json.loads(done.stdout)
    error = sqlite3.Error(reply.get("error"))
    error.sqlite_errorname = reply.get("name", "_")
    if failures.sort_of(error) in ("busy", "disk", "closed"):
        raise failures.explain(error, log.db.label)
    return reply


def _postgres(log: Log, sql: str, seconds: int) -> dict[str, Any]:
    import socket

    import psycopg

    from ledger.store.query_worker import MOST_ROWS, collected

    late = threading.Event()

    def hang_up() -> None:
        """The server too looks at its clock only between some functions."""
        late.set()
        with (
            suppress(OSError, psycopg.Error),
            socket.fromfd(driver.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line,
        ):
            line.shutdown(socket.SHUT_RDWR)

    with closing(Database(log.db.address)) as db, db.direct() as connection:
        driver: Any = connection.connection.driver_connection
        scope = _scope(log, db.value(text("SELECT quote_ident(current_schema())")))
        alarm = threading.Timer(seconds + 0.5, hang_up)
        alarm.start()
        try:
            driver.execute(f"BEGIN; SET LOCAL statement_timeout = {seconds * 1000}")
            driver.execute(";".join([*scope, "SET TRANSACTION READ ONLY"]))
            driver.execute("SET LOCAL cursor_tuple_fraction = 1")
            # A declared cursor takes exactly one statement, and only a query.
            with driver.cursor(name="answer") as cursor:
                cursor.execute(sql)
                return collected(cursor.description, cursor.fetchmany(MOST_ROWS + 1))
        except psycopg.Error as error:
            if late.is_set() or error.sqlstate == "57014":
                return {"out_of_time": True}
            return {"error": str(error)}
        finally:
            alarm.cancel()
            if driver.broken:
                connection.invalidate()
