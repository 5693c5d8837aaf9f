"""Whether the corrections changed a fight, and what else an audit points out."""

import pytest

FIGHT = """
init --game blacksad
add Ada --endurance 4
add Viper --endurance 4
add Cleo --endurance 4
combat start
hit ada 9
hit viper 5
hit cleo 4
round
hit viper 3
amend 6 5
undo 8
hit viper 3 --before 9
hit ada 5
hit viper 2
"""
ANSWER = [
    "The corrections changed this fight.",
    "Ada ends awake at 2/8 Injured. Without #11, Ada would be unconscious.",
    "Viper ends unconscious. Without #13, Viper would be awake at 2/12 Bruised.",
    "That assumes that the same blows would have followed.",
]


def summary(ledger, options=""):
    return ledger.json(f"audit {options}")["summary"]


def test_the_answer_comes_first_in_every_view(any_ledger):
    any_ledger.play(FIGHT)
    assert summary(any_ledger)["answer"] == ANSWER
    any_ledger.play("combat end", "rest --all", "undo 11")
    for options in ("--known-at 16", "--all --known-at 19", "--player --known-at 16"):
        assert summary(any_ledger, options)["answer"] == ANSWER
    assert any_ledger("audit --known-at 16").splitlines()[1:5] == ANSWER
    assert ANSWER[1] in any_ledger("recap --known-at 19")
    ended = summary(any_ledger, "--known-at 16")["endings"]
    resistances = {
        e["name"]: (e["played"], e["corrected"]) for e in ended if e["field"] == "resistance"
    }
    assert resistances == {"Ada": (0, 2), "Viper": (2, 0), "Cleo": (8, 12)}


def test_slips_and_corrections_that_cancel_share_the_foot(john):
    john.play("combat start", "hit john 12", "undo", "hit john 2", "hit john 1", "undo 6", "redo 6")
    john.play("amend 7 3", "amend 7 1", "combat end", "combat start", "undo 7", "redo 7")
    first = summary(john, "1")
    assert first["answer"] == ["The corrections changed nobody's fate."]
    assert first["foot"] == "Slips, and corrections that cancel out: #5, #8–#11, #14 and #15."
    assert first["parts"] == first["endings"] == first["turning_points"] == []
    assert summary(john, "2")["corrections"] == []


def test_a_ruled_dispute_stays_in_the_verdict(john):
    john.play("combat start", "hit john 9", "dispute 4 High --amend 6", "settle 5 --reject Stands")
    john.play("dispute 4 Again", "settle 7 It does", "hit john 1", "dispute 9 Low", "amend 9 2")
    john("settle 10 --accept")
    assert [d["rejected"] for d in summary(john)["disputes"]] == [True, True, False]
    assert "Rejected: “Stands”" in john("audit --brief") and "#12 Accepted." in john("disputes")
    assert "--accept" in john.refused("settle 5 --accept --reject", code=2)
    john.has("john", resistance=1)


@pytest.fixture
def ada(ledger):
    ledger.play("init --game 5e", "add Ada --hp 10", "add Ogre --hp 30", "combat start")
    return ledger


def test_a_correction_warns_of_what_the_audit_then_flags(ada):
    ada.play("hit ada 5", "round", "hit ogre 4 --by ada")
    assert "#7 Ogre takes 4 from Ada: now done by someone who was uncon" in ada("amend 5 10")
    ada.play("next ada", "save ada 12", "next ogre")
    assert "a second death save in one turn" in ada("save ada 13 --before 11 --dry-run")
    ada("save ada 13 --before 11")
    rows = [row for part in ada.json("audit")["rounds"] for row in part["entries"]]
    flags = {row["line"]["number"]: row["flags"] for row in rows}
    assert flags[7] == ["by-unconscious"] and "second-save" in flags[12]
    assert ada.json("show 7")["evidence"]["attacker"]["hp"] == 0


def test_an_undone_failed_save_is_no_turning_point(ada):
    ada.play("hit ada 10", "save ada 5", "round", "undo 6", "heal ada 3", "round", "round")
    ada("hit ogre 1 --before 11"), ada("temp ada 2 --before 11")
    assert summary(ada)["turning_points"] == []


def test_house_rules_say_since_when(ada):
    ada.play("combat end", "rules set npc-death-saves yes", "combat start")
    assert "#6 npc-death-saves: no → yes." in ada("audit --brief")
    assert [r["since"] for r in ada.json("rules")["rules"] if r["key"] == "npc-death-saves"] == [6]
    ada.play("add Rat --npc --hp 5", "hit rat 5")
    preview = ada("rules set npc-death-saves no --before 9 --dry-run")
    assert "applies from just before #9" in preview and "comes out differently: #9." in preview


def test_a_later_set_that_swallows_an_amendment_is_named(ada):
    ada("set ada --hp 31")
    assert "#5 sets Ada's maximum HP again" in ada("amend 2 --hp 12")


def test_the_closest_call_is_the_nearest_to_death(ada, ledger):
    ada.play("hit ogre 30", "hit ada 10 --by ogre", "save ada 1", "heal ada 1")
    leader = ada.json("stats")["leaders"][0]
    assert leader["text"].startswith("Ada, HP 0/10") and leader["events"] == [6, 7]
    assert "2 failed death saves, in Combat 1. The blow: Ada takes 10 from Ogre" in leader["text"]


def test_dying_is_closer_than_an_empty_resistance(john):
    john.play("add Vera --endurance 3", "hit john 8", "hit john 3", "hit john 3")
    john.play("hit vera 12", "overrule vera --resistance 2 --reason x")
    assert john.json("stats")["leaders"][0]["text"].startswith("Vera")


def test_a_fight_is_not_charged_with_the_one_before(ada):
    ada.play("hit ada 8", "combat end", "session start", "rest ada", "combat start", "combat end")
    (lane, _) = ada.json("timeline --party")["characters"]
    assert [min(moment["share"] for moment in scene) for scene in lane["scenes"]] == [0.2, 1]
    ends = ada.json("stats ada")["record"]["fights"]
    assert [end["standing"] for end in ends] == ["HP 2/10, bloodied", "HP 10/10"]


def test_smaller_truths(ada):
    ada.play("add Rat --count 2 --hp 9", "hit r1 1", "hit ada 30", "combat end --clear")
    assert ada("show 8").count("the maximum of 10: dead") == 1
    ada.play("session start", "pass 1 day --rest")
    assert "Rat" not in ada("stats --session 1")
    assert [e["number"] for e in ada.json("log --text 'dead ada'")["events"]] == [8]
    assert ada.json("audit day:1")["title"] == "Day 1"
    assert ada("status --at combat 1") == ada("status --at combat:1")
