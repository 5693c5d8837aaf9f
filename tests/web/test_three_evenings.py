"""A whole campaign by taps: one GM on a tablet, and two players on their phones."""

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, fits_the_width, tap, tap_event
from tests.web.test_campaign import fill

GAME, SHEET, FOE, HEALED, LEFT = "Fifth edition", {"hp": "30"}, {"hp": "9"}, "30/30", "28/30"


def record(gm, what, **values):
    tap(gm, "Record…", what)
    fill(gm, **values)
    confirm(gm)


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).tap()
    expect(page.locator("nav [aria-current]")).to_have_text(tab)
    page.wait_for_load_state()


def start_fight(gm, phones):
    tap(gm, "Fight", "The pier", "Confirm")
    gm.get_by_role("textbox", name="Imp × 2").fill("5")
    confirm(gm)
    for phone, score in zip(phones, ("20", "10"), strict=True):
        tap(phone, "Give it")
        phone.locator("dialog .each input").fill(score)
        confirm(phone)
    tap(gm, "Next")
    expect(phones[0].locator("#bar")).to_contain_text("Your turn")


def end_fight(gm):
    tap(gm, "Record…", "End the combat")
    expect(gm.locator("dialog [name=clear]")).to_be_checked()
    confirm(gm)
    expect(gm.locator(".fighter")).to_have_count(2)


def test_three_evenings(ledger, table, device):
    gm = device(table(ledger).link, TABLET)
    gm.get_by_label("Its name").fill("Saltmarsh nights")
    gm.get_by_label(GAME).tap()
    tap(gm, "Start")
    gm.locator("#main").wait_for()
    gm.wait_for_load_state()
    for name in ("Wren", "Tam"):
        record(gm, "Add a character", name=name, **SHEET)
    go(gm, "Prepare")
    tap(gm, "Write a foe down")
    fill(gm, name="Imp", **FOE)
    confirm(gm)
    tap(gm, "Prepare Imp")
    fill(gm, title="The pier", count="2")
    confirm(gm)
    go(gm, "Seats")
    phones = []
    for player, name in (("Kim", "Wren"), ("Ravi", "Tam")):
        tap(gm, "Seat a player")
        fill(gm, player=player)
        gm.locator("dialog").get_by_label(name).tap()
        confirm(gm)
        tap(gm, f"Invite {player}")
        phones.append(device(gm.get_by_label("this link").input_value()))
        tap(gm, "Close")
    kim, ravi = phones
    go(gm, "Table")

    for evening in range(3):
        record(gm, "Start a session")
        start_fight(gm, phones)
        tap(kim, "Hit someone", "4")
        kim.locator("dialog").get_by_label("Imp 1", exact=True).tap()
        confirm(kim)
        tap(kim, "End turn")
        expect(gm.locator("#bar")).to_contain_text("Tam's turn · Round 1")
        tap(gm, "Tam", "7")
        confirm(gm)
        tap_event(gm, "Tam takes 7")
        tap(gm, "Amend")
        fill(gm, number="3")
        confirm(gm)
        expect(ravi.locator("#notices")).to_contain_text("damage 7 → 3")
        end_fight(gm)

        start_fight(gm, phones)
        tap(gm, "Next")
        tap(gm, "Wren", "8")
        confirm(gm)
        tap_event(kim, "Wren takes 8")
        fill(kim, text=f"I had cover, {evening + 1}", number="2")
        confirm(kim)
        tap(gm, "Settle")
        confirm(gm, "Accept")
        expect(card(kim, "Wren")).to_contain_text(LEFT)
        end_fight(gm)

        record(gm, "End the session")
        expect(gm.locator("#toast.stays")).to_contain_text(ledger.json("receipt")["receipt"])
        tap(gm, "Record…", "Time passes", "weeks")
        fill(gm, length="2")
        gm.locator("dialog [name=rest]").tap()
        confirm(gm)
        expect(card(kim, "Wren")).to_contain_text(HEALED)
        assert all(map(fits_the_width, (gm, kim, ravi)))

    assert [len(ledger.json(what)[what]) for what in ("sessions", "combats")] == [3, 6]
    assert [one["accepted"] for one in ledger.json("disputes")["disputes"]] == [True] * 3
    assert ledger.json("verify")["ok"]
