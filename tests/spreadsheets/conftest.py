import pytest


@pytest.fixture
def new(ledger):
    ledger("init --played 2026-01-01")
    return ledger
