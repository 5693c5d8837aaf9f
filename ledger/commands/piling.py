"""Limits on what can be piled up. Each is far above real use, and keeps one person from making the
table slow for everyone. They hold for new commands only, so nothing stored is stranded by one."""

from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any

from ledger import events as ev
from ledger.commands.declare import Command
from ledger.errors import BadValue
from ledger.fields import Someone
from ledger.games.state import State
from ledger.games.timers import counter_named
from ledger.store.writing.operation import Operation
from ledger.text import normalise

MOST_LISTED, MOST_CONDITIONS, MOST_COUNTERS, MOST_REPLIES, MOST_DISPUTES = 200, 30, 50, 50, 50


def check_lists(command: Command, values: Mapping[str, Any], *, only_names: bool) -> None:
    """Each word that may be a name takes some queries to read."""
    for param in command.own:
        value = values.get(param.name)
        if isinstance(value, list | dict) and len(value) > MOST_LISTED:
            if isinstance(param.field, Someone) or not only_names:
                raise BadValue(
                    f"That is a list of {len(value):,}",
                    f"The limit is {MOST_LISTED} in one command. A name such as thug* means many.",
                )


def check_state(state: State, event: ev.CharacterEvent) -> None:
    if isinstance(event, ev.Condition) and event.condition:
        others = [held for held in state.conditions if normalise(held.name) != event.name_key]
        _check(others, MOST_CONDITIONS, f"{state.name} has", "conditions", "Take one off first.")
    if isinstance(event, ev.Counter) and event.label and not counter_named(state, event.label):
        held = state.held_counters
        _check(held, MOST_COUNTERS, f"{state.name} has", "counters", "Remove one first.")


def check_reply(op: Operation, about: int) -> None:
    """For a note or a dispute, which may be about another that is about a third, and so on."""
    chain: list[int] = []
    while about and len(chain) < MOST_REPLIES:
        chain.append(about)
        event = op.log.event(op.log.record(about))
        about = (event.about or 0) if isinstance(event, ev.Note | ev.Dispute | ev.Settle) else 0
    _check(chain, MOST_REPLIES, "That thread has", "entries", "Write about the event itself.")


def check_disputes(op: Operation) -> None:
    still_open = (record for record, _ in op.story().disputes(only_open=True))
    own = [*islice((r for r in still_open if r.author == op.author), MOST_DISPUTES)]
    _check(own, MOST_DISPUTES, "You have", "open disputes", "Wait until some are settled.")


def _check(held: Collection[object], most: int, who_has: str, what: str, way_out: str) -> None:
    if len(held) >= most:
        raise BadValue(f"{who_has} {len(held):,} {what} already", f"The limit is {most}. {way_out}")
