"""A step as rows of the `steps` table."""

from typing import Any, NamedTuple

from msgspec.structs import astuple

from ledger import events as ev
from ledger.games import timers
from ledger.games.refusals import Forbidden
from ledger.games.sql import STILL
from ledger.history.positions import appended
from ledger.history.steps import COUNTS, STRANDED, Step
from ledger.history.table import Table

LEFT_MID_FIGHT, LEFT_WITH_TIMER = "left:fight", "left:timer"
"""Tags of a `retire` whose character time can still change: until the combat ends, or later."""
_UNUSUAL = frozenset((*ev.PRESENCE, ev.Condition.kind))


class StepRow(NamedTuple):
    """A row of `steps`, without its campaign."""

    position: str
    character_id: int
    known_from: int
    known_until: int
    number: int
    kind: str
    body: str
    played: str
    status: str
    cause: str | None
    effect: str | None
    tag: str | None


def _tag(step: Step) -> str | None:
    """What indexes the few steps that are looked up by their sort."""
    event = step.event
    if step.status != COUNTS:
        return STRANDED if step.status == STRANDED else None
    if isinstance(event, ev.Retire) and timers.is_in_a_fight(state := step.effects[0].after):
        lasting = any(map(timers.outlasts_combat, state.conditions))
        return LEFT_WITH_TIMER if lasting else LEFT_MID_FIGHT
    if step.subject and not isinstance(event, ev.Condition):
        return f"ruling:{step.subject}" if event.ruling else None
    return f"about:{event.about}" if type(event) is ev.Note and event.about else event.kind


def rows_of(step: Step, known: int) -> list[tuple[Any, ...]]:
    """They are laid out as `StepRow`, which takes several times as long to make."""
    number, at, event, played, status, cause, effects, subject = astuple(step)
    kind, body, tag = event.kind, ev.encode(event), _tag(step)
    own = ev.encode(effects[0]) if subject and effects else None
    rows = [(at, subject, known, STILL, number, kind, body, played, status, cause, own, tag)]
    for effect in () if subject else effects:
        id, text = effect.character, ev.encode(effect)
        rows.append((at, id, known, STILL, number, kind, body, played, status, None, text, None))
    return rows


def usual_row(
    table: Table, number: int, event: Any, played: str, body: str = ""
) -> tuple[Any, ...] | None:
    """What `play` and `rows_of` come to for most appended events, in one step: someone's own, which
    counts and has no tag. For any other it gives None, with nothing changed. `body` spares
    encoding an event that is ours: one that was stored elsewhere may be spelled differently."""
    if not isinstance(event, ev.CharacterEvent) or event.ruling or (kind := event.kind) in _UNUSUAL:
        return None
    id = ev.subject(number, event) if kind == "roll" else event.character
    if (before := table.states.get(id)) is None:
        return None
    try:
        after = table.act(id, number, event)
    except Forbidden:
        return None
    at, effect = appended(number), ev.encode(table.effect(event, id, before, after, table.rules))
    body = body or ev.encode(event)
    return at, id, number, STILL, number, kind, body, played, COUNTS, None, effect, None
