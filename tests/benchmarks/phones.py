"""How long a hit takes to reach a table of phones, over loopback.

A phone here does on the wire what a real one does: it holds the stream open with its own link, and
checks its receipt after each push that does more than add to the story. It draws nothing.
"""

import asyncio
import json
import random
import statistics
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle
from urllib.parse import urlsplit

from ledger import Campaign
from ledger.commands.unit import UnitOfWork
from ledger.store import invites
from tests.benchmarks import campaigns
from tests.benchmarks.timing import against, ms, row, table
from tests.support.cli import Ledger

PHONES = 30
SIZES = (3_000, 30_000)
PATIENCE = 120


class Table:
    def __init__(self, path, urls, gm, tokens):
        self.path, self.gm, self.tokens = path, gm, tokens
        ports = [urlsplit(url).port for url in random.sample(urls, len(urls))]
        self.ports = dict(zip([gm, *tokens], cycle(ports)))
        self.shown = dict.fromkeys([gm, *tokens], 0)
        """The latest event on each screen."""
        self.moved = asyncio.Condition()

    async def request(self, path, token, body=None):
        """HTTP/1.0, so that the body comes as it is."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.ports[token], limit=2**24)
        body = json.dumps(body) if body else ""
        writer.write(
            f"{'POST' if body else 'GET'} {path} HTTP/1.0\r\nHost: localhost\r\n"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        assert b" 200 " in await reader.readuntil(b"\r\n\r\n")
        return reader, writer

    async def ask(self, *request):
        reader, writer = await self.request(*request)
        with closing(writer):
            return await reader.read()

    async def screen(self, token):
        reader, writer = await self.request("/events?table", token)
        receipt = None
        with closing(writer):
            async for line in reader:
                if not line.startswith(b"data: {"):
                    continue
                push = json.loads(line[6:])
                self.shown[token] = int(push["receipt"].split("-")[1])
                async with self.moved:
                    self.moved.notify_all()
                if receipt not in (None, push["follows"]) and token != self.gm:
                    await self.ask(f"/api/since?receipt={receipt}", token)
                receipt = push["receipt"]

    async def everywhere(self, number):
        async with asyncio.timeout(PATIENCE), self.moved:
            await self.moved.wait_for(lambda: min(self.shown.values()) >= number)

    async def tapped(self):
        sent = {"line": "hit ada 0", "key": str(time.time())}
        return json.loads(await self.ask("/api/run", self.gm, sent))["events"][-1]

    async def hit(self, record=None):
        """Seconds from the start of recording until the last screen has it."""
        await asyncio.sleep(0.3)
        start = time.perf_counter()
        await self.everywhere(await (asyncio.to_thread(record) if record else self.tapped()))
        return time.perf_counter() - start

    async def total_again_and_again(self):
        while True:
            await self.ask("/stats", self.tokens[0])
            await asyncio.sleep(0.05)


@contextmanager
def served(folder, size):
    campaigns.generate(path := folder / f"phones-{size}.db", size)
    names = [f"Player {n}" for n in range(PHONES)]
    with Campaign.open(path, author="gm") as campaign, campaign.batch():
        for n, name in enumerate(names):
            campaign.seat(name, campaigns.PARTY[n % len(campaigns.PARTY)])
    with closing(UnitOfWork.open(path, None)) as unit:
        tokens = [invites.issue(unit.log, name, gm=False) for name in names]
    options = ("--author", "gm", "--json", "table", "--no-browser", "--port", "0")
    with Ledger(path).start(*options, stderr=None) as process:
        try:
            said = json.loads(process.stdout.readline())
            yield Table(path, [said["url"]], said["token"], tokens)
        finally:
            process.kill()


async def measure(tables, hits):
    tasks = [asyncio.create_task(one.screen(token)) for one in tables for token in one.shown]
    for one in tables:
        await one.everywhere(1)
    # By turns, so that a slow spell of the machine falls on both sizes alike.
    turns = [[await one.hit() for one in tables] for _ in range(hits)]
    small, large = zip(*turns, strict=True)
    first = tables[0]
    with Campaign.open(first.path, author="gm") as other:
        outside = [await first.hit(lambda: other.hit("ada", 0).events[-1]) for _ in range(hits)]
    tasks.append(asyncio.create_task(first.total_again_and_again()))
    busy = [await first.hit() for _ in range(hits)]
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    return small, large, outside, busy


def compare(folder, repeats):
    with ExitStack() as stack:
        tables = [stack.enter_context(served(folder, size)) for size in SIZES]
        small, large, outside, busy = asyncio.run(measure(tables, 3 * repeats))
    table(f"A hit, on all of {PHONES} phones", "Case", "Median", "Worst", "Goal")
    few, many = (f"{size:,} events" for size in SIZES)
    for case, times in (
        (few, small),
        (f"{few}, recorded by another process", outside),
        (f"{few}, while a phone totals the whole campaign", busy),
    ):
        middle, worst = statistics.median(times), max(times)
        row(
            case,
            ms(middle),
            ms(worst),
            "≤ 300 and 1,000 ms" + " **missed**" * (middle > 0.3 or worst > 1),
        )
    ratio = against(statistics.median(large) / statistics.median(small), 1.5)
    row(many, ms(statistics.median(large)), ms(max(large)), f"≤ 1.5× the first: {ratio}")
