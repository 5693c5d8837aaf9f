"""Making one of two: a character who was entered twice, or two copies of a campaign."""

import re
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands.builtin import amendment, exposure
from ledger.commands.declare import CORRECT, RECORDS, command
from ledger.commands.values import flat
from ledger.errors import Refused
from ledger.fields import Place, Someone, Text, declared
from ledger.history.corrections import amended, naming
from ledger.history.names import Who
from ledger.history.steps import UNDONE
from ledger.maintenance.copies import BEFORE_MERGE
from ledger.store.story import name_parsing
from ledger.store.story.secrecy import cover
from ledger.store.writing.operation import Operation


@command("unite", CORRECT, "unite jon --into john", RECORDS, method="unite")
def unite(
    op: Operation,
    *duplicate: Annotated[
        Who, Someone("Who was entered again.", metavar="DUPLICATE", many=True, needed=True)
    ],
    into: Annotated[
        Who,
        Someone("Who they really are. This one keeps their sheet.", caption="Who they really are"),
    ],
    reason: ev.Reason = None,
) -> None:
    """Give a character all that happened to or by a duplicate of them."""
    story, kept = op.story(), op.one(into)
    extra = _duplicate(op, flat(duplicate), kept)
    events = sorted({extra, *_ever_naming(op, extra)} - {kept})
    if op.state(extra) is None and not any(
        step.status != UNDONE and naming(step.event, extra) for step in map(story.step, events)
    ):
        raise Refused("Those two are already united", "`log --recorded` shows when.")
    first = story.step(extra)
    played = first.played if story.position(kept) > first.position else None
    exposure.record(op, ev.Unite(extra, kept, tuple(events), played, reason=reason))
    amendment.retime_old_conditions(op, events)


def _duplicate(op: Operation, given: Sequence[Who], kept: int) -> int:
    # A later merge may bring more for one who is united already, and so has only an id left.
    id = re.fullmatch(r"(?:@|id:)?(\d{1,9})", " ".join(map(str, given)))
    if id and 0 < int(id[1]) != kept == op.story().united(int(id[1])):
        return int(id[1])
    if len(ids := name_parsing.named(op.resolver, given, several=False)) != 1 or kept in ids:
        raise Refused("That takes two different characters", "Tell namesakes apart by id, as id:7.")
    if len({getattr(op.state(id), "hidden", None) for id in (*ids, kept)}) > 1:
        raise Refused(
            "Only one of them is hidden", "`reveal` that one first, or amend the other's `add`."
        )
    story = op.story()
    if cover(story, ids[0]).npc and not cover(story, kept).npc:
        raise Refused(
            f"{op.name_of(ids[0])} is a non-player character, and the players would see"
            f" their numbers and notes as {op.name_of(kept)}'s",
            Advice(
                "amend", (ids[0],), "lets them, and then this can go ahead", blank="--unset npc"
            ),
        )
    return ids[0]


def _ever_naming(op: Operation, id: int) -> Iterator[int]:
    """The story events that name a character in some version, as any may come back into force."""
    for record in (r for r in op.log.onward(id, op.story().known) if str(id) in r.body):
        event = op.log.event(record)
        if isinstance(event, ev.Unite) and event.into == id:
            yield from event.events
        elif isinstance(event, ev.Amend):
            for named in op.log.records(ev.targets(event)).values():
                original = op.log.event(named)
                assert isinstance(original, ev.StoryEvent)
                if naming(amended(original, event.fields), id):
                    yield named.number
        elif isinstance(event, ev.StoryEvent) and naming(event, id):
            yield record.number


@command(
    "merge",
    CORRECT,
    "merge laptop.db",
    {"before": Place("Their story goes before event N, not after ours."), **RECORDS},
    method="merge",
    local=True,
    keeps_copy=BEFORE_MERGE,
)
def merge(
    op: Operation,
    file: Annotated[
        str, Text("The other copy's database or export.", metavar="FILE", also=(PathLike,))
    ],
    *,
    reason: ev.Reason = None,
) -> None:
    """Take in what only another copy of this campaign has."""
    from ledger.maintenance.merge import merge

    if reason is not None:
        declared(ev.Merge)["reason"].check("Reason", reason)
    merge(op, Path(file), reason)
