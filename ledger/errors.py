"""Everything that the ledger says no to."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from ledger.advice import Advice

_NAMED_PASSWORD = re.compile(r"(password=)(?:'[^']*'|[^\s&]+)")
_URL_PASSWORD = re.compile(r"(:/+[^:/\s]*:)\S*(?=@)")


def _masked(text: str) -> str:
    """A database URL typed in the wrong place must not be echoed whole."""
    return _URL_PASSWORD.sub(r"\1***", _NAMED_PASSWORD.sub(r"\1***", text))


class LedgerError(Exception):
    """Names a cause (`message`) and the way out (`hint`), for someone who types commands.
    A page has `plain` to say instead, and perhaps `advice` to make a button of."""

    exit_code = 1
    about = 0
    """The id of the character whose state it speaks of, if any."""

    def __init__(
        self, message: str, hint: str | Advice, *, plain: str = "", **details: Any
    ) -> None:
        self.message, self.hint = _masked(message), str(hint)
        super().__init__(self.message, self.hint)
        self.plain = _masked(plain) or f"{self.message}."
        self.advice = hint if isinstance(hint, Advice) else None
        self.details = details

    def __str__(self) -> str:
        return self.message


class Refused(LedgerError):
    """The rules, the limits or the history don't allow it. Nothing was recorded."""


class UsageError(Refused):
    """The command itself is malformed."""

    exit_code = 2


class BadValue(Refused):
    """A value is out of bounds. The hint gives the bounds, which a page shows too."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint, plain=f"{message}. {hint}")


class StoreError(LedgerError):
    """The database is missing, busy, damaged or out of reach."""


class NoCampaign(StoreError):
    """There is no such database, or it holds no campaign yet."""


class Busy(StoreError):
    """Another program held the database for too long."""


class Replaced(StoreError):
    """The database became another campaign's while it was open."""


class Damaged(StoreError):
    """The pages of the file can't be read."""


class TableLost(StoreError):
    """The log's own table, or the format's number, is gone."""


class BrokenLog(StoreError):
    """An event is missing, changed or unreadable."""


class MissingGame(StoreError):
    """The campaign's game is not installed, or can't be loaded."""


def quoted(text: object) -> str:
    """Users' text for a message, cut short so that the cause stays in sight."""
    shown = _masked(str(text)[:1000])
    return f'"{shown}"' if len(shown) <= 100 else f'"{shown[:60]}…"'


def suggest(typed: str, choices: Iterable[str]) -> str:
    """A hint that names the nearest choice, or else lists them."""
    choices = list(choices)
    if near := get_close_matches(typed[:100].lower(), choices, n=1, cutoff=0.7):
        return f"Did you mean {near[0]}?"
    return f"Choose from {', '.join(choices)}."


def newer_release(what: str) -> StoreError:
    return StoreError(
        f"{what} was written by a newer release of the ledger",
        "Upgrade campaign-ledger to open it. Nothing was changed.",
    )
