"""Creating and upgrading the schema. Imported only when needed, as Alembic is slow to load."""

import logging
from itertools import count
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import select, text
from sqlalchemy.exc import DBAPIError

from ledger.errors import LedgerError, StoreError, newer_release
from ledger.files.drafts import drafted, private_like, unused
from ledger.store import catalog
from ledger.store.db import failures, schema, views
from ledger.store.db.database import WHOLE_DATABASE, Database
from ledger.store.projection.rebuild import rebuild_all

_GUARD_FUNCTION = text(
    "SELECT proname FROM pg_proc JOIN pg_namespace n ON n.oid = pronamespace"
    " WHERE nspname = current_schema() AND proname = 'guard_events' AND pronargs = 0"
)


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
        _back_up_file(db, db.path, stored)
    with db.transaction(WHOLE_DATABASE), db.direct() as connection:
        if catalog.revision(db) != stored:
            return  # Another process got there first.
        if db.postgres and stored:
            _back_up_tables(db, stored)
        elif db.postgres:
            _refuse_clashes(db)
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except LedgerError:
            raise
        except Exception as error:
            cause = db.failure(error) if isinstance(error, DBAPIError) else error
            if not isinstance(cause, StoreError):
                cause = StoreError(str(cause), "Mend the cause and try again.")
            raise type(cause)(
                f"{db.label} couldn't be {'upgraded' if stored else 'set up'}: {cause}",
                f"It is as it was before. {cause.hint}",
                **cause.details,
            ) from error
        # A revision that changes the projections empties them.
        if not db.rows(select(schema.steps.c.campaign).limit(1)):
            rebuild_all(catalog.logs(db))
        warnings = views.warnings(connection)
    for warning in warnings:
        logging.getLogger("ledger").warning("Warning: %s", warning)


def _refuse_clashes(db: Database) -> None:
    tables = schema.metadata.tables
    needed = {"alembic_version", *tables, *views.wanted(db.connection)}
    needed |= {str(index.name) for table in tables.values() for index in table.indexes}
    taken = sorted(needed & views.names_in_use(db.connection).keys())
    if taken := taken + [name for (name,) in db.rows(_GUARD_FUNCTION)]:
        raise failures.name_taken(db.label, taken)


def _back_up_file(db: Database, path: Path, revision: str) -> None:
    backup = unused(path, revision, ".bak")
    try:
        with drafted(backup, private_like(path)) as draft:
            db.copy_to(draft)
    except OSError as error:
        raise StoreError(
            f"{db.label} needs an upgrade, and its backup {backup} can't be written:"
            f" {error.strerror}",
            "Get write access to its folder, or work on a copy.",
        ) from None


def _back_up_tables(db: Database, revision: str) -> None:
    in_use = views.names_in_use(db.connection)
    for table in ("campaigns", "events"):
        names = (f"{table}_backup_{revision}{f'_{n}' if n > 1 else ''}" for n in count(1))
        db.run(f"CREATE TABLE {next(n for n in names if n not in in_use)} AS TABLE {table}")
