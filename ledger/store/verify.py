"""Checking the log against its hashes, and the projections against the log."""

from collections.abc import Iterator
from functools import cache
from itertools import starmap, zip_longest
from operator import eq
from typing import Any

from sqlalchemy import Table, bindparam, select

from ledger.errors import StoreError
from ledger.games.sql import STILL
from ledger.history import positions
from ledger.history.chain import Receipt, broken
from ledger.store import guards, receipts, repair, roster, schema
from ledger.store.database import often
from ledger.store.failures import bad_projections
from ledger.store.log import Log, founding
from ledger.store.rebuild import Progress, whole
from ledger.store.restore import restore, scratch
from ledger.store.story import Story


def verify(log: Log, receipt: Receipt | None = None, progress: Progress | None = None) -> int:
    """Returns how many events it checked. Only SQLite's own check holds up writers."""
    log.db.check_pages()
    with scratch() as db:
        fresh, length = restore(db, whole(log, progress))
        if (log.uid, log.name) != (fresh.uid, founding(fresh.record(1)).name):
            raise bad_projections("Event 1 doesn't match the campaign that it is under", event=1)
        if receipt:
            receipts.held(log, receipt, length)
        if faults := repair.faults(log.db):
            raise bad_projections(
                f"The log is whole, but these were removed or changed: {', '.join(faults)}"
            )
        for table in schema.PROJECTIONS:
            _compare(log, fresh, table, length)
        _compare_with_replay(Story(fresh, length))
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
    return often(
        select(*columns)
        .where(campaign == bindparam("c"), columns[0] >= bindparam("cursor"))
        .order_by(*list(table.primary_key)[1:])
        .limit(bindparam("size"))
    )


def _stored(log: Log, table: Table) -> Iterator[Any]:
    return log.db.paged(_in_order(table), "" if table is schema.steps else 0, c=log.id)


def _rows(log: Log, table: Table, known: int) -> Iterator[dict[str, Any]]:
    """A table's rows as they stood at event `known`, whatever was written since."""
    names, end, latest = table.c.keys()[1:], positions.appended(known), known
    for values in _stored(log, table):
        row = dict(zip(names, values, strict=True))
        if row["known_from"] > known:
            if row["known_from"] > latest and row["known_from"] > (latest := log.length()):
                raise broken(latest + 1, "is missing: the log was cut short")
            continue
        if row.get("known_until", 0) > known:
            if latest < row["known_until"] < STILL:
                latest = log.length()
            if row["known_until"] <= latest:
                row["known_until"] = STILL
        if end < row.get("stop", "") < positions.FOREVER:
            if row["stop"] <= positions.appended(latest := log.length()):
                row.update(stop=positions.FOREVER, lasting=1)
        yield row


def _compare(log: Log, fresh: Log, table: Table, known: int) -> None:
    if all(starmap(eq, zip_longest(_stored(log, table), _stored(fresh, table)))):
        return
    # It may only be that someone has written since.
    stored = _rows(log, table, known)
    for ours, right in zip_longest(stored, _rows(fresh, table, known)):
        if ours != right:
            for _ in stored:  # A cut log is the graver finding, so look on for one.
                pass
            event = min(row.get("number", row["known_from"]) for row in (ours, right) if row)
            raise bad_projections(
                f"The log is whole, but the projections differ from a replay at event {event}",
                event=event,
            )


def _compare_with_replay(story: Story) -> None:
    """A check on the ledger itself: the partial replay of corrections against a straight replay."""
    replayed = story.log.replay(story.known).states
    on_table = {id: state for id, state in replayed.items() if not state.retired}
    retired = {stint.id for stint in roster.present(story, story.end, retired=True)}
    if on_table != roster.states(story, story.end) or retired != replayed.keys() - on_table.keys():
        raise StoreError(
            "A straight replay disagrees with the projections, which is a fault in the ledger",
            "Your log is whole. Please report this, with an export of the campaign.",
        )
