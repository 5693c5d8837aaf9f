"""A server that others use too, reached through whatever stands in front of it."""

import secrets
from contextlib import closing

import pytest
from sqlalchemy import make_url

from ledger import Campaign, StoreError
from ledger.store.db.database import Database
from tests.promises.test_promises import lay
from tests.support import postgres
from tests.support.cli import Ledger


@pytest.fixture
def club(postgres_url):
    return Ledger(postgres_url)


@pytest.fixture
def second(club):
    """A ledger whose schema comes before the first's in its search path."""
    club.tamper("CREATE SCHEMA club2")
    return Ledger(f"{club.db}?options=-csearch_path%3Dclub2,public")


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("hits", "CREATE VIEW hits AS SELECT 1 AS x"),
        ("story_clock", "CREATE TABLE story_clock (x int)"),
        ("states", "CREATE TYPE states AS ENUM ('on')"),
        ("events", "CREATE TABLE events (x int)"),
        ("steps_by_tag", "CREATE SEQUENCE steps_by_tag"),
        ("alembic_version", "CREATE TABLE alembic_version AS SELECT '0001' AS version_num"),
        ("guard_events", "CREATE FUNCTION guard_events() RETURNS int RETURN 1"),
    ],
)
def test_init_refuses_a_clash_by_name(club, name, statement):
    club.tamper(statement)
    before = club.rows("SELECT oid FROM pg_class ORDER BY 1")
    result = club.run("init")
    assert result.code == 1 and f"needs: {name}\n" in result.err
    assert club.rows("SELECT oid FROM pg_class ORDER BY 1") == before
    assert "no campaign" in club.run("status").err


def test_a_ledger_further_down_the_search_path_is_never_touched(club, second):
    club.play("init Noir", "add John --endurance 4", "hit john 9")
    theirs = club.json("audit --all")
    second.play("init Duels", "add Otto --endurance 3", "hit otto 1")
    assert second.json("sql", "SELECT name FROM hits")["rows"] == [["Otto"]]
    second.drop("TABLE", "steps")
    for line in ("status", "hit otto 1", "sql 'SELECT name FROM hits'"):
        assert "`rebuild`" in second.refused(line)
    second.play("rebuild", "verify")
    assert club.json("audit --all") == theirs and club.json("verify")["verified"] == 3
    assert club.json("sql", "SELECT name FROM hits")["rows"] == [["John"]]


def test_another_programs_names_further_down_the_search_path_are_no_clash(club, second):
    club.tamper(
        "CREATE TABLE alembic_version AS SELECT 'abc' AS version_num",
        "CREATE TABLE events (x int)",
        "CREATE VIEW hits AS SELECT 7 AS x",
    )
    second.play("init", "verify")
    assert club.rows("SELECT * FROM alembic_version, hits") == [("abc", 7)]


def test_behind_a_pooler_everything_works_and_nothing_is_left_in_the_session(postgres_url):
    with postgres.pooler(postgres_url) as url:
        pooled = Ledger(url)
        pooled.play("init", *(f"add {name} --count 10 --endurance 2" for name in ("Rat", "Bat")))
        pooled.play("backup copy.db", "hit rat* 1", "undo", "rebuild", "restore copy.db --force")
        assert pooled.json("sql", "SELECT count(*) FROM characters")["rows"] == [[20]]
        assert pooled.json("verify")["verified"] == 21
        with postgres.connect(url) as other:
            left = other.execute(
                "SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_settings"
                " WHERE source = 'session' AND name != 'client_encoding'"
                " UNION SELECT relname FROM pg_class WHERE relpersistence = 't'"
                " UNION SELECT mode FROM pg_locks WHERE locktype = 'advisory'"
                " AND pid = pg_backend_pid()"
            )
            assert left.fetchall() == []


def test_behind_a_pooler_a_writer_still_gives_up_waiting(club, monkeypatch):
    club("init")
    monkeypatch.setenv("LEDGER_WAIT", "0.2")
    with postgres.pooler(club.db) as url, Campaign.open(club.db) as holder, holder.batch():
        assert "is busy" in Ledger(url).refused("round")


def test_a_list_of_hosts_is_tried_in_turn(club):
    club("init")
    Ledger(club.db.replace("@", f"@127.0.0.1:{postgres.free_port()},"))("status")


def test_a_socket_folder_is_a_host(tmp_path):
    folder = str(tmp_path).replace("/", "%2F")
    for url in (f"postgresql://gm@{folder}/club", f"postgresql:///club?host={tmp_path}"):
        assert f'socket "{tmp_path}/.s.PGSQL' in Ledger(url).run("status").err


@pytest.fixture
def guest(club):
    """A role that may connect and no more, whose password needs quoting in a URL."""
    name = f"guest_{secrets.token_hex(4)}"
    club.tamper(f"CREATE ROLE {name} LOGIN PASSWORD 'xyzzy@plu/gh?'")
    club.tamper("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    url = make_url(club.db)
    yield name, f"{url.host}:{url.port or 5432}/{url.database}"
    club.tamper(f"DROP ROLE {name}")


def test_a_password_is_read_however_it_is_given_and_never_shown(guest):
    name, place = guest
    for url in (
        f"postgresql://{name}:xyzzy%40plu%2Fgh%3F@{place}",
        f"postgres://{name}:xyzzy@plu/gh?@{place}",
        f"postgresql+psycopg://{name}@{place}?password=xyzzy@plu/gh?",
    ):
        with closing(Database(url)) as db:
            assert db.label == f"postgresql://{place}"
            db.run("SELECT 1")
        said = [Ledger(url + end).run("status") for end in ("", "x", "&colour=red", "%zz")]
        said += [Ledger().run("import", url), Ledger().run("", url)]
        assert not [r for r in said if not r.code or "xyzzy" in r.err or "plu" in r.err]


def test_a_missing_right_is_named(guest):
    name, place = guest
    with pytest.raises(StoreError, match=r"lacks a right.*schema public") as caught:
        Campaign.create(f"postgresql://{name}:xyzzy%40plu%2Fgh%3F@{place}")
    assert "CREATE" in caught.value.hint


def test_a_missing_schema_is_named(club):
    assert "no schema" in Ledger(f"{club.db}?options=-csearch_path%3Dnone").run("init").err


@pytest.mark.parametrize("release", ["1", "2"])
def test_grants_and_a_users_own_views_outlast_an_upgrade_and_a_rebuild(club, guest, release):
    name, place = guest
    lay(club.db, release)
    club.tamper(
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {name}",
        "GRANT SELECT (name) ON characters TO PUBLIC",
        "CREATE VIEW big_hits AS SELECT * FROM hits WHERE damage > 8",
        "CREATE MATERIALIZED VIEW kinds AS SELECT DISTINCT kind FROM story",
        f"GRANT SELECT ON big_hits TO {name}",
    )
    bot = Ledger(f"postgresql://{name}:xyzzy%40plu%2Fgh%3F@{place}")
    big = club.rows("SELECT event, damage FROM big_hits ORDER BY event")
    public = "SELECT has_column_privilege('public', 'characters', 'name', 'SELECT')"
    try:
        for change in ("SELECT 1", "ALTER TABLE steps ADD COLUMN mine int"):
            club.tamper(change)
            club("rebuild")
            assert bot.rows("SELECT event, damage FROM big_hits ORDER BY event") == big != []
            assert bot.rows("SELECT count(*) FROM states") > [(0,)]
            assert club.rows(public) == [(True,)]
            bot.play("hit vera 1 --before 10", "undo", "verify")
    finally:
        club.tamper(f"DROP OWNED BY {name}")


def test_a_view_on_a_table_that_must_go_is_named_as_the_cause(club):
    lay(club.db, "1")
    club.tamper("CREATE VIEW mine AS SELECT * FROM steps")
    said = club.run("status").err
    assert "is built on a table" in said and "password" not in said
