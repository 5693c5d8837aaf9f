"""`python -m tests.promises.pin` plays this format's scripts, and pins what they wrote."""

import gzip
import io
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from ledger.maintenance.jsonl import VERSION
from tests.promises import surface
from tests.promises.surface import PROMISES
from tests.support import manual, postgres
from tests.support.cli import ROOT, Ledger

POINTS = ["", "--at 10", "--at combat:1:2", "--at combat:1", "--known-at session:1"]
POINTS += ["--at combat:2:1", "--at 14 --known-at 30"]


def pin(script):
    """Works in the current folder."""
    shutil.copy(PROMISES / "rows.csv", ".")
    ledger = Ledger()
    ledger.play(script.read_text("utf-8"), "export log.jsonl")
    log = Path("log.jsonl").read_bytes()
    answers = {
        "receipt": ledger("receipt").strip(),
        "hashes": [json.loads(line)["hash"] for line in log.splitlines()[1:]],
        "status": {point: ledger.json(f"status --all {point}") for point in POINTS},
    }
    with postgres.server() as server, postgres.database(server) as url:
        Ledger(url).play("import log.jsonl", "backup backup.db")
        dump = subprocess.check_output(["pg_dump", "--no-owner", "--no-acl", "--inserts", url])
    # Without pg_dump's comments, and the commands that only psql knows.
    dump = re.sub(rb"(?m)^(\\(un)?restrict .*|--( .*)?|)\n", b"", dump)
    for suffix, data in {
        ".db": Path("campaign.db").read_bytes(),
        ".jsonl": log,
        ".json": json.dumps(answers, ensure_ascii=False, indent=0).encode() + b"\n",
        ".backup.gz": gzip.compress(Path("backup.db").read_bytes()),
        ".sql.gz": gzip.compress(dump),
    }.items():
        script.with_suffix(suffix).write_bytes(data)


def pin_manual():
    with tarfile.open(PROMISES / f"{VERSION}.manual.tar.gz", "w:gz") as archive:
        for page in manual.PAGES:
            archive.addfile(_entry(page), io.BytesIO(page.read_bytes()))
    pages = "\n".join(page.read_text("utf-8") for page in manual.PAGES)
    names = surface.documented(surface.surface(), pages)
    surface.write(PROMISES / f"{VERSION}.surface.json", names)


def _entry(page):
    entry = tarfile.TarInfo(page.relative_to(ROOT).as_posix())
    entry.size = page.stat().st_size
    return entry


if __name__ == "__main__":
    os.environ.update(LEDGER_AUTHOR="gm", TZ="UTC")
    os.environ.pop("LEDGER_DB", None)
    time.tzset()
    for script in PROMISES.glob(f"{VERSION}*.txt"):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            pin(script)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        pin_manual()
