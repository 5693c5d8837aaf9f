"""The facts around an event. They are looked up and not linked, so old logs have them too."""

from collections.abc import Iterable
from itertools import islice

import msgspec

from ledger.games import Game, Seen, Vitals
from ledger.history.positions import just_before
from ledger.reading import calendar, entries
from ledger.reading.reader import Reader, View
from ledger.reports.describe.lines import Line, line
from ledger.reports.describe.phrases import person
from ledger.reports.describe.standing import standing

_ROLLS = ("roll", "save")
_MOST_ROLLS = 20


class RollMade(msgspec.Struct):
    event: int
    line: Line
    author: str
    rolled_by_ledger: bool
    """Otherwise it is its author's word for what the table's dice showed."""


class Evidence(msgspec.Struct):
    event: int
    rolls: list[RollMade]
    """The attacker's and the target's since the turn began, or the round where none are kept."""
    later_rolls: list[RollMade]
    """The target's in the rest of that turn."""
    target: Vitals | None
    """Their sheet, conditions and counters just before."""
    attacker: Vitals | None = None
    """The same for whoever did it, or made the attack roll."""


def evidence(reader: Reader, number: int) -> Evidence | None:
    """For an event about a character, or a dispute of one."""
    entry = next(iter(entries.among(reader, [number])), None)
    if entry and entry.about:
        return evidence(reader, entry.about)
    if not (entry and entry.in_story and (seen := reader.event(number)) and seen.personal):
        return None
    target, before = seen.fields.get("against", seen.subject), just_before(seen.position)
    ends = (*calendar.TURN_ENDS, *calendar.ROUND_ENDS)
    start = calendar.last_of(reader, ends, before)
    end = calendar.next_of(reader, ends, seen.position) or reader.end
    earlier = reader.events(start, before, kinds=_ROLLS, backward=True)
    doer = seen.fields.get("by") or seen.subject
    sheets = reader.moved(before).sheets({target, doer})
    return Evidence(
        number,
        _rolls(reader, earlier, {target, seen.subject, seen.fields.get("by")})[::-1],
        _rolls(reader, reader.events(seen.position + "0", end, kinds=_ROLLS), {target}),
        sheets.get(target),
        sheets.get(doer) if doer != target else None,
    )


def _rolls(reader: Reader, rolls: Iterable[Seen], ids: set[int | None]) -> list[RollMade]:
    """The undone ones too: rolling again is what a dispute may be about."""
    return [
        RollMade(
            seen.number,
            line(reader, seen),
            entries.get(reader, seen.number).author,
            entries.has_ledger_dice(reader, seen),
        )
        for seen in islice((seen for seen in rolls if seen.subject in ids), _MOST_ROLLS)
    ]


def in_words(view: View, evidence: Evidence) -> list[tuple[str, str]]:
    """Each fact, after a label."""
    game, author = view.plays, person if view.player else str

    def rolled(roll: RollMade) -> str:
        how = "Rolled by the ledger for" if roll.rolled_by_ledger else "Entered by"
        return f"#{roll.event} {roll.line.text} {how} {author(roll.author)}."

    def sheet(who: Vitals) -> str:
        lists = (track for track in game.tracks if track.sheet and track.key not in _tops(game))
        parts = [
            *standing(game, who, pools=True),
            *(f"{track.label} {text}" for track in lists if (text := track.text(who))),
            *map(str, who.counters or ()),
        ]
        return f"{who.name}: {', '.join(parts)}."

    if evidence.target is None:
        return []
    return [
        *([("Rolls", rolled(roll)) for roll in evidence.rolls] or [("Rolls", "None before it.")]),
        *(("After", rolled(roll)) for roll in evidence.later_rolls),
        ("Before", sheet(evidence.target)),
        *([("By", sheet(evidence.attacker))] if evidence.attacker else ()),
    ]


def _tops(game: Game) -> set[object]:
    """The tracks that others are out of, and so are said with those."""
    return {track.top for track in game.tracks}


def is_skipped(reader: Reader, turn: Seen, kind: str) -> bool:
    """Whether a turn has ended without an event of that kind for its character."""
    end = calendar.next_of(reader, calendar.TURN_ENDS, turn.position)
    if end is None or end > reader.at:
        return False
    return not has_recorded(reader, turn.subject, kind, turn.position, end)


def has_recorded(reader: Reader, id: int, kind: str, low: str, high: str) -> bool:
    return any(reader.events(low, high, characters=[id], kinds=[kind], counting=True))
