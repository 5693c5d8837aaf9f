import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from ledger import Campaign, StoreError
from ledger.cli.run import Run
from ledger.cli.script import play_line
from ledger.store.db import address
from tests.benchmarks.campaigns import generate
from tests.support.cli import Ledger


def fails(ledger, line, *more):
    result = ledger.run(line, *more)
    assert result.code == 1 and "\nHint: " in result.err
    return result.err


@pytest.mark.parametrize(
    "line", ["status", "hit john 1", "verify", "campaigns", "backup b.db", "init --dry-run"]
)
def test_only_init_creates_a_database(ledger, line):
    result = ledger.run(line)
    assert "no campaign in campaign.db" in result.err or "Dry run" in result.out
    assert not list(Path().iterdir())


def test_a_refused_init_leaves_no_file(ledger):
    assert "Did you mean blacksad" in fails(ledger, "init --game blaksad")
    assert "can't be opened" in fails(ledger, "init --db nowhere/campaign.db")
    assert not list(Path().iterdir())


def test_a_file_that_is_not_a_ledger_is_left_alone(ledger):
    Path("letter.db").write_text("Dear Sir, " * 100)
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.execute("CREATE TABLE events (id)")
    for name in ("letter.db", "shop.db"):
        before = Path(name).read_bytes()
        for command in ("status", "init"):
            assert "not a campaign ledger" in fails(ledger, command, "--db", name)
        assert Path(name).read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="Windows has no ? in names")
def test_a_path_is_only_a_path():
    name = "who? 100% #1 é.db"
    Ledger(name).play("init", "status")
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_file_is_read_but_not_written(john):
    # Root may write anything, so the program gives that up once a rehearsal has loaded it.
    program = (
        "import os, sys; from ledger.cli.app import main; main(sys.argv[3:]);"
        "os.geteuid() or os.seteuid(65534); main(sys.argv[1:])"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        path = Path(shutil.copy("campaign.db", folder))
        path.chmod(0o444)

        def run(*args):
            command = [sys.executable, "-c", program, "--db", path, "--json", *args]
            return json.loads(subprocess.run(command, capture_output=True).stdout.splitlines()[1])

        assert run("status")["ok"]
        assert "is read-only" in run("hit", "john", "1")["error"]


def test_several_campaigns_share_a_database_and_nothing_else(any_ledger):
    any_ledger.play("init Noir", "add John --endurance 4")
    assert "needs a name" in any_ledger.refused("init")
    assert "already has" in any_ledger.refused("init NOIR")
    assert "--campaign Duels" in any_ledger("init Duels --game bastards")
    assert '"Noir", "Duels"' in any_ledger.refused("status")
    assert any_ledger.json("add Otto --campaign duels")["events"] == [2]
    any_ledger.has("@2", "--campaign noir", name="John")
    assert any_ledger.json('sql "SELECT name FROM characters" --campaign duels')["rows"] == [
        ["Otto"]
    ]
    any_ledger.play("rebuild --campaign noir", "verify --campaign duels", "verify --campaign noir")
    listed = any_ledger.json("campaigns")["campaigns"]
    assert [(c["name"], c["game"], c["events"]) for c in listed] == [
        ("Noir", "combined", 2),
        ("Duels", "bastards", 2),
    ]


def test_the_environment_gives_defaults_and_options_go_on_either_side(ledger, monkeypatch):
    ledger.play("--db a.db init One", "init Two --db a.db")
    for name, value in {"DB": "a.db", "CAMPAIGN": "Two", "AUTHOR": "ann"}.items():
        monkeypatch.setenv(f"LEDGER_{name}", value)
    ledger.play("round", "--author ben session start", "session --campaign One end")
    assert [ledger.json(f"show {n}")["author"] for n in (2, 3)] == ["ann", "ben"]
    assert ledger.json("show 2 --campaign One")["kind"] == "session-end"


def test_reading_changes_nothing(john):
    john("hit john 9")
    before = Path("campaign.db").read_bytes()
    john.play("status", "why john", "audit", "log", "stats", "recap", "verify", "receipt", "show 3")
    assert Path("campaign.db").read_bytes() == before


def test_no_message_shows_a_password(postgres_url):
    wrong = postgres_url.replace("@", "-wrong@")
    said = [
        Ledger(postgres_url).run("status"),
        Ledger(postgres_url).run("init"),
        Ledger(postgres_url).run("backup copy.db"),
        Ledger(postgres_url).run("import", postgres_url),
        Ledger(postgres_url).run("export", postgres_url),
        Ledger(postgres_url).run("status", postgres_url),
        Ledger(postgres_url + "_missing").run("--json status"),
        Ledger(wrong).run("--json status"),
        Ledger(wrong.replace("postgresql:", "mysql:")).run("status"),
        Ledger(wrong.replace("postgresql://", "postgresql:/")).run("status"),
        Ledger().run("", postgres_url),
    ]
    password = postgres_url.split(":")[2].partition("@")[0][:6]
    assert [result.code for result in said] == [1, 0, 0, 1, 2, 1, 1, 1, 1, 1, 2]
    assert password not in "".join(result.out + result.err for result in said)


def test_the_work_of_a_command_does_not_grow_with_the_campaign(tmp_path):
    """Counts SQLite's own steps, which is exact where a clock would not be."""
    lines = ["status", "status --at 500", "hit t2 1", "round", "undo", "why ada", "log", "audit"]
    work = []
    for size in (1_000, 10_000):
        generate(path := tmp_path / f"{size}.db", size)
        with closing(Run(str(path), None, "gm", json=True)) as run:
            steps = dict.fromkeys(lines, 0)
            driver = run.unit.log.db.connection.connection.driver_connection
            for line in lines:
                driver.set_progress_handler(lambda s=steps, k=line: s.update({k: s[k] + 1}), 100)
                assert play_line(run, line) == 0
        work.append(steps)
    assert {line: work[1][line] for line in lines if work[1][line] > 2 * work[0][line] + 60} == {}
    with Campaign.open(path) as campaign:
        assert campaign.verify() > 9_000


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"\\nas\games\a b.db", "file:////nas/games/a%20b.db"), (r"C:\a#.db", "file:///C:/a%23.db")],
)
def test_a_windows_path_has_no_host_in_its_uri(path, uri):
    assert address.sqlite_uri(PureWindowsPath(path), "rw") == f"{uri}?mode=rw"


@pytest.mark.skipif(os.name != "posix", reason="only there is //tmp a local path")
def test_sqlite_opens_a_path_in_the_form_of_a_network_one(tmp_path):
    Ledger(f"/{tmp_path}/campaign.db").play("init", "sql 'SELECT 1'")


def test_too_old_an_sqlite_is_named():
    address.check_sqlite((3, 31, 0))
    with pytest.raises(StoreError, match=r"SQLite 3\.30\.1, and the ledger needs 3\.31"):
        address.check_sqlite((3, 30, 1))
