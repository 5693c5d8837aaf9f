"""What a suspicious player should look at."""

from collections.abc import Iterator

from ledger.games.seen import Clock, Seen
from ledger.history.positions import is_inserted
from ledger.history.steps import COUNTS
from ledger.reports.edits import Edit

FLAGS = {
    "late": "entered late",
    "amended": "amended",
    "undone": "undone",
    "stranded": "stranded",
    "restored": "undone, then brought back",
    "changed": "came out differently",
    "overruled": "overruled by the GM",
    "rule-change": "house rule changed in mid-fight",
    "repeated": "the same as the hit before it",
    "by-dead": "done by someone who was dead",
    "by-absent": "done by someone who was not on the table",
}


def flags(
    seen: Seen, previous: Seen | None, clock: Clock, edits: list[Edit], changed: bool, ruling: str
) -> Iterator[str]:
    """`previous` is the last event that counts before this one, notes aside."""
    own = {edit.kind for edit in edits if seen.number in edit.events}
    if is_inserted(seen.position):
        yield "late"
    if "amend" in own:
        yield "amended"
    if seen.status != COUNTS:
        yield seen.status
        return
    if "undo" in own:
        yield "restored"
    if changed and "amend" not in own:
        yield "changed"
    if ruling and seen.kind != "die":
        yield "overruled"
    if seen.kind == "rule" and clock.combat:
        yield "rule-change"
    if seen.kind == "hit" and previous and previous.kind == "hit":
        if {**seen.fields, "note": None} == {**previous.fields, "note": None}:
            yield "repeated"
