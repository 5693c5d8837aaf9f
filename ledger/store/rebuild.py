"""Making the projections again from the log."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

from sqlalchemy import delete, func, select

from ledger.errors import StoreError
from ledger.history.chain import Record, checked
from ledger.store import schema
from ledger.store.log import Log
from ledger.store.projector import Projector

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called now and then with how many are done, and of how many."""
WATCHER: ContextVar[Callable[[str], AbstractContextManager[Progress | None]]] = ContextVar(
    "WATCHER"
)
"""A front end's progress bar, for long work that lies deep inside a command."""


def watching(doing: str) -> AbstractContextManager[Progress | None]:
    return WATCHER.get(lambda _: nullcontext())(doing)


def tracked(items: Iterable[T], total: int, progress: Progress | None) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        if progress and not done % 500:
            progress(done, total)
        yield item


def whole(log: Log, progress: Progress | None = None) -> Iterator[Record]:
    """Every event, held against its hash. It needs no projections."""
    length = log.length(projected=False)
    return tracked(checked(log.onward(1, length)), length, progress)


def check_not_cut(log: Log) -> None:
    """The projections may be the only trace of what was cut, so don't wipe them unasked."""
    length = log.length(projected=False)
    for table in schema.PROJECTIONS:
        latest = select(func.max(table.c.known_from)).where(table.c.campaign == log.id)
        if (log.db.value(latest) or 0) > length:
            raise StoreError(
                f"Event {length + 1} is missing: the log was cut short",
                "`restore` a backup or a longer export, or accept the loss with `rebuild --force`.",
                event=length + 1,
            )


def wipe(log: Log) -> None:
    for table in schema.PROJECTIONS:
        log.db.run(delete(table).where(table.c.campaign == log.id))


def rebuild(log: Log, progress: Progress | None = None) -> int:
    """Returns the number of events."""
    with log.db.transaction(log.id):
        wipe(log)
        projector = Projector(log, 0)
        for record in whole(log, progress):
            projector.project(record, log.event(record))
        projector.pending.flush()
        return log.length()


def rebuild_all(logs: Iterable[Log]) -> None:
    """A broken log, or a missing game, holds up no other.
    It is left without projections, so its next use says so."""
    for log in logs:
        try:
            with watching("Rebuilding") as progress:
                rebuild(log, progress)
        except StoreError as error:
            if not error.details.keys() & {"event", "game"}:
                raise
            wipe(log)
