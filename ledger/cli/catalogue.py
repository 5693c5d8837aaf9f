"""Every command, by task. A command's module is imported only when it is used."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand

from ledger.cli import naming
from ledger.cli.options import COMMON

F = TypeVar("F", bound=Callable[..., None])

_TASKS = {
    "Start": {"start": "init demo", "table": "play serve"},
    "Characters": {"characters": "add set overrule die retire return rename reveal"},
    "Fight and recover": {"fight": "hit drive roll fatigue bandage rest heal"},
    "Time and rules": {"clock": "session combat round bleed note", "rules": "rules"},
    "Correct": {"correct": "undo redo amend"},
    "Look and audit": {"status": "status", "audit": "check why audit diff show"},
    "History": {"history": "log stats timeline sessions combats campaigns sql", "audit": "recap"},
    "Files and proof": {"files": "export import backup restore", "proof": "verify receipt rebuild"},
}
HOMES = {
    name: (task, module)
    for task, modules in _TASKS.items()
    for module, names in modules.items()
    for name in names.split()
}
ALIASES = {"tempo": "round", "page": "round"}


class Spec(NamedTuple):
    function: Callable[..., None]
    example: str
    shared: Mapping[str, Any]


SPECS: dict[str, Spec] = {}


def command(name: str, example: str, shared: Mapping[str, Any] = {}) -> Callable[[F], F]:
    """The function takes a Run first. `shared` options go to `run.options`, not to it."""

    def register(function: F) -> F:
        SPECS[name] = Spec(function, example, shared)
        return function

    return register


def entry_point(spec: Spec) -> Callable[..., None]:
    """The function as Typer sees it, with the shared options added to its own."""

    def entry(ctx: typer.Context, **values: Any) -> None:
        run = ctx.obj
        for setting in COMMON:
            if (value := values.pop(setting)) is not None:
                setattr(run, setting, value)
        run.options = {name: values.pop(name) for name in spec.shared}
        # `rules` is both a command and the way to `rules set`.
        if ctx.invoked_subcommand is None:
            naming.rejoin(run, player=bool(values.get("player")))
            spec.function(run, **values)

    named = inspect.Parameter.KEYWORD_ONLY
    own = list(inspect.signature(spec.function).parameters.values())[1:]
    parameters = [
        inspect.Parameter("ctx", named, annotation=typer.Context),
        *(parameter.replace(kind=named) for parameter in own),
        *(
            inspect.Parameter(name, named, default=None, annotation=annotation)
            for name, annotation in {**spec.shared, **COMMON}.items()
        ),
    ]
    entry.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    entry.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    entry.__doc__ = spec.function.__doc__
    return entry


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (p for p in self.params if isinstance(p, TyperArgument))
        return [*(argument.metavar or "" for argument in arguments), "[OPTIONS]"]


def built(app: typer.Typer) -> Any:
    command: Any = typer.main.get_command(app)
    for one in (command, *getattr(command, "commands", {}).values()):
        for parameter in one.get_params(typer.Context(one)):
            # Help would show a Python type here, as if it were a value to give.
            if getattr(parameter, "is_flag", True):
                parameter.display_type_rich = lambda ctx: None
    return command


def _settings(spec: Spec) -> dict[str, Any]:
    return {"epilog": f"Example: ledger {spec.example}"}


@cache
def load(name: str) -> Any:
    task, module = HOMES[name]
    import_module(f"ledger.cli.commands.{module}")
    spec, app = SPECS[name], typer.Typer(add_completion=False)
    inner = {full.split()[1]: one for full, one in SPECS.items() if full.startswith(f"{name} ")}
    for word, one in inner.items():
        app.command(word, cls=_Command, **_settings(one))(entry_point(one))
    if inner:
        app.callback(invoke_without_command=True, **_settings(spec))(entry_point(spec))
    else:
        app.command(name, cls=_Command, **_settings(spec))(entry_point(spec))
    loaded = built(app)
    loaded.name, loaded.rich_help_panel = name, task
    return loaded
