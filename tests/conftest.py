import gc
import os
import shutil
import sqlite3
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from ledger.store import migrate, opening
from tests.support import postgres
from tests.support.cli import Ledger, compiled

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False)
settings.register_profile("quick", settings.get_profile("seeded"), phases=[Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


# The tests in these folders start from an empty database, and not from a template.
MIGRATING = ("store", "promises", "maintenance")
# Tests that need any of these are slow. The rest are marked by hand.
SLOW_FIXTURES = {"browser", "webkit"}


def pytest_configure():
    compiled()
    # Each commit waits for the disk, so a folder in memory saves much time.
    if Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 2**31:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    gc.freeze()  # Or each collection would go through all that has been imported.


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
    if request.param == "postgres" and request.path.parent.name in MIGRATING:
        yield request.getfixturevalue("postgres_url")
    elif request.param == "postgres":
        server = request.getfixturevalue("postgres_server")
        with postgres.database(server, request.getfixturevalue("postgres_template")) as url:
            yield url
    else:
        yield str(tmp_path / "campaign.db")


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    """The address of a database that has the schema, and no campaign."""
    with postgres.database(postgres_server) as url:
        opening.connect(url, create=True).close()
        yield url


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "empty.db"
    opening.connect(path, create=True).close()
    return path


@cache
def _statements(path):
    with closing(sqlite3.connect(path)) as connection:
        _begin, *statements, _commit = connection.iterdump()
    return statements


@pytest.fixture(autouse=True)
def _schema_from_the_template(request, sqlite_template, monkeypatch):
    """Running the migrations takes longer than most tests."""
    upgrade = migrate.upgrade

    def copy_or_upgrade(database, stored):
        if stored or database.postgres:
            return upgrade(database, stored)
        with database.transaction(0):
            for statement in _statements(sqlite_template):
                database.run(statement)
        return None

    if request.path.parent.name not in MIGRATING:
        monkeypatch.setattr(migrate, "upgrade", copy_or_upgrade)


@pytest.fixture(scope="session")
def empty_ledger(sqlite_template):
    """Puts a database with no campaign at some path."""
    return lambda target: shutil.copy(sqlite_template, target)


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
