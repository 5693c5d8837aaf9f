"""One command being run: who asks, and what they get back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import msgspec
from rich.console import RenderableType

from ledger.commands.declare import Command, Fields
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused
from ledger.fields import Switch, not_together
from ledger.games.game import Game
from ledger.reports.answer import Answer
from ledger.reports.outcome import Outcome
from ledger.reports.reader import Reader
from ledger.reports.render.csv_rows import CsvRows
from ledger.reports.render.terminal import answers
from ledger.store.story.viewpoint import Point

T = TypeVar("T")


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
    rows: CsvRows | None = None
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


class RecordingResult(Result):
    """That of a command that records. Its `data` is an Outcome."""

    def __init__(self, outcome: Outcome, more: Mapping[str, Any]) -> None:
        super().__init__(outcome, lambda: answers.answer(outcome.answer, more.get("receipt")), more)

    def json(self) -> dict[str, Any]:
        said = self.data.answer
        return {
            "ok": True,
            **msgspec.to_builtins(said),
            **msgspec.to_builtins(said.roll or {}),
            **self.more,
        }


class Call:
    """Who asks. With `player` they are that player; with `public` the answer is for the players."""

    author: str | None = None
    player: str | None = None
    public: bool = False
    shared: bool = False
    """What this player reads goes to the other players too, so their seat shows them no more."""
    key: str | None = None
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
        if gm or not handout or own.redactor.player:
            return (found := make(own)), found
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
        strict = self.player is not None
        log = self.unit.current_log()
        seat = None if self.shared else self.player
        player = player or strict or self.public
        return Reader.on(log, at, known_at, player=player, seat=seat, strict=strict)
