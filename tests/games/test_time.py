"""What rounds, rests and days use up, and what no correction may leave behind."""

import pytest


@pytest.fixture
def party(any_ledger):
    any_ledger.play("init --game 5e", "add Ada --hp 40", "add Bo --hp 40")
    yield any_ledger
    assert any_ledger.json("verify")["ok"]


def left(ledger, name):
    return {one["name"]: one["rounds"] for one in ledger.state(name)["conditions"]}


def test_a_combats_end_takes_only_short_conditions_and_those_tied_to_a_turn(party):
    party.play("combat start", "next", "condition ada --is raging --rounds 100")
    party.play("condition ada --is blessed --rounds 10", "condition ada --is shielded --until ada")
    party.play("condition ada --is armoured --lasts 8 hours", "round", "combat end")
    assert left(party, "ada") == {"raging": 99, "armoured": 4799}
    assert "armoured (8 hours)" in party("status ada")
    assert "not a length of time" in party.refused("condition ada --is slow --lasts 8")


def test_rests_and_passes_use_time_up_once(party):
    party.play('condition ada bo --is warded --lasts "1 day"', "rest ada --short", "rest bo")
    assert (left(party, "ada"), left(party, "bo")) == ({"warded": 23 * 600}, {"warded": 16 * 600})
    assert not party.json("status")["clock"]["minutes"]
    party("pass 8 hours --rest")
    assert left(party, "ada") == {"warded": 15 * 600}


def test_time_runs_for_the_dead_and_the_retired(party):
    party.play("condition ada bo --is slow --rounds 2", "condition ada bo --is cold --lasts 1h")
    party.play("die ada", "retire bo", "round", "round")
    assert left(party, "ada") == left(party, "bo") == {"cold": 598}
    party("pass 1 hour")
    assert left(party, "ada") == left(party, "bo") == {}


def test_time_waits_for_a_dying_player_and_only_warns_of_a_foe(party):
    party.play("rules set npc-death-saves yes", "add Imp --hp 9 --npc", "hit imp 9", "hit ada 40")
    refusal = party.refused("pass 3 weeks")
    assert "Ada" in refusal and "bandage Ada" in refusal and "die Ada" in refusal
    (aid,) = party.json("bandage ada")["events"]
    assert "Imp is at 0 hit points" in party.json("pass 3 weeks")["warnings"][0]
    assert party.json(f"undo {aid}")["stranded"] == []


def test_time_waits_for_the_bleeding_too(john):
    john("hit john --level 2")
    assert "John is bleeding" in john.refused("pass 1 hour")
    john.play("bandage john", "pass 1 hour", "hit john 16")
    assert "John is Dying" in john.refused("pass 1 hour")


def test_the_stable_and_the_knocked_out_come_round(party):
    party.play("hit ada 40", "bandage ada", "hit bo 40 --knock-out", "pass 59 minutes")
    party.has("bo", conscious=False)
    assert "can't rest" in party.refused("rest ada --short")
    party.play("pass 1 minute", "check bo conscious=yes hp=1")
    assert "Ada is at 0 hit points and can't rest" in party("pass 2 hours --rest")
    party.play("pass 1 hour", "check ada conscious=yes hp=1", "hit ada 1", "bandage ada")
    party.play("pass 1 day --rest", "check ada hp=40")


def test_any_name_that_starts_like_it_is_concentration(party):
    party('condition ada bo --is "Concentrating on Bless"')
    assert "DC 10" in party("hit ada 3")
    party.play("hit ada 37", "die bo", "check bo hp=0")
    assert left(party, "ada") == left(party, "bo") == {}


def test_a_counter_given_again_keeps_what_is_spent_and_how_it_refills(party):
    party.play("counter ada --is slots --max 3 --refill rest", "spend ada slots 2")
    party("counter ada --is slots --max 4")
    party.has("ada", counters=[{"name": "slots", "left": 2, "max": 4}])
    party("rest ada")
    party.has("ada", counters=[{"name": "slots", "left": 4, "max": 4}])


def test_impact_comes_off_the_next_tempos_pool_alone(ledger):
    def roll(count):
        return f"roll otto --dice {','.join('6' * count)}"

    ledger.play("init --game bastards", "add Otto --combat-pool 12", "combat start")
    ledger.play(roll(7), "hit otto 2", roll(5), "tempo", "check otto pool_left=8", roll(8))
    assert ledger.json("audit")["flagged"] == []
    ledger.play("undo", roll(9))
    assert ledger.json("show last")["entry"]["flags"] == ["over-pool"]
    ledger.play("tempo", "check otto pool_left=12")


RAGE = "condition ada --is raging --resist slashing --rounds 10"


def test_an_undone_end_of_a_combat_leaves_no_trace(party):
    party.play("combat start", RAGE, "retire ada", "combat start B", "return ada", "undo 7")
    party.play("hit ada 10 --type slashing", "check ada hp=35")


def test_a_late_end_of_a_combat_reaches_someone_who_was_away(party):
    party.play("combat start", RAGE, "retire ada", "return ada", "combat end --before 7")
    party.play("hit ada 10 --type slashing", "check ada hp=30")


def test_a_combats_start_ends_whichever_one_is_open_as_corrected(party):
    party.play("combat start", "combat end", "initiative ada 9", "combat start")
    party.has("ada", initiative=9)
    party("undo 5")
    party.has("ada", initiative=None)


def test_a_moved_condition_goes_by_the_turns_where_it_now_is(party):
    party.play("combat start", "next ada", "condition bo --is slow --until bo", "next bo")
    party.play("move 6 --after 7", "round")
    assert left(party, "bo") == {"slow": None}


def test_a_united_characters_turns_count_for_a_condition(party):
    party.play("combat start", "next ada", "add Adda --hp 40")
    party.play("condition bo --is slow --until adda", "unite adda --into ada", "round")
    assert left(party, "bo") == {"slow": None}


def test_a_condition_goes_by_whose_turn_it_was_as_corrected(party):
    party.play("combat start", "next ada", "next bo", "condition ada --is slow --rounds 1")
    party.play("undo 6", "round", "next ada")
    assert left(party, "ada") == {}
