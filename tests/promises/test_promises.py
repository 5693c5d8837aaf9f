"""What a release stored still opens."""

import gzip
import json
import multiprocessing
import os
import shutil
import signal
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import Engine, event, text

from ledger import Campaign
from ledger.store import catalog, opening
from ledger.store.db import guards, schema, views
from ledger.store.db.database import Database
from tests.promises import released
from tests.promises.surface import PROMISES
from tests.support import chance, naive, postgres
from tests.support.cli import Ledger

RELEASES = sorted(path.stem for path in PROMISES.glob("*.db"))
LATEST = RELEASES[-1].partition("-")[0]


def assert_as_released(db, release):
    expected = json.loads((PROMISES / f"{release}.json").read_text("utf-8"))
    with Campaign.open(db) as campaign:
        assert [record.hash for record in chance.records(campaign)] == expected["hashes"]
        assert campaign.receipt() == expected["receipt"]
        assert campaign.verify(expected["receipt"]) == len(expected["hashes"])
    ledger = Ledger(db)
    for options, then in expected["status"].items():
        now = ledger.json(f"status --all {options}")
        assert now["stranded"] == then["stranded"], options
        for old, new in zip(then["characters"], now["characters"], strict=True):
            assert {field: new[field] for field in old} == old, options
    script = (PROMISES / f"{release}.txt").read_text("utf-8").splitlines()
    assert {ledger.json(line)["repeated"] for line in script if "--key" in line} == {True}
    assert ledger.json("import", PROMISES / "rows.csv")["already_imported"] == 1
    ledger.play("hit vera 1", "amend 10 4", "rebuild", "verify")


def unzipped(name):
    return gzip.decompress((PROMISES / name).read_bytes())


def lay(db, release):
    """The database as that release left it."""
    if "://" in db:
        with postgres.connect(db) as connection:
            connection.execute(unzipped(f"{release}.sql.gz"))
    else:
        shutil.copy(PROMISES / f"{release}.db", db)


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_database_opens(db, release):
    lay(db, release)
    assert_as_released(db, release)


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_backup_restores_and_opens(db, release):
    Path("backup.db").write_bytes(backup := unzipped(f"{release}.backup.gz"))
    Ledger(db)("restore backup.db")
    assert Path("backup.db").read_bytes() == backup
    assert_as_released(db, release)
    assert_as_released("backup.db", release)


def upgrade_until(db, last):
    """Is killed after that many statements, or as soon as it has committed."""
    sent, drive = count(1), Database._drive

    @event.listens_for(Engine, "after_cursor_execute")
    def kill(*_):
        if next(sent) == last:
            os.kill(os.getpid(), signal.SIGKILL)

    # Some statements go straight to the driver.
    Database._drive = lambda *args: (drive(*args), kill())[0]
    opening.connect(db)
    os.kill(os.getpid(), signal.SIGKILL)


def contents(db):
    with closing(Database(db)) as database:
        rows = {name: f"SELECT * FROM {name}" for name in catalog.tables(database)}
        rows = {name: Counter(database.rows(text(query))) for name, query in rows.items()}
        return rows, views.names_in_use(database.connection), guards.missing(database.connection)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("release", ["1", "2", "3"])
@pytest.mark.slow
def test_an_upgrade_killed_along_the_way_loses_nothing(db, release):
    lay(db, release)
    before, processes = contents(db), multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["ledger.store.migrate", "hypothesis", "psycopg", "pytest"])
    for last in count(4, 15):
        process = processes.Process(target=upgrade_until, args=(db, last))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        if contents(db) != before:
            break
    assert Ledger(db).rows("SELECT * FROM alembic_version") == [(schema.REVISION,)]
    assert_as_released(db, release)
    assert all(contents(backup) == before for backup in Path().glob("*.bak"))


def test_what_is_written_now_is_marked_as_too_new_for_the_earlier_releases(any_ledger):
    any_ledger.play("init", "backup backup.db", "export log.jsonl")
    for ledger in (any_ledger, Ledger("backup.db")):
        assert ledger.rows("SELECT * FROM alembic_version") > [("0003",)]
    assert json.loads(Path("log.jsonl").read_bytes().splitlines()[0])["version"] > 3


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_export_opens(db, release):
    Ledger(db)("import", export := PROMISES / f"{release}.jsonl")
    Ledger(db)("export again.jsonl")
    assert Path("again.jsonl").read_bytes().splitlines()[1:] == export.read_bytes().splitlines()[1:]
    assert_as_released(db, release)


@pytest.mark.parametrize("pinned_db", sorted(PROMISES.glob(f"{LATEST}*.db")), ids=lambda p: p.stem)
def test_the_latest_pinned_campaigns_have_every_kind_of_event(pinned_db):
    with Campaign.open(shutil.copy(pinned_db, "campaign.db")) as campaign:
        kinds = {record.kind for record in chance.records(campaign)}
        assert kinds == campaign._unit.log.game.events.keys()


def test_the_latest_pinned_campaign_has_the_right_states():
    with Campaign.open(shutil.copy(PROMISES / f"{LATEST}.db", "campaign.db")) as campaign:
        for at, expected in naive.replay(chance.records(campaign)).items():
            assert naive.plain(campaign.status(all=True, at=at)) == expected


def test_events_whose_rules_have_changed_since_play_as_they_did(any_ledger):
    any_ledger("import", PROMISES / "3-old-rules.jsonl")
    for at, then in enumerate(unzipped("3-old-rules.states.gz").splitlines(), 1):
        assert_holds(any_ledger.json(f"status --all --at {at}")["characters"], json.loads(then))
    assert any_ledger.json("status")["stranded"] == []


def test_a_correction_works_out_the_turn_of_an_old_condition_again(ledger):
    ledger("import", PROMISES / "3-old-rules.jsonl")
    assert [one["name"] for one in ledger.state("ada")["conditions"]] == ["slow"]
    ledger.play("undo 38", "move 39 --after 37", "verify")
    ledger.has("ada", conditions=[])


def assert_holds(now, then, where=""):
    """More keys may be added, and more rules and flags listed."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list) and where.endswith("answers.rules"):
        assert all(any(old.items() <= new.items() for new in now) for old in then), where
    elif isinstance(then, list) and where.endswith((".flags", ".flagged")):
        assert all(one in now for one in then), where
    elif where.endswith("entries.edits"):  # Release 1.0 blamed too many.
        assert {edit["number"] for edit in now} <= {edit["number"] for edit in then}
    elif isinstance(then, list):
        if where.endswith("as_played"):  # It now marks where a correction broke the line.
            now = [mark for mark in now if mark["kind"] != "correction"]
        assert len(now) == len(then), where
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old, where)
    else:
        assert now == then, where


@pytest.mark.parametrize("index", range(3))
def test_each_command_stores_and_answers_as_released(index):
    pins = unzipped("1.commands.jsonl.gz").splitlines()
    then = json.loads(pins[index])
    now = released.play(then["game"])
    for new, old in zip(now["stored"][1:], then["stored"][1:], strict=True):
        assert [*new[:2], *new[3:]] == old[:2] + old[3:]  # Some kinds have a later version.
    assert now["stored"][0][-1] == then["stored"][0][-1]
    assert_holds(json.loads(now["stored"][0][3]), json.loads(then["stored"][0][3]))
    assert_holds(now["answers"], then["answers"], "answers")
