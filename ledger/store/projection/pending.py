"""Rows on their way into the database, sent in batches."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Executable, Table, bindparam, case, delete, update

from ledger.games.sql import STILL
from ledger.history.positions import FOREVER, block
from ledger.store.db import schema
from ledger.store.db.inserts import AT_ONCE
from ledger.store.db.schema import steps, stints
from ledger.store.log import Log
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story

_s, _t = steps.c, stints.c
_REMOVE_STEP = (
    delete(steps)
    .where(_s.campaign == bindparam("c"), _s.position == bindparam("at"))
    .where(_s.character_id == bindparam("id"), _s.known_from == bindparam("since"))
)
_THEIR_STINTS = update(stints).where(
    _t.campaign == bindparam("c"), _t.character_id == bindparam("id"), _t.known_until == STILL
)
_REPLACE_STINT = _THEIR_STINTS.where(
    _t.start == bindparam("at"), _t.known_from < bindparam("k")
).values(known_until=bindparam("k"))
# Safe to do in place: no earlier view of the story reaches as far as an appended event.
_STOP_STINT = _THEIR_STINTS.where(_t.start < bindparam("at"), _t.stop + "" == FOREVER).values(
    stop=bindparam("at"), lasting=case((_t.start < bindparam("block"), 1), else_=0)
)
# Few enough that the waiting rows never set off the garbage collector, which costs more than
# the extra statements do.
BATCH = 4 * AT_ONCE
_MOST_HELD = 20_000


class Pending:
    def __init__(self, log: Log) -> None:
        self.log = log
        tables = (schema.events, *schema.PROJECTIONS)
        self._inserts: dict[Table, list[tuple[Any, ...]]] = {table: [] for table in tables}
        self._updates: dict[Executable, list[dict[str, object]]] = {
            query: [] for query in (_REMOVE_STEP, _REPLACE_STINT, _STOP_STINT)
        }
        # Replaced rows wait outside the table, or each correction of an event would have to read
        # past every earlier version of it.
        self._replaced: list[tuple[Any, ...]] = []

    def add(self, table: Table, rows: Iterable[tuple[Any, ...]]) -> None:
        waiting = self._inserts[table]
        waiting += rows
        if len(waiting) >= BATCH:
            self._send()

    def replace_step(self, row: StepRow, known: int) -> None:
        self._update(_REMOVE_STEP, at=row.position, id=row.character_id, since=row.known_from)
        self._replaced.append(row._replace(known_until=known))

    def replace_stint(self, id: int, start: str, known: int) -> None:
        self._update(_REPLACE_STINT, id=id, at=start, k=known)

    def stop_stint(self, id: int, at: str) -> None:
        self._update(_STOP_STINT, id=id, at=at, block=block(at))

    def _update(self, query: Executable, **values: object) -> None:
        self._updates[query].append({"c": self.log.id, **values})

    def flush(self) -> None:
        self._send()
        self.log.db.insert(steps, self._replaced, self.log.id)
        self._replaced.clear()

    def _send(self) -> None:
        for table, rows in self._inserts.items():
            if rows:
                self.log.db.insert(table, rows, self.log.id)
                rows.clear()
        for query, values in self._updates.items():
            if values:
                self.log.db.run(query, values)
                values.clear()

    def story(self, known: int) -> Story:
        """The story as it stands. A view of what was known earlier needs a `flush` first."""
        (self.flush if len(self._replaced) > _MOST_HELD else self._send)()
        return Story(self.log, known)
