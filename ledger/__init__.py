"""An auditable record of tabletop combat. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.api.names import *  # noqa: F403

__all__ = [  # noqa: F405
    "Audit",
    "Campaign",
    "Change",
    "Character",
    "Check",
    "Consequence",
    "Diff",
    "Dispute",
    "LedgerError",
    "Line",
    "Listed",
    "Outcome",
    "Period",
    "Recap",
    "Refused",
    "Reply",
    "RollResult",
    "Rows",
    "Shown",
    "Since",
    "Stats",
    "Status",
    "StoreError",
    "Timeline",
    "UsageError",
    "Why",
    "Wound",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line decides what is imported, and when.
    if name in __all__:
        return getattr(import_module("ledger.api.names"), name)
    raise AttributeError(f"module 'ledger' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
