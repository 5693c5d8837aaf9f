"""Following a database as others write to it, for a front end that stays open."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from sqlalchemy import select

from ledger import events as ev
from ledger.errors import StoreError
from ledger.history.chain import Receipt
from ledger.store import invites
from ledger.store.db import schema
from ledger.store.db.address import Address
from ledger.store.db.database import CHANNEL, Database
from ledger.store.invites import Invite
from ledger.store.log import Log

_c, _e = schema.campaigns.c, schema.events.c
_THEIRS = schema.invites.c.campaign_uid == _c.uid
_MARKS = select(
    _c.uid,
    select(_e.hash)
    .where(_e.campaign == _c.id)
    .order_by(_e.number.desc())
    .limit(1)
    .scalar_subquery(),
    *(
        select(one).select_from(schema.invites).where(_THEIRS).scalar_subquery()
        for one in invites.MARK
    ),
    _c.name,
)
_MOST_COMPARED = 100


class Pulse(NamedTuple):
    """Everything about a campaign that a page can depend on."""

    campaign: str = ""
    number: int = 0
    mark: tuple[object, ...] = ()
    """It changes with the log, the invitations and the campaign's name."""
    receipt: str = ""
    follows: str = ""
    """The receipt before this one, if the story has only been added to since."""
    invites: dict[str, Invite] = {}


def marks(db: Database) -> dict[str, tuple[object, ...]]:
    """Each campaign's `Pulse.mark`, by one query."""
    db.follow_path()
    return {uid: tuple(mark) for uid, *mark in db.rows(_MARKS)}


def pulse(log: Log, last: Pulse) -> Pulse:
    """`last` itself, if nothing has changed."""
    head = log.head(projected=True) or log.record(1)
    if (mark := (head.hash, *invites.mark(log), log.name)) == last.mark:
        return last
    near = (
        last.mark and log.uid == last.campaign and 0 <= head.number - last.number < _MOST_COMPARED
    )
    records = log.since(last.number, head.number) if near else []
    added = bool(records) and records[0].hash == last.mark[0]
    added = added and not any(
        record.inserted or record.kind in ev.PLACELESS for record in records[1:]
    )
    invited = last.invites if added and mark[1:] == last.mark[1:] else invites.every(log)
    receipt = str(Receipt.of(log.uid, head))
    return Pulse(log.uid, head.number, mark, receipt, last.receipt if added else "", invited)


class Listener:
    """Calls `wake` whenever anyone commits, where PostgreSQL can tell us. A pooler can't."""

    def __init__(self, address: Address, wake: Callable[[], object]) -> None:
        self.listening = False
        self._done = threading.Event()
        if address.path is None:
            threading.Thread(target=self._run, args=(address, wake), daemon=True).start()

    def stop(self) -> None:
        self._done.set()

    def _run(self, address: Address, wake: Callable[[], object]) -> None:
        import psycopg

        while not self._done.is_set():
            with suppress(StoreError, psycopg.Error), closing(Database(address)) as db:
                with db.direct() as connection:
                    driver: Any = connection.connection.driver_connection
                if driver.prepare_threshold is None:
                    return
                driver.execute(f"LISTEN {CHANNEL}")
                self.listening = True
                wake()  # For what came meanwhile.
                while not self._done.is_set():
                    for _ in driver.notifies(timeout=1):
                        wake()
            self.listening = False
            wake()
            self._done.wait(1)
