"""The corrections in a verdict: whom each was about, and what it did to them."""

from collections import defaultdict
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from msgspec.structs import asdict

from ledger import events as ev
from ledger.games.state import Change, Vitals, changes
from ledger.history import times
from ledger.reading import corrections
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader
from ledger.reading.versions import Versions
from ledger.reports.audit.audit_rows import Audited
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import brief_lines
from ledger.reports.describe.standing import difference
from ledger.text import capital

_MOST_EVENTS, _MOST_CHARACTERS = 3, 8

Sides = dict[int, tuple[Vitals | None, Vitals | None]]
"""By id: a character just before a correction, and just after."""


class CorrectionMade(Edit):
    changes: list[Change] = []
    """What it did when it was made; or, if it came later, to how the audited stretch ended."""


class Made(NamedTuple):
    corrections: list[CorrectionMade]
    points: list[tuple[str, int | None]]
    """The same in words, each with the audit's row that it is about."""


def of_stretch(
    reader: Reader,
    edits: Edits,
    span: Span | None,
    high: str,
    audited: list[Audited],
    told: list[Versions],
    fighters: set[int],
) -> Made:
    """Those of its own events, and those of earlier ones that changed anyone in it."""
    rows = {one.now.number: one for one in audited}
    touched = _touched(reader, span, told, fighters)
    named = {edit.number for one in audited for edit in one.entry.edits}
    named |= set(filter(None, (corrections.merge_of(reader, n) for n in [*rows, *named])))
    named |= set(corrections.withdrawals_from(reader, span) if span else ())

    @cache
    def known(number: int) -> Reader:
        then = reader.as_known_at(number)
        return then.moved(min(high, then.end))

    sides: dict[int, Sides] = {}
    for edit in edits.all([*named, *touched]):
        last = corrections.last_of(reader, edit.number)
        before, after = known(edit.number - 1), known(last)
        ids = [id for id in sorted(touched[edit.number]) if after.shows(id)]
        was, now = before.sheets(ids), after.sheets(ids)
        moved = {id: (was.get(id), now.get(id)) for id in ids if was.get(id) != now.get(id)}
        if moved or edit.number in named:
            sides[edit.number] = moved
    found = [
        CorrectionMade(
            **asdict(edit),
            changes=[c for two in sides[edit.number].values() for c in changes(*two)],
        )
        for edit in edits.all(sides)
    ]
    return Made(
        found, [_point(reader, [*some], sides, rows) for _, some in groupby(found, _command)]
    )


def _touched(
    reader: Reader, span: Span | None, told: list[Versions], fighters: set[int]
) -> defaultdict[int, set[int]]:
    """For each correction, late entry and merge, the characters whom it may have changed."""
    found: defaultdict[int, set[int]] = defaultdict(set)
    for one in told:
        ids = one.touched
        for cause in (*one.causes, *([one.now.number] if one.late else ())):
            found[cause] |= ids
        if merge := corrections.merge_of(reader, one.now.number):
            found[merge] |= ids
    for id in fighters if span else ():
        assert span
        for cause in corrections.before_span(reader, id, span):
            found[cause].add(id)
    return found


def _command(edit: Edit) -> object:
    return (edit.recorded, edit.author, edit.reason) if edit.kind == "insert" else edit.number


def _point(
    reader: Reader,
    together: list[CorrectionMade],
    sides: dict[int, Sides],
    rows: dict[int, Audited],
) -> tuple[str, int | None]:
    """The late entries of one command are one point."""
    edit, joined = together[0], Sides()
    for one in together:
        for id, (before, after) in sides[one.number].items():
            joined[id] = joined.get(id, (before,))[0], after
    named = [number for one in together for number in one.events if number not in one.withdrawn]
    about = "" if edit.kind == ev.Unite.kind else _about(reader, edit.number, named)
    when = times.local(edit.recorded, "%d %b %H:%M").lstrip("0")
    text = capital(f"{about and f'{about}: '}{edit.what}, by {edit.author} on {when}")
    text += (f": “{edit.reason}”" if edit.reason else ".") + " (since undone)" * edit.undone
    said = [
        f"{who.name}: {words}"
        for before, after in joined.values()
        if (who := after or before) and (words := difference(reader.game, before, after, "{} → {}"))
    ]
    if more := said[_MOST_CHARACTERS:]:
        said[_MOST_CHARACTERS:] = [f"and {len(more):,} more"]
    row = next((number for one in together for number in one.events if number in rows), None)
    return f"{text} {'; '.join(said)}." if said else text, row


def _about(reader: Reader, correction: int, numbers: list[int]) -> str:
    """The story events that a correction bears on, as it found them."""
    told = corrections.story_events(reader, numbers[: _MOST_EVENTS + 1])
    said = []
    for number in told[:_MOST_EVENTS]:
        both = (
            reader.as_known_at(max(number, n)).event(number) for n in (correction - 1, correction)
        )
        said += [one.what for one in brief_lines(reader, [*islice(filter(None, both), 1)])]
    return "; ".join([*said, "and more"] if told[_MOST_EVENTS:] else said)
