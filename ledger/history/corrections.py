"""What undos, redos and amendments make of an event."""

from bisect import bisect_left, insort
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
    """The net result of some corrections. Those of any one event come in log order."""

    def __init__(self, corrections: Iterable[tuple[int, ev.Event]] = ()) -> None:
        self.undone: set[int] = set()
        self.amendments: dict[int, ev.Amend] = {}
        # For each amended event and field, the amendments in force that set it, latest last.
        self.setters: dict[int, defaultdict[str, list[int]]] = {}
        for number, event in corrections:
            self.add(number, event)

    def add(self, number: int, event: ev.Event) -> None:
        if isinstance(event, ev.Amend):
            self.amendments[number] = event
            self._switch(number, on=True)
            return
        undoing = isinstance(event, ev.Undo)
        for target in ev.targets(event):
            if undoing != (target in self.undone):
                self.undone ^= {target}
                self._switch(target, on=not undoing)

    def _switch(self, number: int, *, on: bool) -> None:
        if amendment := self.amendments.get(number):
            setters = self.setters.setdefault(amendment.event, defaultdict(list))
            for field in amendment.fields:
                if on:
                    insort(setters[field], number)
                else:
                    del setters[field][bisect_left(setters[field], number)]

    def fields(self, number: int) -> dict[str, Any]:
        """What the amendments in force set on a story event."""
        setters = self.setters.get(number, {}).items()
        return {field: self.amendments[by[-1]].fields[field] for field, by in setters if by}
