"""The answers that open `stats`: who leads in each figure, and which events show it."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports.describe.lines import line
from ledger.reports.queries.periods import titled
from ledger.reports.stats.counting import Count
from ledger.reports.stats.tallies import Lowest, Tally
from ledger.text import counted, listed


class Leader(msgspec.Struct):
    question: str
    text: str
    events: list[int]
    """The latest of those behind it."""


class Question(NamedTuple):
    title: str
    alone: str
    """Its title where there is only one character."""
    figures: tuple[str, ...]
    """The first that is known of everyone answers it."""


MOST_EVENTS = 60
_NOUNS = {"hits": "hit", "knockouts": "knockout", "kills": "kill", "healing": "point"}
_QUESTIONS = (
    Question("Took the most", "Took", ("damage_taken", "hits_taken")),
    Question("Did the most", "Did", ("damage_effective", "damage_dealt", "hits_dealt")),
    Question("Most knockouts dealt", "Knockouts dealt", ("knockouts_dealt",)),
    Question("Killed the most", "Killed", ("kills",)),
    Question("Healed the most", "Healed", ("healing_given",)),
    Question("Hit their own side", "Hit own side", ("friendly_fire",)),
)


def _amount(count: Count, key: str, amount: int) -> str:
    if key == "friendly_fire" and not count.has_damage:
        return counted(amount, "level") + " of harm"
    if noun := _NOUNS.get(key.partition("_")[0]):
        return counted(amount, noun)
    return f"{amount:,} damage" + (", without overkill" if key == "damage_effective" else "")


def _behind(count: Count, some: list[Tally], key: str) -> list[int]:
    ids = {tally.id for tally in some}
    if key.endswith("_taken"):
        return [blow.event for blow in count.blows if blow.target in ids][-MOST_EVENTS:]
    if key in ("damage_dealt", "hits_dealt"):
        return [blow.event for blow in count.blows if ids & {*count.dealers(blow.by)}][
            -MOST_EVENTS:
        ]
    return sorted(number for id in ids for number in count.behind[id, key])[-MOST_EVENTS:]


def _closest_call(reader: Reader, name: str, low: Lowest) -> Leader:
    text, worst = f"{name}, {low.text}", reader.event(low.event)
    assert worst
    if (clock := next(calendar.clocks(reader, [worst.position]))).combat:
        text += f", in {titled('combat', clock.combat, clock.combat_name)}"
    if blow := reader.event(low.blow) if low.blow else None:
        text += f". The blow: {line(reader, blow).what}"
    return Leader("Closest call", text, sorted({low.event, low.blow or low.event}))


def leaders(count: Count, tallies: list[Tally], *, alone: bool) -> Iterator[Leader]:
    """Among the players' characters, if there are any."""
    some = [tally for tally in tallies if not (tally.npc or tally.owner)] or tallies
    if lows := [(tally.lowest, tally.name) for tally in some if tally.lowest]:
        low, name = min(lows, key=lambda pair: (-pair[0].nearness, pair[0].share))
        yield _closest_call(count.reader, name, low)
    for title, own_title, keys in _QUESTIONS:
        # A figure that is secret for one could make another seem to lead.
        key = next((k for k in keys if all(getattr(tally, k) is not None for tally in some)), None)
        if key and (most := max((getattr(tally, key) for tally in some), default=0)):
            best, amount = [t for t in some if getattr(t, key) == most], _amount(count, key, most)
            text = amount if alone else f"{listed([tally.name for tally in best], 3)}, {amount}"
            yield Leader(own_title if alone else title, text, _behind(count, best, key))
    if rollers := sorted((t for t in some if t.rolls_judged), key=lambda t: -t.rolls)[:6]:
        text = ", ".join(
            f"{tally.name} {tally.rolls_passed:,} of {tally.rolls_judged:,}" for tally in rollers
        )
        yield Leader("Rolls passed", text, _behind(count, rollers, "rolls_judged"))
