"""Several campaigns on one server, their devices, and two servers on one database."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support import postgres
from tests.support.cli import Ledger
from tests.web.conftest import TABLET, Served, card, confirm, fits_the_width, tap
from tests.web.test_access import token
from tests.web.test_server import REPORTS
from tests.web.test_webkit_and_proxy import behind_nginx, free_port


def two(ledger):
    ledger.play("init Noir", "add John --endurance 4", "seat Kim john", "init Zanzibar --game 5e")
    ledger.play("add Quill --hp 20 --campaign zanzibar", "seat Kim quill --campaign zanzibar")


def another_tab(page, address):
    tab = page.context.new_page()
    tab.goto(address)
    tab.locator("#main").wait_for()
    return tab


def test_a_token_opens_its_own_campaign_and_shows_nothing_of_another(any_ledger, table):
    two(any_ledger)
    served = table(any_ledger)
    ana, eve = (token(any_ledger, f"Ana --gm --campaign {name}") for name in ("noir", "zanzibar"))
    assert served.run("hit john 1", ana).data["ok"] and served.run("hit quill 1", eve).data["ok"]
    for path in ("/", "/seats", "/backups", "/backup", *REPORTS):
        status, text, _ = served.fetch(path, ana)
        assert status == 200 and "Zanzibar" not in text and "Quill" not in text, path
    for line in ("campaigns", "status --campaign zanzibar", "init More", "hit quill 1"):
        refused = served.run(line, ana)
        assert not refused.data["ok"] and "Zanzibar" not in refused.text
    assert served.fetch("/campaigns", ana).status == 403
    assert served.post("/api/start", ana, name="More", game="5e").status == 403
    any_ledger.play("export z.jsonl --campaign zanzibar", "hit quill 2 --campaign zanzibar")
    sent = served.fetch("/api/restore?all=1&force=1", ana, "POST", Path("z.jsonl").read_bytes())
    assert not sent.data["ok"]
    any_ledger.has("quill", "--campaign zanzibar", hp=17)
    assert served.run("status").status == 409

    alone = table(any_ledger, "--campaign", "noir")
    assert [alone.run("status", one).status for one in (ana, eve, None)] == [200, 401, 200]
    assert alone.fetch("/campaigns", alone.token).status == 403


def test_the_owner_picks_or_starts_one_and_a_phone_holds_several(ledger, table, device):
    two(ledger)
    served = table(ledger)
    gm = device(served.link, TABLET)
    tap(gm, "Noir")
    expect(card(gm, "John")).to_be_visible()
    links = [ledger.json(f"invite Kim --campaign {name}")["link"] for name in ("noir", "zanzibar")]
    noir = device(links[0])
    zanzibar = another_tab(noir, links[1])
    ledger.play("hit john 5 --campaign noir", "amend last 3 --campaign noir")
    ledger.play("hit quill 4 --campaign zanzibar")
    expect(zanzibar.locator(".own")).to_contain_text("16/20")
    noir.reload()
    expect(noir.locator(".own")).to_contain_text("9/12")
    expect(zanzibar.locator("#notices")).to_be_empty()
    noir.goto(served.url)
    expect(noir.locator("#tables a")).to_have_count(2)

    expect(another_tab(gm, links[0]).locator(".own")).to_contain_text("John")
    gm.reload()
    gm.get_by_role("link", name="Campaigns").tap()
    gm.get_by_label("Its name").fill("Third")
    tap(gm, "Start")
    expect(gm.locator("#top")).to_contain_text("Third")
    assert len(ledger.json("campaigns")["campaigns"]) == 3

    # An evening of one campaign doesn't cost the phone its seat in the other.
    served.stop()
    served.start(ledger, "table", "--no-browser", "--campaign", "noir")
    expect(zanzibar.locator("h1")).to_have_text("Your campaign is not open just now")
    expect(zanzibar.locator("#tables a")).to_have_count(1)
    noir.goto(served.url)
    expect(noir.locator("#tables a")).to_have_count(2)


def test_a_link_that_was_never_opened_ends_with_its_run(john, table):
    served = table(john)
    unopened = served.token
    served.stop()
    served.start(john, "table", "--no-browser")
    opened = served.token
    assert served.run("status", opened).status == 200
    served.stop()
    served.start(john, "table", "--no-browser")
    assert [served.run("status", one).status for one in (unopened, opened)] == [401, 200]


def test_devices_are_listed_revoked_and_follow_a_rename(john, table, device):
    john("seat Kim john")
    served = table(john)
    link = john.json("invite Kim")["link"]
    phone = device(link, user_agent="Mozilla/5.0 (iPhone) Safari/604")
    laptop = device(link, user_agent="Mozilla/5.0 (X11; Linux) Firefox/130")
    gm = device(served.link)
    gm.get_by_role("link", name="Seats").tap()
    expect(gm.locator(".device", has_text="Safari on iPhone")).to_contain_text("Last used")
    assert fits_the_width(gm)
    gm.locator(".device", has_text="Firefox on Linux").get_by_role("button").tap()
    gm.wait_for_function("() => !document.querySelector('.resting')")
    gm.locator("dialog .primary, dialog .danger").first.tap()
    expect(laptop.locator("h1")).to_contain_text("by invitation")

    tap(gm, "Change Kim's seat")
    gm.locator("dialog input[name=player]").fill("Kimberly")
    confirm(gm)
    expect(phone.locator("body")).to_have_attribute("data-name", "Kimberly")
    expect(phone.locator(".own")).to_contain_text("John")
    expect(gm.locator(".rows b")).to_have_text(["gm", "Kimberly"])


def test_a_seat_survives_open_in_browser_once(john, table, device):
    john("seat Kim john")
    served = table(john)
    scanner = device(john.json("invite Kim")["link"])
    scanner.wait_for_url("**#in=*")
    address = scanner.url
    second = device(address)
    expect(second.locator(".own")).to_contain_text("John")
    assert "#in=" not in second.url
    assert served.post("/api/join", None, handover=address.partition("#in=")[2]).status == 401


def test_a_spectator_reads_the_players_view(john, table, device):
    john.play("add Lurker --endurance 3 --hidden")
    served = table(john)
    made = served.post("/api/invite", served.token, player="").data
    watcher = device(made["link"])
    john("hit john 2")
    expect(card(watcher, "John")).to_contain_text("10/12")
    assert "Lurker" not in watcher.content() and not watcher.locator("[data-form]").count()
    assert served.run("status", made["token"]).status == 403
    assert john.json("invite --spectator --revoke")["revoked"] == 1
    expect(watcher.locator("h1")).to_contain_text("by invitation")


def test_the_gm_restores_a_copy_and_phones_drop_what_it_took_back(john, table, device, monkeypatch):
    monkeypatch.setenv("LEDGER_BACKUPS", "kept")
    john.play("seat Kim john", "session start", "hit john 5", "session end")
    served = table(john)
    gm, kim = device(served.link, TABLET), device(john.json("invite Kim")["link"])
    kim.wait_for_function("() => /[0-9a-f]{32}/.test(JSON.stringify(localStorage))")
    john("amend 5 1")
    expect(kim.locator("#notices")).to_contain_text("damage 5 → 1")
    gm.get_by_role("link", name="Reports").tap()
    gm.get_by_role("link", name="Restore").tap()
    gm.locator("li", has_text="after a session").locator("[data-copy]").tap()
    expect(gm.locator("#restoring")).to_contain_text("lacks 1 event")
    gm.locator("[data-force]").tap()
    expect(gm.locator("#restoring")).to_contain_text("Restored")
    expect(kim.locator(".own")).to_contain_text("7/12")
    expect(kim.locator("#notices")).not_to_contain_text("damage 5 → 1")


def test_a_file_that_is_lost_in_mid_game_is_restored_from_the_page(
    john, table, device, monkeypatch
):
    monkeypatch.setenv("LEDGER_BACKUPS", "kept")
    john.play("session start", "session end")
    served = table(john)
    device(served.link)
    Path("campaign.db").unlink()
    gm = device(served.link)
    gm.locator("[data-copy]").first.tap()
    tap(gm, "Noir")
    expect(card(gm, "John")).to_be_visible()


def test_a_new_computer_needs_no_terminal(ledger, table, device):
    Ledger("old.db").play("init Noir", "add John --endurance 4", "export noir.jsonl")
    Path("letter.txt").write_text("Dear John")
    gm = device(table(ledger).link)
    gm.locator("[type=file]").set_input_files("letter.txt")
    expect(gm.locator("#restoring .refused")).to_contain_text("That file")
    gm.locator("[type=file]").set_input_files("noir.jsonl")
    tap(gm, "Noir")
    expect(card(gm, "John")).to_be_visible()


def test_either_of_two_servers_can_be_killed(postgres_url, table):
    ledger = Ledger(postgres_url)
    ledger.play("init Noir", "add John --endurance 4")
    ana, port = token(ledger, "Ana --gm"), free_port()
    first, second = table(ledger), table(ledger)
    pushes = second.pushes(ana)
    next(pushes)
    first.run("note Heard", ana)
    assert any("Heard" in push["html"] for push in pushes)
    with postgres.connect(postgres_url) as admin:
        asked = "SELECT query FROM pg_stat_activity WHERE datname = current_database()"
        assert ("LISTEN campaign_ledger",) in admin.execute(asked).fetchall()

    proxy = Served.__new__(Served)
    proxy.url = f"http://127.0.0.1:{port}"

    def record(n):
        if n == 20:
            first.process.kill()
        for _ in range(200):
            try:
                if (answer := proxy.run(f"note N{n}", ana, key=f"k{n}")).status == 200:
                    return answer.data["ok"]
            except (OSError, HTTPException):
                pass
            time.sleep(0.1)
        return False

    recipe = {"443 ssl": f"127.0.0.1:{port}", "ssl_certificate": "#"}
    for shown, served in (("127.0.0.1:8642", first), ("127.0.0.1:8643", second)):
        recipe[shown] = urlsplit(served.url).netloc
    with behind_nginx(port, recipe), ThreadPoolExecutor(4) as pool:
        assert all(pool.map(record, range(60)))
    first.process.communicate()
    notes = re.findall(
        r'"N(\d+)"', json.dumps(ledger.rows("SELECT body FROM events")).replace("\\", "")
    )
    assert sorted(map(int, notes)) == [*range(60)] and ledger.json("verify")["ok"]


def test_idle_campaigns_hold_no_connection(postgres_url, table):
    ledger = Ledger(postgres_url)
    tokens = []
    for n in range(12):
        ledger(f"init C{n:02}")
        tokens.append(token(ledger, f"Ana --gm --campaign C{n:02}"))
    served = table(ledger)
    assert all(served.run("note Hello", one).data["ok"] for one in tokens)
    with postgres.connect(postgres_url) as admin:
        asked = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
        assert admin.execute(asked).fetchone()[0] < 8
