"""What a suspicious player should look at."""

from collections.abc import Iterator

from ledger.games.seen import Clock, Seen
from ledger.history.steps import COUNTS
from ledger.reading.reader import Reader
from ledger.reading.versions import MOVED, Versions
from ledger.reports import suspicions
from ledger.reports.describe.edits import Edit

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
    "moved": "moved",
    "united": "given to the character whom a duplicate turned out to be",
    "noted": "has a note",
    "disputed": "disputed",
    **suspicions.WORDS,
}


def flags(
    reader: Reader,
    event: Versions,
    previous: Seen | None,
    clock: Clock,
    edits: list[Edit],
    changed: bool,
) -> Iterator[str]:
    """`previous` is the last event that counts and was seen before this one, notes aside."""
    seen = event.now
    own = {edit.kind for edit in edits if seen.number in edit.events}
    if event.late:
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
    if reader.game.events[seen.kind].ruling and seen.kind != "die":
        yield "overruled"
    if seen.kind == "rule" and clock.combat:
        yield "rule-change"
    if seen.kind == "hit" and previous and previous.kind == "hit":
        # Two hits that only look alike, with their secrets left out, are not the same.
        amount = reader.game.number_field(reader.game.events["hit"])
        is_known = reader.knows_numbers(seen.subject) or seen.fields.get(amount or "") is not None
        is_known &= not (seen.by_someone or previous.by_someone)
        if is_known and seen.fields | {"note": None} == previous.fields | {"note": None}:
            yield "repeated"
