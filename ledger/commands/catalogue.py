"""Finding a command. Modules are imported one by one until it turns up, to start quickly."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from ledger import events as ev
from ledger.commands.declare import DECLARED, TASKS, Command
from ledger.commands.kinds import command_for
from ledger.games.game import Game

MODULES = tuple(
    f"ledger.commands.builtin.{name}"
    for name in (
        "status",
        "story",
        "adding",
        "upkeep",
        "preparing",
        "correcting",
        "joining",
        "disputes",
        "audits",
        "history",
    )
)
ALIASES = {alias: kind for kind, cls in ev.KINDS.items() for alias in cls.aliases}


@cache
def _declared(name: str, game: Game | None) -> Command:
    return DECLARED[name].build(game)


def declared(name: str, game: Callable[[], Game], modules: Sequence[str]) -> Command | None:
    """`game` is called only if the command depends on it."""
    for module in modules:
        import_module(module)
        if name in DECLARED:
            return _declared(name, game() if DECLARED[name].by_game else None)
    return None


def find(name: str, game: Game) -> Command | None:
    cls = game.events.get(name := ALIASES.get(name, name))
    if cls and cls.example and not issubclass(cls, ev.Add):
        return command_for(cls, game)
    if game.owns(name) and name != ev.Add.kind:
        return None
    return declared(name, lambda: game, MODULES)


def every(game: Game, modules: Sequence[str] = ()) -> dict[str, Command]:
    """By task, as help lists them. Only with `modules` does it have the local ones."""
    for module in (*modules, *MODULES):
        import_module(module)
    names = dict.fromkeys([*game.by_kind, *game.events, *sorted(DECLARED, key=_place)])
    commands = (
        command
        for name in names
        if (command := find(name, game)) and (modules or not command.local)
    )
    return {
        command.name: command
        for command in sorted(commands, key=lambda command: TASKS.index(command.task))
    }


def _place(name: str) -> tuple[str, int]:
    """An order that doesn't depend on which module was imported first."""
    return DECLARED[name].place


def recorders(game: Game) -> dict[str, Command]:
    """The commands that record, by the names of their Python methods."""
    return {command.method: command for command in every(game, MODULES).values() if command.method}


@cache
def recorder(method: str, game: Game) -> Command | None:
    command = find(method.rstrip("_").replace("_", "-"), game)
    return command if command and command.method == method else recorders(game).get(method)
