"""A club's evening: many tables at once, on two processes and one PostgreSQL."""

import asyncio
import json
import random
import re
import statistics
import time
from contextlib import ExitStack, closing
from pathlib import Path

from ledger import Campaign
from ledger.commands.unit import UnitOfWork
from ledger.store import invites
from tests.benchmarks.phones import Table
from tests.benchmarks.timing import ms, row, table
from tests.support import postgres
from tests.support.cli import Ledger

CAMPAIGNS, PERIOD = 100, 10
PARTY = ("Ada", "Bo", "Cy", "Di", "Ed")


def founded(url, name):
    """In mid-fight. Returns the GM's token, then the five players'."""
    with Campaign.create(url, name=name, author="gm") as campaign, campaign.batch():
        for who in PARTY:
            campaign.add(who, endurance=4, drive=3)
            campaign.seat(f"{who}'s player", who)
        for line in ("add Thug --count 4 --endurance 3 --npc", "session start", "combat start"):
            assert campaign.run(line).ok
        for _ in range(20):
            campaign.hit("ada", 0)
    with closing(UnitOfWork.open(url, name)) as unit:
        people = ["gm", *(f"{who}'s player" for who in PARTY)]
        return [invites.issue(unit.log, one, gm=one == "gm") for one in people]


async def evening(tables, hits):
    screens = []
    for one in tables:
        screens += [asyncio.create_task(one.screen(token)) for token in one.shown]
        await one.everywhere(1)

    async def play(one, first):
        began, times = time.monotonic(), []
        for n in range(hits):
            await asyncio.sleep(began + first + n * PERIOD - time.monotonic())
            start = time.perf_counter()
            await one.everywhere(await one.tapped())
            times.append(time.perf_counter() - start)
        return times

    chance = random.Random(0)
    played = await asyncio.gather(*(play(one, chance.uniform(0, PERIOD)) for one in tables))
    for task in screens:
        task.cancel()
    return [seconds for times in played for seconds in times]


def peak_memory(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def compare(repeats):
    with ExitStack() as stack:
        server = stack.enter_context(postgres.server(durable=True))
        url = stack.enter_context(postgres.database(server))
        tokens = [founded(url, f"Table {n}") for n in range(CAMPAIGNS)]
        processes = []
        for _ in range(2):
            started = Ledger(url).start(
                "--json", "table", "--no-browser", "--port", "0", stderr=None
            )
            processes.append(stack.enter_context(started))
            stack.callback(started.kill)
        urls = [json.loads(process.stdout.readline())["url"] for process in processes]
        # A table's phones are split between the processes, as a proxy would do.
        tables = [Table(url, urls, gm, players) for gm, *players in tokens]
        times = asyncio.run(evening(tables, repeats))
        memory = max(map(peak_memory, processes)) / 1024
    table(f"A club of {CAMPAIGNS} campaigns, {len(times):,} hits", "Figure", "Measured", "Goal")
    median, slow = statistics.median(times), statistics.quantiles(times, n=100)[98]
    row("A hit on all six phones, median", ms(median), "≤ 150 ms" + " **missed**" * (median > 0.15))
    row("The same, 99th percentile", ms(slow), "≤ 1,000 ms" + " **missed**" * (slow > 1))
    row(
        "Peak memory of a process", f"{memory:.0f} MB", "< 500 MB" + " **missed**" * (memory >= 500)
    )
