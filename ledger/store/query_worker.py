"""Runs one query on SQLite, as a program of its own.

SQLite can't be interrupted inside a function such as LIKE, so only ending the process keeps a
time limit. This imports nothing of ours, so that it starts at once.
"""

import json
import math
import os
import sqlite3
import sys
import threading
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

MOST_ROWS = 100_000
OUT_OF_TIME = 3
_MOST_TEXT = 50_000_000
_MOST_MEMORY = 1_000_000_000
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}


def collected(description: Any, rows: Iterable[Any]) -> dict[str, Any]:
    """Either database's answer as plain data, unless it is `too_big`."""
    kept, size = [], 0
    for row in rows:
        kept.append(values := [_plain(value) for value in row])
        size += sum(len(value) for value in values if isinstance(value, str))
        if len(kept) > MOST_ROWS or size > _MOST_TEXT:
            return {"too_big": True}
    return {"columns": [column[0] for column in description or ()], "rows": kept}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    is_number = isinstance(value, float | Decimal) and math.isfinite(value)
    return float(value) if is_number else str(value)


def _run(uri: str, patience: float, scope: list[str], sql: str, seconds: int) -> dict[str, Any]:
    db = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=patience)
    db.execute("BEGIN")
    for statement in scope:
        db.execute(statement)
    # Their first use declares a virtual table, which the authorizer would take for a write.
    db.execute("SELECT * FROM json_each('[]'), json_tree('[]'), main.sqlite_master").fetchall()
    db.execute("PRAGMA query_only = ON")
    db.execute(f"PRAGMA hard_heap_limit = {_MOST_MEMORY}")
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2_000_000)
    db.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
    )
    # Our own alarm, so that the limit holds even if whoever asked was killed.
    alarm = threading.Timer(seconds, os._exit, [OUT_OF_TIME])
    alarm.start()
    try:
        cursor = db.execute(sql)
        return collected(cursor.description, cursor)
    finally:
        alarm.cancel()
        db.close()


if __name__ == "__main__":
    try:
        reply = _run(**json.load(sys.stdin))
    except MemoryError:
        reply = {"error": "it needs too much memory"}
    except sqlite3.Error as error:
        reply = {"error": str(error), "name": getattr(error, "sqlite_errorname", "_")}
    sys.stdout.write(json.dumps(reply))
