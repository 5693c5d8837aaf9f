"""Users' own SQL, on a connection where the database itself refuses to write."""

import math
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy.exc import DBAPIError

from ledger.errors import Refused
from ledger.rules import limits
from ledger.store import failures
from ledger.store.log import Log
from ledger.store.views import PUBLIC
from ledger.text import counted

# Well under a writer's patience: on SQLite, a running query holds writers up.
SECONDS = 5
MOST_ROWS = 100_000
_MOST_TEXT = 50_000_000
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_HINT = f"Give one SELECT over the views {', '.join(PUBLIC)}."


class Answer(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


def ask(log: Log, sql: str, seconds: int = SECONDS) -> Answer:
    limits.text("The query", sql)
    try:
        connection = log.db.address.engine("ro").connect()
    except DBAPIError as error:
        raise failures.explain(error.orig or error, log.db.label) from None
    with closing(connection):
        driver: Any = connection.connection.driver_connection
        try:
            run = _postgres if log.db.postgres else _sqlite
            return run(driver, log.id, sql, seconds)
        except connection.dialect.loaded_dbapi.Error as error:
            if str(error) == "interrupted" or getattr(error, "sqlstate", "") == "57014":
                raise Refused(
                    f"The query was stopped after {counted(seconds, 'second')}",
                    "Narrow it with WHERE, or allow it longer with --seconds.",
                ) from None
            cause = str(error).partition("\n")[0]
            raise Refused(f"The database refused the query: {cause}", _HINT) from None


def _scope(driver: Any, schema: str, campaign: int) -> None:
    """Temporary views hide the stored ones, so that a query sees this campaign alone."""
    for view in PUBLIC:
        driver.execute(
            f"CREATE TEMP VIEW {view} AS SELECT * FROM {schema}.{view} WHERE campaign = {campaign}"
        )


def _sqlite(driver: sqlite3.Connection, campaign: int, sql: str, seconds: int) -> Answer:
    _scope(driver, "main", campaign)
    # Its first use declares a virtual table, which the authorizer would take for a write.
    driver.execute("SELECT * FROM json_each('[]')").fetchall()
    driver.execute("PRAGMA query_only = ON")
    driver.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2_000_000)
    driver.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
    )
    deadline = time.monotonic() + seconds
    driver.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
    cursor = driver.execute(sql)
    return _answer(cursor.description, cursor)


def _postgres(driver: Any, campaign: int, sql: str, seconds: int) -> Answer:
    driver.execute("BEGIN")
    _scope(driver, driver.execute("SELECT quote_ident(current_schema())").fetchone()[0], campaign)
    driver.execute("SET TRANSACTION READ ONLY")
    driver.execute(f"SET LOCAL statement_timeout = {seconds * 1000}")
    driver.execute("SET LOCAL cursor_tuple_fraction = 1")
    # A declared cursor takes exactly one statement, and only a query.
    with driver.cursor(name="answer") as cursor:
        cursor.execute(sql)
        return _answer(cursor.description, cursor.fetchmany(MOST_ROWS + 1))


def _answer(description: Any, rows: Iterable[Any]) -> Answer:
    if not description:
        raise Refused("That is not a query", _HINT)
    answer, size = Answer([column[0] for column in description], []), 0
    for row in rows:
        answer.rows.append([_plain(value) for value in row])
        size += sum(len(value) for value in answer.rows[-1] if isinstance(value, str))
        if len(answer.rows) > MOST_ROWS or size > _MOST_TEXT:
            raise Refused(
                f"The query was stopped: it gives more than {MOST_ROWS:,} rows or 50 MB",
                "Narrow it with WHERE or LIMIT.",
            )
    return answer


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    is_number = isinstance(value, float | Decimal) and math.isfinite(value)
    return float(value) if is_number else str(value)
