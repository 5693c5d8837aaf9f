import pytest


@pytest.fixture
def asked(any_ledger):
    any_ledger.play("init", "add John --endurance 4")
    return any_ledger


def test_the_time_limit_holds_inside_one_function(asked, monkeypatch):
    """Neither database looks at its clock during a LIKE."""
    slow = "hex(zeroblob(900000)) LIKE '%' || hex(zeroblob(20000)) || name"
    if "://" in asked.db:
        slow = "repeat('0', 900000) LIKE '%' || repeat('0', 2000) || name"
    query = f"SELECT {slow} FROM characters"
    assert "stopped after 1 second" in asked.refused("sql --seconds 1", query)
    monkeypatch.setenv("LEDGER_WAIT", "0.2")
    asked("hit john 1")


def test_json_can_be_walked(john):
    query = "SELECT t.atom FROM story, json_tree(fields) t WHERE t.key = 'endurance'"
    assert john.json("sql", query)["rows"] == [[4]]


def test_a_missing_view_points_to_rebuild(asked):
    asked.drop("VIEW", "hits")
    assert "`rebuild`" in asked.refused("sql", "SELECT * FROM hits")
