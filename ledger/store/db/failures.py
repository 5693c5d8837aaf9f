"""Drivers' errors, in a GM's words."""

from typing import Any

from ledger.errors import Busy, Damaged, StoreError
from ledger.store.db.address import patience

_SQLITE = {
    "BUSY": "busy",
    "LOCKED": "busy",
    "FULL": "full",
    "IOERR": "disk",
    "READONLY": "read-only",
    "PERM": "read-only",
    "CANTOPEN": "closed",
    "NOTADB": "foreign",
    "CORRUPT": "damaged",
    "CONSTRAINT": "inconsistent",
}
_POSTGRES = {
    "55P03": "busy",
    "53100": "full",
    "25006": "read-only",
    "42501": "forbidden",
    "2BP01": "built on",
    "3F000": "no schema",
    "42P01": "incomplete",
    "42703": "incomplete",
    "23505": "inconsistent",
    "XX001": "damaged",
    "XX002": "damaged",
}
# SQLite has no code of their own for these.
_WORDS = {
    "no such table": "incomplete",
    "no such column": "incomplete",
    "has no column named": "incomplete",
    "Could not decode to UTF-8": "damaged",
    "unsupported file format": "damaged",
}
REBUILD = "`rebuild` checks the log, and makes everything else again from it."


def not_a_ledger(label: str, sort: type[StoreError] = StoreError, **details: Any) -> StoreError:
    return sort(
        f"{label} is not a campaign ledger",
        "Check --db. If it was one, it is damaged: `restore` a backup. It was left untouched.",
        **details,
    )


def damaged(label: str, how: str = "") -> StoreError:
    return Damaged(
        f"{label} is damaged{how and f': {how}'}",
        "`rebuild` mends it if the log is whole. If not, `restore` a backup or an export.",
        damaged=True,
    )


def bad_projections(problem: str, **details: Any) -> StoreError:
    return StoreError(problem, REBUILD, **details)


def name_taken(label: str, names: list[str]) -> StoreError:
    return StoreError(
        f"Something else in {label} has a name that the ledger needs: {', '.join(names)}",
        "Nothing was changed. Rename it, or give the ledger a database or schema of its own.",
    )


def sort_of(error: BaseException | None) -> str | None:
    return (
        _SQLITE.get(getattr(error, "sqlite_errorname", "_").split("_")[1])
        or _POSTGRES.get(getattr(error, "sqlstate", ""))
        or next((sort for words, sort in _WORDS.items() if words in str(error)), None)
    )


def explain(error: BaseException, label: str, *, lost: bool = False) -> StoreError:
    sort = sort_of(error)
    detail = (str(error).splitlines() or [type(error).__name__])[0]
    if lost:
        return StoreError(
            f"The connection to {label} was lost",
            "The next command reconnects. Look at `log` before you enter this one again.",
        )
    if getattr(error, "sqlite_errorname", "") == "SQLITE_READONLY_DBMOVED":
        return StoreError(f"{label} was moved or replaced while open", "Enter the command again.")
    if sort == "foreign":
        return not_a_ledger(label, Damaged, damaged=True)
    if sort == "damaged":
        return damaged(label)
    message, hint = {
        "busy": (
            f"{label} is busy: another program held it for {patience():g} seconds",
            "Nothing was recorded. Try again, or wait longer with LEDGER_WAIT=SECONDS.",
        ),
        "full": (
            f"The disk that holds {label} is full",
            "Nothing was recorded, and nothing is lost. Free some space and try again.",
        ),
        "disk": (
            f"The disk failed while using {label}; it may be full",
            "Check the disk and its free space, then run `verify`.",
        ),
        "read-only": (
            f"{label} is read-only",
            "Nothing was recorded. Get write access to it and its folder, or work on a copy.",
        ),
        "closed": (f"{label} can't be opened", "Check the path, and your access to its folder."),
        "forbidden": (
            f"Your role lacks a right in {label}: {detail}",
            "Nothing was recorded. Ask its owner to grant it; `init` needs CREATE on the schema.",
        ),
        "built on": (
            f"Something in {label} is built on a table that must be made again: {detail}",
            "Drop that, and build it afterwards on the documented views, which stay.",
        ),
        "no schema": (
            f"{label} has no schema that your role may use",
            "Create the one that search_path names, or ask for USAGE and CREATE on it.",
        ),
        "incomplete": (f"Part of {label} is missing: {detail}", REBUILD),
        "inconsistent": (
            f"The log and the projections in {label} disagree",
            "Nothing was recorded. Run `verify` to see what was changed.",
        ),
    }.get(sort or "") or (
        f"{label} can't be used: {detail}",
        "Check the address, the password and that the server is up; then run `verify`."
        if "://" in label and not getattr(error, "sqlstate", None)
        else "Run `verify` to see whether it is damaged.",
    )
    return Busy(message, hint, busy=True) if sort == "busy" else StoreError(message, hint)
