"""Slips of the finger, and screens that could mislead."""

from pathlib import Path

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, fits_the_width, own, tap, tap_event
from tests.web.test_campaign import fill


def tick(page, name):
    page.locator("dialog").get_by_label(name, exact=True).tap()


def test_a_double_tap_discards_one_entry_which_can_be_brought_back(john, table, device):
    served = table(john)
    gm = device(served.link)
    served.stop()
    for digit in "12":
        tap(gm, "John", digit)
        confirm(gm)
    tap(gm, "Retry")
    expect(gm.locator("#toast")).to_contain_text("Still not sent")
    gm.wait_for_function("() => !document.querySelector('.resting')")
    box = gm.get_by_role("button", name="Discard").last.bounding_box()
    for _ in range(2):
        gm.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    expect(gm.locator(".unsent")).to_have_count(1)
    tap(gm, "Bring it back")
    expect(gm.locator(".unsent")).to_have_count(2)


def test_a_sheet_keeps_what_was_tapped_and_opens_with_what_is_there(ledger, table, device):
    ledger.play("init --game 5e", "add Ada --hp 30 --resist fire --ac 14", "add Bo --hp 30")
    ledger.play("hit ada 10 bo 10")
    gm = device(table(ledger).link)
    tap(gm, "Ada", "8")
    expect(gm.locator("dialog .quick button:visible")).to_have_text(
        ["Roll", "Heal", "Temporary HP", "Drain", "Long rest", "More…"]
    )
    gm.touchscreen.tap(5, 698)
    tick(gm, "Bo")
    tap(gm, "Heal")
    confirm(gm)
    tap(gm, "Ada")
    tick(gm, "Bo")
    tap(gm, "prone")
    expect(card(gm, "Bo")).to_contain_text("prone")
    tap(gm, "Ada", "More…", "Change sheet")
    expect(gm.locator("dialog [name=resist]")).to_have_value("fire")
    gm.locator("summary", has_text="Resist fire").tap()
    tap(gm, "cold", "acid", "acid")
    confirm(gm)
    ledger.has("ada", hp=28, resist=["fire", "cold"], ac=14)
    ledger.has("bo", hp=28)
    gm.goto(own(gm, "why/2"))
    expect(gm.locator("dl")).to_contain_text("fire")
    gm.go_back()
    tap(gm, "Ada", "More…", "Change sheet")
    gm.locator("summary", has_text="Resist fire, cold").tap()
    tap(gm, "cold", "fire")
    confirm(gm)
    ledger.has("ada", resist=[], ac=14)


def test_digits_before_heal_are_no_whole_step(john, table, device):
    john("hit john 9")
    gm = device(table(john).link)
    tap(gm, "John", "2", "Heal")
    confirm(gm)
    john.has("john", resistance=5, health="injured")


def test_the_turn_the_past_and_the_gravest_line_stay_in_sight(john, table, device):
    john.play("add Thug --count 11 --endurance 3", "combat start", "hit john 1", "next")
    john.play("hit john 8", "hit john 8", "drive john", f"note https://a.example/{'x' * 300}")
    gm = device(table(john).link)
    john("next t11")
    expect(card(gm, "Thug 11")).to_be_in_viewport(ratio=1)
    expect(gm.locator("#bar")).to_contain_text("Thug 11's turn · Round 1")
    tap_event(gm, "https")
    assert fits_the_width(gm) and gm.evaluate("sheet.scrollWidth <= sheet.clientWidth")
    tap(gm, "Close")
    tap_event(gm, "John takes 1:")
    tap(gm, "Amend")
    fill(gm, number="16")
    expect(gm.locator("output")).to_contain_text("Dying")
    assert gm.locator("output").inner_text().startswith(("!", "Turning point"))
    tap(gm, "Close", "Previous event")
    before = john.heads()
    gm.locator("main.past").wait_for()
    tap(gm, "Next")
    expect(gm.locator("#toast")).to_contain_text("Tap Now first")
    assert john.heads() == before


def test_a_far_move_a_late_entrys_reason_and_the_players_copy(john, table, device):
    john.play("add Zorblax --endurance 3 --hidden", *["hit john 0"] * 20, "hit john 5")
    gm = device(table(john).link, TABLET)
    tap(gm, "Record…")
    expect(gm.locator("dialog [data-form$=' end']")).to_have_count(0)
    tap(gm, "Close")
    tap_event(gm, "John takes 5")
    tap(gm, "Insert before", "Drive")
    gm.get_by_label("Reason").fill("Forgot")
    tap(gm, "Close")
    tap_event(gm, "John takes 5")
    tap(gm, "Move")
    fill(gm, before="4")
    confirm(gm)
    john.has("john", "--at 4", resistance=7)
    gm.get_by_role("link", name="Reports").tap()
    with gm.expect_download() as download:
        gm.get_by_role("link", name="Players' copy of the whole campaign").tap()
    page = Path(download.value.path()).read_text("utf-8")
    assert "John takes 5" in page and "Zorblax" not in page
    gm.goto(own(gm, "stats"))
    assert gm.locator(".scrolls").evaluate_all(
        "all => all.every(t => t.scrollWidth <= t.clientWidth)"
    )
