"""How long a hit takes to reach a table of phones, over loopback.

A phone here does on the wire what a real one does: it holds the stream open with its own link, and
checks its receipt after each push that does more than add to the story. It draws nothing.
"""

import asyncio
import json
import os
import random
import statistics
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle
from subprocess import PIPE, Popen
from urllib.parse import urlsplit

from tests.benchmarks import campaigns, releases
from tests.benchmarks.timing import against, ms, row, table
from tests.support.cli import Ledger

FEW, MANY = 3_000, 30_000
PATIENCE = 120
_OTHER = """
import ledger, sys
with ledger.Campaign.open(sys.argv[1], author="gm") as campaign:
    for _ in sys.stdin:
        print(campaign.hit("ada", 0).events[-1])
"""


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
                if receipt not in (None, push.get("follows")) and token != self.gm:
                    await self.ask(f"/api/since?receipt={receipt}", token)
                receipt = push["receipt"]

    async def everywhere(self, number):
        async with asyncio.timeout(PATIENCE), self.moved:
            await self.moved.wait_for(lambda: min(self.shown.values()) >= number)

    async def tapped(self, line="hit ada 0"):
        sent = {"line": line, "key": str(time.time())}
        return json.loads(await self.ask("/api/run", self.gm, sent))["events"][-1]

    async def hit(self, record=None):
        """Seconds from the start of recording until the last screen has it."""
        await asyncio.sleep(random.uniform(0.3, 0.4))  # Not in step with a server that polls.
        start = time.perf_counter()
        await self.everywhere(await (asyncio.to_thread(record) if record else self.tapped()))
        return time.perf_counter() - start

    async def total_again_and_again(self):
        while True:
            await self.ask("/stats", self.tokens[0])
            await asyncio.sleep(0.05)


@contextmanager
def served(path, size, release=None):
    """With a second process, that records by Python."""
    tokens = releases.python(release, "campaigns.py", "seated", path, size).split()
    words = ("--author", "gm", "--json", "table", "--no-browser", "--port", "0")
    options = releases.options(release)
    with (
        Ledger(path).start(*words, stderr=None, **options) as server,
        Popen([sys.executable, "-uc", _OTHER, path], stdin=PIPE, stdout=PIPE, **options) as other,
    ):

        def record():
            os.write(other.stdin.fileno(), b"\n")
            return int(other.stdout.readline())

        try:
            said = json.loads(server.stdout.readline())
            yield Table(path, [said["url"]], said["token"], tokens), record
        finally:
            server.kill()


async def measure(served, hits):
    tables = [table for table, _ in served]
    tasks = [asyncio.create_task(one.screen(token)) for one in tables for token in one.shown]
    for one in tables:
        await one.everywhere(1)
    # By turns, so that a slow spell of the machine falls on all of them alike.
    tapped = [[await one.hit() for one in tables] for _ in range(hits)]
    outside = [[await one.hit(record) for one, record in served[:2]] for _ in range(hits)]
    tasks.append(asyncio.create_task(tables[0].total_again_and_again()))
    busy = [await tables[0].hit() for _ in range(hits)]
    for task in tasks:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
    return [*zip(*tapped, strict=True), *zip(*outside, strict=True), busy]


def compare(folder, kept, repeats):
    cases = ((FEW, None), (FEW, releases.installed(kept)), (MANY, None))
    with ExitStack() as stack:
        every = [
            stack.enter_context(served(folder / f"phones-{n}.db", *case))
            for n, case in enumerate(cases)
        ]
        few, then, many, outside, outside_then, busy = asyncio.run(measure(every, 3 * repeats))
    title = f"A hit, on all of {campaigns.PHONES} phones"
    table(title, "Case", "Median", "Worst", "Against", "Ratio", "Goal")
    for case, times, other, base, goal in (
        (f"{FEW:,} events", few, "2.0", then, 0.7),
        ("Recorded by another process", outside, "2.0", outside_then, 0.7),
        ("While a phone totals the whole campaign", busy, "the first", few, 1.5),
        (f"{MANY:,} events", many, "the first", few, 1.5),
    ):
        middle, base = statistics.median(times), statistics.median(base)
        ratio = against(middle / base, goal)
        row(case, ms(middle), ms(max(times)), f"{other}, {ms(base)}", ratio, f"≤ {goal}×")
