"""An entry that was not sent is never dropped without a word, and a lost file can be got back."""

from pathlib import Path

from playwright.sync_api import expect

from tests.web.conftest import TABLET, card, confirm, own, tap


def fight(ledger):
    ledger.play("init Mine --game 5e", *(f"add {name} --hp 30" for name in ("Ada", "Bo", "Cy")))
    ledger.play("seat Kim ada", "combat start", "next")


def test_entries_made_offline_wait_in_order_and_know_whose_turn_it_will_be(ledger, table, device):
    fight(ledger)
    gm = device(table(ledger).link, TABLET)
    gm.context.set_offline(True)
    tap(gm, "Next", "Next", "Ada", "4")
    confirm(gm)
    expect(gm.locator("#unsent .unsent")).to_have_count(3)
    gm.context.set_offline(False)
    gm.locator("#unsent li").last.get_by_role("button", name="Retry").tap()
    expect(gm.locator("#unsent li")).to_have_count(0)
    assert ledger.json("status")["clock"]["turn"] == 4
    assert "Ada takes 4 from Cy" in ledger("log")


def test_a_refused_entry_stays_with_its_reason_until_it_is_discarded(ledger, table, device):
    fight(ledger)
    served = table(ledger)
    kim = device(ledger.json("invite Kim --url", served.url)["link"])
    kim.context.set_offline(True)
    tap(kim, "Hit someone", "7")
    kim.locator("dialog").get_by_role("checkbox", name="Bo", exact=True).check()
    confirm(kim)
    ledger("next")
    kim.context.set_offline(False)
    tap(kim, "Retry")
    expect(kim.locator("#unsent")).to_contain_text("Refused: Hit someone · Bo · 7")
    kim.reload()
    expect(kim.locator("#unsent")).to_contain_text("It isn't Ada's turn")
    tap(kim, "Discard")
    expect(kim.locator("#unsent li")).to_have_count(0)


def test_a_table_on_a_damaged_file_offers_the_copies(ledger, table, device, monkeypatch, tmp_path):
    monkeypatch.setenv("LEDGER_BACKUPS", str(tmp_path / "kept"))
    fight(ledger)
    ledger("session end")
    ledger.scribble_on("steps")
    gm = device(table(ledger).link, TABLET)
    expect(gm.locator("h1")).to_have_text("The database is damaged")
    gm.get_by_role("button", name="Restore the copy").first.tap()
    tap(gm, "Mine")
    expect(card(gm, "Ada")).to_be_visible()


def test_the_gm_renames_and_removes_the_campaign(ledger, table, device):
    fight(ledger)
    gm = device(table(ledger).link, TABLET)
    gm.goto(own(gm, "backups"))
    gm.get_by_label("Its name").fill("The pit")
    tap(gm, "Rename")
    expect(gm).to_have_title("Backups · The pit")
    gm.wait_for_load_state()
    told = []
    gm.on("dialog", lambda dialog: (told.append(dialog.message), dialog.accept()))
    tap(gm, "Remove it…")
    expect(gm.locator("h1")).to_have_text("Start a campaign")
    assert "campaign.db.removed.jsonl" in told[1]
    gm.locator("input[type=file]").set_input_files(Path("campaign.db.removed.jsonl"))
    tap(gm, "The pit")
    expect(card(gm, "Ada")).to_be_visible()
