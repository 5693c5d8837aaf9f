"""What needs a look after a merge, each with the command that mends it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ledger import events as ev
from ledger.advice import Advice, Caution, Named
from ledger.history import names, times
from ledger.history.chain import Record
from ledger.history.steps import COUNTS, UNDONE
from ledger.store.story import roster
from ledger.store.story.story import Story


def concerns(
    story: Story, fork: int, merge: int, shared: set[int], rebased: bool
) -> Iterator[Caution]:
    """`shared` are the events after the fork that the merged copy has. If the merge is `rebased`,
    that copy is the GM's own."""
    later = [
        r
        for r in story.log.onward(fork + 1, story.known)
        if r.number > merge or r.number not in shared
    ]
    undone = story.corrections(r.number for r in later).undone
    later = [record for record in later if record.number not in undone]
    waiting: defaultdict[object, list[int]] = defaultdict(list)
    name_of = roster.Namer(story)
    for record in later:
        for mark in _marks(story, record, record.number > merge, name_of):
            if record.number < merge:
                waiting[mark].append(record.number)
            elif waiting[mark]:
                ours = waiting[mark].pop(-1 if record.kind == ev.Amend.kind else 0)
                yield _both(story, ours, record, mark, rebased)
    for duplicate, into in _left_behind(story, later).items():
        yield Caution(
            f"One copy went on with a duplicate that the other had united (#{duplicate}).",
            _unite(duplicate, into, "hands that over too"),
        )


def _marks(
    story: Story, record: Record, theirs: bool, name_of: roster.Namer
) -> list[tuple[object, ...]]:
    """What would be the same if the two sides had recorded one thing, or clashed."""
    event = story.log.event(record)
    if isinstance(event, ev.Amend):
        return [
            (n, field) for n in ev.targets(event) for field in event.fields if field != "thrown"
        ]
    if isinstance(event, ev.Unite):
        return [(event.into, event.duplicate) if theirs else (event.duplicate, event.into)]
    if isinstance(event, ev.Foe):
        return [(event.kind, names.key(event.name or ""), names.key(event.encounter or ""))]
    if record.kind not in ("add", "hit") or (step := story.step(record.number)).status != COUNTS:
        return []
    if isinstance(step.event, ev.Add):
        # Every evening has its own Thug 1.
        gone = step.event.extra and getattr(story.state(step.number, story.end), "retired", True)
        return [] if gone else [(names.key(step.event.name),)]
    size = ev.fields_of(step.event).get(story.game.number_field(type(step.event)) or "")
    return [(names.key(name_of(step.subject, step.position)), size, times.day(step.played))]


def _unite(duplicate: int, into: int, does: str) -> Advice:
    return Advice("unite", (Named(duplicate, ""),), does, {"into": Named(into, "")})


def _both(
    story: Story, ours: int, record: Record, mark: tuple[object, ...], rebased: bool
) -> Caution:
    theirs = record.number
    later, earlier = ("ours", "theirs") if rebased else ("theirs", "ours")
    both, keep = f"#{ours} and #{theirs}", Advice("undo", (theirs,), f"keeps {earlier}")
    if record.kind == ev.Amend.kind:
        text = f"Both copies amended the {mark[1]} of #{mark[0]}, at {both}, and {later} holds."
        return Caution(text, keep)
    if isinstance(foe := story.log.event(record), ev.Foe):
        text = f"Both copies prepared {foe.name or foe.encounter or 'a monster list'}, at {both}."
        return Caution(text, Advice("undo", (theirs,), f"drops {later}"))
    if record.kind == ev.Unite.kind:
        return Caution(f"{both} unite two characters into each other, which leaves neither.", keep)
    if isinstance(event := story.step(theirs).event, ev.Add):
        text = f"Both copies added {event.name}, at {both}."
        return Caution(text, _unite(theirs, ours, "makes them one character"))
    drop = Advice("undo", (theirs,), "drops it")
    return Caution(f"#{theirs} looks like the same hit as #{ours}.", drop)


def _left_behind(story: Story, records: list[Record]) -> dict[int, int]:
    """The united duplicates whom these events still name, and who each turned out to be."""
    united, left = cache(story.united), dict[int, int]()

    def duplicates(event: ev.Event) -> dict[int, int]:
        return {id: united(id) for id in ev.characters_in(event).values() if united(id) != id}

    for record in (r for r in records if r.kind not in ev.PLACELESS):
        if duplicates(story.log.event(record)):
            step = story.step(record.number)
            left |= duplicates(step.event) if step.status != UNDONE else {}
    return left
