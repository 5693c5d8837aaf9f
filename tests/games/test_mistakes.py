"""What a game's author is told, and what a later release can't take from them."""

import os
import re

import pytest

from ledger.games import registry
from ledger.games.mistakes import mistakes
from tests.support.cli import ROOT

STRAIN = re.search(
    r"(?s)```python strain.py\n(.*?)```", (ROOT / "docs/contributing/games.md").read_text()
)[1]


@pytest.fixture
def strain(ledger, tmp_path):
    """Installs the manual's game with some text replaced, and runs lines in a new process."""
    (info := tmp_path / "site" / "strain-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: ledger-strain\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ledger.games]\nstrain = strain:GAME\n")

    def run(lines, old="", new=""):
        assert old in STRAIN
        (info.parent / "strain.py").write_text(STRAIN.replace(old, new))
        env = os.environ | {"PYTHONPATH": str(info.parent), "PYTHONDONTWRITEBYTECODE": "1"}
        return ledger.process("play", input=lines, env=env)

    return run


@pytest.mark.parametrize("name", registry.names())
def test_our_games_have_none(name):
    assert [*mistakes(registry.load(name), name)] == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('= "breathe",', '= "move",', "the kind `move` has the name of one of the ledger's own"),
        ('= "breathe",', '= "check",', "the kind `check` has the name of one of the ledger's own"),
        ('"Grit", sheet=True', '"Grit", switch=True', "`grit` needs two words for `switch`"),
        ('Track("grit"', 'Track("grti"', "`grti` is a field of neither State nor Reading"),
        ("    by: games.By", "    key: games.By", "the field `key` of `hit` has the name"),
        ("GAME = Strain()", "GAME = Strain", "must name an instance of Game"),
    ],
)
def test_a_wrong_declaration_is_refused_as_the_game_loads(strain, old, new, said):
    result = strain("init --game strain", old, new)
    assert result.code and said in " ".join(result.err.split())
    assert not os.path.exists("campaign.db")  # noqa: PTH110


def test_a_games_own_kind_stays_its_own_when_a_later_release_shares_the_name(strain):
    lines = "init --game strain\nadd Ada --grit 4\nhit ada 3\nhide ada\ncheck ada body=2\n"
    result = strain(lines + "verify\nrebuild\nstatus --player", '"breathe"', '"hide"')
    assert result.code == 0, result.err
    assert "Ada" in result.out.rpartition("Body")[2]


def test_states_stored_in_another_order_are_never_misread(strain):
    assert strain("init --game strain\nadd Ada --grit 4\nhit ada 3 --track mind").code == 0
    swap = "    body: int = 0\n    mind: int = 0\n", "    mind: int = 0\n    body: int = 0\n"
    refused = strain("status", *swap)
    assert refused.code and "rebuild" in refused.err
    assert strain("rebuild\ncheck ada mind=3 body=0", *swap).code == 0
