"""Long work on a real terminal: its bar, and Ctrl-C."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from ledger import Campaign
from tests.support.cli import Ledger

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")

# It stands still once the bar is drawn, so that Ctrl-C falls in mid-work on any machine.
STALLING = """
import time, rich.progress, ledger.__main__
start = rich.progress.Progress.start
rich.progress.Progress.start = lambda bar: (start(bar), time.sleep(120))
ledger.__main__.main()
"""


@pytest.fixture
def long():
    """`short.db` is a copy of the campaign from before its hits."""
    with Campaign.create("campaign.db", "Noir") as campaign:
        campaign.add("John", endurance=4)
        shutil.copy("campaign.db", "short.db")
        with campaign.batch():
            for _ in range(520):
                campaign.hit("john", 0)
    Ledger()("export long.jsonl")
    Path("long.csv").write_text("target,damage\n" + "John,0\n" * 520)


@pytest.mark.parametrize(
    ("line", "doing"),
    [
        ("rebuild", "Rebuilding"),
        ("verify", "Verifying"),
        ("export again.jsonl", "Exporting"),
        ("import long.csv", "Importing"),
        ("import long.jsonl --db short.db", "Importing"),
        ("import long.jsonl --db new.db", "Importing"),
        ("restore long.jsonl --db short.db", "Restoring"),
        ("merge campaign.db --db short.db", "Merging"),
        ("init Again --from Noir", "Carrying over"),
    ],
)
def test_ctrl_c_in_long_work_leaves_every_file_as_it_was(long, line, doing, monkeypatch):
    from tests.support.terminal import Terminal

    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    before = files()
    with Terminal(*line.split(), program=[sys.executable, "-c", STALLING]) as t:
        t.see(doing)
        assert "%" in t.text
        t.type("\x03")
        assert t.finish() == 130
        assert "Interrupted" in t.text and not t.screen.cursor.hidden
    assert files() == before
