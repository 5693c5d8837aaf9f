"""The dated copies that the ledger keeps of a SQLite file by itself.

A copy is *superseded* when the next one has all of its events. Only those are thinned out by age,
so a file that was cut short or started afresh never pushes out the last copy of what it lost.
"""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import pairwise
from pathlib import Path

import msgspec

from ledger.errors import BrokenLog, Damaged, LedgerError, NoCampaign, StoreError, TableLost
from ledger.files.drafts import drafted, private_like
from ledger.history import times
from ledger.maintenance.copy_log import lacking
from ledger.store import catalog, invites
from ledger.store.db.address import Address
from ledger.store.db.database import Database
from ledger.store.projection.rebuild import check_not_cut, whole
from ledger.text import counted, typed

LATEST, DAYS, MONTHS, ROOM = 5, 14, 24, 500 * 2**20
HOUR, _PAUSE = timedelta(hours=1), 2
_STAMP = "%Y-%m-%d-%H%M%S-%f"
DEMO = "(demo)"
"""Ends the author of the demo's events."""


class Copy(msgspec.Struct):
    path: str
    made: str
    campaigns: list[str]
    events: list[int]
    """How many each campaign has."""
    ids: list[str]


def home() -> Path | None:
    """None if copies are off."""
    if (chosen := os.environ.get("LEDGER_BACKUPS", "")).lower() == "off":
        return None
    from platformdirs import user_data_path

    return (
        Path(chosen).expanduser()
        if chosen
        else user_data_path("campaign-ledger", False) / "backups"
    )


def folder(address: Address) -> Path | None:
    """One for each file, as many are called campaign.db."""
    if address.path is None or (root := home()) is None:
        return None
    place = sha256(os.fsencode(address.path.resolve())).hexdigest()[:8]
    return root.absolute() / f"{address.path.stem[:60]}-{place}"


def _dated(place: Path | None) -> list[tuple[datetime, Path]]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in place.glob("*.db") if place else ():
            with suppress(ValueError):
                found.append((datetime.strptime(path.stem, _STAMP).replace(tzinfo=UTC), path))
    return sorted(found, reverse=True)


def every(*places: Path | None) -> Iterator[Copy]:
    """Those that can be read, newest first."""
    for made, path in sorted((one for place in places for one in _dated(place)), reverse=True):
        with suppress(StoreError), closing(Database(path)) as db:
            logs = catalog.logs(db)
            lengths = [log.length(projected=False) for log in logs]
            names, ids = [log.name for log in logs], [log.uid for log in logs]
            yield Copy(str(path), times.stamp(made), names, lengths, ids)


def _holds(newer: Path, older: Path) -> bool:
    """Whether one file has every event of another."""
    with suppress(StoreError), closing(Database(newer)) as new, closing(Database(older)) as old:
        present = {log.uid: log for log in catalog.logs(new)}
        return all(
            log.uid in present and not lacking(log, present[log.uid]) for log in catalog.logs(old)
        )
    return False


def keep(address: Address, *, if_sound: bool = False) -> str | None:
    """Makes a copy, if anything has changed since the last. It never raises: a failure is logged,
    and returned in words. With `if_sound`, a file that is damaged is no failure."""
    try:
        if address.path and (place := folder(address)):
            _keep(address, address.path, place)
    except NoCampaign:
        pass
    except (LedgerError, OSError) as error:
        if not (if_sound and isinstance(error, Damaged | BrokenLog | TableLost)):
            said = f"No copy of {address.label} was kept: {getattr(error, 'strerror', error)}."
            logging.getLogger("ledger").warning("Warning: %s", said)
            return said
    return None


def _keep(address: Address, source: Path, place: Path) -> None:
    with closing(Database(address)) as db:
        if not catalog.revision(db) or all(
            log.record(1).author.endswith(DEMO) for log in catalog.logs(db)
        ):
            return
        for _, last in _dated(place)[:1]:
            if _holds(last, source) and _holds(source, last):
                return
        place.mkdir(0o700, parents=True, exist_ok=True)
        path = place / f"{datetime.now(UTC):{_STAMP}}.db"
        with drafted(path, private_like(source)) as draft:
            db.copy_gently(draft)
            with closing(Database(draft)) as copy:
                copy.label = address.label
                _check(copy)
    _thin(place)


def _check(copy: Database) -> None:
    copy.check_pages()
    for log in catalog.logs(copy):
        # The pause lets a hit in another thread go first.
        deque(whole(log, lambda *_: time.sleep(0.001)), maxlen=0)
        check_not_cut(log)
    invites.erase(copy)


def _thin(place: Path) -> None:
    for part in place.glob(".ledger-*"):  # Left by a crash.
        if time.time() - part.stat().st_mtime > 24 * 3600:
            part.unlink(missing_ok=True)
    dated = _dated(place)
    paths = [path for _, path in dated]
    last_of_something = [old for new, old in pairwise(paths) if not _holds(new, old)]
    wanted = {*paths[:LATEST], *last_of_something}
    for form, most in (("%Y-%m-%d", DAYS), ("%Y-%m", MONTHS)):
        latest = {f"{made:{form}}": path for made, path in reversed(dated)}
        wanted.update([*latest.values()][-most:])
    # For room, the oldest go first, but never the newest, nor the fullest of what would be lost.
    sizes = {path: path.stat().st_size for path in paths}
    spared = {paths[0], max(last_of_something, key=sizes.__getitem__, default=paths[0])}
    used = sum(sizes.values())
    for path in sorted(paths, key=lambda p: (p in wanted, p in last_of_something, p)):
        if path not in spared and (path not in wanted or used > ROOM):
            path.unlink(missing_ok=True)
            used -= sizes[path]


@contextmanager
def hourly(address: Address) -> Iterator[None]:
    """Keeps copies in the background, for as long as a table or a prompt is open."""
    done = threading.Event()

    def watch(source: Path) -> None:
        seen, due = None, datetime.now(UTC)
        while not done.wait(_PAUSE):
            with suppress(OSError):
                now, changed = datetime.now(UTC), source.stat().st_mtime_ns
                if now >= due and changed != seen:
                    due = next((made + HOUR for made, _ in _dated(folder(address))), now)
                    if now >= due or due > now + HOUR:
                        seen, due = changed, now + HOUR if keep(address) else now

    if not (address.path and home()):
        yield
        return
    thread = threading.Thread(target=watch, args=[address.path], daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def advise(error: LedgerError, address: Address) -> None:
    """Adds the way back to an error that says that the file is missing or damaged."""
    if (
        isinstance(error, NoCampaign | Damaged | BrokenLog | TableLost)
        and "backup" not in error.details
    ):
        for copy in every(folder(address)):
            where = (
                "" if address.label == "campaign.db" else f" --db {typed(address.label, 'FILE')}"
            )
            error.details["backup"] = copy.path
            error.hint = (
                f"There is a copy from {times.local(copy.made)}, with"
                f" {counted(sum(copy.events), 'event')}: `ledger restore"
                f" {typed(copy.path, copy.path)}{where}` brings it back. {error.hint}"
            )
            return
