"""Measuring two things side by side, and printing their ratio."""

import io
import statistics
import subprocess
import sys
import time
from contextlib import redirect_stdout

from ledger.cli.script import play_line

# A child inherits its parent's peak memory, so a small launcher stands between.
_LAUNCHER = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def played(run, line):
    """The seconds that a line of `play` takes."""
    with redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        assert play_line(run, line) == 0, line
        return time.perf_counter() - start


def medians(works, repeats, *, warm=True):
    """Takes turns, so that a slow spell of the machine falls on all of them alike.
    Each work returns the seconds that it took."""
    rounds = [[work() for work in works] for _ in range(repeats + warm)][warm:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def process(command):
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def process_with_memory(command):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command]))
    return time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def table(title, *columns):
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def against(ratio, goal, *, least=False):
    met = ratio >= goal if least else ratio <= goal
    return f"{ratio:.{3 if goal < 0.1 else 2}f}×" + ("" if met else " **missed**")
