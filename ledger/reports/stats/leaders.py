"""The answers that open `stats`: who leads in each figure, and which events show it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from ledger.reports.stats.tallies import Tally
from ledger.text import counted, listed


class Leader(msgspec.Struct):
    question: str
    text: str
    log: dict[str, str]
    """The filters of `log` that list the events behind it. `who` is its argument."""


class Question(NamedTuple):
    title: str
    alone: str
    """Its title where there is only one character."""
    figures: tuple[str, ...]
    """The first that is known of everyone answers it."""
    role: str
    """Whether `log` has the leader as `who` or `by`."""
    log: dict[str, str]


_HITS, _DEALT = {"kind": "hit"}, ("damage_effective", "damage_dealt", "hits_dealt")
_QUESTIONS = (
    Question("Took the most", "Took", ("damage_taken", "hits_taken"), "who", _HITS),
    Question("Did the most", "Did", _DEALT, "by", _HITS),
    Question("Dropped the most", "Dropped", ("knockouts_dealt",), "by", {"became": "unconscious"}),
    Question("Killed the most", "Killed", ("kills",), "", {"became": "dead"}),
    Question("Healed the most", "Healed", ("healing_given",), "by", {"kind": "heal"}),
    Question("Hit their own side", "Hit own side", ("friendly_fire",), "by", _HITS),
)
_UNITS: dict[str, Callable[[int], str]] = {
    "damage_taken": "{:,} damage".format,
    "damage_dealt": "{:,} damage".format,
    "damage_effective": "{:,} damage, without overkill".format,
    "hits_taken": lambda n: counted(n, "hit"),
    "hits_dealt": lambda n: counted(n, "hit"),
}


def leaders(tallies: list[Tally], *, alone: bool) -> Iterator[Leader]:
    """Among the players' characters, if there are any."""
    some = [one for one in tallies if not one.npc] or tallies
    if lows := [(one.lowest, one.name) for one in some if one.lowest]:
        low, name = min(lows, key=lambda pair: pair[0].share)
        yield Leader("Closest call", f"{name} at #{low.event}: {low.text}", {"who": str(low.event)})
    for title, own_title, keys, role, filters in _QUESTIONS:
        # A figure that is secret for one could make another seem to lead.
        key = next((k for k in keys if all(getattr(one, k) is not None for one in some)), None)
        if key and (most := max((getattr(one, key) for one in some), default=0)):
            first, *_ = best = [one for one in some if getattr(one, key) == most]
            amount = _UNITS.get(key, "{:,}".format)(most)
            text = amount if alone else f"{listed([one.name for one in best], 3)}, {amount}"
            whose = {role: f"id:{first.id}"} if role and not best[1:] else {}
            yield Leader(own_title if alone else title, text, whose | filters)
    if rollers := [one for one in some if one.rolls and one.rolls_passed is not None]:
        busiest = sorted(rollers, key=lambda one: -one.rolls)[:6]
        text = ", ".join(f"{one.name} {one.rolls_passed:,} of {one.rolls:,}" for one in busiest)
        whose = {} if rollers[1:] else {"who": f"id:{rollers[0].id}"}
        yield Leader("Rolls passed", text, whose | {"kind": "roll"})
