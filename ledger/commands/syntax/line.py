"""A typed line, parsed once into a command and its values."""

from contextlib import suppress
from typing import Any, NamedTuple

from ledger.commands import players
from ledger.commands.call import Call
from ledger.commands.dispatch import perform
from ledger.commands.reply import Reply
from ledger.commands.syntax import help, parser, tokens
from ledger.errors import LedgerError, Refused, StoreError, UsageError, quoted
from ledger.fields import check_text

_MOST_OPTIONS = 200


class Request(NamedTuple):
    """It is plain data, so that another process can answer it."""

    command: str
    spellings: list[dict[str, Any]]
    """The values; and then those of any other reading, to try if they are refused.
    With none, it asks for help."""


def parse(call: Call, words: list[str]) -> Request:
    tokens.check_length(words)
    if sum(word.startswith("-") for word in words) > _MOST_OPTIONS:
        raise UsageError(f"The line has over {_MOST_OPTIONS} options", "Shorten it.")
    call.words = words = parser.undashed(words, parser.settings(call))
    command, words = parser.split(call, words)
    if command is None:
        if "--help" not in words:
            raise UsageError("No command was given", "`help` lists them.")
        return Request("", [{}] if "all" in words else [])
    known = (*command.params, *parser.settings(call))
    call.words, words = (parser.undashed([*some], known) for some in (call.words, words))
    if call.player is not None:
        players.permit(command, {})
    words, options = parser.read(call, command, parser.rejoined(call, command, words))
    if options.pop("help", False):
        return Request(command.name, [])
    call.permit(command, options)
    call.configure({name: options.pop(name) for name in call.settings if name in options})
    *earlier, last = parser.spellings(command, words, options)
    readings = []
    for spelling in earlier:
        with suppress(Refused):
            readings.append(parser.values(call, command, *spelling))
    return Request(command.name, [*readings, parser.values(call, command, *last)])


def run(call: Call, request: Request) -> Reply:
    if not request.command:
        return help.of_all(call, every=bool(request.spellings))
    if (command := parser.lookup(call, request.command)) is None:
        raise UsageError(f"There is no command {quoted(request.command)}", "`help` lists them.")
    if not request.spellings:
        return help.of(call, command)
    for values in request.spellings[:-1]:
        with suppress(Refused):
            return perform(call, command, values)
    return perform(call, command, request.spellings[-1])


def parse_text(call: Call, text: str) -> Request:
    words = tokens.split(text)
    check_text("The line", text)
    return parse(call, words)


def is_blank(text: str) -> bool:
    return text.strip()[:1] in ("", "#")


def answer(call: Call, text: str) -> Reply:
    """A refusal is a Reply too."""
    try:
        if is_blank(text):
            return Reply.saying({}, "Nothing was asked. `help` lists the commands.")
        return run(call, parse_text(call, text))
    except LedgerError as error:
        return Reply.refusing(as_told(call, error))


def as_told(call: Call, error: LedgerError) -> LedgerError:
    """The error as this caller may hear it."""
    if not isinstance(error, StoreError):
        return error
    if call.audience.is_gm:
        return StoreError(error.message, error.hint, **error.details, unavailable=True)
    # Its own words name the GM's files.
    return StoreError(
        "The campaign can't be reached just now", "Try again shortly.", unavailable=True
    )
