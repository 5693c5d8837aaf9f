"""A story event at its place, with what it did."""

import msgspec

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.state import AnyEffect, Effect
from ledger.history.table import Move

COUNTS, STRANDED, UNDONE = "counts", "stranded", "undone"


class Step(msgspec.Struct, gc=False):
    number: int
    position: str
    event: ev.StoryEvent
    played: str
    status: str = COUNTS
    cause: str | None = None
    """Why it is stranded, as a key of the refusals."""
    effects: list[AnyEffect] = []

    @property
    def subject(self) -> int:
        return ev.subject(self.number, self.event)


def effect_of(event: ev.StoryEvent, move: Move, old_rules: Rules, rules: Rules) -> AnyEffect:
    (id, before, after), game = move, rules.game
    was = before and game.read(before, old_rules)
    effect: AnyEffect = game.effect(event, Effect(id, before, after, was, game.read(after, rules)))
    return effect
