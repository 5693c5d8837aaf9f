"""Reading one campaign's events as they were recorded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any

from sqlalchemy import bindparam, exists, select, true

from ledger import events as ev
from ledger.errors import Refused, Replaced, newer_release, quoted
from ledger.games import registry
from ledger.games.game import Game
from ledger.games.house import RULES_VERSION, Rules
from ledger.games.sql import STILL
from ledger.history.chain import HASH_VERSION, Receipt, Record, broken
from ledger.history.layout import Layout, Stored
from ledger.store.db.database import Database
from ledger.store.db.failures import bad_projections
from ledger.store.db.schema import campaigns, events, layouts, steps
from ledger.store.recent import Recent
from ledger.text import chunks

_CATCH_UP = 32
"""With more new events than this, what was remembered is dropped."""
_e = events.c
_MINE = _e.campaign == bindparam("c")
_RECORDS = select(*list(_e)[1:]).where(_MINE)
_SOME = _RECORDS.where(_e.number.in_(bindparam("numbers", expanding=True)))
_KEYED = _RECORDS.where(_e.retry_key == bindparam("key"))
_HEAD = _RECORDS.order_by(_e.number.desc()).limit(1)
_UID = select(campaigns.c.uid).where(campaigns.c.id == bindparam("c"))
_LATEST = _HEAD.where(_e.number >= bindparam("seen")).limit(bindparam("size"))
_NAMED_HEAD = _LATEST.add_columns(
    _UID.with_only_columns(campaigns.c.name).scalar_subquery(), _UID.scalar_subquery()
)
_OWN_HEAD = _NAMED_HEAD.add_columns(true())
_LAYOUT = select(layouts.c.layout).where(
    layouts.c.campaign == bindparam("c"), exists().where(steps.c.campaign == bindparam("c"))
)
_PROJECTED_HEAD = _NAMED_HEAD.add_columns(_LAYOUT.scalar_subquery())
_ONWARD = (
    _RECORDS.where(_e.number.between(bindparam("cursor"), bindparam("last")))
    .order_by(_e.number)
    .limit(bindparam("size"))
)
_STORED = _ONWARD.with_only_columns(_e.number, _e.kind, _e.version, _e.body, _e.played)
_LATE = _ONWARD.where(
    _e.kind.in_(ev.PLACELESS) | _e.placed_before.is_not(None) | _e.placed_after.is_not(None)
)
_BACKWARD = (
    _RECORDS.where(_e.number <= bindparam("cursor"))
    .order_by(_e.number.desc())
    .limit(bindparam("size"))
)


def founding(record: Record) -> ev.Init:
    init = record.event() if record.kind == ev.Init.kind else None
    if not isinstance(init, ev.Init):
        raise broken(1, "doesn't create a campaign")
    if init.rules_version > RULES_VERSION or init.hash_version > HASH_VERSION:
        raise newer_release("This campaign")
    return init


def opening_rules(init: ev.Init) -> Rules:
    game = registry.load(init.game, init.package)
    if init.rules.keys() - game.house_rules.keys():
        raise newer_release("This campaign")
    return Rules.opening(game, init.rules)


class Log:
    def __init__(self, db: Database, id: int, uid: str, name: str) -> None:
        self.db, self.id, self.uid, self.name = db, id, uid, name
        self._recent: Recent | None = None

    @property
    def recent(self) -> Recent | None:
        """It is as up to date as the last `head`."""
        recent = self._recent
        return recent if recent and recent.is_sound else None

    @cached_property
    def init(self) -> ev.Init:
        if 1 not in (records := self.records([1])):
            raise broken(1, "is missing")
        return founding(records[1])

    @cached_property
    def opening_rules(self) -> Rules:
        return opening_rules(self.init)

    @cached_property
    def game(self) -> Game:
        game: Game = self.opening_rules.game
        return game

    def event(self, record: Record) -> ev.Event:
        return record.event(self.game.decoders)

    def head(self, *, projected: bool = False) -> Record | None:
        """Every command starts here, so this is where a swapped database is noticed.
        `projected` is for those that go on to trust the projections."""
        with self.db.mutex:
            self.db.follow_path()
            query, recent = _PROJECTED_HEAD if projected else _OWN_HEAD, self.recent
            seen, self._recent = recent.head.number if recent else 0, None
            rows = self.db.rows(query, c=self.id, seen=seen, size=_CATCH_UP) if seen else ()
            rows = rows or self.db.rows(query, c=self.id, seen=0, size=1)
            self._check(rows, projected)
            if not rows:
                return None
            self.name = rows[0][-3]  # Another program may have renamed it.
            records = [Record(*row[:-3]) for row in reversed(rows)]
            self._recent = (
                recent if recent and recent.follows(records) else Recent(self.db, records[-1])
            )
            return records[-1]

    def _check(self, rows: Sequence[Any], projected: bool) -> None:
        if (rows[0][-2] if rows else self.db.value(_UID, c=self.id)) != self.uid:
            raise Replaced(
                f"{self.db.label} was replaced by another campaign's while it was open"
                if rows
                else f"{quoted(self.name)} was removed from {self.db.label} while it was open",
                "Nothing was recorded. Open it again; at the prompt, just enter the command again.",
                replaced=True,
            )
        if rows and not rows[0][-1]:
            raise bad_projections("The projections are missing")
        if rows and projected and rows[0][-1] != self.game.layout:
            raise bad_projections(
                f"The stored states are from another version of {self.game.title}"
            )

    def length(self, *, projected: bool = True) -> int:
        if (head := self.head(projected=projected)) is None:
            raise broken(1, "is missing")
        return head.number

    def records(self, numbers: Iterable[int]) -> dict[int, Record]:
        recent, numbers = self.recent, list(numbers)
        kept = recent.records if recent else {}
        read = {
            row[0]: Record(*row)
            for chunk in chunks(number for number in numbers if number not in kept)
            for row in self.db.rows(_SOME, c=self.id, numbers=chunk)
        }
        if recent:
            recent.remember(read)
        return {number: kept[number] for number in numbers if number in kept} | read

    def record(self, number: int, known: int = STILL) -> Record:
        if type(number) is not int:
            raise Refused(f"{quoted(number)} is not an event number", "`log` shows the numbers.")
        if 0 < number <= min(known, STILL) and (records := self.records([number])):
            return records[number]
        last = self.length(projected=False)
        if known < number <= last:
            raise Refused(
                f"Event {number} was not yet recorded at event {known}",
                "Ask about an earlier event, or move --known-at later.",
            )
        raise Refused(
            f"There is no event {number}", f"The log runs from 1 to {last}: see `log --recorded`."
        )

    def receipt(self, number: int) -> Receipt:
        return Receipt.of(self.uid, self.record(number))

    def token(self, number: int) -> str | None:
        """A receipt for people to keep."""
        return None if self.db.sandbox else str(self.receipt(number))

    def since(self, first: int, last: int) -> list[Record]:
        """As `onward`, for a stretch that is short enough to hold."""
        recent = self.recent
        if recent and recent.base <= first and last <= recent.head.number:
            return [recent.records[number] for number in range(first, last + 1)]
        return list(self.onward(first, last))

    def onward(self, first: int, last: int) -> Iterator[Record]:
        return starmap(Record, self.db.paged(_ONWARD, first, c=self.id, last=last))

    def backward(self, last: int, author: str | None = None) -> Iterator[Record]:
        query = _BACKWARD if author is None else _BACKWARD.where(_e.author == author)
        return (Record(*row) for row in self.db.paged(query, last, c=self.id))

    def operation_end(self, record: Record, known: int = STILL) -> int:
        """The last event that the same command recorded."""
        if record.kind == ev.Merge.kind:
            return max([record.number, *record.named()])
        others = select(_e.number).where(
            _MINE, _e.number > record.number, _e.operation != record.operation
        )
        following = self.db.value(others.order_by(_e.number).limit(1), c=self.id)
        return min(following - 1 if following else self.length(), known)

    def last_recorded_by(self, stamp: str) -> Record | None:
        """A clock can step back, but no event was known before an earlier one."""
        later = select(_e.number).where(_MINE, _e.recorded > stamp).order_by(_e.number).limit(1)
        query = _HEAD.where(_e.number < (self.db.value(later, c=self.id) or STILL))
        return next((Record(*row) for row in self.db.rows(query, c=self.id)), None)

    def with_key(self, key: str) -> list[Record]:
        return [Record(*row) for row in self.db.rows(_KEYED, c=self.id, key=key)]

    def merges(self) -> list[Record]:
        """From the log alone. A story finds them faster."""
        query = _ONWARD.where(_e.kind == ev.Merge.kind)
        return [Record(*row) for row in self.db.paged(query, 1, c=self.id, last=STILL)]

    def imported(self, last: int) -> Iterator[tuple[int, int, str]]:
        """The number, operation and source of each event that came from a spreadsheet."""
        query = _ONWARD.with_only_columns(_e.number, _e.operation, _e.source)
        return self.db.paged(query.where(_e.source.is_not(None)), 1, c=self.id, last=last)

    def stored(self, last: int) -> Iterator[Stored]:
        """As much of each event as a replay needs."""
        return self.db.paged(_STORED, 1, c=self.id, last=last)

    def late(self, last: int) -> Iterator[Record]:
        """Those that are placeless or inserted."""
        return starmap(Record, self.db.paged(_LATE, 1, c=self.id, last=last))

    def layout(self, length: int) -> Layout:
        return Layout(length, [*self.late(length)], self.records, self.game.decoders)
