"""Help, made from the declarations. It leaves out what this game or this caller doesn't have."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ledger.commands.call import Call
from ledger.commands.declare import Command, Param
from ledger.commands.reply import Reply
from ledger.commands.syntax import parser
from ledger.fields import Choice
from ledger.games import registry
from ledger.reports.document import (
    GAP,
    Block,
    Heading,
    labelled,
    say,
    soft,
)
from ledger.reports.render.terminal import as_text

_EVENING = (
    *("table", "demo", "init", "play", "add", "session start", "combat start", "next", "hit"),
    *("rest", "status", "why", "undo", "amend", "combat end", "session end", "audit"),
)


def meaning(param: Param) -> str:
    field = param.field
    choices = registry.names() if param.name == "game" else field.choices
    listed = isinstance(field, Choice) or param.name == "game"
    return (
        f"{field.help.rstrip('.')}: {', '.join(choices)}."
        if listed
        else f"{field.help} {field.typed_help}".strip()
    )


def _section(title: str, rows: Iterable[tuple[str, str]]) -> Iterator[Block]:
    if cells := [(say(f"  {name} ", "accent"), say(text)) for name, text in rows]:
        yield from (GAP, Heading(title), labelled(cells))


def _options(call: Call, title: str, some: Iterable[Param]) -> Iterator[Block]:
    mine = (p for p in some if call.player is None or p.field.open)
    usable = (p for p in mine if not p.field.book or call.game().plays(p.field.book))
    return _section(
        title, ((", ".join(filter(None, (p.field.short, p.usage))), meaning(p)) for p in usable)
    )


def _result(shown: list[Block]) -> Reply:
    return Reply({"help": as_text(shown)}, lambda: shown)


def of(call: Call, command: Command) -> Reply:
    every = parser.params(call, command)
    program = "ledger " if call.modules else ""
    arguments = "".join(f" {param.usage}" for param in every if param.positional)
    inner = parser.commands(call).values() if command.group else ()
    return _result(
        [
            say(f"Usage: {program}{command.name}{arguments} [OPTIONS]", "strong"),
            say(command.help),
            *_section(
                "Commands",
                ((c.name, c.help) for c in inner if c.name.startswith(f"{command.name} ")),
            ),
            *_options(call, "Arguments", (p for p in every if p.positional and meaning(p))),
            *_options(call, "Options", (p for p in every if p in command.own and not p.positional)),
            *_options(call, "Recording", (p for p in every if p.name in command.shared)),
            *_options(
                call,
                "Every command",
                (p for p in every if p not in command.params and call.modules),
            ),
            GAP,
            say(f"Example: {program}{command.example}"),
        ]
    )


def of_all(call: Call, *, every: bool) -> Reply:
    """A player has few enough commands to see them all."""
    every = every or call.player is not None
    program = "ledger " if call.modules else ""
    shown: list[Block] = [
        say(f"Usage: {program}COMMAND [ARGUMENTS] [OPTIONS]", "strong"),
        say(f"An auditable record of tabletop combat, here playing {call.game().title}."),
    ]
    # A group such as `session` only says which word is missing.
    listed = (command for command in parser.commands(call).values() if not command.only_groups)
    if not every:
        helps = {command.name: command.help for command in listed}
        shown += _section("An ordinary evening", ((n, helps[n]) for n in _EVENING if n in helps))
        more = f"`{program}help all` lists every command, and `{program}help hit` explains one."
        return _result([*shown, GAP, say(more)])
    for task, some in groupby(listed, lambda command: command.task):
        shown += _section(task, ((command.name, command.help) for command in some))
    if call.modules:
        shown += _options(
            call, "Every command", (Param(*setting) for setting in call.settings.items())
        )
        shown += [
            GAP,
            soft("Also --version, and --install-completion or --show-completion for your shell."),
        ]
    return _result([*shown, GAP, say(f"Example: {program}help hit")])
