"""Mending whatever is not the log: tables, indexes, views, guards and the list of campaigns."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import msgspec
from sqlalchemy import Table, delete, select, text

from ledger.errors import BrokenLog, Damaged, StoreError, TableLost
from ledger.history.chain import RESTORE, Record, checked
from ledger.maintenance.salvage import Salvage
from ledger.progress import Progress
from ledger.store import catalog, opening
from ledger.store.db import failures, grants, guards, planner_stats, schema, views
from ledger.store.db.address import Address, Target
from ledger.store.db.database import WHOLE_DATABASE, Database
from ledger.store.log import founding
from ledger.store.projection.rebuild import check_not_cut, rebuild, rebuild_all

_DERIVED = (schema.campaigns, *schema.PROJECTIONS)


class Rebuilt(msgspec.Struct):
    campaign: str
    rebuilt: int
    """How many events."""
    guards_restored: list[str] = []
    mended: list[str] = []
    """The tables, indexes and views that were missing or changed."""
    kept: list[str] = []
    """Where a damaged file went."""
    warnings: list[str] = []


def repair(
    target: str | os.PathLike[str],
    name: str | None,
    progress: Progress | None = None,
    *,
    force: bool = False,
) -> Rebuilt:
    """Checks a campaign's log, and makes everything else again."""
    try:
        with opened(target) as db:
            return _in_place(db, name, progress, force)
    except Damaged:
        if not Address(target).path:
            raise
    with Salvage(target) as salvage:
        try:
            log = catalog.find(salvage.old, name)
            length = log.length(projected=False)
            try:
                check_not_cut(log)
            except StoreError as error:
                if isinstance(error, BrokenLog) and not force:
                    raise
            salvage.take(log, progress)
        except Damaged:  # Its own hint would send the GM back to `rebuild`.
            problem = f"{salvage.old.label} is damaged, and its log can't be read"
            raise Damaged(problem, RESTORE, damaged=True) from None
        salvage.take_the_rest(force=force)
        return Rebuilt(log.name, length, kept=[salvage.swap()], warnings=salvage.warnings)


def _in_place(db: Database, name: str | None, progress: Progress | None, force: bool) -> Rebuilt:
    with db.transaction(WHOLE_DATABASE), db.direct() as connection:
        if not catalog.has_log(db):
            catalog.revision(db)  # Says that the log is gone.
        restored = guards.missing(connection)
        mended, emptied = mend(db)
        log = catalog.find(db, name)
        db.lock(log.id)
        if not force:
            check_not_cut(log)
        length = rebuild(log, progress)
        if emptied:
            rebuild_all(other for other in catalog.logs(db) if other.id != log.id)
        if _owns_views(db):  # A changed view can't be told from ours, so make them all again.
            views.install(connection)
        return Rebuilt(log.name, length, restored, mended, warnings=views.warnings(connection))


def _owns_views(db: Database) -> bool:
    others = text(
        "SELECT 1 FROM pg_views WHERE schemaname = current_schema()"
        " AND viewname = ANY(:names) AND NOT pg_has_role(viewowner, 'USAGE')"
    )
    return not (db.postgres and db.rows(others, names=list(views.wanted(db.connection))))


@contextmanager
def opened(target: Target, *, create: bool = False) -> Iterator[Database]:
    """A database whose pages are sound, though it may have lost tables."""
    with closing(Database(target, create=create)) as db:
        db.check_pages()
        with suppress(TableLost):
            opening.make_current(db, create=create)
        yield db


def _bad_tables(db: Database) -> list[Table]:
    present = catalog.tables(db)
    return [
        table
        for table in schema.metadata.sorted_tables
        if table.name not in present
        or (table in _DERIVED and catalog.columns(db, table.name) != set(table.c.keys()))
    ]


def faults(db: Database) -> list[str]:
    """The tables, indexes and views that are missing, or have other columns than they should."""
    with db.direct() as connection:
        tables, in_use = schema.metadata.sorted_tables, views.names_in_use(connection)
        indexes = sorted(str(index.name) for table in tables for index in table.indexes)
        return [
            *(table.name for table in _bad_tables(db)),
            *(index for index in indexes if index not in in_use),
            *views.missing(connection),
        ]


def mend(db: Database) -> tuple[list[str], bool]:
    """Returns what it mended, and whether every campaign's projections must now be rebuilt."""
    with db.transaction(WHOLE_DATABASE), db.direct() as connection, grants.kept(connection):
        if "events" in catalog.tables(db) and not catalog.has_log(db):
            raise failures.name_taken(db.label, ["events"])
        bad, mended = _bad_tables(db), faults(db)
        if mended and schema.campaigns not in bad:
            for log in catalog.logs(db):  # Before any table's lock, which a writer may want next.
                db.lock(log.id)
        for table in bad:
            _remake(db, table)
        for table in schema.metadata.sorted_tables:
            for index in table.indexes:
                if index.name in mended and table not in bad:
                    index.create(connection)
        if bad or views.missing(connection):
            views.install(connection)
        guards.install(connection)
        planner_stats.install(connection)
        stamped = _stamp(db)
        mended += (["alembic_version"] if stamped else []) + (
            ["campaigns"] if _list_campaigns(db) else []
        )
        return list(dict.fromkeys(mended)), stamped or any(t in schema.PROJECTIONS for t in bad)


def _remake(db: Database, table: Table) -> None:
    if table.name in views.names_in_use(db.connection):
        # One that was altered still has most of our columns. Any other is not ours to drop.
        present, ours = catalog.columns(db, table.name), set(table.c.keys())
        if table.name not in catalog.tables(db) or len(present & ours) < max(
            2, len(present - ours)
        ):
            raise failures.name_taken(db.label, [table.name])
        views.drop(db.connection)
        table.drop(db.connection)
    table.create(db.connection)


def _stamp(db: Database) -> bool:
    if "alembic_version" not in catalog.tables(db):
        db.run("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    elif db.value(text("SELECT * FROM alembic_version")) == schema.REVISION:
        return False
    db.run("DELETE FROM alembic_version")
    db.run(f"INSERT INTO alembic_version VALUES ('{schema.REVISION}')")
    return True


def _list_campaigns(db: Database) -> bool:
    """Each campaign's row has the id in its event 1. Returns whether any didn't."""
    listed, changed = {(log.id, log.uid) for log in catalog.logs(db)}, False
    for id, *fields in db.rows(select(schema.events).where(schema.events.c.number == 1)):
        row = None
        with suppress(StoreError):  # That is for the check of its log to report.
            init = founding(next(checked([Record(*fields)])))
            row = (id, init.id, init.name)
        if row and row[:2] not in listed:
            db.run(delete(schema.campaigns).where(schema.campaigns.c.id == id))
            db.insert(schema.campaigns, [(*row[:2], catalog.free_name(db, row[2]))])
            changed = True
    return changed
