"""One command being run: who asks, and who reads the answer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, TypeVar

from ledger.commands.declare import Command, Fields
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused
from ledger.fields import Switch, not_together
from ledger.games.game import Game
from ledger.history.points import Point
from ledger.reading.audience import PREVIEW, Audience
from ledger.reading.reader import Reader
from ledger.reports.answer import Answer

T = TypeVar("T")


class Call:
    """Who asks, and who reads the answer.

    With the audience `PREVIEW` and no `player`, it is the GM's command, answered in public.
    """

    audience: Audience
    player: str | None = None
    """The player who gives the command, and so may do only what their seat allows."""
    author: str | None = None
    key: str | int | None = None
    words: Sequence[str] = ()
    """Those of the line, if one was typed."""
    lazy = False
    """An outcome may never be read, so it is worked out only then."""
    wants_data = True
    stored: str | None = None
    """What the command has done for good, to be said if its answer can't be."""
    settings: ClassVar[Fields] = {"json": Switch("It changes nothing here.", open=True)}
    """The options that every command takes."""
    own: ClassVar[tuple[str, ...]] = ()
    """The commands of this front end alone, which may run where no campaign can be opened."""
    modules: ClassVar[tuple[str, ...]] = ()
    """Where those are declared."""

    def __init__(
        self,
        unit: UnitOfWork,
        audience: Audience,
        *,
        player: str | None = None,
        author: str | None = None,
        key: str | int | None = None,
        lazy: bool = False,
        wants_data: bool = True,
    ) -> None:
        """`player` is needed only where their answer is shared with all the players."""
        if not isinstance(audience, Audience) or (audience.is_gm and player is not None):
            raise TypeError(f"{audience!r} is not an audience for this call")
        self._unit, self.audience = unit, audience
        self.player = player if audience.player is None else audience.player
        self.author, self.key, self.lazy, self.wants_data = author, key, lazy, wants_data

    @property
    def public(self) -> bool:
        """The GM or a spectator asks, and all the players may read the answer."""
        return not self.audience.is_gm and self.player is None

    @property
    def unit(self) -> UnitOfWork:
        return self._unit

    def game(self) -> Game:
        return self.unit.log.game

    def configure(self, settings: Mapping[str, Any]) -> None:
        """Takes the values of its `settings`."""

    def permit(self, command: Command, given: Mapping[str, Any]) -> None:
        """A front end may refuse a line."""

    @property
    def asks(self) -> bool:
        """Whether it can, and should, `confirm`."""
        return False

    def confirm(self, preview: Answer) -> None:
        """Raises Refused, unless whoever typed the line agrees."""

    def progress(self, doing: str) -> AbstractContextManager[Callable[[int, int], None] | None]:
        return nullcontext()

    def report(
        self,
        make: Callable[[Reader], T],
        at: Point | None,
        known_at: Point | None,
        *,
        player: bool,
        gm: bool,
        handout: bool,
    ) -> tuple[T, T]:
        """A report for its data, and to be shown. What is made to hand out shows the players' view
        unless `gm`; the data is still that of whoever asked."""
        if player and gm:
            raise not_together("--player", "--gm")
        own = self.reader(at, known_at, player)
        if gm or not handout or not self.audience.is_gm or player:
            return (result := make(own)), result
        try:
            shown = make(self.reader(at, known_at, player=True))
        except Refused as refusal:
            make(own)
            raise Refused(
                f"In the players' view: {refusal.message}", "Add --gm for the GM's copy."
            ) from None
        return make(own) if self.wants_data else shown, shown

    def reader(
        self, at: Point | None = None, known_at: Point | None = None, player: bool = False
    ) -> Reader:
        """With `player`, the GM reads as the players do."""
        audience = PREVIEW if player and self.audience.is_gm else self.audience
        return Reader.on(self.unit.current_log(), audience, at, known_at)
