"""A PostgreSQL that is 20 ms away."""

import asyncio
import json
import statistics
from contextlib import ExitStack, closing

from ledger.commands.unit import UnitOfWork
from ledger.store import invites
from tests.benchmarks.phones import Table
from tests.benchmarks.timing import ms, row, table
from tests.support import postgres, relay
from tests.support.cli import Ledger

DELAY = 0.02


def report(name, costs, most):
    trips, seconds = zip(*costs, strict=True)
    worst = f"{max(trips)}" + " **missed**" * (max(trips) > most)
    middle = statistics.median_high(trips)
    row(name, str(middle), worst, f"≤ {most}", ms(statistics.median(seconds)))


async def taps(between, screens, repeats):
    tasks = [asyncio.create_task(screens.screen(token)) for token in screens.shown]
    await screens.everywhere(1)
    await screens.everywhere(await screens.tapped("hit p1 1"))
    between.delay, costs = DELAY, []
    for _ in range(repeats):
        await asyncio.sleep(0.3)
        between.trips, start = 0, asyncio.get_running_loop().time()
        await screens.everywhere(await screens.tapped("hit p1 1"))
        costs.append((between.trips, asyncio.get_running_loop().time() - start))
    for task in tasks:
        task.cancel()
    return costs


def compare(repeats):
    table("A database 20 ms away", "Work", "Round trips", "At worst", "Goal", "Time")
    with ExitStack() as stack:
        url = stack.enter_context(postgres.database(stack.enter_context(postgres.server())))
        between = stack.enter_context(relay.relayed(url))
        with relay.in_mid_fight(between.url) as campaign:
            between.delay = DELAY
            for name, (line, player, most) in relay.LINES.items():
                costs = [relay.cost(between, campaign, line, player) for _ in range(repeats)]
                report(name, costs, most)
        between.delay = 0
        with closing(UnitOfWork.open(url, None)) as unit:
            gm, kim = (invites.issue(unit.log, name, gm=name == "gm") for name in ("gm", "Kim"))
        words = ("--json", "table", "--no-browser", "--port", "0")
        server = stack.enter_context(Ledger(between.url).start(*words, stderr=None))
        stack.callback(server.kill)
        screens = Table(url, [json.loads(server.stdout.readline())["url"]], gm, [kim])
        report("From a tap to every screen", asyncio.run(taps(between, screens, repeats)), 30)
