"""How everyone stands."""

from collections.abc import Sequence

from ledger.games.seen import Clock
from ledger.games.state import Open, Vitals, widened
from ledger.reports import disputes
from ledger.reports.reader import Reader, View
from ledger.store.periods import Calendar
from ledger.store.resolver import Who


class Status(Open):
    """The game's limits are keys too."""

    view: View
    clock: Clock
    characters: list[Vitals]
    stranded: list[int]
    disputes: list[int]
    """The open ones."""


def status(reader: Reader, who: Sequence[Who] = (), *, all: bool = False) -> Status:
    story = reader.story
    limits = reader.game.limits(story.rules(reader.at))
    return widened(Status, *limits)(
        reader.view,
        Calendar(story, reader.at).clock,
        reader.characters(who, all=all),
        reader.stranded(),
        disputes.still_open(reader),
        **limits,
    )


def clock_in_words(clock: Clock) -> str:
    parts = [
        f"{sort} {number}" + (f" ({name})" if name else "")
        for sort, number, name in (
            ("session", clock.session, None if clock.combat else clock.session_name),
            ("combat", clock.combat, clock.combat_name),
            ("round", clock.round, None),
        )
        if number
    ]
    return ", ".join(parts)
