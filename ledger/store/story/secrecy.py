"""What the story's marks keep secret of a character.

A *mark* is an event that makes something secret: a `hide`, or an amendment such as `--hidden`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ledger import events as ev
from ledger.games.state import State
from ledger.history.positions import FOREVER, START
from ledger.history.steps import COUNTS, UNDONE, Step
from ledger.store.story.story import Story

MARKING = (ev.Add.kind, ev.Hide.kind, ev.Reveal.kind)
"""The kinds of event that decide whether the players see a character."""


class Cover(NamedTuple):
    hidden_from: str
    """The place of their `hide`; START if they were added hidden; FOREVER if they are in sight."""
    npc: bool
    withdrawn: bool = False
    """Their `add` is undone."""


def cover(story: Story, id: int, state: State | None = None) -> Cover:
    """`state` is theirs at the story's end, if the caller has it already."""
    own = _own(story, id, state)
    if not own.withdrawn or id in story.corrections([id]).undone:
        return own
    # A duplicate is as secret as whoever they turned out to be, and no less than they were.
    theirs = _own(story, into := story.united(id))
    revealed = any(isinstance(step.event, ev.Reveal) for step in _marks(story, into))
    start = min(theirs.hidden_from, FOREVER if revealed else own.hidden_from)
    return Cover(start, own.npc or theirs.npc, theirs.withdrawn)


def _marks(story: Story, id: int) -> list[Step]:
    steps = story.steps(START, story.end, characters=[id], kinds=MARKING)
    return [step for step in steps if step.status != UNDONE or step.number == id]


def _own(story: Story, id: int, state: State | None = None) -> Cover:
    state = state or story.state(id, story.end)
    if state and not state.hidden and id not in story.vainly_hidden:
        return Cover(FOREVER, state.npc)
    # A stranded `hide` counts too: what followed it was recorded as a secret.
    start, npc = FOREVER, True
    for step in _marks(story, id):
        if isinstance(event := step.event, ev.Add):
            start, npc = START if event.hidden else start, event.non_player
        elif isinstance(event, ev.Hide):
            start = min(start, step.position)
        elif isinstance(event, ev.Reveal) and (step.status == COUNTS or state is None):
            start = FOREVER
    return Cover(start, npc, state is None)


_SWITCHES = ("hidden", "npc", "secret")
REARRANGING = {ev.Move.kind, ev.Unite.kind}
RISKY = {ev.Hide.kind, ev.Reveal.kind, ev.Amend.kind, ev.Merge.kind, *REARRANGING}


def switched(event: ev.Event) -> dict[str, bool]:
    fields = event.fields if isinstance(event, ev.Amend) else {}
    return {name: bool(fields[name]) for name in _SWITCHES if name in fields}


def risky_events(story: Story, numbers: Iterable[int]) -> Iterator[tuple[int, ev.Event]]:
    records = story.log.records(numbers).items()
    return ((n, story.log.event(record)) for n, record in sorted(records) if record.kind in RISKY)


def marks(story: Story, numbers: Iterable[int]) -> list[int]:
    """Those of these events that keep something secret."""

    def holds(number: int, event: ev.Event) -> bool:
        if not isinstance(event, ev.Hide):
            return {*switched(event).values()} == {True}
        step = story.step(number)
        return step.position >= cover(story, step.subject).hidden_from

    return [number for number, event in risky_events(story, numbers) if holds(number, event)]


def reveals(story: Story, numbers: Iterable[int]) -> list[int]:
    """Those of these events that take a mark off."""
    return [
        number
        for number, event in risky_events(story, numbers)
        if isinstance(event, ev.Reveal) or False in switched(event).values()
    ]
