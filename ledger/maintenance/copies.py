"""The dated copies that the ledger keeps of a SQLite file by itself.

A copy is *superseded* when the next one has all of its events. Only those are thinned out by age,
so a file that was cut short or started afresh never pushes out the last copy of what it lost.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import pairwise, starmap
from pathlib import Path

import msgspec

from ledger.errors import BrokenLog, Damaged, LedgerError, NoCampaign, StoreError, TableLost, quoted
from ledger.files.drafts import drafted, private_like
from ledger.history import times
from ledger.maintenance.copy_log import lacking
from ledger.store import catalog, invites
from ledger.store.db.address import Address
from ledger.store.db.database import Database
from ledger.store.log import Log
from ledger.store.projection.rebuild import check_not_cut, whole
from ledger.store.story import periods
from ledger.store.story.story import Story
from ledger.text import counted, listed, typed

LATEST, DAYS, MONTHS, ROOM = 5, 14, 24, 500 * 2**20
HOUR, _PAUSE = timedelta(hours=1), 2
_STAMP = "%Y-%m-%d-%H%M%S-%f"
LOST = (NoCampaign, Damaged, BrokenLog, TableLost)
"""The errors that a copy is the answer to."""
DEMO = "(demo)"
"""Ends the author of the demo's events."""


HOURLY, SESSION_END, STOPPED = "hourly", "after a session", "on stopping"
BEFORE_MERGE, BEFORE_IMPORT, AFTER_IMPORT = "before a merge", "before an import", "after an import"
BEFORE_RESTORE, AFTER_RESTORE = "before a restore", "after a restore"
BEFORE_REMOVAL = "before a removal"
_QUICK, _LONGEST_TRY = 4 * 2**20, 300
"""A file of up to so many bytes is copied on the spot. A larger one is given so many seconds."""


class Copy(msgspec.Struct):
    path: str
    made: str
    campaigns: list[str]
    events: list[int]
    """How many each campaign has."""
    ids: list[str]
    sessions: list[str | None] = []
    """The last of each campaign, as "session 3, The docks"."""
    reason: str = ""
    """Why it was made."""

    def contents(self, only: Collection[str] | None = None) -> str:
        """In words: all its campaigns, or those with these ids."""
        each = zip(self.ids, self.campaigns, self.sessions, self.events, strict=True)
        return listed(
            [
                f"{quoted(name)} ({f'{session}; ' if session else ''}{counted(events, 'event')})"
                for id, name, session, events in each
                if only is None or id in only
            ]
        )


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
    """By the dates in their names, newest first. After the date, a name says why it was made."""
    dated = []
    with suppress(OSError):
        for path in place.glob("*.db") if place else ():
            with suppress(ValueError):
                made = datetime.strptime(path.stem.partition("_")[0], _STAMP)
                dated.append((made.replace(tzinfo=UTC), path))
    return sorted(dated, reverse=True)


def _read(made: datetime, path: Path) -> Copy | None:
    with suppress(StoreError), closing(Database(path)) as db:
        logs = catalog.logs(db)
        return Copy(
            str(path),
            times.stamp(made),
            [log.name for log in logs],
            [log.length(projected=False) for log in logs],
            [log.uid for log in logs],
            [*map(_last_session, logs)],
            path.stem.partition("_")[2].replace("-", " "),
        )
    return None


def _last_session(log: Log) -> str | None:
    with suppress(StoreError):
        story = Story(log, log.length(projected=False))
        if session := periods.latest(story, "session", story.end):
            return f"session {session.number}" + (f", {session.name}" if session.name else "")
    return None


def every(*places: Path | None) -> list[Copy]:
    """Those that can be read, newest first. A clock can be wrong, so a copy that holds all of
    another and more counts as the newer, unless the GM went back to that other by a restore."""
    now, ordered = datetime.now(UTC), list[Copy]()
    dated = sorted((dated_file for place in places for dated_file in _dated(place)), reverse=True)
    for copy in filter(
        None, starmap(_read, sorted(dated, key=lambda dated_file: dated_file[0] > now))
    ):
        index = len(ordered)
        for earlier, other in reversed([*enumerate(ordered)]):
            if other.reason == AFTER_RESTORE and other.made <= times.stamp(now):
                break
            if sum(copy.events) > sum(other.events) and _holds(Path(copy.path), Path(other.path)):
                index = earlier
        ordered.insert(index, copy)
    return ordered


def _holds(newer: Path, older: Path) -> bool:
    """Whether one file has every event of another."""
    with suppress(StoreError), closing(Database(newer)) as new, closing(Database(older)) as old:
        present = {log.uid: log for log in catalog.logs(new)}
        return all(
            log.uid in present and not lacking(log, present[log.uid]) for log in catalog.logs(old)
        )
    return False


def keep(address: Address, reason: str = HOURLY, *, if_sound: bool = False) -> str | None:
    """Makes a copy, if anything has changed since the last. It never raises: a failure is logged,
    and returned in words. With `if_sound`, a file that is damaged is no failure."""
    try:
        if address.path and (place := folder(address)):
            _keep(address, address.path, place, reason)
    except NoCampaign:
        pass
    except (LedgerError, OSError) as error:
        if not (if_sound and isinstance(error, LOST)):
            text = f"No copy of {address.label} was kept: {getattr(error, 'strerror', error)}."
            logging.getLogger("ledger").warning("Warning: %s", text)
            return text
    return None


def _keep(address: Address, source: Path, place: Path, reason: str) -> None:
    with closing(Database(address)) as db:
        if not catalog.revision(db) or all(
            log.record(1).author.endswith(DEMO) for log in catalog.logs(db)
        ):
            return
        present, older = _read(datetime.now(UTC), source), every(place)
        for copy in older[:1] if reason == AFTER_RESTORE else older:
            if present and (copy.campaigns, copy.events) == (present.campaigns, present.events):
                if _holds(Path(copy.path), source):
                    return
        place.mkdir(0o700, parents=True, exist_ok=True)
        path = place / f"{datetime.now(UTC):{_STAMP}}_{reason.replace(' ', '-')}.db"
        with drafted(path, private_like(source)) as draft:
            db.copy_gently(draft)
            with closing(Database(draft)) as made:
                made.label = address.label
                _check(made)
    if reason not in (BEFORE_RESTORE, AFTER_RESTORE):  # The GM may be choosing among the oldest.
        _thin(place, path)


def _check(copy: Database) -> None:
    copy.check_pages()
    for log in catalog.logs(copy):
        # The pause lets a hit in another thread go first.
        deque(whole(log, lambda *_: time.sleep(0.001)), maxlen=0)
        check_not_cut(log)
    invites.erase(copy)


def _thin(place: Path, newest: Path) -> None:
    for part in place.glob(".ledger-*"):  # Left by a crash.
        if time.time() - part.stat().st_mtime > 24 * 3600:
            part.unlink(missing_ok=True)
    dated = _dated(place)
    readable = [Path(copy.path) for copy in every(place)]
    paths = [*dict.fromkeys([newest, *readable, *(path for _, path in dated)])]
    last_of_something = [old for new, old in pairwise(paths) if not _holds(new, old)]
    wanted = {*paths[:LATEST], *last_of_something}
    for form, most in (("%Y-%m-%d", DAYS), ("%Y-%m", MONTHS)):
        latest = {f"{made:{form}}": path for made, path in reversed(dated)}
        wanted.update([*latest.values()][-most:])
    # For room, the oldest go first, but never the newest, nor the fullest of what would be lost.
    sizes = {path: path.stat().st_size for path in paths}
    spared = {paths[0], max(last_of_something, key=sizes.__getitem__, default=paths[0])}
    used = sum(sizes.values())
    for path in sorted(paths, key=lambda p: (p in wanted, p in last_of_something, -paths.index(p))):
        if path not in spared and (path not in wanted or used > ROOM):
            path.unlink(missing_ok=True)
            used -= sizes[path]


def _until_due(address: Address) -> timedelta:
    """How long until the hourly copy. One that is dated in the future doesn't put it off."""
    now = datetime.now(UTC)
    return next((made + HOUR - now for made, _ in _dated(folder(address)) if made <= now), -HOUR)


def keep_if_due(address: Address) -> float:
    """After a recording. Returns the seconds for which there is no need to ask again."""
    if not (address.path and (place := folder(address))):
        return HOUR.total_seconds()
    if (seconds := _until_due(address).total_seconds()) > 0:
        return seconds
    with suppress(OSError):
        if address.path.stat().st_size > _QUICK:
            _keep_apart(address.path, place)
            return _LONGEST_TRY
    keep(address)
    return _LONGEST_TRY


def _keep_apart(source: Path, place: Path) -> None:
    """In a process that nobody waits for. The hits that follow mustn't each start another."""
    begun = place / ".ledger-begun"
    if not (begun.exists() and 0 <= time.time() - begun.stat().st_mtime < _LONGEST_TRY):
        place.mkdir(0o700, parents=True, exist_ok=True)
        begun.touch()
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, str(source.absolute())]
        process = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
        threading.Thread(target=process.wait, daemon=True).start()


@contextmanager
def while_open(address: Address) -> Iterator[None]:
    """For a table, a bot or a prompt: hourly copies in the background, and one when it stops."""
    done = threading.Event()

    def watch(source: Path) -> None:
        seen, retry = None, 0.0
        while not done.wait(_PAUSE):
            with suppress(OSError):
                changed = source.stat().st_mtime_ns
                if changed != seen and time.monotonic() > retry and _until_due(address).days < 0:
                    seen, retry = changed, time.monotonic() + HOUR.seconds if keep(address) else 0

    if not (address.path and home()):
        yield
        return
    thread = threading.Thread(target=watch, args=[address.path], daemon=True)
    thread.start()
    try:
        with _exiting_on_signals():
            yield
    finally:
        done.set()
        thread.join()
        keep(address, STOPPED, if_sound=True)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """By default, being told to stop ends the program without running its `finally`s."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [s for s in signal.Signals if is_main and s.name in ("SIGTERM", "SIGHUP")]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]  # Not under nohup.
    for stop in stops:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def way_back(file: str, address: Address) -> str:
    """The command that restores a file."""
    where = "" if address.label == "campaign.db" else f" --db {typed(address.label, 'FILE')}"
    return f"`ledger restore {typed(file, file)}{where}`"


def offer(address: Address, present: Collection[str] = ()) -> tuple[Copy, str] | None:
    """The newest copy with a campaign that is not among those `present`, and a sentence on it."""
    for copy in every(folder(address)):
        if lost := {*copy.ids}.difference(present):
            return copy, (
                f"There is a copy from {times.local(copy.made)}, with {copy.contents(lost)}:"
                f" {way_back(copy.path, address)} brings it back."
            )
    return None


def advise(error: LedgerError, address: Address) -> None:
    """Adds the way back to an error that says that the file is missing or damaged."""
    if isinstance(error, LOST) and "backup" not in error.details and (offered := offer(address)):
        error.details["backup"] = offered[0].path
        error.hint = f"{offered[1]} Otherwise: {error.hint}"


if __name__ == "__main__":
    keep(Address(sys.argv[1]))
