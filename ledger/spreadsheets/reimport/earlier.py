"""The imports that a campaign holds.

Each imported event stores its `source`, as `LINEAGE/KEY`. The lineage is the number of the first
event of its file's first import, and the key is its row's. An import's first row adds a space and
a `Memo`.
"""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import msgspec

from ledger.store.story.story import Story

_LONGEST_MEMO = 9_000

RowEvents = dict[str, int]
"""The last event of each row, by the row's key."""


class Memo(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file's name, and the choices that decide how its rows are read."""

    file: str = ""
    map: tuple[str, ...] = ()
    dates: str | None = None
    encoding: str | None = None


class PastImport(NamedTuple):
    memo: Memo | None
    """None if a release before 4.0 made it."""
    sources: dict[int, str]
    """By event, without the memo."""
    standing: list[int]
    """Its events that are not undone."""


class Lineage(NamedTuple):
    rows: RowEvents
    memos: list[Memo]


def source(lineage: int, key: str, memo: Memo | None) -> str:
    text = msgspec.json.encode(memo).decode() if memo else ""
    return f"{lineage}/{key} {text if len(text) < _LONGEST_MEMO else ''}".rstrip()


def imports(story: Story) -> list[PastImport]:
    """Those that are not wholly undone, the oldest first."""
    operations: defaultdict[int, dict[int, str]] = defaultdict(dict)
    memos: dict[int, Memo] = {}
    for number, operation, whole in story.log.imported(story.known):
        operations[operation][number], _, memo = whole.partition(" ")
        if memo:
            with suppress(msgspec.DecodeError):
                memos[operation] = msgspec.json.decode(memo, type=Memo)
    found = []
    for operation, sources in operations.items():
        if standing := sources.keys() - story.corrections([*sources]).undone:
            found.append(PastImport(memos.get(operation), sources, sorted(standing)))
    return found


def lineages(story: Story) -> dict[int, Lineage]:
    by_file: defaultdict[int, Lineage] = defaultdict(lambda: Lineage({}, []))
    for memo, sources, _ in imports(story):
        first = next(iter(sources))
        for number, text in sources.items():
            start, _, key = text.partition("/")
            lineage = by_file[int(start) if start.isdecimal() else first]
            lineage.rows[key] = number
            if memo and memo not in lineage.memos:
                lineage.memos.append(memo)
    return by_file
