"""`serve`, and the written reports, in a browser."""

from pathlib import Path

from playwright.sync_api import expect

from tests.reports.conftest import FIGHT
from tests.web.conftest import card, fits_the_width, own, tap

MARKUP = "<img src=x onerror=document.title=1><b>Bo</b>"


def test_every_page_follows_the_game_and_the_past_stays_put(john, serve, device):
    john.play("combat start Brawl", "note Hush --secret")
    page = device(url := serve(john).url)
    john("hit john 9")
    expect(card(page, "John")).to_contain_text("3/8")

    page.get_by_role("slider").press("ArrowLeft")
    expect(page).to_have_url(f"{url}?at=3")
    john.play("drive john", "add Vera --endurance 3 --before 3")
    expect(card(page, "Vera")).to_be_visible()
    page.reload()
    expect(page.locator("main")).to_contain_text("after #3, as corrected")
    tap(page, "Next event")
    expect(card(page, "John")).to_contain_text("3/8")
    page.go_back()
    expect(card(page, "John")).to_contain_text("12/12")
    tap(page, "Now")
    expect(card(page, "John")).to_contain_text("6/8")
    page.get_by_role("slider").fill("4")
    expect(page).to_have_url(f"{url}?at=3")
    tap(page, "Now")
    expect(card(page, "John")).to_contain_text("6/8")

    card(page, "John").tap()
    expect(page.locator("main")).to_contain_text("Resistance 12 − 9 = 3")
    john("amend 5 8")
    expect(page.locator("main")).to_contain_text("Resistance 12 − 8 = 4")
    page.get_by_role("link", name="Reports").click()
    page.get_by_role("link", name="Audit of combat 1").click()
    expect(page.locator("#e5")).to_contain_text("John takes 8")
    john("amend 5 2")
    expect(page.locator("#e5")).to_contain_text("John takes 2")


def test_a_page_keeps_nothing_of_an_earlier_server(john, serve, device):
    john("add Sniper --endurance 3 --hidden")
    served = serve(john, "--gm")
    page = device(served.url)
    expect(card(page, "Sniper")).to_be_visible()
    served.stop()
    expect(page.locator("#offline")).to_be_in_viewport()
    served.start(john, "serve")
    expect(page.locator("#top")).to_contain_text("Players' view")
    assert "Sniper" not in page.content()


def test_markup_in_names_and_notes_stays_text(ledger, table, device):
    for line in ("init", "add --endurance 4", "combat start", "hit @2 9 --location", "note"):
        ledger(line, MARKUP)
    for line in ("amend 4 8 --reason", "dispute 4", "invite"):
        ledger(line, MARKUP)
    ledger("seat", MARKUP, "@2")
    served = table(ledger)
    page = device(served.link)
    ledger("note", f"later {MARKUP}")
    expect(page.locator(".lines")).to_contain_text(f"later {MARKUP}")
    tap(page, MARKUP, "1")
    expect(page.locator("output")).to_contain_text(f"{MARKUP} takes 1")
    assert page.locator("img").count() == 0
    for path in ("why/2", "audit/1", "log", "disputes", "seats", "reports", "event/4"):
        page.goto(own(page, path))
        assert page.locator("img").count() == 0 and MARKUP in page.inner_text("body"), path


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
        assert chart.get_attribute("aria-label").startswith("Resistance 12 to 9 to 11; Health")
        assert page.locator("svg.chart").count() == 4 and chart.locator("path.played").count() == 1
        expect(page.locator("#e8")).to_contain_text("as playedJohn takes 9")
        expect(page.locator("#e8")).to_contain_text("as correctedJohn takes 3")
        expect(page.get_by_text("Receipt:").locator("..")).to_contain_text(
            ledger("receipt").strip()
        )
        assert fits_the_width(page)
