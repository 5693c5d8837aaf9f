"""A consistent copy of every campaign, as a SQLite file."""

from contextlib import closing
from pathlib import Path

from ledger.errors import StoreError
from ledger.store import catalog
from ledger.store.database import Database
from ledger.store.rebuild import Progress, whole
from ledger.store.restore import copy_rows, restore


def backup(db: Database, path: Path, progress: Progress | None = None) -> None:
    if not db.postgres:
        return db.copy_to(path)
    with closing(catalog.connect(path, create=True)) as copy:
        for log in catalog.logs(db):
            try:
                restore(copy, whole(log, progress))
            except StoreError as error:
                if "game" not in error.details:
                    raise
                copy_rows(log, copy)
    return None
