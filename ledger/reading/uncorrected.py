"""How a stretch of the story would have ended without its corrections.

It starts from what was believed when the stretch began, and plays the stretch's events as they were
first recorded: no amendment, undo, move or late entry counts. An event that the rules then refuse
is skipped. It assumes that the same blows would have followed, and stores nothing.
"""

from collections.abc import Collection, Iterable
from operator import attrgetter

from ledger.games.state import Vitals
from ledger.history.positions import START, appended, appended_before
from ledger.history.steps import COUNTS, Step, play
from ledger.history.table import Table
from ledger.reading import versions
from ledger.reading.reader import Reader
from ledger.store.story import periods, roster


def _steps(reader: Reader, low: str, high: str, slips: Collection[int]) -> Iterable[Step]:
    for event in versions._every_between(reader, low, high):
        first, last = event._first, event._last
        if not event._see() or event.now.kind == versions.WITHDRAWN:
            # The audience can't know how a secret was corrected, so it counts as it now stands.
            yield from [last] if last.status == COUNTS else ()
        elif not event.late and first.number not in slips and low <= first.position <= high:
            yield first


def endings(
    reader: Reader, low: str, high: str, ids: Iterable[int], slips: Collection[int]
) -> dict[int, Vitals]:
    """The sheets of these characters at `high`. `slips` are events to leave out."""
    log, screen = reader._story.log, reader._screen
    known = 0 if low == START else appended_before(low) - (low == appended(appended_before(low)))
    story, table = reader.as_known_at(max(1, known))._story, Table(log.opening_rules, {})
    if known:
        table = Table(story.rules(story.end), roster.states(story, story.end))
        table.moment = periods.moment(story, story.end)
    steps, ids = sorted(_steps(reader, low, high, slips), key=attrgetter("position")), set(ids)
    absent = (ids | {step.subject for step in steps}) - table.states.keys()
    for id, state in roster.states_of(story, absent, story.end).items():
        table.put(id, state)
    for step in steps:
        play(table, Step(step.number, step.position, step.event, step.played))
    states = {id: table.states[id] for id in ids if id in table.states and reader.shows(id, high)}
    return {
        id: screen.masked(reader.game.character(id, screen.state(id, state, story), table.rules))
        for id, state in states.items()
    }
