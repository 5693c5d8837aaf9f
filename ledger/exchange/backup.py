"""A consistent copy of every campaign, as a SQLite file."""

from contextlib import closing
from pathlib import Path

from ledger.store import catalog
from ledger.store.database import Database
from ledger.store.rebuild import Progress, whole
from ledger.store.restore import restore


def backup(db: Database, path: Path, progress: Progress | None = None) -> None:
    if not db.postgres:
        return db.copy_to(path)
    with closing(catalog.connect(path, create=True)) as copy:
        for log in catalog.logs(db):
            restore(copy, whole(log, progress))
    return None
