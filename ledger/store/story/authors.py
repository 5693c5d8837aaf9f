"""What one author has recorded, and so what a bare undo takes back."""

from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from operator import attrgetter

from ledger import events as ev
from ledger.history import names
from ledger.history.chain import Record
from ledger.store.story.story import Story


def recorded_by(story: Story, author: str) -> Iterator[Record]:
    """Latest first. What a merge brought is part of the merge."""
    return (r for r in story.log.backward(story.known, author) if not story.merge_of(r.number))


def undoable(story: Story, author: str) -> list[int]:
    """What is still in force of that author's latest command."""
    for _, command in groupby(recorded_by(story, author), attrgetter("operation")):
        # An amendment or a move is in force only while some event that it names is.
        about = {
            r.number: r.named() if r.kind in (ev.Amend.kind, ev.Move.kind) else [r.number]
            for r in command
            if r.number > 1 and r.kind not in ev.UNDO_REDO
        }
        undone = story.corrections({n for some in about.values() for n in some}).undone
        if standing := [n for n, some in about.items() if n not in undone and {*some} - undone]:
            return sorted(standing)
    return []


def alike(story: Story, record: Record) -> list[int]:
    """The others of its kind that the same command, or the same imported row, recorded."""

    def likeness(one: Record) -> object:
        event = story.log.event(one)
        return one.kind, isinstance(event, ev.Add) and names.unnumbered(event.name)

    def along(records: Iterable[Record]) -> Iterator[Record]:
        mark = record.operation, record.source
        return takewhile(lambda other: (other.operation, other.source) == mark, records)

    sides = story.log.backward(record.number - 1), story.log.onward(record.number + 1, story.known)
    numbers = {r.number for side in sides for r in along(side) if likeness(r) == likeness(record)}
    return sorted(numbers - story.corrections(numbers).undone)
