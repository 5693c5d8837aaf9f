"""An audit's verdict: whether the corrections mattered, what is disputed, and what to look at."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ledger.games.game import Game
from ledger.games.state import changes
from ledger.history.positions import START, just_before
from ledger.reading import calendar
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader
from ledger.reading.versions import WITHDRAWN, Versions
from ledger.reports.audit import corrections, endings
from ledger.reports.audit.audit_rows import Audited
from ledger.reports.audit.corrections import CorrectionMade, Made
from ledger.reports.audit.flags import FLAGS
from ledger.reports.describe import consequences
from ledger.reports.describe.consequences import Consequence
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.standing import difference
from ledger.reports.queries import disputes, periods
from ledger.reports.queries.disputes import Dispute
from ledger.text import event_numbers, listed

NOTHING = "Nothing to report: no disputes, corrections or late entries."
_MOST_FATES = 6
_SAID_ELSEWHERE = {
    *("late", "amended", "undone", "restored", "changed", "disputed", "moved", "united"),
    WITHDRAWN,
}


class Ending(msgspec.Struct):
    id: int
    name: str
    field: str
    played: Any
    """Without the corrections."""
    corrected: Any


class Finding(msgspec.Struct):
    text: str
    event: int | None = None
    """The row that it is about."""


class Part(msgspec.Struct):
    title: str
    points: list[Finding]


class Summary(msgspec.Struct):
    disputes: list[Dispute]
    """The open ones first."""
    corrections: list[CorrectionMade]
    endings: list[Ending]
    turning_points: list[Consequence]
    parts: list[Part]
    """All of it in words, without the parts that are empty."""
    changed: bool
    """Whether the corrections changed who ends a fight awake, in peril or dead."""
    answer: list[str]
    """That in words. It comes before the parts."""
    foot: str | None
    """The slips, and the corrections that cancel each other."""


def summary(
    reader: Reader,
    edits: Edits,
    span: Span | None,
    stretch: tuple[str, str],
    audited: list[Audited],
    versions: list[Versions],
) -> Summary:
    game, rows = reader.game, {row.now.number for row in audited}
    made = corrections.of_stretch(reader, edits, span, stretch[1], audited, versions)
    ended = [*endings.differing(reader, *stretch, made.causes, made.slips)]
    fates = (
        dict(_fates(reader, edits, span, stretch, audited, versions, ended)) if made.causes else {}
    )
    turning = _turning_points(reader, stretch[0], audited, made)
    own = rows | {correction.number for correction in made.corrections}
    raised = disputes.about(reader, own if span or stretch[0] > START else None)
    decisive = {cause for some in fates.values() for ending in some for cause in ending.causes}
    points = sorted(made.points, key=lambda point: point.number not in decisive)
    parts = {
        "Open disputes" if all(dispute.open for dispute in raised) else "Disputes": [
            Finding(dispute.in_full, dispute.about if dispute.about in rows else None)
            for dispute in raised
        ],
        "Corrections": [Finding(point.text, point.row) for point in points],
        "How it ended": [
            Finding(f"{who.name}: {difference(game, without, now, 'played {}, now {}')}")
            for without, now, _ in ended
            if (who := now or without)
        ],
        "Turning points": [Finding(*point) for point in consequences.in_words(turning)],
        "House rules changed since the previous fight": [*_rule_changes(reader, span)],
        "Worth a look": [
            _look(game, row) for row in audited if not _SAID_ELSEWHERE.issuperset(row.entry.flags)
        ],
    }
    cancelled = [correction.number for correction in made.corrections if correction.cancelled]
    return Summary(
        raised,
        made.corrections,
        [
            Ending(change.id, change.name, change.field, change.before, change.after)
            for without, now, _ in ended
            for change in changes(without, now)
        ],
        turning,
        [Part(title, findings) for title, findings in parts.items() if findings],
        bool(fates),
        _answer(game, fates, bool(made.corrections), bool(ended))
        or ([] if any(parts.values()) else [NOTHING]),
        f"Slips, and corrections that cancel out: {event_numbers(cancelled)}."
        if cancelled
        else None,
    )


def _fates(
    reader: Reader,
    edits: Edits,
    span: Span | None,
    stretch: tuple[str, str],
    audited: list[Audited],
    versions: list[Versions],
    ended: list[endings.Ending],
) -> Iterator[tuple[str, list[endings.Ending]]]:
    """Each fight in which someone's fate changed. A long stretch is judged a fight at a time, as
    everyone may have recovered by its end."""
    low, high = stretch
    is_one_fight = span is not None and span.sort == "combat"
    fights = (
        []
        if is_one_fight
        else [f for f in calendar.every(reader.moved(high), "combat") if f.stop >= low]
    )
    corrected = [row for row in audited if row.played is not row.now]
    told: set[tuple[int, ...]] = set()
    for fight in fights:
        first, last = fight.start.position, min(fight.stop, high)
        if not any(first <= row.now.position <= last for row in corrected):
            continue
        rows = [row for row in audited if first <= row.now.position <= last]
        own = [event for event in versions if first <= event.now.position <= last]
        made = corrections.of_stretch(reader, edits, fight, last, rows, own)
        differing = endings.differing(reader, first, last, made.causes, made.slips)
        if changed := [ending for ending in differing if ending.changes_fate(reader.game)]:
            told.update(tuple(ending.causes) for ending in changed)
            yield "this fight" if len(fights) == 1 else periods.title(fight), changed
    if rest := [e for e in ended if e.changes_fate(reader.game) and tuple(e.causes) not in told]:
        yield "this fight" if is_one_fight else "how things now stand", rest


def _answer(
    game: Game, fates: dict[str, list[endings.Ending]], corrected: bool, differs: bool
) -> list[str]:
    if not fates:
        unchanged = ["The corrections changed nobody's fate."] if corrected else []
        return [*unchanged, endings.ASSUMPTION] if differs else unchanged
    sentences = [
        (f"{title.capitalize() if title.islower() else title}. " if len(fates) > 1 else "")
        + ending.in_words(game)
        for title, some in fates.items()
        for ending in some
    ]
    if more := sentences[_MOST_FATES + 1 :] and sentences[_MOST_FATES:]:
        sentences[_MOST_FATES:] = [f"And {len(more):,} more."]
    return [f"The corrections changed {listed([*fates], 3)}.", *sentences, endings.ASSUMPTION]


def _turning_points(
    reader: Reader, low: str, audited: list[Audited], made: Made
) -> list[Consequence]:
    rows = [row for row in audited if row.now.number not in made.slips]
    if not made.causes or all(row.played is row.now for row in rows):
        return []
    start = reader.moved(just_before(low)).sheets(made.causes) if low > START else {}
    # Every row goes in. Without those that no correction touched, a state would go stale.
    played = (row.played for row in rows if row.played)
    points = consequences.consequences(reader, played, (row.now for row in rows), start)
    return [
        point
        for point in points
        if point.id in made.causes or point.field in consequences.OF_A_ROLL
    ]


def _rule_changes(reader: Reader, span: Span | None) -> Iterator[Finding]:
    if span is None or span.sort != "combat":
        return
    before = just_before(span.start.position)
    previous = calendar.latest(reader.moved(before), "combat")
    for seen in calendar.rule_changes(reader, previous.stop if previous else START, before):
        key, rules = seen.fields["key"], reader.rules(just_before(seen.position))
        yield Finding(f"#{seen.number} {key}: {rules.value(key)} → {seen.fields['value']}.")


def _look(game: Game, row: Audited) -> Finding:
    line, words = row.entry.line, {**FLAGS, **game.flags}
    warning = "; ".join(words[flag] for flag in row.entry.flags if flag not in _SAID_ELSEWHERE)
    notes = "".join(f" {note.text}" for note in row.entry.notes[:2])
    return Finding(f"#{line.number} {line.what}: {warning}.{notes}", line.number)
