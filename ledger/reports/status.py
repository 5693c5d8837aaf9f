"""How everyone stands."""

from collections.abc import Sequence

import msgspec

from ledger.campaign.cast import Who
from ledger.reports.lens import Lens, View
from ledger.rules.character import Character
from ledger.store.periods import Calendar, Clock


class Status(msgspec.Struct):
    view: View
    clock: Clock
    characters: list[Character]
    stranded: list[int]
    blood_pool: int | None


def status(lens: Lens, who: Sequence[Who] = (), *, all: bool = False) -> Status:
    story = lens.story
    return Status(
        lens.view,
        Calendar(story, lens.at).clock,
        lens.characters(who, all=all),
        [number for number, id in story.stranded(lens.at) if lens.screen.shows(id)],
        story.rules(lens.at).blood_pool if lens.game.bastards else None,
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
