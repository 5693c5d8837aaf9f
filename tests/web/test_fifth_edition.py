"""The game `5e` at the web table, which has no code for it."""

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, fits_the_width, tap
from tests.web.test_table import field, seated


def test_a_player_falls_and_saves_by_taps(ledger, table, device):
    ledger.play("init Mine --game 5e", "add Ada --hp 9 --resist fire", "combat start")
    ledger.play("add Ogre --hp 59 --npc", "hit ogre 30", "initiative ada 9")
    gm = device(table(ledger).link, TABLET)
    gm.get_by_role("link", name="Seats").tap()
    kim = seated(gm, device, "Kim", "Ada")
    gm.get_by_role("link", name="Table").tap()
    expect(card(kim, "Ogre")).to_contain_text("Bloodied")
    assert "29" not in card(kim, "Ogre").inner_text()

    tap(gm, "Ada", "1", "9")
    field(gm, "Type").select_option("fire")
    expect(gm.locator("output")).to_contain_text("resisted to 9, HP 9 → 0")
    confirm(gm)
    tap(gm, "Next")
    expect(gm.locator("#toast")).to_contain_text("Ada must make a death save.")
    tap(kim, "Give it", "1", "2")
    confirm(kim)
    expect(card(gm, "Ada")).to_contain_text("✓1 ✗0")
    assert fits_the_width(kim)
    kim.get_by_role("link", name="Death saves").tap()
    expect(kim.locator("main")).to_contain_text("12 ≥ 10 succeeds")
    tap(gm, "Ada", "Heal", "4")
    confirm(gm)
    expect(card(gm, "Ada")).to_contain_text("4/9")


def test_the_hit_after_a_natural_20_starts_as_a_critical_hit(ledger, table, device):
    ledger.play("init Mine --game 5e", "add Ada --hp 9", "add Ogre --hp 59 --ac 11 --npc")
    ledger.play("combat start", "next ada", "roll ada 25 --natural 20 --against ogre")
    gm = device(table(ledger).link, TABLET)
    critical = gm.locator("dialog [name=critical]")
    tap(gm, "Ada")
    expect(critical).not_to_be_checked()
    tap(gm, "Close", "Ogre", "3", "d", "1", "×", "2")
    expect(critical).to_be_checked()
    expect(critical).to_be_visible()
    confirm(gm)
    expect(card(gm, "Ogre")).to_contain_text("47/59")
    tap(gm, "Ogre")
    expect(critical).not_to_be_checked()
