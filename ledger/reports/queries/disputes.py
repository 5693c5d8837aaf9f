"""Objections on the record, and the GM's rulings on them."""

from collections.abc import Container, Iterable

import msgspec

from ledger import events as ev
from ledger.advice import Advice, Caution
from ledger.reading import entries, versions
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader, View
from ledger.reports.describe.edits import Edit, Edits, remedy
from ledger.reports.describe.lines import aside, line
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
    """The GM accepted it outright, with its remedy if it had one."""
    rejected: bool = False
    """The GM rejected it outright, or ruled on it and left the event as it was."""

    @property
    def outcome(self) -> str:
        return "open" if self.open else "rejected" if self.rejected else "accepted"

    @property
    def in_full(self) -> str:
        ruling = f": “{self.ruling}”" if self.ruling else "."
        return self.said if self.open else f"{self.said} {self.outcome.capitalize()}{ruling}"

    @property
    def said(self) -> str:
        return f"{self.author} disputes #{self.about}" + (f": “{self.text}”" if self.text else ".")


class Disputes(msgspec.Struct):
    view: View
    disputes: list[Dispute]


def still_open(reader: Reader) -> list[int]:
    return sorted(dispute.number for dispute, _ in entries.disputes(reader, only_open=True))


def reminder(numbers: list[int]) -> Caution:
    text = f"{counted(len(numbers), 'open dispute')}: {event_numbers(numbers)}."
    return Caution(text, Advice("disputes", does="lists them"))


def every(reader: Reader, *, only_open: bool = False) -> list[Dispute]:
    """The open ones first."""
    raised = described(reader, entries.disputes(reader, only_open=only_open))
    return sorted(raised, key=lambda dispute: (not dispute.open, dispute.event))


def described(reader: Reader, disputes: Iterable[tuple[Entry, Entry | None]]) -> list[Dispute]:
    """Each comes with its ruling, if it has one."""
    edits = Edits(reader)

    def describe(dispute: Entry, ruling: Entry | None) -> Dispute:
        assert isinstance(dispute.aside, ev.Dispute)
        settle = ruling.aside if ruling and isinstance(ruling.aside, ev.Settle) else None
        since = [edit for edit in edits.of(dispute.about) if edit.number > dispute.number]
        stands = all(edit.undone for edit in since if edit.kind not in ev.UNDO_REDO)
        stands = stands and not entries.is_undone(reader, dispute.about)
        return Dispute(
            dispute.number,
            dispute.about,
            ruling is None,
            dispute.aside.text,
            settle.text if settle else None,
            dispute.author,
            dispute.recorded,
            subject(reader, edits, dispute.about),
            since,
            ruling.number if ruling else None,
            remedy(reader, dispute),
            bool(settle and settle.accepted),
            bool(settle and (settle.rejected or (stands and not settle.accepted))),
        )

    return [describe(*pair) for pair in disputes]


def subject(reader: Reader, edits: Edits, number: int) -> str:
    """Any event in a few words."""
    for entry in entries.among(reader, [number]):
        if entry.aside:
            return aside(reader, entry).what
        if entry.kind in ev.CORRECTIONS:
            return f"{edit.author} {edit.what}" if (edit := edits.get(number)) else "a correction"
        if own := versions.of(reader, number):
            return line(reader, own.now).what
    return "an event"


def disputes(reader: Reader) -> Disputes:
    return Disputes(reader.view, every(reader))


def about(reader: Reader, numbers: Container[int] | None) -> list[Dispute]:
    """Those of these events, or with None of any. The open ones first."""
    raised = entries.disputes(reader, about=numbers)
    return sorted(described(reader, raised), key=lambda dispute: (not dispute.open, dispute.event))
