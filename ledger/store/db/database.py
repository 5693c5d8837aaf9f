"""One connection, with explicit transactions and errors that a GM can act on."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Table, func, select, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from ledger.errors import NoCampaign, StoreError
from ledger.store.db import failures, inserts
from ledger.store.db.address import Address, Target, patience

WHOLE_DATABASE = 0
CHANNEL = "campaign_ledger"
"""On PostgreSQL, every commit is announced here."""
_LOCK_SPACE = 0x1ED6E5
_PAGE = 2_048
_LAYOUT = "SELECT group_concat(name || ' ' || rootpage) FROM sqlite_master"
_FEW = 8
_LONGEST_COPY = 60

T = TypeVar("T")


class Database:
    def __init__(self, target: Target, *, create: bool = False) -> None:
        self.address = Address.of(target)
        self.label = self.address.label
        self.path = self.address.path
        self.postgres = self.path is None
        if self.path is not None and not create and not os.path.exists(self.path):  # noqa: PTH110
            raise no_campaign(self.label)
        self.sandbox = False
        """It is a throwaway copy, so it gives no receipts."""
        self._create = create
        self._connection: Connection | None = None
        self._file: object = None
        self._writing = self._was_lost = False
        self.rewrites = 0
        """It goes up whenever rows that this connection has read may have been changed or lost."""
        self.mutex = threading.RLock()
        self.on_reopen: Callable[[Database], object] = lambda db: None
        """Called when the file may have become another, such as one of an older format."""

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            if self._writing:
                raise failures.explain(ConnectionError(), self.label, lost=True)
            self._connection = self.address.connect(create=self._create)
            self._create, self._file = False, self._look_afresh()
        return self._connection

    @contextmanager
    def direct(self) -> Iterator[Connection]:
        """The connection itself, with its errors explained."""
        with self.mutex:
            self.rewrites += 1
            try:
                yield self.connection
            except DBAPIError as error:
                raise self.failure(error) from None

    def _look_afresh(self) -> object:
        """Empties SQLite's page cache, and says which file this is and where its tables lie.

        SQLite trusts its cache while the file's change counter and size stay the same, as they do
        from one backup to the next. A timestamp can be too coarse to tell them apart either.
        """
        if self.path and self._connection:
            driver: Any = self._connection.connection.driver_connection
            try:
                driver.execute("PRAGMA shrink_memory")
                return self.path.stat().st_ino, driver.execute(_LAYOUT).fetchall()
            except (OSError, sqlite3.Error) as error:
                if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                    raise failures.explain(error, self.label) from None
        return None

    def follow_path(self) -> None:
        """Starts a command on the file as it is now, even if another was put in its place."""
        with self.mutex:
            if self.postgres or self._writing:
                return
            if self._connection is None or self._file != self._look_afresh():
                self.close()
                try:
                    self.on_reopen(self)
                except BaseException:
                    self.close()
                    raise

    def close(self) -> None:
        """The next use opens it again."""
        with self.mutex:
            connection, self._connection = self._connection, None
            self.rewrites += 1
            if connection is not None:
                with suppress(SQLAlchemyError):
                    connection.close()

    def failure(self, error: DBAPIError) -> StoreError:
        """Drops the connection, so that the next command starts clean."""
        self.close()
        lost = error.connection_invalidated
        return failures.explain(error.orig or error, self.label, lost=lost)

    def rows(self, statement: Executable, /, **values: object) -> Sequence[Any]:
        """Plain tuples, all at once: an open cursor would hold up SQLite's writers."""
        with self.mutex:
            was_idle = self._connection is not None and not self._writing
            try:
                with self.connection.execute(statement, values) as result:
                    return result.cursor.fetchall()
            except sqlite3.Error as error:  # Met part-way, such as a damaged page.
                self.close()
                raise failures.explain(error, self.label) from None
            except DBAPIError as error:
                failure = self.failure(error)
                if was_idle and error.connection_invalidated:  # As after the server's restart.
                    return self.rows(statement, **values)
                raise failure from None

    def _drive(self, work: Callable[[Any], T]) -> T:
        """Gives `work` a cursor of the driver's own. The caller holds the mutex."""
        with self.direct() if self._connection is None else nullcontext(self._connection) as made:
            driver: Any = made.connection.driver_connection
        try:
            return work(driver.cursor())
        except driver.Error as error:
            lost = self._was_lost = self.postgres and driver.closed
            self.close()
            raise failures.explain(error, self.label, lost=lost) from None

    def value(self, statement: Executable, /, **values: object) -> Any:
        rows = self.rows(statement, **values)
        return rows[0][0] if rows else None

    def paged(
        self,
        statement: Executable,
        /,
        cursor: object,
        fetch: Callable[..., Sequence[Any]] | None = None,
        **values: object,
    ) -> Iterator[Any]:
        """A long read in short ones. The statement is ordered by its first column, starts at
        `cursor` inclusive, and is limited to `size`. `fetch` stands in for `rows`."""
        size, fetch = _FEW, fetch or self.rows
        while len(rows := fetch(statement, cursor=cursor, size=size, **values)) == size:
            cursor, whole = rows[-1][0], size
            while whole and rows[whole - 1][0] == cursor:
                whole -= 1
            yield from rows[:whole]
            if size < _PAGE or not whole:
                size *= 4
        yield from rows

    def run(self, statement: Executable | str, values: Any = None) -> None:
        with self.mutex:
            if isinstance(statement, str):
                self._drive(lambda cursor: cursor.execute(statement).close())
                return
            with self.direct() as connection:
                connection.execute(statement, values)

    def insert(self, table: Table, rows: Sequence[Any], *start: int) -> None:
        """Rows as tuples, which is several times faster than dictionaries. `start` is what each
        begins with, such as its campaign."""
        if rows:
            send = inserts.postgres if self.postgres else inserts.sqlite
            with self.mutex:
                self._drive(partial(send, table, rows, start))

    def copy_to(self, path: Path) -> None:
        """A consistent copy of a SQLite database, into an empty file."""
        with self.direct() as connection:
            try:
                connection.exec_driver_sql("VACUUM INTO ?", (str(path.absolute()),))
            except DBAPIError as error:
                if failures.sort_of(error.orig) not in ("full", "disk", "closed"):
                    raise
                raise failures.explain(error.orig or error, str(path)) from None

    def copy_gently(self, path: Path) -> None:
        """The same, a little at a time, so that writers never wait for long. SQLite starts again
        after each of their commits."""
        deadline = time.monotonic() + _LONGEST_COPY

        def pause(*_: int) -> None:
            if time.monotonic() > deadline:
                raise StoreError(f"{self.label} kept changing", "Try again at a quiet moment.")
            time.sleep(0.002)

        def copy(cursor: sqlite3.Cursor) -> None:
            with closing(sqlite3.connect(path, isolation_level=None)) as made:
                made.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                cursor.connection.backup(made, pages=256, progress=pause)

        with self.mutex:
            self._drive(copy)

    def check_pages(self) -> None:
        """SQLite's own check of the whole file. Writers wait for it."""
        self.follow_path()
        if self.path and (verdict := self.value(text("PRAGMA integrity_check(1)"))) != "ok":
            raise failures.damaged(self.label, str(verdict).splitlines()[-1])

    def lock(self, campaign: int) -> None:
        """Keeps that campaign's other writers out until the open transaction ends."""
        if self.postgres:
            self.rows(select(func.pg_advisory_xact_lock(_LOCK_SPACE, campaign)))

    @contextmanager
    def transaction(self, campaign: int, *, keep: bool = True) -> Iterator[None]:
        """One writer at a time: for each campaign on PostgreSQL, for the file on SQLite."""
        with self.mutex:
            nested = self._writing
            if not nested:
                self._begin(campaign)
            try:
                self._writing = True
                if nested:
                    self.lock(campaign)
                yield
                if not nested:
                    commit = f"NOTIFY {CHANNEL}; COMMIT" if self.postgres else "COMMIT"
                    self.run(commit if keep else "ROLLBACK")
                    self.rewrites += not keep
            except BaseException:
                if not nested:
                    self.close()  # Rolls back, whatever state an interrupt left the driver in.
                raise
            finally:
                self._writing = nested

    def _begin(self, campaign: int) -> None:
        if not self.postgres:
            self.follow_path()
            return self.run("BEGIN IMMEDIATE")
        # Local settings, since a pooler gives the session to another client afterwards.
        begin = (
            "BEGIN ISOLATION LEVEL READ COMMITTED;"
            f" SET LOCAL lock_timeout = {round(patience() * 1000)};"
            " SELECT set_config('search_path', quote_ident(current_schema()), true);"
            f" SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {campaign:d})"
        )
        was_idle = self._connection is not None
        try:
            return self.run(begin)
        except StoreError:
            if not (was_idle and self._was_lost):
                raise
        return self.run(begin)  # The server had dropped an idle connection.


def no_campaign(label: str) -> StoreError:
    return NoCampaign(
        f"There is no campaign in {label}",
        'Start one with `ledger init "Its name"`, or point --db at yours.',
        missing=True,
    )
