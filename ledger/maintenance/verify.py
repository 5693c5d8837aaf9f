"""Checking the log against its hashes, and the projections against the log."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from sqlalchemy import Table, bindparam, select

from ledger.errors import StoreError
from ledger.games.sql import STILL
from ledger.history import positions
from ledger.history.chain import Receipt, broken
from ledger.history.layout import Layout
from ledger.maintenance import repair
from ledger.maintenance.validate_records import sound
from ledger.progress import Progress, part
from ledger.store.db import guards, schema
from ledger.store.db.failures import bad_projections
from ledger.store.log import Log, founding
from ledger.store.projection.rebuild import FIRST_PASS, whole
from ledger.store.projection.whole_replay import WholeReplay
from ledger.store.story import receipts, roster
from ledger.store.story.story import Story


def verify(log: Log, receipt: Receipt | None = None, progress: Progress | None = None) -> int:
    """Returns how many events it checked. Only SQLite's own check holds up writers."""
    log.db.check_pages()
    length = log.length(projected=False)
    init = founding(next(whole(log, None, length)))
    fresh = Log(log.db, log.id, log.uid, log.name)  # It remembers no earlier event 1.
    deque(sound(fresh, whole(log, part(progress, 0, FIRST_PASS), length)), maxlen=0)
    if log.uid != init.id:
        raise bad_projections("Event 1 doesn't match the campaign that it is under", event=1)
    if receipt:
        receipts.held(log, receipt, length)
    if faults := repair.faults(log.db):
        raise bad_projections(
            f"The log is whole, but these were removed or changed: {', '.join(faults)}"
        )
    layout = fresh.layout(length)
    for table, batches in WholeReplay(fresh, layout).tables(part(progress, FIRST_PASS, 1)):
        _compare(log, table, chain.from_iterable(batches), length)
    _compare_with_replay(Story(fresh, length), layout)
    with log.db.direct() as connection:
        missing = guards.missing(connection)
    if missing:
        raise StoreError(
            f"The log is whole, but its guards were removed or changed: {', '.join(missing)}",
            "Hold it against a receipt with `verify --receipt`. `rebuild` puts the guards back.",
        )
    return length


@cache
def _in_order(table: Table) -> Any:
    campaign, *columns = table.c
    return (
        select(*columns)
        .where(campaign == bindparam("c"), columns[0] >= bindparam("cursor"))
        .order_by(*list(table.primary_key)[1:])
        .limit(bindparam("size"))
    )


def _as_it_was(log: Log, table: Table, values: Any, known: int) -> tuple[Any, ...] | None:
    """A row as it stood at event `known`, whatever was written since."""
    row = dict(zip(table.c.keys()[1:], values, strict=True))
    if row["known_from"] > known:
        if row["known_from"] > (latest := log.length()):
            raise broken(latest + 1, "is missing: the log was cut short")
        return None
    if known < row.get("known_until", 0) < STILL and row["known_until"] <= log.length():
        row["known_until"] = STILL
    if positions.appended(known) < row.get("stop", "") < positions.FOREVER:
        if row["stop"] <= positions.appended(log.length()):
            row.update(stop=positions.FOREVER, lasting=1)
    return tuple(row.values())


def _compare(log: Log, table: Table, replayed: Iterator[Any], known: int) -> None:
    stored = log.db.paged(_in_order(table), "" if table is schema.steps else -STILL, c=log.id)
    for right in chain(replayed, [None]):
        if (ours := next(stored, None)) == right:
            continue
        # It may only be that someone has written since.
        then = (_as_it_was(log, table, row, known) for row in chain([ours] if ours else (), stored))
        if (ours := next(filter(None, then), None)) != right:
            deque(then, maxlen=0)  # A cut log is the graver finding, so look on for one.
            index = table.c.keys().index("number" if "number" in table.c else "known_from") - 1
            event = min(row[index] for row in (ours, right) if row)
            raise bad_projections(
                f"The log is whole, but the projections differ from a replay at event {event}",
                event=event,
            )


def _compare_with_replay(story: Story, layout: Layout) -> None:
    """A check on the ledger itself, as the same code may have made both sides of the other."""
    replayed = layout.replay(story.log.opening_rules, story.log.stored(story.known)).states
    on_table = {id: state for id, state in replayed.items() if not state.retired}
    retired = {stint.id for stint in roster.present(story, story.end, retired=True)}
    if on_table != roster.states(story, story.end) or retired != replayed.keys() - on_table.keys():
        raise StoreError(
            "A straight replay disagrees with the projections, which is a fault in the ledger",
            "Your log is whole. Please report this, with an export of the campaign.",
        )
