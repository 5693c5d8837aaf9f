"""The names that a release's manual promises: commands, options, keys, routes and Python names."""

import inspect
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

import ledger
from ledger import games
from ledger.cli.run import Run
from ledger.commands import catalogue
from ledger.commands.syntax import parser
from ledger.games import registry
from ledger.hosting.connections import Connections
from ledger.web import app
from ledger.web.feeds import Feeds
from ledger.web.guests import Guests
from tests.support import manual
from tests.support.cli import DATA, Ledger

PROMISES = DATA / "promises"
_LINES = [
    *("status", "why vera", "audit --all", "audit --markdown", "recap", "diff 2 20", "show 10"),
    *("show 45", "log --all", "log --all --recorded", "stats", "timeline vera", "sessions"),
    *("combats", "campaigns", "rules", "receipt", "verify", "rebuild", "sql 'SELECT 1'"),
    *("check vera drive=2", "check vera resistance=11", "hit nobody 1", "hit vera 9"),
    *("round", "roll vera --dice 7", "session end", "amend 10 9", "export a.jsonl", "backup a.db"),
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
_OPEN = {"fields", "wounds_by_location", "kinds", "renumbered"}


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


def _command_line(game):
    yield from ((f"{game} commands", alias) for alias in catalogue.ALIASES)
    for name, command in manual.commands(game).items():
        yield f"{game} commands", name
        for param in (p for p in parser.params(Run(), command) if not p.positional):
            flags = {param.option, param.field.short} - {None, "", "--help"}
            yield from ((f"{game} options of {name}", flag) for flag in flags)


def _outputs(release, lines, game):
    shutil.copy(PROMISES / f"{release}.db", "campaign.db")
    Path("bad.csv").write_text("target,damage\nVera,2\nVera,some\n")
    run = Ledger().run
    for line in _TABLES:
        columns = run(f"{line} --csv").out.splitlines()[0].split(",")
        yield from ((f"{game} csv of {line.split()[0]}", column) for column in columns)
    for view in manual.VIEWS:
        columns = json.loads(run(f"--json sql 'SELECT * FROM {view}'").out).get("columns", ())
        yield from ((f"{game} view {view}", column) for column in columns)
    for line in lines:
        answer = json.loads(run(f"--json {line}").out)
        assert answer["ok"] or lines is _LINES, line
        yield from ((f"{game} json of {line.split()[0]}", key) for key in _keys(answer, []))


def _python(module):
    for name in module.__all__:
        yield f"python {module.__name__}", name
        if inspect.isclass(cls := getattr(module, name)):
            members = {*dir(cls), *(n for c in cls.__mro__ for n in inspect.get_annotations(c))}
            yield from ((f"python {module.__name__}.{name}", m) for m in members if m[0] != "_")


def _served():
    with ledger.Campaign.open(shutil.copy(PROMISES / "1.db", "served.db")) as campaign:
        yield from (("python ledger.Campaign", name) for name in dir(campaign) if name[0] != "_")
        served = app.make(log := campaign._unit.log, gm=False, is_ours=bool)
        table = app.make_table(Guests(Feeds(Connections(log.db.address)), "gm", ""), bool)
    yield from (("routes of serve", route.path) for route in served.routes)
    yield from (("routes of table", route.path) for route in table.routes)


def surface():
    """Pairs of a group and a name. Works in the current folder."""
    return {
        *_command_line(registry.DEFAULT),
        *_command_line("5e"),
        *_python(ledger),
        *_python(games),
        *_outputs("1", _LINES, registry.DEFAULT),
        *_outputs("2", _SECOND, registry.DEFAULT),
        *_outputs("2-5e", _FIFTH, "5e"),
        *_served(),
    }


def documented(names, pages):
    """Python names and routes count only if the manual shows them, or the JSON has them."""
    shown = {*re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`.*?`", pages)))}
    shown |= {name.rpartition(".")[2] for group, name in names if " json " in group}
    found = defaultdict(list)
    for group, name in sorted(names):
        words = re.findall(r"\w+", re.sub(r"\{.*", "", name))
        if not group.startswith(("python", "routes")) or shown.issuperset(words):
            found[group].append(name)
    return found


def write(path, groups):
    lines = (f"{json.dumps(group)}: {json.dumps(names)}" for group, names in groups.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
