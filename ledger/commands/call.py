"""One line being run: who asks, and what they get back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar

import msgspec
from rich.console import RenderableType

from ledger.commands.declare import Command, Fields
from ledger.commands.unit import UnitOfWork
from ledger.fields import Switch
from ledger.games.game import Game
from ledger.reports.reader import Reader
from ledger.reports.rows import Rows
from ledger.store.viewpoint import Point


@dataclass
class Result:
    """What a command answers. Only the forms that are wanted are made."""

    data: Any
    draw: Callable[[], Iterable[RenderableType]]
    more: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of its JSON."""
    markdown: Callable[[], str] | None = None
    as_markdown: bool = False
    """Markdown was asked for."""
    rows: Rows | None = None
    """CSV was asked for."""
    shorten: Callable[[], bool] | None = None
    """Drops something so that it may fit a screen, or says that nothing more can go."""
    remarks: Sequence[str] = ()
    """For standard error."""

    def json(self) -> dict[str, Any]:
        text = {"markdown": self.markdown()} if self.as_markdown and self.markdown else {}
        return {
            "ok": True,
            **msgspec.to_builtins(self.data),
            **msgspec.to_builtins(self.more),
            **text,
        }


class Call:
    author: str | None = None
    player: str | None = None
    public: bool = False
    key: str | None = None
    words: Sequence[str] = ()
    wants_data = True
    stored: str | None = None
    """What the command has done for good, to be said if its answer can't be."""
    settings: ClassVar[Fields] = {"json": Switch("It changes nothing here.", open=True)}
    """The options that every command takes."""
    own: ClassVar[tuple[str, ...]] = ()
    """The commands of this front end alone, which may run where no campaign can be opened."""
    modules: ClassVar[tuple[str, ...]] = ()
    """Where those are declared."""

    def __init__(self, unit: UnitOfWork, **who: Any) -> None:
        self._unit = unit
        vars(self).update(who)

    @property
    def unit(self) -> UnitOfWork:
        return self._unit

    def game(self) -> Game:
        return self.unit.log.game

    def configure(self, settings: Mapping[str, Any]) -> None:
        """Takes the values of its `settings`."""

    def permit(self, command: Command, given: Mapping[str, Any]) -> None:
        """A front end may refuse a line."""

    def progress(self, doing: str) -> AbstractContextManager[Callable[[int, int], None] | None]:
        return nullcontext()

    def reader(
        self, at: Point | None = None, known_at: Point | None = None, player: bool = False
    ) -> Reader:
        strict = self.player is not None
        log = self.unit.current_log()
        return Reader.on(log, at, known_at, player=player or strict or self.public, strict=strict)
