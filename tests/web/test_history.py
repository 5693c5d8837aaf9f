"""Questions about the past, by taps on a phone."""

import re

from playwright.sync_api import expect

from ledger import Campaign
from tests.reports.test_stats import STORY
from tests.web.conftest import card, confirm, fits_the_width, tap


def follow(page, name):
    with page.expect_event("load"):
        page.get_by_role("link", name=name).first.tap()
    assert fits_the_width(page)


def test_a_question_is_a_few_taps_and_leads_to_its_events(ledger, table, device):
    ledger.play(STORY, "undo")
    gm = device(table(ledger).link)
    follow(gm, "Reports")
    follow(gm, "Wiz, Combat 2: fell")
    expect(card(gm, "Wiz")).to_contain_text("0/10")
    expect(gm.locator("#top")).to_contain_text("The past")
    ledger("note later")
    expect(gm.locator("#bar")).to_contain_text("later")
    expect(gm.locator("#top")).to_contain_text("Round 1 · Combat 2 · Two")
    follow(gm, "Go to…")
    follow(gm, "Round 2 of combat 1")
    expect(gm.locator("#top")).to_contain_text("Round 2 · Gate")
    tap(gm, "Now")
    expect(gm.locator("#top")).to_have_text(re.compile(r"Mine\s+Three · Day 6"))

    follow(gm, "Reports")
    follow(gm, "Stats of the whole campaign")
    expect(gm.get_by_role("link", name="Thug 2, combat 2").first).to_be_hidden()
    gm.get_by_text("Thug × 4", exact=True).first.tap()
    expect(gm.get_by_role("link", name="Thug 2, combat 2").first).to_be_visible()
    follow(gm, "Types")
    expect(gm.locator("main")).to_contain_text("What the party took most: fire, 10 damage.")
    follow(gm, "Characters")
    follow(gm, "Hit their own side")
    expect(gm.locator("#lines")).to_contain_text("Ada takes 20 fire from Wiz")

    follow(gm, "Story")
    expect(gm.get_by_role("heading", name="Session 1: One · Combat 1: Gate")).to_be_visible()
    expect(gm.locator("li.undone")).to_contain_text("Cleo takes 1")
    gm.locator("li.undone .redo").tap()
    confirm(gm)
    expect(gm.locator("li.undone")).to_have_count(0)
    gm.get_by_label("Words, or an event's number").fill("13")
    tap(gm, "Find")
    expect(gm.locator("#lines li")).to_have_text([re.compile("#13 Thug 1 takes 5")])


def test_a_long_campaigns_pages_come_a_stretch_at_a_time(ledger, table, device):
    with Campaign.create(game="5e") as campaign, campaign.batch():
        campaign.add("Ada", hp=9)
        for _ in range(50):
            campaign.start_combat()
            hits = [campaign.hit("ada", 0).events[0] for _ in range(40)]
            campaign.settle(*campaign.dispute(hits[0], "Why").events, "So")
    gm = device((served := table(ledger)).link)
    follow(gm, "Reports")
    expect(gm.locator(".picture .fight")).to_have_count(25)
    for start, part, count in (
        ("/audit", r'<tr id="e(\d+)"', 2 + 50 * 41),
        ("/disputes", r'id="dispute-(\d+)"', 50),
        ("/reports", r'href="/audit/(\d+)"', 50),
    ):
        found, address, pages = [], start, 0
        while address:
            page, pages = served.fetch(address, served.token).text, pages + 1
            found += re.findall(part, page)
            address = next(iter(re.findall(r'href="([^"]+)">Earlier<', page)), None)
        assert len(found) == len({*found}) == count and pages > 1
