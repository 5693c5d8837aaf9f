"""Nobody can pile up enough to stall or break the table."""

import pytest

from ledger import Campaign, Refused
from ledger.commands import piling


@pytest.fixture
def table():
    with Campaign.create(game="5e", author="gm") as campaign:
        campaign.add("Ada", hp=20), campaign.seat("Kim", "ada")
        yield campaign


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        (f"hit {'zz ' * 16_000}1", "5,000 words"),
        (f"hit {'zz ' * 300}1", "limit is 200"),
        (f"hit ada 1 {'--by a 1 ' * 1_000}", "200 options"),
    ],
    ids=["words", "names", "options"],
)
def test_a_line_past_a_limit_is_refused(table, line, limit):
    assert limit in table.run(line, player="Kim").text and limit in table.run(line).text


def test_conditions_counters_and_disputes_have_limits(table):
    with table.batch():
        for number in range(50):
            table.run(f"condition ada --is c{number}", player="Kim")
            table.counter("ada", label=f"c{number}", max=1)
            assert table.run("dispute 2 No", player="Kim").ok
    assert len(table.character("ada").conditions) == 30
    table.condition("ada", condition="c0", rounds=2), table.counter("ada", label="c0", max=2)
    with pytest.raises(Refused, match="50 counters"):
        table.counter("ada", label="more", max=1)
    assert "50 open disputes" in table.run("dispute 2 No", player="Kim").text


def test_a_thread_of_notes_has_a_limit_and_a_longer_one_from_before_can_be_read(table, monkeypatch):
    def write(count):
        with table.batch():
            return [table.run("note Yes --about last", player="Kim").ok for _ in range(count)]

    assert write(51) == [True] * 49 + [False] * 2
    monkeypatch.setattr(piling, "check_reply", lambda *_: None)
    write(200)
    assert len(table.run("log --limit 3", player="Kim").data["events"]) == 3
