"""`table`, played in browsers by taps."""

import re
import shutil

from playwright.sync_api import expect

from tests.support.cli import Ledger
from tests.web.conftest import TABLET, card, confirm, tap, tap_event


def field(page, label):
    return page.locator("dialog").get_by_label(label).first


def hits(ledger):
    return [line["fields"]["damage"] for line in ledger.json("log --kind hit")["events"]]


def seated(gm, device, player, character):
    tap(gm, "Seat a player")
    field(gm, "Player").fill(player)
    field(gm, character).tap()
    confirm(gm)
    tap(gm, f"Invite {player}")
    expect(gm.locator(".invite svg")).to_be_visible()
    link = field(gm, "this link").input_value()
    tap(gm, "Close")
    return device(link)


def test_a_gm_and_two_players_play_a_fight(ledger, table, device):
    served = table(ledger)
    gm = device(served.link, TABLET)
    gm.get_by_label("Its name").fill("Noir nights")
    tap(gm, "Start")
    expect(gm.locator("#top")).to_contain_text("GM's screen")
    assert served.token not in gm.url
    for name, more in (("John", "Drive"), ("Vera", "Drive"), ("Thug", "How many")):
        tap(gm, "Add a character")
        field(gm, "Their name").fill(name)
        for label, value in (("Endurance", "4"), (more, "2")):
            gm.locator("dialog").get_by_role("textbox", name=label).first.fill(value)
        confirm(gm)
    gm.get_by_role("link", name="Seats").tap()
    kim, ravi = seated(gm, device, "Kim", "John"), seated(gm, device, "Ravi", "Vera")
    expect(ravi.locator(".fighter h3").first).to_have_text("Vera")
    gm.get_by_role("link", name="Table").tap()

    tap(gm, "Fight", "Confirm")
    expect(gm.locator("dialog h2")).to_have_text("Initiative")
    tap(gm, "Close")
    gm.wait_for_function("() => !document.querySelector('.resting')")
    gm.get_by_role("button", name="Next round").dblclick()
    expect(kim.locator("#top")).to_contain_text("Round 2")

    tap(gm, "John", "9")
    expect(gm.locator("output")).to_contain_text("John takes 9: Resistance 12 → 3")
    assert hits(ledger) == []
    confirm(gm)
    tap(kim, "Drive")
    confirm(kim)
    expect(card(ravi, "John")).to_contain_text("6/8")
    tap(gm, "Thug 1", "2")
    field(gm, "Thug 2").tap()
    confirm(gm)
    tap(gm, "John", "Bandage")
    expect(gm.locator("#undo")).to_contain_text("John is bandaged")
    gm.locator("#undo").tap()
    confirm(gm)
    tap(ravi, "Bandage")
    field(ravi, "John").tap()
    confirm(ravi)
    ledger.has("john", bleeding=0, drive=1)
    assert hits(ledger) == [9, 2, 2] and ledger.json("status")["clock"]["round"] == 2

    # A dispute, half typed while the game goes on.
    tap_event(kim, "John takes 9")
    kim.keyboard.type("I had ")
    tap(gm, "Next round")
    expect(kim.locator("#top")).to_contain_text("Round 3")
    kim.keyboard.type("cover")
    confirm(kim)
    expect(gm.locator("#bar")).to_contain_text("I had cover")
    gm.get_by_role("link", name="Settle").tap()
    gm.get_by_role("button", name="Correct").tap()
    expect(gm.locator("dialog")).to_be_visible()
    tap(gm, "Amend")
    field(gm, "Damage").fill("5")
    expect(gm.locator("output")).to_contain_text("Injured → Bruised")
    confirm(gm)
    tap(gm, "Give a ruling")
    expect(field(gm, "The ruling")).to_be_focused()
    gm.keyboard.type("Half, for the crate")
    confirm(gm, "Accept")
    assert ledger.json("disputes")["disputes"][0]["ruling"] == "Half, for the crate"
    expect(ravi.locator("#notices")).to_contain_text("damage 9 → 5")
    kim.get_by_role("link", name="Resistance").tap()
    expect(kim.locator("main")).to_contain_text("Resistance 12 − 5 = 7")
    gm.get_by_role("link", name="Table").tap()

    # The answer is lost, though the hit was stored.
    ravi.route("**/api/run", lambda route: (route.fetch(), route.abort()))
    ravi.route("**/api/stored*", lambda route: route.abort())
    tap(ravi, "Take a hit", "3")
    confirm(ravi)
    expect(ravi.locator("#unsent")).to_contain_text("Not sent: Take a hit · Vera · 3")
    ravi.unroute("**/api/run")
    tap(ravi, "Retry")
    expect(ravi.locator("#unsent")).to_be_empty()

    # The server is down for two entries, of which one is wanted.
    served.stop()
    expect(kim.locator("#offline")).to_be_in_viewport()
    for number in "14":
        tap(gm, "Vera", number)
        confirm(gm)
    served.start(ledger, "table", "--no-browser")
    gm.reload()
    expect(gm.locator(".unsent")).to_have_count(2)
    tap(gm, "Discard", "Retry")
    expect(gm.locator("#unsent")).to_be_empty()
    expect(card(ravi, "Vera")).to_contain_text("5/12")
    assert hits(ledger) == [5, 2, 2, 3, 4]

    gm.get_by_role("link", name="Seats").tap()
    tap(gm, "Revoke Kim's links")
    confirm(gm)
    expect(kim.locator("h1")).to_have_text("This table is by invitation")


def test_the_gm_mends_the_story_and_a_phone_keeps_watch(john, table, device):
    john.play("seat Kim john", "hit john 3", "drive john", "hit john 2 --location arm")
    john("backup early.db")
    served = table(john)
    gm, kim = device(served.link, TABLET), device(john.json("invite Kim")["link"])
    kim.wait_for_function("() => /[0-9a-f]{32}/.test(JSON.stringify(localStorage))")
    kim.context.set_offline(True)
    expect(kim.locator("#offline")).to_be_in_viewport()

    tap_event(gm, "John takes 2")
    tap(gm, "Move")
    field(gm, "It happened").select_option("before=5")
    expect(gm.locator("output")).to_contain_text("Resistance 9 → 10")
    confirm(gm)
    tap_event(gm, "John takes 3")
    tap(gm, "Insert before", "Note")
    gm.keyboard.type("It rains")
    confirm(gm)
    for button, shown in (("Undo", "11/12"), ("Redo", "10/12")):
        tap_event(gm, "John takes 3")
        tap(gm, button)
        confirm(gm)
        expect(card(gm, "John")).to_contain_text(shown)
    tap_event(gm, "John takes 2")
    tap(gm, "Amend")
    field(gm, "Location").fill("")
    confirm(gm)
    story = john.json("log")["events"][2:]
    assert [line["number"] for line in story] == [8, 4, 6, 5] and "arm" not in str(story)

    kim.context.set_offline(False)
    expect(kim.locator(".news p")).to_have_count(5)
    tap(kim, "Dismiss")
    shutil.copy("early.db", "laptop.db")
    Ledger("laptop.db")("hit john 1")
    john("merge laptop.db")
    expect(card(kim, "John")).to_contain_text("9/12")
    expect(gm.locator("#undo")).to_contain_text("merged")
    kim.wait_for_function(
        "r => JSON.stringify(localStorage).includes(r)", arg=john("receipt").strip()
    )
    expect(kim.locator(".alarm")).to_have_count(0)

    john("restore early.db --force")
    expect(kim.locator(".alarm")).to_contain_text("no longer continues")
    tap(gm, "Command")
    gm.keyboard.type("hit j")
    tap(gm, "John")
    gm.keyboard.type("1\n")
    expect(gm.get_by_role("log")).to_contain_text("#7 John takes 1")
    kim.reload()
    expect(kim.locator(".alarm")).to_be_visible()
    tap(kim, "Dismiss")
    expect(kim.locator("#notices")).to_be_empty()


def test_a_notice_on_a_phone_loses_the_words_that_are_withdrawn(john, table, device):
    john.play("hit john 1", "seat Kim john")
    served = table(john)
    kim = device(john.json("invite Kim --url", served.url)["link"])
    kim.wait_for_function(
        "r => JSON.stringify(localStorage).includes(r)", arg=john("receipt").strip()
    )
    john.play("amend 3 2", "note The mayor is a vampire --before 3")
    expect(kim.locator("#notices")).to_contain_text("vampire")
    john("undo")
    expect(kim.locator("#notices")).to_contain_text("#6 as withdrawn")
    expect(kim.locator("#notices")).to_contain_text("damage 1 → 2")
    assert "vampire" not in kim.content() + kim.evaluate("JSON.stringify(localStorage)")


def test_the_undo_button_lifts_no_secret(john, table, device):
    john.play("note The mayor", "amend 3 --secret")
    gm = device(table(john).link, TABLET)
    gm.locator("#undo").tap()
    expect(gm.locator("dialog output")).to_contain_text("would show the players a secret")


def test_advice_is_a_button_and_never_a_line_to_type(john, table, device):
    john.play("session start", "combat start")
    gm = device(table(john).link, TABLET)
    tap(gm, "Record…", "End the session")
    confirm(gm)
    expect(gm.locator("#toast")).to_contain_text("Combat 1 is still open.")
    expect(gm.locator("#toast")).not_to_contain_text("`")
    tap(gm, "End the combat")
    confirm(gm)
    assert john.json("status")["clock"]["combat"] is None
    tap(gm, "John", "Drive")
    expect(gm.locator("#toast")).to_contain_text("John")
    assert not re.search("`| --", gm.locator("#toast").inner_text())
