"""How the record of an event has changed: who changed it, when and why."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import TEXT, Someone, declared
from ledger.games.limits import flag
from ledger.games.seen import Seen
from ledger.games.wording import bracketed
from ledger.history import times
from ledger.history.chain import Record
from ledger.history.corrections import amended
from ledger.history.positions import LAST
from ledger.reports.reader import Reader
from ledger.store.story.story import Story
from ledger.text import event_numbers


class Edit(msgspec.Struct):
    """A correction, or a late entry."""

    number: int
    kind: str
    what: str
    events: list[int]
    author: str
    recorded: str
    reason: str | None
    undone: bool = False
    withdrawn: list[int] = []
    """For players: those of its `events` that they once saw, and no longer may."""

    @property
    def text(self) -> str:
        return self.by(self.author)

    def by(self, author: str) -> str:
        said = f"{self.what}, by {author} on {times.local(self.recorded)}"
        said += f": “{self.reason}”" if self.reason else ""
        return f"{said} (since undone)" if self.undone else said


class Edits:
    """Describes corrections for one reader, and remembers them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._known: dict[int, Edit | None] = {}
        self._named: dict[int, set[int]] = {}

    def get(self, number: int) -> Edit | None:
        """None if the reader may not know of it."""
        if number not in self._known:
            self._known[number] = self._edit(self._reader.story.log.record(number))
        return self._known[number]

    def all(self, numbers: Iterable[int]) -> list[Edit]:
        return [edit for number in sorted(set(numbers)) if (edit := self.get(number))]

    def touching(self, own: Collection[int], numbers: Iterable[int]) -> list[Edit]:
        """With `events` cut down to `own`: an undo of a whole import is named beside every row."""
        found = []
        for edit in self.all(numbers):
            if edit.number not in self._named:
                self._named[edit.number] = set(edit.events)
            found.append(replace(edit, events=[n for n in own if n in self._named[edit.number]]))
        return found

    def _edit(self, record: Record) -> Edit | None:
        story, number = self._reader.story, record.number
        event = story.log.event(record)
        named = list(record.named()) or [number]
        if isinstance(event, ev.Amend):
            what, named = self._amendment(number, event)
        elif isinstance(event, ev.Unite):
            extra, kept = (self._reader.name_of(id, LAST) for id in (event.duplicate, event.into))
            what = (
                f"united {extra} (#{event.duplicate}) into {kept}" if self._shown(number) else None
            )
            named = [*filter(self._shown, named)]
        elif not (named := [n for n in named if self._shown(n)]):
            what = None
        elif isinstance(event, ev.Merge):
            brought = event_numbers(set(named) - {number}) or "nothing new"
            what = f"merged another copy, which brought {brought}"
        elif isinstance(event, ev.Move):
            place = self._beside(event.before, event.after) or "another place"
            what = f"moved {event_numbers(named)} to {place}{self._gone(number, named)}"
        elif isinstance(event, ev.Correction):
            what = f"{'undid' if isinstance(event, ev.Undo) else 'redid'} {event_numbers(named)}"
        elif not record.inserted:
            what = "recorded in this copy alone"
        else:
            place = self._beside(record.placed_before, record.placed_after)
            what = f"entered late, {place}" if place else "entered late"
        if withdrawn := self._reader.redactor.withdrawn_by(number):
            gone = f"marked {event_numbers(withdrawn)} as withdrawn"
            named = sorted({*(named if what else ()), *withdrawn})
            what = f"{what}, and {gone}" if what else gone
        if what is None:
            return None
        corrects = isinstance(event, ev.Correction)
        return Edit(
            number,
            record.kind if corrects else "insert",
            what,
            named,
            record.author,
            record.recorded,
            self._reader.redactor.words(record, getattr(event, "reason" if corrects else "note")),
            number in story.corrections([number]).undone,
            withdrawn,
        )

    def _beside(self, before: int | None, after: int | None) -> str:
        if not self._shown(anchor := before or after or 0):
            return ""
        return f"{'before' if before else 'after'} #{anchor}"

    def _gone(self, number: int, named: list[int]) -> str:
        """For events that a correction took out of sight, whose first telling the players keep."""
        redactor, story = self._reader.redactor, self._reader.story
        stories = story, Story(story.log, number)
        gone = [
            n
            for n in filter(redactor.guards, named)
            if not any(redactor.see(s.step(n)) for s in stories)
        ]
        return f" (withdrawn: {event_numbers(gone)})" if gone else ""

    def _shown(self, number: int) -> bool:
        redactor = self._reader.redactor
        if redactor.guards(number) and self._reader.story.log.record(number).kind == ev.Amend.kind:
            edit = self.get(number)
            return edit is not None and edit.events != edit.withdrawn
        return redactor.sees(number)

    def _amendment(self, number: int, event: ev.Amend) -> tuple[str | None, list[int]]:
        """In words, with the events that this reader sees it change."""
        reader, shown, gone, moved = self._reader, list[int](), list[int](), list[str]()
        stories = [Story(reader.story.log, known) for known in (number - 1, number)]
        for n in sorted(ev.targets(event)):
            old, new = (reader.redactor.see(story.step(n)) for story in stories)
            if old and new:
                moved += differences(reader, old, new, event.fields)
            if old or new:
                (gone if not new and self._gone(number, [n]) else shown).append(n)
        if not moved and not reader.redactor.player:
            moved = ["to what it was already"]
        parts = (
            shown and f"amended {event_numbers(shown)}{bracketed([*dict.fromkeys(moved)])}",
            gone and f"corrected {event_numbers(gone)} away{self._gone(number, gone)}",
        )
        return ", and ".join(part for part in parts if part) or None, sorted(shown + gone)


def remedy(reader: Reader, record: Record) -> str | None:
    """What a dispute proposes, against the event as it stood then."""
    dispute = record.event()
    assert isinstance(dispute, ev.Dispute)
    if not dispute.fields:
        return f"undo #{dispute.about}" if dispute.undo else None
    step = Story(reader.story.log, record.number).step(dispute.about)
    proposed = replace(step, event=amended(step.event, dispute.fields), effects=[])
    old, new = map(reader.redactor.see, (step, proposed))
    moved = differences(reader, old, new, dispute.fields) if old and new else []
    rest = " and the rest of its command" if dispute.whole else ""
    return f"amend #{dispute.about}{rest}{bracketed(moved)}"


def differences(reader: Reader, old: Seen, new: Seen, fields: Iterable[str]) -> list[str]:
    """Between two versions of an event, such as "damage 9 → 6"."""
    cls = reader.game.events[new.kind]
    return [
        f"{flag(cls, name).lstrip('-')} {was} → {now}"
        for name in fields
        if not ((field := declared(cls).get(name, TEXT)).fixed and not field.label)
        and (was := _value(reader, old, name)) != (now := _value(reader, new, name))
    ]


def _value(reader: Reader, seen: Seen, name: str) -> str:
    value: Any = seen.fields.get(name)
    if name == "played":
        return times.local(seen.played)
    if value is None:
        return "someone" if name == "by" and seen.by_someone else "none"
    if isinstance(field := declared(reader.game.events[seen.kind])[name], Someone):
        return reader.name_of(value, seen.position)
    return "yes" if value is True else field.typed(value) or "none"
