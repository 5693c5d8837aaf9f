"""Uploading a roster, a log or a monster list on the GM's screen."""

from pathlib import Path

from openpyxl import Workbook
from playwright.sync_api import expect

from tests.spreadsheets.test_spreadsheets import IMPORTS
from tests.web.conftest import confirm, tap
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


def test_the_gm_says_what_a_roster_is_and_can_undo_any_import(ledger, table, device):
    ledger("init --game 5e")
    ledger("add Tam --hp 10")
    gm = device(table(ledger).link)
    gm.get_by_role("link", name="Prepare").tap()
    gm.get_by_role("link", name="Import a file").tap()
    shown, file = gm.locator("#imported"), gm.locator("[type=file]")
    file.set_input_files(IMPORTS / "monsters-init-key.json")
    expect(gm.get_by_label("Monsters, for the bestiary")).to_be_checked()
    file.set_input_files(IMPORTS / "monsters-unsigned.csv")
    expect(shown).to_contain_text("Choose above what this file holds")
    gm.get_by_label("Monsters, for the bestiary").tap()
    expect(shown).to_contain_text("Stone King: hit point maximum 1200, AC 19")
    tap(gm, "Import")
    expect(shown).to_contain_text("gets 3 new monsters")

    Path("map.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    file.set_input_files("map.png")
    expect(shown).to_contain_text("map.png is a picture")

    book = Workbook()
    for title, amount in (("One", 3), ("Two", 30)):
        sheet = book.create_sheet(title)
        sheet.append(["Target", "Damage"])
        sheet.append(["Tam", amount])
    book.save("old.xlsx")
    file.set_input_files("old.xlsx")
    expect(shown).to_contain_text("Which sheet")
    gm.get_by_label("Which sheet").select_option("Two")
    expect(shown).to_contain_text("Hit Tam: damage 30")
    expect(shown).to_contain_text("Tam: HP 10 → 0, bloodied, dead")
    tap(gm, "Import")
    expect(shown).to_contain_text("Imported 1 row")

    expect(gm.get_by_role("button", name="Undo old.xlsx")).to_be_visible()
    gm.get_by_role("button", name="Undo monsters-unsigned.csv").tap()
    confirm(gm)
    expect(gm.get_by_role("button", name="Undo monsters-unsigned.csv")).to_have_count(0)
    assert ledger.json("bestiary")["bestiary"] == []
    ledger.has("tam", hp=0)
