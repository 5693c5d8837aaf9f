"""The story played once from nothing. It shares only the fold with the projections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.history.chain import Record
from ledger.history.corrections import Corrections, landing, masked
from ledger.history.table import Table

Stored = tuple[int, str, int, str]
"""An event's number, kind, version and body."""
Slot = tuple[int, int]
"""The event that made a place in the story, and the event that it is for."""


class _Layout:
    """Which slots lie beside which, from the log's corrections and late entries."""

    def __init__(self, late: Sequence[Record]) -> None:
        self.before: defaultdict[Slot, list[Slot]] = defaultdict(list)
        self.after: defaultdict[Slot, list[Slot]] = defaultdict(list)
        self.corrections = Corrections()
        told: list[tuple[int, ev.Event]] = []
        brought: dict[int, Sequence[int]] = {}
        for record in late:
            if record.inserted:
                self._place(
                    record.number, [record.number], record.placed_before, record.placed_after
                )
            elif record.kind == ev.Merge.kind:
                brought[record.number] = record.named()
            elif record.kind in ev.CORRECTIONS:
                told.append((record.number, event := record.event()))
                self._place(record.number, *landing(event))
                again = told[-1:]
                if brought.keys() & ev.targets(event):
                    turns = (
                        (n, t, e.kind) for n, e in told for t in brought.keys() & ev.targets(e)
                    )
                    self.corrections, again = Corrections(masked(brought, turns)), told
                for one in again:
                    self.corrections.add(*one)

    def _place(self, by: int, events: Sequence[int], before: int | None, after: int | None) -> None:
        if anchor := before or after:
            slots, beside = (
                [(by, number) for number in events],
                (self.corrections.placing(anchor), anchor),
            )
            if before:
                self.before[beside] += slots
            else:
                self.after[beside][:0] = slots

    def in_story_order(
        self, log: Iterable[Stored], late: Sequence[Record], moved: Mapping[int, Record]
    ) -> Iterator[Stored]:
        held = {**moved, **{record.number: record for record in late}}
        skipped = {record.number for record in late}
        anchors = self.before.keys() | self.after.keys()
        special = {number for _, number in anchors} | held.keys()
        for stored in log:
            if (first := stored[0]) not in special:
                yield stored
                continue
            stack = [] if first in skipped else [(first, first)]
            while stack:
                by, number = top = stack.pop()
                if top in anchors:
                    anchors.remove(top)
                    stack += reversed([*self.before[top], top, *self.after[top]])
                elif self.corrections.placing(number) == by:
                    r = held.get(number)
                    yield (r.number, r.kind, r.version, r.body) if r else stored


def replay(
    rules: Rules, log: Iterable[Stored], late: Sequence[Record], moved: Mapping[int, Record]
) -> Table:
    """`late` is what is placeless or inserted. Only that and the `moved` need a look ahead."""
    layout = _Layout(late)
    corrections = layout.corrections
    corrected = corrections.undone | corrections.setters.keys()
    table = Table(rules, {})
    decoders, act = rules.game.decoders, table.act
    for number, kind, version, body in layout.in_story_order(log, late, moved) if late else log:
        event = decoders[kind, version](body)
        if number in corrected:
            event, out = corrections.told(number, event)
            if out:
                continue
        try:
            if isinstance(event, ev.CharacterEvent):
                act(event.character, number, event)
            else:
                table.play(number, event)
        except Forbidden:
            continue
    return table
