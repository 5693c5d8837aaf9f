"""The table asks for a save for concentration, and a phone can react out of turn."""

import pytest
from playwright.sync_api import expect

from tests.web.conftest import card, confirm, tap

pytestmark = pytest.mark.slow


def test_a_save_is_asked_for_and_a_reaction_is_recorded(ledger, table, device):
    ledger.play("init --game 5e", "add Wren --hp 60", "add Ogre --hp 59 --npc", "seat Kim wren")
    ledger.play("combat start", "next ogre", "condition ogre --is slowed --held-by wren")
    gm, kim = device(table(ledger).link), device(ledger.json("invite Kim")["link"])
    ledger("hit wren 24")
    for screen in (gm, kim):
        expect(screen.locator(".question")).to_contain_text("Wren's save, DC 12: kept or lost?")
    gm.get_by_text("Kept", exact=True).tap()
    expect(gm.locator(".question")).to_be_hidden()
    tap(kim, "Lost")
    confirm(kim)
    expect(card(gm, "Ogre")).not_to_contain_text("slowed")
    expect(kim.locator(".question")).to_have_count(0)

    tap(kim, "Reaction", "5")
    kim.locator("dialog .chips label", has_text="Ogre").first.tap()
    confirm(kim)
    expect(gm.locator("#story")).to_contain_text("Ogre takes 5 from Wren, as a reaction")
