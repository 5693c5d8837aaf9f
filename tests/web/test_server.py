import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support import secrets


def fetch(url, path="/", method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    status, body = response.status, response.read().decode()
    connection.close()
    return status, body


def test_no_page_for_players_holds_a_secret(any_ledger, serve):
    any_ledger.play(secrets.SCRIPT)
    url = serve(any_ledger)
    last = json.loads(fetch(url, "/head")[1])["last"]
    paths = ["/", "/audit/1", "/why/3", "/why/5", "/why/5?at=10"]
    for path in [*paths, *(f"/state?place={n}" for n in range(last + 2))]:
        status, body = fetch(url, path)
        assert (status, secrets.leaks(body)) == (200, []), path
    for path in ("/why/4", "/why/4?at=2", "/why/6", "/why/x", "/audit/9", "/state?place=-1"):
        status, body = fetch(url, path)
        assert (status, secrets.leaks(body)) == (404, []), path
    assert "Zorblaxian" in fetch(serve(any_ledger, "--gm"))[1]


def test_it_answers_only_to_its_own_name_and_only_reads(john, serve):
    url = serve(john)
    assert url.startswith("http://127.0.0.1:")
    hosts = ("localhost:1", "[::1]", "other.example", "127.0.0.1.example", "192.0.2.1", "")
    assert [fetch(url, Host=host)[0] for host in hosts] == [200, 200, 400, 400, 400, 400]
    for path in ("/", "/state", "/head", "/why/2", "/audit/1"):
        assert {fetch(url, path, method)[0] for method in ("POST", "PUT", "DELETE")} == {405}
    assert fetch(serve(john, "--allow-host", "table.example"), Host="table.example")[0] == 200


def test_the_gms_view_is_refused_off_loopback(john):
    for options in ("--host 0.0.0.0", "--host ::", "--host ''", "--allow-host table.example"):
        assert "only for this computer" in john.refused(f"serve --gm {options}")


def test_a_port_in_use_is_a_clear_error(john, serve):
    assert "--port" in john.refused("serve --port", urlsplit(serve(john)).port)


def test_an_open_page_holds_up_no_hit(john, serve, monkeypatch):
    url = serve(john)
    monkeypatch.setenv("LEDGER_WAIT", "0.2")
    for number in range(3, 13):
        assert fetch(url)[0] == 200
        john("hit john 0")
        assert json.loads(fetch(url, "/head")[1])["known"] == number
