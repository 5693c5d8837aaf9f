"""One character's figures, and like extras' as one row."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from ledger.games import Figure, Game
from ledger.games.state import Open, widened
from ledger.history import names


class Lowest(msgspec.Struct):
    """The first event that left someone worst off."""

    event: int
    field: str
    value: Any
    share: float
    """From 1 when all is well, down to 0."""
    text: str
    nearness: int = 0
    """To death, as the game ranks it."""
    blow: int | None = None
    """The last hit on them up to then."""


class Tally(Open):
    """A character's figures. None is one that isn't in play, or that the players may not see."""

    id: int
    name: str
    hits_dealt: int = 0
    hits_taken: int = 0
    damage_dealt: int | None = None
    damage_taken: int | None = None
    biggest_hit: int | None = None
    knockouts: int = 0
    damage_effective: int | None = None
    knockouts_dealt: int = 0
    kills: int = 0
    healing_given: int | None = None
    healing_received: int | None = None
    friendly_fire: int = 0
    rolls: int = 0
    rolls_judged: int | None = None
    """Those that had something to reach."""
    rolls_passed: int | None = None
    lowest: Lowest | None = None
    npc: bool = False
    combat: int | None = None
    """The first in which they dealt or took a hit, which tells namesakes apart."""
    owner: int | None = None
    """For a summon or a companion. Their blows count in the owner's figures too."""


SHARED = (
    Figure("damage_effective", "Effective"),
    *(Figure("knockouts_dealt", "KOs dealt"), Figure("kills", "Kills")),
    *(Figure("healing_given", "Healed"), Figure("healing_received", "Was healed")),
    Figure("friendly_fire", "Own side"),
    *(Figure("rolls", "Rolls"), Figure("rolls_passed", "Passed", private=True)),
    Figure("rolls_judged", private=True),
)
"""The figures of every game, beside the game's own."""


def tally_of(game: Game) -> type[Tally]:
    return widened(Tally, *(figure.key for figure in game.figures))


class Row(NamedTuple):
    """A character, or like extras together."""

    total: Tally
    members: list[Tally]


def rows(game: Game, tallies: Iterable[Tally], crowds: Mapping[str, list[int]]) -> list[Row]:
    """The players' characters first."""
    sorts = {id: sort for sort, ids in crowds.items() for id in ids}
    alike: dict[object, list[Tally]] = {}
    for tally in sorted(tallies, key=lambda tally: tally.npc):
        alike.setdefault(sorts.get(tally.id, tally.id), []).append(tally)
    return [Row(_sum(game, some) if some[1:] else some[0], some) for some in alike.values()]


def _sum(game: Game, some: list[Tally]) -> Tally:
    def total(key: str) -> Any:
        values = [getattr(tally, key) for tally in some]
        if None in values:
            return None
        if isinstance(values[0], dict):
            return {part: sum(value[part] for value in values) for part in values[0]}
        return max(values) if key == "biggest_hit" else sum(values)

    keys = {"hits_dealt", "hits_taken", *(figure.key for figure in (*SHARED, *game.figures))}
    name = f"{names.unnumbered(some[0].name)} × {len(some):,}"
    return tally_of(game)(some[0].id, name, npc=True, **{key: total(key) for key in keys})
