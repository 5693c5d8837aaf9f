"""What a player records on their own turn, and what a summoner sees."""

import pytest

from ledger import Campaign


@pytest.fixture
def fight(db):
    """Kim plays Ada, and Lee plays Bram. It is Ada's turn, and the hidden Shade's is next."""
    with Campaign.create(db, game="5e", author="gm") as campaign:
        for line in (
            *("add Ada --hp 20", "add Bram --hp 20", "add Ogre --hp 613 --ac 11 --npc"),
            *("add Shade --hp 9 --hidden", "seat Kim ada", "seat Lee bram", "combat start"),
            *("initiative bram 5 shade 9", "hit bram 8", "next ada"),
        ):
            assert campaign.run(line).ok
        yield campaign


def kim(campaign, line):
    return campaign.run(line, player="Kim")


def test_a_player_records_a_whole_turn(fight):
    fight.counter("ada", label="slots", max=2)
    for line in (
        *("initiative ada --roll", "condition ada --is raging --resist slashing", "temp ada 1d4"),
        *("hit ada 3", "heal ada 2", "spend ada slots", "roll ada 15 --against ogre"),
        *('hit ogre 2d6 --by ada --with Axe --plus "1 fire"', "heal bram 5 --by ada"),
        *("condition ada --off raging", "next"),
    ):
        assert kim(fight, line).ok, line
    assert fight.character("bram").hp == 17 and fight.character("ogre").hp < 611
    assert fight.clock().turn == 3 and fight.verify()


@pytest.mark.parametrize(
    "line",
    [
        *("rest ada", "hit ogre 1 --by bram", "hit shade 1 --by ada", "temp ogre 3"),
        *("initiative ada out", "initiative bram 3", "condition ogre --off prone", "next bram"),
        *("condition ada --is x --secret", "drain ogre 3", "roll bram 3"),
    ],
)
def test_the_rest_is_not_theirs(fight, line):
    before = fight.receipt()
    assert not kim(fight, line).ok and fight.receipt() == before


def test_it_takes_their_turn_and_the_house_rule(fight):
    for line in ("hit ogre 1 --by bram", "heal ada 1 --by bram", "next", "initiative bram 20"):
        assert not fight.run(line, player="Lee").ok
    fight.set_rule("players-record", "self")
    assert not kim(fight, "hit ogre 1 --by ada").ok and kim(fight, "heal ada 1").ok


def test_a_wound_level_can_be_dealt_in_band_of_bastards(ledger):
    ledger.play("init --game bastards", "add Ada", "add Ogre --npc", "seat Kim ada")
    ledger.play("combat start", "next ada")
    with Campaign.open() as campaign:
        assert kim(campaign, "hit ogre 3 --by ada").ok
        assert campaign.character("ogre").wounds[0].level == 3


def test_there_is_no_preview_of_what_it_does_to_a_foe(fight):
    for one, other in (
        ("hit ogre 1 --by ada", "hit ogre 999 --by ada"),
        ("roll ada 10 --against ogre", "roll ada 11 --against ogre"),
        ("heal ogre 1 --by ada", "heal ogre 999 --by ada"),
    ):
        replies = [kim(fight, f"{line} --dry-run") for line in (one, other)]
        assert replies[0].ok and replies[0].data == replies[1].data
    assert "HP 12 → 17" in kim(fight, "heal bram 5 --by ada --dry-run").text


def test_the_ledgers_dice_stand_and_a_turn_comes_back_only_at_once(fight):
    assert kim(fight, "hit ogre 3 --by ada").ok and kim(fight, "undo").ok
    assert kim(fight, 'hit ogre 3 --by ada --plus "1d6 fire"').ok and not kim(fight, "undo").ok
    assert kim(fight, "next").ok and kim(fight, "undo").ok and fight.clock().turn == 2
    kim(fight, "next"), fight.hit("bram", 1, by="shade")
    assert "The next turn has begun" in kim(fight, "undo").text


def test_a_secret_condition_is_neither_found_nor_lost_by_its_bearer(fight):
    nothing = kim(fight, "condition ada --off cursed").text
    fight.condition("ada", condition="cursed", secret=True)
    assert kim(fight, "condition ada --off cursed").text == nothing
    assert (
        kim(fight, "condition ada --is cursed").ok and kim(fight, "condition ada --off cursed").ok
    )
    assert [one.secret for one in fight.character("ada").conditions] == [True]
    assert fight.character("ada", player=True).conditions == ()


def test_a_summoner_alone_sees_the_creatures_numbers_but_not_the_gms_notes(fight):
    fight.overrule("ogre", hp=600, reason="XQ", note="XQ")
    fight.seat("Kim", "ada", "ogre")
    assert kim(fight, "status ogre").data["characters"][0]["hp"] == 600
    assert "600 → 597" in kim(fight, "hit ogre 3 --dry-run").text
    assert "XQ" not in str([kim(fight, line).data for line in ("log --recorded", "why ogre")])
    for other in (fight.run("status", player="Lee"), fight.run("status", public=True)):
        assert "600" not in other.text


def test_a_foes_ac_and_a_secret_weakness_cannot_be_found_by_trying(fight):
    assert kim(fight, "roll ada 10 --against ogre").ok and not kim(fight, "undo").ok
    plain = kim(fight, "hit ada 3 --type cold --dry-run")
    fight.condition("ada", condition="cursed", secret=True, vulnerable="cold")
    assert kim(fight, "hit ada 3 --type cold --dry-run").text == plain.text
    assert "doubled to 6" in kim(fight, "hit ada 3 --type cold").text


def test_the_unconscious_hit_nobody(fight):
    fight.hit("ada", 20)
    assert "Ada is unconscious" in kim(fight, "hit ogre 9 --by ada").text
