"""A page of the story's contents: its sessions and fights, and the way into each round."""

from heapq import merge
from itertools import islice
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports.queries import periods

_MOST_ROUNDS = 40


class Entry(msgspec.Struct):
    sort: str
    number: int
    title: str
    event: int
    played: str
    rounds: list[int] = []
    """For a fight: the event that starts each."""


def contents(reader: Reader, *, rounds: bool = True) -> tuple[list[Entry], int | None]:
    """The latest sessions and fights up to the reader's place, latest first, with each session
    ahead of its fights; and if there are earlier ones, the event to go on from."""
    most = 24 if rounds else 48
    both = (calendar.starts(reader, sort, most=most + 1) for sort in ("session", "combat"))
    starts = [*islice(merge(*both, key=attrgetter("position"), reverse=True), most + 1)]
    listed: list[Entry] = []
    session_place = 0
    for start in starts[:most]:
        title = periods.titled(start.sort, start.number, start.name)
        entry = Entry(start.sort, start.number, title, start.event, start.played)
        if start.sort == "session":
            listed.insert(session_place, entry)
            session_place = len(listed)
        else:
            entry.rounds = _rounds(reader, start) if rounds else []
            listed.append(entry)
    return listed, starts[most].event if starts[most:] else None


def _rounds(reader: Reader, combat: calendar.Start) -> list[int]:
    ends = ev.CombatStart.kind, ev.CombatEnd.kind
    end = calendar.next_of(reader, ends, combat.position) or reader.end
    later = reader.events(combat.position, end, characters=[0], kinds=["round"], counting=True)
    return [combat.event, *(seen.number for seen in islice(later, _MOST_ROUNDS))]
