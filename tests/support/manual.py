"""The manual's examples and its command reference.

`python -m tests.support.manual` rewrites both from what the ledger does now.
"""

import os
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from ledger.cli.run import SETTINGS, Run
from ledger.commands import catalogue
from ledger.commands.declare import TELLS, Param
from ledger.commands.syntax.help import meaning
from ledger.games import registry
from ledger.store.db import views
from tests.support.cli import ROOT, Ledger

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "commands.md"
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


def _table(params):
    shown = ((", ".join(filter(None, (p.field.short, p.usage))), meaning(p)) for p in params)
    rows = [f"| `{usage}` | {help} |" for usage, help in shown]
    return ["| Argument or option | Meaning |", "|---|---|", *rows, ""] if rows else []


def reference():
    out = [
        "# Commands",
        "",
        "Generated from the commands' declarations by `python -m tests.support.manual`, for the",
        "`combined` game; `ledger help all` gives those of yours. [Scripting](scripting.md) has",
        "names, points in time, JSON and the limits.",
        "",
    ]
    out += ["## Shared options", "", "Every command takes these, before or after its name:", ""]
    out += _table(Param(*one) for one in SETTINGS.items())
    out += ["Commands that record take some of these, as noted under each:", ""]
    out += _table(Param(*one) for one in TELLS.items())
    task = None
    for name, command in commands().items():
        if task != (task := command.task):
            out += [f"## {task}", ""]
        if name in ("session", "combat"):
            continue
        out += [f"### {name}", "", command.help, "", f"    ledger {command.example}", ""]
        # An amendment's options are those of the other commands.
        out += _table(command.own[:4] if name == "amend" else command.own)
        if command.shared:
            out += [
                "Also "
                + ", ".join(f"`{Param(*one).option}`" for one in command.shared.items())
                + ".",
                "",
            ]
    return "\n".join(out)


if __name__ == "__main__":
    os.environ.update(LEDGER_AUTHOR="gm", COLUMNS="80")
    REFERENCE.write_text(reference(), "utf-8")
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            page.write_text(rerun(page), "utf-8")
