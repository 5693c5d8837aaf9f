"""The benchmark: python -m tests.benchmarks. It prints Markdown tables of ratios."""

import argparse
import platform
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from ledger.cli.run import Run
from tests.benchmarks import (
    campaigns,
    club,
    databases,
    distance,
    pages,
    phones,
    releases,
    rival,
    shapes,
)
from tests.benchmarks.timing import (
    against,
    medians,
    ms,
    played,
    process,
    process_with_memory,
    row,
    table,
)
from tests.support.cli import PROGRAM, compiled
from tests.support.terminal import Terminal

PARTS = (
    "start",
    "growth",
    "processes",
    "releases",
    "rival",
    "postgres",
    "distance",
    "shapes",
    "phones",
    "club",
    "pages",
    "bulk",
)


def command(path, line):
    return [*PROGRAM, "--db", str(path), *line.split()]


def start_up(path, repeats):
    table("One command", "Work", "Time", "Against", "Ratio", "Goal")
    bare = [sys.executable, str(Path(__file__).with_name("bare.py")), str(path)]
    commands = (bare, command(path, "status"), command(path, "hit ada 1"))
    floor, status, hit = medians([lambda c=c: process(c) for c in commands], 3 * repeats)
    for name, seconds in (("status", status), ("hit", hit)):
        ratio = against(seconds / floor, 1.1)
        row(
            f"A whole `{name}` process",
            ms(seconds),
            f"a bare command, {ms(floor)}",
            ratio,
            "≤ 1.1×",
        )
    times = []
    with Terminal("--db", str(path), "play") as terminal:
        for _ in range(500):
            terminal.type("hit t2 1")
            terminal.until(lambda: terminal.line == "> hit t2 1")
            while terminal.read(0.01):
                pass
            start, answer = time.perf_counter(), ""
            terminal.type("\r")
            while "takes" not in answer:
                answer += terminal.child.read_nonblocking(65_536, 60)
            times.append(time.perf_counter() - start)
            terminal.feed(answer)
            terminal.until(lambda: terminal.line == ">")
    slow = statistics.quantiles(times, n=100)[98]
    ratio = against(slow / hit, 0.05)
    row("A hit at the prompt, 99th percentile", ms(slow), f"one-shot, {ms(hit)}", ratio, "≤ 0.05×")


def lines_for(path):
    """Each with its goal, what must come before it, and what puts things back after it."""
    with closing(sqlite3.connect(path)) as db:
        (length,) = db.execute("SELECT max(number) FROM events").fetchone()
        (early,) = db.execute(
            "SELECT number FROM steps WHERE kind = 'hit' AND character_id = 2"
            " AND status = 'counts' AND known_until > ? ORDER BY position LIMIT 1",
            [length],
        ).fetchone()
        (middle,) = db.execute(
            "SELECT number FROM events WHERE kind = 'combat-start' AND number > ? LIMIT 1",
            [length // 2],
        ).fetchone()
        last, _, earlier = db.execute(
            "SELECT number FROM events WHERE kind = 'hit' AND placed_before IS NULL"
            " ORDER BY number DESC LIMIT 3"
        )
    return {
        "`status`": (1.15, "", "status", ""),
        "`status --at`": (1.25, "", f"status --at {middle}", ""),
        "`why`": (1.25, "", "why ada", ""),
        "`log`": (1.15, "", "log", ""),
        "`audit`": (1.25, "", "audit", ""),
        "`hit`": (1.25, "", "hit t2 1", "undo"),
        "`round`": (1.15, "", "round", "undo"),
        "`undo`": (1.25, "hit t2 1", "undo", ""),
        "`status --known-at`": (2.5, "", f"status --known-at {middle}", ""),
        "Amending an early hit": (2.5, "", f"amend {early} 12", "undo"),
        "`move` near the end": (1.5, "", f"move {last[0]} --before {earlier[0]}", "undo"),
    }


def growth(paths, repeats, *, whole):
    title = "as a whole process" if whole else "as a line of `play`"
    table(f"Growth, {title}", "Work", *(f"{size:,} events" for size in paths), "Goal")
    with ExitStack() as stack:
        runs = {p: stack.enter_context(closing(Run(str(p), None))) for p in paths.values()}
        plans = {path: lines_for(path) for path in runs}
        for name, (goal, *_) in next(iter(plans.values())).items():

            def once(path, name=name):
                _, before, line, after = plans[path][name]
                played(runs[path], before)
                seconds = process(command(path, line)) if whole else played(runs[path], line)
                played(runs[path], after)
                return seconds

            first, *rest = medians([lambda p=path: once(p) for path in runs], repeats)
            row(name, ms(first), *(against(one / first, goal) for one in rest), f"≤ {goal}×")


def bulk(paths, folder):
    sizes = (f"{size:,} events" for size in paths)
    table("Whole-log work", "Work", *sizes, "Ratio (≤ 12×)", "Peak memory (< 250 MB)")
    for name in ("export", "import", "verify", "rebuild"):
        found = []
        for size, path in paths.items():
            file = f" {folder}/{size}.jsonl" if name in ("export", "import") else ""
            db = folder / f"{size}-imported.db" if name == "import" else path
            found.append(process_with_memory(command(db, name + file)))
        (small, _), (large, peak) = found
        memory = f"{peak:.0f} MB" + " **missed**" * (peak >= 250)
        row(f"`{name}`", f"{small:.1f} s", f"{large:.1f} s", against(large / small, 12), memory)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=11)
    parser.add_argument("--events", type=int, default=30_000, help="against 2.0, and on PostgreSQL")
    parser.add_argument("--keep", type=Path, help="a folder to keep the generated campaigns in")
    args = parser.parse_args()
    compiled()
    print(
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {platform.system()}"
    )
    with tempfile.TemporaryDirectory(prefix="ledger-benchmark-") as name:
        folder = Path(name)

        def campaign(size):
            kept = (args.keep or folder) / f"generated-{size}.db"
            if not kept.exists():
                campaigns.generate(kept, size)
            return Path(shutil.copy(kept, folder / f"{size}.db"))

        if "start" in args.only:
            start_up(campaign(args.sizes[0]), args.repeats)
        if "growth" in args.only:
            growth({size: campaign(size) for size in args.sizes}, 5 * args.repeats, whole=False)
        if "processes" in args.only:
            growth({size: campaign(size) for size in args.sizes}, args.repeats, whole=True)
        if "releases" in args.only:
            releases.compare(folder, (args.keep or folder).resolve(), args.repeats, args.events)
        if "postgres" in args.only:
            databases.compare(folder, campaign(args.events), args.repeats)
        if "distance" in args.only:
            distance.compare(args.repeats)
        if "phones" in args.only:
            phones.compare(folder, (args.keep or folder).resolve(), args.repeats)
        if "club" in args.only:
            club.compare(args.repeats)
        if "pages" in args.only:
            pages.compare([*map(campaign, pages.SIZES)], args.repeats)
        if "shapes" in args.only:
            shapes.compare(folder, args.repeats)
            shapes.catching_up(folder, campaign, args.repeats)
        if "rival" in args.only:
            rival.compare(folder, args.repeats)
        if "bulk" in args.only:
            bulk({size: campaign(size) for size in args.sizes[1:]}, folder)


if __name__ == "__main__":
    main()
