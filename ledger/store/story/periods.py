"""Sessions, combats and rounds, counted in story order."""

from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import MINUTES
from ledger.history import names, points, times
from ledger.history.moment import Moment
from ledger.history.positions import START, just_before
from ledger.history.steps import Step
from ledger.store.story import turns
from ledger.store.story.story import Story


class Edge(NamedTuple):
    """The event at which a span starts or ends."""

    number: int
    position: str
    played: str
    kind: str


class Span(NamedTuple):
    """A session, a combat, a round or a day."""

    sort: str
    number: int
    start: Edge
    stop: str
    end: Edge | None
    """Its own end event."""
    next: Edge | None
    """The start that cut it off, if it has no end event."""
    name: str | None = None

    @property
    def is_open(self) -> bool:
        return not (self.end or self.next)


Titles = Callable[[Step], str | None]
"""Gives the name of a session or a combat, from its start. The players may know another."""


def title(start: Step) -> str | None:
    return start.event.name if isinstance(start.event, ev.SessionStart | ev.CombatStart) else None


def _edge(step: Step) -> Edge:
    return Edge(step.number, step.position, step.played, step.event.kind)


def _until(story: Story, sort: str, number: int, start: Step, following: Step | None) -> Span:
    stop = just_before(following.position) if following else story.end
    return Span(sort, number, _edge(start), stop, None, _edge(following) if following else None)


def _ended(span: Span, end: Step) -> Span:
    return span._replace(stop=end.position, end=_edge(end), next=None)


def _span(story: Story, sort: str, number: int, start: Step, titles: Titles) -> Span:
    later = start.position + "0"
    following = story.nth(f"{sort}-start", 0, later, story.end)
    span = _until(story, sort, number, start, following)._replace(name=titles(start))
    end = story.nth(f"{sort}-end", 0, later, span.stop)
    return _ended(span, end) if end else span


def every(story: Story, sort: str, at: str, titles: Titles = title) -> Iterator[Span]:
    starts, ends = (story.tagged(f"{sort}-{edge}", START, story.end) for edge in ("start", "end"))
    places = [end.position for end in ends]
    for number, (start, following) in enumerate(zip_longest(starts, starts[1:]), 1):
        if start.position > at:
            return
        span = _until(story, sort, number, start, following)._replace(name=titles(start))
        index = bisect(places, start.position)
        yield (
            _ended(span, ends[index]) if index < len(ends) and places[index] <= span.stop else span
        )


def latest(story: Story, sort: str, at: str, titles: Titles = title) -> Span | None:
    if (start := story.nth(f"{sort}-start", -1, START, at)) is None:
        return None
    return _span(story, sort, story.ordinal(f"{sort}-start", at), start, titles)


def find(story: Story, sort: str, which: int | str, titles: Titles = title) -> Span:
    """By its number, or by its name."""
    if isinstance(which, int):
        start = story.nth(f"{sort}-start", which - 1, START, story.end) if which > 0 else None
        if start is None:
            total = story.count(f"{sort}-start", START, story.end)
            raise Refused(f"There is no {sort} {which}", f"There are {total}: see `{sort}s`.")
        return _span(story, sort, which, start, titles)
    starts = story.tagged(f"{sort}-start", START, story.end)
    named = {number: name for number, step in enumerate(starts, 1) if (name := titles(step))}
    wanted = names.key(which)
    matches = [n for n, name in named.items() if name == which or "" != wanted == names.key(name)]
    matches = matches or [n for n, name in named.items() if names.starts(which[:200], name)]
    if not matches:
        raise Refused(f"No {sort} is named {quoted(which)}", f"See `{sort}s`. {points.FORMS}")
    if len(matches) > 1:
        listed = ", ".join(f"{sort}:{number}" for number in matches[-10:])
        raise Refused(f"Several {sort}s match {quoted(which)}", f"Choose one of {listed}.")
    return _span(story, sort, matches[0], starts[matches[0] - 1], titles)


def round_of(story: Story, combat: Span, number: int) -> Span:
    rounds = [*map(_edge, story.tagged(ev.Round.kind, combat.start.position, combat.stop))]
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
    return _until(story, "day", number, start or story.step(1), following)


def overrun(story: Story, span: Span) -> Step | None:
    """For a combat that was never ended, the end or start of a session that it runs on through."""
    # A round that is not a combat's last has the next round, or the combat's end, as `next`.
    cut_off = span.next is None or span.next.kind == ev.CombatStart.kind
    if span.sort == "session" or span.end or not cut_off:
        return None
    edges = (ev.SessionEnd.kind, ev.SessionStart.kind)
    steps = (story.nth(edge, 0, span.start.position, span.stop) for edge in edges)
    return min(filter(None, steps), key=lambda step: step.position, default=None)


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
