"""Taking a campaign out of its database, into an export."""

from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import delete

from ledger.maintenance import copies
from ledger.maintenance.copy_log import erase
from ledger.maintenance.restore import set_aside
from ledger.store.db import schema
from ledger.store.db.database import WHOLE_DATABASE
from ledger.store.log import Log


def remove(log: Log) -> Path:
    """Returns the export, which `restore` takes. The campaign's links and channels end."""
    db = log.db
    copies.keep(db.address, copies.BEFORE_REMOVAL)
    with ExitStack() as on_failure, db.transaction(WHOLE_DATABASE):
        db.lock(log.id)
        export = set_aside(log, "removed")
        on_failure.callback(export.unlink)
        erase(log)
        db.run(delete(schema.campaigns).where(schema.campaigns.c.id == log.id))
        for table in (schema.invites, schema.channels, schema.posts):
            db.run(delete(table).where(table.c.campaign_uid == log.uid))
        on_failure.pop_all()  # Before the commit, which may take effect even if it fails.
    return export
