"""How the record of an event has changed: who changed it, when and why."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import TEXT, Someone, Switch, declared
from ledger.games.limits import flag
from ledger.games.seen import Seen
from ledger.games.wording import bracketed
from ledger.history import times
from ledger.history.positions import LAST
from ledger.reading import corrections, entries
from ledger.reading.corrections import Correction
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader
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
        text = f"{self.what}, by {author} on {times.local(self.recorded)}"
        text += f": “{self.reason}”" if self.reason else ""
        return f"{text} (since undone)" if self.undone else text


class Edits:
    """Puts corrections into words for one reader, each of them once."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._corrections = reader, corrections.Corrections(reader)
        self._worded: dict[int, Edit | None] = {}
        self._named: dict[int, set[int]] = {}

    def get(self, number: int) -> Edit | None:
        """None if the reader may not know of it."""
        if number not in self._worded:
            correction = self._corrections.get(number)
            self._worded[number] = _edit(self._reader, correction) if correction else None
        return self._worded[number]

    def all(self, numbers: Iterable[int]) -> list[Edit]:
        return [edit for number in sorted(set(numbers)) if (edit := self.get(number))]

    def of(self, event: int) -> list[Edit]:
        """The corrections of one event, and of its amendments."""
        return self.all(corrections.of_events(self._reader, [event]).get(event, ()))

    def touching(self, own: Collection[int], numbers: Iterable[int]) -> list[Edit]:
        """With `events` cut down to `own`: an undo of a whole import is named beside every row."""
        edits = []
        for edit in self.all(numbers):
            if edit.number not in self._named:
                self._named[edit.number] = set(edit.events)
            edits.append(replace(edit, events=[n for n in own if n in self._named[edit.number]]))
        return edits


def _edit(reader: Reader, made: Correction) -> Edit:
    withdrawal = made.withdrawn and f"marked {event_numbers(made.withdrawn)} as withdrawn"
    return Edit(
        made.number,
        made.kind,
        ", and ".join(part for part in (_what(reader, made), withdrawal) if part),
        sorted({*made.events, *made.withdrawn}) if made.withdrawn else made.events,
        made.author,
        made.recorded,
        made.reason,
        made.undone,
        made.withdrawn,
    )


def _what(reader: Reader, made: Correction) -> str:
    if made.kind == corrections.UNEXPLAINED:
        return "corrected something behind the screen"
    if made.united:
        duplicate, kept = (reader.name_of(id, LAST) for id in made.united)
        return f"united {duplicate} (#{made.united[0]}) into {kept}"
    if not made.events:
        return ""
    named, gone = event_numbers(made.events), event_numbers(made.gone)
    withdrawn = f" (withdrawn: {gone})" if gone else ""
    place = "{} #{}".format(*made.beside) if made.beside and made.beside[1] else ""
    if made.kind == ev.Amend.kind:
        changes = [text for change in made.amended for text in differences(reader, *change)]
        changes = changes or (["to what it was already"] if made.complete else [])
        kept = event_numbers({*made.events} - {*made.gone})
        amended = kept and f"amended {kept}{bracketed([*dict.fromkeys(changes)])}"
        return ", and ".join(filter(None, (amended, gone and f"corrected {gone} away{withdrawn}")))
    if made.kind == ev.Merge.kind:
        brought = event_numbers({*made.events} - {made.number}) or "nothing new"
        return f"merged another copy, which brought {brought}"
    if made.kind == ev.Move.kind:
        return f"moved {named} to {place or 'another place'}{withdrawn}"
    if made.kind in ev.UNDO_REDO:
        return f"{'undid' if made.kind == ev.Undo.kind else 'redid'} {named}"
    if not made.beside:
        return "recorded in this copy alone"
    return f"entered late, {place}" if place else "entered late"


def remedy(reader: Reader, dispute: Entry) -> str | None:
    """What a dispute proposes, against the event as it stood then."""
    if (proposed := entries.remedy(reader, dispute)) is None:
        return None
    if proposed.undo:
        return f"undo #{dispute.about}"
    changes = differences(reader, *proposed.amended) if proposed.amended else []
    rest = " and the rest of its command" if proposed.whole else ""
    return f"amend #{dispute.about}{rest}{bracketed(changes)}"


def differences(reader: Reader, old: Seen, new: Seen, fields: Iterable[str]) -> list[str]:
    """Between two versions of an event, such as "damage 9 → 6"."""
    cls = reader.game.events[new.kind]

    def change(name: str, was: str, now: str) -> str:
        called = flag(cls, name).lstrip("-").replace("-", " ")
        if isinstance(declared(cls).get(name), Switch):
            return f"marked {called}" if new.fields.get(name) else f"no longer {called}"
        return f"{called} {was} → {now}"

    return [
        change(name, was, now)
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
