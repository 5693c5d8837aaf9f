"""A story event at its place, with what it did."""

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.history.table import Move
from ledger.rules.blacksad import injury
from ledger.rules.character import Reading, reading
from ledger.rules.house import Rules
from ledger.rules.state import State, Wound

COUNTS, STRANDED, UNDONE = "counts", "stranded", "undone"

# A table that never heals anyone piles up wounds, and copying the pile into every step would
# grow with the square of the hits. Past this many, a step keeps only the wounds that it changed.
LISTED_WOUNDS = 16


class Effect(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What one event did to one character. The SQL views read it by position."""

    character: int
    before: State | None
    """Without its list of wounds."""
    after: State
    """Without its list of wounds if that is long: see `is_abridged`."""
    was: Reading | None
    now: Reading
    wounds: tuple[Wound, ...]
    """Those that it dealt or changed. Level 0 means gone."""
    net: int = 0
    """A hit's damage after Protection."""
    severity: int = 0


class Step(msgspec.Struct, gc=False):
    number: int
    position: str
    event: ev.StoryEvent
    played: str
    status: str = COUNTS
    cause: str | None = None
    """Why it is stranded, as a key of the refusals."""
    effects: list[Effect] = []

    @property
    def subject(self) -> int:
        return ev.subject(self.number, self.event)


def is_abridged(state: State) -> bool:
    return bool(state.worst_wound and not state.wounds)


def effect_of(event: ev.StoryEvent, move: Move, old_rules: Rules, rules: Rules) -> Effect:
    id, before, after = move
    now = reading(after, rules)
    if before is None:
        return Effect(id, None, after, None, now, ())
    old, new = before.wounds, after.wounds
    if old is new:
        changed: tuple[Wound, ...] = ()
    elif len(new) > len(old):
        changed = new[len(old) :]
    else:
        left = {wound.id: wound for wound in new}
        changed = tuple(
            left.get(wound.id) or replace(wound, level=0, bleed=0)
            for wound in old
            if left.get(wound.id) != wound
        )
    return Effect(
        id,
        replace(before, wounds=()) if old else before,
        replace(after, wounds=()) if len(new) > LISTED_WOUNDS else after,
        reading(before, old_rules),
        now,
        changed,
        *(injury(before, event) if isinstance(event, ev.Hit) else (0, 0)),
    )


def unabridged(effects: list[Effect]) -> State:
    """The last state in full, from a run of effects whose first lists all its wounds."""
    wounds = {wound.id: wound for wound in effects[0].after.wounds}
    for effect in effects[1:]:
        wounds.update((wound.id, wound) for wound in effect.wounds)
    return replace(effects[-1].after, wounds=tuple(w for w in wounds.values() if w.level))
