"""Which of another copy's events a log has already."""

from collections.abc import Iterable
from itertools import count

from ledger import events as ev
from ledger.history import merging
from ledger.history.chain import Record
from ledger.store.story import Story


def matched(story: Story, fork: int, theirs: list[Record]) -> list[int | None]:
    """Our number for each of their records after the fork, if it has been here before."""
    ours = list(story.log.onward(fork + 1, story.known))
    known = dict(zip(_identities(ours), (record.number for record in ours), strict=True))
    return [known.get(identity) for identity in _identities(theirs)]


def _identities(records: list[Record]) -> Iterable[str]:
    origins = merging.origins(records)
    return (origins.get(record.number, record.hash) for record in records)


def numbers(story: Story, fork: int, theirs: list[Record]) -> tuple[int, ...]:
    """The same, with new numbers for the rest, if the merge is the next event."""
    fresh = count(story.known + 2)
    return tuple(number or next(fresh) for number in matched(story, fork, theirs))


def is_sound(story: Story, merge: ev.Merge) -> bool:
    """Whether the kept records hash on from the fork, as do those that they keep in turn."""
    theirs = merging.kept(merge)
    nested = [(merge.fork, theirs), *merging.branches(theirs)]
    for fork, records in nested:
        whole = [*(r for r in theirs if r.number <= fork), *records]
        if not merging.is_chain(story.log.record(min(fork, merge.fork), story.known), whole):
            return False
    return bool(theirs) and merge.numbers == numbers(story, merge.fork, theirs)
