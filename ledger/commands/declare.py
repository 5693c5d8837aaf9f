"""How a command is declared: a function, each of whose parameters is annotated with a Field."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from ledger.fields import Field, Place, Someone, Switch, Text, field_in
from ledger.games.game import Game

F = TypeVar("F", bound=Callable[..., Any])
Fields = Mapping[str, Field]

TASKS = START, CHARACTERS, PREPARE, FIGHT, TIME, CORRECT, LOOK, HISTORY, FILES = (
    *("Start", "Characters", "Prepare", "Fight and recover", "Time and rules", "Correct"),
    *("Look and audit", "History", "Files and proof"),
)

POINTS = (int, date)
"""What Python may give a point in time as, besides text."""
RECORDS: Fields = {
    "dry_run": Switch("Show what would change; store nothing.", open=True),
    "key": Text("A repeat with the same key records nothing.", open=True, also=(int,)),
}
DESCRIBES: Fields = {
    "note": Text("A note on the event.", open=True),
    "played": Text("When it was played, if not now.", metavar="WHEN", also=(date,)),
    **RECORDS,
}
TELLS: Fields = {
    "before": Place("It happened before event N, or a period such as combat:2."),
    "after": Place("It happened after event N, or a period."),
    **DESCRIBES,
}

Names = Annotated[str, Someone("Only these characters.", metavar="[NAME…]", many=True, open=True)]
At = Annotated[
    str | None,
    Text(
        "Just after an event number, session:3, combat:2:3, a name or a date.",
        metavar="POINT",
        open=True,
        also=POINTS,
    ),
]
KnownAt = Annotated[
    str | None,
    Text(
        "What the table believed then, before corrections.", metavar="POINT", open=True, also=POINTS
    ),
]
Player = Annotated[bool, Switch("The players' view, without the GM's secrets.", open=True)]
Csv = Annotated[bool, Switch("Print CSV.", open=True)]
Markdown = Annotated[
    bool, Switch("The players' view, as text to paste into a chat.", flag="--markdown", open=True)
]
Gm = Annotated[bool, Switch("The GM's copy, secrets and all, and not the players'.")]
Html = Annotated[
    str | None,
    Text("Write the players' view as one page that needs no network.", metavar="FILE", local=True),
]
Turns = Annotated[bool, Switch("The turns and initiatives too.", open=True, caption="Show turns")]
Force = Annotated[bool, Switch("Replace the file if it exists.", local=True)]
Session = Annotated[
    str | None,
    Text(
        "Only this session: a number, a title, or a range such as 2-4.",
        metavar="N",
        open=True,
        also=(int,),
    ),
]
Combat = Annotated[
    str | None,
    Text("Only this combat: a number, a name or a range.", metavar="N", open=True, also=(int,)),
]


class Phrase(Text):
    """An argument that takes the rest of the words, as one text."""


class Param(NamedTuple):
    name: str
    field: Field
    positional: bool = False
    required: bool = False
    spread: bool = False
    """Each of its words is an argument of the function."""

    @property
    def option(self) -> str:
        return self.field.option(self.name)

    @property
    def called(self) -> str:
        return f"argument {self.field.metavar}" if self.positional else f"option {self.option}"

    @property
    def label(self) -> str:
        return self.field.title(self.option.lstrip("-").replace("-", "_"))

    @property
    def usage(self) -> str:
        field = self.field
        if self.positional:
            return field.metavar
        value = self.name.upper() if field.choices and field.metavar == "TEXT" else field.metavar
        return self.option if isinstance(field, Switch) else f"{self.option} {value}"


Offer = Literal["retired", "counters", "bestiary", "encounters", "rules"]
"""What completes an argument or an option, where its field alone doesn't say."""


@dataclass(frozen=True)
class FormHints:
    """How a page shows a command, where its parameters alone don't say."""

    title: str = ""
    players_title: str = ""
    deed_title: str = ""
    """For the form by which a player's character does it to someone else."""
    per_event: bool = False
    """Its form depends on the event that it is about, so it is made when that is tapped."""
    number_each: bool = False
    """It lists everyone, each with a box for a number of their own."""
    unfolded: bool = False
    """All its options are in sight, however many there are."""
    handy: bool = False
    """A character's sheet has a button for it, though it has no keypad."""
    changes: bool = False
    """It starts filled in with what the character has now."""
    encounters: bool = False
    """It has a button for each prepared encounter."""
    ticked: tuple[str, ...] = ()
    """Switches that are on to begin with."""
    players_ticked: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """What the page fills in itself."""
    nested: str = ""
    """An option that takes the form of the command of the same name."""


@dataclass(frozen=True, eq=False)
class Command:
    name: str
    task: str
    example: str
    help: str
    run: Callable[..., Any]
    """It takes an Operation first if it records, and otherwise a Call."""
    own: tuple[Param, ...]
    shared: Fields
    """The options that its Operation or Call takes for it."""
    method: str = ""
    """If it records: its name in Python. A retry's fingerprint holds this, so it never changes."""
    open: bool = False
    """A player may run it, with those of its options that are open too."""
    public: bool = False
    """It reads through the GM's screen, so that its answer can be made fit for the players."""
    local: bool = False
    """It reaches outside the campaign, so no typed line from a page or a bot has it."""
    book: str | None = None
    regroup: Callable[[list[str]], list[str]] | None = None
    """From the typed words to one for each argument, where that takes more than counting."""
    group: bool = False
    """Other commands' names start with its own, as `session start` does."""
    keeps_copy: str = ""
    """A dated copy is kept before it runs, for this reason."""
    asks_when_bare: bool = False
    """At a terminal it asks first if it has no arguments, as a shell drops `#3` as a comment."""
    gives_receipt: bool = False
    false_unsets: bool = False
    """Any of its options can be False, which takes that option off an event."""
    reads_all: bool = False
    """It may read the whole log, so a server runs it apart."""
    slash: bool = False
    """It is a slash command in Discord, as all of the task FIGHT are."""
    offers: Mapping[str, Offer] = field(default_factory=dict)
    python_names: Mapping[str, str] = field(default_factory=dict)
    """What its Python method calls a parameter, where that differs."""
    form: FormHints = FormHints()

    @property
    def only_groups(self) -> bool:
        return self.group and any(param.positional for param in self.own)

    @cached_property
    def params(self) -> tuple[Param, ...]:
        return (*self.own, *(Param(name, field) for name, field in self.shared.items()))

    @cached_property
    def keywords(self) -> frozenset[str]:
        return frozenset(param.name for param in self.params)


class Declaration(NamedTuple):
    build: Callable[[Game | None], Command]
    by_game: bool
    place: tuple[str, int]


DECLARED: dict[str, Declaration] = {}


def _params(function: Callable[..., Any]) -> list[Param]:
    params = []
    for p in list(inspect.signature(function).parameters.values())[1:]:
        if p.kind is not p.VAR_KEYWORD:
            spread, field = p.kind is p.VAR_POSITIONAL, field_in(p.annotation)
            required = field.needed if spread else p.default is p.empty
            params.append(Param(p.name, field, p.kind is not p.KEYWORD_ONLY, required, spread))
    return params


def command(
    name: str,
    task: str,
    example: str | Callable[[Game], str],
    shared: Fields | None = None,
    *,
    more: Callable[[Game], Fields] | None = None,
    by_game: bool = True,
    **marks: Any,
) -> Callable[[F], F]:
    """`more` gives the options that depend on the game, for the function's ** parameter."""

    def register(function: F) -> F:
        def build(game: Any) -> Command:
            own = [
                *_params(function),
                *(Param(*option) for option in (more(game) if more else {}).items()),
            ]
            shown = example if isinstance(example, str) else example(game)
            return Command(
                name,
                task,
                shown,
                function.__doc__ or "",
                function,
                tuple(own),
                shared or {},
                **marks,
            )

        asks = by_game and (more is not None or not isinstance(example, str))
        DECLARED[name] = Declaration(build, asks, (function.__module__, len(DECLARED)))
        return function

    return register
