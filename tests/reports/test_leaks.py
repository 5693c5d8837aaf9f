"""Ways in which a player could once learn a secret, or was told something untrue."""

import pytest

from ledger import Campaign
from ledger.commands import values
from ledger.commands.call import Call
from ledger.hosting import notices
from ledger.hosting.viewer import Viewer, Viewing
from ledger.reading.audience import GM, PLAYERS
from ledger.reading.reader import Reader
from ledger.web.table_state import table_state


class Table:
    def __init__(self, campaign):
        self.campaign = campaign

    def gm(self, *lines):
        replies = [self.campaign.run(line) for line in lines]
        assert all(reply.ok for reply in replies), [reply.text for reply in replies]
        return replies[-1]

    def kim(self, line):
        return self.campaign.run(line, player="Kim")

    def viewing(self, *, gm=False):
        return Viewing(self.campaign._unit, Viewer(gm, "gm" if gm else "Kim"))


@pytest.fixture
def table(db):
    """Ada is event 2 and the ogre 3. It is Ada's turn."""
    with Campaign.create(db, game="5e", author="gm") as campaign:
        made = Table(campaign)
        made.gm("add Ada --hp 20", "add Ogre --npc --hp 37 --resist fire", "seat Kim ada")
        made.gm("combat start", "next ada")
        yield made


def test_an_audience_must_be_given_and_spelt_rightly(table):
    unit = table.campaign._unit
    for make in (
        lambda: Call(unit),
        lambda: Call(unit, None),
        lambda: Call(unit, PLAYERS, playr="Kim"),
        lambda: Call(unit, GM, player="Kim"),
        lambda: Reader.on(unit.log, "Kim"),
    ):
        with pytest.raises(TypeError):
            make()


def test_a_foes_hit_points_cannot_be_found_by_trying(table):
    lines = [
        f"hit ogre {n} ogre 0 --by ada{more}" for n in (36, 37, 99) for more in ("", " --type fire")
    ]
    replies = [table.kim(f"{line} --dry-run") for line in lines]
    assert replies[0].ok and all(reply.data == replies[0].data for reply in replies)
    recorded = table.kim("hit ogre 37 ogre 1 --by ada")
    assert len(recorded.data["events"]) == 1 and "Passed over: Ogre is dead" in recorded.text
    assert "Ogre is dead" in table.kim("hit ogre 1 --by ada").data["error"]


def test_aid_that_a_foe_does_not_need_is_recorded_as_a_try(table):
    assert table.kim("bandage o* --by ada --dry-run").data["warnings"] == []
    assert "A bandage does nothing for Ogre" in table.kim("bandage ogre --by ada").text


def test_a_roll_that_kills_is_stored(table, monkeypatch):
    monkeypatch.setattr(values, "throw", lambda count, sides: (3,))
    table.gm("hit ada 20", "save ada 2", "save ada 2")
    assert table.kim("save ada 1d20 ada 1d20").ok and table.campaign.character("ada").dead


@pytest.mark.parametrize("passed_by_the_gm", [False, True])
def test_a_players_next_goes_past_a_hidden_turn(table, passed_by_the_gm):
    table.gm("add Shade --hidden --hp 9", "initiative ada 15 shade 10 ogre 5", "hit ada 20")
    assert table.kim("save ada 12").ok
    if passed_by_the_gm:
        table.gm("next")
    phone = table_state(table.viewing())
    assert phone.turn == 2 and phone.actions[2].ask is None
    assert table.kim("next").text.endswith("Ogre's turn.")
    assert table.campaign.clock().acted == (2, 7, 3)
    notice = "Hidden, and may act before this turn: Shade."
    assert notice in table.gm("status").text
    assert notice in table_state(gm := table.viewing(gm=True)).parts(gm.viewer, whole=True)
    assert "Shade" not in str(table.kim("status").data)
    assert notice not in table.gm("next", "status").text


def test_hidden_turns_on_both_sides_of_a_new_round_are_recorded(table):
    table.gm("add Early --hidden --hp 9 --initiative 30", "add Late --hidden --hp 9 --initiative 1")
    table.gm("initiative ada 5 ogre 15", "next early", "next ogre", "next ada")
    assert [line["what"] for line in table.kim("next").data["lines"]] == ["Round 2", "Ogre's turn"]
    assert "before this turn: Late and Early." in table.gm("status").text


def test_an_encounters_title_is_the_gms(table):
    table.gm('encounter add "The mayor\'s ambush" Thug --hp 5')
    table.gm('combat start "The mayor\'s ambush"', 'combat start "the mayors ambsh"')
    table.gm('combat start "The mayor\'s ambush" --as Alley')
    names = [
        combat["name"] for combat in table.campaign.run("combats", public=True).data["combats"]
    ]
    assert names == [None, None, None, "Alley"]
    assert "Combat 2" in table.kim("audit 2").text and table.kim("audit alley").ok
    for line in ("log --recorded", "audit --all", "recap", "status --at 8", "timeline --party"):
        assert "mayor" not in str(table.kim(line).data)
    assert not table.kim("status --at mayor").ok
    assert table.campaign.combats()[1].name == "The mayor's ambush"


def test_a_name_that_was_taken_back_is_withdrawn(table):
    table.gm('add "Vampire Lord" --npc --hp 90', "hit vampire 5", 'amend 7 --name "Old man"')
    table.gm('rename ogre "Vampire spawn"', "hit ada 1 --by vampire", "undo 10", "amend 8 6")
    for line in ("log --recorded", "audit", "show 7", "show 9", "since 8", "status --known-at 8"):
        reply = table.kim(line)
        assert reply.ok and "Vampire" not in str(reply.data), line
    assert "name (withdrawn) → Old man" in table.kim("log --recorded").text
    assert not table.kim("status vampire --known-at 8").ok
    assert "Vampire Lord" in table.gm("log --recorded").text


def test_a_foe_who_has_left_stays_as_they_were_last_seen(table):
    table.gm("hit ogre 30", "retire ogre", "combat end")
    before = table.kim("status ogre").data["characters"]
    assert "Ogre" not in table.campaign.run("pass 1 day --rest", public=True).text
    assert table.kim("status ogre").data["characters"] == before
    assert "Never rested" in table.kim("stats ogre").text
    assert table.campaign.character("ogre").hp == 37
    table.gm("return ogre")
    assert table.kim("status ogre").data["characters"][0]["bloodied"] is False


def test_a_phone_is_told_what_a_secret_correction_did_but_not_why(table):
    table.gm("hit ada 1", "condition ada --is cursed --secret --vulnerable fire")
    table.gm("hit ada 6 --type fire")
    receipt = table.campaign.receipt()
    table.gm("undo 8 --reason cursed")
    (news,) = notices.since(receipt, "", table.viewing()).told("Kim", [2])["news"]
    assert news == "Ada: HP 7 → 13, not bloodied. The GM corrected something behind the screen."
    for line in ("since 9", "show 10", "audit"):
        assert "HP 7 → 13" in table.kim(line).text or "7/20" in table.kim(line).text
        assert "cursed" not in str(table.kim(line).data)


def test_a_player_is_not_told_that_nothing_changes(table):
    table.kim("hit ogre 3 --by ada")
    assert "Nothing changes that the players can see." in table.kim("undo").text
