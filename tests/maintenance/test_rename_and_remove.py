"""`campaign rename` and `campaign remove`."""

import pytest

from ledger import Campaign, LedgerError
from tests.support.cli import Ledger


@pytest.fixture
def noir(any_ledger):
    any_ledger.play("init Noir", "add John --endurance 4")
    return any_ledger


def test_a_new_name_keeps_the_receipts_and_travels_with_the_campaign(noir):
    receipt = noir("receipt").strip()
    with Campaign.open(noir.db) as already_open:
        noir("campaign rename Bright days")
        assert already_open.status().view.campaign == "Bright days"
    noir.play(f"verify --receipt {receipt}", "rebuild", "export a.jsonl", "backup a.db")
    Ledger("b.db")("import a.jsonl")
    for ledger in (noir, Ledger("a.db"), Ledger("b.db")):
        assert ledger.json("status")["view"]["campaign"] == "Bright days"
    noir("init Other")
    assert "already has a campaign" in noir.refused("campaign rename other --campaign bright")


def test_removing_asks_first_and_says_how_to_get_it_back(noir):
    receipt = noir("receipt").strip()
    noir("init Other")
    assert "--force" in noir.refused("campaign remove --campaign noir")
    with Campaign.open(noir.db, "noir") as already_open:
        answer = noir.json("campaign remove --campaign noir --force")
        with pytest.raises(LedgerError, match="was removed"):
            already_open.hit("john", 1)
    assert [one["name"] for one in noir.json("campaigns")["campaigns"]] == ["Other"]
    noir("restore", answer["kept"])
    noir(f"verify --campaign noir --receipt {receipt}")
    assert "`ledger restore " in noir("campaign remove --campaign other --force")
