"""What carries from one fight to the next: turns, timed conditions, counters and days."""

import pytest


def who(ledger, name, options=""):
    return ledger.json(f"status {name} {options}")["characters"][0]


def held(ledger, name, options=""):
    return [one["name"] for one in who(ledger, name, options)["conditions"]]


def turn(ledger):
    return ledger.json("next")["lines"][-1]["name"]


@pytest.fixture
def fight(any_ledger):
    any_ledger.play("init --game 5e", *(f"add {name} --hp 80" for name in ("Ada", "Bo", "Cy")))
    any_ledger("combat start")
    yield any_ledger
    assert any_ledger.json("verify")["ok"]


def test_everyone_gets_a_turn_but_the_excused_and_those_in_wait(fight):
    fight.play("add Spy --hp 5 --hidden", "add Dee --hp 5", "add Eve --hp 5", "add Fay --hp 5")
    fight.play("initiative cy -2 eve 14 dee 14.25 fay out", "check dee initiative=14.25")
    assert [turn(fight) for _ in range(6)] == ["Dee", "Eve", "Cy", "Ada", "Bo", "Dee"]
    turn(fight)
    assert fight.json("status")["clock"]["acted"] == [7, 8] and "✓" in fight("status")
    assert [line["name"] for line in fight.json("log dee --kind turn")["events"]] == ["Dee"] * 2
    assert fight.json("sql", "SELECT name FROM story WHERE kind = 'turn'")["rows"][0] == ["Dee"]
    assert "two decimals" in fight.refused("initiative ada 1.234")


@pytest.mark.parametrize("ending", ["combat end", "combat start"])
def test_a_combats_end_clears_the_order_and_timed_conditions_and_names_the_rest(fight, ending):
    fight.play("initiative ada 3 bo 2 cy 1", "condition ada bo --is blinded --rounds 9")
    fight.play("condition ada --is prone", "initiative ada out", "retire bo", "die cy")
    assert "Ada is still prone. `condition Ada --off prone`" in fight(ending)
    fight("return bo")
    sheets = fight.json("status")["characters"]
    assert {(one["initiative"], one["excused"]) for one in sheets} == {(None, False)}
    assert (held(fight, "ada"), held(fight, "bo")) == (["prone"], [])


def test_a_house_rule_keeps_the_initiatives(fight):
    fight.play("rules set keep-initiative yes", "initiative ada 3", "combat end")
    assert who(fight, "ada")["initiative"] == 3


@pytest.mark.parametrize(
    ("timing", "turns"),
    [
        *(("--rounds 1", 3), ("--rounds 2", 6), ("--until cy", 1), ("--through cy", 2)),
        *(("--until ada", 2), ("--through ada", 3), ("--until bo", 3), ("--through bo", 4)),
    ],
)
def test_a_condition_given_in_bos_turn_lasts_so_many_turns(fight, timing, turns):
    fight.play("next", "next", f"condition ada --is stunned {timing}", *["next"] * (turns - 1))
    assert held(fight, "ada") == ["stunned"]
    assert "Ada no longer stunned" in fight("next")


def test_if_that_turn_never_comes_it_ends_with_its_round(fight):
    fight.play("next", "condition bo --is a --until cy", "condition bo --is b --rounds 1")
    fight.play("die cy", "die ada", "next")
    assert held(fight, "bo") == ["a", "b"]
    fight("next")
    assert held(fight, "bo") == ["b"]
    fight("next")
    assert held(fight, "bo") == []


def test_an_amended_timing_counts_from_the_turn_that_it_was_given_in(fight):
    fight.play("next", "next", "condition ada --is stunned", "next", "next", "amend 8 --rounds 1")
    assert held(fight, "ada") == ["stunned"]
    fight("amend 8 --until cy")
    assert held(fight, "ada") == []


def test_why_names_the_condition_that_changed_a_hit(john):
    john.play("condition john --is covered --protection 2", "hit john 3")
    assert (who(john, "john")["protection"], who(john, "john")["resistance"]) == (2, 11)
    assert "covered adds 2 Protection" in john("why john")


@pytest.mark.parametrize("lines", [["--secret"], ["", "amend 7 --secret"]])
def test_a_secret_condition_is_in_nothing_that_players_get(fight, lines):
    fight.play("next", f"condition ada --is hexed --vulnerable fire --rounds 2 {lines[0]}")
    fight.play("hit ada 4 --type fire", "round", "condition ada --off hexed", *lines[1:])
    assert "(hexed)" in fight("why ada") and held(fight, "ada", "--at 9") == ["hexed"]
    asked = ["status --at 9", "status ada --at 8 --known-at 9", "why ada", "audit", "recap"]
    for line in [*asked, "why ada conditions --at 9", "log --all --recorded", "log ada"]:
        assert "hexed" not in fight(f"{line} --player") + fight(f"--json {line} --player"), line
    assert who(fight, "ada", "--at 8 --player")["vulnerable"] == []
    assert "4 × 2 = 8" in fight("why ada --player")


def test_a_condition_never_names_a_hidden_character(fight):
    fight.play("add Spy --hp 5 --hidden", "condition ada --is marked --until spy")
    assert "until Spy's turn" in fight("status")
    assert who(fight, "ada", "--player")["conditions"] == [{"name": "marked", "rounds": None}]
    assert "Spy" not in fight("--json log --player")


@pytest.mark.parametrize(("damage", "dc"), [(3, 10), (25, 12), (79, 30)])
def test_damage_reminds_of_concentration_which_ends_at_zero(fight, damage, dc):
    fight.play("condition ada --is Concentrating", "temp ada 20")
    assert f"DC {dc}." in fight.json(f"hit ada {damage}")["warnings"][0]
    assert fight.json(f"hit ada {100 - damage}")["warnings"] == [] and held(fight, "ada") == []


@pytest.mark.parametrize(
    ("line", "full"),
    [
        ("next ada", {"turn"}),
        ("next bo", set()),
        ("combat end", {"combat"}),
        ("rest ada --short", {"turn", "short-rest"}),
        ("rest ada", {"turn", "short-rest", "rest"}),
        ("pass 8 hours --rest", {"turn", "short-rest", "rest"}),
    ],
)
def test_counters_refill_when_they_say(fight, line, full):
    for refill in ("turn", "combat", "short-rest", "rest"):
        fight.play(f"counter ada --is {refill} --max 2 --refill {refill}", f"spend ada {refill}")
    fight.play("hit ada 5", line)
    sheet = who(fight, "ada")
    assert {one["name"] for one in sheet["counters"] if one["left"] == 2} == full
    assert sheet["hp"] == (80 if "rest" in full else 75)


def test_a_spend_is_read_as_meant_and_can_be_corrected(fight):
    fight.play("add Orc --hp 5 --count 2", 'counter "orc 2" --is "slot 3" --max 4')
    fight.play("spend orc 2 slot 3", "spend orc 2 sl 2", "regain orc 2 sl 9", "undo")
    assert who(fight, "orc 2")["counters"] == [{"name": "slot 3", "left": 1, "max": 4}]
    assert 'no counter "slot 1"' in fight.refused("spend orc 2 slot 1")
    assert fight.json("amend 9 3")["stranded"] == [10]
    assert "slot 3 4/4 → 1/4" in fight("why orc 2 counters")
    assert who(fight, "orc 2", "--player")["counters"] is None
    for line in ("log --all --recorded", "audit", "status"):
        assert "slot" not in fight(f"--json {line} --player")
    assert fight.json("status --player")["stranded"] == []


def test_days_pass_and_are_points_in_time(fight):
    assert fight.json("status")["clock"]["day"] == 1 and "day" not in fight("status")
    fight.play("hit ada 9", "retire ada", "pass 20 hours", "hit bo 1", "pass 1 week --heal 4")
    assert "day 8" in fight("status") and who(fight, "ada")["hp"] == 75
    assert [who(fight, "bo", f"--at day:{day}")["hp"] for day in (1, 7, 8)] == [79, 79, 80]
    assert all("day 1 to day 8" in fight.refused(f"status --at day:{day}") for day in (0, 9))
    fight.play("amend 6 20", "amend 10 --heal 5")
    assert who(fight, "ada")["hp"] == 65


def test_a_tempos_rolls_add_up(ledger):
    ledger.play("init --game bastards", "add Otto --combat-pool 12", "combat start")
    ledger.play("roll otto --pool 7", "roll otto --pool 10")
    assert who(ledger, "otto")["dice_spent"] == 17
    ledger.play("tempo", "roll otto --pool 10")
    assert ledger.json("audit")["flagged"] == [5]
    ledger("pass 1 hour")
    assert who(ledger, "otto")["dice_spent"] == 0


def test_a_condition_in_sight_never_vanishes_without_a_trace(john):
    john("condition john --is prone")
    assert "amend 3 --secret" in john.refused("condition john --is prone --secret")
