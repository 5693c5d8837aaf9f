"""How much one link, or one address without a link, may ask. Real play comes nowhere near."""

import time
from asyncio import Semaphore
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from ledger.errors import Refused
from ledger.hosting.connections import Lane

BODY, UPLOAD = 64 * 1024, 500 * 10**6
BURST, EACH_SECOND = 300, 30
AT_ONCE = 40
PAGES_EACH, PAGES = 40, 1_000
PAUSE = 0.1
"""Seconds before a refusal, or a program that asks again at once would keep the server busy."""
_REMEMBERED = 2_000


class Denied(Refused):
    """A request that never reaches the campaign."""

    def __init__(self, status: int, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.status = status


class Allowance:
    def __init__(self) -> None:
        self._left, self._when, self._busy = float(BURST), time.monotonic(), 0
        self.queues = defaultdict(lambda: Semaphore(2), {Lane.RECORD: Semaphore(1)})
        """Their own requests queue here, and not in a lane ahead of everyone else's."""

    @contextmanager
    def spent(self) -> Iterator[None]:
        then, self._when = self._when, time.monotonic()
        self._left = min(BURST, self._left + (self._when - then) * EACH_SECOND)
        if self._left < 1 or self._busy >= AT_ONCE:
            raise Denied(429, "That is too many requests", "Wait a moment, and try again.")
        self._left -= 1
        self._busy += 1
        try:
            yield
        finally:
            self._busy -= 1


class Allowances(dict[str, Allowance]):
    def __missing__(self, who: str) -> Allowance:
        if len(self) >= _REMEMBERED:
            del self[next(iter(self))]
        return self.setdefault(who, Allowance())
