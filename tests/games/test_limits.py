import pytest

from ledger import Campaign
from ledger.games import registry

RANGES = [
    ("hit john {}", 0, 9999),
    ("hit john 1 --level {}", 0, 5),
    ("hit john 1 --bleed {}", 0, 9999),
    ("set john --endurance {}", 1, 999),
    ("set john --max-resistance {}", 0, 9999),
    ("set john --protection {}", 0, 9999),
    ("set john --drive {}", 0, 9999),
    ("fatigue john {}", 0, 4),
    ("roll john --pool {}", 1, 100),
    ("roll john --dice={}", 0, 10),
    ("add Rat --endurance 1 --count {}", 1, 500),
    ("rules set dying-rounds {}", 0, 99),
    ("rules set severe-level {}", 1, 6),
    ("rules set blood-pool {}", 1, 99),
    ("rules set rest-blood {}", 0, 99),
    ("rules set wound-tn {0},{0},{0},{0},{0}", 6, 10),
    ("rules set wound-bleed 9,0,0,0,{}", 0, 99),
]


@pytest.mark.parametrize(("line", "least", "most"), RANGES)
def test_a_number_is_taken_up_to_its_limits_and_no_further(john, line, least, most):
    for number in (least - 1, most + 1, 10**30):
        assert john.run(line.format(number)).code in (1, 2)
    assert john.json("receipt")["event"] == 2
    john.play(line.format(least), line.format(most))


@pytest.mark.parametrize(("line", "most"), [("add --endurance 1", 100), ("note", 10_000)])
def test_text_is_taken_up_to_its_limit(john, line, most):
    assert f"{most:,}" in john.refused(line, "x" * (most + 1))
    john(line, "x" * most)


@pytest.mark.parametrize(
    "setting", ["wound-tn 6,7,8,9", "wound-tn 7,6,8,9,10", "drive-rounding sideways", "luck 3"]
)
def test_a_house_rule_takes_only_its_values(john, setting):
    john.refused(f"rules set {setting}")


def test_other_defaults_never_change_an_old_campaign(john, monkeypatch):
    rules = registry.load(registry.DEFAULT).house_rules
    monkeypatch.setitem(rules, "wound-tn", rules["wound-tn"]._replace(default="10,10,10,10,10"))
    john.play("hit john 4", "rebuild")
    john.has("john", base_tn=6)
    with Campaign.create("new.db") as new:
        new.add("Jo", endurance=4)
        new.hit("Jo", 4)
        assert new.character("Jo").base_tn == 10


def test_rules_shows_each_mark(john):
    def marks():
        return {rule["rule"]: rule["mark"] for rule in john.json("rules")["rules"]}

    assert marks()["Cap, Injured"] == marks()["Base TN, level 3 wound"] == "published"
    assert marks()["Cap, Badly injured"] == marks()["Base TN, level 4 wound"] == "inferred"
    assert marks()["Cap, Dying"] == "house"
    john("rules set wound-tn 6,7,9,9,10")
    assert marks()["Base TN, level 3 wound"] == "house"
    assert john.json("rules --at 2")["house_rules"]["wound-tn"] == "6,7,8,9,10"
