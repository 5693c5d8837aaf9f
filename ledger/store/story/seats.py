"""Who plays whom. Seats apply in the order in which they were recorded."""

from collections.abc import Iterator

from ledger import events as ev
from ledger.store.story import roster
from ledger.store.story.story import Story
from ledger.text import tidy


def every(story: Story) -> dict[str, ev.Seat]:
    """Each player's latest seat, by their name without its case."""
    latest: dict[str, ev.Seat] = {}
    recorded: dict[str, str] = {}
    for record in story.asides(ev.Seat.kind):
        seat = record.event()
        assert isinstance(seat, ev.Seat)
        key = seat.player.casefold()
        # What a merge brought comes later in the log, but may have been recorded earlier.
        if record.recorded >= recorded.get(key, "") or not story.merge_of(record.number):
            latest.pop((seat.was or "").casefold(), None)
            latest[key], recorded[key] = seat, record.recorded
    seated = {id for seat in latest.values() for id in seat.characters}
    now = {target: story.united(target) for _, target, _ in story.links(seated)}
    return {
        key: ev.Seat(seat.player, tuple(dict.fromkeys(now.get(id, id) for id in seat.characters)))
        for key, seat in latest.items()
    }


def with_companions(story: Story) -> dict[str, ev.Seat]:
    """The same, where whoever plays a character also plays their companions on the table."""
    seats = every(story)
    table = roster.states(story, story.end) if seats else {}
    for key, seat in seats.items():
        companions = (id for id, state in table.items() if state.owner in seat.characters)
        seats[key] = ev.Seat(seat.player, tuple(dict.fromkeys((*seat.characters, *companions))))
    return seats


def renames(story: Story) -> Iterator[tuple[str, str, str]]:
    """When each was recorded, with the old name and the new."""
    for record in story.asides(ev.Seat.kind):
        if isinstance(seat := record.event(), ev.Seat) and seat.was:
            yield record.recorded, seat.was, seat.player


def of(story: Story, player: str) -> ev.Seat | None:
    return every(story).get(tidy(player).casefold())
