import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from ledger.store import migrate, opening
from ledger.store.db import guards, schema, views
from ledger.store.db.database import Database
from tests.support.cli import DATA, Ledger

REVISION = """
import time
import sqlalchemy as sa
from alembic import op

revision, down_revision = "test", "{head}"

def upgrade():
    print("migrating", flush=True)
    op.create_table("weather", sa.Column("sky", sa.Text))
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("events", recreate="always"):
            pass
    for table in ("steps", "stints", "links", "slots"):
        op.execute(f"DELETE FROM {{table}}")
    {last}
"""


@pytest.fixture
def old(any_ledger):
    any_ledger.play("init", "add John --endurance 4", "hit john 9", "amend 3 8", "rest john")
    return any_ledger


def later_release(last="pass"):
    """The migrations, with one more that exists only for these tests."""
    folder = Path(shutil.copytree(migrate.folder(), "later")).absolute()
    (folder / "versions" / "test.py").write_text(REVISION.format(head=schema.REVISION, last=last))
    return folder


def upgrade_to(monkeypatch, folder):
    monkeypatch.setattr(migrate, "folder", lambda: folder)
    monkeypatch.setattr(schema, "REVISION", "test")


def tables(db):
    with closing(Database(db)) as database:
        return set(inspect(database.connection).get_table_names())


def test_the_schema_and_the_migrations_agree(db):
    assert ScriptDirectory(str(migrate.folder())).get_heads() == [schema.REVISION]
    with closing(opening.connect(db, create=True)) as database:
        context = MigrationContext.configure(database.connection, opts={"compare_type": _differs})
        assert compare_metadata(context, schema.metadata) == []
        assert guards.missing(database.connection) == []
        for table in schema.metadata.tables.values():
            key = inspect(database.connection).get_pk_constraint(table.name)
            assert key["constrained_columns"] == [column.name for column in table.primary_key]


def _differs(context, stored, declared, stored_type, declared_type):
    return stored_type.compile(context.dialect) != declared_type.compile(context.dialect)


def test_an_older_database_is_backed_up_and_migrated(old, monkeypatch):
    audit, head = old.json("audit"), schema.REVISION
    with monkeypatch.context() as patch:
        upgrade_to(patch, later_release())
        old("status")
        assert old.json("audit") == audit and "weather" in tables(old.db)
        old.play("verify", 'sql "SELECT * FROM hits"', "hit john 1")
    if "://" in old.db:
        assert f"events_backup_{head}" in tables(old.db)
    else:
        assert Ledger(f"{old.db}.{head}.bak").json("audit") == audit


def test_a_failed_migration_leaves_the_database_as_it_was(old, monkeypatch):
    audit, before = old.json("audit"), tables(old.db)
    with monkeypatch.context() as patch:
        upgrade_to(patch, later_release("op.execute('SELECT nothing FROM nowhere')"))
        result = old.run("status")
        assert result.code == 1 and "couldn't be upgraded" in result.err
    assert (old.json("audit"), tables(old.db)) == (audit, before)
    old("verify")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.slow
def test_a_migration_that_is_killed_is_all_there_or_not_at_all(old, monkeypatch):
    audit, folder, rng = old.json("audit"), later_release("time.sleep(0.2)"), random.Random(1)
    program = (
        "import pathlib, sys; from ledger.store import migrate, opening;"
        "from ledger.store.db import schema;"
        "schema.REVISION, migrate.folder = 'test', lambda: pathlib.Path(sys.argv[1]);"
        "opening.connect(sys.argv[2])"
    )
    for longest in (0.02, 0.15, 0.3):
        command = [sys.executable, "-c", program, folder, old.db]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(rng.uniform(0, longest))
            process.kill()
        if "weather" in tables(old.db):
            upgrade_to(monkeypatch, folder)
        assert old.json("audit") == audit
        old("verify")


def test_a_newer_database_is_refused_untouched(old):
    old.tamper("UPDATE alembic_version SET version_num = '9999'")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line in ("status", "hit john 1", "init Other", "rebuild"):
        result = old.run(line)
        assert result.code == 1 and "newer release" in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_campaign_with_newer_rules_is_refused(old):
    old.drop_guards()
    old.tamper("""UPDATE events SET body = replace(body, 'rules_version":1', 'rules_version":2')""")
    assert "newer release" in old.refused("hit john 1")


def test_an_upgrade_skips_a_view_whose_name_is_taken(old, monkeypatch, caplog):
    old.drop("VIEW", "wounds")
    old.tamper(
        "CREATE VIEW wounds AS SELECT 7 AS x",
        "CREATE VIEW worst AS SELECT max(damage) AS most FROM hits",
        f"CREATE TABLE events_backup_{schema.REVISION} (x int)",
    )
    upgrade_to(monkeypatch, later_release())
    old.play("status", "verify")
    assert "The view wounds was left out" in caplog.text
    assert old.rows("SELECT * FROM wounds, worst") == [(7, 8)]
    assert old.json("sql", "SELECT damage FROM hits")["rows"] == [[8]]
    assert "wounds" in old.json("rebuild")["warnings"][0]
    old.drop("VIEW", "wounds")
    assert old.json("rebuild")["mended"] == ["wounds"]


def test_the_unmarked_views_of_the_first_release_are_ours(old):
    with closing(Database(old.db)) as db:
        views.drop(db.connection)
        for name, query in views.wanted(db.connection).items():
            if name in ("story_clock", "story", "hits", "states", "wounds", "characters"):
                db.run(f"CREATE VIEW {name} AS {query}")
        assert views.blocked(db.connection) == {}
    with closing(Database(shutil.copy(DATA / "promises" / "1.db", "first.db"))) as db:
        views.drop(db.connection)
        assert inspect(db.connection).get_view_names() == []


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_an_upgrades_backup_is_as_private_as_the_file(john, monkeypatch):
    Path("campaign.db").chmod(0o600)
    upgrade_to(monkeypatch, later_release())
    john("status")
    assert [path.stat().st_mode & 0o777 for path in Path().glob("*.bak")] == [0o600]
