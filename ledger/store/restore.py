"""Bringing in events that were recorded, and hashed, in another database."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import delete, select

from ledger.errors import Refused, StoreError
from ledger.games import limits
from ledger.games.sql import STILL
from ledger.history import merging
from ledger.history.chain import Record
from ledger.store import catalog, guards, schema
from ledger.store.database import WHOLE_DATABASE, Database
from ledger.store.log import Log, chunks, founding, opening_rules
from ledger.store.rebuild import wipe
from ledger.store.soundness import extend
from ledger.store.writer import Writer


def restore(db: Database, records: Iterator[Record], *, keep: bool = True) -> tuple[Log, int]:
    """Founds or extends a campaign from its whole log, whose chain the caller checks.
    Returns it, with the number of events that were new."""
    first = next(records)
    init = founding(first)
    log = next((log for log in catalog.logs(db) if log.uid == init.id), None)
    with db.transaction(log.id if log else WHOLE_DATABASE, keep=keep):
        if log is None:
            limits.check_values(init, opening_rules(init))
            log = catalog.create_campaign(db, init)
        log.init = init
        writer = Writer(log)
        with writer.transaction():
            had = writer.length
            ours = log.onward(1, had)

            def new() -> Iterator[Record]:
                for record in chain([first], records):
                    if record.number > had:
                        yield record
                    elif record.hash != next(ours).hash:
                        raise Refused(
                            f"The file and {db.label} have diverged at event {record.number}",
                            "`merge FILE` joins two copies that both went on.",
                        )

            extend(writer, new())
    return log, writer.length - had


def copy_rows(log: Log, db: Database) -> None:
    """A campaign as it is stored, without replaying it, which would take its game."""
    with log.db.transaction(log.id), db.transaction(WHOLE_DATABASE):
        id = catalog.create_campaign(db, log.init).id
        for table in (schema.events, *schema.PROJECTIONS):
            every = select(table).where(table.c.campaign == log.id).order_by(*table.primary_key)
            db.insert(table, [(id, *row[1:]) for row in log.db.rows(every)])


def lacking(present: Log, other: Log) -> list[int]:
    """The numbers of the events of `present` that `other` neither has nor has merged."""
    found: list[int] = []
    kept = {record.hash for _, theirs in merging.branches(other.merges()) for record in theirs}
    for ours in chunks(present.backward(STILL), 50):
        theirs = other.records(record.number for record in ours)
        for record in ours:
            if record.hash in kept or record.hash == getattr(
                theirs.get(record.number), "hash", None
            ):
                return found  # A hash stands for everything before it too.
            found.append(record.number)
    return found


def erase(log: Log) -> None:
    """Empties a campaign, for `restore` to fill in the same transaction."""
    with log.db.direct() as connection, guards.lifted(connection):
        log.db.run(delete(schema.events).where(schema.events.c.campaign == log.id))
    wipe(log)


@contextmanager
def scratch() -> Iterator[Database]:
    """A throwaway database, on disk so that a long log needs no more memory than a short one."""
    with TemporaryDirectory(prefix="ledger-") as folder:
        db = catalog.connect(Path(folder, "scratch.db"), create=True)
        try:
            db.follow_path()  # Now, as reconnecting would forget the setting.
            db.run("PRAGMA synchronous = OFF")
            yield db
        finally:
            db.close()


@contextmanager
def throwaway(log: Log) -> Iterator[Log]:
    """A sandbox: a copy of one campaign."""
    with scratch() as db:
        copy_rows(log, db)
        db.sandbox = True
        yield catalog.find(db, None)


def destination(
    target: str | os.PathLike[str], *, dry_run: bool
) -> AbstractContextManager[Database]:
    """The database for a new campaign, made if need be. A dry run makes none."""
    if not dry_run:
        return closing(catalog.connect(target, create=True))
    try:
        return closing(catalog.connect(target))
    except StoreError as error:
        if not error.details.get("missing"):
            raise
        return scratch()
