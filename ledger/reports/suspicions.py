"""What is worth a look in an event because of others: who did it in what state, and how often.

The audit flags these, and a correction's answer warns of any that it causes.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ledger import events as ev
from ledger.games import Seen, Vitals
from ledger.history.positions import just_before
from ledger.history.steps import COUNTS
from ledger.reading import calendar, entries
from ledger.reading.reader import Reader
from ledger.reports import holds

_FURTHEST = 300
"""Events that `between` looks at on each side, for a table that keeps no rounds."""
WORDS = {
    "hit-after-miss": "a hit, though the attacker's latest roll against them missed",
    "by-dead": "done by someone who was dead",
    "by-absent": "done by someone who was not on the table",
    "by-unconscious": "done by someone who was unconscious or about to die",
    "second-reaction": "a second reaction in one round",
    holds.HELD_BY_NOBODY: "a condition goes on without the concentration that held it up",
    holds.STILL_CONCENTRATING: "a condition ends, though the concentration behind it goes on",
}


class Suspicion(NamedTuple):
    flag: str
    seen: Seen
    earlier: int | None = None
    """The event that makes it suspect, if one does."""


def among(reader: Reader, events: Iterable[Seen]) -> Iterator[Suspicion]:
    """`events` are a whole stretch of the story, which should start with a round."""
    latest: dict[int, Vitals | None] = {}
    rolls: dict[object, Seen] = {}
    this_turn: dict[object, int] = {}
    reactions: dict[int, int] = {}
    in_fight: bool | None = None
    for seen in (seen for seen in events if seen.status == COUNTS):
        if in_fight is None or seen.kind in (ev.CombatStart.kind, ev.CombatEnd.kind):
            in_fight = calendar.in_combat(reader.moved(seen.position))
        if seen.kind in calendar.TURN_ENDS:
            this_turn.clear()
        if seen.kind in calendar.ROUND_ENDS:
            rolls.clear()
            reactions.clear()
        # An attack roll may be played on its target, so nothing has checked the roller.
        if doer := seen.subject if seen.kind == "roll" else seen.fields.get("by"):
            if doer not in latest:
                latest[doer] = reader.moved(just_before(seen.position)).sheets([doer]).get(doer)
            yield from (Suspicion(flag, seen) for flag in _of_doer(reader, seen, latest[doer]))
        if in_fight and doer and seen.fields.get("reaction"):
            # One reaction may strike several.
            first = reactions.setdefault(doer, seen.number)
            if not entries.are_one_command(reader, first, seen.number):
                yield Suspicion("second-reaction", seen, first)
        if reader.game.concentrating:
            yield from (Suspicion(flag, seen) for flag in holds.flags(reader, seen))
        if seen.kind == "roll":
            rolls[seen.subject, seen.fields.get("against")] = seen
        elif seen.kind == "hit" and (roll := rolls.get((doer, seen.subject))):
            if roll.landed is False:
                yield Suspicion("hit-after-miss", seen, roll.number)
        if in_fight and seen.kind in reader.game.once_a_turn:
            first = this_turn.setdefault((seen.kind, seen.subject), seen.number)
            if first != seen.number:
                yield Suspicion(f"second-{seen.kind}", seen, first)
        latest.update((after.id, after) for _, after in seen.moves)


def _of_doer(reader: Reader, seen: Seen, doer: Vitals | None) -> Iterator[str]:
    if doer is None or doer.dead or doer.retired:
        yield "by-dead" if doer and doer.dead else "by-absent"
    elif seen.kind != "roll" and (not doer.conscious or reader.game.peril(doer)):
        yield "by-unconscious"


def between(reader: Reader, low: str, high: str) -> Iterator[Suspicion]:
    """It looks from the start of the round that `low` is in."""
    start = calendar.last_of(reader, calendar.ROUND_ENDS, low)
    earlier = islice(reader.events(start, just_before(low), backward=True), _FURTHEST)
    return among(reader, chain([*earlier][::-1], islice(reader.events(low, high), _FURTHEST)))
