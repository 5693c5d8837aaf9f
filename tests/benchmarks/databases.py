"""The same work on PostgreSQL, over loopback, and on SQLite."""

from contextlib import ExitStack, closing
from itertools import count

from ledger.cli.run import Run
from tests.benchmarks.timing import against, medians, ms, played, row, table
from tests.support import postgres
from tests.support.cli import Ledger


def compare(folder, path, repeats):
    table("PostgreSQL against SQLite", "Work", "PostgreSQL", "SQLite", "Ratio", "Goal")
    Ledger(path)("export", str(export := folder / "databases.jsonl"))
    serial, runs = count(), {}
    with ExitStack() as stack:
        server = stack.enter_context(postgres.server(durable=True))

        def imported(remote):
            file = folder / f"databases-{next(serial)}.db"
            db = stack.enter_context(postgres.database(server)) if remote else str(file)
            runs[remote] = stack.enter_context(closing(Run(db, None, "gm")))
            return played(runs[remote], f"import '{export}'")

        def report(name, work, times, goal=None):
            theirs, ours = medians([lambda: work(True), lambda: work(False)], times)
            ratio = against(theirs / ours, goal or float("inf"))
            row(f"`{name}`", ms(theirs), ms(ours), ratio, f"≤ {goal}×" if goal else "")

        report("import", imported, min(repeats, 3), 2)
        for line in ("hit ada 0", "status"):
            report(line.split()[0], lambda remote, x=line: played(runs[remote], x), 10 * repeats)
