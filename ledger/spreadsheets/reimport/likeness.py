"""Knowing an edited copy that shares no row with its original: a file of one row, or one whose
date or a name was changed throughout. Rows are held against the events that they became."""

from collections import defaultdict
from datetime import date
from itertools import islice
from typing import Any

from ledger import events as ev
from ledger.games.game import Game
from ledger.history import names, positions, times
from ledger.spreadsheets.reading.columns import sizes_of
from ledger.spreadsheets.rows.actions import Entry
from ledger.store.story import roster
from ledger.store.story.story import Story

COMPARED = 20
_PEOPLE = ("character", "by")

Traits = dict[str, Any]
Gist = tuple[object, ...]
"""What happened, to whom, and how much."""


def stored(story: Story, numbers: list[int]) -> list[Traits]:
    """`numbers` has the last event of each row."""
    likenesses, name_of = [], roster.Namer(story)
    for number, record in sorted(story.log.records(numbers[: 3 * COMPARED]).items()):
        event = story.log.event(record)
        traits: Traits = {**ev.fields_of(event), "kind": record.kind}
        if isinstance(event, ev.CharacterEvent):
            for who in traits.keys() & _PEOPLE:
                traits[who] = names.key(name_of(traits[who], positions.appended(number)))
            dated = record.played != record.recorded
            likenesses.append(traits | {"played": record.played if dated else None})
    return likenesses[:COMPARED]


def given(game: Game, entries: list[Entry]) -> list[Traits]:
    rows = ((entry.actions[-1], entry.played) for entry in entries if entry.actions)
    theirs = (row for row in rows if issubclass(game.events[row[0].kind], ev.CharacterEvent))
    return [
        {
            **action.fields,
            "kind": action.kind,
            "character": names.key(action.who or ""),
            "by": action.by and names.key(action.by),
            "played": played and times.parse(played, date.today()),
        }
        for action, played in islice(theirs, COMPARED)
    ]


def is_edited(game: Game, old: list[Traits], new: list[Traits]) -> bool:
    """One thing differs; or, in enough rows to rule out chance, only the details do."""
    several = len(old) > 2
    if not old or len(new) < len(old) or (len(new) > len(old) and not several):
        return False
    main = {"kind", "character", *sizes_of(game)}
    changes, details = set(), set()
    for was, now in zip(old, new, strict=False):
        for trait in {*was, *now}:
            if (pair := (was.get(trait), now.get(trait)))[0] != pair[1]:
                if trait in main or (trait == "by" and all(pair)):
                    changes.add(pair)
                else:
                    details.add(trait)
    return len(changes) + len(details) <= 1 or (several and not changes)


def by_gist(story: Story, numbers: list[int]) -> dict[Gist, list[int]]:
    """The hits and healing among these events."""
    found, name_of = defaultdict(list), roster.Namer(story)
    for number, record in sorted(story.log.records(numbers).items()):
        if record.kind in ("hit", "heal"):
            fields = ev.fields_of(story.log.event(record))
            name = name_of(fields["character"], positions.appended(number))
            found[_gist(story.log.game, record.kind, name, fields)].append(number)
    return found


def gist(game: Game, entry: Entry) -> Gist:
    if len(entry.actions) != 1:
        return ()
    (action,) = entry.actions
    return _gist(game, action.kind, action.who or "", action.fields)


def _gist(game: Game, kind: str, name: str, fields: Traits) -> Gist:
    sizes = sorted({*sizes_of(game), game.number_field(game.events[kind]) or ""})
    return kind, names.key(name), *(fields.get(size) for size in sizes)
