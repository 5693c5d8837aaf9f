"""One story event as a line: what happened, and what came of it."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ledger.history.positions import just_before
from ledger.history.steps import COUNTS
from ledger.reports import effects, phrases
from ledger.reports.lens import Lens
from ledger.reports.screen import Seen
from ledger.reports.working import Working, working
from ledger.rules.character import Vitals
from ledger.rules.refusals import refusal
from ledger.rules.rolls import RollResult
from ledger.rules.state import SEVERITIES
from ledger.store.periods import Calendar, Clock


class Line(msgspec.Struct, kw_only=True):
    number: int
    kind: str
    text: str
    brief: str | None = None
    """A hit's text without its arithmetic."""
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
    net_damage: int | None = None
    severity: str | None = None
    wound_level: int | None = None
    roll: RollResult | None = None
    became: list[str] = []
    working: list[Working] = []
    after: list[Vitals] = []


def line(lens: Lens, seen: Seen, clock: Clock = Clock()) -> Line:  # noqa: B008 - it is frozen
    name = _name(lens, seen)
    by = seen.fields.get("by")
    by_name = "someone" if seen.by_someone else lens.name_of(by, seen.position) if by else None
    told = {**seen.fields, "by": by_name}
    if seen.status == COUNTS and seen.kind in Calendar.KINDS:
        told["count"] = getattr(clock, seen.kind.partition("-")[0])
    what, effect = phrases.what(seen.kind, name or "", told), effects.effect(seen)
    cause = seen.cause and refusal(seen.cause, name or "").message
    if seen.status != COUNTS:
        effect = f"{seen.status}, as {cause}" if cause else seen.status
    text = f"{what}: {effect}" if effect else what
    hit = seen.effects[0] if seen.kind == "hit" and seen.effects else None
    sums = working(seen, lens.story.rules(seen.position)) if seen.effects else []
    game = lens.game
    return Line(
        number=seen.number,
        kind=seen.kind,
        text=text if seen.kind == "note" else f"{text}.",
        brief=f"{what}: {effects.in_brief(*seen.moves[0])}." if hit else None,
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
        net_damage=hit.net if hit and game.blacksad else None,
        severity=SEVERITIES[hit.severity] if hit and game.blacksad else None,
        wound_level=sum(w.level for w in hit.wounds) if hit and game.bastards else None,
        roll=seen.roll,
        became=[*dict.fromkeys(word for move in seen.moves for word in effects.became(*move))],
        working=[one for one in sums if seen.subject or one.field != "impact"],
        after=[after for _, after in seen.moves],
    )


def _name(lens: Lens, seen: Seen) -> str | None:
    if not seen.subject:
        return None
    if seen.moves:
        return (seen.moves[0][0] or seen.moves[0][1]).name
    return (
        str(seen.fields["name"])
        if seen.kind == "add"
        else lens.name_of(seen.subject, seen.position)
    )


def clocks(lens: Lens, positions: Sequence[str]) -> Iterator[Clock]:
    """The session, combat and round at each of these places, given in story order."""
    if not positions:
        return
    calendar = Calendar(lens.story, just_before(positions[0]))
    turns = lens.story.steps(positions[0], positions[-1], characters=[0], kinds=Calendar.KINDS)
    turn = next(turns, None)
    for position in positions:
        clock = calendar.clock
        while turn and turn.position <= position:
            own = calendar.advance(turn)
            clock = own if turn.position == position else calendar.clock
            turn = next(turns, None)
        yield clock


def lines(lens: Lens, seen: Sequence[Seen]) -> list[Line]:
    """Lines for events in story order, each with its session, combat and round."""
    times = clocks(lens, [one.position for one in seen])
    return [line(lens, one, clock) for one, clock in zip(seen, times, strict=True)]
