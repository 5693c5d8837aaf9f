"""What one author has recorded, and so what a bare undo takes back."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from ledger import events as ev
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
        if found := [n for n, some in about.items() if n not in undone and {*some} - undone]:
            return sorted(found)
    return []
