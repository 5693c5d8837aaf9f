"""Appending to the log, with the projections, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from msgspec.structs import astuple

from ledger import events as ev
from ledger.history import times
from ledger.history.chain import Record, digest
from ledger.store.db import schema
from ledger.store.log import Log
from ledger.store.projection.projector import Projector

_SESSION_EDGES = (ev.SessionStart.kind, ev.SessionEnd.kind)


class Writer:
    """What it remembers of the table lasts between transactions, until someone else writes."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.projector = Projector(log, 0)
        self.began = ""
        """When the open transaction got its turn, which is when its events are recorded."""
        self.session_edges: list[str] = []
        """The kind of each start and end of a session in that transaction."""
        self._hash: str | None = None

    @property
    def length(self) -> int:
        return self.projector.known

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        with self.log.db.transaction(self.log.id, keep=keep):
            self.catch_up()
            self.session_edges = []
            self.began = times.stamp(datetime.now(UTC))
            try:
                yield
                self.projector.pending.flush()
            except BaseException:
                self._hash = None
                raise

    def catch_up(self) -> None:
        """Forgets the table, if the log is no longer as this writer left it."""
        head = self.log.head(projected=True)
        if (latest := head.hash if head else "") != self._hash:
            self.projector = Projector(self.log, head.number if head else 0)
            self._hash = latest

    def append(self, record: Record, event: ev.Event) -> None:
        """Stores a new event, or one that is hashed already. Raises Forbidden for a new one
        that the rules refuse, with nothing changed."""
        assert self._hash is not None
        new = not record.hash
        if new:
            record.hash = digest(self._hash, record)
        self.projector.project(record, event, new)
        self.projector.pending.add(schema.events, (astuple(record),))
        self._hash = record.hash
        if record.kind in _SESSION_EDGES:
            self.session_edges.append(record.kind)
