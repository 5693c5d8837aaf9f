"""What a prompt, a shell or a page offers to complete."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from ledger.commands import catalogue
from ledger.commands.call import Call
from ledger.commands.declare import Command, Param
from ledger.commands.syntax import parser, tokens
from ledger.errors import LedgerError
from ledger.fields import Field, Someone, Switch, Text, declared
from ledger.history import names
from ledger.history.positions import START
from ledger.reports.queries import prepared
from ledger.text import normalise, visible

_RECENT = 200


def last_word(line: str) -> tuple[list[str], str]:
    """The finished words of a line that is being typed, and the one in hand."""
    # The mark makes a word of nothing, when the line ends in a space.
    *words, typed = tokens.split(line[:1_000] + "\0", unfinished=True) or ["\0"]
    return words, typed[:-1]


def offers(call: Call, words: list[str], typed: str) -> list[str]:
    with suppress(LedgerError):
        return matching(_every(call, words, typed), typed, bool(words) and typed[:1] != "-")
    return []


def matching(every: Iterable[str], typed: str, loosely: bool = True) -> list[str]:
    start = normalise(typed)
    # A shell would obey a control code, and a name with one can still be typed by its start.
    safe = (offer for offer in dict.fromkeys(every) if visible(offer) == offer)
    return [
        offer
        for offer in safe
        if normalise(offer).startswith(start) or (loosely and names.starts(typed[:100], offer))
    ]


def _every(call: Call, words: list[str], typed: str) -> Iterable[str]:
    command, rest = parser.split(call, words)
    if command is None:
        return [*(name.split()[0] for name in parser.commands(call)), *catalogue.ALIASES, "help"]
    game = call.game()
    every = [p for p in parser.params(call, command) if game.plays(p.field.book)]
    every = [p for p in every if call.player is None or p.field.open]
    options = {flag: p for p in every if not p.positional for flag in (p.option, p.field.short)}
    if typed.startswith("-"):
        return (flag for flag in options if flag.startswith("--"))
    if command.group and not rest:
        return (
            name.split()[1] for name in parser.commands(call) if name.startswith(f"{command.name} ")
        )
    param = options.get(rest[-1]) if rest and rest[-1] else None
    if param is None or isinstance(param.field, Switch):
        arguments = [p for p in every if p.positional]
        last = next((n for n, p in enumerate(arguments) if p.field.many), len(arguments) - 1)
        param = arguments[min(len(rest), last)] if arguments else None
    return values(call, command, param) if param else ()


def values(call: Call, command: Command, param: Param) -> Iterator[str]:
    match command.offers.get(param.name):
        case "retired":
            yield from call.reader().names(retired=True)
        case "counters":
            yield from (c.name for who in call.reader().characters() for c in who.counters or ())
        case "encounters":
            yield from (encounter.title for encounter in prepared.encounters(call.reader()))
        case "bestiary":
            yield from (foe["name"] for foe in prepared.bestiary(call.reader()))
        case "rules":
            yield from call.game().house_rules
    if isinstance(param.field, Someone) and command.offers.get(param.name) != "retired":
        yield from call.reader().names()
    elif isinstance(param.field, Text) and param.field.choices:
        yield from texts(call, param.field)
    yield from param.field.choices


def texts(call: Call, wanted: Field) -> list[str]:
    """What a field, or another with the same choices, has held of late; and then its choices."""
    alike = {
        (kind, key)
        for kind, cls in call.game().events.items()
        for key, field in declared(cls).items()
        if field.choices is wanted.choices
    }
    kinds, reader = {kind for kind, _ in alike}, call.reader()
    recent = islice(
        reader.events(START, reader.at, kinds=kinds, backward=True), _RECENT if kinds else 0
    )
    used = (
        value for seen in recent for key, value in seen.fields.items() if (seen.kind, key) in alike
    )
    return [*dict.fromkeys((*used, *wanted.choices))]
