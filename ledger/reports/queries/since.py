"""What was recorded after a receipt, and which of it rewrites the story up to there."""

import msgspec

from ledger import events as ev
from ledger.history import positions
from ledger.history.chain import Receipt
from ledger.reports.answer import Answer, answer
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.reader import Reader, View
from ledger.store.story import receipts
from ledger.store.story.story import Story
from ledger.store.writing.operation import Done

_MOST_TOLD = 30


class Since(msgspec.Struct):
    view: View
    event: int
    rewrites: list[int]
    appended: int
    """How many other events there are."""
    edits: list[Edit]
    """The rewrites and the merges, in words."""
    effects: list[Answer]
    """What each of the latest did."""
    receipt: str | None


def rewrites(story: Story, held: receipts.Held) -> dict[int, tuple[str, str]]:
    """Each lacking event that changed the story up to the holder's last, and where it did."""
    last = next(
        Story(story.log, held.shared).rows(positions.START, positions.FOREVER, backward=True)
    )
    told = (n for n, r in story.log.records(held.later).items() if r.kind not in ev.PLACELESS)
    cut = max([last.position, *(Story(story.log, n).position(n) for n in told)])
    found: dict[int, str] = {}
    for row in story.rewritten(positions.START, cut, held.shared + 1):
        for number in (row.known_from, row.known_until):
            if held.shared < number <= story.known and number not in held.later:
                found.setdefault(number, row.position)
    return {number: (found[number], positions.FOREVER) for number in sorted(found)}


def since(reader: Reader, mark: int | str) -> Since:
    """`mark` is a receipt or an event's number."""
    story, edits = reader.story, Edits(reader)
    if isinstance(mark, int) or (mark := mark.strip().removeprefix("#")).isdecimal():
        held = receipts.Held(number := reader.event(int(str(mark)[:18])).number, set())
    else:
        receipt = Receipt.parse(mark)
        held, number = receipts.held(story.log, receipt, story.known), receipt.number
    found = rewrites(story, held)
    for merge in (n for n in story.merges if held.later and n > held.shared):
        if held.later.intersection(reader.redactor.withdrawn_by(merge)):
            found[merge] = positions.START, positions.FOREVER
    shown = [n for n in sorted(found) if edits.get(n)]
    rest = set(range(held.shared + 1, story.known + 1)) - held.later - found.keys()
    if reader.redactor.player:
        plain = reader.redactor.plainly_shown(positions.appended(held.shared))
        rest = {n for n in rest if n in plain or reader.redactor.shows_event(n)}
    effects = [answer(reader, Done(range(n, n + 1), found[n])) for n in shown[-_MOST_TOLD:]]
    return Since(
        reader.view,
        number,
        shown,
        len(rest),
        edits.all([*shown, *rest.intersection(story.merges)]),
        effects,
        story.log.token(story.known),
    )
