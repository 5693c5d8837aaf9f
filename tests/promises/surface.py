"""Everything that programs may rely on, a name a line.

`python -m tests.promises.surface` adds what is new to the pinned list. Nothing may leave it.
"""

import inspect
import json
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import get_args

import ledger
from ledger import games
from ledger.cli.run import Run
from ledger.commands import catalogue
from ledger.commands.syntax import parser
from ledger.games import registry
from ledger.web import app
from ledger.web.connections import Connections
from tests.support import manual
from tests.support.cli import DATA, Ledger

PROMISES = DATA / "promises"
PINNED = PROMISES / "surface.txt"
_LINES = [
    *("status", "why vera", "audit --all", "audit --markdown", "recap", "diff 2 20", "show 10"),
    *("show 45", "log --all", "log --all --recorded", "stats", "timeline vera", "sessions"),
    *("combats", "campaigns", "rules", "receipt", "verify", "rebuild", "sql 'SELECT 1'"),
    *("check vera drive=2", "check vera resistance=11", "hit nobody 1", "hit vera 9"),
    *("roll vera --dice 7", "session end", "amend 10 9", "export a.jsonl", "backup a.db"),
    *("import a.jsonl --db b.db", "import bad.csv", "import bad.csv --skip-bad", "init --db c.db"),
    *("audit --html a.html", "demo", "--version"),
]
_SECOND = [
    *("status", "status --markdown", "seats", "disputes", "since 60", "audit --all", "show 79"),
    *("stats jose", "stats --by combat", "why wolf conditions", "next", "seat Kim jose"),
    *("condition jose --is prone", "dispute 10 No", "settle 81 Yes", "move 10 --after 11"),
    *("unite wolf --into boris", "backup c2.db", "hit jose 1 --db c2.db", "hit jose 2"),
    *("merge c2.db", "restore c2.db --force", "invite Kim", "invite Kim --revoke"),
    "init Again --game bastards --from pinned",
]
_FIFTH = ["status", "log --all", "stats", "timeline vera", "why vera", "audit --all"]
_TABLES = ["status", "log", "log --recorded", "stats", "timeline vera", "sessions", "combats"]
_TABLES += ["campaigns", "rules"]
# Their keys are data, or the stored fields that the format pins.
_OPEN = {"fields", "wounds_by_location", "kinds"}


def _keys(value, path):
    """A key is named with its parent, as the same parts turn up at many depths."""
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield ".".join([*path[-1:], key])
            if key not in _OPEN:
                yield from _keys(item, [*path, key])


def _command_line(game, prefix=""):
    yield from (f"command {alias}" for alias in catalogue.ALIASES)
    for name, command in manual.commands(game).items():
        yield f"{prefix}command {name}"
        options = (p for p in parser.params(Run(), command) if not p.positional)
        flags = (flag for p in options for flag in (p.option, p.field.short) if flag)
        yield from (f"{prefix}option {name}: {flag}" for flag in flags if flag != "--help")


def _outputs(release, lines, prefix=""):
    shutil.copy(PROMISES / f"{release}.db", "campaign.db")
    Path("bad.csv").write_text("target,damage\nVera,2\nVera,some\n")
    run = Ledger().run
    for line in _TABLES:
        columns = run(f"{line} --csv").out.splitlines()[0].split(",")
        yield from (f"{prefix}csv {line.split()[0]}: {column}" for column in columns)
    for view in manual.VIEWS:
        columns = json.loads(run(f"--json sql 'SELECT * FROM {view}'").out).get("columns", ())
        yield from (f"{prefix}view {view}: {column}" for column in columns)
    for line in lines:
        answer = json.loads(run(f"--json {line}").out)
        assert answer["ok"] or lines is _LINES, line
        yield from (f"{prefix}json {line.split()[0]}: {key}" for key in _keys(answer, []))


def _parameters(name, function):
    for index, p in enumerate(inspect.signature(function).parameters.values()):
        if p.kind is p.VAR_KEYWORD:
            keys = (key for typed in get_args(p.annotation) for key in typed.__annotations__)
            yield from (f"python {name}({key}=)" for key in keys)
        elif p.name != "self":
            place = "" if p.kind is p.KEYWORD_ONLY else f" at {index}"
            default = "" if p.default is p.empty else f"={p.default!r}"
            yield f"python {name}({p.name}{default}){place}"
            if default and place:  # Gaining a default breaks no call.
                yield f"python {name}({p.name}){place}"


def _python(module, prefix=""):
    for name in module.__all__:
        yield f"python {prefix}{name}"
        if not inspect.isclass(cls := getattr(module, name)):
            continue
        fields = {*getattr(cls, "__dataclass_fields__", ()), *inspect.get_annotations(cls)}
        for member in {*dir(cls), *fields} - {
            *dir(Exception),
            *dir(tuple if issubclass(cls, tuple) else None),
        }:
            if not member.startswith("_"):
                yield f"python {prefix}{name}.{member}"
                value = getattr(cls, member, None)
                if inspect.isfunction(value) or inspect.ismethod(value):
                    yield from _parameters(f"{prefix}{name}.{member}", value)


def _routes():
    with ledger.Campaign.open(shutil.copy(PROMISES / "1.db", "served.db")) as campaign:
        served = app.make(log := campaign._unit.log, gm=False, is_ours=bool)
        table = app.make_table(Connections(log.db.address, None), "", bool)
    yield from (f"route {route.path}" for route in served.routes)
    yield from (f"table route {route.path}" for route in table.routes)


def surface():
    """Works in the current folder."""
    return {
        *_command_line(registry.DEFAULT),
        *_python(ledger),
        *_python(games, "games."),
        *_outputs("1", _LINES),
        *_outputs("2", _SECOND),
        *_routes(),
        *_command_line("5e", "5e "),
        *_outputs("2-5e", _FIFTH, "5e "),
    }


def pinned():
    return set(PINNED.read_text("utf-8").splitlines())


if __name__ == "__main__":
    os.environ["LEDGER_AUTHOR"] = "gm"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(surface() | pinned())), "utf-8")
