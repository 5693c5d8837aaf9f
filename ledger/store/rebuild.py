"""Making the projections again from the log."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from sqlalchemy import delete, func, select
from sqlalchemy.exc import DBAPIError

from ledger import events as ev
from ledger.errors import StoreError
from ledger.history.chain import checked
from ledger.store import guards, schema
from ledger.store.log import Log
from ledger.store.projector import Projector

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""Called now and then with how many are done, and of how many."""


def tracked(items: Iterable[T], total: int, progress: Progress | None) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        if progress and not done % 500:
            progress(done, total)
        yield item


def rebuild(
    log: Log, progress: Progress | None = None, *, force: bool = False
) -> tuple[int, list[str]]:
    """Returns the number of events, and the guards that had to be put back."""
    db = log.db
    with db.transaction(log.id):
        length = log.length()
        for table in schema.PROJECTIONS:
            # The projections may be the only trace of what was cut, so don't wipe them unasked.
            latest = select(func.max(table.c.known_from)).where(table.c.campaign == log.id)
            if not force and (db.value(latest) or 0) > length:
                raise StoreError(
                    f"Event {length + 1} is missing: the log was cut short",
                    "Import a longer export after `rebuild --force`, or restore a backup.",
                    event=length + 1,
                )
            db.run(delete(table).where(table.c.campaign == log.id))
        projector = Projector(log, 0)
        for record in tracked(checked(log.onward(1, length)), length, progress):
            event = record.event()
            if isinstance(event, ev.StoryEvent):
                projector.tell(record, event, new=False)
            elif isinstance(event, ev.Correction):
                projector.correct(record, event)
        projector.pending.flush()
        try:
            return length, guards.install(db.connection)
        except DBAPIError as error:
            raise db.failure(error) from None
