"""A fireball, a player's own turn and a dispute, all by taps."""

import re

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, fits_the_width, tap, tap_event
from tests.web.test_table import field


def phone(ledger, served, device, name):
    return device(ledger.json(f"invite {name} --url {served.url}")["link"])


def test_a_fireball_is_one_sheet_and_one_amendment(ledger, table, device):
    ledger.play("init --game 5e", "add Imp --count 5 --hp 40", "combat start")
    gm = device(table(ledger).link, TABLET)
    tap(gm, "Imp 1", "2", "7")
    for name in ("Saved: Imp 2", "Saved: Imp 3", "Imp 4", "Saved: Imp 5"):
        gm.get_by_role("checkbox", name=name, exact=True).tap()
    field(gm, "Type").select_option("fire")  # Two taps, so ten with Confirm.
    confirm(gm)
    hp = lambda: [who["hp"] for who in ledger.json("status")["characters"]]  # noqa: E731
    assert hp() == [13, 27, 27, 13, 27]
    tap_event(gm, "Imp 4 takes")
    tap(gm, "Amend")
    field(gm, "Damage").fill("21")
    gm.get_by_label("All 5 of that command").check()
    confirm(gm)
    assert hp() == [19, 30, 30, 19, 30]


def test_a_player_takes_her_turn_and_wins_a_dispute(ledger, table, device):
    ledger.play("init --game 5e", "add Ada --hp 20 --initiative-bonus 2", "add Bram --hp 9")
    ledger.play("add Ogre --hp 613 --ac 11 --npc", "add Wolf --hp 37 --npc", "hit bram 5")
    ledger.play("seat Kim ada", "seat Lee bram wolf")
    gm = device((served := table(ledger)).link, TABLET)
    kim, lee = (phone(ledger, served, device, name) for name in ("Kim", "Lee"))
    expect(card(lee, "Wolf")).to_contain_text("37/37")
    assert "37" not in card(kim, "Wolf").inner_text()
    offered = card(kim, "Ada").get_by_role("button")
    expect(offered).to_have_text(
        ["Take a hit", "Roll", "Heal", "Temporary HP", "Short rest", "Condition"]
    )

    ledger("combat start")
    expect(kim.locator("#bar")).to_contain_text("waiting for Ada's initiative")
    tap(kim, "Give it", "Roll: Ada")
    expect(kim.locator("output")).to_contain_text("1d20+2 gives 3 to 22")
    confirm(kim)
    expect(kim.locator("#bar")).not_to_contain_text("waiting")
    ledger("next ada")
    tap(kim, "Hit someone", "9")
    kim.get_by_role("checkbox", name="Ogre", exact=True).tap()
    expect(kim.locator("output")).to_have_text("What comes of it is shown once it is recorded.")
    assert fits_the_width(kim)
    confirm(kim)
    expect(card(gm, "Ogre")).to_contain_text("604/613")
    tap(kim, "Heal someone", "2", "d", "1")
    kim.get_by_role("checkbox", name="Bram", exact=True).tap()
    confirm(kim)
    tap(kim, "End turn")
    expect(card(lee, "Bram")).to_contain_text("6/9")
    expect(card(lee, "Bram")).to_contain_text("Your turn")

    tap(kim, "Roll", "1", "4")
    field(kim, "DC").fill("13")
    confirm(kim)
    ledger.play("hit ada 22 --by ogre --author root", "amend 4 --hp 614")
    tap_event(kim, "Ada takes 22")
    expect(kim.locator(".evidence")).to_contain_text("14 against DC 13: passed. Entered by Kim.")
    field(kim, "Objection").fill("I made that save")
    field(kim, "Damage").fill("11")
    confirm(kim)
    tap(gm, "Settle")
    expect(gm.locator(".evidence")).to_contain_text("14 against DC 13")
    expect(gm.locator("output")).to_contain_text("Ada was unconscious, now awake")
    confirm(gm, "Accept")
    ruling, correction = (kim.locator("#notices p").nth(index) for index in range(2))
    expect(ruling).to_contain_text("accepted your remedy")
    assert correction.inner_text().startswith("Ada: HP 0 → 9, awake. #")
    assert "was unconscious, now awake. The GM amended" in correction.inner_text()
    expect(kim.locator("#notices p")).to_have_count(2)
    expect(lee.locator("#notices p")).to_have_text([re.compile("^The GM amended")])

    tap(lee, "Dismiss", "Take a hit", "1")
    confirm(lee)
    tap(lee, "Undo")
    confirm(lee)
    expect(kim.locator(".lines")).not_to_contain_text("takes 1:")
    expect(kim.locator("#notices p")).to_have_count(2)
    expect(lee.locator("#notices p")).to_have_count(0)


def test_rejecting_a_dispute_leaves_its_remedy_alone(john, table, device):
    john.play("hit john 9", "dispute 3 'Too much' --amend 2")
    gm = device(table(john).link)
    tap(gm, "Settle")
    field(gm, "The ruling").fill("No, it stands")
    confirm(gm, "Reject")
    (dispute,) = john.json("disputes")["disputes"]
    assert (dispute["rejected"], dispute["ruling"]) == (True, "No, it stands")
    john.has("john", resistance=3)
