"""Lopsided campaigns, on which four times the input may cost five times the work."""

import io
from contextlib import redirect_stdout

from ledger import Campaign
from tests.benchmarks.timing import against, medians, ms, row, table, timed
from tests.support.cli import Ledger


def house_rules(campaign, size):
    for n in range(size):
        campaign.set_rule("blood-pool", 2 + n % 90)
        campaign.hit("john", 0)


def one_event(campaign, size):
    (hit,) = campaign.hit("john", 1).events
    for n in range(size // 3):
        campaign.amend(hit, n % 12)
        campaign.undo(hit)
        campaign.redo(hit)


SHAPES = {
    "House-rule changes": (house_rules, ["log --text nothing", "check john resistance=99"]),
    "Corrections of one event": (one_event, ["verify", "import {}.jsonl --dry-run --db none.db"]),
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
                with redirect_stdout(io.StringIO()):
                    return timed(lambda: Ledger(path).run(line.format(path)))

            small, large = medians([lambda p=path: once(p) for path in paths], min(repeats, 3))
            row(title, f"`{line.split()[0]}`", ms(small), ms(large), against(large / small, 5))
