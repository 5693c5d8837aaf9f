"""A form for each command that records, made from its declaration."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ledger import events as ev
from ledger.commands.builtin import amendment
from ledger.commands.declare import FIGHT, RECORDS, Command, Param, Phrase
from ledger.fields import Choice, Choices, Field, Number, Someone, Switch, declared
from ledger.games.game import Game
from ledger.history import times
from ledger.history.steps import Step
from ledger.text import capital
from ledger.web.viewer import Viewing

_TITLES = {
    "add": "Add a character",
    "combat start": "Start a combat",
    "combat end": "End the combat",
    "session start": "Start a session",
    "session end": "End the session",
    "rules set": "Change a house rule",
    "round": "Next round",
    "next": "Give the turn",
    "set": "Change sheet",
    "seat": "Seat a player",
}


@dataclass(frozen=True)
class Input:
    name: str
    """An option, or the place of an argument."""
    label: str
    sort: str
    """people, each, person, keypad, number, switch, choice or text."""
    help: str = ""
    required: bool = False
    choices: Sequence[str] = ()
    several: bool = False
    mine: bool = False
    """It offers only the player's own characters."""
    value: str = ""
    offers: str = ""
    """The start of a line whose completions it offers."""


@dataclass(frozen=True)
class Form:
    command: str
    title: str
    help: str
    task: str
    inputs: list[Input]
    more: list[Input]
    """Folded away."""
    personal: bool = False
    """It is about one character or several."""
    quick: bool = False
    """A name is all that it needs."""
    placed: bool = False
    """It has a place in the story, and so can be inserted."""
    wanting: bool = False
    """It needs one of its options, whichever that is."""


def plain(help: str) -> str:
    """Without the sentences that speak of the command line."""
    sentences = re.split(r"(?<=\.)\s+|, (?=or --)", re.sub(r"(?<=until )`(\w+)`", r"\1", help))
    kept = " ".join(one for one in sentences if not re.search("`|--|id:", one))
    return kept if kept.endswith(".") or not kept else f"{kept}."


def input_for(param: Param, name: str | None = None) -> Input:
    field, label = param.field, param.field.label or param.option.lstrip("-").replace("-", " ")
    sorts = ((Switch, "switch"), (Someone, "person"), (Number, "number"), (Choices, "text"))
    sort = next((word for cls, word in (*sorts, (Choice, "choice")) if isinstance(field, cls)), "")
    help = plain(field.help)
    if isinstance(field, Phrase) and 0 < len(help) < 25:
        label, help = help.rstrip("."), ""
    several = field.many and not isinstance(field, Phrase)
    return Input(
        name or param.option,
        capital(label.removeprefix("the ")) if re.search("[aeiouy]", label) else label.upper(),
        "text" if not sort or (several and sort == "number") else sort,
        help,
        param.required or field.needed or (param.spread and field.metavar[0] != "["),
        field.choices,
        several,
    )


def _arguments(game: Game, command: Command, params: list[Param]) -> Iterator[Input]:
    cls = game.events.get(command.name)
    for place, param in enumerate(param for param in params if param.positional):
        one, usage = input_for(param, str(place)), param.field.metavar
        if param.name == "rule":
            rules = [key for key, option in game.options.items() if game.plays(option.book)]
            one = replace(one, sort="choice", choices=rules)
        if one.sort != "person":
            yield replace(one, label="Events") if one.several else one
        elif command.name == "initiative":
            yield replace(one, label="Highest goes first", sort="each", help="")
        elif command.name == "return":  # They are not on the table, to be picked from it.
            yield Input(one.name, "Who", "text", "Their name.", required=True, offers=command.name)
        else:
            yield replace(one, label="Who", sort="people", help="", several="…" in usage)
            if cls and (bare := game.number_field(cls)):
                field = declared(cls)[bare]
                needed = not any(p.field.bare and p.name != bare for p in params)
                yield Input(str(place + 1), field.title(bare), "keypad", required=needed)
            elif "NEW" in usage:
                yield Input(str(place + 1), "New name", "text", required=True)


def form_for(game: Game, command: Command, *, player: bool) -> Form:
    cls = game.events.get(command.name)
    bare = game.number_field(cls) if cls else None
    params = [
        param
        for param in command.params
        if game.plays(param.field.book) and (param.field.open or not player)
        if param.name not in RECORDS and (param.positional or param.name != bare)
    ]
    inputs, more = [*_arguments(game, command, params)], list[Input]()
    keypad = any(one.sort == "keypad" for one in inputs)
    for param in (param for param in params if not param.positional):
        one = input_for(param)
        aside = param.name in command.shared or (
            keypad and one.sort != "person" and not one.choices
        )
        (more if aside and not one.required else inputs).append(one)
    inputs.sort(key=lambda one: not (one.required or one.name.isdecimal()))
    if player and (own := getattr(cls, "player", "")):
        theirs = "0" if own == "character" else f"--{own}"
        inputs = [replace(i, mine=True, required=True) if i.name == theirs else i for i in inputs]
    personal = bool(inputs) and inputs[0].sort == "people"
    needs = keypad or (cls and cls.one_of) or any(one.required for one in inputs[1:])
    title = _TITLES.get(command.name, capital(command.name))
    return Form(
        command.name,
        "Take a hit" if player and command.name == "hit" else title,
        "" if player and keypad else plain(command.help),
        command.task,
        inputs,
        more,
        personal,
        personal and command.task == FIGHT and command.name in game.by_kind and not needs,
        "before" in command.shared,
        bool(cls and cls.one_of) and not keypad,
    )


def every(desk: Viewing) -> list[Form]:
    """An amendment's form depends on its event, so that one is made when it is wanted."""
    recording = (c for c in desk.commands().values() if c.method and c.name != "amend")
    return [form_for(desk.game, command, player=not desk.viewer.gm) for command in recording]


def amending(game: Game, step: Step) -> Form:
    """Filled in as the event stands. The page sends only what is changed."""
    cls, had = type(step.event), ev.fields_of(step.event)
    offered, inputs, more = amendment.options(game), list[Input](), list[Input]()
    had["played"] = times.local(step.played)
    for name, field in {**declared(cls), **cls.extras, "played": offered["played"]}.items():
        if field.fixed or name == "reason" or not game.plays(field.book):
            continue
        unnamed = field.bare and not field.flag and isinstance(field, Number)
        one = input_for(Param(name, field), "1" if unnamed else None)
        one = replace(one, value=_typed(field, had.get(name)), required=name in ev.required(cls))
        (inputs if name in had and name != "played" else more).append(one)
    inputs.append(Input("--reason", "Reason", "text", "Why, for the audit."))
    return Form("amend", f"Amend #{step.number}", "", "", inputs, more)


def _typed(field: Field, value: Any) -> str:
    if value is None or value is False:
        return ""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return f"id:{value}" if isinstance(field, Someone) else "on" if value is True else str(value)
