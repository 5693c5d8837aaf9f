from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.reports.conftest import FIGHT

MARKUP = "<img src=x onerror=document.title=1><b>Bo</b>"
expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 375, "height": 700}) as context:
        yield context.new_page()


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_the_page_follows_the_game_and_the_slider_goes_back(john, serve, page):
    requests = []
    page.on("request", lambda request: requests.append((request.method, request.url)))
    john("combat start Brawl")
    page.goto(url := serve(john))
    card = page.locator("[data-id='2']")
    expect(card).to_contain_text("12/12")
    assert john.process("hit", "john", "9").code == 0
    expect(card).to_contain_text("3/8")

    page.get_by_role("slider").press("ArrowLeft")
    expect(card).to_contain_text("12/12")
    john("drive john")
    expect(page.get_by_role("slider")).to_have_attribute("max", "4")
    expect(page.locator("main")).to_contain_text("After #3, as corrected")
    page.get_by_role("button", name="Now").click()
    expect(card).to_contain_text("6/8")
    assert fits_the_width(page)

    page.get_by_role("link", name="John").click()
    expect(page.locator("main")).to_contain_text("Resistance 12 − 9 = 3")
    page.get_by_role("link", name="The table").click()
    page.get_by_role("link", name="Combat 1: Brawl").click()
    expect(page.locator("#e4")).to_contain_text("John takes 9")
    assert all(method == "GET" and address.startswith(url) for method, address in requests)


def test_markup_in_names_and_notes_stays_text(ledger, serve, page):
    for line in ("init", "add --endurance 4", "combat start", "hit @2 9 --location", "note"):
        ledger(line, MARKUP)
    ledger("amend 4 8 --reason", MARKUP)
    ledger("recap --html recap.html")
    url = serve(ledger)
    for address in (url, f"{url}why/2", f"{url}audit/1", Path("recap.html").absolute().as_uri()):
        page.goto(address)
        expect(page.locator("h3").first).to_have_text(MARKUP)
        assert page.locator("img").count() == 0 and MARKUP in page.title()
    page.goto(url)
    ledger("note", f"later {MARKUP}")
    expect(page.locator(".latest")).to_contain_text(f"later {MARKUP}")
    assert page.locator("img").count() == 0


def test_the_report_needs_no_script_and_no_network(ledger, browser):
    ledger.play(FIGHT, "amend 8 3 --reason misread", "audit --html audit.html")
    with browser.new_context(
        java_script_enabled=False, offline=True, viewport={"width": 340, "height": 700}
    ) as context:
        page, requests = context.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := Path("audit.html").absolute().as_uri())
        assert requests == [address] and page.locator("script").count() == 0
        chart = page.get_by_role("img").first
        expect(chart).to_have_attribute(
            "aria-label", "Resistance 12 to 9 to 11; Health Healthy; Base TN 6; Blood lost 0"
        )
        assert page.locator("svg.chart").count() == 4 and chart.locator("path.played").count() == 1
        expect(page.locator("#e8")).to_contain_text("As playedJohn takes 9")
        expect(page.locator("#e8")).to_contain_text("As correctedJohn takes 3")
        expect(page.locator("footer")).to_contain_text(ledger("receipt").strip())
        assert fits_the_width(page)
