"""Creating and upgrading the schema. Imported only when needed, as Alembic is slow to load."""

from itertools import count
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from ledger.errors import LedgerError, StoreError, newer_release
from ledger.store import catalog, schema
from ledger.store.database import WHOLE_DATABASE, Database
from ledger.store.rebuild import rebuild


def folder() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    here = Path(__file__).parent
    return here / "revisions" if (here / "revisions").is_dir() else here.parents[1] / "migrations"


def upgrade(db: Database, stored: str | None) -> None:
    config = Config()
    config.set_main_option("script_location", str(folder()).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if stored and stored not in known:
        raise newer_release(db.label)
    if stored and db.path:
        db.copy_to(_backup_path(db.path, stored))
    with db.transaction(WHOLE_DATABASE):
        if catalog.revision(db) != stored:
            return  # Another process got there first.
        if stored and db.postgres:
            for table in ("campaigns", "events"):
                db.run(f"CREATE TABLE {table}_backup_{stored} AS TABLE {table}")
        config.attributes["connection"] = db.connection
        try:
            command.upgrade(config, "head")
        except LedgerError:
            raise
        except Exception as error:
            cause = db.failure(error) if isinstance(error, DBAPIError) else error
            raise StoreError(
                f"{db.label} couldn't be {'upgraded' if stored else 'set up'}: {cause}",
                "It is as it was before. Mend the cause and try again.",
            ) from error
        # A revision that changes the projections empties them.
        if not db.rows(select(schema.steps.c.campaign).limit(1)):
            for log in catalog.logs(db):
                rebuild(log)


def _backup_path(path: Path, revision: str) -> Path:
    names = (f"{path.name}.{revision}{f'-{n}' if n > 1 else ''}.bak" for n in count(1))
    return next(backup for name in names if not (backup := path.with_name(name)).exists())
