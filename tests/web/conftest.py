import json
import re
import shutil
from contextlib import ExitStack
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TABLET, PHONE = (1024, 700), (375, 700)
expect.set_options(timeout=30_000)


class Answer(NamedTuple):
    status: int
    text: str
    headers: object

    @property
    def data(self):
        return json.loads(self.text)


class Served:
    """`serve` or `table`, as a process of its own."""

    def __init__(self, ledger, *words):
        self.log = ""
        self.start(ledger, *words)

    def start(self, ledger, *words):
        """Again, it takes the same port."""
        port = urlsplit(getattr(self, "url", "//:0")).port
        self.process = ledger.start("--json", *words, "--port", str(port))
        said = json.loads(self.process.stdout.readline())
        self.url, self.token, self.link = said["url"], said.get("token"), said.get("link")

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            self.log += "".join(self.process.communicate(timeout=60))

    def connect(self):
        return HTTPConnection("127.0.0.1", urlsplit(self.url).port, timeout=60)

    def fetch(self, path="/", token=None, method="GET", body=None, **headers):
        connection = self.connect()
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        answer = Answer(response.status, response.read().decode("latin-1"), response.headers)
        connection.close()
        return answer

    def post(self, path, token, **body):
        return self.fetch(path, token, "POST", json.dumps(body))

    def run(self, line, token=None, **more):
        return self.post("/api/run", token or self.token, line=line, **more)

    def pushes(self, token=None):
        """What is pushed to an open table, until the server ends the stream."""
        connection = self.connect()
        connection.request("GET", "/events?table", None, {"Authorization": f"Bearer {token}"})
        lines = connection.getresponse()
        return (json.loads(line[6:]) for line in lines if line.startswith(b"data: {"))


@pytest.fixture
def started():
    every = []
    yield lambda *args: every.append(Served(*args)) or every[-1]
    for served in every:
        served.stop()
        assert served.log == ""


@pytest.fixture
def serve(started):
    return lambda ledger, *options: started(ledger, "serve", *options)


@pytest.fixture
def table(started):
    return lambda ledger, *options: started(ledger, "table", "--no-browser", *options)


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program, args=[*QUIET, "--disable-quic"]
        )
        yield launched
        launched.close()


@pytest.fixture
def device(browser):
    """Opens an address on a device of its own. No script may fail, or ask elsewhere."""
    faults = []

    def open(address, size=PHONE, **options):
        viewport = {"width": size[0], "height": size[1]}
        context = browser.new_context(viewport=viewport, has_touch=True, **options)
        page, origin = stack.enter_context(context).new_page(), urlsplit(address).netloc
        page.on("pageerror", faults.append)
        page.on("request", lambda r: urlsplit(r.url).netloc == origin or faults.append(r.url))
        page.goto(address)
        page.locator("#main, #restoring").first.wait_for()
        page.wait_for_load_state()
        return page

    with ExitStack() as stack:
        yield open
    assert faults == []


def tap(page, *names):
    """Buttons by their names: on the sheet if one is open."""
    for name in names:
        on_sheet = page.locator("dialog[open]").count()
        # These ignore what may be the rest of a double tap.
        if name in ("Confirm", "Accept", "Reject") or not on_sheet:
            page.wait_for_function("() => !document.querySelector('.resting')")
        within = page.locator("dialog") if on_sheet else page
        within.get_by_role("button", name=name, exact=True).first.tap()


def confirm(page, button="Confirm"):
    tap(page, button)
    expect(page.locator("dialog")).to_be_hidden()


def tap_event(page, text):
    page.wait_for_function("() => !document.querySelector('.resting')")
    page.locator(".lines button", has_text=text).first.tap()
    expect(page.locator("dialog")).to_be_visible()


def card(page, name):
    return page.locator("article.fighter", has=page.get_by_role("heading", name=name, exact=True))


def fits_the_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def own(page, path):
    """An address under that device's own path."""
    return re.match(r".*?/t/[^/]+/", page.url)[0] + path
