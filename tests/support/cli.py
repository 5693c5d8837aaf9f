"""The real command line, in this process or in another."""

import compileall
import io
import json
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from ledger.cli.app import main
from ledger.commands.syntax import tokens
from ledger.store import catalog, opening
from ledger.store.db.database import Database

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
PROGRAM = [sys.executable, "-m", "ledger"]


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Ledger:
    def __init__(self, db=None):
        self.db = db or "campaign.db"
        self._options = ["--db", str(db)] if db else []

    def run(self, line, *more):
        """`line` is split as the prompt would; `more` are passed as they are."""
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            code = main([*self._options, *tokens.split(line), *map(str, more)])
        return Result(code, out.getvalue(), err.getvalue())

    def __call__(self, line, *more):
        result = self.run(line, *more)
        assert result.code == 0, f"{line}: {result.err}"
        return result.out

    def play(self, *lines):
        """An argument may hold several lines."""
        for line in "\n".join(lines).splitlines():
            if line.strip():
                self(line.strip())

    def json(self, line, *more):
        (text,) = self(f"--json {line}", *more).splitlines()
        return json.loads(text)

    def state(self, who, options=""):
        (character,) = self.json(f"status {who} {options}")["characters"]
        return character

    def has(self, who, options="", **expected):
        state = self.state(who, options)
        assert {field: state[field] for field in expected} == expected

    def heads(self):
        with closing(opening.connect(self.db)) as db:
            return [log.head() for log in catalog.logs(db)]

    def refused(self, line, *more, code=1):
        """Asserts a clear refusal that stored nothing, and returns what it said."""
        before = self.heads()
        result = self.run(line, *more)
        assert result.code == code, f"{line}: {result}"
        assert result.err.startswith("Error: ") and "\nHint: " in result.err
        assert self.heads() == before
        return result.err

    def start(self, *args, **options):
        """As a process of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*PROGRAM, *self._options, *args], **pipes | options)

    def process(self, *args, input=None, **options):
        started = self.start(*args, stdin=subprocess.PIPE, **options)
        out, err = started.communicate(input, timeout=120)
        return Result(started.returncode, out, err)

    def tamper(self, *statements):
        """Straight SQL, as anyone who holds the database could run."""
        with closing(Database(self.db)) as db:
            for statement in statements:
                db.connection.exec_driver_sql(statement)

    def rows(self, query):
        with closing(Database(self.db)) as db:
            return [tuple(row) for row in db.connection.exec_driver_sql(query)]

    def drop(self, sort, name):
        self.tamper(f"DROP {sort} {name}{' CASCADE' if '://' in str(self.db) else ''}")

    def scribble_on(self, table):
        """Ruins the first page of a table in a SQLite file."""
        ((page,),) = self.rows(f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
        with Path(self.db).open("rb+") as file:
            file.seek((page - 1) * 4096)
            file.write(b"\x07" * 4096)

    def drop_guards(self):
        table = " ON events" if "://" in str(self.db) else ""
        names = ("events_no_update", "events_no_delete", "events_in_order")
        self.tamper(*(f"DROP TRIGGER {name}{table}" for name in names))


def at_prompt(ledger, **options):
    """A `play` on a pipe, and a function that sends it a line and reads the answer."""
    process = ledger.start("--json", "play", "--keep-going", stdin=subprocess.PIPE, **options)

    def send(line, *, wait=True):
        process.stdin.write(f"{line}\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline()) if wait else None

    return process, send


def compiled():
    """As pip leaves it. Under PYTHONDONTWRITEBYTECODE each process would compile it all again."""
    compileall.compile_dir(ROOT / "ledger", quiet=2)
