"""A story event at its place, with what it did."""

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.games.refusals import Forbidden
from ledger.games.state import AnyEffect
from ledger.history.table import Table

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
    subject: int = 0

    def __post_init__(self) -> None:
        self.subject = ev.subject(self.number, self.event)


def play(table: Table, step: Step) -> Step:
    """Fills in what a step does to the table, or why it is stranded."""
    if step.status == UNDONE:
        return step
    old, event = table.rules, step.event
    try:
        moves = table.play(step.number, event, step.subject)
    except Forbidden as forbidden:
        return replace(step, status=STRANDED, cause=forbidden.cause, effects=[])
    step.effects = [table.effect(event, id, before, after, old) for id, before, after in moves]
    return step
