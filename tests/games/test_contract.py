"""Our games and an outside one keep the same contract."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ledger.games import registry
from ledger.testing import GameContract
from tests.support import manual
from tests.support.cli import ROOT, Ledger


class TestOurGames(GameContract):
    @pytest.fixture(autouse=True, params=registry.names())
    def _each_game(self, request):
        self.game = request.param


class TestOnPostgresql(GameContract):
    game = registry.DEFAULT

    @pytest.fixture
    def db(self, postgres_url):
        return postgres_url


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """The manual's game, installed where only a process with this environment finds it."""
    folder = tmp_path_factory.mktemp("strain")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        manual.rerun(ROOT / "docs/contributing/games.md")
    install = "-m pip install -q --no-deps --no-index --no-build-isolation --target site ."
    subprocess.run([sys.executable, *install.split()], cwd=folder, check=True)
    source = folder / "strain.py"
    assert len(source.read_text().splitlines()) < 150
    source.unlink()
    return folder, {"PYTHONPATH": str(folder / "site")}


def test_the_manuals_game_keeps_the_contract(outside):
    folder, env = outside
    command = [sys.executable, "-m", "pytest", "-q", "test_strain.py"]
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_campaign_without_its_game_says_what_to_install_and_can_be_saved(outside, any_ledger):
    folder, env = outside[0], os.environ | outside[1]
    played = any_ledger.process("--json", "play", folder / "evening.txt", env=env)
    assert json.loads(played.out.splitlines()[-1])["rows"] == [[0], [2], [1]], played.err
    assert "belongs to Blacksad" in any_ledger.process("drive", "ada", env=env).err
    for line in ("status", "breathe ada", "hit ada 1 --track mind"):
        assert "pip install ledger-strain" in any_ledger.refused(line)
    any_ledger.play("export a.jsonl", "backup a.db", "campaigns")
    Ledger("b.db").process("import", "a.jsonl", env=env)
    for copy in ("a.db", "b.db"):
        assert Ledger(copy).process("play", input="check ada mind=1\nverify", env=env).code == 0


def test_no_code_outside_the_games_names_them_or_their_tracks():
    words = r"blacksad|bastards|resistance|endurance|base_tn|\b(?:blood|wound|bandage|dying)"
    allowed = ("games/", "api/", "cli/demo.py", "__init__.py", "spreadsheets/reading/records.py")
    sources = (p for p in (ROOT / "ledger").rglob("*") if p.suffix in (".py", ".html", ".js"))
    named = {
        path: found
        for source in sources
        if not (path := source.relative_to(ROOT / "ledger").as_posix()).startswith(allowed)
        and (found := set(re.findall(words, Path(source).read_text("utf-8").lower())))
    }
    assert named == {}
