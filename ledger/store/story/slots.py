"""Where a late entry or a moved event lands."""

from sqlalchemy import bindparam, func, select

from ledger.history import positions
from ledger.store.db.schema import slots
from ledger.store.story.story import Story

_MINE = slots.c.campaign == bindparam("c")
_BELOW = select(func.max(slots.c.position)).where(_MINE, slots.c.position < bindparam("at"))
_ABOVE = select(func.min(slots.c.position)).where(_MINE, slots.c.position > bindparam("at"))


def gap(story: Story, before: int | None, after: int | None) -> tuple[str, str]:
    """The two places between which lies what is directly before or after an event."""
    at = story.position(before or after or 0)
    slot = story.db.value(_BELOW if before else _ABOVE, c=story.log.id, at=at)
    if before:
        earlier = story.rows(positions.START, positions.just_before(at), backward=True)
        return max(next(earlier).position, slot or ""), at
    later = (row.position for row in story.rows(at + "0", positions.FOREVER))
    return at, min(next(later, positions.appended(story.known + 1)), slot or positions.FOREVER)
