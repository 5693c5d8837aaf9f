"""Bringing in events that were recorded, and hashed, in another database."""

import os
from array import array
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import astuple
from sqlalchemy import delete, select

from ledger.errors import NoCampaign, Refused
from ledger.games import limits
from ledger.games.sql import STILL
from ledger.history.chain import Record
from ledger.history.kept import Kept
from ledger.maintenance.validate_records import sound
from ledger.progress import Progress, part, tracked
from ledger.store import catalog, opening
from ledger.store.db import guards, schema
from ledger.store.db.database import WHOLE_DATABASE, Database
from ledger.store.log import Log, founding, opening_rules
from ledger.store.projection.pending import Pending
from ledger.store.projection.rebuild import FIRST_PASS, project, whole, wipe
from ledger.store.writing.writer import Writer
from ledger.text import chunks

_FEW = 100


def restore(
    db: Database,
    records: Iterator[Record],
    total: int,
    progress: Progress | None = None,
    *,
    keep: bool = True,
    name: str = "",
) -> tuple[Log, int]:
    """Founds or extends a campaign from its whole log, whose chain the caller checks.
    Returns it, with the number of events that were new. `name` is what it is called by now."""
    first = next(records)
    init = founding(first)
    log = catalog.with_uid(db, init.id)
    with db.transaction(log.id if log else WHOLE_DATABASE, keep=keep):
        if log is None:
            limits.check_values(init, opening_rules(init))
            log = catalog.create_campaign(db, init, catalog.free_name(db, name or init.name))
        log.init = init
        had = head.number if (head := log.head(projected=True)) else 0
        theirs = tracked(chain([first], records), total, part(progress, 0, FIRST_PASS))
        _check_shared(log, islice(theirs, had))
        if had and total - had <= max(_FEW, had // _FEW):
            _append(log, theirs)
        else:
            pending = Pending(log)
            for record in sound(log, theirs, pending.flush):
                pending.add(schema.events, (astuple(record),))
            pending.flush()
            project(log, total, progress)
    return log, max(0, total - had)


def _check_shared(log: Log, theirs: Iterator[Record]) -> None:
    """A hash stands for everything before it, so ours are read only to say where they part."""
    starts, last = array("Q"), None
    for last in theirs:
        starts.append(int(last.hash[:16], 16))
    if last and log.record(last.number).hash != last.hash:
        both = zip(starts, log.onward(1, last.number), strict=False)
        first = next((r.number for start, r in both if r.hash[:16] != f"{start:016x}"), last.number)
        raise Refused(
            f"The file and {log.db.label} have diverged at event {first}",
            "`merge FILE` joins two copies that both went on.",
        )


def _append(log: Log, records: Iterator[Record]) -> None:
    """One at a time, as they were first recorded, which for a few is quicker than a replay."""
    (writer := Writer(log)).catch_up()
    for record in sound(log, records, writer.projector.pending.flush):
        writer.append(record, record.event(log.game.decoders))
    writer.projector.pending.flush()


def copy(source: Log, db: Database, progress: Progress | None = None) -> Log:
    """Checks a campaign, and replays it into another database."""
    length = source.length(projected=False)
    return restore(db, whole(source, None, length), length, progress, name=source.name)[0]


def copy_rows(log: Log, db: Database) -> None:
    """A campaign as it is stored, without replaying it, which would take its game."""
    with log.db.transaction(log.id), db.transaction(WHOLE_DATABASE):
        id = catalog.create_campaign(db, log.init, log.name).id
        for table in (schema.events, *schema.PROJECTIONS):
            every = select(*list(table.c)[1:]).where(table.c.campaign == log.id)
            db.insert(table, log.db.rows(every.order_by(*table.primary_key)), id)


def lacking(present: Log, other: Log) -> list[int]:
    """The numbers of the events of `present` that `other` neither has nor has merged."""
    numbers: list[int] = []
    merges = other.merges()
    kept = {record.hash for _, theirs in Kept(merges).branches(merges) for record in theirs}
    for ours in chunks(present.backward(STILL), 50):
        theirs = other.records(record.number for record in ours)
        for record in ours:
            if record.hash in kept or record.hash == getattr(
                theirs.get(record.number), "hash", None
            ):
                return numbers  # A hash stands for everything before it too.
            numbers.append(record.number)
    return numbers


def erase(log: Log) -> None:
    """Empties a campaign, for `restore` to fill in the same transaction."""
    with log.db.direct() as connection, guards.lifted(connection):
        log.db.run(delete(schema.events).where(schema.events.c.campaign == log.id))
    wipe(log)


@contextmanager
def scratch() -> Iterator[Database]:
    """A throwaway database, on disk so that a long log needs no more memory than a short one."""
    with (
        TemporaryDirectory(prefix="ledger-") as folder,
        closing(opening.connect(Path(folder, "scratch.db"), create=True)) as db,
    ):
        db.follow_path()  # Now, as reconnecting would forget the setting.
        db.run("PRAGMA synchronous = OFF")
        yield db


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
    with suppress(NoCampaign):
        return closing(opening.connect(target))
    return scratch() if dry_run else _founded(Database(target, create=True))


@contextmanager
def _founded(db: Database) -> Iterator[Database]:
    """Its tables are made in one transaction with its contents, so a failure leaves nothing."""
    new_file = None if db.path is None or os.path.lexists(db.path) else db.path
    try:
        with closing(db), db.transaction(WHOLE_DATABASE):
            opening.make_current(db, create=True)
            yield db
        with closing(db):  # Another that failed meanwhile may have removed the file.
            opening.make_current(db)
    finally:
        with suppress(OSError):
            if new_file and not new_file.stat().st_size:
                new_file.unlink()
