"""One story event as a line: what happened, and what came of it."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import Any

from ledger import events as ev
from ledger.games.seen import Clock, Seen
from ledger.games.state import Open, RollResult, Vitals, widened
from ledger.history.chain import Record
from ledger.history.positions import LAST, appended, just_before
from ledger.history.steps import COUNTS
from ledger.reports.describe import effects, phrases
from ledger.reports.describe.edits import remedy
from ledger.reports.describe.working import Working, working
from ledger.reports.reader import Reader
from ledger.reports.redactor import WITHDRAWN
from ledger.store.story.periods import Calendar, day_of
from ledger.text import listed


class Line(Open, kw_only=True):
    """An event in words and figures. A game may add keys of its own."""

    number: int
    kind: str
    text: str
    brief: str | None = None
    """The text without its arithmetic."""
    what: str
    effect: str
    status: str
    cause: str | None = None
    """Why it is stranded."""
    character: int | None = None
    name: str | None = None
    by: int | None = None
    by_name: str | None = None
    fields: dict[str, Any] = {}
    note: str | None = None
    played: str
    session: int | None = None
    combat: int | None = None
    round: int | None = None
    roll: RollResult | None = None
    became: list[str] = []
    working: list[Working] = []
    after: list[Vitals] = []


def line(reader: Reader, seen: Seen, clock: Clock = Clock()) -> Line:  # noqa: B008 - it is frozen
    name, game = _name(reader, seen), reader.game
    by, by_name = seen.fields.get("by"), reader.doer(seen)
    told = {**seen.fields, "by": by_name}
    if seen.status == COUNTS and seen.kind in Calendar.KINDS:
        told["count"] = getattr(clock, seen.kind.partition("-")[0])
    if issubclass(game.events.get(seen.kind, ev.Event), ev.Condition | ev.Roll):
        others = told.keys() & {"until", "through", "against"}
        told |= {key: reader.name_of(told[key], seen.position) for key in others}
    elif seen.status == COUNTS and seen.kind == ev.Pass.kind:
        told["day"] = day_of(reader.story.minutes(seen.position))
    what, effect = phrases.what(game, seen.kind, name or "", told), effects.effect(game, seen)
    cause = seen.cause and game.refusal(seen.cause, name or "").message
    if seen.status != COUNTS and seen.kind != WITHDRAWN:
        effect = f"{seen.status}, as {cause}" if cause else seen.status
    text = f"{what}: {effect}" if effect else what
    brief = getattr(game.by_kind.get(seen.kind), "brief", None) if seen.effects else None
    sums = working(seen, reader.story.rules(seen.position)) if seen.effects else []
    own = game.line_keys(seen)
    passing = () if seen.personal else game.passing
    return widened(Line, *own)(
        **own,
        number=seen.number,
        kind=seen.kind,
        text=text if seen.kind == "note" else f"{text}.",
        brief=f"{what}: {brief(seen)}." if brief else None,
        what=what,
        effect=effect,
        status=seen.status,
        cause=cause,
        character=seen.subject or None,
        name=name,
        by=by,
        by_name=by_name,
        fields=seen.fields,
        note=seen.fields.get("note"),
        played=seen.played,
        session=clock.session,
        combat=clock.combat,
        round=clock.round,
        roll=seen.roll,
        became=[
            *dict.fromkeys(word for move in seen.moves for word in effects.became(game, *move))
        ],
        working=[one for one in sums if one.field not in passing],
        after=[after for _, after in seen.moves],
    )


def aside(reader: Reader, record: Record) -> Line | None:
    """For an event that is on the record, but not in the story."""
    if not reader.redactor.shows_event(record.number):
        return None
    event = record.event()
    fields = ev.fields_of(event)
    if isinstance(event, ev.Seat):
        then = appended(record.number)
        ids = fields["characters"] = [i for i in event.characters if reader.redactor.shows(i, then)]
        plays = listed([reader.name_of(id, LAST) for id in ids])
        text = f"{event.player} plays {plays}." if ids else f"{event.player} leaves their seat."
        text = f"{event.was} is now called {event.player}. {text}" if event.was else text
    elif isinstance(event, ev.Foe):
        text = phrases.prepared(event)
    else:
        said = fields["text"] = reader.redactor.words(record, fields.get("text"))
        if reader.redactor.player:  # The words have as much of a remedy as they may see.
            fields.pop("fields", None)
        text = f"{record.author} {record.kind}s #{fields['about']}"
        if isinstance(event, ev.Dispute) and (proposed := remedy(reader, record)):
            text += f", proposing to {proposed}"
        text += ", accepting its remedy" if "accepted" in fields else ""
        text += f": “{said}”" if said else "."
    return Line(
        number=record.number,
        kind=record.kind,
        text=text,
        what=text.rstrip("."),
        effect="",
        status=COUNTS,
        fields=fields,
        played=record.played,
    )


def _name(reader: Reader, seen: Seen) -> str | None:
    if not seen.subject:
        return None
    if seen.moves and seen.personal:
        return str((seen.moves[0][0] or seen.moves[0][1]).name)
    return (
        str(seen.fields["name"])
        if seen.kind == "add"
        else reader.name_of(seen.subject, seen.position)
    )


def clocks(reader: Reader, positions: Sequence[str]) -> Iterator[Clock]:
    """The session, combat and round at each of these places, given in story order."""
    if not positions:
        return
    story, stretch = reader.story, (positions[0], positions[-1])
    calendar = Calendar(story, just_before(positions[0]), reader.redactor.shows)
    ticks = merge(
        story.steps(*stretch, characters=[0], kinds=Calendar.KINDS),
        story.tagged(ev.Turn.kind, *stretch),
        key=attrgetter("position"),
    )
    tick = next(ticks, None)
    for position in positions:
        clock = calendar.clock
        while tick and tick.position <= position:
            own = calendar.advance(tick)
            clock = own if tick.position == position else calendar.clock
            tick = next(ticks, None)
        yield clock


def lines(reader: Reader, seen: Sequence[Seen]) -> list[Line]:
    """Lines for events in story order, each with its session, combat and round."""
    times = clocks(reader, [one.position for one in seen])
    return [line(reader, one, clock) for one, clock in zip(seen, times, strict=True)]


def brief_lines(reader: Reader, seen: Sequence[Seen]) -> list[Line]:
    """The same, but the clock is looked up only where the words need it, as in "Round 3"."""
    timed = any(one.kind in Calendar.KINDS for one in seen)
    return lines(reader, seen) if timed else [line(reader, one) for one in seen]
