"""The manual's examples and its command reference.

`python -m tests.support.manual` rewrites both from what the ledger does now.
"""

import os
import re
import tempfile
from contextlib import chdir
from pathlib import Path

from ledger.cli import catalogue
from ledger.cli.options import COMMON, DESCRIBES, RECORDS, TELLS
from tests.support.cli import ROOT, Ledger

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = ROOT / "docs" / "commands.md"
_BLOCK = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def timeless(text):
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


def commands():
    """Every command by its whole name, subcommands too."""
    found = {}
    for name in catalogue.HOMES:
        found[name] = command = catalogue.load(name)
        found |= {f"{name} {word}": one for word, one in getattr(command, "commands", {}).items()}
    return found


def _table(params):
    rows = []
    for p in params:
        flag = "" if p.param_type_name == "argument" else p.opts[0]
        rows.append(f"| `{' '.join(filter(None, (flag, p.metavar)))}` | {p.help} |")
    return ["| Argument or option | Meaning |", "|---|---|", *rows, ""] if rows else []


def reference():
    every = commands()
    shared = {p.name: p for p in every["round"].params}
    out = [
        "# Commands",
        "",
        "Generated from the command line's own help by `python -m tests.support.manual`.",
    ]
    out += ["[Scripting](scripting.md) has names, points in time, JSON and the limits.", ""]
    out += ["## Shared options", "", "Every command takes these, before or after its name:", ""]
    out += _table(shared[name] for name in COMMON)
    out += ["Commands that record take some of these, as noted under each:", ""]
    out += _table(shared[name] for name in TELLS)
    task = None
    for name, command in every.items():
        spec = catalogue.SPECS[name]
        if task != (task := catalogue.HOMES[name.split()[0]][0]):
            out += [f"## {task}", ""]
        if name in ("session", "combat"):
            continue
        taken = next((s for s in (TELLS, DESCRIBES, RECORDS) if s.keys() <= spec.shared.keys()), {})
        out += [f"### {name}", "", command.help, "", f"    ledger {spec.example}", ""]
        out += _table(p for p in command.params if p.name not in {*COMMON, *taken})
        if taken:
            out += ["Also " + ", ".join(f"`{shared[n].opts[0]}`" for n in taken) + ".", ""]
    return "\n".join(out)


if __name__ == "__main__":
    os.environ.update(LEDGER_AUTHOR="gm", COLUMNS="80")
    REFERENCE.write_text(reference(), "utf-8")
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            page.write_text(rerun(page), "utf-8")
