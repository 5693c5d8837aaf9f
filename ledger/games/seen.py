"""An event as a report gets it, which is what a game words and explains."""

from typing import Any

import msgspec

from ledger.games.state import AnyEffect, RollResult

BeforeAfter = tuple[Any, Any]
"""A character, as the game's own `Vitals`. Before their `add`, they are None."""
Sum = tuple[str, str, str]
"""A topic of `why`, some arithmetic, and the mark of the rule that it follows."""


class Seen(msgspec.Struct, gc=False):
    """A story event, less whatever this reader may not know."""

    number: int
    position: str
    kind: str
    subject: int
    fields: dict[str, Any]
    played: str
    status: str
    cause: str | None
    moves: list[BeforeAfter]
    effects: list[AnyEffect]
    """Only for those whose numbers may be shown."""
    roll: RollResult | None
    by_someone: bool = False
    landed: bool | None = None
    """Whether a roll against someone hit. The table sees that, even of a secret roll."""
    critical: bool = False
    """That roll scored a critical hit."""

    @property
    def personal(self) -> bool:
        """It moves its subject at most. A turn has a subject, but may move anyone."""
        return bool(self.subject) and self.kind != "turn"


class Clock(msgspec.Struct, frozen=True):
    """The session, combat and round that are open, if any, and whose turn it is."""

    session: int | None = None
    session_name: str | None = None
    combat: int | None = None
    combat_name: str | None = None
    round: int | None = None
    turn: int | None = None
    order: tuple[int, ...] = ()
    """Those who take turns, first to last. Only `status` gives this and the rest."""
    acted: tuple[int, ...] = ()
    """Those who have had a turn in this round."""
    day: int | None = None
    minutes: int | None = None
    """How many have passed since the story began."""
