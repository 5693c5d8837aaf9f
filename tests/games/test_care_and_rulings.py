import pytest


def wounds(ledger):
    return [(w["id"], w["level"], w["bleed"]) for w in ledger.state("john")["wounds"]]


def test_a_rest_fills_to_the_cap_and_heals_nothing(john):
    john.play("hit john 9", "fatigue john 3", "bleed", "bleed", "bleed", "rest john")
    john.has("john", resistance=8, health="injured", fatigue=0, impact=0, blood_lost=3)
    john.play("bandage john", "rest john")
    john.has("john", blood_lost=1, blood="stanched")
    john("rest john")
    john.has("john", blood_lost=0, blood="none")


def test_rest_all_takes_those_who_can_and_names_the_others(john):
    john.play("add Thug --count 3 --endurance 1", "hit t1 4", "die t2")
    rested = john.json("rest --all")
    assert len(rested["events"]) == 2
    assert rested["warnings"] == [
        "Thug 1 is Dying and didn't rest.",
        "Thug 2 is dead and didn't rest.",
    ]
    assert "Dying" in john.refused("rest john t1")


def test_a_bandage_treats_all_or_one_wholly_or_in_part(john):
    john.play("hit john --level 3", "hit john --level 4", "bandage john --failed")
    assert wounds(john) == [(3, 3, 2), (4, 4, 3)]
    john("bandage john --amount 1")
    assert wounds(john) == [(3, 3, 1), (4, 4, 2)]
    john("bandage john --wound 3 --amount 5")
    assert wounds(john) == [(3, 3, 0), (4, 4, 2)]
    assert "no bleeding wound" in john.refused("bandage john --wound 3")
    john("bandage john")
    assert "not bleeding" in john.refused("bandage john")
    assert "not bleeding" in john.refused("bandage john --failed")


def test_the_dying_are_stabilised_once_nothing_bleeds(john):
    john.play("hit john 16", "bandage john --amount 2")
    john.has("john", health="dying")
    john("bandage john --amount 1")
    john.has("john", health="badly-injured", resistance=0)


def test_healing_takes_the_worst_wound_at_each_step_and_the_first_on_a_tie(john):
    john.play("hit john --level 2", "hit john --level 3", "hit john 8", "heal john --steps 2")
    assert wounds(john) == [(3, 1, 1), (4, 2, 2), (5, 2, 1)]
    john.has("john", health="healthy", resistance=4)
    john("heal john --wound 3 --steps 5")
    assert wounds(john) == [(4, 2, 2), (5, 2, 1)]
    assert "no wound" in john.refused("heal john --wound 3")
    john("heal john --fully")
    john.has("john", wounds=[], bleeding=0, resistance=4)
    assert "nothing to heal" in john.refused("heal john")


def test_a_new_sheet_never_raises_what_they_have(john):
    john("set john --endurance 5 --drive 5")
    john.has("john", resistance=12, resistance_cap=15, drive=3)
    john("set john --max-resistance 7 --drive 1")
    john.has("john", resistance=7, drive=1)
    john("set john --endurance 9")
    john.has("john", resistance_cap=7)
    john.play("add Ox --endurance 2", "set ox --drive 2")
    john.has("ox", drive=2)


def test_an_overruling_is_held_to_the_limits(john):
    john("overrule john --health injured --resistance 99 --drive 99 --blood-lost 99 --reason why")
    john.has("john", health="injured", resistance=8, drive=3, blood_lost=8)
    john("overrule john --health healthy --resistance 11 --reason why")
    john.has("john", resistance=11)


CHANGES = ["hit john 1", "rest john", "set john --drive 1", "die john", "roll john --dice 1"]


@pytest.mark.parametrize(("leaving", "word"), [("die john", "dead"), ("retire john", "retired")])
def test_the_dead_and_the_retired_are_frozen(john, leaving, word):
    john.play("hit john --level 4", leaving, "round", "bleed", "combat end")
    john.has("john", blood_lost=0, impact=8)
    for line in [*CHANGES, "overrule john --drive 1 --reason why"]:
        assert f"John is {word}" in john.refused(line)
    john("rename john Jack")
    john.has("jack", id=2)


def test_status_shows_the_dead_and_only_with_all_the_retired(john):
    john.play("add Ox --endurance 2", "die john", "retire ox")
    assert [c["name"] for c in john.json("status")["characters"]] == ["John"]
    assert [c["name"] for c in john.json("status --all")["characters"]] == ["John", "Ox"]
    assert "already on the table" in john.refused("return john")
