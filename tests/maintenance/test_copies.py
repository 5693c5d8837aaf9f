"""The copies that the ledger keeps by itself."""

import json
import shutil
import signal
import stat
import subprocess
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from urllib.request import urlopen

import pytest

from ledger import Campaign, LedgerError
from ledger.maintenance import copies
from ledger.store import invites
from ledger.store.db.address import Address
from tests.support.cli import Ledger, at_prompt


@pytest.fixture(autouse=True)
def kept(john, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER_BACKUPS", str(tmp_path / "kept"))
    return tmp_path / "kept"


def listed(ledger):
    return ledger.json("backups")["backups"]


def evening(ledger):
    with Campaign.open() as campaign, campaign.batch():
        campaign.start_session(), campaign.hit("john", 0), campaign.end_session()


def test_they_go_in_the_users_data_folder_as_private_as_the_file(john, monkeypatch, tmp_path):
    monkeypatch.delenv("LEDGER_BACKUPS")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    Path("campaign.db").chmod(0o600)
    token = john.json("invite Kim")["token"]
    evening(john)
    (copy,) = listed(john)
    path = Path(copy["path"])
    assert path.is_relative_to(tmp_path / "data/campaign-ledger") and copy["campaigns"] == ["Noir"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert invites.hashed(token).encode() not in path.read_bytes()
    assert Ledger(path).heads() == john.heads()


def test_one_is_kept_before_a_merge_a_restore_or_an_import(john):
    john.play("backup other.db")
    Ledger("other.db")("hit john 1")
    Path("rows.csv").write_text("character,damage\nJohn,1\n")
    for line in ("merge other.db", "import rows.csv", "restore other.db --force"):
        john("hit john 0")
        before = john.heads()
        john(line)
        assert Ledger(listed(john)["restore" in line]["path"]).heads() == before, line
    assert Ledger(listed(john)[0]["path"]).heads() == john.heads()
    made = [one["made"] for one in listed(john)]
    assert len(made) == 4 and made == sorted(made, reverse=True)


def test_an_open_prompt_keeps_one_an_hour(john):
    process, send = at_prompt(john)
    send("hit john 1")
    deadline = time.monotonic() + 60
    while not listed(john) and time.monotonic() < deadline:
        time.sleep(0.1)
    send("hit john 1")
    time.sleep(3)
    assert [copy["events"] for copy in listed(john)] == [[3]]
    assert process.communicate("") == ("", "")
    assert [(c["events"], c["reason"]) for c in listed(john)] == [
        ([4], "on stopping"),
        ([3], "hourly"),
    ]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("words", [["play"], ["table", "--no-browser", "--port", "0"]])
def test_stopping_makes_one(john, words, stop):
    john("hit john 1")
    process = john.start("--json", *words, stdin=subprocess.PIPE)
    process.stdin.write("status\n")
    process.stdin.flush()
    if url := json.loads(process.stdout.readline()).get("url"):
        urlopen(f"{url}join").close()
    john("hit john 1")
    process.send_signal(stop)
    process.wait(60)
    assert "Traceback" not in process.communicate()[1] and listed(john)[0]["events"] == [4]


def test_a_session_that_the_next_one_ends_is_copied_and_the_list_tells_them_apart(john):
    john.play("session start Docks", "hit john 1", "session start Pier", "hit john 1")
    assert [(c["events"], c["reason"]) for c in listed(john)] == [
        ([5], "after a session"),
        ([3], "hourly"),
    ]
    assert 'after a session: "Noir" (session 2, Pier; 5 events)' in john("backups")


def test_a_large_file_is_copied_without_holding_up_the_hit(john, monkeypatch):
    monkeypatch.setattr(copies, "_QUICK", 0)
    john("hit john 1")
    deadline = time.monotonic() + 60
    while not listed(john) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert listed(john)[0]["events"] == [3]


def test_the_copy_before_a_merge_comes_first_in_a_batch_too(john):
    john.play("backup other.db", "hit john 1", "hit john 1")
    Ledger("other.db")("hit john 2")
    with Campaign.open() as campaign, campaign.batch():
        campaign.merge("other.db")
    assert [c["events"] for c in listed(john) if c["reason"] == "before a merge"] == [[4]]


def test_a_copy_from_a_clock_that_was_ahead_is_judged_by_what_it_holds(john):
    age(john, timedelta(-365))
    evening(john)
    assert [copy["events"] for copy in listed(john)] == [[6], [3]]
    age(john, timedelta(-300))
    Path("campaign.db").unlink()
    assert "7 events" in john.run("status").err


def test_restoring_the_oldest_never_prunes_it(john):
    for _ in range(copies.LATEST):
        evening(john)
    john("hit john 1")
    oldest = listed(john)[-1]["path"]
    john.refused("restore", oldest)
    john("restore --force", oldest)
    assert listed(john)[0]["events"] == [5] and Path(oldest).exists()


def test_starting_again_under_the_same_name_loses_nothing(john):
    evening(john)
    receipt = john("receipt").strip()
    Path("campaign.db").unlink()
    way_back = john("init Noir").split("`ledger ")[1].partition("`")[0]
    assert '"Noir (restored)"' in john(way_back)
    john("verify --campaign", "Noir (restored)", "--receipt", receipt)


def test_nothing_is_left_by_the_demo_a_sandbox_a_dry_run_or_off(john, kept, monkeypatch):
    Path("script.txt").write_text("session start\nsession end\n")
    john.play("session end --dry-run", "play script.txt --sandbox")
    Ledger()("demo")
    Ledger("ledger-demo.db").play("backups")
    monkeypatch.setenv("LEDGER_BACKUPS", "off")
    john("session end")
    assert not kept.exists() and "`off`" in john("backups")


def test_a_failure_is_said_and_fails_no_command(john, kept):
    kept.write_text("in the way")
    ended = john.process("session", "end")
    assert ended.code == 0 and "No copy of campaign.db was kept" in ended.out + ended.err


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"\x07" * 9000)])
def test_the_error_says_how_to_bring_a_lost_file_back(john, harm):
    evening(john)
    before = john.heads()
    harm(Path("campaign.db"))
    (copy,) = listed(john)
    with pytest.raises(LedgerError) as raised:
        Campaign.open()
    said = john.run("status")
    assert said.code and copy["path"] in said.err and copy["path"] in raised.value.hint
    john(said.err.split("`")[1].removeprefix("ledger "))
    assert john.heads() == before


def age(john, *ages):
    """Makes a copy for each age, oldest first."""
    for ago in ages:
        john("hit john 0")
        copies.keep(Address("campaign.db"))
        path = Path(listed(john)[0]["path"])
        path.rename(path.with_stem(f"{datetime.now(UTC) - ago:%Y-%m-%d-%H%M%S-%f}"))


def test_the_latest_few_stay_then_one_a_day_then_one_a_month(john, monkeypatch):
    for name, most in (("LATEST", 2), ("DAYS", 3), ("MONTHS", 9)):
        monkeypatch.setattr(copies, name, most)
    days = (200, 200, 100, 100, 2, 2, 1, 1, 0, 0, 0)
    age(john, *map(timedelta, days))
    evening(john)
    ages = [(datetime.now(UTC).date() - date.fromisoformat(c["made"][:10])) for c in listed(john)]
    assert [one.days for one in ages] == [0, 0, 1, 2, 100, 200]
    monkeypatch.setattr(copies, "ROOM", int(2.5 * Path(listed(john)[0]["path"]).stat().st_size))
    evening(john)
    assert len(listed(john)) == 2 and Ledger(listed(john)[0]["path"]).heads() == john.heads()


def test_a_damaged_or_shortened_file_never_pushes_out_the_last_good_copy(john, monkeypatch):
    shutil.copy("campaign.db", "short.db")
    evening(john)
    (good,) = listed(john)
    john("hit john 1")
    john.scribble_on("events")
    assert "No copy" in copies.keep(Address("campaign.db")) and listed(john) == [good]
    shutil.copy("short.db", "campaign.db")
    monkeypatch.setattr(copies, "ROOM", 1)
    for _ in range(3):
        evening(john)
    assert listed(john)[1:] == [good]


def test_a_bare_backup_has_a_dated_name(john):
    john.play("backup", "backup")
    assert len([*Path().glob(f"campaign*{date.today()}*.db")]) == 2


def test_on_postgresql_they_are_the_servers_job(postgres_url, kept):
    ledger = Ledger(postgres_url)
    ledger.play("init", "session start", "session end")
    assert "server's job" in ledger("backups") and listed(ledger) == [] and not kept.exists()
