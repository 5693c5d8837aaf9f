"""A form for each command that records, made from its declaration."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from ledger import events as ev
from ledger.advice import Advice, Named
from ledger.commands.declare import DESCRIBES, FIGHT, RECORDS, Command, FormHints, Param, Phrase
from ledger.commands.players import GIFTS
from ledger.commands.syntax import parser
from ledger.fields import (
    Among,
    Amount,
    Choice,
    Choices,
    Field,
    Number,
    Score,
    Someone,
    Switch,
    Text,
    declared,
)
from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.history import times
from ledger.hosting.viewer import Viewing
from ledger.text import capital

_OPTION = re.compile(r"--[a-z][a-z-]*")
_MOST_OPTIONS = 4
_USUAL = ("by", "against", "purpose", "ac", "off", "secret")
"""A form with more options than that leads with its first two, these, and what a log can hold."""


@dataclass(frozen=True)
class Input:
    name: str
    """That of its parameter."""
    label: str
    sort: str
    """Which widget draws it: see `field` in form.html."""
    help: str = ""
    required: bool = False
    choices: Sequence[str] = ()
    several: bool = False
    mine: bool = False
    """It offers only the player's own characters."""
    value: str = ""
    offers: str = ""
    """The start of a line whose completions it offers."""
    argument: bool = False
    """It is what the command is about, and not a detail."""
    keys: Sequence[str] = ()
    """A keypad's keys besides the digits, or the sign of an `among`."""


@dataclass(frozen=True)
class Form:
    command: str
    title: str
    help: str
    task: str
    inputs: list[Input]
    more: list[Input]
    """Folded away."""
    hints: FormHints
    personal: bool = False
    """It is about one character or several."""
    quick: bool = False
    """A name is all that it needs."""
    placed: bool = False
    """It has a place in the story, and so can be inserted."""
    wanting: bool = False
    """It needs one of its options, whichever that is."""
    deed: bool = False
    """With it, a player's character acts on someone else."""
    handy: bool = False
    """A character's sheet has a button for it."""
    number: str = ""
    """The input for a number that was keyed before that button was tapped."""

    @property
    def key(self) -> str:
        return f"{self.command} by" if self.deed else self.command


def input_for(param: Param) -> Input:
    field, label, help = param.field, param.field.caption or param.label, param.field.help
    if isinstance(field, Among):
        return Input(param.name, label, "among", help, keys=[field.sign])
    sorts = (
        (Switch, "switch"),
        (Someone, "person"),
        (Score, "decimal"),
        (Number, "number"),
        (Choices, "words"),
    )
    sort = next((word for cls, word in (*sorts, (Choice, "choice")) if isinstance(field, cls)), "")
    if isinstance(field, Phrase) and not field.caption and 0 < len(help) < 25:
        label, help = help.rstrip("."), ""
    return Input(
        param.name,
        capital(label.removeprefix("The ")) if re.search("(?i)[aeiouy]", label) else label.upper(),
        "text" if not sort or (field.many and sort == "number") else sort,
        help,
        param.required,
        field.choices,
        field.many and not isinstance(field, Text),
        argument=param.positional,
    )


def _dice_keys(field: Amount) -> tuple[str, ...]:
    return ("d", "+", "-", *(("kh", "kl") if field.each else ("*", "/")))


def _argument(game: Game, command: Command, param: Param) -> Input:
    box, field, offer = input_for(param), param.field, command.offers.get(param.name)
    if param.name in command.form.hidden:
        return replace(box, sort="hidden")
    if offer == "rules":
        rules = [key for key, option in game.house_rules.items() if game.plays(option.book)]
        return replace(box, sort="choice", choices=rules)
    if offer == "retired":  # They are not on the table, to be picked from it.
        return replace(box, sort="text", help="Their name.", several=False, offers=command.name)
    if offer:
        offers = f"{command.name} _" if param is not command.own[0] else command.name
        return replace(box, offers=offers)
    if field.bare:
        cls = game.events[command.name]
        instead = sum(other.bare and game.plays(other.book) for other in declared(cls).values()) > 1
        return Input(
            box.name,
            field.caption or field.title(game.number_field(cls) or ""),
            "keypad",
            "",
            not instead,
            argument=True,
            keys=_dice_keys(field) if isinstance(field, Amount) else (),
        )
    if not isinstance(field, Someone):
        return replace(box, label="Events") if box.several else box
    if command.form.number_each:
        return replace(box, label="Highest goes first", sort="each", help="")
    return replace(box, label="Who", sort="people", help="", several=field.several)


@cache
def form_for(game: Game, command: Command, *, player: bool, deed: bool = False) -> Form:
    cls = game.events.get(command.name)
    bare = game.number_field(cls) if cls else None
    params = [
        param
        for param in command.params
        if game.plays(param.field.book) and (param.field.open or not player)
        if param.name not in (*RECORDS, command.form.nested)
        if param.positional or param.name != bare
    ]
    inputs, more = [_argument(game, command, p) for p in params if p.positional], list[Input]()
    if command.form.number_each:
        del inputs[1:]
        params = [param for param in params if param.name not in ("out", "roll")]
    keypad = any(box.sort == "keypad" for box in inputs)
    for param in (param for param in params if not param.positional):
        box = input_for(param)
        if param.name in command.form.hidden:
            box = replace(box, sort="hidden")
        if param.name in (command.form.players_ticked if player else command.form.ticked):
            box = replace(box, value="on")
        if param.name in command.offers:
            box = replace(box, offers=f"{command.name} {param.option}")
        aside = param.name in (*command.shared, "encounter") or (
            keypad
            and box.sort not in ("person", "among")
            and not (box.choices or box.name in ("weapon", "purpose", "vs"))
        )
        (more if aside and not box.required else inputs).append(box)
    needed = {param.name for param in params if param.field.needed}
    options = [box for box in inputs if not (box.argument or box.required or box.name in needed)]
    if options[_MOST_OPTIONS:] and (keypad or not command.form.unfolded):
        logged = (
            p.name for p in params if p.field.columns is not None and cls is not game.Condition
        )
        sheet = (p.name for p in params if p.field.book and command.name == ev.Add.kind)
        usual = {*_USUAL, *logged, *sheet}
        rare = [box for box in options[2:] if box.name not in usual]
        inputs, more = [box for box in inputs if box not in rare], rare + more
    inputs.sort(
        key=lambda box: (
            not (box.required or box.argument or box.name in needed or box.sort == "among")
        )
    )
    if player and cls and issubclass(cls, ev.CharacterEvent) and (own := cls.player):
        theirs = "by" if deed else "who" if own == "character" else own
        inputs = [replace(i, mine=True, required=True) if i.name == theirs else i for i in inputs]
        inputs = [box for box in inputs if not (deed and box.name == "off")]
    personal = bool(inputs) and inputs[0].sort == "people"
    needs = keypad or (cls and cls.one_of) or any(box.required for box in inputs[1:])
    own_deed = personal and command.name in game.by_kind
    plain = own_deed and command.task == FIGHT and not needs
    amounts = [param.name for param in params if isinstance(param.field, Amount)]
    hints = command.form
    title = hints.deed_title if deed else hints.players_title if player else ""
    return Form(
        command.name,
        title or hints.title or capital(command.name),
        "" if player and keypad else command.help,
        command.task,
        inputs,
        more,
        hints,
        personal,
        plain and bool(cls and cls.quick),
        "before" in command.shared,
        bool(cls and cls.one_of) and not keypad,
        deed,
        plain or (own_deed and (keypad or hints.handy)),
        next((box.name for box in inputs if box.sort == "keypad"), amounts[-1] if amounts else ""),
    )


def every(viewing: Viewing) -> list[Form]:
    game, player, forms = viewing.game, not viewing.viewer.gm, []
    for command in (c for c in viewing.commands().values() if c.method and not c.form.per_event):
        if (
            player
            and command.form.deed_title
            and ("by" in command.keywords or command.name in GIFTS)
        ):
            forms.append(form_for(game, command, player=True, deed=True))
        forms.append(form_for(game, command, player=player))
    return forms


def changing(
    game: Game,
    cls: type[ev.Event],
    offered: Mapping[str, Field],
    had: Mapping[str, Any],
    alike: int,
) -> tuple[list[Input], list[Input]]:
    """The inputs for the fields that an event has, and for the rest. Each is filled in as the event
    stands, and the page sends only what is changed. Its command recorded `alike` such events."""
    inputs, more = list[Input](), list[Input]()
    usual = {*had, *(field.sets for field in cls.extras.values() if isinstance(field, Among))}
    for name, field in offered.items():
        if (
            field.fixed
            or name == "reason"
            or isinstance(field, Among)
            or not game.plays(field.book)
        ):
            continue
        unnamed = field.bare and not field.flag and isinstance(field, Number)
        key = "number" if unnamed else "target" if name == "character" else name
        box, needed = input_for(Param(name, field)), name in ev.required(cls)
        box = replace(box, name=key, value=field.typed(had.get(name)), required=needed)
        (inputs if name in usual and name != "played" else more).append(box)
    if alike > 1:
        label = f"All {alike:,} of that command"
        inputs.append(Input("whole", label, "switch", "Make the same change to each."))
    return inputs, more


def amending(game: Game, seen: Seen, alike: int) -> Form:
    cls, had = game.events[seen.kind], seen.fields | {"played": times.local(seen.played)}
    offered = {**declared(cls), **cls.extras, "played": DESCRIBES["played"]}
    inputs, more = changing(game, cls, offered, had, alike)
    inputs.append(Input("reason", "Reason", "text", "Why, for the audit."))
    return Form("amend", f"Amend #{seen.number}", "", "", inputs, more, FormHints())


def in_page_words(viewing: Viewing, asked: str, message: str) -> str:
    """A refusal of the command that was `asked`, with each option called what its box is."""
    commands = filter(None, (parser.lookup(viewing.call, name) for name in ("amend", asked)))
    labels = {param.option: input_for(param).label for one in commands for param in one.params}
    message = _OPTION.sub(lambda m: f"“{labels[m[0]]}”" if m[0] in labels else m[0], message)
    return re.sub(r"`([a-z -]+)`", lambda m: f"“{capital(m[1])}”", message)


def button(viewing: Viewing, advice: Advice) -> dict[str, str] | None:
    """Its label, and the data by which a tap opens the right sheet."""
    command = parser.lookup(viewing.call, advice.command)
    if not (command and command.method and (command.open or viewing.viewer.gm)):
        return None
    about = [
        arg.name or f"#{arg.id}" if isinstance(arg, Named) else f"#{arg}" for arg in advice.args
    ]
    label = " ".join([form_for(viewing.game, command, player=False).title, *about[:3]])
    label = f"Clear {off}" if (off := advice.options.get("off")) else label
    if command.form.per_event or command.form.nested:
        return {"label": label, "event": str(advice.args[0])}
    given: dict[str, Any] = {command.own[0].name: advice.args} if advice.args else {}
    given |= {name: (value,) for name, value in advice.options.items()}
    preset = {name: [str(getattr(one, "id", one)) for one in some] for name, some in given.items()}
    return {"label": label, "form": command.name, "set": json.dumps(preset), "about": label}
