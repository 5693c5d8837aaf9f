"""Slash commands, made from the declarations of the games that a server plays."""

import inspect
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Any

import discord
from discord import app_commands

from ledger.commands import catalogue
from ledger.commands.declare import FIGHT, Command, Param
from ledger.commands.syntax import completion, parser, tokens
from ledger.commands.syntax.line import Request
from ledger.errors import Refused
from ledger.fields import Number, Someone, Switch, Text
from ledger.games.game import Game
from ledger.hosting.filled import filled_in
from ledger.hosting.viewer import Viewing
from ledger.reading.calendar import clock

MOST_COMMANDS, MOST_OPTIONS, MOST_CHOICES, LONGEST = 100, 25, 25, 100
_LEFT_OUT = ("player", "csv", "gm", "as_markdown", "key", "before", "after", "played", "known_at")
_NAME = re.compile(r"[a-z0-9_-]{1,32}")
SHARE = Param("share", Switch("Post it in the channel, in the players' view."))

Runs = Callable[[discord.Interaction, str, dict[str, Any]], Awaitable[None]]
Completes = Callable[[str, str, discord.Interaction, str], Awaitable[list[str]]]
Slash = app_commands.Command[Any, ..., None] | app_commands.Group


def commands(games: Iterable[Game], runs: Runs, completes: Completes) -> list[Slash]:
    """Where games have a command of one name, it has the options of all of them."""
    alike = defaultdict(list)
    for game in games:
        for command in catalogue.every(game).values():
            if game.plays(command.book) and (command.task == FIGHT or command.slash):
                alike[command.name].append((command, _params(game, command)))
    made: dict[str, Slash] = {}
    for name, some in alike.items():
        group, _, inner = name.rpartition(" ")
        if not _NAME.fullmatch(inner) or inner in ("ledger", "campaign"):
            continue
        params = {param.name: param for _, own in some for param in own}
        needed = [key for key in params if all(key in _needed(*one) for one in some)]
        slash = _slash(inner, some[0][0], params, needed, runs, completes)
        if group:
            parent = made.setdefault(
                group, app_commands.Group(name=group, description="Start or end one.")
            )
            assert isinstance(parent, app_commands.Group)
            parent.add_command(slash)
        else:
            made[name] = slash
    return [*made.values()][:MOST_COMMANDS]


def _needed(command: Command, params: list[Param]) -> set[str]:
    needed = {param.name for param in params if param.required}
    if not command.form.number_each:
        needed |= {param.name for param in params if param.positional and param.field.bare}
    # A foe who joins as a player's character has their numbers posted, so the GM must say which.
    return {"add": needed | {"npc"}, "roll": needed - {"who"}}.get(command.name, needed)


def _params(game: Game, command: Command) -> list[Param]:
    """Where there is no room for all, as with `amend`, those of a hit are kept."""
    usual = getattr(catalogue.find("hit", game), "keywords", ())
    own = [
        param
        for param in command.params
        if game.plays(param.field.book) and not (param.field.local or param.field.fixed)
        if param.name not in _LEFT_OUT
    ]
    if own[MOST_OPTIONS:]:
        own = [p for p in own if p.positional or p.name in (*usual, "whole", "reason", "target")]
    return own if command.method else [*own, SHARE]


def _slash(
    name: str,
    command: Command,
    params: dict[str, Param],
    needed: list[str],
    runs: Runs,
    completes: Completes,
) -> app_commands.Command[Any, ..., None]:
    async def callback(interaction: discord.Interaction, **given: Any) -> None:
        await runs(interaction, command.name, {k: v for k, v in given.items() if v is not None})

    def completer(key: str) -> Any:
        async def complete(interaction: discord.Interaction, typed: str) -> Any:
            return choices(await completes(command.name, key, interaction, typed))

        return complete

    keys = [*dict.fromkeys([*needed, *params])][:MOST_OPTIONS]
    keyword = inspect.Parameter.KEYWORD_ONLY
    options = [
        inspect.Parameter(
            key,
            keyword,
            default=inspect.Parameter.empty if key in needed else None,
            annotation=bool if isinstance(params[key].field, Switch) else str,
        )
        for key in keys
    ]
    first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_ONLY)
    vars(callback)["__signature__"] = inspect.Signature([first, *options])
    names = {key: key if params[key].positional else params[key].option[2:] for key in keys}
    app_commands.rename(**{k: v for k, v in names.items() if [*names.values()].count(v) == 1})(
        callback
    )
    app_commands.describe(**{key: _help(params[key]) for key in keys})(callback)
    offered = (key for key in keys if not isinstance(params[key].field, Switch | Number))
    app_commands.autocomplete(**{key: completer(key) for key in offered})(callback)
    return app_commands.Command(
        name=name, description=command.help[:LONGEST] or name, callback=callback
    )


def _help(param: Param) -> str:
    if param.name == "npc":
        return "True for a foe, whose numbers stay secret. False for a player's character."
    if isinstance(param.field, Someone) and param.field.several:
        return "One name, or several with commas between."
    return (param.field.help or param.label)[:LONGEST]


def choices(texts: Iterable[str]) -> list[app_commands.Choice[str]]:
    fitting = [text for text in texts if 0 < len(text) <= LONGEST][:MOST_CHOICES]
    return [app_commands.Choice(name=text, value=text) for text in fitting]


def request(name: str, given: dict[str, Any], viewing: Viewing) -> Request:
    game = viewing.game
    if not (command := parser.lookup(viewing.call, name)) or given.keys() - command.keywords:
        what = f"`/{name}` with {min(given.keys() - command.keywords)}" if command else f"`/{name}`"
        raise Refused(f"{what} is for another game", f"This channel plays {game.title}.")
    fields = {param.name: param.field for param in command.params}
    if name == "why":  # Its name and number go together, as in a typed line.
        given = given | {"words": given["words"].replace(" ", ",")}
    filled = dict(given)
    if name == "roll" and "who" not in given:
        filled["who"] = [str(_own_character(viewing))]
    for key, text in given.items():
        if (field := fields[key]).many and not isinstance(field, Text):
            filled[key] = (
                split(text) if isinstance(field, Someone) else text.replace(",", " ").split()
            )
    return filled_in(viewing, name, {k: v for k, v in filled.items() if v is not False})


def _own_character(viewing: Viewing) -> int:
    reader = viewing.reader()
    seat = reader.seats().get((viewing.viewer.name or "").casefold())
    theirs = [who.id for who in reader.characters() if seat and who.id in seat.characters]
    if theirs[1:] and (turn := clock(reader).turn) in theirs:
        return turn or 0
    if len(theirs) != 1:
        raise Refused("Say who rolls", "Give --who.")
    return theirs[0]


def split(names: str) -> list[str]:
    return [*filter(None, map(str.strip, names.split(",")))]


def offers(name: str, key: str, typed: str, viewing: Viewing) -> Iterator[str]:
    """Each is the whole of the option's text. With no `name`, that is a typed line."""
    call = viewing.call
    if not name:
        words, last = completion.last_word(typed)
        for word in completion.offers(call, words, last):
            yield " ".join(map(tokens.quote, [*words, word]))
    elif (command := parser.commands(call).get(name)) and key in command.keywords:
        param = next(param for param in command.params if param.name == key)
        earlier, comma, last = typed.rpartition(",")
        for word in completion.matching(completion.values(call, command, param), last.strip()):
            yield f"{earlier}, {word}" if comma else word
