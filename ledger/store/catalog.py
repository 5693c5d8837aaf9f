"""Opening a database, and finding or founding the campaigns in it."""

import os

from sqlalchemy import select, text

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.history import names
from ledger.store import failures, schema
from ledger.store.database import Database, no_campaign
from ledger.store.log import Log


def revision(db: Database) -> str | None:
    """None where the ledger has no tables yet."""
    listing = (
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        if db.postgres
        else "SELECT name FROM sqlite_master WHERE type = 'table'"
    )
    tables = {row[0] for row in db.rows(text(listing))}
    if {"alembic_version", "events"} <= tables and (
        stored := db.value(text("SELECT version_num FROM alembic_version"))
    ):
        return str(stored)
    # A PostgreSQL database may be shared with other programs, but a file is ours or theirs.
    if tables & {"alembic_version", *schema.metadata.tables} if db.postgres else tables:
        raise failures.not_a_ledger(db.label)
    return None


def connect(target: str | os.PathLike[str], *, create: bool = False) -> Database:
    """A database at the present schema."""
    db = Database(target, create=create)
    try:
        if (stored := revision(db)) != schema.REVISION:
            if stored is None and not create:
                raise no_campaign(db.label)
            from ledger.store.migrate import upgrade

            upgrade(db, stored)
    except BaseException:
        db.close()
        raise
    return db


def logs(db: Database) -> list[Log]:
    return [Log(db, *row) for row in db.rows(select(schema.campaigns).order_by("id"))]


def find(db: Database, name: str | None) -> Log:
    every = logs(db)
    if not every:
        raise no_campaign(db.label)
    found = every
    if name is not None:
        found = [log for log in every if names.key(log.name) == names.key(name)] or [
            log for log in every if names.starts(name, log.name)
        ]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(quoted(log.name) for log in (found or every)[:10])
    raise Refused(
        f"{db.label} holds several campaigns" if found else f"No campaign is named {quoted(name)}",
        f"Choose with --campaign NAME or LEDGER_CAMPAIGN: {listed}.",
    )


def found(db: Database, init: ev.Init) -> Log:
    """Makes room for a new campaign, in a transaction that holds the whole database."""
    every = logs(db)
    if any(names.key(log.name) == names.key(init.name) for log in every):
        raise Refused(
            f"{db.label} already has a campaign named {quoted(init.name)}",
            "Give the new one another name, or another database with --db.",
        )
    log = Log(db, max((log.id for log in every), default=0) + 1, init.id, init.name)
    db.insert(schema.campaigns, [(log.id, log.uid, log.name)])
    return log
