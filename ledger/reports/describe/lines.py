"""One story event as a line: what happened, and what came of it."""

from collections.abc import Sequence
from typing import Any

from ledger import events as ev
from ledger.games.seen import Clock, Seen
from ledger.games.state import Open, RollResult, Vitals, widened
from ledger.history.positions import LAST
from ledger.history.steps import COUNTS
from ledger.reading.calendar import CLOCK_KINDS, clocks, day_at
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader
from ledger.reading.versions import WITHDRAWN
from ledger.reports.describe import effects, phrases
from ledger.reports.describe.edits import remedy
from ledger.reports.describe.working import Working, working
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
    values = {**seen.fields, "by": by_name}
    if seen.status == COUNTS and seen.kind in CLOCK_KINDS:
        values["count"] = getattr(clock, seen.kind.partition("-")[0])
    if issubclass(game.events.get(seen.kind, ev.Event), ev.Condition | ev.Roll | ev.Add):
        others = values.keys() & {"until", "through", "against", "held_by", "owner"}
        values |= {key: reader.name_of(values[key], seen.position) for key in others}
    elif seen.status == COUNTS and seen.kind == ev.Pass.kind:
        values["day"] = day_at(reader, seen.position)
    what, effect = phrases.what(game, seen.kind, name or "", values), effects.effect(game, seen)
    cause = seen.cause and game.refusal(seen.cause, name or "").message
    if seen.status != COUNTS and seen.kind != WITHDRAWN:
        effect = f"{seen.status}, as {cause}" if cause else seen.status
    text = f"{what}: {effect}" if effect else what
    brief = game.by_kind[seen.kind].brief if seen.effects and seen.kind in game.by_kind else None
    sums = working(seen, reader.rules(seen.position)) if seen.effects else []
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
        working=[
            *{(p.character, p.text): p for p in reversed(sums) if p.field not in passing}.values()
        ][::-1],
        after=[after for _, after in seen.moves],
    )


def aside(reader: Reader, entry: Entry) -> Line:
    """For an event that is on the record, but not in the story."""
    event = entry.aside
    assert event
    fields = ev.fields_of(event)
    if isinstance(event, ev.Seat):
        fields["characters"] = [*event.characters]
        plays = listed([reader.name_of(id, LAST) for id in event.characters])
        text = f"{event.player} plays {plays}." if plays else f"{event.player} leaves their seat."
        text = f"{event.was} is now called {event.player}. {text}" if event.was else text
    elif isinstance(event, ev.Foe):
        text = phrases.prepared(event)
    else:
        words = fields["text"] = fields.get("text")
        text = f"{entry.author} {entry.kind}s #{entry.about}"
        if isinstance(event, ev.Dispute) and (proposed := remedy(reader, entry)):
            text += f", proposing to {proposed}"
        text += ", accepting it" if "accepted" in fields else ""
        text += ", rejecting it" if "rejected" in fields else ""
        text += f": “{words}”" if words else "."
    return Line(
        number=entry.number,
        kind=entry.kind,
        text=text,
        what=text.rstrip("."),
        effect="",
        status=COUNTS,
        fields=fields,
        played=entry.played,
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


def lines(reader: Reader, seen: Sequence[Seen]) -> list[Line]:
    """Lines for events in story order, each with its session, combat and round."""
    times = clocks(reader, [event.position for event in seen])
    return [line(reader, event, clock) for event, clock in zip(seen, times, strict=True)]


def brief_lines(reader: Reader, seen: Sequence[Seen]) -> list[Line]:
    """The same, but the clock is looked up only where the words need it, as in "Round 3"."""
    timed = any(event.kind in CLOCK_KINDS for event in seen)
    return lines(reader, seen) if timed else [line(reader, event) for event in seen]
