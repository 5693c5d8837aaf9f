"""Each game's own class, and results that travel."""

import pickle

import pytest

from ledger import BastardsCampaign, Campaign, CombinedCampaign, FifthEditionCampaign, Refused


def test_a_games_class_starts_that_game_and_refuses_another():
    with FifthEditionCampaign.create() as campaign:
        assert campaign.game == "5e"
    with pytest.raises(Refused, match="this campaign plays"):
        CombinedCampaign.open()
    with pytest.raises(Refused, match="BastardsCampaign is for bastards"):
        BastardsCampaign.create("other.db", game="5e")


def test_a_campaign_offers_only_its_own_games_methods():
    with Campaign.create(game="5e") as campaign:
        assert {"save", "hit", "status"} <= {*dir(campaign)}
        assert {"fatigue", "drive"}.isdisjoint(dir(campaign))
        assert not hasattr(campaign, "staus")


@pytest.mark.parametrize(("game", "sheet"), [("combined", {"endurance": 4}), ("5e", {"hp": 12})])
def test_results_can_be_pickled(game, sheet):
    with Campaign.create(game=game) as c:
        c.add("Ada", **sheet)
        c.start_combat()
        results = [c.hit("ada", 5), c.amend(4, 6), c.character("ada"), c.status(), c.why("ada")]
        results += [c.audit(), c.log(), c.stats(), c.timeline("ada"), c.recap(), c.show(4)]
        results += [c.diff(2, 4), c.combats(), c.sql("SELECT 1")]
        reply = c.run("status")
        assert pickle.loads(pickle.dumps(reply)).text == reply.text
    assert pickle.loads(pickle.dumps(results)) == results
