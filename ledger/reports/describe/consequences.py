"""Turning points: where two versions of the story part on life, consciousness or a roll."""

from collections.abc import Iterable, Iterator, Mapping
from operator import eq
from typing import Any

import msgspec

from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Vitals
from ledger.reading.reader import Reader
from ledger.text import counted, spoken

OF_A_ROLL = ("successes", "net", "passed")


_PASSED = {True: "a success", False: "a failure", None: "undecided"}


class Consequence(msgspec.Struct, frozen=True):
    event: int
    id: int
    name: str
    field: str
    before: Any
    after: Any


def consequences(
    reader: Reader, old: Iterable[Seen], new: Iterable[Seen], start: Mapping[int, Vitals] = {}
) -> list[Consequence]:
    """Both versions may leave out the events at which a character is the same in both. `start` is
    how people stand at the start of `new`, if that may differ from `old`."""
    places: dict[tuple[str, int], list[Seen | None]] = {}
    rolls: dict[int, Seen] = {}
    for side, events in enumerate((old, new)):
        for seen in events:
            places.setdefault((seen.position, seen.number), [None, None])[side] = seen
            if (seen.roll or seen.landed is not None) and not side:
                rolls[seen.number] = seen
    consequences: list[Consequence] = []
    states: dict[int, list[Vitals | None]] = {}
    apart: dict[int, set[str]] = {}
    for (_, number), both in sorted(places.items()):
        moved = {}
        for side, version in enumerate(both):
            for before, after in version.moves if version else ():
                # While the versions agree, events may have been left out.
                if after.id not in moved and (after.id not in states or eq(*states[after.id])):
                    at_start = None if after.id in states else start.get(after.id)
                    states[after.id] = [before, at_start or before]
                moved[after.id] = states[after.id]
                states[after.id][side] = after
        for id, (was, now) in moved.items():
            if was and now:
                fields, earlier = [*_differing(reader.game, was, now)], apart.get(id, ())
                apart[id] = set(fields)
                fresh = (field for field in fields if field not in earlier)
                consequences += (
                    Consequence(number, id, now.name, f, getattr(was, f), getattr(now, f))
                    for f in fresh
                )
        if (roller := both[1]) and number in rolls:
            first, last = _of_roll(rolls[number]), _of_roll(roller)
            for field in (f for f in last if first.get(f, last[f]) != last[f]):
                name = reader.name_of(roller.subject, roller.position)
                consequences.append(
                    Consequence(number, roller.subject, name, field, first[field], last[field])
                )
    return consequences


def _of_roll(seen: Seen) -> dict[str, Any]:
    if seen.roll is None:
        return {} if seen.landed is None else {"passed": seen.landed}
    fields = OF_A_ROLL if seen.roll.total is None else ["passed"]
    return {field: getattr(seen.roll, field) for field in fields}


def _differing(game: Game, was: Vitals, now: Vitals) -> Iterator[str]:
    if game.peril_track and bool(game.peril(was)) != bool(game.peril(now)):
        yield game.peril_track
    if was.dead != now.dead:
        yield "dead"
    elif was.conscious != now.conscious:
        yield "conscious"


def in_words(consequences: list[Consequence]) -> list[tuple[str, int]]:
    """A sentence for each roll, and for each character at an event; each with its event."""
    grouped: dict[tuple[int, int, bool], dict[str, Consequence]] = {}
    for consequence in consequences:
        grouped.setdefault((consequence.event, consequence.id, consequence.field in OF_A_ROLL), {})[
            consequence.field
        ] = consequence
    return [(_sentence(group), event) for (event, *_), group in grouped.items()]


def _sentence(group: dict[str, Consequence]) -> str:
    first, *_ = group.values()
    start, last = f"#{first.event} {first.name}", group.get("net")
    if first.field == "successes":
        same = not last or (last.before, last.after) == (first.before, first.after)
        net = "" if same or not last else f" (net {last.before} to {last.after})"
        was = counted(first.before, "success", "successes")
        return f"{start}'s roll goes from {was} to {first.after}{net}."
    if first.field == "passed":
        was, now = (_PASSED[side] for side in (first.before, first.after))
        return f"{start}'s roll was {was}, now {now}."
    if first.field == "net":
        return f"{start}'s roll goes from {first.before} net to {first.after}."
    words = {"dead": ("alive", "dead"), "conscious": ("unconscious", "awake")}
    was, now = (
        " and ".join(
            words[field][getattr(consequence, side)]
            if field in words
            else spoken(str(getattr(consequence, side)))
            for field, consequence in group.items()
        )
        for side in ("before", "after")
    )
    return f"{start} was {was}, now {now}."
