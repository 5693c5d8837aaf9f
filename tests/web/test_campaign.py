"""Preparing, and a second fight, by taps."""

from playwright.sync_api import expect

from tests.web.conftest import card, confirm, fits_the_width, tap


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"dialog [name={name}]").fill(value)


def test_a_prepared_fight_of_eight_starts_in_three_taps(john, table, device):
    gm = device(table(john).link)
    gm.get_by_role("link", name="Prepare").tap()
    tap(gm, "Write a foe down")
    fill(gm, name="Docker", endurance="3")
    confirm(gm)
    tap(gm, "Prepare Docker")
    fill(gm, title="The pier", count="8")
    confirm(gm)
    expect(gm.locator("#main")).to_contain_text("Docker × 8")
    assert fits_the_width(gm)
    gm.get_by_role("link", name="Table").tap()
    tap(gm, "Fight", "The pier", "Confirm")
    gm.get_by_role("textbox", name="Docker × 8").fill("2.5")
    tap(gm, "Sign: Docker × 8", "Out: John")
    confirm(gm)
    sheets = john.json("status")["characters"]
    assert sheets[0]["excused"] and [who["initiative"] for who in sheets[1:]] == [-2.5] * 8
    tap(gm, "Next")
    expect(card(gm, "Docker 1")).to_contain_text("Turn")
    tap(gm, "Next")
    expect(card(gm, "Docker 1")).to_contain_text("acted")
    tap(gm, "Initiative")
    expect(gm.get_by_role("textbox", name="Docker × 8")).to_have_value("-2.5")
    tap(gm, "Close", "Record…", "Add a character")
    fill(gm, name="doc")
    expect(gm.locator("dialog #offersname option", has_text="Docker")).to_be_attached()


def test_a_spend_is_two_taps_and_a_condition_comes_back_with_its_options(john, table, device):
    john.play("add Vera --endurance 3", "counter john --is bullets --max 6", "seat Kim john")
    john.play("combat start", "condition vera --is covered --protection 2")
    served = table(john)
    gm = device(served.link)
    invite = served.post("/api/invite", served.token, player="Kim", origin=served.url.rstrip("/"))
    kim = device(f"{served.url}join#{invite.data['token']}")
    assert served.fetch("/prepare", invite.data["token"]).status == 403
    tap(gm, "John", "Spend bullets (6)")
    expect(card(kim, "John")).to_contain_text("5/6")
    tap(kim, "Spend bullets")
    confirm(kim)
    expect(card(gm, "John")).to_contain_text("bullets 4/6")
    tap(gm, "John", "covered…")
    expect(gm.locator("dialog [name=protection]")).to_have_value("2")
    confirm(gm)
    expect(card(gm, "John")).to_contain_text("covered")
    assert john.json("status john")["characters"][0]["protection"] == 2
    tap(gm, "Record…", "End the combat")
    confirm(gm)
    tap(gm, "Clear covered")
    confirm(gm)
    assert [who["conditions"] for who in john.json("status")["characters"]] == [[], []]
