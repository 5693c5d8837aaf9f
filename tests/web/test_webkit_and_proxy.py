"""The table in WebKit, behind the manual's proxy, and in another game."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.ui import WebDriverWait

from tests.support.cli import ROOT
from tests.web.conftest import TABLET, confirm, tap


def program(name):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    return shutil.which(name, path=path) or pytest.skip(f"needs {name} on the PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def listening(port, *command):
    process = subprocess.Popen(command, start_new_session=True)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def behind_nginx(port, changes):
    """The manual's own settings."""
    server = re.search(
        r"```nginx\n(.*?)```", (ROOT / "docs/reference/server.md").read_text("utf-8"), re.S
    )[1]
    for shown, ours in changes.items():
        server = server.replace(shown, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    Path("nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log access.log; {folders} {server} }}"
    )
    return listening(port, program("nginx"), "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr")


@pytest.fixture
def webkit():
    port = free_port()
    with listening(port, program("xvfb-run"), "-a", program("WebKitWebDriver"), f"--port={port}"):
        driver = webdriver.Remote(f"http://127.0.0.1:{port}", options=webdriver.WebKitGTKOptions())
        yield driver
        driver.quit()


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium warns itself.
def test_a_pass_in_webkit(john, table, webkit):
    john.play("seat Kim john", "combat start")
    served = table(john)
    wait = WebDriverWait(webkit, 30, 0.05, [WebDriverException]).until

    def sees(selector, text):
        wait(lambda _: text in webkit.find_element("css selector", selector).text)

    def click(*names):
        for name in names:
            path = f"//button[normalize-space()='{name}']"
            wait(lambda _: not webkit.find_elements("css selector", ".resting"))
            wait(lambda _, path=path: webkit.find_element("xpath", path).click() or True)

    webkit.get(served.link)
    sees(".fighter", "John")
    # The link leads on to the table, whose buttons are there before its script is.
    wait(lambda _: webkit.execute_script("return document.readyState") == "complete")
    click("John", "9")
    sees("output", "Resistance 12 → 3")
    click("Confirm")
    sees(".fighter", "3/8")

    john.play("counter john --is shells --max 6")
    john.play("encounter add Pier Thug --count 3 --endurance 3")
    sees(".fighter", "6/6")
    click("John", "2", "Spend shells (6)")
    sees("output", "6 → 4")
    click("Confirm")
    sees(".fighter", "4/6")
    webkit.find_element("link text", "Prepare").click()
    sees("#main", "Thug")
    wait(lambda _: webkit.execute_script("return document.readyState") == "complete")
    click("Fight")
    sees("output", "Thug")
    click("Confirm")
    sees(".each", "Thug × 3")

    webkit.get(john.json("invite Kim")["link"])
    sees(".own", "3/8")
    wait(
        lambda _: webkit.execute_script("return /[0-9a-f]{32}/.test(JSON.stringify(localStorage))")
    )
    john("amend 5 5")
    sees("#notices", "damage 9 → 5")
    served.stop()
    sees("#offline", "Out of touch")
    click("Drive", "Confirm")
    sees("#unsent", "Not sent")
    served.start(john, "table", "--no-browser")
    click("Retry")
    sees(".own", "10/12")


def test_another_game_behind_the_manuals_proxy(ledger, table, device):
    ledger.play("init Keep --game bastards", "add Ada", "seat Kim ada")
    served, port = table(ledger, "--allow-host", "table.localhost"), free_port()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=t -keyout table.key -out table.pem"
    subprocess.run([program("openssl"), *certificate.split()], check=True, capture_output=True)
    recipe = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8642": urlsplit(served.url).netloc,
        "server 127.0.0.1:8643;": "",
        "/etc/ssl/": "",
    }
    with behind_nginx(port, recipe):
        invited = ledger.json(f"invite Ana --gm --url https://table.localhost:{port}")
        gm = device(invited["link"], TABLET, ignore_https_errors=True)
        gm.get_by_role("link", name="Seats").tap()
        tap(gm, "Invite Kim")
        kim = device(gm.get_by_label("this link").input_value(), ignore_https_errors=True)
        assert kim.url.startswith("https://") and kim.context.cookies()[0]["secure"]
        gm.go_back()
        tap(gm, "Ada", "3")
        confirm(gm)
        expect(kim.get_by_role("link", name="Base TN")).to_contain_text("8")
        tap(kim, "Bandage")
        kim.locator("dialog").get_by_label("Ada").first.tap()
        confirm(kim)
        expect(gm.locator(".lines")).to_contain_text("Ada is bandaged")
    logged = Path("access.log").read_text()
    assert "/api/run" in logged and invited["token"] not in logged
