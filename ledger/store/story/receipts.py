"""Holding a log against a receipt."""

from typing import NamedTuple

from ledger.errors import Refused
from ledger.history.chain import Receipt
from ledger.history.merging import Merging
from ledger.store.log import Log
from ledger.store.story.story import Story


class Held(NamedTuple):
    """Which of our events the copy that gave a receipt had."""

    shared: int
    """Every one up to this."""
    later: set[int]


def held(log: Log, receipt: Receipt, length: int) -> Held:
    """Refuses a receipt that the log doesn't continue."""
    if not log.uid.startswith(receipt.campaign):
        raise Refused(
            "This log differs from the receipt's: it is another campaign",
            "Check --db and --campaign.",
            receipt_check="differs",
        )
    if receipt.number <= length and log.receipt(receipt.number) == receipt:
        return Held(receipt.number, set())
    merges = log.merges()
    merging = Merging(merges, log.game)
    for fork, theirs in merging.kept.branches(merges):
        had = [record for record in theirs if record.number <= receipt.number]
        if had and Receipt.of(log.uid, had[-1]) == receipt:
            ours = Story(log, length).since(fork + 1)
            return Held(fork, set(filter(None, merging.matched(ours, had))))
    if receipt.number > length:
        raise Refused(
            f"This log is shorter than the receipt's: it ends at event {length},"
            f" and the receipt is for event {receipt.number}",
            "This is an older copy, or it was cut. Look for a later copy or export.",
            receipt_check="shorter",
            event=length + 1,
        )
    raise Refused(
        f"This log differs from the receipt's at or before event {receipt.number}",
        "Check the token for typos. Older receipts narrow down where the logs part.",
        receipt_check="differs",
    )
