"""`python -m tests.support.signatures` writes each game's methods down for type checkers."""

from ledger import fields
from ledger.api.methods import keyword
from ledger.commands import catalogue
from ledger.games import Add as BareAdd
from ledger.games import Game, Kind, State, registry
from tests.support.cli import ROOT

STUB = ROOT / "ledger" / "api" / "signatures.pyi"
CLASSES = {
    "combined": "Combined",
    "blacksad": "Blacksad",
    "bastards": "Bastards",
    "5e": "FifthEdition",
}
HEAD = """\
# Made from the commands' declarations by `python -m tests.support.signatures`.
from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Unpack

from ledger.api.reports import People
from ledger.reports.outcome import Outcome
from ledger.history.names import Who
from ledger.store.writing.operation import Options, StoryOptions
"""
TYPES = {
    fields.Stretch: "int | str | Sequence[int]",
    fields.EventNumber: "int | str",
    fields.Score: "float | str",
    fields.Amount: "int | str",
    fields.Number: "int",
    fields.Switch: "bool",
    fields.Dice: "Sequence[int]",
    fields.Choices: "str | Sequence[str]",
    fields.Someone: "Who",
    fields.Field: "str",
}
BY_NAME = {"played": "str | date", "file": "str | PathLike[str]", "value": "str | int"}
BY_NAME |= {"like": "Who", "amend": "int | str | Mapping[str, object]"}


class AnyGame(Game):
    """It has only what all games share."""

    name, title, State, tracks = "", "", State, ()
    kinds = (Kind(BareAdd, None),)


def _type(param):
    found = BY_NAME.get(param.name) or next(
        t for c, t in TYPES.items() if isinstance(param.field, c)
    )
    if not param.field.many or isinstance(param.field, fields.Stretch):
        return found
    return "People" if found == "Who" else f"Sequence[{found}]"


def _signature(game, command):
    own = [p for p in command.params if game.plays(p.field.book)]
    positional = [p for p in own if p.positional]
    placed = "note" in command.shared
    shared = command.shared if placed else ("dry_run", "key")
    parts, star = ["self"], ["*"]
    for p in [*positional, *(p for p in own if not p.positional and p.name not in shared)]:
        name = keyword(command, p.name)
        if p.positional and p.field.many and p is positional[-1] and (p.spread or p.field.several):
            parts.append(f"*{name}: {_type(p)}")
            star = []
            continue
        if not p.positional:
            parts, star = parts + star, []
        needed = p.required or (p.field.needed and p.positional)
        parts.append(f"{name}: {_type(p)}" + ("" if needed else " | None = None"))
    parts.append(f"**options: Unpack[{'StoryOptions' if placed else 'Options'}]")
    return f"    def {command.method}({', '.join(parts)}) -> Outcome: ..."


def _methods(game):
    commands = (c for c in catalogue.recorders(game).values() if game.plays(c.book))
    return [_signature(game, command) for command in sorted(commands, key=lambda c: c.method)]


def stub():
    shared = _methods(AnyGame())
    out = [HEAD, "class Shared:", *shared]
    for name, cls in CLASSES.items():
        own = (line for line in _methods(registry.load(name)) if line not in shared)
        # A game may need more of a sheet than games in general do.
        ignore = "  # type: ignore[override, unused-ignore]"
        out += [
            "",
            f"class {cls}(Shared):",
            *(line + ignore * ("def add(" in line) for line in own),
        ]
    return "\n".join([*out, ""])


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8")
