"""The corrections in a verdict: whom each was about, and what it did to them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from msgspec.structs import asdict

from ledger import events as ev
from ledger.games.state import Change, Vitals, changes
from ledger.history import times
from ledger.reports.audit.audit_rows import Audited
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import brief_lines
from ledger.reports.describe.standing import difference
from ledger.reports.describe.versions import Versions
from ledger.reports.reader import Reader
from ledger.store.story import roster
from ledger.store.story.periods import Span
from ledger.store.story.story import Story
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
    story, rows = reader.story, {one.now.number: one for one in audited}
    touched = _touched(story, span, told, fighters)
    named = {edit.number for one in audited for edit in one.entry.edits}
    named |= set(filter(None, map(story.merge_of, [*rows, *named])))
    named |= set(_withdrawals(reader, span))
    stories: dict[int, Story] = {}

    def known(number: int) -> Reader:
        then = stories.setdefault(number, Story(story.log, number))
        return reader.moved(min(high, then.end), then)

    sides: dict[int, Sides] = {}
    for edit in edits.all([*named, *touched]):
        last = max([edit.number, *story.merges.get(edit.number, ())])
        before, after = known(edit.number - 1), known(last)
        ids = [id for id in sorted(touched[edit.number]) if reader.redactor.shows(id, after.at)]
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
    story: Story, span: Span | None, told: list[Versions], fighters: set[int]
) -> defaultdict[int, set[int]]:
    """For each correction, late entry and merge, the characters whom it may have changed."""
    found: defaultdict[int, set[int]] = defaultdict(set)
    for one in told:
        ids = {row.character_id for row in one.rows} - {0}
        for cause in (*one.causes, *([one.first.number] if one.late else ())):
            found[cause] |= ids
        if merge := story.merge_of(one.first.number):
            found[merge] |= ids
    for id in fighters if span else ():
        assert span
        for cause in story.revisers(id, span.start.position, span.start.number):
            found[cause].add(id)
    return found


def _withdrawals(reader: Reader, span: Span | None) -> Iterator[int]:
    """What has since taken out of the players' sight someone who was on the table at the start."""
    if span and reader.redactor.player:
        then = Story(reader.story.log, span.start.number)
        for stint in roster.present(then, span.start.position):
            if not reader.redactor.shows(stint.id, span.start.position):
                if (cause := reader.redactor.withdrawn(stint.id)) > then.known:
                    yield cause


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
    log, records = reader.story.log, reader.story.concerned(numbers[: _MOST_EVENTS + 1]).values()
    told = sorted(record.number for record in records if record.kind not in ev.PLACELESS)
    said = []
    for number in told[:_MOST_EVENTS]:
        steps = (Story(log, max(number, k)).step(number) for k in (correction - 1, correction))
        said += [one.what for one in brief_lines(reader, [*islice(reader.seen(steps), 1)])]
    return "; ".join([*said, "and more"] if told[_MOST_EVENTS:] else said)
