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
    return Evidence(
        number,
        _rolls(reader, earlier, {target, seen.subject, seen.fields.get("by")})[::-1],
        _rolls(reader, reader.events(seen.position + "0", end, kinds=_ROLLS), {target}),
        reader.moved(before).sheets([target]).get(target),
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


def in_words(view: View, found: Evidence) -> list[tuple[str, str]]:
    """Each fact, after a label."""
    game, author = view.plays, person if view.player else str

    def rolled(one: RollMade) -> str:
        how = "Rolled by the ledger for" if one.rolled_by_ledger else "Entered by"
        return f"#{one.event} {one.line.text} {how} {author(one.author)}."

    if (who := found.target) is None:
        return []
    lists = (track for track in game.tracks if track.sheet and track.key not in _tops(game))
    sheet = [
        *standing(game, who, pools=True),
        *(f"{track.label} {text}" for track in lists if (text := track.text(who))),
        *map(str, who.counters or ()),
    ]
    return [
        *([("Rolls", rolled(one)) for one in found.rolls] or [("Rolls", "None before it.")]),
        *(("After", rolled(one)) for one in found.later_rolls),
        ("Before", f"{who.name}: {', '.join(sheet)}."),
    ]


def _tops(game: Game) -> set[object]:
    """The tracks that others are out of, and so are said with those."""
    return {track.top for track in game.tracks}


def hits_after_misses(reader: Reader, low: str, high: str) -> dict[int, int]:
    """The hits whose attacker's latest roll against that target in the round missed, each with
    that roll. It looks from the start of the round that `low` is in."""
    start = calendar.last_of(reader, calendar.ROUND_ENDS, low)
    attacks = (
        seen for seen in reader.events(start, high, kinds=["roll"]) if "against" in seen.fields
    )
    if (first := next(attacks, None)) is None:
        return {}
    latest_rolls: dict[object, Seen] = {}
    after_misses: dict[int, int] = {}
    kinds = ["roll", "hit", *calendar.ROUND_ENDS]
    for seen in reader.events(first.position, high, kinds=kinds, counting=True):
        if not seen.subject:
            latest_rolls.clear()
        elif seen.kind == "roll":
            latest_rolls[seen.subject, seen.fields.get("against")] = seen
        elif (
            roll := latest_rolls.get((seen.fields.get("by"), seen.subject))
        ) and roll.landed is False:
            after_misses[seen.number] = roll.number
    return after_misses


def is_skipped(reader: Reader, turn: Seen, kind: str) -> bool:
    """Whether a turn has ended without an event of that kind for its character."""
    end = calendar.next_of(reader, calendar.TURN_ENDS, turn.position)
    if end is None or end > reader.at:
        return False
    return not has_recorded(reader, turn.subject, kind, turn.position, end)


def has_recorded(reader: Reader, id: int, kind: str, low: str, high: str) -> bool:
    return any(reader.events(low, high, characters=[id], kinds=[kind], counting=True))
