"""The server's way to its campaign: a few connections, each used by one thread at a time."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from anyio import CapacityLimiter, to_process, to_thread

from ledger.commands.builtin.founding import Founding
from ledger.commands.unit import UnitOfWork
from ledger.errors import NoCampaign, Replaced, StoreError
from ledger.store import catalog, invites, opening
from ledger.store.db.address import Address
from ledger.store.invites import Invite
from ledger.web import join_links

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


class Pulse(NamedTuple):
    """Everything that a page can depend on."""

    campaign: str
    receipt: str
    """Not the log's length, which another log may share. Empty while there is no campaign."""
    invites: dict[str, Invite]


class Connections:
    def __init__(self, address: Address, campaign: str | None, uid: str = "") -> None:
        # Or the workers of the long lane would run a stray token.py in the current folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._address: Any = address
        self._name, self._uid = campaign, uid
        self._idle: dict[Lane, list[UnitOfWork]] = {lane: [] for lane in Lane}
        wide = {Lane.GM: 3, Lane.GUESTS: 3, Lane.LONG: 2}
        self._room = {lane: CapacityLimiter(wide.get(lane, 1)) for lane in Lane}
        self._owner: tuple[str, Invite] | None = None
        self._owned = ""
        self._url = ""

    def admit_owner(self, author: str, url: str) -> str:
        """A token for whoever starts the server. It is stored once there is a campaign."""
        token = invites.new_token()
        self._owner, self._url = (token, Invite(author, gm=True)), url
        self.pulse()
        return token

    def _open(self) -> UnitOfWork:
        with ExitStack() as on_failure:
            on_failure.callback((db := opening.connect(self._address)).close)
            # Keep to the same campaign, even if the database has gained another.
            same = (log for log in catalog.logs(db) if log.uid == self._uid)
            log = next(same, None) or catalog.find(db, self._name)
            log.game  # noqa: B018 - refuses a missing game now, not in the middle of a page
            on_failure.pop_all()
        self._uid = log.uid
        return UnitOfWork(log)

    def _take(self, lane: Lane) -> UnitOfWork:
        with suppress(IndexError):
            unit = self._idle[lane].pop()
            try:
                unit.log.head()
                return unit
            except StoreError as error:
                unit.close()
                if not isinstance(error, Replaced):
                    raise
        return self._open()

    def _do(self, lane: Lane, work: Callable[[UnitOfWork], T]) -> T:
        unit = self._take(lane)
        try:
            return work(unit)
        finally:
            self._idle[lane].append(unit)

    @classmethod
    def _apart(cls, where: tuple[Address, str | None, str], work: Callable[[UnitOfWork], T]) -> T:
        with closing(cls(*where)._open()) as unit:
            return work(unit)

    async def work(self, lane: Lane, work: Callable[[UnitOfWork], T]) -> T:
        if lane is Lane.LONG:
            where = self._address, self._name, self._uid
            return await to_process.run_sync(
                self._apart, where, work, cancellable=True, limiter=self._room[lane]
            )
        return await to_thread.run_sync(self._do, lane, work, limiter=self._room[lane])

    def pulse(self) -> Pulse:
        try:
            return self._do(Lane.WATCH, self._pulse)
        except NoCampaign:
            if self._uid or not self._owner:
                raise
            return Pulse("", "", {invites.hashed(self._owner[0]): self._owner[1]})

    def _pulse(self, unit: UnitOfWork) -> Pulse:
        log, owner = unit.log, self._owner
        invited = invites.every(log)
        if owner and invites.hashed(owner[0]) not in invited:
            if self._owned == log.uid:  # It was revoked.
                self._owner = None
            else:
                invites.keep(log, *owner)
                join_links.remember(log.uid, self._url)
                invited = invites.every(log)
        self._owned = log.uid
        return Pulse(log.uid, str(log.receipt(log.length())), invited)

    async def look(self) -> Pulse:
        return await to_thread.run_sync(self.pulse, limiter=self._room[Lane.WATCH])

    async def found(self, founding: Founding) -> None:
        def work() -> None:
            with closing(opening.connect(self._address, create=True)) as db:
                self._uid = founding.carry_out(db).uid

        await to_thread.run_sync(work, limiter=self._room[Lane.WATCH])
