import pytest

from tests.support.cli import DATA

SCENARIOS = sorted((DATA / "scenarios").glob("*.txt"))


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_gives_its_right_values(any_ledger, path):
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("!"):
            before = any_ledger.heads()
            assert any_ledger.run(line[1:]).code in (1, 2), line
            assert any_ledger.heads() == before
        elif not line.startswith("#"):
            any_ledger(line)
    assert any_ledger.json("verify")["ok"]


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_plays_from_a_file(ledger, path, tmp_path):
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("!")]
    (tmp_path / "script.txt").write_text("\n".join(lines), "utf-8")
    answers = ledger("--json play script.txt").splitlines()
    assert len(answers) == len([line for line in lines if not line.startswith("#")])
