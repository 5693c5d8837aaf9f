"""Making the projections again from the log."""

from collections import deque
from collections.abc import Iterable, Iterator

from sqlalchemy import delete, func, select

from ledger.errors import BrokenLog, MissingGame
from ledger.history.chain import Record, checked
from ledger.progress import Progress, part, tracked, watching
from ledger.store.db import schema
from ledger.store.log import Log
from ledger.store.projection.whole_replay import WholeReplay

FIRST_PASS = 0.3
"""The share of a progress bar that checking a log takes, before it is replayed."""


def whole(log: Log, progress: Progress | None = None, length: int = 0) -> Iterator[Record]:
    """Every event, held against its hash. It needs no projections."""
    length = length or log.length(projected=False)
    return tracked(checked(log.onward(1, length)), length, progress)


def check_not_cut(log: Log) -> None:
    """The projections may be the only trace of what was cut, so don't wipe them unasked."""
    length = log.length(projected=False)
    for table in schema.PROJECTIONS:
        latest = select(func.max(table.c.known_from)).where(table.c.campaign == log.id)
        if (log.db.value(latest) or 0) > length:
            raise BrokenLog(
                f"Event {length + 1} is missing: the log was cut short",
                "`restore` a backup or a longer export, or accept the loss with `rebuild --force`.",
                event=length + 1,
            )


def wipe(log: Log) -> None:
    for table in schema.PROJECTIONS:
        campaign, db = table.c.campaign, log.db
        # With no condition, SQLite frees the pages without reading the rows.
        ends = (db.value(select(end(campaign))) for end in (func.min, func.max))
        alone = not db.postgres and all(end == log.id for end in ends)
        db.run(delete(table) if alone else delete(table).where(campaign == log.id))


def project(log: Log, length: int, progress: Progress | None) -> None:
    """In a transaction, after a first pass that has checked the log."""
    wipe(log)
    for table, batches in WholeReplay(log, log.layout(length)).tables(
        part(progress, FIRST_PASS, 1)
    ):
        for rows in batches:
            log.db.insert(table, rows, log.id)


def rebuild(log: Log, progress: Progress | None = None) -> int:
    """Returns the number of events."""
    with log.db.transaction(log.id):
        length = log.length(projected=False)
        deque(whole(log, part(progress, 0, FIRST_PASS), length), maxlen=0)
        project(log, length, progress)
        return length


def rebuild_all(logs: Iterable[Log]) -> None:
    """A broken log, or a missing game, holds up no other.
    It is left without projections, so its next use says so."""
    for log in logs:
        try:
            with watching("Rebuilding") as progress:
                rebuild(log, progress)
        except (BrokenLog, MissingGame):
            wipe(log)
