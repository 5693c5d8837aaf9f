"""One character's record: when they were last unhurt, their worst stretches, who dropped them."""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import merge
from operator import attrgetter

import msgspec

from ledger.games import Game, Seen, State
from ledger.games.state import AnyEffect
from ledger.history import times
from ledger.history.positions import START
from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports.cautions import obstacle_to_rest
from ledger.text import capital, counted, listed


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


class Dated(msgspec.Struct):
    what: str
    event: int
    session: int | None
    played: str
    day: int
    """Of the story."""
    days_ago: int

    def __str__(self) -> str:
        session = f"in session {self.session}, " if self.session else ""
        ago = f" ({counted(self.days_ago, 'day')} ago)" if self.days_ago else ""
        played = times.day(self.played)
        return f"{self.what}: #{self.event}, {session}played {played}, on day {self.day}{ago}."


class Career(msgspec.Struct):
    unhurt: bool | None = None
    """None, like the next two, where the players may not know."""
    last_unhurt: int | None = None
    """They were last unhurt just before this event."""
    longest: dict[str, Spell | None] = {}
    dropped_by: list[Fall] = []
    last_rest: Dated | None = None
    ailments: list[Dated] = []
    """Since when they have had each injury and condition, and been hurt at all."""

    @property
    def sentences(self) -> Iterator[tuple[str, int | None]]:
        """Each with the event that it is about."""
        yield (str(rest), rest.event) if (rest := self.last_rest) else ("Never rested.", None)
        yield from ((str(one), one.event) for one in self.ailments)
        if self.unhurt:
            yield "Unhurt now.", None
        for spell, one in ((spell, one) for spell, one in self.longest.items() if one):
            end = f"to #{one.end}" if one.end else "on"
            length = f"{counted(one.rounds, 'round')}, {counted(one.events, 'event')}"
            yield f"Longest stretch {spell}: from #{one.start} {end} ({length}).", one.start
        falls = [f"{fall.by_name or 'nobody named'} (#{fall.event})" for fall in self.dropped_by]
        latest = self.dropped_by[-1].event if falls else None
        yield f"Dropped by {listed(falls)}." if falls else "Never dropped.", latest


def career(reader: Reader, id: int, low: str, high: str) -> Career:
    game, found = reader.game, Career()
    joined = reader.event(id)
    start = joined.effects[0].after if joined and joined.effects else None
    since: dict[str, tuple[int, str]] = {}
    found.longest = dict.fromkeys(game.spells if reader.knows_numbers(id) else ())

    def close(spell: str, number: int | None, position: str) -> None:
        first, place = since.pop(spell)
        stretch = Spell(
            first,
            number,
            calendar.count(reader, "round", place, position),
            reader.count_events(place, position) - 1,
        )
        best = found.longest[spell]
        if best is None or (stretch.rounds, stretch.events) > (best.rounds, best.events):
            found.longest[spell] = stretch

    for seen in reader.events(low, high, characters=[id], counting=True):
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
    then = reader.moved(high)
    found.last_rest = _last_rest(then, id)
    found.ailments = [_dated(then, *one) for one in _ailments(then, id, start)]
    return found


def _dated(reader: Reader, what: str, number: int) -> Dated:
    seen = reader.event(number)
    assert seen
    session = next(calendar.clocks(reader, [seen.position])).session
    day, today = (calendar.day_at(reader, at) for at in (seen.position, reader.at))
    return Dated(what, number, session, seen.played, day, today - day)


def _last_rest(reader: Reader, id: int) -> Dated | None:
    own = reader.events(
        START, reader.at, characters=[id], kinds=["rest"], backward=True, counting=True
    )
    for seen in merge(own, calendar.passes(reader), key=attrgetter("position"), reverse=True):
        if seen.kind == "rest" or (seen.fields.get("rest") and _has_rested(reader, id, seen)):
            what = "Last rest, a short one" if seen.fields.get("short") else "Last rest"
            return _dated(reader, what, seen.number)
    return None


def _has_rested(reader: Reader, id: int, time: Seen) -> bool:
    """Whether they could have rested once that time had passed."""
    if (who := reader.moved(time.position).sheets([id]).get(id)) is None:
        return False
    if reader.knows_numbers(id):
        return not obstacle_to_rest(reader, id, time)
    return who.conscious and not (who.dead or who.retired)


def _ailments(reader: Reader, id: int, start: State | None) -> Iterator[tuple[str, int]]:
    if (who := reader.sheets([id]).get(id)) is None:
        return
    game, state = reader.game, reader.state_of(id)
    yield from ((text, event) for event, text in game.lasting(who))
    yield from ((capital(one.name), one.event) for one in state.conditions)
    if not reader.knows_numbers(id):
        return
    wanted: dict[str, Callable[[AnyEffect], object]] = {}
    if not game.unhurt(state, start):
        wanted["Hurt since"] = lambda effect: effect.before and game.unhurt(effect.before, start)
    for track in (t for t in game.tracks if t.main and t.levels and getattr(who, t.key)):
        if (level := getattr(who, track.key)) != track.levels[0]:
            wanted[f"{track.word(level)} since"] = partial(_was_not, game, track.key, level)
    for seen in reader.events(START, reader.at, characters=[id], backward=True):
        for what in [w for w, began in wanted.items() if seen.effects and began(seen.effects[0])]:
            del wanted[what]
            yield what, seen.number
        if not wanted:
            return


def _was_not(game: Game, key: str, level: str, effect: AnyEffect) -> bool:
    return not effect.before or game.values(effect.before, effect.was)[key] != level
