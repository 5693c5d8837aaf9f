"""The facts around an event. They are looked up and not linked, so old logs have them too."""

from collections.abc import Iterable

import msgspec

from ledger import events as ev
from ledger.games import Game, Seen, Vitals
from ledger.history.positions import just_before
from ledger.history.steps import COUNTS, Step
from ledger.reports.describe.lines import Line, line
from ledger.reports.describe.phrases import person
from ledger.reports.describe.standing import standing
from ledger.reports.reader import Reader, View
from ledger.store.story import turns
from ledger.store.story.story import Story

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
    story, record = reader.story, reader.story.log.record(number)
    if record.kind in ev.PLACELESS:
        return evidence(reader, record.about()) if record.about() else None
    if (seen := reader.redactor.see(story.step(number))) is None or not seen.personal:
        return None
    target, before = seen.fields.get("against", seen.subject), just_before(seen.position)
    start = turns.latest(story, (*turns.TURN_ENDS, *turns.ROUND_ENDS), before)
    end = turns.following(story, (*turns.TURN_ENDS, *turns.ROUND_ENDS), seen.position) or story.end
    earlier = story.steps(start, before, kinds=_ROLLS, backward=True)
    return Evidence(
        number,
        _rolls(reader, earlier, {target, seen.subject, seen.fields.get("by")})[::-1],
        _rolls(reader, story.steps(seen.position + "0", end, kinds=_ROLLS), {target}),
        reader.moved(before).sheets([target]).get(target),
    )


def _rolls(reader: Reader, steps: Iterable[Step], ids: set[int | None]) -> list[RollMade]:
    """The undone ones too: rolling again is what a dispute may be about."""
    found = []
    for step in steps:
        if ev.about(step.number, step.event) in ids and (seen := reader.redactor.see(step)):
            author = reader.story.log.record(step.number).author
            found.append(
                RollMade(step.number, line(reader, seen), author, step.event.has_ledger_dice)
            )
        if len(found) == _MOST_ROLLS:
            break
    return found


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
    story, found = reader.story, dict[int, int]()
    rolls = story.steps(turns.latest(story, turns.ROUND_ENDS, low), high, kinds=["roll"])
    if (first := next((s for s in rolls if getattr(s.event, "against", None)), None)) is None:
        return found
    latest: dict[object, Seen] = {}
    steps = story.steps(first.position, high, kinds=["roll", "hit", *turns.ROUND_ENDS])
    for step in (step for step in steps if step.status == COUNTS):
        if not step.subject:
            latest.clear()
        elif isinstance(step.event, ev.Roll):
            if seen := reader.redactor.see(step):
                latest[seen.subject, seen.fields.get("against")] = seen
        elif roll := latest.get((getattr(step.event, "by", None), step.subject)):
            if roll.landed is False and (seen := reader.redactor.see(step)) and "by" in seen.fields:
                found[step.number] = roll.number
    return found


def is_skipped(reader: Reader, turn: Seen, kind: str) -> bool:
    """Whether a turn has ended without an event of that kind for its character."""
    story = reader.story
    end = turns.following(story, turns.TURN_ENDS, turn.position)
    ended = end is not None and end <= reader.at
    return ended and not has_recorded(story, turn.subject, kind, turn.position, end or "")


def has_recorded(story: Story, id: int, kind: str, low: str, high: str) -> bool:
    return any(r.status == COUNTS for r in story.rows(low, high, characters=[id], kinds=[kind]))
