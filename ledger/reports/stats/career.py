"""One character's record: when they were last unhurt, their worst stretches, who dropped them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from heapq import merge
from operator import attrgetter, itemgetter

import msgspec

from ledger.games import Game, Seen, State, Vitals
from ledger.games.state import AnyEffect
from ledger.history import times
from ledger.history.positions import START
from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports.cautions import obstacle_to_rest
from ledger.reports.describe.standing import standing
from ledger.reports.queries import periods
from ledger.text import capital, counted, listed

_MOST_FIGHTS = 10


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


class FightEnd(msgspec.Struct):
    combat: int
    title: str
    standing: str
    event: int
    """The last that changed them up to then."""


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
    fights: list[FightEnd] = []
    """How they ended each that they were on the table for."""

    @property
    def sentences(self) -> Iterator[tuple[str, int | None]]:
        """Each with the event that it is about."""
        yield (str(rest), rest.event) if (rest := self.last_rest) else ("Never rested.", None)
        yield from ((str(longest), longest.event) for longest in self.ailments)
        if self.unhurt:
            yield "Unhurt now.", None
        for spell, longest in (
            (spell, longest) for spell, longest in self.longest.items() if longest
        ):
            end = f"to #{longest.end}" if longest.end else "on"
            length = f"{counted(longest.rounds, 'round')}, {counted(longest.events, 'event')}"
            yield f"Longest stretch {spell}: from #{longest.start} {end} ({length}).", longest.start
        falls = [f"{fall.by_name or 'nobody named'} (#{fall.event})" for fall in self.dropped_by]
        latest = self.dropped_by[-1].event if falls else None
        yield f"Dropped by {listed(falls)}." if falls else "Never dropped.", latest
        yield from (
            (f"Ended {end.title}: {end.standing}.", end.event)
            for end in self.fights[-_MOST_FIGHTS:]
        )


def career(reader: Reader, id: int, low: str, high: str) -> Career:
    game, record = reader.game, Career()
    joined = reader.event(id)
    start = joined.effects[0].after if joined and joined.effects else None
    since: dict[str, tuple[int, str]] = {}
    record.longest = dict.fromkeys(game.spells if reader.knows_numbers(id) else ())

    def close(spell: str, number: int | None, position: str) -> None:
        first, place = since.pop(spell)
        stretch = Spell(
            first,
            number,
            calendar.count(reader, "round", place, position),
            reader.count_events(place, position) - 1,
        )
        best = record.longest[spell]
        if best is None or (stretch.rounds, stretch.events) > (best.rounds, best.events):
            record.longest[spell] = stretch

    for seen in reader.events(low, high, characters=[id], counting=True):
        for before, after in seen.moves:
            if before and before.conscious and not after.conscious:
                by = seen.fields.get("by")
                record.dropped_by.append(Fall(seen.number, by, reader.doer(seen)))
            for spell in record.longest:
                if game.spells[spell](after) and not after.dead:
                    since.setdefault(spell, (seen.number, seen.position))
                elif spell in since:
                    close(spell, seen.number, seen.position)
        for effect in seen.effects:
            record.unhurt = game.unhurt(effect.after, start)
            if effect.before and game.unhurt(effect.before, start) and not record.unhurt:
                record.last_unhurt = seen.number
    for spell in list(since):
        close(spell, None, high)
    then = reader.moved(high)
    record.last_rest = _last_rest(then, id)
    record.fights = [*_fight_ends(then, id, low)]
    record.ailments = [_dated(then, *ailment) for ailment in _ailments(then, id, start)]
    return record


def _fight_ends(reader: Reader, id: int, low: str) -> Iterator[FightEnd]:
    theirs = reader.events(START, reader.at, characters=[id], counting=True)
    states = [(seen.position, seen.number, seen.moves[0][1]) for seen in theirs if seen.moves]

    def at(place: str) -> tuple[str, int, Vitals] | None:
        index = bisect_right(states, place, key=itemgetter(0))
        return states[index - 1] if index else None

    for fight in calendar.every(reader, "combat"):
        if (
            fight.stop < low
            or fight.stop > reader.at
            or fight.is_open
            or not (end := at(fight.stop))
        ):
            continue
        start = at(fight.start.position)
        was_absent = start == end and (end[2].dead or end[2].retired)
        if reader.shows(id, fight.stop) and not was_absent:
            words = ", ".join(standing(reader.game, end[2], conditions=False))
            yield FightEnd(fight.number, periods.title(fight), words, end[1])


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
    yield from ((capital(held.name), held.event) for held in state.conditions)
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
