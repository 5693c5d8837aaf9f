"""What was recorded after a receipt, and which of it rewrites the story up to there."""

import msgspec

from ledger.history.chain import Receipt
from ledger.reading import aftermath, entries
from ledger.reading.reader import Reader, View
from ledger.reports.answer import Answer, answer
from ledger.reports.describe.edits import Edit, Edits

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


def since(reader: Reader, mark: int | str) -> Since:
    """`mark` is a receipt or an event's number."""
    if isinstance(mark, int) or (mark := mark.strip().removeprefix("#")).isdecimal():
        held = entries.Held(number := reader.as_a_point(int(str(mark)[:18])), set())
    else:
        receipt = Receipt.parse(mark)
        held, number = entries.held(reader, receipt), receipt.number
    rewrites = entries.rewrites(reader, held)
    others = entries.lacking(reader, held).difference(rewrites)
    return Since(
        reader.view,
        number,
        rewrites,
        len(others),
        Edits(reader).all([*rewrites, *others.intersection(entries.merges(reader))]),
        [answer(aftermath.of(reader, number)) for number in rewrites[-_MOST_TOLD:]],
        entries.token(reader),
    )
