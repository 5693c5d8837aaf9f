"""How everyone stands."""

import typing
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

from ledger.games.seen import Clock
from ledger.games.state import Open, Vitals, widened
from ledger.history.names import Who
from ledger.reading import calendar
from ledger.reading.reader import Reader, View
from ledger.reports.queries import disputes
from ledger.text import listed

if TYPE_CHECKING:  # Python has no default for a type variable until 3.13.
    from typing_extensions import TypeVar

    C = TypeVar("C", bound=Vitals, default=Vitals)
else:
    C = typing.TypeVar("C")


class Status(Open, Generic[C]):
    """The game's limits are keys too."""

    view: View
    clock: Clock
    characters: list[C]
    stranded: list[int]
    disputes: list[int]
    """The open ones."""
    passed_over: list[int]
    """The hidden characters whose turns a player's `next` has just gone past."""
    newly_stranded: list[int]
    """Those that were stranded in the latest session. The text mentions only these."""

    @property
    def hidden_turns(self) -> str | None:
        names = [who.name for id in self.passed_over for who in self.characters if who.id == id]
        return f"Hidden, and may act before this turn: {listed(names)}." if names else None


def status(
    reader: Reader, who: Sequence[Who] = (), *, all: bool = False, alerts: bool = True
) -> Status:
    """Without `alerts`, it doesn't look for what is stranded or disputed."""
    limits = reader.game.limits(reader.rules())
    stranded = reader.stranded() if alerts else []
    return widened(Status, *limits)(
        reader.view,
        calendar.clock(reader),
        reader.characters(who, all=all),
        stranded,
        disputes.still_open(reader) if alerts else [],
        calendar.passed_over(reader),
        _newly_stranded(reader, stranded),
        **limits,
    )


def _newly_stranded(reader: Reader, stranded: list[int]) -> list[int]:
    session = calendar.latest(reader, "session") if stranded else None
    return reader.stranded(since=session.start.number) if session else stranded


def in_turn_order(report: Status) -> list[Vitals]:
    """During a fight; and otherwise by id."""
    clock = report.clock
    place = {id: index for index, id in enumerate(clock.order) if clock.combat or clock.turn}
    return sorted(report.characters, key=lambda who: place.get(who.id, len(place)))


def moment_in_words(report: Status) -> str:
    turn = (f"{who.name}'s turn" for who in report.characters if who.id == report.clock.turn)
    return ", ".join(filter(None, (clock_in_words(report.clock), *turn)))


def clock_in_words(clock: Clock) -> str:
    parts = [
        f"{sort} {number}" + (f" ({name})" if name else "")
        for sort, number, name in (
            ("day", clock.day if clock.minutes else None, None),
            ("session", clock.session, None if clock.combat else clock.session_name),
            ("combat", clock.combat, clock.combat_name),
            ("round", clock.round, None),
        )
        if number
    ]
    return ", ".join(parts)
