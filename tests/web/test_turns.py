"""Turns and conditions by taps, in a game of hit points."""

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, tap


def test_turns_and_conditions(ledger, table, device):
    ledger.play("init Keep --game 5e", "add Ada --hp 10", "add Orc --npc --hp 15")
    ledger.play("seat Kim ada", "combat start")
    gm, kim = device(table(ledger).link, TABLET), device(ledger.json("invite Kim")["link"])
    tap(gm, "Initiative")
    for name, number in (("Orc", "14"), ("Ada", "9")):
        gm.locator("dialog").get_by_role("textbox", name=name).fill(number)
    confirm(gm)
    tap(gm, "Next")
    expect(gm.locator(".fighter").first).to_contain_text("Orc")
    expect(kim.locator("#bar")).to_contain_text("Orc's turn")

    tap(gm, "Ada", "1", "2")
    expect(gm.locator("output")).to_contain_text("from Orc")
    confirm(gm)
    tap(gm, "Ada", "prone")
    expect(card(kim, "Ada")).to_contain_text("prone")
    tap(gm, "Next")
    expect(kim.locator("#bar")).to_contain_text("Your turn")
    tap(kim, "Death save", "2", "0")
    confirm(kim)
    expect(card(gm, "Ada")).to_contain_text("1/10")
    tap(gm, "Ada", "prone")
    expect(card(kim, "Ada")).not_to_contain_text("prone")
