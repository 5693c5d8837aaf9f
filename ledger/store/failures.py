"""Drivers' errors, in a GM's words."""

from ledger.errors import StoreError
from ledger.history.chain import RESTORE
from ledger.store.address import patience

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
    "42501": "read-only",
    "23505": "inconsistent",
    "XX001": "damaged",
    "XX002": "damaged",
}


def not_a_ledger(label: str) -> StoreError:
    return StoreError(
        f"{label} is not a campaign ledger",
        "Check --db. If it was one, it is damaged: restore a backup. It was left untouched.",
    )


def bad_projections(problem: str, **details: object) -> StoreError:
    return StoreError(
        problem, "`rebuild` checks the log, and makes the projections again from it.", **details
    )


def explain(error: BaseException, label: str, *, lost: bool = False) -> StoreError:
    sqlite_name = getattr(error, "sqlite_errorname", "_")
    sort = _SQLITE.get(sqlite_name.split("_")[1]) or _POSTGRES.get(getattr(error, "sqlstate", ""))
    detail = (str(error).splitlines() or [type(error).__name__])[0]
    if lost:
        return StoreError(
            f"The connection to {label} was lost",
            "The next command reconnects. Look at `log` before you enter this one again.",
        )
    if sqlite_name == "SQLITE_READONLY_DBMOVED":
        return StoreError(f"{label} was moved or replaced while open", "Enter the command again.")
    if sort == "foreign":
        return not_a_ledger(label)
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
        "damaged": (f"{label} is damaged", RESTORE),
        "inconsistent": (
            f"The log and the projections in {label} disagree",
            "Nothing was recorded. Run `verify` to see what was changed.",
        ),
    }.get(sort or "") or (
        f"{label} can't be used: {detail}",
        "Check the address, the password and that the server is up; then run `verify`."
        if "://" in label
        else "Run `verify` to see whether it is damaged.",
    )
    return StoreError(message, hint)
