"""What undos, redos and amendments make of an event."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from ledger import events as ev


def amended(event: ev.StoryEvent, fields: dict[str, Any]) -> ev.StoryEvent:
    """Raises msgspec.ValidationError if the fields don't fit this kind of event."""
    merged = ev.fields_of(event) | fields
    merged.pop("played", None)
    return msgspec.convert({k: v for k, v in merged.items() if v is not None}, type(event))


class Corrections:
    """The net result of some corrections, given in log order."""

    def __init__(self, corrections: Iterable[tuple[int, ev.Event]]) -> None:
        self.undone: set[int] = set()
        self.amendments: defaultdict[int, list[tuple[int, ev.Amend]]] = defaultdict(list)
        for number, event in corrections:
            if isinstance(event, ev.Amend):
                self.amendments[event.event].append((number, event))
            elif isinstance(event, ev.Undo):
                self.undone.update(event.events)
            else:
                self.undone.difference_update(ev.targets(event))

    def fields(self, number: int) -> dict[str, Any]:
        """What the amendments in force set on a story event."""
        fields: dict[str, Any] = {}
        for amendment, event in self.amendments.get(number, ()):
            if amendment not in self.undone:
                fields |= event.fields
        return fields
