"""One character's record: when they were last unhurt, their worst stretches, who dropped them."""

import msgspec

from ledger.history.positions import START
from ledger.reports.reader import Reader


class Spell(msgspec.Struct):
    start: int
    end: int | None
    """The event that ended it, or None while it lasts."""
    rounds: int
    events: int


class Fall(msgspec.Struct):
    event: int
    by: int | None
    by_name: str | None


class Career(msgspec.Struct):
    unhurt: bool | None = None
    """None, like the next two, where the players may not know."""
    last_unhurt: int | None = None
    """They were last unhurt just before this event."""
    longest: dict[str, Spell | None] = {}
    dropped_by: list[Fall] = []


def career(reader: Reader, id: int, low: str, high: str) -> Career:
    story, game, found = reader.story, reader.game, Career()
    start = next(
        (s.effects[0].after for s in story.steps(START, high, characters=[id]) if s.effects), None
    )
    since: dict[str, tuple[int, str]] = {}
    found.longest = dict.fromkeys(() if reader.redactor.masks(id) else game.spells)

    def close(spell: str, number: int | None, position: str) -> None:
        first, place = since.pop(spell)
        stretch = Spell(
            first, number, story.count("round", place, position), story.length(place, position) - 1
        )
        best = found.longest[spell]
        if best is None or (stretch.rounds, stretch.events) > (best.rounds, best.events):
            found.longest[spell] = stretch

    for seen in reader.seen(s for s in story.steps(low, high, characters=[id]) if s.effects):
        for before, after in seen.moves:
            if before and before.conscious and not after.conscious:
                by = seen.fields.get("by")
                found.dropped_by.append(Fall(seen.number, by, reader.doer(seen)))
            for spell in found.longest:
                if game.spells[spell](after) and not after.dead:
                    since.setdefault(spell, (seen.number, seen.position))
                elif spell in since:
                    close(spell, seen.number, seen.position)
        for effect in seen.effects:
            found.unhurt = game.unhurt(effect.after, start)
            if effect.before and game.unhurt(effect.before, start) and not found.unhurt:
                found.last_unhurt = seen.number
    for spell in list(since):
        close(spell, None, high)
    return found
