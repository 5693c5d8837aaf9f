"""What these games add to audits, to the filters of `log`, and to `stats`."""

from collections.abc import Callable, Iterator

from ledger.errors import Refused, quoted, suggest
from ledger.games import Clock, Figure, Filter, Seen, Text
from ledger.games.blacksad_bastards.events import LOCATION
from ledger.games.blacksad_bastards.phrases import harm
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD, SEVERITIES
from ledger.text import chosen, normalise, tidy

FLAGS = {
    "drive-outside-combat": "Drive spent outside a combat",
    "drive-out-of-turn": "Drive spent during someone else's turn",
    "over-pool": "more dice than the Combat Pool had left",
    "drive-while-dying": "Drive spent while Dying",
    "roll-while-unconscious": "rolled while unconscious",
    "roll-while-dying": "rolled while Dying",
}


def flagged(seen: Seen, clock: Clock) -> Iterator[str]:
    before = seen.moves[0][0] if seen.subject and seen.moves else None
    if before and seen.kind == "drive" and seen.effects:
        recovery = not seen.fields.keys() & {"gain", "purpose"}
        if recovery and not clock.combat:
            yield "drive-outside-combat"
        if recovery and clock.turn not in (None, seen.subject):
            yield "drive-out-of-turn"
        if "gain" not in seen.fields and before.health == "dying":
            yield "drive-while-dying"
    if before and seen.kind == "roll":
        left, dice = (
            before.pool_left,
            len(seen.fields.get("dice", ())) - seen.fields.get("bonus", 0),
        )
        if clock.combat and dice and left is not None and before.dice_spent + dice > left:
            yield "over-pool"
        if not before.conscious:
            yield "roll-while-unconscious"
        if before.health == "dying":
            yield "roll-while-dying"


def _at_least(typed: str) -> Callable[[Seen], bool]:
    levels = [*SEVERITIES, *map(str, range(6))]
    if (word := chosen(typed, levels)) not in levels:
        raise Refused(f"{quoted(typed)} is not a severity", suggest(word, levels))
    least = int(word) if word.isdecimal() else levels.index(word)

    def test(seen: Seen) -> bool:
        if seen.kind != "hit" or not seen.effects:
            return False
        hit = harm(seen.effects[0])
        return max([hit.severity, *(wound.level for wound in hit.wounds)]) >= least

    return test


def _located(typed: str) -> Callable[[Seen], bool]:
    place = normalise(typed)
    return lambda seen: place in normalise(seen.fields.get("location", ""))


FILTERS = {
    "severity": Filter(
        Text(
            "At least this wound level or injury.",
            choices=SEVERITIES[1:],
            metavar="LEVEL",
            also=(int,),
            open=True,
        ),
        _at_least,
    ),
    "location": Filter(LOCATION, _located),
}
FIGURES = (
    *(Figure("hits_dealt"), Figure("hits_taken")),
    Figure("damage_dealt", "Dealt", book=BLACKSAD),
    Figure("damage_taken", "Taken", book=BLACKSAD),
    Figure("biggest_hit", "Best"),
    Figure("injuries", "Injuries", True, SEVERITIES[1:], BLACKSAD),
    Figure("wounds", "Wounds", True, book=BASTARDS),
    Figure("knockouts", "Out"),
    Figure("times_dying", "Dying", book=BLACKSAD),
    Figure("drive_spent", "Drive", True, book=BLACKSAD),
    Figure("blood_lost", "Blood", True, book=BASTARDS),
    *(Figure("bandages_given", "Aid"), Figure("bandages_received")),
)


def count(seen: Seen) -> Iterator[tuple[int, str, int]]:
    for before, after in seen.moves:
        if before and after.health == "dying" != before.health:
            yield after.id, "times_dying", 1
        if before and seen.kind in ("round", "bleed"):
            yield after.id, "blood_lost", (after.blood_lost or 0) - (before.blood_lost or 0)
    if seen.kind == "hit" and seen.effects:
        yield seen.subject, SEVERITIES[(hit := harm(seen.effects[0])).severity], 1
        yield seen.subject, "wounds", len(hit.wounds)
    elif seen.kind == "drive" and "gain" not in seen.fields:
        yield seen.subject, "drive_spent", 1
    elif seen.kind == "bandage" and not seen.fields.get("failed"):
        yield seen.subject, "bandages_received", 1
        if by := seen.fields.get("by"):
            yield by, "bandages_given", 1


def locations(seen: Seen) -> list[str]:
    hits = seen.effects if seen.kind == "hit" else ()
    return [tidy(wound.location or "unknown") for hit in hits for wound in harm(hit).wounds]
