"""Real processes that compete, are killed, and run out of room."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from ledger import Campaign, StoreError
from ledger.maintenance.jsonl import export
from ledger.maintenance.verify import verify
from ledger.store import catalog, opening
from tests.support import postgres
from tests.support.cli import Ledger, at_prompt

pytestmark = pytest.mark.slow

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_eight_writers_lose_nothing_and_one_spends_the_last_point(any_ledger):
    any_ledger.play("init", "add John --endurance 999 --drive 1")
    writers = [at_prompt(any_ledger) for _ in range(8)]
    for _, send in writers:
        assert send("status")["ok"]
    for _, send in writers:
        send("drive john --for luck\n" + "hit john 1\n" * 20, wait=False)
    answers = [json.loads(line) for p, _ in writers for line in p.communicate()[0].splitlines()]
    assert [a["error"] for a in answers if not a["ok"]] == ["John has no Drive left"] * 7
    assert sorted(n for a in answers for n in a.get("events", ())) == list(range(3, 164))
    any_ledger.has("john", drive=0, resistance=2997 - 160)
    any_ledger("verify")


def test_several_can_found_the_same_new_database_at_once(any_ledger):
    started = [any_ledger.start("init", f"Table {letter}") for letter in "ABCD"]
    assert [process.communicate()[1] for process in started] == [""] * 4
    assert len(any_ledger.json("campaigns")["campaigns"]) == 4


def test_a_writer_waits_and_then_says_that_it_is_busy(any_ledger, monkeypatch):
    any_ledger.play("init", "add John --endurance 4")
    process, send = at_prompt(any_ledger)
    assert send("status")["ok"]
    monkeypatch.setenv("LEDGER_WAIT", "0.2")
    with Campaign.open(any_ledger.db) as holder, holder.batch():
        holder.hit("john", 1)
        send("hit john 2", wait=False)
        assert "is busy" in any_ledger.refused("hit john 3")
        any_ledger.has("john", resistance=12)
    assert json.loads(process.communicate()[0])["events"] == [4]


def test_on_postgresql_campaigns_do_not_wait_for_each_other(postgres_url, monkeypatch):
    club = Ledger(postgres_url)
    club.play("init One", "init Two")
    monkeypatch.setenv("LEDGER_WAIT", "0.2")
    with Campaign.open(postgres_url, "One") as holder, holder.batch():
        holder.round()
        assert club.json("round --campaign Two")["events"] == [2]
        club("init Three")


@posix
@pytest.mark.parametrize("work", ["group hit", "correction", "import"])
def test_a_kill_leaves_what_was_confirmed_and_nothing_half_done(any_ledger, work):
    any_ledger.play("init", "add Rat --count 40 --endurance 999", "hit rat* 1")
    Path("hits.csv").write_text("character,amount\n" + "Rat 1,0\n" * 300)
    line, size = {
        "group hit": ("hit rat* 1", 40),
        "correction": ("amend 42 {}", 1),
        "import": ("import hits.csv --again", 300),
    }[work]
    rng = random.Random(work)
    for _ in range(4):
        process, send = at_prompt(any_ledger)
        confirmed = send(line.format(2))["events"]
        send("\n".join(line.format(n) for n in range(300)), wait=False)
        time.sleep(rng.uniform(0, 0.25))
        process.kill()
        whole = (text for text in process.communicate()[0].splitlines(True) if text.endswith("\n"))
        confirmed += [number for text in whole for number in json.loads(text)["events"]]
        length = any_ledger.json("verify")["verified"]
        assert length in (confirmed[-1], confirmed[-1] + size)
        assert (length - 81) % size == 0


@posix
def test_a_kill_in_the_import_of_a_log_leaves_all_of_it_or_none(any_ledger):
    with Campaign.create("source.db", "Long") as source, source.batch():
        for _ in range(20_000):
            source.round()
    Ledger("source.db")("export long.jsonl")
    any_ledger("init Other")
    for delay in (0.15, 0.3, 0.45):
        process, send = at_prompt(any_ledger)
        assert send("campaigns")["ok"]
        send("import long.jsonl", wait=False)
        time.sleep(delay)
        process.kill()
        process.communicate()
        assert [c["events"] for c in any_ledger.json("campaigns")["campaigns"]] in (
            [1],
            [1, 20_001],
        )
    any_ledger.play("import long.jsonl", "verify --campaign Long")


@posix
def test_a_full_disk_is_a_clear_error_and_the_prompt_stays_open(john):
    import resource

    process, send = at_prompt(john)
    assert send("status")["ok"]
    room = Path("campaign.db").stat().st_size + 8_192
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    answers = [send(f"note {'x' * 9_000}") for _ in range(3)]
    assert "full" in answers[-1]["error"]
    assert send("status")["ok"]
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    stored = sum(answer["ok"] for answer in answers)
    assert send("hit john 1")["events"] == [3 + stored]
    assert send("verify")["ok"]
    process.communicate()


def test_sqlite_out_of_pages_is_a_full_disk(john):
    with Campaign.open() as campaign:
        campaign._unit.log.db.run("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="is full"):
            campaign.note("x" * 10_000)
        assert campaign.hit("john", 1).events == [3]


@pytest.mark.parametrize("keep", [100, 5_000, 30_000])
def test_a_damaged_file_is_a_clear_error_and_the_prompt_stays_open(john, keep):
    whole = Path("campaign.db").read_bytes()
    process, send = at_prompt(john)
    assert send("status")["ok"]
    # The first page's counter changes too, as it would if another program had written.
    Path("campaign.db").write_bytes(
        whole[:24] + b"\xff" * 4 + whole[28:keep].ljust(len(whole) - 28, b"\x07")
    )
    for line in ("status", "hit john 1", "verify"):
        assert "damaged" in json.dumps(send(line))
    Path("campaign.db").write_bytes(whole)
    assert send("hit john 1")["events"] == [3]
    process.communicate()


def test_a_lost_connection_is_an_error_only_in_mid_write(postgres_url):
    def drop_connections():
        with postgres.connect(postgres_url) as admin:
            admin.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid != pg_backend_pid()"
            )

    club = Ledger(postgres_url)
    club.play("init", "add John --endurance 4")
    process, send = at_prompt(club)
    assert send("hit john 1")["ok"]
    drop_connections()
    assert send("status")["ok"]
    assert send("hit john 1")["events"] == [4]
    drop_connections()
    assert send("hit john 1")["events"] == [5], "nothing was at stake, so it just reconnects"
    process.communicate()
    with Campaign.open(postgres_url) as campaign:
        with pytest.raises(StoreError, match="was lost"), campaign.batch():
            campaign.hit("john", 1)
            drop_connections()
        assert campaign.verify() == 5


@pytest.mark.parametrize("reader", ["verify", "export"])
def test_a_long_read_holds_up_no_writer(any_ledger, monkeypatch, reader):
    with Campaign.create(any_ledger.db) as campaign, campaign.batch():
        campaign.add("John", endurance=4)
        for _ in range(1_500):
            campaign.hit("john", 0)
    monkeypatch.setenv("LEDGER_WAIT", "0.2")

    calls = []

    def meanwhile(done, total):
        calls.append(done)
        script = f"hit john 1\namend {done} 1\nrename john John{done}"
        assert any_ledger.process("play", input=script).code == 0

    with closing(opening.connect(any_ledger.db)) as db:
        log = catalog.find(db, None)
        if reader == "verify":
            assert verify(log, None, meanwhile) == 1_502
        else:
            assert export(log, Path("out.jsonl"), meanwhile) == 1_502
    assert any_ledger.json("verify")["verified"] == 1_502 + 3 * len(calls) > 1_510


def test_a_repeated_key_records_nothing_and_gives_the_first_answer(any_ledger):
    any_ledger.play("init Noir --key 0", "init Noir --key 0", "add John --endurance 4 --drive 1")
    lines = [
        "hit john 9",
        "roll john --pool 30",
        "drive john",
        "amend 3 16",
        "rest --all --before 3",
    ]
    lines += [
        "round",
        "undo",
        "add Rat --count 2 --endurance 1",
        "combat end --clear",
        "session end",
    ]
    first = [any_ledger.json(f"{line} --key k{n}") for n, line in enumerate(lines)]
    heads = any_ledger.heads()
    again = [any_ledger.json(f"{line} --key k{n}") for n, line in enumerate(lines)]
    assert again == [answer | {"repeated": True} for answer in first]
    assert any_ledger.heads() == heads
    for line in ("hit john 8", "hit john 9 --location arm", "rest john"):
        assert "different command" in any_ledger.refused(f"{line} --key k0")


def test_racing_retries_record_once(any_ledger):
    any_ledger.play("init", "add John --endurance 4")
    racers = [any_ledger.start("--json", "hit", "john", "1", "--key", "once") for _ in range(4)]
    assert [json.loads(racer.communicate()[0])["events"] for racer in racers] == [[3]] * 4


@posix
def test_output_that_nobody_reads_is_no_traceback(john):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "ledger", "--json", "status"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@posix
def test_an_open_prompt_follows_a_restored_backup(john):
    process, send = at_prompt(john)
    assert send("backup old.db")["ok"] and send("hit john 9")["ok"]
    Path("old.db").replace("campaign.db")
    assert send("check john resistance=12")["ok"]
    assert send("hit john 1")["events"] == [3]
    Ledger("other.db").play("init Duels --game bastards", "add Otto")
    Path("other.db").replace("campaign.db")
    assert "was replaced" in send("hit @2 3")["error"]
    assert send("hit @2 3")["ok"] and send("check otto base_tn=8")["ok"]
    process.communicate()


@pytest.fixture(params=["full", "closed", "unread"])
def lost_output(request):
    """Options that start a process whose standard output takes nothing."""
    if request.param == "full" and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    reader, writer = os.pipe()
    os.close(reader)
    if request.param == "full":
        os.close(writer)
        writer = os.open("/dev/full", os.O_WRONLY)
    closing_it = {"preexec_fn": lambda: os.close(1)} if request.param == "closed" else {}
    yield {"stdout": writer, **closing_it}
    os.close(writer)


@posix
def test_a_command_whose_answer_is_lost_says_that_it_was_stored(john, lost_output):
    for line, said in {
        "hit john 2": "It was stored as #3, so don't enter it again",
        "--json hit john 2": "stored as #4",
        "init Other --db other.db": "It was stored",
        "backup copy.db": "copy.db was written",
    }.items():
        result = john.process(*line.split(), **lost_output)
        assert result.code == 0 and said in result.err and result.err.count("\n") == 1
    result = john.process("play", input="round\nround", **lost_output)
    assert result.code == 0 and "line 2: It was stored as #6" in result.err
    for line in ("status", "log --csv", "hit john 1 --dry-run", "--json hit nobody 1"):
        result = john.process(*line.split(), **lost_output)
        assert result.code == 1 and "stored" not in result.err and "Traceback" not in result.err
    assert john.json("verify")["verified"] == 6


@posix
def test_a_closed_standard_error_fails_nothing(john):
    assert john.process("verify", preexec_fn=lambda: os.close(2)).code == 0


@posix
@pytest.mark.parametrize("line", ["backup out.db", "export out.jsonl", "export out.csv"])
def test_a_full_disk_names_the_file_being_written(any_ledger, line):
    import resource

    any_ledger.play("init", f"note {'x' * 9_000}")
    before = set(Path().iterdir())
    result = any_ledger.process(
        *line.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000))
    )
    assert result.code == 1 and line.split()[1] in result.err
    assert "campaign.db" not in result.err and ".part" not in result.err
    assert set(Path().iterdir()) == before


@posix
def test_every_copy_is_as_private_as_the_file(john):
    Path("campaign.db").chmod(0o600)
    john.play("backup a.db", "export a.jsonl", "export a.csv", "restore a.db")
    assert [path.stat().st_mode & 0o777 for path in Path().iterdir()] == [0o600] * 5
    Path("campaign.db").chmod(0o644)
    john("backup a.db --force")
    assert Path("a.db").stat().st_mode & 0o777 == 0o600
