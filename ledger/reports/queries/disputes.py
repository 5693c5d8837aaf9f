"""Objections on the record, and the GM's rulings on them."""

from collections.abc import Iterable, Iterator

import msgspec

from ledger import events as ev
from ledger.advice import Advice, Caution
from ledger.history.chain import Record
from ledger.reports.describe.edits import Edit, Edits, remedy
from ledger.reports.describe.lines import aside, line
from ledger.reports.describe.versions import versions_of
from ledger.reports.reader import Reader, View
from ledger.text import counted, event_numbers


class Dispute(msgspec.Struct):
    event: int
    about: int
    open: bool
    text: str | None
    """None, like the ruling, where the words could give a secret away."""
    ruling: str | None
    author: str
    recorded: str
    subject: str
    """The disputed event, in words."""
    corrections: list[Edit]
    """Those of the disputed event since."""
    settled_by: int | None = None
    remedy: str | None = None
    """What it proposes, in words."""
    accepted: bool = False

    @property
    def said(self) -> str:
        return f"{self.author} disputes #{self.about}" + (f": “{self.text}”" if self.text else ".")


class Disputes(msgspec.Struct):
    view: View
    disputes: list[Dispute]


def ruled(
    reader: Reader, *, only_open: bool = False, before: int | None = None
) -> Iterator[tuple[Record, Record | None]]:
    """Each dispute that this reader may see, with its ruling, latest first."""
    every = reader.story.disputes(only_open=only_open, before=before)
    return (pair for pair in every if reader.redactor.shows_event(pair[0].number))


def still_open(reader: Reader) -> list[int]:
    return sorted(record.number for record, _ in ruled(reader, only_open=True))


def reminder(numbers: list[int]) -> Caution:
    said = f"{counted(len(numbers), 'open dispute')}: {event_numbers(numbers)}."
    return Caution(said, Advice("disputes", does="lists them"))


def every(reader: Reader, *, only_open: bool = False) -> list[Dispute]:
    """The open ones first."""
    found = described(reader, ruled(reader, only_open=only_open))
    return sorted(found, key=lambda dispute: (not dispute.open, dispute.event))


def described(reader: Reader, some: Iterable[tuple[Record, Record | None]]) -> list[Dispute]:
    edits, words = Edits(reader), reader.redactor.words
    return [
        Dispute(
            record.number,
            record.about(),
            ruling is None,
            words(record, ev.fields_of(record.event())["text"]),
            words(ruling, ev.fields_of(ruling.event()).get("text")) if ruling else None,
            record.author,
            record.recorded,
            subject(reader, edits, record.about()),
            edits.all(n for n, *_ in reader.story.links([record.about()]) if n > record.number),
            ruling.number if ruling else None,
            remedy(reader, record),
            bool(ruling and "accepted" in ev.fields_of(ruling.event())),
        )
        for record, ruling in some
    ]


def subject(reader: Reader, edits: Edits, number: int) -> str:
    """Any event in a few words."""
    record, told = reader.story.log.record(number), None
    if record.kind in ev.CORRECTIONS:
        return f"{edit.author} {edit.what}" if (edit := edits.get(number)) else "a correction"
    if record.kind in ev.ASIDES:
        told = aside(reader, record)
    elif seen := versions_of(reader.story, number).seen(reader)[1]:
        told = line(reader, seen)
    return told.what if told else "an event"


def disputes(reader: Reader) -> Disputes:
    return Disputes(reader.view, every(reader))
