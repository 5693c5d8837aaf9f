"""Every screen can be read and reached: by touch, by keyboard, in the dark and at 320 px."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, fits_the_width, own, tap, tap_event

FIGHT = """
session start
add Vera --endurance 3 --drive 2
add Sniper --endurance 3 --hidden
add Thug --count 5 --endurance 3
seat Kim john
combat start "The docks"
hit john 9 t1 10 t2 7 t3 7 vera 7 --by sniper
amend 13 8
dispute 14 "Too much"
"""
# A card is covered by its name's link, a box by its label, and a link in a sentence is exempt.
SMALL = """() => [...(document.querySelector("dialog[open]") ?? document)
  .querySelectorAll("a, button, input, select, summary")]
  .filter(one => !one.matches(".verdict a") && one.checkVisibility())
  .map(one => one.matches(".cover") ? one.closest("article") : one.closest(".switch") ?? one)
  .filter(one => Math.min(one.offsetWidth, one.offsetHeight) < 44)
  .map(one => one.outerHTML)"""


def check(page):
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], one["nodes"][0]["html"]) for one in serious] == []
    assert page.evaluate(SMALL) == [] and fits_the_width(page)
    assert page.locator("dialog").evaluate("sheet => sheet.scrollWidth <= sheet.clientWidth")


def test_every_screen(john, table, device):
    john.play(FIGHT)
    fight = table(john)
    gm = device(fight.link, TABLET)
    for size in ((768, 950), TABLET):
        gm.set_viewport_size({"width": size[0], "height": size[1]})
        last, dock = (gm.locator(one).last.bounding_box() for one in (".fighter", ".dock"))
        assert gm.locator(".fighter").count() == 8 and last["y"] + last["height"] <= dock["y"]
    check(gm)

    card(gm, "Vera").get_by_role("button").press("Enter")
    gm.keyboard.type("1")
    expect(gm.locator("output")).to_contain_text("Vera takes 1")
    check(gm)
    gm.keyboard.press("Enter")
    expect(card(gm, "Vera")).to_contain_text("1/6")
    expect(card(gm, "Vera").get_by_role("button")).to_be_focused()

    gm.set_viewport_size({"width": 320, "height": 600})
    gm.emulate_media(color_scheme="dark")
    for taps in (["Vera"], ["Record…", "Add a character"], ["Record…", "Command line"]):
        tap(gm, *taps)
        check(gm)
        gm.keyboard.press("Escape")
    tap_event(gm, "John takes 8")
    tap(gm, "Amend")
    check(gm)
    for path in ("seats", "disputes"):
        gm.goto(own(gm, path))
        check(gm)

    kim = device(john.json("invite Kim")["link"], (320, 600))
    check(kim)
    kim.emulate_media(color_scheme="dark")
    for path in ("why/2", "log?by=nobody", "audit/1"):
        kim.goto(own(kim, path))
        check(kim)
