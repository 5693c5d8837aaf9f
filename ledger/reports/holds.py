"""Where a correction has pulled a condition apart from the concentration that held it up."""

from collections.abc import Iterator

from ledger.games import Seen
from ledger.reading import entries
from ledger.reading.reader import Reader

HELD_BY_NOBODY, STILL_CONCENTRATING = "held-by-nobody", "still-concentrating"


def flags(reader: Reader, seen: Seen) -> Iterator[str]:
    concentration = reader.game.concentration
    if (holder := seen.fields.get("held_by")) and reader.knows_numbers(holder):
        who = reader.moved(seen.position).sheets([holder]).get(holder)
        holds = bool(who and not who.retired and concentration(who))
        if holds == ("off" in seen.fields):
            yield STILL_CONCENTRATING if holds else HELD_BY_NOBODY
    for before, after in seen.moves:
        if before and concentration(before) and not concentration(after):
            if _leaves_one_behind(reader, seen, after.id):
                yield HELD_BY_NOBODY


def _leaves_one_behind(reader: Reader, seen: Seen, holder: int) -> bool:
    """Whether something that they held up outlasts the command that ended their concentration."""
    last = seen
    for later in reader.events(seen.position, reader.end):
        if not entries.are_one_command(reader, seen.number, later.number):
            break
        last = later
    then = reader.moved(last.position)
    bearers = (who.id for who in then.characters() if who.conditions and not who.dead)
    given = (event for id in bearers for event in then.conditions_given(id))
    return any(event.fields.get("held_by") == holder for event in given)
