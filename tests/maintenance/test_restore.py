import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import DATA, Ledger, at_prompt

FILES = ["early.db", "early.jsonl"]


def saved(ledger):
    ledger.play("init Noir", "add John --endurance 4", "hit john 1")
    ledger.play("backup early.db", "export early.jsonl", "hit john 2", "hit john 3")
    return ledger


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("file", FILES)
def test_going_back_needs_force_and_can_itself_be_taken_back(any_ledger, file):
    receipt, before = saved(any_ledger).json("receipt")["receipt"], folder()
    assert 'lacks 2 events of "Noir"' in any_ledger.refused("restore", file)
    assert folder() == before
    done = any_ledger.json("restore --force", file)
    assert [(one["events"], one["dropped"]) for one in done["restored"]] == [(3, 2)]
    any_ledger.has("john", resistance=11)
    any_ledger("verify --receipt", done["restored"][0]["receipt"])
    assert "is kept in" in any_ledger("restore", *done["kept"])
    any_ledger("verify --receipt", receipt)
    assert folder()[file] == before[file]


def test_a_log_that_went_another_way_counts_as_lacking(any_ledger):
    saved(any_ledger)
    Ledger("early.db").play("hit john 4", "round", "round")
    assert "lacks 2 events" in any_ledger.refused("restore early.db")


def test_only_the_files_campaigns_are_replaced(any_ledger):
    saved(any_ledger).play("init Duels", "backup both.db", "round --campaign Duels")
    any_ledger.tamper("CREATE TABLE mine (x int)", "INSERT INTO mine VALUES (1)")
    any_ledger.play("restore early.db --force", "restore both.db --campaign Noir")
    assert [head.number for head in any_ledger.heads()] == [5, 2]
    assert any_ledger.rows("SELECT * FROM mine") == [(1,)]
    any_ledger.play("verify --campaign Noir", "verify --campaign Duels")


def test_another_campaign_of_the_same_name_is_not_replaced(any_ledger):
    saved(Ledger("other.db"))
    any_ledger("init Noir")
    any_ledger("restore early.db")
    both = [(one["name"], one["events"]) for one in any_ledger.json("campaigns")["campaigns"]]
    assert both == [("Noir", 1), ("Noir (restored)", 3)]


@pytest.mark.parametrize("file", FILES)
def test_a_database_is_made_if_there_is_none(any_ledger, file):
    saved(Ledger("other.db"))
    assert any_ledger.json("restore", file)["kept"] == []
    assert any_ledger.json("verify")["verified"] == 3


def test_an_open_prompt_goes_on_from_what_was_restored(any_ledger):
    process, send = at_prompt(saved(any_ledger))
    assert send("hit john 1")["events"] == [6]
    any_ledger("restore early.db --force")
    assert send("hit john 1")["events"] == [4] and send("check john resistance=10")["ok"]
    assert send("restore early.jsonl --force")["ok"] and send("check john resistance=11")["ok"]
    assert send("verify")["verified"] == 3
    process.communicate()


def test_a_log_that_was_tampered_with_is_replaced_and_kept(any_ledger):
    saved(any_ledger)("backup late.db")
    any_ledger.drop_guards()
    any_ledger.tamper(
        "UPDATE events SET author = 'eve' WHERE number = 2", "DELETE FROM events WHERE number = 4"
    )
    any_ledger.drop("TABLE", "steps")
    (kept,) = any_ledger.json("restore late.db")["kept"]
    assert '"eve"' in Path(kept).read_text() and any_ledger.json("verify")["verified"] == 5


@pytest.mark.parametrize("how", ["edited", "cut", "pages", "short", "newer", "text", "export"])
def test_a_bad_file_changes_nothing(ledger, how):
    saved(ledger)
    bad, path = Ledger("early.db"), Path("early.db")
    bad.drop_guards()
    {
        "edited": lambda: bad.tamper("UPDATE events SET author = 'eve'"),
        "cut": lambda: bad.tamper("DELETE FROM events WHERE number = 3"),
        "pages": lambda: bad.scribble_on("events"),
        "short": lambda: path.write_bytes(path.read_bytes()[:9_000]),
        "newer": lambda: bad.tamper("UPDATE alembic_version SET version_num = '9999'"),
        "text": lambda: path.write_text("Dear Sir"),
        "export": lambda: path.write_bytes(Path("early.jsonl").read_bytes()[:-30]),
    }[how]()
    before = folder()
    said = ledger.refused("restore early.db --force")
    assert "early.db" in said and "copy.db" not in said
    assert Ledger("new.db").run("restore early.db").code == 1
    assert folder() == before


def test_neither_the_database_itself_nor_another_programs_is_replaced(ledger):
    assert "own database" in saved(ledger).refused("restore campaign.db --force")
    subprocess.run([sys.executable, "-c", SHOP], check=True)
    before = folder()
    assert "not a campaign ledger" in Ledger("shop.db").run("restore early.db --force").err
    assert folder() == before


def test_an_older_releases_file_is_restored_and_left_as_it_is(any_ledger):
    shutil.copy(DATA / "promises" / "1.db", "old.db")
    any_ledger.play("restore old.db", "verify")
    assert folder()["old.db"] == (DATA / "promises" / "1.db").read_bytes()
    assert set(folder()) <= {"old.db", "campaign.db"}


SHOP = "import sqlite3; sqlite3.connect('shop.db').execute('CREATE TABLE events (id)')"
CRASH = """
import os, sqlite3
db = sqlite3.connect("campaign.db")
db.execute("PRAGMA cache_size = 1")
db.execute("UPDATE steps SET body = zeroblob(100000)")
os._exit(0)
"""


def crash():
    subprocess.run([sys.executable, "-c", CRASH], check=True)
    assert Path("campaign.db-journal").stat().st_size


def test_a_journal_left_by_a_crash_never_reaches_what_is_restored(ledger):
    saved(ledger)
    crash()
    assert "a crash left" in Ledger("early.db").refused("backup campaign.db --force")
    assert ledger.json("restore early.db --force")["restored"][0]["dropped"] == 2
    assert ledger.json("verify")["verified"] == 3


def test_a_file_with_a_journal_is_read_as_it_was_before_the_crash(ledger):
    saved(ledger)
    crash()
    before = folder()
    assert Ledger("new.db").json("restore campaign.db")["restored"][0]["events"] == 5
    assert folder().items() >= before.items()


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("how", ["header", "short", "events", "campaigns"])
def test_a_damaged_file_is_set_aside_under_an_open_prompt(ledger, how, file):
    process, send = at_prompt(saved(ledger))
    assert send("status")["ok"]
    path = Path("campaign.db")
    path.chmod(0o600)
    if how in ("header", "short"):
        path.write_bytes(b"\x07" * 9_000 if how == "header" else path.read_bytes()[:9_000])
    else:
        ledger.scribble_on(how)
    damaged = path.read_bytes()
    done = ledger.json("restore", file)
    assert done["restored"][0]["dropped"] is None and "too damaged" in done["warnings"][0]
    assert Path(*done["kept"]).read_bytes() == damaged
    assert path.stat().st_mode == Path(*done["kept"]).stat().st_mode
    assert send("hit john 1")["events"] == [4] and send("verify")["ok"]
    process.communicate()


def test_what_a_damaged_file_still_holds_is_counted_and_saved(ledger):
    saved(ledger).play("init Duels", "round --campaign Duels")
    ledger.scribble_on("steps")
    before = folder()
    assert "lacks 2 events" in ledger.refused("restore early.db")
    assert folder() == before
    ledger.play("restore early.db --force", "verify --campaign Noir", "verify --campaign Duels")
    assert [head.number for head in ledger.heads()] == [3, 2]


def test_a_campaign_that_cannot_be_saved_is_not_left_behind_unasked(ledger):
    saved(ledger)("init Duels")
    ledger.scribble_on("events")
    assert '"Duels" can\'t be saved' in ledger.run("restore early.db").err
    assert "left behind" in ledger("restore early.db --force")
