import pytest


@pytest.mark.parametrize(
    ("damage", "resistance", "health", "cap", "failures"),
    [
        (0, 12, "healthy", 12, 0),
        (3, 9, "healthy", 12, 0),
        (4, 8, "bruised", 12, 0),
        (7, 5, "bruised", 12, 0),
        (8, 4, "injured", 8, 1),
        (11, 1, "injured", 8, 1),
        (12, 0, "badly-injured", 4, 2),
        (15, 0, "badly-injured", 4, 2),
        (16, 0, "dying", 4, 2),
        (9999, 0, "dying", 4, 2),
    ],
)
def test_each_endurance_of_damage_is_a_step(john, damage, resistance, health, cap, failures):
    john(f"hit john {damage}")
    john.has("john", resistance=resistance, health=health, resistance_cap=cap)
    john.has("john", auto_failures=failures, conscious=resistance > 0)


@pytest.mark.parametrize(
    ("hit", "resistance", "health"),
    [
        ("1", 12, "healthy"),
        ("2", 12, "healthy"),
        ("3", 11, "healthy"),
        ("5", 9, "healthy"),
        ("6", 8, "bruised"),
        ("4 --ignore-protection", 8, "bruised"),
    ],
)
def test_protection_comes_off_first(john, hit, resistance, health):
    john.play("set john --protection 2", f"hit john {hit}")
    john.has("john", resistance=resistance, health=health)


def test_resistance_falls_to_the_new_cap(john):
    john.play("add Ox --endurance 4 --max-resistance 30", "hit ox 7")
    john.has("ox", resistance=23, resistance_cap=30)
    john("hit ox 4")
    john.has("ox", resistance=8, resistance_cap=8)


def test_the_cap_is_never_above_the_maximum(john):
    john.play("add Wren --endurance 4 --max-resistance 7", "hit wren 8", "rest wren")
    john.has("wren", resistance=7, resistance_cap=7, health="injured")


@pytest.mark.parametrize(
    ("rule", "damage", "resistance"),
    [
        ("drive-rounding up", 1, 12),
        ("drive-rounding up", 2, 11),
        ("drive-rounding up", 3, 11),
        ("drive-rounding down", 1, 11),
        ("drive-rounding down", 3, 10),
        ("drive-lost-from cap", 11, 5),
        ("drive-lost-from maximum", 11, 7),
        ("drive-lost-from maximum", 12, 4),
    ],
)
def test_drive_gives_back_half_of_what_is_lost(john, rule, damage, resistance):
    john.play(f"rules set {rule}", f"hit john {damage}", "drive john")
    john.has("john", resistance=resistance, drive=2, conscious=True)


def test_drive_is_refused_at_the_cap_and_without_a_point(john):
    assert "already at its cap" in john.refused("drive john")
    john.play(*["drive john --for luck"] * 3, "hit john 3")
    john.has("john", drive=0, resistance=9)
    assert "John has no Drive left" in john.refused("drive john")
    john("drive john --gain 2")
    john.has("john", drive=2)
    john("drive john --gain 2")
    john.has("john", drive=3)


def test_drive_that_is_not_counted_never_runs_out(john):
    john.play("add Ox --endurance 9", "hit ox 8", *["drive ox"] * 4)
    john.has("ox", drive=None, resistance=27)
    assert "not counted" in john.refused("drive ox --gain 1")
    assert "not counted" in john.refused("overrule ox --drive 1 --reason why")


@pytest.mark.parametrize("command", ["round", "bleed", "combat end", "session end"])
def test_the_gm_is_reminded_of_the_dying(john, command):
    opening = ["combat start"] if command == "combat end" else []
    john.play(*opening, "note Quiet")
    assert john.json(command)["warnings"] == []
    john.play(*opening, "hit john 16")
    assert john.json(command)["warnings"] == ["John is Dying, and dies unless helped at once."]


def test_death_is_the_gms_word_by_default(john):
    john.play("hit john 16", *["round"] * 5)
    john.has("john", dead=False)
    john("die john")
    john.has("john", dead=True, conscious=False)


def test_dying_rounds_kills_on_that_round_after_its_bleeding(john):
    john.play("rules set dying-rounds 2", "hit john 16", "round")
    john.has("john", dead=False, blood_lost=3)
    john("round")
    john.has("john", dead=True, blood_lost=6)
    john.play("round", "overrule john --alive --reason mercy", "round")
    john.has("john", dead=False)


def test_rounds_away_from_the_table_do_not_count(john):
    john.play("rules set dying-rounds 2", "hit john 16", "retire john", "round", "round")
    john.play("return john", "round")
    john.has("john", dead=False, blood_lost=3)


def test_a_rule_that_comes_late_counts_the_rounds_so_far(john):
    john.play("hit john 16", "round", "round", "rules set dying-rounds 2")
    john.has("john", dead=False)
    john("round")
    john.has("john", dead=True)


def test_automatic_failures_come_off_a_roll(john):
    john("hit john 12")
    assert john.json("roll john --successes 3")["net"] == 1
    rolled = john.json("roll john --successes 1")
    assert [rolled[key] for key in ("dice", "tn", "successes", "net")] == [None, None, 1, 0]


def test_blacksad_alone_keeps_no_wounds(ledger):
    ledger.play(
        "init --game blacksad", "add Jo --endurance 4", "hit jo 9 --location arm --type blunt"
    )
    ledger.has("jo", wounds=None, base_tn=None, impact=None, bleeding=None, blood="none")
    for line in (
        "hit jo 1 --level 2",
        "fatigue jo 1",
        "roll jo --pool 3",
        "rules set blood-pool 3",
    ):
        assert "Band of Bastards" in ledger.refused(line)
