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
_HOMES = {
    **dict.fromkeys(("Campaign", "Status"), "campaign.api"),
    **dict.fromkeys(("LedgerError", "Refused", "StoreError", "UsageError"), "errors"),
    **dict.fromkeys(("Change", "Character"), "rules.character"),
    "Outcome": "campaign.outcome",
    "RollResult": "rules.rolls",
    "Wound": "rules.state",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line decides what is imported, and when.
    if name in _HOMES:
        return getattr(import_module(f"ledger.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'ledger' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
