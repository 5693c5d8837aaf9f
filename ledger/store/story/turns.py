"""The turn order, and who has had a turn this round."""

from collections import Counter
from collections.abc import Mapping

from ledger import events as ev
from ledger.games.state import State
from ledger.history.positions import START
from ledger.store.story.story import Story

RESETS = (ev.Round.kind, ev.CombatStart.kind, ev.CombatEnd.kind)
"""After these it is nobody's turn."""


def order(story: Story, table: Mapping[int, State]) -> list[int]:
    """Highest first, and on a tie whoever joined earlier in the story."""
    scores = {
        id: s.initiative for id, s in table.items() if s.initiative is not None and not s.frozen
    }
    shared = Counter(scores.values())
    return sorted(
        scores, key=lambda id: (-scores[id], story.position(id) if shared[scores[id]] > 1 else "")
    )


def taken(story: Story, at: str) -> list[int]:
    """Whose turns there have been this round, earliest first."""
    if story.nth(ev.Turn.kind, -1, START, at) is None:
        return []
    resets = filter(None, (story.nth(kind, -1, START, at) for kind in RESETS))
    since = max((step.position for step in resets), default=START)
    return [step.subject for step in story.tagged(ev.Turn.kind, since, at)]
