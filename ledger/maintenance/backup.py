"""A consistent copy of every campaign, as a SQLite file."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ledger.errors import MissingGame
from ledger.maintenance import copy_log
from ledger.progress import Progress
from ledger.store import catalog, invites, opening
from ledger.store.db.database import Database
from ledger.store.log import Log


def backup(db: Database, path: Path, progress: Progress | None = None) -> None:
    """It holds no invitations, so that no copy can bring back one that was revoked."""
    if db.postgres:
        return _replay(catalog.logs(db), path, progress)
    db.copy_to(path)
    with closing(Database(path)) as copy:
        return invites.erase(copy)


def backup_of(log: Log, path: Path) -> None:
    """One campaign, for someone who may not have the database's others."""
    if len(catalog.logs(log.db)) == 1:
        return backup(log.db, path)
    return _replay([log], path)


def _replay(logs: Iterable[Log], path: Path, progress: Progress | None = None) -> None:
    with closing(opening.connect(path, create=True)) as copy:
        for log in logs:
            try:
                copy_log.copy(log, copy, progress)
            except MissingGame:
                copy_log.copy_rows(log, copy)
