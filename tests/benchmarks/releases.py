"""Today's code against release 2.0, on the same logs and with the same libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.timing import against, medians, ms, row, table

EARLIER = "3e869e1"
HERE = Path(__file__).parent
# The log, by its generator and its length as a share of `events`; the line.
WORK = (
    ("generate", 1, "verify"),
    ("generate", 1, "rebuild"),
    ("generate", 1, "import {}"),
    ("generate", 0.1, "audit --all"),
    ("skirmishes", 0.1, "combats"),
    ("corrected", 1, "verify"),
    ("late", 1, "verify"),
)
SLOW = ("corrected", "late")


def options(release):
    """For a process. `release` is the folder that one is installed in, or None for today's."""
    return {"env": os.environ | ({"PYTHONPATH": str(release)} if release else {}), "cwd": HERE}


def python(release, script, *args):
    command = [sys.executable, HERE / script, *map(str, args)]
    return subprocess.check_output(command, text=True, **options(release))


def installed(kept):
    if not (folder := kept / EARLIER).exists():
        source = f"git+{HERE.parents[1].as_uri()}@{EARLIER}"
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder]
        subprocess.run([*pip, source], check=True)
    return folder


def _written(earlier, kept, shape, size):
    """A database that 2.0 wrote, and its export."""
    db = kept / f"2.0-{shape}-{size}.db"
    if not (export := db.with_suffix(".jsonl")).exists():
        db.unlink(missing_ok=True)
        python(earlier, "campaigns.py", shape, db, size)
        python(earlier, "worker.py", db, f"export '{export}'")
    return db, export


def compare(folder, kept, repeats, events):
    earlier = installed(kept)
    table("Against release 2.0", "Work", "Log", "Now", "2.0", "Speed", "Goal")
    for shape, share, line in WORK:
        db, export = _written(earlier, kept, shape, size := int(events * share))
        if not (upgraded := folder / f"now-{db.name}").exists():
            python(None, "worker.py", shutil.copy(db, upgraded), "receipt")

        def once(release, source, line=line, export=export):
            (path := folder / "work.db").unlink(missing_ok=True)
            if "import" not in line:
                shutil.copy(source, path)
            return float(python(release, "worker.py", path, line.format(f"'{export}'")))

        works = [lambda d=upgraded: once(None, d), lambda d=db: once(earlier, d)]
        now, then = medians(works, min(repeats, 3) if shape in SLOW else repeats, warm=False)
        log = f"{size:,}, {'ordinary' if shape == 'generate' else shape}"
        speed = against(then / now, 1, least=True)
        row(f"`{line.removesuffix(' {}')}`", log, ms(now), ms(then), speed, "≥ 1×")
