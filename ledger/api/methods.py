"""A recording command as a Python method."""

from collections.abc import Callable
from typing import Any

from ledger.commands.call import Call
from ledger.commands.declare import Command
from ledger.commands.dispatch import perform
from ledger.commands.unit import UnitOfWork
from ledger.commands.values import flat
from ledger.reading.audience import GM
from ledger.reports.outcome import Outcome


def method(unit: UnitOfWork, command: Command) -> Callable[..., Outcome]:
    name = command.method

    def record(*args: Any, **kwargs: Any) -> Outcome:
        if outcome := unit.quickly(name, args, kwargs):
            return outcome
        call = Call(unit, GM, author=kwargs.pop("author", None), lazy=True)
        outcome = perform(call, command, _values(command, args, kwargs)).value
        assert isinstance(outcome, Outcome)
        return outcome

    record.__name__, record.__doc__ = name, command.help
    return record


def keyword(command: Command, name: str) -> str:
    """What Python calls a parameter."""
    is_number = any(p.name == name and p.positional and p.field.bare for p in command.own)
    return command.python_names.get("number" if is_number else name, name)


def _values(command: Command, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    params, rest = [param for param in command.own if param.positional], list(args)
    values: dict[str, Any] = {}
    for param in params:
        # One that takes many leaves the last argument for any that follows it.
        count = max(1, len(rest) - (param is not params[-1])) if param.field.many else 1
        some, rest = rest[:count], rest[count:]
        if not some and keyword(command, param.name) in kwargs:
            some = [kwargs.pop(keyword(command, param.name))]
        if some:
            values[param.name] = some if param.spread else flat(some) if some[1:] else some[0]
    kwargs = {name: value for name, value in kwargs.items() if value is not None}
    if rest:
        raise TypeError(f"{command.method}() was given too many arguments")
    for name in (kwargs.keys() - command.keywords) | (kwargs.keys() & values.keys()):
        raise TypeError(f"{command.method}() got an unexpected keyword argument {name!r}")
    return {name: value for name, value in values.items() if value is not None} | kwargs
