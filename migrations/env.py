"""Runs the revisions on the connection that the ledger hands over, or on LEDGER_DB."""

import os

from alembic import context
from sqlalchemy import Connection, inspect

from ledger.store.db import grants, guards, planner_stats, schema, views
from ledger.store.db.database import WHOLE_DATABASE, Database


def migrate(connection: Connection) -> None:
    # Views get in the way of changing a table, and batch mode drops triggers without a word.
    # So revisions leave both alone, and they are made anew here.
    views.drop(connection)
    if connection.dialect.name == "sqlite":
        # Or no table could be renamed while someone's own view refers to one of ours.
        connection.exec_driver_sql("PRAGMA legacy_alter_table = ON")
    context.configure(connection, target_metadata=schema.metadata, render_as_batch=True)
    context.run_migrations()
    if inspect(connection).has_table("events"):
        guards.install(connection)
        views.install(connection)
        planner_stats.install(connection)


if connection := context.config.attributes.get("connection"):
    with grants.kept(connection):
        migrate(connection)
else:
    db = Database(os.environ["LEDGER_DB"], create=True)
    with db.transaction(WHOLE_DATABASE), grants.kept(db.connection):
        migrate(db.connection)
