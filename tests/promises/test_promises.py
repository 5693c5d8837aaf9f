"""What a release stored still opens, and what it named is still there."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from ledger import Campaign
from tests.promises import released
from tests.promises.surface import PROMISES, pinned, surface
from tests.support import chance, naive
from tests.support.cli import Ledger

UNRELEASED = {"seat", "dispute", "settle", "move", "unite", "merge"}
RELEASES = sorted(path.stem for path in PROMISES.glob("*.db"))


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
    retry = 'hit jose 9 --by t1 --location arm --type cutting --note "a bottle" --key first-blood'
    assert ledger.json(retry)["repeated"]
    assert ledger.json("import", PROMISES / "rows.csv")["already_imported"] == 1
    ledger.play("hit vera 1", "amend 10 4", "rebuild", "verify")


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_database_opens(release):
    assert_as_released(shutil.copy(PROMISES / f"{release}.db", "campaign.db"), release)


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_export_opens(db, release):
    Ledger(db)("import", export := PROMISES / f"{release}.jsonl")
    Ledger(db)("export again.jsonl")
    assert Path("again.jsonl").read_bytes().splitlines()[1:] == export.read_bytes().splitlines()[1:]
    assert_as_released(db, release)


def test_the_latest_pinned_campaign_has_every_kind_of_event_and_the_right_states():
    with Campaign.open(shutil.copy(PROMISES / f"{RELEASES[-1]}.db", "campaign.db")) as campaign:
        log = chance.records(campaign)
        assert {record.kind for record in log} == campaign._unit.log.game.events.keys() - UNRELEASED
        for at, expected in naive.replay(log).items():
            assert naive.plain(campaign.status(all=True, at=at)) == expected


def assert_holds(now, then, where=""):
    """More keys may be added, and more rules and flags listed."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list) and where.endswith(("answers.rules", ".flags", ".flagged")):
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
    pins = gzip.decompress((PROMISES / "1.commands.jsonl.gz").read_bytes()).splitlines()
    then = json.loads(pins[index])
    now = released.play(then["game"])
    assert now["stored"][1:] == then["stored"][1:]
    assert now["stored"][0][-1] == then["stored"][0][-1]
    assert_holds(json.loads(now["stored"][0][3]), json.loads(then["stored"][0][3]))
    assert_holds(now["answers"], then["answers"], "answers")


def test_no_command_option_key_or_python_name_disappears():
    now, promised = surface(), pinned()
    assert sorted(promised - now) == [], "These were promised."
    assert sorted(now - promised) == [], "Pin them with `python -m tests.promises.surface`."
