"""`serve`, over HTTP."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from ledger import Campaign
from tests.support import secrets
from tests.support.cli import Ledger

REPORTS = ("/log", "/log?recorded=on", "/reports", "/stats", "/rules", "/disputes", "/audit")


def leaks(page):
    """A digest may hold any digits by chance, and so may a chart."""
    return secrets.leaks(re.sub(r'"[0-9a-f]{8,16}"|<svg.*?</svg>', "", page, flags=re.S))


def test_no_page_for_spectators_holds_a_secret(ledger, serve):
    ledger.play(secrets.SCRIPT)
    served = serve(ledger)
    last = ledger.json("receipt")["event"]
    paths = ["/", "/audit/1", "/recap/1", "/why/3", "/why/5", "/why/5?at=10", *REPORTS]
    for path in [*paths, *(f"/?near={n}" for n in (*range(0, last, 2), last + 1))]:
        status, body, _ = served.fetch(path)
        assert (status, leaks(body)) == (200, []), path
    for path in ("/why/4", "/why/4?at=2", "/why/6", "/why/x", "/audit/9", "/?near=-1", "/x"):
        status, body, _ = served.fetch(path)
        assert (status, leaks(body)) == (404, []), path
        assert "`" not in body, "A command-line hint"
    assert leaks(next(served.pushes())["html"]) == []


def test_it_answers_only_to_its_own_names_and_only_reads(john, serve):
    served = serve(john, "--allow-host", "table.example")
    assert served.url.startswith("http://127.0.0.1:")
    hosts = ("localhost:1", "[::1]", "table.example", "other.example", "127.0.0.1.example")
    answers = [served.fetch(Host=host).status for host in (*hosts, "192.0.2.1", "")]
    assert answers == [200, 200, 200, 400, 400, 400, 400]
    for path in ("/", "/why/2", "/audit/1"):
        assert {served.fetch(path, method=m).status for m in ("POST", "PUT", "DELETE")} == {405}
    assert {served.fetch(path).status for path in ("/seats", "/backup", "/event/2")} == {404}
    assert served.run("hit john 1", "any").status == 404
    assert "--port" in john.refused("serve --port", urlsplit(served.url).port)


def test_the_gms_view_is_refused_off_loopback(john):
    for options in ("--host 0.0.0.0", "--host ::", "--host ''", "--allow-host table.example"):
        assert "only for this computer" in john.refused(f"serve --gm {options}")


def test_it_follows_other_writers_and_other_files(john, serve, monkeypatch):
    served = serve(john)
    pushes = served.pushes()
    monkeypatch.setenv("LEDGER_WAIT", "2")
    for number in range(3, 8):
        assert served.fetch().status == 200
        john("hit john 0")
        assert f"#{number}" in served.fetch().text
    john.play("backup then.db", "hit john 1")
    assert "11/12" in served.fetch().text

    Ledger("then.db")("hit john 2")
    john("restore then.db --force")
    era = next(push for push in pushes if "10/12" in push["html"])["era"]
    Ledger("other.db").play("init Other", "add Vera --endurance 3")
    shutil.move("other.db", "campaign.db")
    push = next(push for push in pushes if push["era"] != era)
    assert "Vera" in push["html"] and "John" not in served.fetch().text


def test_every_combat_and_every_event_can_be_reached(john, serve):
    john("hit john 1 --location elbow")
    with Campaign.open() as campaign, campaign.batch():
        for line in ["combat start", "hit john 0", "hit john 0"] * 35:
            assert campaign.run(line).ok
    served = serve(john)
    assert 'href="/audit/1"' in served.fetch("/reports").text
    assert "elbow" in served.fetch("/audit").text
    page = served.fetch("/log?who=id:2").text
    earlier = re.search(r'href="([^"]*)">Earlier', page)[1].replace("&amp;", "&")
    assert "elbow" not in page and "elbow" in served.fetch(earlier).text


def test_no_stray_file_beside_the_campaign_is_run(john, table):
    served = table(john)
    for name in ("token", "anyio", "jinja2", "ledger"):
        Path(f"{name}.py").write_text("open('ran', 'w').close()")
    assert served.fetch("/audit", served.token).status == 200 and not Path("ran").exists()


@pytest.mark.parametrize(("wifi", "other"), [("wlan0", "enp0s8"), ("br-lan", "tun0")])
def test_a_link_has_the_default_routes_address(wifi, other):
    """In a network of its own, where the address that looks likeliest leads nowhere."""
    if not shutil.which("ip") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("needs iproute2, and network namespaces")
    steps = [
        f"link add {wifi} type veth peer name {other}",
        *(f"address add 10.1.2.3/24 dev {wifi}", f"address add 192.168.56.1/24 dev {other}"),
        *(f"link set {wifi} up", f"link set {other} up", "route add default via 10.1.2.1"),
        *["route add 128.0.0.0/1 dev tun0"] * (other == "tun0"),
    ]
    script = "".join(f"ip {step} && " for step in steps) + '"$@"'
    ask = [sys.executable, "-c", "from ledger.web.join_links import *; print(*lan_addresses())"]
    said = subprocess.check_output(["unshare", "-rn", "sh", "-c", script, "sh", *ask], text=True)
    assert said.split() == ["10.1.2.3", "192.168.56.1"]


def test_a_table_outlives_its_killed_connections_without_a_traceback(postgres_url, table):
    (ledger := Ledger(postgres_url)).play("init", "add John --endurance 4")
    served = table(ledger)
    pushes = served.pushes(served.token)
    next(pushes)
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    deadline = time.monotonic() + 30
    while not ledger.rows(f"SELECT 1 {others} AND query LIKE 'LISTEN%%'"):
        assert time.monotonic() < deadline
    ledger.rows(f"SELECT pg_terminate_backend(pid) {others}")
    ledger("hit john 3")
    assert "John takes 3" in next(pushes)["html"]
