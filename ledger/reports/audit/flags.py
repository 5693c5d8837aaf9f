"""What a suspicious player should look at."""

from collections.abc import Iterator

from msgspec.structs import replace

from ledger.games.seen import Clock, Seen
from ledger.history.steps import COUNTS, Step
from ledger.reports.describe.edits import Edit
from ledger.reports.describe.versions import MOVED, Versions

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
    "hit-after-miss": "a hit, though the attacker's latest roll against them missed",
    "moved": "moved",
    "united": "given to the character whom a duplicate turned out to be",
    "noted": "has a note",
    "disputed": "disputed",
    "by-dead": "done by someone who was dead",
    "by-absent": "done by someone who was not on the table",
}


def flags(
    told: Versions,
    seen: Seen,
    previous: Step | None,
    clock: Clock,
    edits: list[Edit],
    changed: bool,
) -> Iterator[str]:
    """`previous` is the last event that counts and was seen before this one, notes aside."""
    own = {edit.kind for edit in edits if seen.number in edit.events}
    if told.late:
        yield "late"
    if "amend" in own:
        yield "amended"
    if "unite" in own and seen.status == COUNTS:
        yield "united"
    if "move" in own and seen.status != MOVED:
        yield "moved"
    if seen.status != COUNTS:
        yield seen.status
        return
    if "undo" in own:
        yield "restored"
    if changed and not own & {"amend", "move", "unite"}:
        yield "changed"
    if getattr(event := told.last.event, "ruling", "") and seen.kind != "die":
        yield "overruled"
    if seen.kind == "rule" and clock.combat:
        yield "rule-change"
    # The events themselves, as two hits may look alike with their secrets left out.
    if seen.kind == "hit" and previous and previous.event.kind == "hit":
        if replace(event, note=None) == replace(previous.event, note=None):
            yield "repeated"
