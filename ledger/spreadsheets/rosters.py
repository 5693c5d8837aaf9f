"""A roster's row, held against the character who is on the table already."""

from collections.abc import Iterator
from typing import Any

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.fields import Choices, declared
from ledger.games.game import Game
from ledger.history.table import Table
from ledger.spreadsheets.reading.columns import SECRECY, current_of, sheet_of
from ledger.spreadsheets.rows.actions import RowAction
from ledger.store.writing.operation import Operation

_ONLY_WHEN_ADDED = (*SECRECY, "initiative", "sheet_counters")


def differences(id: int, table: Table, given: dict[str, Any]) -> dict[str, Any]:
    """Those of these values that their sheet doesn't have."""
    game, state = table.rules.game, table.states[id]
    who, own = game.character(id, state, table.rules), declared(game.events["add"])
    changes = {}
    for name in (name for name in sheet_of(game) if name in given and name not in _ONLY_WHEN_ADDED):
        key = own[name].track or name
        theirs, ours = getattr(who, key, getattr(state, key, None)), given[name]
        if isinstance(own[name], Choices):
            theirs, ours = set(own[name].clean(theirs or ())), set(ours)
        if theirs != ours:
            changes[name] = given[name]
    return changes


def change(game: Game, id: int, changes: dict[str, Any]) -> ev.StoryEvent:
    cls: Any = game.events.get("set")
    for name in changes.keys() - (declared(cls) if cls else ()):
        raise Refused(f"`set` can't change the {name}", f"Use `amend {id}` for that.")
    event: ev.StoryEvent = cls(id, **changes)
    return event


def as_they_are(id: int, table: Table, action: RowAction) -> Iterator[ev.StoryEvent]:
    """What gives someone their row's initiative, and what it says that they have left."""
    game, current = table.rules.game, action.current
    if action.kind != "add":
        return
    if action.fields.get("initiative") not in (None, table.states[id].initiative):
        yield ev.Initiative(id, action.fields["initiative"])
    if current is not None and (track := current_of(game)):
        if getattr(table.states[id], track[0]) != current:
            ruling: Any = game.events["overrule"]
            yield ruling(id, reason="as the roster has it", **{track[0]: current})
        if (most := getattr(table.states[id], track[0])) != current:
            raise Refused(f"they have {current} left, of only {most}", "Mend one of the two.")


def last_updates(op: Operation, numbers: list[int]) -> dict[int, int]:
    """By character, the latest `set` among these events."""
    records = sorted(op.log.records(numbers).items())
    return {ev.subject(n, op.log.event(record)): n for n, record in records if record.kind == "set"}


def secrecy_missed(op: Operation, action: RowAction) -> list[str]:
    """How to bring an earlier `add` into line with the marks that its row has now."""
    missed = []
    for id in op.projector.named(action.who or "") if action.fields.keys() & SECRECY else ():
        state, added = op.projector.state(id), op.projector.story().step(id).event
        for mark in (mark for mark in SECRECY if mark in action.fields):
            # Someone who has been revealed since is no news.
            if (wanted := action.fields[mark]) not in (getattr(s, mark) for s in (state, added)):
                way = f"--{mark}" if wanted else f"--unset {mark}"
                missed.append(f"`amend {id} {way}` for {quoted(action.who)}")
    return missed
