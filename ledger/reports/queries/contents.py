"""A page of the story's contents: its sessions and fights, and the way into each round."""

from heapq import merge
from itertools import islice
from operator import attrgetter

import msgspec

from ledger import events as ev
from ledger.reports.queries import periods
from ledger.reports.reader import Reader
from ledger.store.story import turns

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
    story, kinds = reader.story, (ev.SessionStart.kind, ev.CombatStart.kind)
    most = 24 if rounds else 48
    starts = (story.latest(kind, most + 1, reader.at) for kind in kinds)
    steps = [*islice(merge(*starts, key=attrgetter("position"), reverse=True), most + 1)]
    numbers, found = {kind: story.ordinal(kind, reader.at) for kind in kinds}, []
    done = 0
    for step in steps[:most]:
        kind, name = step.event.kind, getattr(step.event, "name", None)
        sort, number = kind.removesuffix("-start"), numbers[kind]
        numbers[kind] -= 1
        found.append(
            Entry(sort, number, periods.titled(sort, number, name), step.number, step.played)
        )
        if sort == "combat" and rounds:
            end = turns.following(story, (kind, ev.CombatEnd.kind), step.position) or story.end
            later = story.tagged(ev.Round.kind, step.position, end)[:_MOST_ROUNDS]
            found[-1].rounds = [step.number, *(one.number for one in later)]
        elif sort == "session":
            found.insert(done, found.pop())
            done = len(found)
    return found, steps[most].number if steps[most:] else None
