"""Uploading a roster, a log or a monster list on the GM's screen."""

from pathlib import Path

from playwright.sync_api import expect

from tests.spreadsheets.test_spreadsheets import IMPORTS
from tests.web.conftest import tap
from tests.web.test_access import token
from tests.web.test_accessibility import check


def test_it_shows_what_it_would_do_and_asks(ledger, table, device):
    ledger("init --game 5e")
    served = table(ledger)
    gm = device(served.link)
    gm.get_by_role("link", name="Prepare").tap()
    gm.get_by_role("link", name="Import a file").tap()
    shown, file = gm.locator("#imported"), gm.locator("[type=file]")
    file.set_input_files(IMPORTS / "log-without-rests.csv")
    expect(shown).to_contain_text("5 rows of log-without-rests.csv can't be imported")
    gm.get_by_label("Hit point maximum of strangers").fill("25")
    gm.keyboard.press("Tab")
    expect(shown).to_contain_text("leaves out the rests")
    assert "--heal" not in shown.inner_text()
    check(gm)
    gm.get_by_label("Heal the party between sessions").tap()
    expect(shown).to_contain_text("Would import 5 rows")
    assert ledger.json("status")["characters"] == []
    tap(gm, "Import")
    expect(shown).to_contain_text("Imported 5 rows")
    ledger.has("tam", hp=19)

    Path("mine.csv").write_text("Character,Damage\nWren,4 to Tam\n")
    file.set_input_files("mine.csv")
    tap(gm, "Take that suggestion")
    expect(shown).to_contain_text("Would import 1 row")
    expect(gm.locator("select[name='map:Character']")).to_have_value("by")

    file.set_input_files(IMPORTS / "monsters.json")
    expect(shown).to_contain_text("would get 2 new monsters")
    tap(gm, "Import")
    gm.get_by_role("link", name="See the result").tap()
    expect(gm.locator("#main")).to_contain_text("Mire Toad")
    assert served.fetch("/api/import?key=k", token(ledger, "Kim"), "POST", b"name,hp").status == 403
