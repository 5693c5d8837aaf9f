"""Opening a database, which is upgraded first if it is of an older format."""

from ledger.store.catalog import revision
from ledger.store.db import schema
from ledger.store.db.address import Target
from ledger.store.db.database import Database, no_campaign


def make_current(db: Database, *, create: bool = False) -> None:
    if (stored := revision(db)) != schema.REVISION:
        if stored is None and not create:
            raise no_campaign(db.label)
        from ledger.store.migrate import upgrade

        upgrade(db, stored)


def connect(target: Target, *, create: bool = False) -> Database:
    """A database at the present schema."""
    db = Database(target, create=create)
    try:
        make_current(db, create=create)
    except BaseException:
        db.close()
        raise
    db.on_reopen = make_current
    return db
