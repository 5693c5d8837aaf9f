"""The quickest way to put many rows into a table, with each driver's own cursor."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import Table

_FEW = 8
AT_ONCE = 64
"""Rows in one statement. An old SQLite takes no more than 999 values."""


@cache
def _into(
    table: Table, start: tuple[int, ...], empty: tuple[int, ...], mark: str, rows: int
) -> str:
    names = [f'"{c.name}"' for at, c in enumerate(table.c, -len(start)) if at not in empty]
    row = ", ".join([*map(str, start), *[mark] * (len(names) - len(start))])
    return f"INTO {table.name} ({', '.join(names)}) VALUES {', '.join([f'({row})'] * rows)}"


def sqlite(table: Table, rows: Sequence[Any], start: tuple[int, ...], cursor: Any) -> None:
    values, width, empty = [*chain.from_iterable(rows)], len(rows[0]), []
    # The driver is slow to bind a None, so columns with nothing in them are left out.
    for at in reversed(range(width)):
        if values[at] is None and values[at::width].count(None) == len(rows):
            del values[at::width]
            width -= 1
            empty.append(at)
    even = len(rows) // AT_ONCE * AT_ONCE * width
    for count, first, end in ((AT_ONCE, 0, even), (1, even, len(values))):
        size = count * width
        if some := [values[at : at + size] for at in range(first, end, size)]:
            # OR FAIL spares a journal for the statement. Any failure undoes the transaction.
            cursor.executemany(f"INSERT OR FAIL {_into(table, start, (*empty,), '?', count)}", some)


def postgres(table: Table, rows: Sequence[Any], start: tuple[int, ...], cursor: Any) -> None:
    """COPY fires the guards as INSERT does."""
    if len(rows) <= _FEW:
        cursor.execute(f"INSERT {_into(table, start, (), '%s', len(rows))}", [*chain(*rows)])
        return
    names = ", ".join(f'"{column.name}"' for column in table.columns)
    with cursor.copy(f"COPY {table.name} ({names}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row((*start, *row))
    if table.name == "events":
        # The guard's plan from when the table was small reads every event for each new one.
        cursor.execute("DISCARD PLANS")
