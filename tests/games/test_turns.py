"""Turns and conditions, which every game has."""

import pytest

from ledger import Campaign, Refused


@pytest.fixture
def fight(db):
    """Ada is 2, Bo is 3 and Cy is 4. The order is Bo, Ada, Cy."""
    with Campaign.create(db, "Fight") as campaign:
        for name, initiative in (("Ada", 5), ("Bo", 9), ("Cy", 5)):
            campaign.add(name, endurance=3, drive=2, initiative=initiative)
        campaign.start_combat()
        yield campaign


def turns(campaign, count):
    return [campaign.next() and campaign.clock().turn for _ in range(count)]


def test_turns_go_in_order_and_a_round_starts_with_its_first_turn(fight):
    assert turns(fight, 3) == [3, 2, 4]
    assert len(fight.next().events) == 2
    clock = fight.clock()
    assert (clock.round, clock.turn, clock.order) == (2, 3, (3, 2, 4))
    fight.undo()
    assert (fight.clock().round, fight.clock().turn) == (1, 4)
    fight.end_combat()
    assert fight.clock().turn is None


def test_a_tie_goes_to_whoever_joined_first_in_the_story(fight):
    dot = fight.add("Dot", endurance=3, initiative=5, before=2).events[0]
    assert fight.clock().order == (3, dot, 2, 4)


def test_next_passes_over_the_dead_but_not_the_unconscious(fight):
    fight.add("Dot", endurance=3)
    fight.die("Bo")
    fight.hit("Ada", 9)
    assert turns(fight, 4) == [2, 4, 6, 2]
    with pytest.raises(Refused, match="dead"):
        fight.next("Bo")


def test_a_turn_out_of_order_is_not_given_again(fight):
    fight.next("Ada")
    assert turns(fight, 2) == [3, 4]


def test_the_first_turn_is_not_given_to_someone_whom_the_round_kills(fight):
    fight.set_rule("dying-rounds", 1)
    fight.hit("Bo", 12)
    assert turns(fight, 4) == [3, 2, 4, 2]


def test_no_correction_strands_a_turn_or_changes_whose_it_was(fight):
    (turn,) = fight.next().events
    fight.amend(3, initiative=1)
    assert fight.die("Bo", before=turn).stranded == []
    assert turn not in fight.undo(3).stranded
    assert fight.clock().turn == 3
    fight.verify()


def test_next_needs_an_initiative(john):
    assert "Nobody has an initiative" in john.refused("next")


def test_players_never_see_a_hidden_turn(fight):
    fight.add("Sniper", endurance=3, hidden=True, initiative=7)
    fight.add("Thug", endurance=3, npc=True, initiative=1)
    assert turns(fight, 2) == [3, 6]
    seen = fight.clock(player=True)
    assert (seen.turn, seen.order) == (3, (3, 2, 4, 7))
    assert fight.status(player=True).characters[-1].initiative is None


def test_a_condition_ends_at_its_round_and_is_replaced_by_itself(fight):
    def held():
        return [(one.name, one.rounds) for one in fight.status().characters[0].conditions]

    fight.condition("Ada", "Bo", condition="prone", rounds=5)
    fight.condition("Ada", condition="Prone", rounds=2)
    fight.condition("Ada", condition="on fire")
    fight.round()
    assert held() == [("Prone", 1), ("on fire", None)]
    assert "Ada no longer Prone" in fight.run("round").text
    fight.condition("Ada", off="ON FIRE")
    assert held() == []
    with pytest.raises(Refused, match="no such condition"):
        fight.condition("Ada", off="prone")
    assert "on fire" in fight.complete("condition bo --off ")


def test_status_lists_in_turn_order_and_the_audit_flags_drive_out_of_turn(john):
    john.play("add Vera --endurance 3", "combat start", "initiative john 2 vera 7", "next")
    john.play("hit john 3", "drive john", "next", "drive john")
    rows = john("status").splitlines()[-2:]
    assert [row.split()[:2] for row in rows] == [["✓", "@3"], ["▶", "@2"]]
    assert [who["id"] for who in john.json("status")["characters"]] == [2, 3]
    assert john("audit").count("! Drive spent during someone else's turn") == 1
    assert "#5" in john("why john initiative")


def test_a_pattern_passes_over_those_it_cannot_apply_to(john):
    john.play("add Thug --count 2 --endurance 3", "die t1")
    said = john.json("hit thug* 2")
    assert (said["events"], said["warnings"]) == ([6], ["Passed over: Thug 1 is dead."])
    assert "dead" in john.refused("hit t1 t2 2")
    john("die t2")
    assert "dead" in john.refused("hit thug* 2")


def test_hidden_extras_move_up_to_leave_no_gap(fight):
    unseen = fight.add("Jackal", count=2, endurance=3, hidden=True).events
    assert "3" not in fight.run("add Jackal --count 2 --endurance 4", public=True).text.split()
    jackals = [who for who in fight.status().characters if who.name.startswith("Jackal")]
    assert [(who.name[-1], who.hidden) for who in jackals] == [
        *(("3", True), ("4", True), ("1", False), ("2", False))
    ]
    fight.hide("jackal 2")
    fight.add("Jackal", count=1, endurance=3)
    assert [fight.character(id).name for id in unseen] == ["Jackal 4", "Jackal 5"]
    assert fight.character("jackal 2").hidden and not fight.character("jackal 3").hidden
    fight.undo()
    assert [fight.character(id).name for id in unseen] == ["Jackal 3", "Jackal 4"]


def test_the_end_of_a_session_mentions_an_open_combat(fight):
    assert fight.end_session().warnings == ["Combat 1 is still open. `combat end` ends it."]
