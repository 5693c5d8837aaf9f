"""Forms record what they show, in a GM's words, and in sight on a phone."""

import html
import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from ledger.games import registry
from tests.web.conftest import card, confirm, own, tap, tap_event


@pytest.fixture
def keep(ledger):
    ledger.play(
        "init Keep --game 5e",
        "add Ada --hp 30 --ac 15",
        "add Bram --hp 20",
        "add Ogre --hp 59 --npc",
        "seat Kim ada",
        "seat Lou bram",
    )
    return ledger


def preview(page):
    return page.locator("dialog output")


def box(page, name):
    return page.locator(f"dialog [name={name}]")


def is_in_sight(locator):
    return locator.evaluate("""part => {
        const { left, right, top, bottom } = part.getBoundingClientRect();
        const front = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        return right <= innerWidth && bottom <= innerHeight && part.contains(front);
    }""")


def test_chips_the_keypad_move_and_the_past_record_what_they_show(keep, table, device):
    keep.play("counter ada --is arrows --max 20", "condition bram --is cursed --rounds 3 --secret")
    gm = device(table(keep).link)
    tap(gm, "Ada", "cursed…")
    expect(box(gm, "secret")).to_be_checked()
    expect(box(gm, "rounds")).to_be_visible()
    tap(gm, "Close", "Ada", "3", "Spend arrows (20)")
    confirm(gm)
    expect(card(gm, "Ada")).to_contain_text("17/20")

    keep.play("hit ada 4", "hit ada 5")  # 10 and 11
    tap_event(gm, "takes 5")
    tap(gm, "Move")
    box(gm, "place").select_option("before=10")
    box(gm, "before").fill("9")
    expect(box(gm, "place")).to_have_value("")
    expect(preview(gm)).to_contain_text("before #9")
    confirm(gm)

    keep.play("amend 10 --half", "undo", "undo 11")
    tap_event(gm, "takes 4")
    expect(gm.locator("dialog")).to_contain_text("marked half")
    tap(gm, "Redo #13")
    confirm(gm)
    keep.has("ada", hp=28)

    gm.goto(own(gm, "why/2?at=8"))
    expect(gm.locator("#top")).to_contain_text("The past")
    gm.goto(own(gm, "?at=11"))
    expect(gm.locator(".then-banner").first).to_contain_text("Undone")
    tap(gm, "Record…", "Hit")
    expect(gm.locator("#in-the-present")).to_be_visible()


def test_prepare_can_be_edited(keep, table, device):
    keep.play("bestiary add Ogre --hp 40 --ac 11", "bestiary add Imp --hp 9")
    keep.play("encounter add Pier Imp --count 4", "encounter add Pier Ogre")
    gm = device(table(keep).link)
    gm.goto(own(gm, "prepare"))
    tap(gm, "Change Ogre")
    box(gm, "ac").fill("")
    confirm(gm)
    assert keep.json("bestiary --text ogre")["bestiary"] == [{"name": "Ogre", "hp": 40}]
    tap(gm, "Change Imp in Pier")
    box(gm, "count").fill("2")
    expect(preview(gm)).to_contain_text("Imp × 2 (hp 9) goes into")
    confirm(gm)
    tap(gm, "Drop Ogre from Pier")
    confirm(gm)
    keep("bestiary add Imp --hp 10")
    (pier,) = keep.json("encounters")["encounters"]
    assert pier["foes"] == [{"name": "Imp", "count": 2, "hp": 10}]

    gm.goto(own(gm, "prepare?text=dragon"))
    expect(gm.locator("#main")).to_contain_text("Nothing in the bestiary matches")
    tap(gm, "Fight Pier")
    confirm_button = gm.locator("dialog").get_by_role("button", name="Confirm")
    expect(preview(gm)).to_contain_text("Imp")
    gm.wait_for_function("() => !document.querySelector('.resting')")
    confirm_button.tap()
    name = gm.locator(".each span", has_text="Imp × 2")
    expect(name).to_be_visible()
    assert gm.url == own(gm, "") and name.bounding_box()["width"] > 200


def test_a_phone_shows_the_whole_answer(keep, table, device):
    keep.play("hit ada 9 --by ogre", "hit ada 20 --by ogre", "heal ada 3")
    served = table(keep)
    gm, kim = device(served.link), device(keep.json("invite Kim")["link"])
    tap_event(gm, "takes 9")
    tap(gm, "Amend")
    box(gm, "number").fill("12")
    expect(preview(gm)).to_contain_text("#7 now")
    assert preview(gm).evaluate("o => o.scrollHeight <= o.clientHeight && o.clientWidth > 300")
    gm.goto(own(gm, "stats"))
    assert gm.evaluate(
        "[...document.querySelectorAll('.scrolls')].every(t => t.scrollWidth <= t.clientWidth)"
    )
    tap_event(kim, "takes 9")
    assert is_in_sight(kim.locator("dialog label", has_text="It shouldn't count at all"))


def test_a_players_slips_and_refusals(keep, table, device):
    keep.play("combat start", "initiative bram 20 ogre 9 ada 5", "next")
    table(keep)
    kim, lou = (device(keep.json(f"invite {name}")["link"]) for name in ("Kim", "Lou"))
    lou.wait_for_function("() => /[0-9a-f]{32}/.test(JSON.stringify(localStorage))")
    tap(kim, "Take a hit", "4")
    expect(box(kim, "by")).to_have_value("")
    confirm(kim)
    tap(kim, "Undo")
    confirm(kim)
    tap(kim, "Take a hit", "5")
    confirm(kim)
    keep.play("hit ada 1", "hit bram 2 --before 12")
    expect(lou.locator("#notices")).to_contain_text("The GM added #16 (entered late, before #12)")
    expect(lou.locator("#notices")).not_to_contain_text("undid")
    tap(kim, "Undo", "Dispute #14")
    expect(kim.locator("dialog")).to_contain_text("Say what is wrong")


def test_downloads_have_names_and_the_owner_outlasts_a_restart(keep, table, device):
    keep.play("combat start 'The pier'", "hit ada 1")
    served = table(keep)
    named = served.fetch("/handout?combat=1", served.token).headers["Content-Disposition"]
    assert re.search(r"Keep, audit of .*The pier.*\.html$", unquote(named))
    gm = device(served.link)
    served.stop()
    served.start(keep, "table", "--no-browser")
    for path in ("audit/1", "log"):
        gm.goto(own(gm, path))
        expect(gm.get_by_role("link", name="Download the players' copy")).to_be_visible()
    expect(gm.get_by_role("link", name="Campaigns")).to_be_visible()


@pytest.mark.parametrize("game", [game.name for game in registry.installed()])
def test_no_page_names_an_option_or_a_command(ledger, table, game):
    sheet = {"5e": "--hp 12", "bastards": ""}.get(game, "--endurance 4")
    ledger.play(f"init Keep --game {game}", f"add Ada {sheet}", "session start", "combat start")
    ledger.play("hit ada 4", "hit ada 3", "dispute 5 Cover --amend 2", "amend 6 2")
    served = table(ledger)
    who = ledger.json("status")["characters"][0]["id"]
    pages = f"/ /why/{who} /audit /recap/1 /stats /log /rules /disputes /prepare /seats /event/6"
    for path in pages.split():
        page = served.fetch(path, served.token).text
        words = html.unescape(re.sub(r"<[^>]*>", "\n", page))
        assert re.findall(r"(?mi).*(?:`|--[a-z]|^bloodied: bloodied).*|^(?:Is|Off)\b$", words) == []


def test_a_refusal_names_the_boxes(keep, table, device):
    gm = device(table(keep).link)
    tap(gm, "Ada", "More…", "Condition")
    box(gm, "condition").fill("prone")
    box(gm, "off").fill("blinded")
    expect(preview(gm)).to_contain_text("“Condition” and “Condition to take off” don't go together")


def test_the_pool_and_the_roll_are_in_sight_in_band_of_bastards(ledger, table, device):
    ledger.play("init Feud --game bastards", "add Otto")
    gm = device(table(ledger).link)
    tap(gm, "Otto", "Roll")
    expect(box(gm, "pool")).to_be_visible()
    tap(gm, "Close", "Add a character")
    expect(box(gm, "combat_pool")).to_be_visible()


def test_a_form_that_a_tap_has_filled_in_shows_its_result(keep, table, device):
    keep.play("condition ogre --is paralyzed --held-by ada", "hit ada 4")
    gm = device(table(keep).link)
    tap(gm, "Lost")
    expect(preview(gm)).to_contain_text("no longer paralyzed")
