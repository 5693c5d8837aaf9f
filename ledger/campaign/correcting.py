"""Undo, redo and amend."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from operator import attrgetter
from typing import Unpack

from ledger import events as ev
from ledger.campaign import amendment
from ledger.campaign.cast import Who
from ledger.campaign.operation import Options
from ledger.campaign.recorder import Recorder, operation
from ledger.errors import Refused
from ledger.history.chain import Record
from ledger.store.story import Story


class AmendOptions(Options, total=False):
    """The options of every command that records a story event."""

    target: Who | None
    by: Who | None
    level: int | None
    location: str | None
    type: str | None
    bleed: int | None
    ignore_protection: bool
    name: str | None
    endurance: int | None
    max_resistance: int | None
    protection: int | None
    drive: int | None
    npc: bool
    hidden: bool
    purpose: str | None
    gain: int | None
    wound: int | None
    amount: int | None
    failed: bool
    steps: int | None
    fully: bool
    dice: Sequence[int] | None
    pool: int | None
    successes: int | None
    tn: int | None
    health: str | None
    resistance: int | None
    blood_lost: int | None
    alive: bool
    text: str | None
    about: int | None
    secret: bool
    value: str | None
    note: str | None
    played: str | date | None


class Correcting(Recorder):
    @operation
    def undo(self, *events: int, reason: str | None = None, **options: Unpack[Options]) -> None:
        """Takes back these events, or else this author's latest operation."""
        story = self._op.projector.story()
        for record in (named := _records(story, events)):
            if record.number == 1:
                raise Refused(
                    "Event 1 creates the campaign, and can't be undone",
                    "Start another with `init NAME`.",
                )
            if record.kind in ev.TURNS:
                raise _is_a_turn(record, "undone")
        if undone := story.corrections(events).undone.intersection(events):
            first = min(undone)
            raise Refused(f"Event {first} is already undone", f"`redo {first}` brings it back.")
        numbers = [record.number for record in named] or self._latest_in_force(story)
        self._op.record(ev.Undo(tuple(sorted(numbers)), reason=reason))

    def _latest_in_force(self, story: Story) -> list[int]:
        mine = story.log.backward(story.known, self._op.author)
        for _, group in groupby(mine, attrgetter("operation")):
            # Each with the story event that it depends on: itself, or the one that it amends.
            about = {
                r.number: r.story_event() for r in group if r.number > 1 and r.kind not in ev.TURNS
            }
            undone = story.corrections(about.values()).undone
            if in_force := [n for n, told in about.items() if not undone & {n, told}]:
                return in_force
        raise Refused(
            f"{self._op.author} has nothing left to undo",
            "`undo N` takes back anyone's event; `log` shows the numbers.",
        )

    @operation
    def redo(self, *events: int, reason: str | None = None, **options: Unpack[Options]) -> None:
        """Brings back these events, or else those of this author's latest undo."""
        story = self._op.projector.story()
        named = _records(story, events)
        undone = story.corrections(events).undone
        for record in named:
            if record.kind in ev.TURNS:
                raise _is_a_turn(record, "redone")
            if record.number not in undone:
                raise Refused(
                    f"Event {record.number} is not undone",
                    "`log --recorded` shows which events are.",
                )
        numbers = set(events) or self._latest_undone(story)
        self._op.record(ev.Redo(tuple(sorted(numbers)), reason=reason))

    def _latest_undone(self, story: Story) -> set[int]:
        since = ""
        for record in story.log.backward(story.known, self._op.author):
            if record.kind not in ev.TURNS:
                since = (
                    f": they have undone nothing that is still out since recording #{record.number}"
                )
                break
            taken = ev.targets(record.event()) if record.kind == ev.Undo.kind else ()
            if undone := story.corrections(taken).undone.intersection(taken):
                return undone
        raise Refused(
            f"{self._op.author} has nothing to redo{since}",
            "`redo N` brings back any undone event; `log --recorded` shows them.",
        )

    @operation
    def amend(
        self,
        event: int,
        number: int | None = None,
        *,
        unset: Sequence[str] = (),
        reason: str | None = None,
        **fields: Unpack[AmendOptions],
    ) -> None:
        """`number` is a hit's damage or level. `unset`, or False, removes an option."""
        own = {name: value for name, value in fields.items() if name not in Options.__annotations__}
        given = {name: value for name, value in own.items() if value is not False}
        unset = [*([unset] if isinstance(unset, str) else unset), *(own.keys() - given.keys())]
        changed = amendment.fields(self._op.projector.story(), event, number, given, unset)
        self._op.record(ev.Amend(event, changed, reason=reason))


def _records(story: Story, numbers: Iterable[int]) -> list[Record]:
    return [story.log.record(number) for number in dict.fromkeys(numbers)]


def _is_a_turn(record: Record, verb: str) -> Refused:
    opposite = "redo" if record.kind == ev.Undo.kind else "undo"
    named = " ".join(map(str, ev.targets(record.event())[:20]))
    return Refused(
        f"Event {record.number} is itself {'an undo' if opposite == 'redo' else 'a redo'},"
        f" and can't be {verb}",
        f"`{opposite} {named}` reverses it.",
    )
