"""The log in the order of recording, as a reader may know it: entries, disputes and receipts."""

from collections.abc import Collection, Container, Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.games.seen import Seen
from ledger.history import positions
from ledger.history.chain import Receipt, Record
from ledger.history.corrections import amended
from ledger.reading import versions
from ledger.reading.corrections import UNEXPLAINED, Corrections, fields_in_sight
from ledger.reading.reader import Reader
from ledger.reading.versions import MOVED, Versions
from ledger.store.story import authors, receipts, secrecy
from ledger.store.story.prepared import Prepared
from ledger.store.story.receipts import Held as Held
from ledger.text import chunks, normalise


class Entry(msgspec.Struct, gc=False):
    """Who recorded an event, and when."""

    number: int
    operation: int
    """The first event that the same command recorded."""
    kind: str
    author: str
    recorded: str
    played: str
    is_late: bool = False
    placed_before: int | None = None
    placed_after: int | None = None
    hash: str = ""
    """Empty for the players, who could try values for the secret fields until one fitted."""
    about: int = 0
    """For a dispute or a ruling."""
    aside: ev.Event | None = None
    """The event itself, if it is a seat, a dispute, a ruling or part of the preparation."""

    @property
    def in_story(self) -> bool:
        return self.kind not in ev.PLACELESS and self.kind != UNEXPLAINED


def _entry(reader: Reader, record: Record) -> Entry:
    screen, number = reader._screen, record.number
    before, after = (
        n if n and screen.shows_event(n) else None
        for n in (record.placed_before, record.placed_after)
    )
    return Entry(
        number,
        next(filter(screen.shows_event, range(record.operation, number)), number),
        record.kind,
        record.author,
        record.recorded,
        record.played,
        record.inserted,
        before,
        after,
        "" if screen.hides else record.hash,
        record.about(),
        _aside(reader, record) if record.kind in ev.ASIDES else None,
    )


def _aside(reader: Reader, record: Record) -> ev.Event:
    screen, event = reader._screen, record.event()
    if isinstance(event, ev.Seat):
        then = positions.appended(record.number)
        return replace(
            event, characters=tuple(c for c in event.characters if screen.shows(c, then))
        )
    if isinstance(event, ev.Dispute | ev.Settle):
        event = replace(event, text=screen.words(record, event.text))
    # `remedy` has as much of those fields as the players may see.
    return replace(event, fields={}) if isinstance(event, ev.Dispute) and screen.hides else event


def _shown(reader: Reader, record: Record, corrections: Corrections) -> Entry | None:
    if record.inserted or record.kind in ev.CORRECTIONS:
        correction = reader._screen.guards(record.number) and corrections.get(record.number)
        if correction and correction.kind == UNEXPLAINED:
            number = record.number
            return Entry(
                number, number, UNEXPLAINED, record.author, record.recorded, record.recorded
            )
    return _entry(reader, record) if reader._screen.shows_event(record.number) else None


def get(reader: Reader, given: object) -> Entry:
    """By its number, or `last`. A secret one is refused as one that doesn't exist."""
    if type(given) is int and reader._screen.hides and 0 < given <= reader.known:
        for entry in among(reader, [given]):
            return entry
    return _entry(reader, reader._story.log.record(reader.number(given)))


def among(reader: Reader, numbers: Iterable[int], kinds: Collection[str] = ()) -> list[Entry]:
    """Those that the reader may know of, in order. With `kinds`, only those."""
    corrections, records = Corrections(reader), reader._story.log.records(numbers)
    wanted = (records[n] for n in sorted(records) if not kinds or records[n].kind in kinds)
    return [*filter(None, (_shown(reader, record, corrections) for record in wanted))]


def backward(
    reader: Reader, numbers: range, kinds: Collection[str] | None, author: str | None
) -> Iterator[tuple[Entry, Versions | None]]:
    """Latest first, each story event with its versions. `author` is normalised."""
    corrections, log = Corrections(reader), reader._story.log
    records = takewhile(lambda r: r.number >= numbers.start, log.backward(numbers.stop - 1))
    for chunk in chunks((r for r in records if author in (None, normalise(r.author))), 64):
        ends = (positions.appended(record.number) for record in (chunk[-1], chunk[0]))
        near = {v.now.number: v for v in versions.between(reader, *ends) if v.now.status != MOVED}
        for record in (record for record in chunk if not kinds or record.kind in kinds):
            is_story = record.kind not in ev.PLACELESS
            if is_story and (own := near.get(record.number) or versions.of(reader, record.number)):
                yield _entry(reader, record), own
            elif (entry := _shown(reader, record, corrections)) and entry.kind in (
                kinds or [entry.kind]
            ):
                yield entry, None


def as_recorded(reader: Reader, number: int) -> tuple[str, dict[str, Any]]:
    """An event's kind and fields, as they were first stored."""
    if (entry := get(reader, number)).kind == UNEXPLAINED:
        return entry.kind, {}
    record = reader._story.log.record(number)
    if not reader._screen.hides:
        fields = ev.fields_of(reader._story.log.event(record))
        return record.kind, {name: value for name, value in fields.items() if name != "records"}
    if record.kind in ev.ASIDES:
        return record.kind, ev.fields_of(_aside(reader, record))
    own = None if record.kind in ev.PLACELESS else versions.of(reader, number)
    return (own.played.kind, own.played.fields) if own and own.played else (record.kind, {})


def is_undone(reader: Reader, number: int) -> bool:
    return (
        reader._screen.shows_event(number) and number in reader._story.corrections([number]).undone
    )


def has_ledger_dice(reader: Reader, seen: Seen) -> bool:
    """Otherwise its numbers are its author's word for what the table's dice showed."""
    return reader._story.step(seen.number).event.has_ledger_dice


def operation_end(reader: Reader, number: int) -> int:
    """How far the log ran once the command that recorded this event was done."""
    return reader._story.log.operation_end(reader._story.log.record(number), reader.known)


def command_before(reader: Reader, number: int) -> range:
    """The events of the latest command before this event."""
    log, shows = reader._story.log, reader._screen.shows_event
    last = next((n for n in range(log.record(number).operation - 1, 0, -1) if shows(n)), 1)
    return range(log.record(last).operation, last + 1)


def commands_of(reader: Reader, numbers: Iterable[int]) -> dict[int, object]:
    """For each event, a value that it shares with the rest of its command or imported row."""
    records = reader._story.log.records(numbers).items()
    return {number: hash((record.operation, record.source)) for number, record in records}


def alike(reader: Reader, number: int) -> list[int]:
    """The others of its kind that the same command recorded."""
    others = authors.alike(reader._story, reader._story.log.record(number))
    return [*filter(reader._screen.sees, others)]


def undoable(reader: Reader, author: str) -> tuple[list[int], bool]:
    """What a bare `undo` by that author would take back, and whether any of it keeps a secret."""
    numbers = [*filter(reader._screen.sees, authors.undoable(reader._story, author))]
    return numbers, not reader._screen.hides and bool(secrecy.marks(reader._story, numbers))


def prepared(reader: Reader) -> Prepared:
    """The bestiary and the encounters. Players get none of either."""
    return Prepared(None if reader._screen.hides else reader._story)


# Disputes


class Remedy(NamedTuple):
    """What a dispute proposes."""

    undo: bool
    whole: bool
    amended: tuple[Seen, Seen, list[str]] | None
    """The event as it stood then, as it would be, and the names of the fields that may differ."""


def disputes(
    reader: Reader,
    *,
    only_open: bool = False,
    before: int | None = None,
    about: Container[int] | None = None,
) -> Iterator[tuple[Entry, Entry | None]]:
    """Each dispute that stands, with its ruling, latest first."""
    for dispute, ruling in reader._story.disputes(only_open=only_open, before=before):
        if (about is None or dispute.about() in about) and reader._screen.shows_event(
            dispute.number
        ):
            yield _entry(reader, dispute), _entry(reader, ruling) if ruling else None


def remedy(reader: Reader, dispute: Entry) -> Remedy | None:
    event = reader._story.log.record(dispute.number).event()
    assert isinstance(event, ev.Dispute)
    if not event.fields:
        return Remedy(True, False, None) if event.undo else None
    then = reader.as_known_at(dispute.number)._story
    step = then.step(event.about)
    proposed = replace(step, event=amended(step.event, event.fields), effects=[])
    old, new = (reader._screen.see(version, then) for version in (step, proposed))
    change = (old, new, fields_in_sight(old, new, event.fields)) if old and new else None
    return Remedy(False, event.whole, change)


# Receipts


def token(reader: Reader) -> str | None:
    """The receipt for what the reader takes in, or None in a sandbox."""
    return reader._story.log.token(reader.known)


def held(reader: Reader, receipt: Receipt) -> Held:
    """Which events the holder of a receipt has. Refuses one that the log doesn't continue."""
    return receipts.held(reader._story.log, receipt, reader.known)


def lacking(reader: Reader, had: Held) -> set[int]:
    """The events that the reader may know of, and that the holder of a receipt doesn't have."""
    numbers, screen = set(range(had.shared + 1, reader.known + 1)) - had.later, reader._screen
    if not screen.hides:
        return numbers
    plain = screen.plainly_shown(positions.appended(had.shared))
    return {number for number in numbers if number in plain or screen.shows_event(number)}


def rewrites(reader: Reader, had: Held) -> list[int]:
    """The events since a receipt that changed the story up to the holder's last event."""
    story, screen, then = reader._story, reader._screen, reader.as_known_at(had.shared)
    earlier = then._story.rows(positions.START, then.end, backward=True)
    last = next(row for row in earlier if screen.shows_event(row.number))
    brought = (n for n, r in story.log.records(had.later).items() if r.kind not in ev.PLACELESS)
    cut = max([last.position, *(reader.as_known_at(n)._story.position(n) for n in brought)])
    rows = story.rewritten(positions.START, cut, had.shared + 1)
    numbers = {n for row in rows for n in (row.known_from, row.known_until)} - had.later
    numbers |= {n for n in story.merges if had.later and had.later & {*screen.withdrawn_by(n)}}
    later, corrections = (
        sorted(n for n in numbers if had.shared < n <= story.known),
        Corrections(reader),
    )
    return [number for number in later if not screen.hides or corrections.get(number)]


def merges(reader: Reader) -> list[int]:
    return [*filter(reader._screen.shows_event, reader._story.merges)]


def are_one_command(reader: Reader, first: int, second: int) -> bool:
    return len({*commands_of(reader, (first, second)).values()}) == 1
