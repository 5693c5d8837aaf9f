"""Following the log: each change is rendered once for each audience, and pushed to its pages."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Hashable
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar

from ledger.commands.unit import UnitOfWork
from ledger.errors import LedgerError
from ledger.hosting.connections import Connections, Lane
from ledger.hosting.viewer import Viewer, Viewing, viewed
from ledger.store import watching
from ledger.store.watching import Pulse
from ledger.web.table_state import TableState, table_state

T = TypeVar("T")

_KEPT = 64


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


class Feed:
    def __init__(self, connections: Connections, uid: str) -> None:
        """With no `uid` it is the lobby's, which never changes."""
        self.connections, self.pulse = connections, Pulse(uid)
        self.open, self.used = Counter[str](), 0.0
        """The open pages of each link, and when it was last asked for."""
        self._reachable = True
        self._changed, self._looking = asyncio.Event(), asyncio.Lock()
        self._made: dict[Hashable, asyncio.Task[Any]] = {}

    async def look(self) -> Pulse:
        async with self._looking:
            try:
                pulse = await self.work(Lane.WATCH, lambda on: watching.pulse(on.log, self.pulse))
            except LedgerError:
                self.lose_touch()
                raise
            self._publish(pulse, reachable=True)
        return pulse

    def lose_touch(self) -> None:
        """Ends the streams, so that each page says that it is out of touch."""
        self._publish(self.pulse, reachable=False)

    async def work(self, lane: Lane, work: Callable[[UnitOfWork], T]) -> T:
        return await self.connections.work(self.pulse.campaign, lane, work)

    def _publish(self, pulse: Pulse, *, reachable: bool) -> None:
        if pulse is not self.pulse or reachable != self._reachable:
            self.pulse, self._reachable, self._made = pulse, reachable, {}
            self._changed.set()
            self._changed = asyncio.Event()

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
        key, made = (what, viewer.peers), self._made
        if key not in made:
            if len(made) >= _KEPT:
                del made[next(iter(made))]
            work = self.work(lane, partial(viewed, viewer, make))
            made[key] = asyncio.create_task(work)
        try:
            result: T = await asyncio.shield(made[key])
        except Exception:
            made.pop(key, None)
            raise
        return result

    async def table_state(self, viewer: Viewer) -> TableState:
        return await self.once("table_state", viewer, Lane.PUSH, table_state)

    def era(self, viewer: Viewer) -> str:
        """When this changes, nothing that an open page shows may stay."""
        return _digest((self.pulse.campaign, viewer.gm, viewer.name))

    @property
    def stamp(self) -> str:
        """When this changes, an open page is out of date."""
        return _digest(self.pulse.mark)

    def _welcomes(self, viewer: Viewer) -> bool:
        """Someone who has been renamed must come in again, as that."""
        invite = self.pulse.invites.get(viewer.link)
        return not viewer.link or (invite is not None and (invite.player or None) == viewer.name)

    async def stream(self, viewer: Viewer, *, whole: bool) -> AsyncIterator[dict[str, str]]:
        """Each message is the present in full, so a slow phone skips some and loses nothing."""
        self.open[viewer.link] += 1
        try:
            while self._reachable and self._welcomes(viewer):
                changed, pulse = self._changed, self.pulse
                push = {"era": self.era(viewer), "stamp": self.stamp}
                push |= {"receipt": pulse.receipt, "follows": pulse.follows}
                push["html"] = (await self.table_state(viewer)).parts(viewer, whole=whole)
                if self._welcomes(viewer):
                    yield push
                await changed.wait()
                if not viewer.gm:  # The GM's view goes first, or sending to phones would slow it.
                    await asyncio.sleep(0)
        except LedgerError:
            pass  # The page says that it is out of touch, and tries again.
        finally:
            self.open -= Counter([viewer.link])
