"""An auditable record of tabletop combat. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.campaign.api import Campaign, Status
    from ledger.campaign.outcome import Outcome
    from ledger.errors import LedgerError, Refused, StoreError, UsageError
    from ledger.rules.character import Change, Character
    from ledger.rules.rolls import RollResult
    from ledger.rules.state import Wound

__all__ = [
    "Campaign",
    "Change",
    "Character",
    "LedgerError",
    "Outcome",
    "Refused",
    "RollResult",
    "Status",
    "StoreError",
    "UsageError",
    "Wound",
]
_HOMES = ("errors", "rules.character", "rules.rolls", "campaign.api")


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line decides what is imported, and when.
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"ledger.{home}"), name, None):
            return found
    raise AttributeError(f"module 'ledger' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
