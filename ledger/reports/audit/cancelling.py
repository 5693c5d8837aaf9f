"""Slips, and corrections that cancel each other: those that leave a fight as it was played.

A *slip* is an undo of the latest command, with nothing recorded in between.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ledger import events as ev
from ledger.reading import entries
from ledger.reading.reader import Reader
from ledger.reports.describe.edits import Edit


class Cancelled(NamedTuple):
    corrections: set[int]
    slips: set[int]
    """The events that a slip took back, and that are still undone."""


def among(reader: Reader, edits: Sequence[Edit]) -> Cancelled:
    """`edits` are in order. One whose partner is not among them is not cancelled."""
    numbers = {edit.number for edit in edits}
    switches, changes = defaultdict[int, list[Edit]](list), defaultdict[int, list[Edit]](list)
    mattering, slips = set[int](), set[int]()
    for edit in edits:
        if edit.withdrawn or not edit.events:
            mattering.add(edit.number)
        for target in () if edit.undone else edit.events:
            (switches if edit.kind in ev.UNDO_REDO else changes)[target].append(edit)
    for target, (first, *later) in switches.items():
        if len(later) % 2 or (first.kind == ev.Undo.kind and target in numbers):
            continue
        if not later and _is_slip(reader, first):
            slips.add(target)
        else:
            mattering.add([first, *later][-1].number)
    for target, some in changes.items():
        if not (some[1:] and _is_as_it_was(reader, target, some)):
            mattering.update(edit.number for edit in some)
    return Cancelled(numbers - mattering, slips)


def _is_slip(reader: Reader, undo: Edit) -> bool:
    latest = entries.command_before(reader, undo.number)
    return undo.kind == ev.Undo.kind and all(number in latest for number in undo.events)


def _is_as_it_was(reader: Reader, number: int, edits: list[Edit]) -> bool:
    if any(edit.kind != ev.Amend.kind for edit in edits):
        return False
    was, now = reader.as_known_at(edits[0].number - 1).event(number), reader.event(number)
    return bool(was and now and (was.fields, was.played) == (now.fields, now.played))
