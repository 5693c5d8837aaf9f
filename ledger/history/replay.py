"""The story played once from nothing. It shares only the fold with the projections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ledger import events as ev
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.history.chain import Record
from ledger.history.corrections import Corrections, amended
from ledger.history.table import Table

Stored = tuple[int, str, int, str]
"""An event's number, kind, version and body."""


def replay(rules: Rules, log: Iterable[Stored], late: Sequence[Record]) -> Table:
    """`late` is what is placeless or inserted, the only events that need a look ahead."""
    corrections = Corrections((r.number, r.event()) for r in late if r.kind in ev.CORRECTIONS)
    corrected = corrections.undone | corrections.setters.keys()
    table = Table(rules, {})
    decoders, act = rules.game.decoders, table.act
    for number, kind, version, body in _in_story_order(log, late) if late else log:
        event = decoders[kind, version](body)
        if number in corrected:
            if number in corrections.undone:
                continue
            event = amended(event, corrections.fields(number))
        try:
            if isinstance(event, ev.CharacterEvent):
                act(event.character, number, event)
            else:
                table.play(number, event)
        except Forbidden:
            continue
    return table


def _in_story_order(log: Iterable[Stored], late: Sequence[Record]) -> Iterator[Stored]:
    before: defaultdict[int, list[Stored]] = defaultdict(list)
    after: defaultdict[int, list[Stored]] = defaultdict(list)
    for record in late:
        if record.placed_before:
            before[record.placed_before].append(
                (record.number, record.kind, record.version, record.body)
            )
        elif record.placed_after:
            after[record.placed_after].append(
                (record.number, record.kind, record.version, record.body)
            )
    skipped = {record.number for record in late}
    anchors = before.keys() | after.keys()
    for stored in log:
        if stored[0] in skipped:
            continue
        if stored[0] not in anchors:
            yield stored
            continue
        stack = [stored]
        while stack:
            top = stack.pop()
            if top[0] in anchors:
                anchors.remove(top[0])
                stack += [*after[top[0]], top, *reversed(before[top[0]])]
            else:
                yield top
