"""Tells SQLite's query planner what a long campaign looks like.

With no statistics it takes `campaign = ?` to narrow a table to ten rows, and so scans the whole
story rather than use an index. Fixed figures give every database the same plans.
"""

from sqlalchemy import Connection

# An index's rows, then how many share a value of its first column, its first two, and so on.
_FIGURES = {
    "events": "100000 100000 1",
    "events_by_retry_key": "1000 1000 1",
    "steps": "100000 100000 2 1 1",
    "steps_by_character": "100000 100000 20 1",
    "steps_by_tag": "10000 10000 20 1 1 1",
    "slots": "1000 1000 1 1",
    "slots_by_position": "1000 1000 1",
    "stints": "20000 20000 2 1 1",
    "stints_by_name": "20000 20000 5",
    "stints_by_stop": "20000 20000 10000 5000 2 1",
}


def install(connection: Connection) -> None:
    if connection.dialect.name != "sqlite":
        return
    run = connection.exec_driver_sql
    run("ANALYZE sqlite_master")  # Makes the table.
    run("DELETE FROM sqlite_stat1")
    rows = [(index.partition("_by_")[0], index, stat) for index, stat in _FIGURES.items()]
    run("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", rows)
    run("ANALYZE sqlite_master")  # Loads it.
