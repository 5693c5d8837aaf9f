"""Did the corrections matter? How a stretch ended, against how it would have without them."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from ledger.games.game import Game
from ledger.games.state import Vitals
from ledger.reading import uncorrected
from ledger.reading.reader import Reader
from ledger.reports.describe.standing import headline
from ledger.text import event_numbers, listed

ASSUMPTION = "That assumes that the same blows would have followed."


class Ending(NamedTuple):
    without: Vitals | None
    now: Vitals | None
    causes: list[int]
    """The corrections that bear on this character."""

    def changes_fate(self, game: Game) -> bool:
        return _fate(game, self.without) != _fate(game, self.now)

    def in_words(self, game: Game) -> str:
        who = self.now or self.without
        assert who
        causes = (
            listed([f"#{number}" for number in self.causes], 4)
            if self.causes[1:]
            else event_numbers(self.causes)
        )
        ends = f"ends {_state(game, self.now)}" if self.now else "is not in the story"
        otherwise = _state(game, self.without)
        return f"{who.name} {ends}. Without {causes}, {who.name} would be {otherwise}."


def _fate(game: Game, who: Vitals | None) -> str:
    """Someone who is not in the story has come to no harm."""
    if who is None:
        return "awake"
    return "dead" if who.dead else game.peril(who) or ("awake" if who.conscious else "unconscious")


def _state(game: Game, who: Vitals | None) -> str:
    if who is None:
        return "absent"
    fate, numbers = _fate(game, who), headline(game, who)
    return f"{fate} at {numbers}" if fate == "awake" and any(map(str.isdigit, numbers)) else fate


def differing(
    reader: Reader, low: str, high: str, causes: Mapping[int, list[int]], slips: Collection[int]
) -> Iterator[Ending]:
    """`causes` has the corrections that bear on each character. Others can't differ."""
    if not causes:
        return
    without = uncorrected.endings(reader, low, high, causes, slips)
    now = reader.moved(high).sheets(causes)
    for id in sorted(causes):
        was, who = without.get(id), now.get(id)
        if was and who:  # What someone is called is no part of how the fight ended.
            was = replace(was, name=who.name, npc=who.npc, hidden=who.hidden)
        if was != who:
            yield Ending(was, who, causes[id])
