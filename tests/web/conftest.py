import json
import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program, args=[*QUIET, "--disable-quic"]
        )
        yield launched
        launched.close()


@pytest.fixture
def serve():
    """Starts `serve` for a ledger, and gives its address."""
    started = []

    def start(ledger, *options):
        started.append(ledger.start("--json", "serve", "--port", "0", *options))
        return json.loads(started[-1].stdout.readline())["url"]

    yield start
    for process in started:
        process.terminate()
        assert "Traceback" not in process.communicate()[1]
