"""The arithmetic behind each number, with the mark of the rule that it follows."""

from collections.abc import Iterator

import msgspec

from ledger.games.house import HOUSE, Rules
from ledger.games.seen import Seen, Sum
from ledger.games.state import AnyEffect, State, changes
from ledger.games.tracks import MARKERS


class Working(msgspec.Struct, frozen=True):
    character: int
    field: str
    text: str
    mark: str


def _plain(effect: AnyEffect, rules: Rules) -> list[Sum]:
    game = rules.game
    sides = ((effect.before, effect.was), (effect.after, effect.now))
    return [
        (c.field, words, HOUSE)
        for c in changes(*(game.vitals(0, *side) for side in sides))
        if c.field in game.topics and (words := game.by_key[c.field].changed(c.before, c.after))
    ]


def _markers(state: State | None) -> object:
    return (state.initiative, state.conditions, state.held_counters) if state else (None, (), ())


def _shared(seen: Seen, id: int) -> Iterator[Sum]:
    before, after = next((move for move in seen.moves if move[1].id == id), (None, None))
    for track in MARKERS:
        was, now = getattr(before, track.key, None), getattr(after, track.key, None)
        if was != now and (before or now not in (None, ())):
            yield track.key, track.changed(was, now), HOUSE


def working(seen: Seen, rules: Rules, *, named: bool = True) -> list[Working]:
    """If it is `named`, each sum of an event that moves everyone starts with whose it is."""
    parts: list[Working] = []
    own = kind.working if (kind := rules.game.by_kind.get(seen.kind)) else None
    for effect in seen.effects:
        sums: list[Sum] = list(own(seen, effect, rules)) if own else []
        if effect.before is not None:
            covered, rest = {field for field, *_ in sums}, rules.game.working(seen, effect, rules)
            sums += (
                s for s in (_plain(effect, rules) if rest is None else rest) if s[0] not in covered
            )
        if _markers(effect.before) != _markers(effect.after):
            sums += _shared(seen, effect.character)
        who = f"{effect.after.name}: " if named and not seen.personal else ""
        parts += (Working(effect.character, field, who + text, m) for field, text, m in sums)
    return parts
