import os
import shutil
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, Phase, settings

from ledger.store import opening
from tests.support import postgres
from tests.support.cli import Ledger, compiled

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False)
settings.register_profile("quick", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_configure():
    compiled()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LEDGER_TEST_NO_SKIP"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    """Each test has a folder of its own, and none of the developer's settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("LEDGER_DB", "LEDGER_CAMPAIGN", "LEDGER_WAIT", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    ours = {"LEDGER_AUTHOR": "gm", "LEDGER_DEBUG": "1", "COLUMNS": "80", "TZ": "UTC"}
    ours["LEDGER_BACKUPS"] = "off"
    for name, value in {**ours, "XDG_CONFIG_HOME": str(tmp_path / "config")}.items():
        monkeypatch.setenv(name, value)
    if hasattr(time, "tzset"):
        time.tzset()


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.server() as url:
        yield url


@pytest.fixture
def postgres_url(postgres_server):
    with postgres.database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path):
    """The contract: whatever asks for this runs on both databases."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return str(tmp_path / "campaign.db")


@pytest.fixture(scope="session")
def empty_ledger(tmp_path_factory):
    """The schema, made once, for tests that start a great many campaigns."""
    path = tmp_path_factory.mktemp("schema") / "empty.db"
    with closing(opening.connect(path, create=True)):
        return lambda target: shutil.copy(path, target)


@pytest.fixture
def ledger():
    """The command line, on campaign.db in the test's folder."""
    return Ledger()


@pytest.fixture
def any_ledger(db):
    """The command line, on each database in turn."""
    return Ledger(db)


@pytest.fixture
def john(ledger):
    """A combined campaign in which John, event 2, has Endurance 4 and Drive 3."""
    ledger.play("init Noir", "add John --endurance 4 --drive 3")
    return ledger
