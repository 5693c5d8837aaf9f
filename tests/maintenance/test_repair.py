"""While the log is whole, `rebuild` mends everything else."""

from pathlib import Path

import pytest

from ledger.store.db import schema
from tests.support.cli import Ledger

TABLES = [*(name for name in schema.metadata.tables if name != "events"), "alembic_version"]


@pytest.fixture
def club(any_ledger, monkeypatch):
    any_ledger.play("init Duels", "add Otto --endurance 3", "init Noir")
    monkeypatch.setenv("LEDGER_CAMPAIGN", "Noir")
    any_ledger.play("add John --endurance 4", "hit john 9", "hit john 1 --before 3", "undo")
    return any_ledger


def assert_mended(club, right):
    result = club.run("verify")
    assert result.code == 1 and "`rebuild`" in result.err
    club.play("rebuild", "verify", "verify --campaign Duels")
    assert club.json("audit --all") == right


def test_whatever_is_dropped_is_made_again(club):
    right = club.json("audit --all")
    lost = [("TABLE", name) for name in TABLES]
    for sort, name in [*lost, ("INDEX", "events_by_retry_key"), ("VIEW", "story_clock")]:
        club.drop(sort, name)
        assert_mended(club, right)
    for view in ("story", "hits", "states", "rolls", "wounds", "characters"):
        club("sql", f"SELECT * FROM {view}")


def test_whatever_is_changed_is_made_again(club):
    right = club.json("audit --all")
    for statement in (
        "ALTER TABLE steps RENAME COLUMN cause TO reason",
        "ALTER TABLE links ADD COLUMN extra TEXT",
        "DELETE FROM campaigns",
        "UPDATE campaigns SET uid = 'x'",
        "DELETE FROM alembic_version",
    ):
        club.tamper(statement)
        assert_mended(club, right)


@pytest.mark.parametrize("loss", ["emptied", "dropped"])
def test_without_projections_nothing_is_recorded_but_the_log_can_be_saved(club, loss):
    club.tamper("DELETE FROM steps") if loss == "emptied" else club.drop("TABLE", "steps")
    for line in ("status", "log", "why john", "hit john 1", "round", "undo"):
        assert "`rebuild`" in club.refused(line)
    club.play("export log.jsonl", "backup copy.db")
    assert Ledger("new.db").json("import log.jsonl")["added"] == 5


def test_one_broken_log_holds_up_no_other(club):
    club.drop_guards()
    club.tamper("UPDATE events SET author = 'x' WHERE campaign = 1 AND number = 2")
    club.drop("TABLE", "steps")
    club.play("rebuild", "verify")
    assert "Event 2 doesn't match" in club.refused("rebuild --campaign Duels")


def test_a_lost_log_needs_a_backup(club):
    club("backup copy.db")
    club.drop("TABLE", "events")
    for line in ("status", "verify", "rebuild", "init Other"):
        assert "log is gone" in club.run(line).err
    club.play("restore copy.db", "verify")


def test_anothers_table_under_a_lost_ones_name_is_left_alone(club):
    club.drop("TABLE", "links")
    club.tamper("CREATE TABLE links (url TEXT)", "INSERT INTO links VALUES ('home')")
    assert "needs: links" in club.refused("rebuild")
    assert club.rows("SELECT * FROM links") == [("home",)]


@pytest.mark.parametrize("table", ["steps", "stints_by_name"])
def test_damaged_pages_outside_the_log_are_mended(john, table):
    john.play("hit john 9", "init Duels")
    john.scribble_on(table)
    damaged = Path("campaign.db").read_bytes()
    (kept,) = john.json("rebuild --campaign Noir")["kept"]
    assert Path(kept).read_bytes() == damaged
    john.play("verify --campaign Noir", "verify --campaign Duels")
    john.has("john", "--campaign Noir", resistance=3)


def test_damaged_pages_in_the_log_send_nobody_back_to_rebuild(john):
    john.scribble_on("events")
    result = john.run("rebuild")
    assert result.code == 1 and "Restore a backup" in result.err and "rebuild" not in result.err
    assert [path.name for path in Path().iterdir()] == ["campaign.db"]
