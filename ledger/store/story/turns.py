"""The turn order, and who has had a turn this round."""

from collections.abc import Iterable, Mapping
from math import inf

from ledger import events as ev
from ledger.games.state import State
from ledger.history.positions import START
from ledger.store.story.story import Story

RESETS = (ev.Round.kind, ev.CombatStart.kind, ev.CombatEnd.kind)
"""After these it is nobody's turn."""
ROUND_ENDS = (*RESETS, ev.SessionStart.kind)
TURN_ENDS = (*RESETS, ev.Turn.kind)


def order(story: Story, table: Mapping[int, State], *, in_combat: bool) -> list[int]:
    """Highest first, then in a combat those with none. On a tie, whoever joined earlier."""
    scores = {
        id: -inf if s.initiative is None else s.initiative
        for id, s in table.items()
        if not (s.frozen or s.excused)
        if s.initiative is not None or (in_combat and not s.hidden)
    }
    return sorted(story.in_order(scores), key=lambda id: -scores[id])


def latest(story: Story, kinds: Iterable[str], at: str) -> str:
    """The place of the last of these clock events up to there, or the story's start."""
    steps = filter(None, (story.nth(kind, -1, START, at) for kind in kinds))
    return max((step.position for step in steps), default=START)


def following(story: Story, kinds: Iterable[str], at: str) -> str | None:
    """The place of the first of them after there."""
    steps = filter(None, (story.nth(kind, 0, at + "0", story.end) for kind in kinds))
    return min((step.position for step in steps), default=None)


def taken(story: Story, at: str) -> list[int]:
    """Whose turns there have been this round, earliest first."""
    since = latest(story, RESETS, at)
    return [ev.about(step.number, step.event) for step in story.tagged(ev.Turn.kind, since, at)]
