"""Who gets into `table`, and how much they may ask, over HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import expect

from ledger.store import invites
from ledger.web import join_links, rate_limits
from tests.promises.test_promises import PROMISES, assert_holds, unzipped
from tests.support import secrets
from tests.support.cli import Ledger
from tests.web.test_server import REPORTS, leaks


def token(ledger, words):
    return ledger.json(f"invite {words}")["token"]


def test_a_player_gets_their_seat_and_no_secret(ledger, table):
    ledger.play(secrets.SCRIPT, "seat Kim john zorblaxian", "dispute 9 XQ-objection")
    served, kim = table(ledger), token(ledger, "kim")
    slid = (f"/?near={n}" for n in range(4, 45, 6))
    for path in ["/", "/audit/1", "/recap/1", "/why/5", "/api/complete?line=why+", *REPORTS, *slid]:
        status, body, _ = served.fetch(path, kim)
        assert (status, leaks(body)) == (200, []), path
    assert leaks(next(served.pushes(kim))["html"]) == []
    assert [served.fetch(path, kim).status for path in ("/?at=11", "/why/4")] == [404, 404]
    assert {served.fetch(path, kim).status for path in ("/seats", "/backup")} == {403}
    sheets = [served.fetch(f"/event/{number}", kim) for number in range(1, 50)]
    assert {sheet.status for sheet in sheets} == {200, 404}
    assert [leak for sheet in sheets for leak in leaks(sheet.text)] == []
    assert served.post("/api/invite", kim, player="Kim", gm=True, origin="").status == 403
    assert "Zorblaxian" in served.fetch("/", served.token).text

    first, again = (served.run("drive john", kim, key="k") for _ in range(2))
    assert first.status == 200 and again.data["repeated"]
    assert first.data["events"] == again.data["events"]
    assert ledger.json("show", *first.data["events"])["author"] == "Kim\u00a0(player)"
    assert served.fetch("/api/stored?key=k", kim).data == {"stored": True}
    assert served.fetch("/api/stored?key=k", token(ledger, "Ravi")).data == {"stored": False}
    for line, who in (("rest john", kim), ("backup b.db", None), ("hit nobody 1", None)):
        refused = served.run(line, who)
        assert (refused.status, refused.data["ok"]) == (200, False), line
    assert served.run("status").data == ledger.json("status")


def test_without_a_token_nothing_is_shown_or_recorded(john, table):
    served = table(john)
    for path in ("/", "/events", "/why/2", "/backup", "/seats", *REPORTS):
        for bad in (None, "wrong"):
            status, body, headers = served.fetch(path, bad)
            assert status == 401 and "John" not in body and "Noir" not in body, path
            assert headers["Referrer-Policy"] == "no-referrer"
    assert served.run("hit john 1", "wrong").status == 401

    # All that another site can make a browser send is its cookie.
    joined = served.fetch("/api/join", served.token, "POST")
    set_cookie, own = joined.headers["Set-Cookie"], f"/t/{joined.data['path']}/"
    assert "HttpOnly" in set_cookie and "SameSite=lax" in set_cookie
    # Browsers ignore the port, so it is the path that keeps it from other servers.
    assert f"Path={own}" in set_cookie and served.token not in set_cookie
    cookie, hit = set_cookie.partition(";")[0], json.dumps({"line": "hit john 1"})
    paths = (own, "/", "/t/other/")
    assert [served.fetch(path, Cookie=cookie).status for path in paths] == [200, 401, 401]
    assert {served.fetch(path, cookie.partition("=")[2]).status for path in paths} == {401}
    assert served.fetch(own + "api/run", None, "POST", hit, Cookie=cookie).status == 401
    asked = served.fetch("/api/run", None, "OPTIONS", Origin="http://other.example")
    assert "Access-Control-Allow-Origin" not in asked.headers
    assert served.fetch("/", served.token, Host="other.example").status == 400
    john.has("john", resistance=12)


def test_a_revoked_link_ends_at_once_and_nothing_brings_it_back(any_ledger, table):
    any_ledger.play("init Noir", "add John --endurance 4")
    served = table(any_ledger)
    invited = any_ledger.json("invite Kim")
    kim, second = invited["token"], token(any_ledger, "Ana --gm")
    assert invited["link"] == f"{served.url}join#{kim}" and len(kim) >= 22
    assert served.run("hit john 1", second).data["ok"]
    assert any_ledger.json("show 3")["author"] == "Ana"

    any_ledger.play("backup copy.db", "export copy.jsonl", "init Other")
    Path("taken.db").write_bytes(served.fetch("/backup", second).text.encode("latin-1"))
    assert [one["name"] for one in Ledger("taken.db").json("campaigns")["campaigns"]] == ["Noir"]
    for file in Path().glob("*.*"):
        held = file.read_bytes()
        assert kim.encode() not in held
        assert file.name == "campaign.db" or invites.hashed(kim).encode() not in held

    pushes = served.pushes(kim)
    next(pushes)
    assert any_ledger.json("invite KIM --revoke --campaign noir")["revoked"] == 1
    assert served.run("status", kim).status == 401
    list(pushes)  # It ends.
    any_ledger.play("restore copy.db", "rebuild --campaign noir")
    served.stop()
    served.start(any_ledger, "table", "--no-browser", "--campaign", "noir")
    assert [served.run("status", one).status for one in (kim, second)] == [401, 200]
    assert "has no link" in any_ledger.refused("invite Kim --revoke --campaign noir")


def test_too_much_is_refused_and_costs_the_others_nothing(john, table):
    served, kim = table(john), token(john, "Kim")
    assert served.run("note " + "x" * rate_limits.BODY, kim).status == 413
    for body in (b"", b"[]", b'{"line": 3}', b"\xff", b'{"line": "\\ud800"}', b"[" * 50_000):
        refused = served.fetch("/api/run", kim, "POST", body)
        assert refused.status == 400 and refused.data["hint"]
    with ThreadPoolExecutor(30) as pool:
        assert 429 in set(pool.map(lambda _: served.fetch("/api/here", kim).status, range(600)))
        twice = pool.map(lambda _: served.run("hit john 1", key="tap").data["events"], range(8))
        assert list(twice) == [[3]] * 8


def test_the_links_are_ones_that_a_phone_can_follow(john, table):
    served = table(john, "--lan")
    assert served.url.startswith(f"http://{[*join_links.lan_addresses(), '127.0.0.1'][0]}:")
    invited = served.post("/api/invite", served.token, player="Kim", origin="http://localhost:1")
    assert invited.data["link"].startswith(served.url)
    said = john("invite Kim --url https://table.example")
    assert "https://table.example/join#" in said and "▀" in said and "seat Kim" in said
    assert "go together" in john.refused("table --lan --host ::1", code=2)


def test_a_forms_text_arrives_as_it_was_typed(john, table):
    served = table(john)
    for text in ("“Stop” he said", 'the dogs\' "x" y', "ends \\", "--secret", "a  b", "'tis"):
        (number,) = served.post(
            "/api/run", served.token, command="note", values={"note": text, "text": text}
        ).data["events"]
        assert john.json("show", number)["fields"] == {"note": text, "text": text}


def test_release_twos_nested_merges_and_links_still_hold(ledger, table, device):
    Path("campaign.db").write_bytes(unzipped("2.nested.gz"))
    then = json.loads((PROMISES / "2.nested.json").read_text("utf-8"))
    assert_holds(ledger.json("status --all")["characters"], then["characters"])
    assert ledger.json("verify --receipt", then["receipt"])["ok"]
    assert ledger.json("hit john 2 --key a")["repeated"]
    served = table(ledger)
    assert served.run("drive john", then["token"]).data["ok"]
    phone = device(f"{served.url}join#{then['token']}")
    expect(phone.locator(".own")).to_contain_text("John")
    assert then["token"] not in str(phone.context.cookies())
