import csv
import io
import json
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import Campaign
from ledger.history.chain import Record, digest
from tests.support import chance
from tests.support.chance import GAMES
from tests.support.cli import Ledger

QUESTIONS = ("status --all", "log --all", "log --all --recorded", "audit --all", "stats", "receipt")


@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), game=st.sampled_from(list(GAMES)))
@pytest.mark.slow
def test_export_then_import_changes_no_answer(empty_ledger, seed, game):
    with tempfile.TemporaryDirectory() as folder:
        old, new = (Ledger(empty_ledger(Path(folder, name))) for name in ("old.db", "new.db"))
        with Campaign.create(old.db, game=game) as campaign:
            chance.play(random.Random(seed), campaign, 60)
            length = campaign.verify()
        old("export", file := Path(folder, "log.jsonl"))
        new("import", file)
        past = [
            f"status --all --{how} {n}" for how in ("at", "known-at") for n in range(1, length, 5)
        ]
        for question in (*QUESTIONS, *past):
            assert new.json(question) == old.json(question)


@pytest.fixture
def exported(john):
    john.play("hit john 9 --note «ça-va»", "amend 3 8", "export log.jsonl")
    return john


def test_a_campaign_moves_to_postgresql_and_back_with_its_receipts(exported, postgres_url):
    receipt, club, home = (
        exported.json("receipt")["receipt"],
        Ledger(postgres_url),
        Ledger("home.db"),
    )
    club.play("import log.jsonl", "rest john", "export club.jsonl", "backup club.db")
    home("import club.jsonl")
    for copy in (club, home, Ledger("club.db")):
        assert copy.json("verify --receipt", receipt)["verified"] == 5


def test_a_longer_export_adds_what_is_missing_and_a_diverged_one_is_refused(exported, db):
    copy = Ledger(db.replace("campaign.db", "copy.db"))
    assert copy.json("import log.jsonl")["added"] == 4
    exported.play("rest john", "undo 4", "export longer.jsonl")
    assert copy.json("import longer.jsonl --dry-run")["added"] == 2
    assert [copy.json(f"import {n}.jsonl")["added"] for n in ("longer", "longer", "log")] == [
        2,
        0,
        0,
    ]
    copy("hit john 1")
    exported.play("hit john 2", "round", "export other.jsonl")
    assert "diverged at event 7" in copy.refused("import other.jsonl")


DAMAGE = {
    "edited": lambda lines: [line.replace(":9", ":7") for line in lines],
    "a line lost": lambda lines: lines[:2] + lines[3:],
    "reordered": lambda lines: [*lines[:3], lines[4], lines[3]],
    "cut at a line's end": lambda lines: lines[:-1],
    "cut in a line": lambda lines: [*lines[:-1], lines[-1][:40]],
    "only a header": lambda lines: lines[:1],
    "no header": lambda lines: lines[1:],
    "empty": lambda lines: [],
    "newer": lambda lines: [lines[0].replace('"version":', '"version":9'), *lines[1:]],
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_export_is_refused_before_a_database_is_made(exported, how):
    lines = Path("log.jsonl").read_text("utf-8").splitlines()
    Path("bad.jsonl").write_text("\n".join(DAMAGE[how](lines)), "utf-8")
    result = Ledger("new.db").run("import bad.jsonl")
    assert result.code == 1 and ("damaged" in result.err or "newer release" in result.err)
    assert not Path("new.db").exists()


@pytest.mark.parametrize(
    "forged",
    [
        {"body": '{"event":3,"fields":{"damage":-5}}'},
        {"body": '{"event":9,"fields":{"damage":5}}'},
        {"body": '{"event":3,"fields":{"colour":5}}'},
        {"kind": "undo", "body": '{"events":[1]}'},
        {"kind": "hit", "body": '{"character":2,"level":77}'},
        {"kind": "round", "body": "{}", "placed_before": 1},
        {"kind": "teleport"},
        {"played": "yesterday"},
        {"author": "nul\0"},
        {"operation": 2**70},
        {"operation": 3, "kind": "undo", "body": '{"events":[3]}'},
    ],
    ids=str,
)
def test_a_forged_event_is_refused_even_with_good_hashes(exported, forged):
    header, *events = map(json.loads, Path("log.jsonl").read_text("utf-8").splitlines())
    events[-1] |= forged
    header["hash"] = events[-1]["hash"] = digest(events[-2]["hash"], Record(**events[-1]))
    Path("forged.jsonl").write_text("\n".join(map(json.dumps, [header, *events])))
    new = Ledger("new.db")
    assert new.run("import forged.jsonl").code == 1
    assert "no campaign" in new.run("status").err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_windows_has_saved_again_still_reads(exported, encoding):
    text = Path("log.jsonl").read_text("utf-8")
    Path("again.txt").write_text(text + "\n", encoding, newline="\r\n")
    assert Ledger("new.db").json("import again.txt")["receipt"] == exported("receipt").strip()


@pytest.mark.parametrize(
    "line", ["export a.jsonl", "export a.csv", "backup a.db", "audit --html a.html"]
)
def test_no_file_is_overwritten_unless_told_to(john, line):
    path = Path(line.split()[-1])
    path.write_text("precious")
    assert "--force" in john.refused(line)
    assert path.read_text() == "precious"
    john(f"{line} --force")
    assert path.stat().st_size > 100
    assert "can't be written" in john.refused(line.replace(path.name, f"nowhere/{path.name}"))
    assert {p.name for p in Path().iterdir()} == {"campaign.db", path.name}


def test_the_campaigns_own_file_is_never_overwritten(john):
    assert "own database" in john.refused("backup ./campaign.db --force")


def test_a_backup_in_mid_write_holds_only_what_was_stored(any_ledger):
    any_ledger.play("init", "add John --endurance 4")
    with Campaign.open(any_ledger.db) as campaign, campaign.batch():
        campaign.hit("john", 1)
        campaign.receipt()
        any_ledger("backup copy.db")
    assert Ledger("copy.db").json("verify")["verified"] == 2


def test_in_a_spreadsheet_text_stays_text(john):
    risky = [
        "=1+1",
        "+1 sword",
        "-2 to hit",
        "@SUM(A1)",
        "2-22",
        "3/4",
        "007",
        "1e5",
        "Mar 3",
        "TRUE",
    ]
    for text in [*risky, "plain, with a comma", "3 thugs"]:
        john("note --", text)
    john("export story.csv")
    assert Path("story.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    for text in (Path("story.csv").read_text("utf-8-sig"), john("log --csv")):
        notes = [row["note"] for row in csv.DictReader(io.StringIO(text))][2:]
        assert notes == [*(f"'{text}" for text in risky), "plain, with a comma", "3 thugs"]
