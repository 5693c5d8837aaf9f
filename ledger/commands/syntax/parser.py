"""From the words of a line to a command and its values. Typer reads the options."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperOption

from ledger import dice
from ledger.commands import catalogue
from ledger.commands.call import Call
from ledger.commands.declare import Command, Param, Phrase
from ledger.commands.dispatch import misuse
from ledger.errors import LedgerError, Refused, UsageError, quoted
from ledger.fields import (
    PERIOD,
    Amount,
    Choices,
    Duration,
    Field,
    Number,
    Place,
    Someone,
    Stretch,
    Switch,
    given_twice,
)
from ledger.games import registry
from ledger.reading.audience import GM
from ledger.reading.reader import Reader
from ledger.store.story.name_parsing import completes

HELP = Param("help", Switch("Show this help.", open=True))
_DASHED = re.compile(r"-?[\u2010-\u2015\u2212]+-?([\w-]+)(?:(=.*)|[.,!])?", re.DOTALL)
_OPTION = re.compile(r"--|-(?!d[\d%])[a-zA-Z]")
_SECRECY = ("--secret", "--hidden", "--npc")
"""Where a command lacks one of these, it is refused, and doesn't end up as public text."""


def commands(call: Call) -> dict[str, Command]:
    """Those that this caller has."""
    game, every = call.game(), catalogue.every(call.game(), call.modules)
    mine = (command for command in every.values() if call.player is None or command.open)
    return {command.name: command for command in mine if game.plays(command.book)}


def params(call: Call, command: Command) -> tuple[Param, ...]:
    every = (*command.params, *settings(call))
    return tuple(p for p in every if not p.field.fixed and (call.modules or not p.field.local))


def lookup(call: Call, name: str) -> Command | None:
    if name in call.own and (own := catalogue.declared(name, call.game, call.modules)):
        return own
    command = catalogue.find(name, call.game())
    return command if command and (call.modules or not command.local) else None


def undashed(words: list[str], params: Sequence[Param]) -> list[str]:
    """A phone turns -- into a dash, so a dash before an option's name is that option."""
    options = {p.option: p.field for p in params if not p.positional}
    options |= {p.field.short: p.field for p in params if p.field.short}
    mended: list[str] = []
    is_value = False
    for at, word in enumerate(words):
        if word == "--" and not is_value:
            return mended + words[at:]
        if not is_value and (dashed := _DASHED.fullmatch(word)):
            option = f"--{dashed[1].lower()}"
            # "—secert" is a slip, to be refused; "—secretly" is a word.
            near = get_close_matches(option, _SECRECY, cutoff=0.85) and len(option) < len(
                "--secretly"
            )
            if option in options or near:
                word = option + (dashed[2] or "")
        is_value = not is_value and word in options and not isinstance(options[word], Switch)
        mended.append(word)
    return mended


def settings(call: Call) -> list[Param]:
    return [*(Param(*setting) for setting in call.settings.items()), HELP]


def split(call: Call, words: list[str]) -> tuple[Command | None, list[str]]:
    """The command, and the other words. Settings may come before its name, or inside it."""
    flags = {field.option(name): field for name, field in call.settings.items()}
    rest, command, index = [], None, 0
    while index < len(words):
        word = words[index]
        if field := flags.get(word.partition("=")[0]):
            size = 1 if isinstance(field, Switch) or "=" in word else 2
            rest += words[index : index + size]
            index += size
        elif command is None and word.lower() == "help":
            rest.append("--help")
            index += 1
        elif command is None and word == "all" and "--help" in rest:
            rest.append(word)
            index += 1
        elif command is None and not word.startswith("-"):
            if (command := lookup(call, word.lower())) is None:
                raise _no_command(call, word)
            index += 1
        else:
            if command and command.group and (inner := lookup(call, f"{command.name} {word}")):
                command, index = inner, index + 1
            break
    return command, [*rest, *words[index:]]


def _no_command(call: Call, word: str) -> LedgerError:
    if error := _of_another_game(call, word.lower(), None):
        return error
    if longer := [f"`{name}`" for name in commands(call) if name.endswith(f" {word.lower()}")]:
        return UsageError(
            f"There is no command {quoted(word)}", f"Did you mean {' or '.join(longer)}?"
        )
    known = [name for name in commands(call) if " " not in name]
    near = get_close_matches(word[:50].lower(), [*known, *catalogue.ALIASES], n=1, cutoff=0.65)
    lists = "`ledger help all` lists them." if call.modules else _HERE
    return UsageError(
        f"There is no command {quoted(word)}", f"Did you mean {near[0]}?" if near else lists
    )


_HERE = "`help all` lists them. Files, SQL and servers are for the command line."


def _of_another_game(call: Call, name: str, option: str | None) -> LedgerError | None:
    for game in registry.installed():
        other = catalogue.find(name, game)
        if game is call.game() or not other or other.local or not game.plays(other.book):
            continue
        book = other.book if option is None else _book(other, option)
        if option is None or book != "":
            return Refused(
                f"{option or f'`{name}`'} belongs to {book or game.title},"
                f" and this campaign plays {call.unit.log.game.title}",
                "Leave it out. A campaign's game is fixed by `init`.",
            )
    return None


def _book(command: Command, option: str) -> str | None:
    """Empty if the command has no such option."""
    return next((p.field.book for p in command.own if not p.positional and p.option == option), "")


@cache
def _reader(every: tuple[Param, ...]) -> TyperCommand:
    # Only Typer's splitting is wanted: each Field reads its own values.
    untyped: Any = None
    options = [
        TyperOption(
            type_descriptor=untyped,
            param_decls=[param.name, param.option, *filter(None, [param.field.short])],
            is_flag=isinstance(param.field, Switch),
            multiple=not isinstance(param.field, Switch),
            default=None,
        )
        for param in every
        if not param.positional
    ]
    words = TyperArgument(param_decls=["_words"], type_descriptor=untyped, nargs=-1, required=False)
    return TyperCommand("ledger", params=[words, *options], add_help_option=False)


def _takes_a_period(field: Field) -> bool:
    return isinstance(field, Place | Stretch) or field.metavar == "POINT"


def _whole_values(command: Command, words: list[str]) -> list[str]:
    """An option's value needs no quotes in `--heal 1d4 + 1` or in `--lasts 8 hours`, and
    `--at combat 5` is `--at combat:5`."""
    options = {param.option: param.field for param in command.params if not param.positional}
    arguments = [param.field for param in command.params if param.positional]
    joined: list[str] = []
    for word in words:
        flag, value = ["", "", *joined[-2:]][-2:]
        field = options.get(flag)
        if (
            isinstance(field, Amount) and not _OPTION.match(word) and dice.goes_on(value, word)
        ) or (isinstance(field, Duration) and Duration.read(f"{value} {word}")):
            joined[-1] = f"{value} {word}"
        elif PERIOD.fullmatch(f"{value}:{word}") and any(
            map(_takes_a_period, [field] if field else arguments)
        ):
            joined[-1] = f"{value}:{word}"
        else:
            joined.append(word)
    return joined


def _with_minus_signs(command: Command, words: list[str]) -> list[str]:
    """With a true minus sign, Typer doesn't take the -1 of `1d20 -1` for an option."""
    numbers = [p.field for p in command.own if p.positional and isinstance(p.field, Number)]
    may_be_negative = any(number.low < 0 for number in numbers)
    may_be_a_sum = any(isinstance(number, Amount) for number in numbers)

    def is_minus(earlier: str, word: str) -> bool:
        if _OPTION.match(earlier) or not word.startswith("-") or _OPTION.match(word):
            return False
        in_a_sum = dice.starts_like_one(earlier) or not earlier[:1].isalpha()
        return may_be_negative or (may_be_a_sum and bool(earlier) and in_a_sum)

    return [
        f"−{word[1:]}" if is_minus(earlier, word) else word
        for earlier, word in pairwise(["", *words])
    ]


def read(call: Call, command: Command, words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The words that are no options, and the options as they were typed."""
    reader = _reader(params(call, command))
    words = _with_minus_signs(command, _whole_values(command, words))
    try:
        parsed, *_ = reader.make_parser(typer.Context(reader)).parse_args(list(words))
    except typer.TyperException as error:
        message = error.format_message().rstrip(".")
        if re.match(r"No such option\W+-[\d.]", message):
            hint = "To take something back, use `undo` or `amend`; for damage, also `heal`."
            raise UsageError("A number can't be negative", hint) from None
        option = getattr(error, "option_name", None) if message.startswith("No such") else None
        if any(param.option == option and param.field.local for param in command.params):
            raise UsageError(
                f"{option} is for the command line",
                "Leave it out: no file can be reached from here.",
            ) from None
        elsewhere = option and _of_another_game(call, command.name, option)
        raise elsewhere or misuse(call, command, message) from None
    for param in params(call, command):
        if isinstance(given := parsed.get(param.name), list) and not param.field.many:
            if given[1:] and not isinstance(param.field, Choices):
                raise given_twice(param.option)
            parsed[param.name] = ",".join(given)
    return list(parsed.pop("_words", None) or ()), parsed


def rejoined(call: Call, command: Command, words: list[str]) -> list[str]:
    """`--by thug 2` means Thug 2, which takes the campaign to tell."""
    naming = [p for p in command.own if isinstance(p.field, Someone) and not p.positional]
    flags = {flag for p in naming for flag in (p.option, p.field.short) if flag}
    for at, word in enumerate(words):
        if word == "--":
            break
        flag, joined, name = word.partition("=")
        rest = [name, *words[at + 1 : at + 2]] if joined else words[at + 1 : at + 3]
        if flag in flags and len(rest) > 1 and rest[1].isdecimal():
            # The GM may name the hidden in what is recorded, even if the answer is public.
            names_are_the_gms = call.public and command.method and "--player" not in words
            log = call.unit.current_log()
            reader = (
                Reader.on(log, GM) if names_are_the_gms else call.reader(player="--player" in words)
            )
            if completes(reader.resolver, *rest):
                later = words[at + (2 if joined else 3) :]
                return [*words[:at], flag, " ".join(rest), *rejoined(call, command, later)]
    return words


def spellings(
    command: Command, words: list[str], options: dict[str, Any]
) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """The line as typed; and then, for where that is refused, with a bare `by NAME` as --by."""
    yield words, options
    lower = [word.lower() for word in words]
    if command.method and "by" in command.keywords - options.keys() and "by" in lower[1:-1]:
        at = lower.index("by", 1)
        yield words[:at], options | {"by": " ".join(words[at + 1 :])}


def values(
    call: Call, command: Command, words: list[str], options: dict[str, Any]
) -> dict[str, Any]:
    """What was given, by parameter, as a Python call would give it."""
    by_name, words = {}, command.regroup(words) if command.regroup and words else list(words)
    for param in command.params:
        field, text = param.field, options.get(param.name)
        if param.positional and words:
            if field.many or isinstance(field, Phrase):
                text, words = words if field.many else " ".join(words), []
            else:
                text = words.pop(0)
        elif param.positional:
            text = None
        if text is not None:
            by_name[param.name] = [*map(field.parse, text)] if field.many else field.parse(text)
    if words:
        error = misuse(call, command, f"Got unexpected extra words: {quoted(' '.join(words))}")
        error.hint = f"Text of several words needs quotes. {error.hint}"
        raise error
    return by_name
