"""The kinds that are in the log but not in the story: asides and corrections."""

from typing import Annotated, Any

from ledger.events.base import Event
from ledger.fields import MOST_EVENTS, EventNumber, Name, Number, Someone, Text


class Aside(Event, frozen=True):
    """On the record, but no part of the story. These apply in log order, and can be undone."""


class Seat(Aside, frozen=True):
    """Whom a player plays from now on: nobody, if `characters` is empty."""

    kind = "seat"
    player: Annotated[str, Name(longest=80)]
    characters: Annotated[tuple[int, ...], Someone(many=True)] = ()
    was: Annotated[str | None, Name(longest=80)] = None
    """Their name until now, whose seat and links they keep."""


class Dispute(Aside, frozen=True):
    """The remedy that it proposes, if any, is an `undo`, or an amendment with these `fields`."""

    kind = "dispute"
    about: Annotated[int, EventNumber()]
    text: Annotated[str, Text(label="the objection")]
    fields: dict[str, Any] = {}
    undo: bool = False
    whole: bool = False
    """The amendment is for every like event of that command."""


class Settle(Aside, frozen=True):
    """The GM's ruling. It is `about` a dispute."""

    kind = "settle"
    about: Annotated[int, EventNumber()]
    text: Annotated[str | None, Text(label="the ruling")] = None
    accepted: bool = False
    """The same command recorded the dispute's remedy, if it proposed one."""
    to_player: bool = False
    """It is written to a player, so it is never withheld, as some were before format 3."""
    rejected: bool = False


class Foe(Aside, frozen=True):
    """A line of the bestiary, or with `encounter` of that. With no `sheet`, it removes the lines
    of that name, or all of the encounter's. No game can give a kind a name with a dot."""

    kind = "prepare.foe"
    name: Annotated[str | None, Name()] = None
    encounter: Annotated[str | None, Name(label="title")] = None
    sheet: dict[str, Any] | None = None
    """Fields of an `add`."""
    like: Annotated[str | None, Name()] = None
    """The bestiary's entry that an encounter's sheet came from, and follows while there is one."""
    options: dict[str, Any] = {}
    """An encounter's further fields of an `add`, which override the sheet."""
    count: Annotated[int | None, Number("", 1, 500)] = None
    sheets: dict[str, dict[str, Any]] = {}
    """In place of all the above: many lines of the bestiary at once, by name."""

    def each(self) -> list["Foe"]:
        return [Foe(name, sheet=sheet) for name, sheet in self.sheets.items()] or [self]


Reason = Annotated[str | None, Text("Why, for the audit.", open=True)]
Events = Annotated[tuple[int, ...], EventNumber(many=True)]


class Correction(Event, frozen=True, kw_only=True):
    reason: Reason = None


class Undo(Correction, frozen=True):
    """`already` are those in its ranges that were undone before, for `redo` to leave out too."""

    kind = "undo"
    events: Events
    already: Events = ()


class Redo(Correction, frozen=True):
    kind = "redo"
    events: Events


class Amend(Correction, frozen=True):
    """`fields` holds only what changes; a null removes that field. It `also` changes those."""

    kind = "amend"
    event: Annotated[int, EventNumber()]
    fields: dict[str, Any]
    also: Events = ()


Beside = Annotated[int | None, EventNumber()]


class Move(Correction, frozen=True):
    """`events` are in story order, and `played` is their new neighbour's date."""

    kind = "move"
    events: Events
    played: str
    before: Beside = None
    after: Beside = None


class Unite(Correction, frozen=True):
    """`events` are all that ever named the duplicate. With `played`, `into` joins in its place."""

    kind = "unite"
    duplicate: Annotated[int, Someone()]
    into: Annotated[int, Someone()]
    events: Events
    played: str | None = None


class Merge(Correction, frozen=True):
    """Another copy's `records` after the `fork`, exactly as they were, with our number for each.

    The first few are `skipped` if earlier merges hold them, and `start` is the hash of the last of
    those: see `history/kept.py`. Copies of the records that were new follow it.
    A merge that came in by a merge keeps only their numbers.
    If it is `rebased`, the records are the merging copy's own, added to the other copy's log.
    """

    kind = "merge"
    fork: int
    numbers: Events
    records: tuple[dict[str, Any], ...] = ()
    before: Beside = None
    rebased: bool = False
    start: str | None = None
    skipped: Annotated[int, Number(high=MOST_EVENTS)] = 0
