"""What an open campaign remembers between commands, so that it asks the database less.

A club's database may be 20 ms away, and most commands ask the same questions as the one before.
In a fight, the log mostly grows by events that are simply added to the end of the story. So the
story is taken in two parts:

- The *base* is the story as it was known at some event. Answers about it never change.
- The *tail* is what has been appended since. Its few rows are kept too, and are searched here.

If the base is event 90 and the log now runs to 93, "the latest turn" is the last turn among events
91 to 93, or else the kept answer for the base. Anything but a plain append starts a new base.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Executable

from ledger import events as ev
from ledger.history.chain import Record
from ledger.history.positions import appended
from ledger.store.db.database import Database

LONGEST_TAIL = 256
_MOST_ANSWERS, _LONGEST_ANSWER = 512, 64


class Recent:
    def __init__(self, db: Database, head: Record) -> None:
        self._db, self._rewrites = db, db.rewrites
        self.base, self.base_end, self.head = head.number, appended(head.number), head
        self.records = {head.number: head}
        self.tail: list[Any] = []
        """Its rows of `steps`, in story order, as far as event `tail_known`."""
        self.tail_known = head.number
        self._answers: dict[object, Sequence[Any]] = {}

    @property
    def is_sound(self) -> bool:
        """False once this connection has changed rows, or rolled any back."""
        return self._rewrites == self._db.rewrites

    def follows(self, records: list[Record]) -> bool:
        """Takes in the log from its old head on. False if that needs a new base."""
        if records[0] != self.head or records[-1].number > self.base + LONGEST_TAIL:
            return False
        if any(r.inserted or r.kind in ev.PLACELESS or r.kind in ev.PRESENCE for r in records[1:]):
            return False
        self.records.update((record.number, record) for record in records)
        self.head = records[-1]
        return True

    def remember(self, records: dict[int, Record]) -> None:
        if len(self.records) + len(records) < LONGEST_TAIL + _MOST_ANSWERS:
            self.records.update((n, record) for n, record in records.items() if n <= self.base)

    def answer(self, query: Executable, values: dict[str, Any]) -> Sequence[Any]:
        """The rows of a query about the base."""
        key = query, repr(values)
        if (rows := self._answers.get(key)) is None:
            rows = self._db.rows(query, **values, k=self.base)
            if len(self._answers) >= _MOST_ANSWERS:
                self._answers.clear()
            if len(rows) <= _LONGEST_ANSWER:
                self._answers[key] = rows
        return rows
