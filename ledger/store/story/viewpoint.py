"""`--at` and `--known-at`, resolved to a place in the story and a length of the log."""

from datetime import date

from ledger import events as ev
from ledger.errors import Refused
from ledger.history import points, positions, times
from ledger.history.points import Point
from ledger.store.story import periods
from ledger.store.story.story import Story


def place(story: Story, point: Point) -> str:
    """The position that a point is just after."""
    parsed = points.parse(point, date.today())
    if isinstance(parsed, points.AtPeriod):
        return span_of(story, parsed).stop
    if isinstance(parsed, points.AtMoment):
        if position := story.last_played_by(parsed.stamp):
            return position
        raise _too_early("played", parsed)
    record = story.log.record(parsed.number, story.known)
    if record.kind not in ev.PLACELESS:
        return story.position(record.number)
    earlier = story.log.backward(record.number)
    last = next(r for r in earlier if r.kind not in ev.PLACELESS and not r.inserted)
    return positions.appended(last.number)


def start_of(story: Story, point: Point) -> str:
    """The first position of a point, for a range that includes it."""
    parsed = points.parse(point, date.today())
    if isinstance(parsed, points.AtPeriod):
        return span_of(story, parsed).start.position
    if isinstance(parsed, points.AtMoment):
        first = times.parse(str(point), date.today(), start=True)
        earlier = story.last_played_by(first)
        return earlier + "0" if earlier else positions.START
    return place(story, point)


def log_start(story: Story, point: Point) -> int:
    """The first event of a point, for a range of the log that includes it."""
    parsed = points.parse(point, date.today())
    if isinstance(parsed, points.AtPeriod):
        return span_of(story, parsed).start.number
    if isinstance(parsed, points.AtMoment):
        earlier = story.log.last_recorded_by(times.parse(str(point), date.today(), start=True))
        return earlier.number + 1 if earlier else 1
    return story.log.record(parsed.number, story.known).number


def log_end(story: Story, point: Point) -> int:
    is_number = isinstance(points.parse(point, date.today()), points.AtEvent)
    return log_start(story, point) if is_number else known_at(story, point)


def span_of(story: Story, period: points.AtPeriod) -> periods.Span:
    if period.sort == "day":
        return periods.day(story, int(period.which))
    span = periods.find(story, period.sort, period.which)
    return span if period.round is None else periods.round_of(story, span, period.round)


def known_at_end(story: Story, span: periods.Span) -> int:
    """How far the log ran when a session, combat or round ended."""
    last = span.end or span.next
    if last and positions.is_inserted(last.position):
        # It was entered late, so the moment that it marks is that of the event before it.
        if (earlier := positions.appended_before(last.position)) >= span.start.number:
            return earlier
    if span.end:
        return story.log.operation_end(story.log.record(span.end.number), story.known)
    return story.log.record(span.next.number).operation - 1 if span.next else story.known


def known_at(story: Story, point: Point) -> int:
    """How far the log ran at that point."""
    parsed = points.parse(point, date.today())
    if isinstance(parsed, points.AtPeriod):
        span = span_of(story, parsed)
        # An import is one operation, so what it cut off was never known apart from the rest.
        number = max(known_at_end(story, span), 1 if span.sort == "day" else span.start.number)
    elif isinstance(parsed, points.AtMoment):
        if (record := story.log.last_recorded_by(parsed.stamp)) is None:
            raise _too_early("recorded", parsed)
        number = min(record.number, story.known)
    else:
        number = parsed.number
    record = story.log.record(story.merge_of(number) or number, story.known)
    return story.log.operation_end(record, story.known)


def _too_early(verb: str, moment: points.AtMoment) -> Refused:
    return Refused(
        f"Nothing had been {verb} by {times.local(moment.stamp)}",
        "Give a later date. `sessions` lists when each was played.",
    )
