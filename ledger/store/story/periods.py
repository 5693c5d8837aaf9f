"""Sessions, combats and rounds, counted in story order."""

from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import MINUTES
from ledger.games.seen import Clock
from ledger.history import names, points, times
from ledger.history.moment import Moment
from ledger.history.positions import START, just_before
from ledger.history.steps import COUNTS, Step
from ledger.store.story import turns
from ledger.store.story.story import Story


class Span(NamedTuple):
    """A session, a combat or a round."""

    sort: str
    number: int
    start: Step
    stop: str
    end: Step | None
    """Its own end event."""
    next: Step | None
    """The start that cut it off, if it has no end event."""

    @property
    def name(self) -> str | None:
        return getattr(self.start.event, "name", None)

    @property
    def is_open(self) -> bool:
        return not (self.end or self.next)


def _span(story: Story, sort: str, number: int, start: Step) -> Span:
    later = start.position + "0"
    following = story.nth(f"{sort}-start", 0, later, story.end)
    stop = just_before(following.position) if following else story.end
    if end := story.nth(f"{sort}-end", 0, later, stop):
        return Span(sort, number, start, end.position, end, None)
    return Span(sort, number, start, stop, None, following)


def every(story: Story, sort: str, at: str) -> Iterator[Span]:
    starts, ends = (story.tagged(f"{sort}-{edge}", START, story.end) for edge in ("start", "end"))
    places = [end.position for end in ends]
    for number, (start, following) in enumerate(zip_longest(starts, starts[1:]), 1):
        if start.position > at:
            return
        stop = just_before(following.position) if following else story.end
        if (index := bisect(places, start.position)) < len(ends) and places[index] <= stop:
            yield Span(sort, number, start, places[index], ends[index], None)
        else:
            yield Span(sort, number, start, stop, None, following)


def latest(story: Story, sort: str, at: str) -> Span | None:
    if (start := story.nth(f"{sort}-start", -1, START, at)) is None:
        return None
    return _span(story, sort, story.ordinal(f"{sort}-start", at), start)


def find(story: Story, sort: str, which: int | str) -> Span:
    """By its number, or by its name."""
    if isinstance(which, int):
        start = story.nth(f"{sort}-start", which - 1, START, story.end) if which > 0 else None
        if start is None:
            total = story.count(f"{sort}-start", START, story.end)
            raise Refused(f"There is no {sort} {which}", f"There are {total}: see `{sort}s`.")
        return _span(story, sort, which, start)
    starts = story.tagged(f"{sort}-start", START, story.end)
    titles = {n: t for n, step in enumerate(starts, 1) if (t := getattr(step.event, "name", None))}
    wanted = names.key(which)
    found = [n for n, title in titles.items() if title == which or "" != wanted == names.key(title)]
    found = found or [n for n, title in titles.items() if names.starts(which[:200], title)]
    if not found:
        raise Refused(f"No {sort} is named {quoted(which)}", f"See `{sort}s`. {points.FORMS}")
    if len(found) > 1:
        listed = ", ".join(f"{sort}:{n}" for n in found[-10:])
        raise Refused(f"Several {sort}s match {quoted(which)}", f"Choose one of {listed}.")
    return _span(story, sort, found[0], starts[found[0] - 1])


def round_of(story: Story, combat: Span, number: int) -> Span:
    rounds = story.tagged(ev.Round.kind, combat.start.position, combat.stop)
    if not 1 <= number <= len(rounds) + 1:
        raise Refused(
            f"Combat {combat.number} has no round {number}",
            f"It runs from round 1 to round {len(rounds) + 1}.",
        )
    following = rounds[number - 1] if number <= len(rounds) else combat.end or combat.next
    stop = just_before(following.position) if following else story.end
    return Span("round", number, [combat.start, *rounds][number - 1], stop, None, following)


def in_combat(story: Story, at: str) -> bool:
    start = story.nth(ev.CombatStart.kind, -1, START, at)
    return start is not None and not story.nth(ev.CombatEnd.kind, 0, start.position, at)


def moment(story: Story, at: str) -> Moment:
    taken = turns.taken(story, at)
    return Moment(in_combat(story, at), taken[-1] if taken else None, frozenset(taken))


def last_combat_end(story: Story, at: str) -> Step | None:
    """The latest `combat end` up to there, or a later start that cut an open combat off."""
    start, end = (story.nth(cls.kind, -1, START, at) for cls in (ev.CombatStart, ev.CombatEnd))
    if start and (end is None or end.position < start.position):
        return start if in_combat(story, just_before(start.position)) else end
    return end


def day_of(minutes: int) -> int:
    return 1 + minutes // MINUTES["days"]


def day(story: Story, number: int) -> Span:
    """A day that a `pass` went over holds no event, and ends just before that `pass`."""
    today = day_of(story.minutes(story.end))
    if not 1 <= number <= today:
        raise Refused(f"There is no day {number}", f"The story runs from day 1 to day {today}.")

    def dawn(which: int) -> Step | None:
        at = next((at for at, minutes in story.passes if day_of(minutes) >= which), None)
        return next(story.steps(at, at)) if at else None

    start, following = dawn(number) if number > 1 else None, dawn(number + 1)
    stop = just_before(following.position) if following else story.end
    return Span("day", number, start or story.step(1), stop, None, following)


def overrun(story: Story, span: Span) -> Step | None:
    """For a combat that was never ended, the end or start of a session that it runs on through."""
    # A round that is not a combat's last has the next round, or the combat's end, as `next`.
    cut_off = span.next is None or isinstance(span.next.event, ev.CombatStart)
    if span.sort == "session" or span.end or not cut_off:
        return None
    edges = (ev.SessionEnd.kind, ev.SessionStart.kind)
    found = (story.nth(edge, 0, span.start.position, span.stop) for edge in edges)
    return min(filter(None, found), key=lambda step: step.position, default=None)


def never_ended(span: Span, hint: str) -> Refused:
    return Refused(f"That {span.sort} was never ended, so it runs on past its session", hint)


def backdated(story: Story, at: str) -> tuple[str, str] | None:
    """If the open session was typed in for an earlier day: the day it was typed, and its time."""
    start = story.nth(ev.SessionStart.kind, -1, START, at)
    if start is None or story.nth(ev.SessionEnd.kind, 0, start.position, at):
        return None
    record = story.log.record(start.number)
    typed = times.day(record.recorded)
    return (typed, start.played) if times.day(start.played) < typed and not record.source else None


class Calendar:
    """The clock at one place in the story, moved on an event at a time."""

    KINDS = ("session-start", "session-end", "combat-start", "combat-end", "round")

    def __init__(self, story: Story, at: str, shows: Callable[[int, str], bool]) -> None:
        """It passes over the turns of those whom `shows` refuses."""
        self.clock, self._shows = Clock(), shows
        self._started = {"session": 0, "combat": 0}
        for sort in self._started:
            if start := story.nth(f"{sort}-start", -1, START, at):
                self._started[sort] = story.ordinal(f"{sort}-start", at) - 1
                self.advance(start)
                if end := story.nth(f"{sort}-end", 0, start.position, at):
                    self.advance(end)
                elif sort == "combat":
                    self._set(round=1 + story.count(ev.Round.kind, start.position, at))
        self._set(turn=next((id for id in turns.taken(story, at)[::-1] if shows(id, at)), None))

    def advance(self, step: Step) -> Clock:
        """The clock that the step belongs to: an end is still part of what it ends."""
        before, kind = self.clock, step.event.kind
        if isinstance(step.event, ev.Turn) and self._shows(step.event.character, step.position):
            self._set(turn=step.event.character)
            return self.clock
        if step.status != COUNTS or kind not in self.KINDS:
            return before
        sort, _, edge = kind.partition("-")
        if edge == "start":
            self._started[sort] += 1
            name = getattr(step.event, "name", None)
            self._set(**{sort: self._started[sort], f"{sort}_name": name})
        elif edge == "end":
            self._set(**{sort: None, f"{sort}_name": None})
        if kind in turns.RESETS:
            self._set(turn=None)
        if sort == "combat":
            self._set(round=1 if edge == "start" else None)
        elif sort == "round" and before.round:
            self._set(round=before.round + 1)
        return before if edge == "end" else self.clock

    def _set(self, **fields: object) -> None:
        self.clock = msgspec.structs.replace(self.clock, **fields)
