"""A feed for each campaign that is in use, and the one watcher that keeps them all up to date."""

import asyncio
import time
from contextlib import suppress

from ledger.errors import LedgerError
from ledger.hosting.connections import Connections, Lane
from ledger.hosting.viewer import Viewer
from ledger.store import watching
from ledger.web import rate_limits
from ledger.web.feed import Feed

_POLL, _POLL_WHILE_LISTENING = 0.05, 5
"""Seconds between looks for what other processes have recorded."""
_SILENCE = 8
"""Seconds without an answer, after which the pages are told that the database is out of reach."""
_IDLE = 300
"""Seconds after which a campaign with no open page is forgotten."""


class Feeds:
    def __init__(self, connections: Connections) -> None:
        self.connections = connections
        self._feeds: dict[str, Feed] = {}
        self._woken = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    def __getitem__(self, uid: str) -> Feed:
        if uid not in self._feeds:
            long_ago = time.monotonic() - _IDLE
            self._feeds = {k: f for k, f in self._feeds.items() if f.open or f.used > long_ago}
            self._feeds[uid] = Feed(self.connections, uid)
        (feed := self._feeds[uid]).used = time.monotonic()
        return feed

    def watch(self, feed: Feed, viewer: Viewer) -> None:
        """For a page that is about to open."""
        mine = viewer.link and feed.open[viewer.link] >= rate_limits.PAGES_EACH
        if mine or sum(other.open.total() for other in self._feeds.values()) >= rate_limits.PAGES:
            raise rate_limits.Denied(429, "Too many pages are open", "Close some of them.")
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        loop = asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(self._woken.set)

        listener, last_open = watching.Listener(self.connections.address, wake), time.monotonic()
        try:
            while time.monotonic() - last_open < 2 * _POLL_WHILE_LISTENING:
                with suppress(TimeoutError):
                    pause = _POLL_WHILE_LISTENING if listener.listening else _POLL
                    await asyncio.wait_for(self._woken.wait(), pause)
                self._woken.clear()
                if watched := [feed for feed in self._feeds.values() if feed.open]:
                    last_open = time.monotonic()
                    await self._look(watched)
        finally:
            listener.stop()

    async def _look(self, watched: list[Feed]) -> None:
        marks, connections = {}, self.connections
        asked = asyncio.create_task(connections.run(Lane.WATCH, lambda on: watching.marks(on.db)))
        if not (await asyncio.wait([asked], timeout=_SILENCE))[0]:
            for feed in watched:
                feed.lose_touch()
        with suppress(LedgerError):
            marks = await asked
        for feed in watched:
            if marks.get(feed.pulse.campaign) != feed.pulse.mark:
                with suppress(LedgerError):
                    await feed.look()
