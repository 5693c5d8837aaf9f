"""Who is looking, and the campaign as they may see it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ledger.commands.call import Call
from ledger.commands.declare import Command
from ledger.commands.syntax import completion, line, parser
from ledger.commands.syntax.line import Request
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused
from ledger.history.points import Point
from ledger.hosting.connections import Lane
from ledger.reading.audience import GM, PLAYERS, Audience, one_player
from ledger.reading.reader import Reader

T = TypeVar("T")


class Viewer(NamedTuple):
    gm: bool
    name: str | None = None
    """None for a spectator, who only reads."""
    link: str = ""
    """The hash of their token."""
    owner: bool = False
    """They started the server, and may open its other campaigns."""
    shared: bool = False
    """What is made for them goes to the other players too."""

    @property
    def player(self) -> str | None:
        return None if self.gm else self.name

    @property
    def runs(self) -> bool:
        """They run the table, and don't just watch with the GM's view."""
        return self.gm and self.name is not None

    @property
    def audience(self) -> Audience:
        if self.gm:
            return GM
        return PLAYERS if self.shared or self.name is None else one_player(self.name)

    @property
    def peers(self) -> object:
        """Equal for those who are shown the same pages. Each GM has an `undo` of their own."""
        return self.gm, None if self.shared else self.name, self.shared

    @property
    def lane(self) -> Lane:
        return Lane.GM if self.gm else Lane.GUESTS


class Viewing:
    def __init__(self, unit: UnitOfWork, viewer: Viewer) -> None:
        self.viewer, self.log, self.game = viewer, unit.log, unit.log.game
        author = viewer.name if viewer.gm else None
        self.call = Call(unit, viewer.audience, player=viewer.player, author=author)

    def reader(self, at: Point | None = None) -> Reader:
        return self.call.reader(at)

    def commands(self) -> dict[str, Command]:
        return parser.commands(self.call)

    def complete(self, unfinished: str) -> list[str]:
        return completion.offers(self.call, *completion.last_word(unfinished))

    def ask(self, command: str, **values: Any) -> Any:
        """A report's data. A refusal is raised."""
        self.call.wants_data = False
        given = {name: value for name, value in values.items() if value is not None}
        return line.run(self.call, Request(command, [given])).value


def address_number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise Refused("That is not a place in the story", "Go back to the table.")
    return int(text)


def viewed(viewer: Viewer, work: Callable[[Viewing], T], unit: UnitOfWork) -> T:
    return work(Viewing(unit, viewer))
