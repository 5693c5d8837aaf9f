"""Following the log: each change is rendered once for each audience, and pushed to its pages."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

from ledger.errors import LedgerError
from ledger.web import rate_limits
from ledger.web.connections import Connections, Lane, Pulse
from ledger.web.table_state import TableState, table_state
from ledger.web.viewer import Viewer, Viewing, viewed

T = TypeVar("T")

_POLL = 0.1
"""Seconds between looks for what other processes have recorded."""
_KEPT = 64


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


class Feed:
    def __init__(self, connections: Connections) -> None:
        self.connections, self.pulse = connections, Pulse("", "", {})
        self._reachable = True
        self._changed, self._hurried = asyncio.Event(), asyncio.Event()
        self._made: dict[Hashable, asyncio.Task[Any]] = {}
        self._open = Counter[str]()
        self._watcher: asyncio.Task[None] | None = None

    async def look(self) -> Pulse:
        try:
            pulse = await self.connections.look()
        except LedgerError:
            self._publish(self.pulse, reachable=False)
            raise
        self._publish(pulse, reachable=True)
        return pulse

    def _publish(self, pulse: Pulse, *, reachable: bool) -> None:
        if (pulse, reachable) != (self.pulse, self._reachable):
            self.pulse, self._reachable, self._made = pulse, reachable, {}
            self._changed.set()
            self._changed = asyncio.Event()

    async def _watch(self) -> None:
        while self._open.total():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurried.wait(), _POLL)
            self._hurried.clear()
            with suppress(LedgerError):
                await self.look()

    def hurry(self) -> None:
        """Something was stored, so don't wait for the next look."""
        self._hurried.set()

    async def once(
        self, what: Hashable, viewer: Viewer, lane: Lane, make: Callable[[Viewing], T]
    ) -> T:
        """Whoever asks first has it made, and the rest of their audience share it."""
        if viewer.player:
            anyone = viewer._replace(shared=True)
            common = await self._once("table_state", anyone, Lane.PUSH, table_state)
            viewer = viewer if viewer.player.casefold() in common.summoners else anyone
        return await self._once(what, viewer, lane, make)

    async def _once(
        self, what: Hashable, viewer: Viewer, lane: Lane, make: Callable[[Viewing], T]
    ) -> T:
        key, made = (what, viewer.audience), self._made
        if key not in made:
            if len(made) >= _KEPT:
                del made[next(iter(made))]
            work = self.connections.work(lane, partial(viewed, viewer, make))
            made[key] = asyncio.create_task(work)
        try:
            found: T = await asyncio.shield(made[key])
        except Exception:
            made.pop(key, None)
            raise
        return found

    async def table_state(self, viewer: Viewer) -> TableState:
        return await self.once("table_state", viewer, Lane.PUSH, table_state)

    def era(self, viewer: Viewer) -> str:
        """When this changes, nothing that an open page shows may stay."""
        return _digest((self.pulse.campaign, viewer))

    @property
    def stamp(self) -> str:
        """When this changes, an open page is out of date."""
        return _digest(self.pulse)

    def check_room(self, viewer: Viewer) -> None:
        mine = viewer.link and self._open[viewer.link] >= rate_limits.PAGES_EACH
        if mine or self._open.total() >= rate_limits.PAGES:
            raise rate_limits.Denied(429, "Too many pages are open", "Close some of them.")

    async def stream(self, viewer: Viewer, *, whole: bool) -> AsyncIterator[dict[str, str]]:
        """Each message is the present in full, so a slow phone skips some and loses nothing."""
        self._open[viewer.link] += 1
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            while self._reachable and (not viewer.link or viewer.link in self.pulse.invites):
                changed = self._changed
                said = {"era": self.era(viewer), "stamp": self.stamp, "receipt": self.pulse.receipt}
                if self.pulse.receipt:
                    said["html"] = (await self.table_state(viewer)).parts(viewer, whole=whole)
                if not viewer.link or viewer.link in self.pulse.invites:
                    yield {"data": json.dumps(said)}
                await changed.wait()
        except LedgerError:
            pass  # The page says that it is out of touch, and tries again.
        finally:
            self._open[viewer.link] -= 1
