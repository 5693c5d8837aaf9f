import pytest


@pytest.fixture
def otto(ledger):
    ledger.play("init --game bastards", "add Otto")
    return ledger


@pytest.mark.parametrize(
    ("level", "tn", "bleeding", "blunt"),
    [(0, 6, 0, 0), (1, 6, 0, 0), (2, 7, 1, 0), (3, 8, 2, 1), (4, 9, 3, 2), (5, 10, 4, 3)],
)
def test_a_wound_sets_base_tn_impact_and_blood_loss(otto, level, tn, bleeding, blunt):
    otto.play("add Kurt", f"hit otto {level}", f"hit kurt --level {level} --type blunt")
    otto.has("otto", base_tn=tn, impact=2 * level, bleeding=bleeding)
    otto.has("kurt", base_tn=tn, bleeding=blunt)
    assert len(otto.state("otto")["wounds"]) == min(level, 1)


def test_the_worst_wound_alone_sets_base_tn(otto):
    otto("hit otto 3 otto 3 otto 2")
    otto.has("otto", base_tn=8, impact=16, bleeding=5)


@pytest.mark.parametrize(
    ("stacks", "wound", "fatigue", "tn"),
    [
        ("no", 0, 0, 6),
        ("no", 0, 4, 10),
        ("no", 3, 2, 8),
        ("no", 3, 3, 9),
        ("yes", 3, 1, 9),
        ("yes", 3, 2, 10),
        ("yes", 3, 3, 10),
    ],
)
def test_fatigue(otto, stacks, wound, fatigue, tn):
    otto.play(f"hit otto {wound}", f"fatigue otto {fatigue}", f"rules set fatigue-stacks {stacks}")
    otto.has("otto", base_tn=tn, fatigue=fatigue)


def test_impact_is_gone_at_the_second_round_after_each_hit(otto):
    otto.play("hit otto 2", "round", "hit otto 1")
    otto.has("otto", impact=6)
    otto("round")
    otto.has("otto", impact=2)
    otto("round")
    otto.has("otto", impact=0)


@pytest.mark.parametrize(
    ("command", "impact"),
    [
        ("combat start", 0),
        ("combat end", 0),
        ("rest otto", 0),
        ("heal otto --fully", 4),
        ("bleed", 4),
    ],
)
def test_what_clears_impact(otto, command, impact):
    otto.play("hit otto 2", command)
    otto.has("otto", impact=impact)


def test_a_die_at_or_above_the_tn_succeeds(otto):
    roll = "roll otto --dice 5,6,7,8,10"
    assert otto.json(roll)["successes"] == 4
    otto.play("hit otto 3", "tempo")
    rolled = otto.json(roll)
    assert (rolled["tn"], rolled["successes"], rolled["net"], rolled["changes"]) == (8, 2, 2, [])
    assert "Impact: 6 dice" in rolled["warnings"][0]
    assert otto.json(f"{roll} --tn 9")["successes"] == 1


def test_the_ledger_rolls_a_pool_and_says_so(otto):
    otto("hit otto 3")
    rolled = otto.json("roll otto --pool 100")
    assert len(rolled["dice"]) == 100 and set(rolled["dice"]) <= set(range(1, 11))
    assert rolled["successes"] == sum(die >= 8 for die in rolled["dice"])
    assert otto.json("show 4")["fields"]["rolled_by_ledger"]


@pytest.mark.parametrize(("severe", "lost"), [(3, 5), (4, 3), (5, 0), (6, 0)])
def test_only_severe_wounds_bleed_in_a_round(otto, severe, lost):
    otto.play(f"rules set severe-level {severe}", "hit otto 3 otto 4", "round")
    otto.has("otto", blood_lost=lost)


def test_severity_is_judged_by_the_wounds_level_now(otto):
    otto.play("hit otto 4", "heal otto", "round")
    otto.has("otto", blood_lost=0, bleeding=3)


@pytest.mark.parametrize(
    ("rating", "lost", "blood"),
    [(0, 0, "none"), (7, 7, "bleeding"), (8, 8, "bled-out"), (9, 8, "bled-out")],
)
def test_blood_is_lost_up_to_the_pool(otto, rating, lost, blood):
    otto.play(f"hit otto 1 --bleed {rating}", "bleed")
    otto.has("otto", blood_lost=lost, blood=blood, conscious=lost < 8)


def test_readings_follow_the_rules_in_force_and_the_rest_stays(otto):
    otto.play("hit otto 3", "bleed", "rules set wound-tn 7,8,9,10,10")
    otto.play("rules set wound-bleed 9,9,9,9,9", "rules set blood-pool 2")
    otto.has("otto", base_tn=9, bleeding=2, blood="bled-out", conscious=False)
    otto.has("otto", "--at 4", base_tn=8, blood="bleeding", conscious=True)


def test_bastards_alone_keeps_no_resistance(otto):
    otto.has("otto", endurance=None, resistance=None, health=None, drive=None, conscious=True)
    for line in ("drive otto", "add Kurt --endurance 3", "roll otto --successes 1"):
        assert "Blacksad" in otto.refused(line)
    assert "number is its level" in otto.refused("hit otto 2 --level 3", code=2)


def test_in_both_games_level_sets_the_wound_and_damage_the_rest(john):
    john("hit john 9 --level 5")
    john.has("john", resistance=3, health="injured", base_tn=10)
    john.play("undo", "hit john --level 2")
    john.has("john", resistance=12, health="healthy", base_tn=7)
    john.play("undo", "hit john 9 --level 0", "hit john 1 --bleed 5")
    john.has("john", health="injured", wounds=[], bleeding=0)
