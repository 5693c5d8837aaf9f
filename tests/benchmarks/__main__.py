"""The benchmark: python -m tests.benchmarks. It prints Markdown tables of ratios."""

import argparse
import io
import platform
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path

from ledger.cli.run import Run
from ledger.cli.script import play_line
from tests.benchmarks import campaigns, rival, shapes
from tests.benchmarks.timing import (
    against,
    medians,
    ms,
    process,
    process_with_memory,
    row,
    table,
    timed,
)
from tests.support.cli import PROGRAM
from tests.support.terminal import Terminal

PARTS = ("start", "growth", "shapes", "rival", "bulk")


def command(path, line):
    return [*PROGRAM, "--db", str(path), "--author", "gm", *line.split()]


def start_up(path, repeats):
    table("One command", "Work", "Time", "Against", "Ratio", "Goal")
    bare = [sys.executable, str(Path(__file__).with_name("bare.py")), str(path)]
    commands = (bare, command(path, "status"), command(path, "hit ada 1"))
    floor, status, hit = medians([lambda c=c: process(c) for c in commands], 3 * repeats)
    for name, seconds in (("status", status), ("hit", hit)):
        ratio = against(seconds / floor, 1.3)
        row(
            f"A whole `{name}` process",
            ms(seconds),
            f"a bare command, {ms(floor)}",
            ratio,
            "≤ 1.3×",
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
    return {
        "`status`": (1.25, "", "status", ""),
        "`status --at`": (1.25, "", f"status --at {middle}", ""),
        "`why`": (1.25, "", "why ada", ""),
        "`log`": (1.25, "", "log", ""),
        "`audit`": (1.25, "", "audit", ""),
        "`hit`": (1.25, "", "hit t2 1", "undo"),
        "`round`": (1.25, "", "round", "undo"),
        "`undo`": (1.25, "hit t2 1", "undo", ""),
        "`status --known-at`": (2.5, "", f"status --known-at {middle}", ""),
        "Amending an early hit": (2.5, "", f"amend {early} 12", "undo"),
    }


def growth(paths, repeats):
    sizes = [f"{size:,} events" for size in paths]
    with ExitStack() as stack:
        runs = {p: stack.enter_context(closing(Run(str(p), None, "gm"))) for p in paths.values()}
        plans = {path: lines_for(path) for path in runs}

        def within(path, line):
            with redirect_stdout(io.StringIO()):
                return timed(lambda: _played(runs[path], line))

        def whole(path, line):
            return process(command(path, line))

        rows = {whole: [], within: []}
        for name, (goal, *_) in next(iter(plans.values())).items():
            for how, times in ((whole, repeats), (within, 5 * repeats)):

                def once(path, how=how, name=name):
                    _, before, line, after = plans[path][name]
                    within(path, before)
                    seconds = how(path, line)
                    within(path, after)
                    return seconds

                first, *rest = medians([lambda p=path: once(p) for path in runs], times)
                ratios = (against(seconds / first, goal) for seconds in rest)
                rows[how].append((name, ms(first), *ratios, f"≤ {goal}×"))
    for how, title in ((whole, "as a whole process"), (within, "as a line of `play`")):
        table(f"Growth, {title}", "Work", *sizes, "Goal")
        for cells in rows[how]:
            row(*cells)


def _played(run, line):
    assert play_line(run, line) == 0, line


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
    parser.add_argument("--sizes", nargs=3, type=int, default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=11)
    parser.add_argument("--keep", type=Path, help="a folder to keep the generated campaigns in")
    args = parser.parse_args()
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
            growth({size: campaign(size) for size in args.sizes}, args.repeats)
        if "shapes" in args.only:
            shapes.compare(folder, args.repeats)
        if "rival" in args.only:
            rival.compare(folder, args.repeats)
        if "bulk" in args.only:
            bulk({size: campaign(size) for size in args.sizes[1:]}, folder)


if __name__ == "__main__":
    main()
