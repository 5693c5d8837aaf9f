"""The manual's examples and its command reference.

`python -m tests.support.manual` rewrites both from what the ledger does now.
"""

import os
import re
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

from ledger.cli.run import SETTINGS, Run
from ledger.commands import catalogue
from ledger.commands.declare import TASKS, TELLS, Param
from ledger.commands.syntax.help import meaning
from ledger.games import registry
from ledger.store.db import views
from tests.support.cli import ROOT, Ledger

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = ROOT / "docs" / "reference" / "commands.md"
VIEWS = [name for name in views.of(registry.load(registry.DEFAULT), False) if name != views.CLOCK]
_BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def _unwrapped(item):
    return item[0].replace("\n  ", "") if "DATE" in item[0] else item[0]


def timeless(text):
    text = re.sub(r"\d\d?\s+[A-Z][a-z]{2}\s+\d\d:\d\d", "DATE", text)
    # A shorter date would wrap its item elsewhere.
    text = re.sub(r"(?m)^ - .*(\n   .*)+", _unwrapped, text)
    text = re.sub(r"\d{4}-\d\d-\d\d([ T][\d:.]*\d)?", lambda m: re.sub(r"\d", "0", m[0]), text)
    return re.sub(r"[0-9a-f]{8}-\d+-[0-9a-f]{32}|[0-9a-f]{64}", "HASH", text)


def _command(found):
    """A command that is shown without output need only succeed."""
    line, shown = found.groups()
    if line.startswith("export "):
        name, _, value = line.removeprefix("export ").partition("=")
        os.environ[name] = value
        return found[0]
    if "$(ledger receipt)" in line:
        line = line.replace("$(ledger receipt)", Ledger()("receipt").strip())
    result = Ledger().run(line)
    assert shown or result.code == 0, f"{line}: {result.err}"
    said = result.out + result.err
    return f"$ {found[1]}\n{said}" if shown and timeless(said) != timeless(shown) else found[0]


def rerun(page):
    """The page with the output that its examples give. They run in order, in this folder."""
    names = {}

    def block(found):
        language, file, text = found.groups()
        if file:
            Path(file).write_text(text, "utf-8")
        elif language == "console":
            return f"```console\n{_COMMAND.sub(_command, text)}```"
        elif language == "python":
            exec(text, names)
        elif language == "sql":
            assert Ledger().json("sql --", text)["rows"], text
        return found[0]

    try:
        return _BLOCK.sub(block, page.read_text("utf-8"))
    finally:
        os.environ.pop("LEDGER_DB", None)


def commands(game=registry.DEFAULT):
    """Every command by its whole name."""
    return catalogue.every(registry.load(game), Run.modules)


def _only_in(games):
    return "" if {*games} == {*registry.names()} else ", ".join(f"`{game}`" for game in games)


def _table(params_by_game):
    """One table for all the games that have the command."""
    rows = defaultdict(list)
    for game, params in params_by_game.items():
        for p in params:
            rows[", ".join(filter(None, (p.field.short, p.usage))), meaning(p)].append(game)
    lines = [
        f"| `{usage}` | {help}{'' if games == [*params_by_game] else f' In {_only_in(games)}.'} |"
        for (usage, help), games in rows.items()
    ]
    return ["| Argument or option | Meaning |", "|---|---|", *lines, ""] if rows else []


def _entry(name, by_game):
    out, helps = [f"### {name}", ""], defaultdict(list)
    for game, command in by_game.items():
        helps[command.help].append(game)
    for help, games in helps.items():
        where = f"In {only}: " if (only := _only_in(games)) else ""
        out += [where + help, "", f"    ledger {by_game[games[0]].example}", ""]
    # An amendment's options are those of the other commands.
    own = {game: one.own[:4] if name == "amend" else one.own for game, one in by_game.items()}
    plays = {game: registry.load(game).plays for game in by_game}
    out += _table({game: [p for p in own[game] if plays[game](p.field.book)] for game in own})
    shared = [f"`{Param(*one).option}`" for one in next(iter(by_game.values())).shared.items()]
    return out + ([f"Also {', '.join(shared)}.", ""] if shared else [])


def reference():
    out = [
        "# Commands",
        "",
        "These are the commands of every game. `ledger help all` lists those of yours.",
        "[Typing and scripting](scripting.md) explains names and points in time. This page is",
        "generated, by `python -m tests.support.manual`.",
        "",
    ]
    out += ["## Shared options", "", "Every command takes these, before or after its name:", ""]
    out += _table({"": [Param(*one) for one in SETTINGS.items()]})
    out += ["Commands that record take some of these, as noted under each:", ""]
    out += _table({"": [Param(*one) for one in TELLS.items()]})
    tasks = {task: defaultdict(dict) for task in TASKS}
    for game in sorted(registry.names(), key=lambda game: game != registry.DEFAULT):
        for name, command in commands(game).items():
            if registry.load(game).plays(command.book) and name not in ("session", "combat"):
                tasks[command.task][name][game] = command
    for task, named in tasks.items():
        out += [f"## {task}", ""]
        out += (line for name, by_game in named.items() for line in _entry(name, by_game))
    return "\n".join(out)


if __name__ == "__main__":
    os.environ.update(LEDGER_AUTHOR="gm", COLUMNS="80")
    REFERENCE.write_text(reference(), "utf-8")
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            page.write_text(rerun(page), "utf-8")
