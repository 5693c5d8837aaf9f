"""Today's code against release 1.0, on the same logs and with the same libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.timing import against, medians, ms, row, table

FIRST = "f830a2b"
HERE = Path(__file__).parent
# The log, by its generator and its length as a share of `events`; the line; the goal.
WORK = (
    ("generate", 1, "verify", 2),
    ("generate", 1, "rebuild", 2),
    ("generate", 1, "import {}", 2),
    ("generate", 0.1, "audit --all", 4),
    ("skirmishes", 0.1, "combats", 4),
    ("corrected", 1, "verify", 3),
    ("late", 1, "verify", 3),
)
SLOW = ("corrected", "late")
"""Release 1.0 takes half a minute over these."""


def _python(release, script, *args):
    """`release` is the folder that one is installed in, or None for today's."""
    env = os.environ | ({"PYTHONPATH": str(release)} if release else {})
    command = [sys.executable, HERE / script, *map(str, args)]
    return subprocess.check_output(command, env=env, cwd=HERE)


def _first_release(kept):
    if not (folder := kept / FIRST).exists():
        source = f"git+{HERE.parents[1].as_uri()}@{FIRST}"
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder]
        subprocess.run([*pip, source], check=True)
    return folder


def _written(first, kept, shape, size):
    """A database that 1.0 wrote, and its export."""
    db = kept / f"1.0-{shape}-{size}.db"
    if not (export := db.with_suffix(".jsonl")).exists():
        db.unlink(missing_ok=True)
        _python(first, "campaigns.py", shape, db, size)
        _python(first, "worker.py", db, f"export '{export}'")
    return db, export


def compare(folder, kept, repeats, events):
    first = _first_release(kept)
    table("Against release 1.0", "Work", "Log", "Now", "1.0", "Speed", "Goal")
    for shape, share, line, goal in WORK:
        db, export = _written(first, kept, shape, size := int(events * share))
        if not (upgraded := folder / f"now-{db.name}").exists():
            _python(None, "worker.py", shutil.copy(db, upgraded), "receipt")

        def once(release, source, line=line, export=export):
            (path := folder / "work.db").unlink(missing_ok=True)
            if "import" not in line:
                shutil.copy(source, path)
            return float(_python(release, "worker.py", path, line.format(f"'{export}'")))

        works = [lambda d=upgraded: once(None, d), lambda d=db: once(first, d)]
        now, then = medians(works, min(repeats, 3) if shape in SLOW else repeats, warm=False)
        log = f"{size:,}, {'ordinary' if shape == 'generate' else shape}"
        speed = against(then / now, goal, least=True)
        row(f"`{line.removesuffix(' {}')}`", log, ms(now), ms(then), speed, f"≥ {goal}×")
