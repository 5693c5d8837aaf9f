"""What corrections and merges have done to events, as known at one event number."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import Executable, bindparam, exists, select

from ledger import events as ev
from ledger.games.sql import STILL
from ledger.history.chain import Record
from ledger.history.corrections import Corrections, concerned, masked
from ledger.store.db.schema import ASIDE, MERGE, events, links
from ledger.store.log import Log
from ledger.store.recent import Recent
from ledger.text import chunks

_LINKS = select(links.c.known_from, links.c.target, links.c.kind).where(
    links.c.campaign == bindparam("c"),
    links.c.target.in_(bindparam("numbers", expanding=True)),
    links.c.known_from <= bindparam("k"),
)
_ASIDES = select(links.c.known_from).where(
    links.c.campaign == bindparam("c"),
    links.c.target == ASIDE,
    links.c.kind.in_(bindparam("kinds", expanding=True)),
    links.c.known_from <= bindparam("k"),
)
_ASIDE_RECORDS = (
    select(*list(events.c)[1:])
    .where(events.c.campaign == bindparam("c"), events.c.number.in_(_ASIDES))
    .order_by(events.c.number)
)
_KINDS_IN_USE = (
    select(links.c.kind)
    .where(links.c.campaign == bindparam("c"), links.c.known_from <= bindparam("k"))
    .where(links.c.target.between(MERGE, ASIDE))
    .distinct()
)
_LATEST = (
    _ASIDES.where(links.c.known_from <= bindparam("cursor"))
    .order_by(links.c.known_from.desc())
    .limit(bindparam("size"))
)
_ruling, _undo = links.alias(), links.alias()
# It keeps any whose ruling was ever undone, to be looked at.
_UNSETTLED = _LATEST.where(
    ~exists().where(
        _ruling.c.campaign == links.c.campaign,
        _ruling.c.target == -links.c.known_from,
        _ruling.c.known_from <= bindparam("k"),
        ~exists().where(
            _undo.c.campaign == _ruling.c.campaign, _undo.c.target == _ruling.c.known_from
        ),
    )
)
_SETTING = (ev.Amend.kind, ev.Move.kind, ev.Unite.kind)


def links_of(record: Record) -> list[tuple[int, int, str]]:
    """A placeless event's rows of `links`."""
    kind = record.kind
    named = [ASIDE] if kind in ev.ASIDES else [MERGE] if kind == ev.Merge.kind else record.named()
    if kind == ev.Settle.kind:
        named = [ASIDE, -record.about()]
    return [(target, record.number, kind) for target in named]


class Links:
    def __init__(self, log: Log, known: int) -> None:
        self.log, self.db, self.known = log, log.db, known
        self.scope: dict[str, Any] = {"c": log.id, "k": known}

    @property
    def recent(self) -> Recent | None:
        """What the log remembers, if that holds for this story."""
        recent = self.log.recent
        return recent if recent and recent.base <= self.known <= recent.head.number else None

    def ask(self, query: Executable, /, **values: Any) -> Sequence[Any]:
        """The rows of a query that `recent.tail` has no bearing on."""
        if recent := self.recent:
            return recent.answer(query, {"c": self.log.id, **values})
        return self.db.rows(query, **values, **self.scope)

    def _has_any(self, *kinds: str) -> bool:
        """Of asides and merges. One query spares the rest, as most kinds are never used."""
        return any(kind in kinds for (kind,) in self.ask(_KINDS_IN_USE))

    def links(self, numbers: Iterable[int]) -> list[tuple[int, int, str]]:
        """The number, target and kind of each correction of these events, or of a correction
        of one, in log order."""
        last = recent.base if (recent := self.recent) else self.known  # None of the tail has any.
        direct = [
            (row[0], row[1], row[2])
            for chunk in chunks(number for number in numbers if number < last)
            for row in self.ask(_LINKS, numbers=chunk)
        ]
        further = {number for number, _, kind in direct if kind in _SETTING}
        return sorted({*direct, *(self.links(further) if further else ())})

    def asides(self, *kinds: str, undone_too: bool = False) -> list[Record]:
        """The events of these kinds that are in force, in log order."""
        rows = self.ask(_ASIDE_RECORDS, kinds=kinds) if self._has_any(*kinds) else ()
        undone = () if undone_too else self.corrections(row[0] for row in rows).undone
        return [Record(*row) for row in rows if row[0] not in undone]

    def _standing(self, numbers: Iterable[int]) -> list[Record]:
        records = self.log.records((every := set(numbers)) - self.corrections(every).undone)
        return [records[number] for number in sorted(records)]

    def disputes(
        self, *, only_open: bool = False, before: int | None = None
    ) -> Iterator[tuple[Record, Record | None]]:
        """Those in force, each with its ruling, latest first. Reading the open ones costs little
        however many are settled."""
        if not self._has_any(ev.Dispute.kind):
            return
        query = _UNSETTLED if only_open and not self.masked else _LATEST
        rows = self.db.paged(
            query, before - 1 if before else STILL, self.ask, kinds=[ev.Dispute.kind]
        )
        for some in chunks((row[0] for row in rows), 32):
            settles = self._standing(number for number, *_ in self.links(-n for n in some))
            rulings = {record.about(): record for record in settles}
            for record in reversed(self._standing(some)):
                if not (only_open and record.number in rulings):
                    yield record, rulings.get(record.number)

    def in_force(self) -> Iterator[int]:
        """The story events that are not undone, latest recorded first."""
        in_story = (r.number for r in self.log.backward(self.known) if r.kind not in ev.PLACELESS)
        for some in chunks(in_story, 32):
            undone = self.corrections(some).undone
            yield from (number for number in some if number not in undone)

    def _merge_numbers(self) -> list[int]:
        return (
            [number for number, *_ in self.links([MERGE])] if self._has_any(ev.Merge.kind) else []
        )

    @cached_property
    def merges(self) -> dict[int, Sequence[int]]:
        """What each merge brought."""
        records = self.log.records(self._merge_numbers())
        return {number: records[number].named() for number in sorted(records)}

    @cached_property
    def masked(self) -> set[int]:
        """What undone merges brought."""
        switches = self.links(self._merge_numbers())
        return masked(self.merges, switches) if switches else set()

    def merge_of(self, number: int) -> int | None:
        """The merge of ours that brought an event."""
        return next((m for m, some in self.merges.items() if some and m < number <= some[-1]), None)

    def since(self, first: int) -> list[Record]:
        return self.log.since(first, self.known)

    def masker(self, number: int) -> int:
        """The undone merge that brought an event. It may itself have come in by a merge."""
        undone = self.corrections(self.merges).undone
        return min(m for m, some in self.merges.items() if m in undone and number in some)

    def concerned(self, numbers: Iterable[int]) -> dict[int, Record]:
        return concerned(numbers, self.log.records)

    def corrections(self, numbers: Iterable[int], into: Corrections | None = None) -> Corrections:
        direct, into = self.links(numbers), into or Corrections(self.masked)
        records = self.log.records({n for n, _, kind in direct if kind in _SETTING})
        events = {number: record.event() for number, record in records.items()}
        for number, target, kind in direct:
            # An undo is not read: the whole of it may name a hundred thousand.
            into.add(number, events.get(number) or ev.KINDS[kind](events=()), target)
        return into

    def united(self, id: int) -> int:
        """Whom a character turned out to be."""
        seen = {id}
        while (into := self.corrections([id]).united(id).get(id, id)) not in seen:
            seen.add(id := into)
        return id
