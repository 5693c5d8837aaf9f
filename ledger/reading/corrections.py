"""Corrections, late entries and merges, with as much of each as a reader may know."""

from collections.abc import Iterable, Iterator

import msgspec

from ledger import events as ev
from ledger.games.seen import Seen
from ledger.history.chain import Record
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader
from ledger.store.story import roster

LATE_ENTRY = "insert"
UNEXPLAINED = "correction"
"""The kind of a correction that is secret, but has changed something that the players can see."""


class Correction(msgspec.Struct):
    number: int
    kind: str
    author: str
    recorded: str
    reason: str | None = None
    undone: bool = False
    events: list[int] = []
    """Those that it names."""
    gone: list[int] = []
    """Those of its `events` that it took out of sight. Players keep their first telling."""
    withdrawn: list[int] = []
    beside: tuple[str, int] | None = None
    """For a move or a late entry: "before" or "after", and the event."""
    united: tuple[int, int] | None = None
    """The duplicate, and whom they turned out to be."""
    amended: list[tuple[Seen, Seen, list[str]]] = []
    """An event just before and just after, with the names of the fields that may differ."""
    complete: bool = True
    """False if an amendment may have changed more than is shown."""


class Corrections:
    """Reads each correction once."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._story, self._screen = reader, reader._story, reader._screen
        self._read: dict[int, Correction | None] = {}

    def get(self, number: int) -> Correction | None:
        """None if the reader may not know of it."""
        if number not in self._read:
            self._read[number] = self._correction(self._story.log.record(number))
        return self._read[number]

    def _correction(self, record: Record) -> Correction | None:
        number, event = record.number, self._story.log.event(record)
        corrects = isinstance(event, ev.Correction)
        kind = record.kind if corrects else LATE_ENTRY
        made = Correction(number, kind, record.author, record.recorded)
        if isinstance(event, ev.Amend):
            self._fill_in_amendment(made, event)
        elif not isinstance(event, ev.Unite) or self._is_shown(number):
            made.events = [*filter(self._is_shown, record.named() or [number])]
        if isinstance(event, ev.Unite) and self._is_shown(number):
            made.united = event.duplicate, event.into
        elif isinstance(event, ev.Move):
            made.beside = self._beside(event.before, event.after)
            made.gone = self._gone(number, made.events)
        elif record.inserted:
            made.beside = self._beside(record.placed_before, record.placed_after) or ("", 0)
        made.withdrawn = self._screen.withdrawn_by(number)
        if not (made.events or made.withdrawn or made.united):
            if self._has_an_effect_in_sight(record):
                return Correction(number, UNEXPLAINED, record.author, record.recorded)
            return None
        made.reason = self._screen.words(record, getattr(event, "reason" if corrects else "note"))
        made.undone = number in self._story.corrections([number]).undone
        return made

    def _beside(self, before: int | None, after: int | None) -> tuple[str, int] | None:
        neighbour = before or after or 0
        return ("before" if before else "after", neighbour) if self._is_shown(neighbour) else None

    def _gone(self, number: int, named: list[int]) -> list[int]:
        readers = self._reader, self._reader.as_known_at(number)
        guarded = filter(self._screen.guards, named)
        return [n for n in guarded if not any(reader.event(n) for reader in readers)]

    def _is_shown(self, number: int) -> bool:
        if self._screen.guards(number) and self._story.log.record(number).kind == ev.Amend.kind:
            amendment = self.get(number)
            return amendment is not None and bool({*amendment.events} - {*amendment.withdrawn})
        return self._screen.sees(number)

    def _fill_in_amendment(self, made: Correction, amend: ev.Amend) -> None:
        before, after = (self._reader.as_known_at(n) for n in (made.number - 1, made.number))
        made.complete = not self._screen.hides
        for number in sorted(ev.targets(amend)):
            old, new = before.event(number), after.event(number)
            if old and new:
                made.amended.append((old, new, fields_in_sight(old, new, amend.fields)))
            if old or new:
                made.events.append(number)
                made.gone += [] if new else self._gone(made.number, [number])

    def _has_an_effect_in_sight(self, record: Record) -> bool:
        """Undoing a secret weakness gives a player hit points back, and they must be told that."""
        if not (record.inserted or record.kind in ev.CORRECTIONS):
            return False
        named = self._story.concerned([record.number]).values()
        numbers = (r.number for r in named if r.kind in (ev.Condition.kind, ev.Turn.kind))
        rows = (row for number in numbers for row in self._screen.rows_of(number))
        if not (ids := {row.character_id for row in rows} - {0}):
            return False
        before, after = (self._reader.as_known_at(n) for n in (record.number - 1, record.number))
        return before.sheets(ids) != after.sheets(ids)


def fields_in_sight(old: Seen, new: Seen, fields: Iterable[str]) -> list[str]:
    return [name for name in fields if name in ("played", "by", *old.fields, *new.fields)]


def of_events(reader: Reader, numbers: Iterable[int]) -> dict[int, list[int]]:
    """For each of these events, the corrections of it and of its amendments. Only `Corrections`
    can tell which of those the reader may know of."""
    by_event: dict[int, list[int]] = {}
    amended: dict[int, int] = {}
    for number, target, kind in reader._story.links(numbers):
        by_event.setdefault(amended.get(target, target), []).append(number)
        if kind not in ev.UNDO_REDO:
            amended[number] = target
    return by_event


def before_span(reader: Reader, id: int, span: Span) -> set[int]:
    """The corrections, made since a span began, that changed how someone stood at its start."""
    return reader._story.revisers(id, span.start.position, span.start.number)


def withdrawals_from(reader: Reader, span: Span) -> Iterator[int]:
    """What has since taken out of sight someone who was on the table when a span began."""
    screen, then = reader._screen, reader.as_known_at(span.start.number)._story
    for stint in roster.present(then, span.start.position) if screen.hides else ():
        if not screen.shows(stint.id, span.start.position):
            if (cause := screen.withdrawer(stint.id)) > then.known:
                yield cause


def story_events(reader: Reader, numbers: Iterable[int]) -> list[int]:
    """The story events that these bear on in the end, as an undo of an amendment does on a hit."""
    records = reader._story.concerned(numbers).values()
    in_story = (record.number for record in records if record.kind not in ev.PLACELESS)
    return sorted(filter(reader._screen.shows_event, in_story))


def corrected_places(reader: Reader) -> Iterator[tuple[int, str]]:
    """The number and place of each story event that was corrected, or entered late."""
    story = reader._story
    late = (r.number for r in story.log.late(story.known) if r.kind not in ev.ASIDES)
    shown = [n for n in late if n not in story.merges and reader._screen.shows_event(n)]
    return ((number, story.position(number)) for number in story_events(reader, shown))


def replaced_events(reader: Reader, id: int) -> Iterator[tuple[Seen, int]]:
    """Latest first: a character's events as they stood until a correction, with its number."""
    for row in reader._story.replaced(id, reader.at):
        then = reader.as_known_at(row.known_until - 1)
        yield from ((seen, row.known_until) for seen in then._seen(then._story.as_steps([row])))


def merge_of(reader: Reader, number: int) -> int | None:
    """The merge that brought an event."""
    return reader._story.merge_of(number)


def last_of(reader: Reader, correction: int) -> int:
    """The correction itself, or for a merge the last event that it brought."""
    return max([correction, *reader._story.merges.get(correction, ())])
