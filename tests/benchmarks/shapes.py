"""Lopsided campaigns, on which four times the input may cost five times the work."""

import io
import shutil
from contextlib import closing, redirect_stdout

from ledger import Campaign
from ledger.maintenance.copy_log import _append, _check_shared
from ledger.store import catalog, opening
from tests.benchmarks.timing import against, medians, ms, row, table, timed
from tests.support.cli import Ledger


def house_rules(campaign, size):
    for n in range(size):
        campaign.set_rule("blood-pool", 2 + n % 90)
        campaign.hit("john", 0)


def rules_and_retired(campaign, size):
    for n in range(size):
        campaign.retire(campaign.add("Thug", endurance=3).events)
        campaign.set_rule("blood-pool", 2 + n % 90)
        campaign.round()


def one_event(campaign, size):
    (hit,) = campaign.hit("john", 1).events
    for n in range(size // 3):
        campaign.amend(hit, n % 12)
        campaign.undo(hit)
        campaign.redo(hit)


SHAPES = {
    "House-rule changes": (house_rules, ["log --text nothing", "check john resistance=99"]),
    "Those, with as many retired": (rules_and_retired, ["verify"]),
    "Corrections of one event": (one_event, ["verify", "import {}.jsonl --dry-run"]),
}


def compare(folder, repeats, sizes=(1_000, 4_000)):
    table("Lopsided campaigns", "Shape", "Work", *(f"{n:,}" for n in sizes), "Ratio (≤ 5×)")
    for title, (fill, lines) in SHAPES.items():
        paths = [folder / f"{fill.__name__}-{size}.db" for size in sizes]
        for path, size in zip(paths, sizes, strict=True):
            with Campaign.create(path) as campaign, campaign.batch():
                campaign.add("John", endurance=4)
                fill(campaign, size)
            Ledger(path)("export", f"{path}.jsonl")
        for line in lines:

            def once(path, line=line):
                into = folder / "none.db" if "import" in line else path
                with redirect_stdout(io.StringIO()):
                    return timed(lambda: Ledger(into).run(line.format(path)))

            small, large = medians([lambda p=path: once(p) for path in paths], min(repeats, 3))
            row(title, f"`{line.split()[0]}`", ms(small), ms(large), against(large / small, 5))


def catching_up(folder, campaign, repeats, sizes=(3_000, 300_000)):
    """The file's records are read and held against their hashes first, outside the time."""
    table("Importing ten more events", *(f"{n:,} events" for n in sizes), "Goal")
    works = []
    for size in sizes:
        ahead = shutil.copy(path := campaign(size), folder / "ahead.db")
        with Campaign.open(ahead, author="gm") as other:
            more = [other.hit("ada", 0).events[0] for _ in range(10)]
            shared, *new = other._unit.log.onward(more[0] - 1, more[-1])

        def once(path=path, shared=shared, new=new):
            with closing(opening.connect(path)) as db:
                log = catalog.find(db, None)
                with db.transaction(log.id, keep=False):
                    return timed(
                        lambda: (_check_shared(log, iter([shared])), _append(log, iter(new)))
                    )

        works.append(once)
    small, large = medians(works, 3 * repeats)
    row(ms(small), against(large / small, 1.5), "≤ 1.5×")
