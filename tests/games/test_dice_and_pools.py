"""The Combat Pool, Blacksad's dice, and the smaller options around them."""

import pytest


def sheet(ledger, *keys):
    who = ledger.json("status")["characters"][0]
    return [who[key] for key in keys]


def test_impact_comes_off_the_combat_pool(ledger):
    ledger.play("init Feud --game bastards", "add Otto", "combat start")
    assert sheet(ledger, "combat_pool", "pool_left") == [None, None]
    ledger("set otto --combat-pool 7")
    assert "3 dice left of 7" in ledger("hit otto 2")
    ledger.play("tempo", "roll otto --pool 3", "roll otto --pool 4", "hit otto 4", "tempo")
    assert sheet(ledger, "combat_pool", "pool_left") == [7, 0]
    assert ledger("audit").count("! More dice than the Combat Pool") == 1
    assert "Blacksad" in ledger.refused("roll otto --black 4")
    assert "Blacksad" in ledger.refused("roll otto --action 4")


@pytest.mark.parametrize(
    ("dice", "successes", "net"),
    [
        ("--black 2,2,5 --white 1,3,3", 1, 0),
        ("--black 2,2,5 --white 1,3,3 --red 6", 3, 2),
        ("--black 1,3,4,6 --red 1,3,4,5 --white 5,6 --extra 2", 7, 6),
        ("--red 1 --white 1", 0, 0),
    ],
)
def test_six_sided_dice_are_counted_by_colour(john, dice, successes, net):
    roll = john.json(f"roll john {dice}")["roll"]
    assert (roll["successes"], roll["net"]) == (successes, net)
    john("hit john 8 --before 3")
    assert john.json("log")["events"][-1]["roll"]["net"] == max(0, net - 1)


def test_the_ledger_fills_its_roll_to_six_with_white(john):
    john.play("roll john --action 2 --tension 1", "roll john --action 7")
    few, many = (line["fields"] for line in john.json("log")["events"][-2:])
    assert [len(few[colour]) for colour in ("black", "red", "white")] == [2, 1, 3]
    assert (len(many["black"]), "white" in many, many["rolled_by_ledger"]) == (7, False, True)
    john("amend 4 --black 6")
    assert "rolled_by_ledger" not in john.json("log")["events"][-1]["fields"]


def test_a_roll_that_makes_no_sense_is_refused(john):
    assert "1 to 6" in john.refused("roll john --black 7")
    assert "needs --action" in john.refused("roll john --tension 1", code=2)
    assert "don't go together" in john.refused("roll john --black 4 --dice 4", code=2)
    assert "nothing to record" in john.refused("roll john --extra 1", code=2)


def test_piercing_ignores_some_protection_and_adds_no_damage(john):
    john.play("set john --protection 2", "hit john 3 --pierce 1", "hit john 3 --pierce 5")
    assert sheet(john, "resistance") == [7]


def test_healing_resistance_stops_at_the_cap_and_does_nothing_else(john):
    john.play("hit john 9", "heal john --resistance 2")
    assert sheet(john, "resistance") == [5]
    john("heal john --resistance 20")
    assert sheet(john, "resistance", "health", "bleeding") == [8, "injured", 1]
    assert "cap" in john.refused("heal john --resistance 1")


@pytest.mark.parametrize("command", ["heal --all", "bandage --all", "drive --all --gain 1"])
def test_all_takes_those_to_whom_it_applies(john, command):
    john.play("add Vera --endurance 3", "hit john 9", "drive john")
    said = john.json(command)
    assert (said["events"], {change["id"] for change in said["changes"]}) == ([6], {2})


def test_the_cap_of_the_badly_injured_and_the_dying_is_a_house_rule(john):
    john.play("hit john 12", "rules set badly-injured-cap 2", "rest john")
    assert sheet(john, "resistance", "resistance_cap") == [8, 8]
    john("hit john 4")
    assert sheet(john, "health", "resistance_cap") == ["dying", 8]
    john("undo 4")
    assert sheet(john, "resistance", "resistance_cap") == [0, 4]


def test_by_a_house_rule_only_healing_stabilises(john):
    john.play("rules set stabilise heal", "hit john 16", "bandage john")
    assert sheet(john, "health", "bleeding") == ["dying", 0]
    assert "heal" in john.refused("bandage john")
    john("heal john")
    assert sheet(john, "health") == ["badly-injured"]


def test_new_columns_of_the_status_sheet_come_last(john):
    columns = john("status --csv").splitlines()[0].split(",")
    assert columns[16:22] == ["blood", "conscious", "dead", "retired", "npc", "hidden"]


def test_a_roll_within_the_dice_left_gets_no_reminder_of_impact(ledger):
    ledger.play("init Feud --game bastards", "add Otto --combat-pool 7", "combat start")
    ledger.play("hit otto 2", "tempo")
    assert "Impact" not in ledger("roll otto --pool 3")
    assert "has Impact" in ledger("roll otto --pool 1")
