"""Who plays whom. Seats apply in log order."""

from ledger import events as ev
from ledger.store.story import Story
from ledger.text import tidy


def every(story: Story) -> dict[str, ev.Seat]:
    """Each player's latest seat, by their name without its case."""
    told = (record.event() for record in story.asides(ev.Seat.kind))
    latest = {seat.player.casefold(): seat for seat in told if isinstance(seat, ev.Seat)}
    return {
        key: ev.Seat(seat.player, tuple(dict.fromkeys(map(story.united, seat.characters))))
        for key, seat in latest.items()
    }


def of(story: Story, player: str) -> ev.Seat | None:
    return every(story).get(tidy(player).casefold())
