"""The server's way to its database: a few connections for all its campaigns, each used by one
thread at a time."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from enum import Enum, auto
from functools import partial
from typing import TypeVar

from anyio import CapacityLimiter, to_process, to_thread

from ledger.commands.unit import UnitOfWork
from ledger.errors import Replaced, StoreError
from ledger.store import catalog, opening
from ledger.store.db.address import Address
from ledger.store.db.database import Database
from ledger.store.log import Log

T = TypeVar("T")


class Lane(Enum):
    """Work waits only for other work in its lane, so that no report holds up a hit."""

    WATCH = auto()
    RECORD = auto()
    PUSH = auto()
    GM = auto()
    GUESTS = auto()
    LONG = auto()
    """In another process, since a busy thread slows the others. Its work has to pickle."""


class Connection:
    """It remembers each campaign that it has worked on."""

    def __init__(self, address: Address, follows: Callable[[Database], Log] | None) -> None:
        self.db, self._follows = opening.connect(address), follows
        self._units: dict[str, UnitOfWork] = {}

    def unit(self, uid: str) -> UnitOfWork:
        if unit := self._units.pop(uid, None):
            with suppress(Replaced):
                unit.log.head()
                return self._units.setdefault(uid, unit)
        self.db.follow_path()
        log = catalog.with_uid(self.db, uid)
        if (log := log or (self._follows(self.db) if self._follows else None)) is None:
            raise Replaced(f"That campaign is no longer in {self.db.label}", "Restore it.")
        log.game  # noqa: B018 - refuses a missing game now, not in the middle of a page
        return self._units.setdefault(log.uid, UnitOfWork(log, keeps_copies=False))

    def close(self) -> None:
        self.db.close()


def _on(uid: str, work: Callable[[UnitOfWork], T], connection: Connection) -> T:
    return work(connection.unit(uid))


def _apart(address: Address, work: Callable[[Connection], T]) -> T:
    with closing(Connection(address, None)) as connection:
        return work(connection)


class Connections:
    def __init__(self, address: Address, follows: Callable[[Database], Log] | None = None) -> None:
        """`follows` finds what to serve in a database that no longer has the campaign."""
        # Or the workers of the long lane would run a stray token.py in the current folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        self.address, self._follows = address, follows
        self._idle: dict[Lane, list[Connection]] = {lane: [] for lane in Lane}
        # SQLite has one writer for the whole file.
        wide = {Lane.GM: 3, Lane.GUESTS: 3, Lane.LONG: 2, Lane.RECORD: 1 if address.path else 3}
        self._room = {lane: CapacityLimiter(wide.get(lane, 1)) for lane in Lane}

    def now(self, lane: Lane, work: Callable[[Connection], T]) -> T:
        """In this thread."""
        try:
            connection = self._idle[lane].pop()
        except IndexError:
            connection = Connection(self.address, self._follows)
        try:
            return work(connection)
        except StoreError:
            connection.close()
            raise
        finally:
            self._idle[lane].append(connection)

    async def run(self, lane: Lane, work: Callable[[Connection], T]) -> T:
        if lane is Lane.LONG:
            return await self.apart(partial(_apart, self.address, work), cancellable=True)
        return await to_thread.run_sync(self.now, lane, work, limiter=self._room[lane])

    async def work(self, uid: str, lane: Lane, work: Callable[[UnitOfWork], T]) -> T:
        return await self.run(lane, partial(_on, uid, work))

    async def apart(self, work: Callable[[], T], *, cancellable: bool = False) -> T:
        """In the long lane, with no connection."""
        return await to_process.run_sync(
            work, cancellable=cancellable, limiter=self._room[Lane.LONG]
        )
