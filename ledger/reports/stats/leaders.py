"""The answers that open `stats`: who leads in each figure, and which events show it."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ledger.reports.stats.counting import Count
from ledger.reports.stats.tallies import Tally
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
    Question("Dropped the most", "Dropped", ("knockouts_dealt",)),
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
    ids = {one.id for one in some}
    if key.endswith("_taken"):
        return [blow.event for blow in count.blows if blow.target in ids][-MOST_EVENTS:]
    if key in ("damage_dealt", "hits_dealt"):
        return [blow.event for blow in count.blows if blow.by in ids][-MOST_EVENTS:]
    return sorted(number for id in ids for number in count.behind[id, key])[-MOST_EVENTS:]


def leaders(count: Count, tallies: list[Tally], *, alone: bool) -> Iterator[Leader]:
    """Among the players' characters, if there are any."""
    some = [one for one in tallies if not one.npc] or tallies
    if lows := [(one.lowest, one.name) for one in some if one.lowest]:
        low, name = min(lows, key=lambda pair: pair[0].share)
        yield Leader("Closest call", f"{name}, {low.text}", [low.event])
    for title, own_title, keys in _QUESTIONS:
        # A figure that is secret for one could make another seem to lead.
        key = next((k for k in keys if all(getattr(one, k) is not None for one in some)), None)
        if key and (most := max((getattr(one, key) for one in some), default=0)):
            best, amount = [t for t in some if getattr(t, key) == most], _amount(count, key, most)
            text = amount if alone else f"{listed([one.name for one in best], 3)}, {amount}"
            yield Leader(own_title if alone else title, text, _behind(count, best, key))
    if rollers := sorted((t for t in some if t.rolls_judged), key=lambda t: -t.rolls)[:6]:
        text = ", ".join(
            f"{one.name} {one.rolls_passed:,} of {one.rolls_judged:,}" for one in rollers
        )
        yield Leader("Rolls passed", text, _behind(count, rollers, "rolls_judged"))
