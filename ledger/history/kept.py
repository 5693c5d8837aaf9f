"""The other copies' records that a log's merges hold, each stored once.

A *branch* is what another copy recorded after the two parted. A merge stores only the end of the
branch that no earlier merge holds, and names the record that it goes on from.

A branch may have merges of its own. Stored as they are, they would nest inside each other and
double the log at every swap. So such a merge is stored *hollow*: its `records` are taken out and
listed by their hashes, and those that are new to this log are stored beside it.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.history.chain import Record

Entry = dict[str, Any]
"""A record as a merge stores it. A hollow one has the hashes of its records under `holds`."""
Branch = tuple[int, list[Record]]
"""A fork, and the records that another copy had after it."""
_HOLLOW = '"records":[]'


def merges_among(records: Iterable[Record]) -> Iterator[tuple[Record, ev.Merge]]:
    """Without the copies of merges, which hold nothing."""
    events = ((record, record.event()) for record in records if record.kind == ev.Merge.kind)
    return ((r, event) for r, event in events if isinstance(event, ev.Merge) and event.records)


def _spelled(entries: Sequence[Entry]) -> str:
    return f'"records":{ev.encode(entries)}'


class Kept:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        """`records` must include every merge of a log, in order."""
        self._entries: dict[str, Entry] = {}
        self._previous: dict[str, str] = {}
        for _, merge in merges_among(records):
            self.add(merge)

    def __iter__(self) -> Iterator[str]:
        """The hash of each record."""
        return iter(self._entries)

    def add(self, merge: ev.Merge) -> None:
        self._link(merge, [entry["hash"] for entry in merge.records])
        for entry in merge.records:
            if self._entries.setdefault(entry["hash"], entry) is entry:
                record = msgspec.convert(entry, Record)
                if record.kind == ev.Merge.kind and isinstance(inner := record.event(), ev.Merge):
                    self._link(inner, entry.get("holds", ()))
                    self.add(inner)

    def _link(self, merge: ev.Merge, hashes: Sequence[str]) -> None:
        own = hashes[: len(merge.numbers)]
        for previous, hash in zip([merge.start, *own], own, strict=False):
            if previous:
                self._previous.setdefault(hash, previous)

    def _record(self, entry: Entry) -> Record:
        """Exactly as the other copy stored it. Raises KeyError if a part is missing."""
        record = msgspec.convert(entry, Record)
        if "holds" not in entry:
            return record
        inside = _spelled([self._entries[hash] for hash in entry["holds"]])
        return replace(record, body=record.body.replace(_HOLLOW, inside, 1))

    def branch(self, merge: ev.Merge) -> list[Record]:
        earlier, hash = list[Entry](), merge.start or ""
        for _ in range(min(merge.skipped, len(self._entries))):
            earlier.append(self._entries[hash])
            hash = self._previous.get(hash, "")
        return [*map(self._record, (*reversed(earlier), *merge.records[: len(merge.numbers)]))]

    def branches(self, records: Iterable[Record]) -> Iterator[Branch]:
        """Those of the merges among these records, and of the merges in those branches."""
        waiting = [(merge.fork, list[Record](), merge) for _, merge in merges_among(records)]
        visited: set[str] = set()
        while waiting:
            fork, before, merge = waiting.pop(0)
            whole = [*before, *(own := self.branch(merge))]
            yield fork, whole
            for record, inner in merges_among(r for r in own if r.hash not in visited):
                visited.add(record.hash)
                shared = [r for r in whole if r.number <= inner.fork]
                waiting.append((min(fork, inner.fork), shared, inner))

    def merge_of(
        self, fork: int, theirs: list[Record], numbers: tuple[int, ...], own: int
    ) -> ev.Merge:
        """Event number `own`, for a branch whose records have these `numbers` in our log."""
        is_new = (
            r.hash not in self._entries or n > own for r, n in zip(theirs, numbers, strict=True)
        )
        skipped = next((index for index, new in enumerate(is_new) if new), len(theirs) - 1)
        beside: dict[str, Entry] = {}
        branch = [self._hollowed(record, beside) for record in theirs[skipped:]]
        start = theirs[skipped - 1].hash if skipped else None
        entries = (*branch, *beside.values())
        return ev.Merge(fork, numbers[skipped:], entries, start=start, skipped=skipped)

    def _hollowed(self, record: Record, beside: dict[str, Entry]) -> Entry:
        """Adds what it takes out, and this log lacks, to `beside`."""
        whole: Entry = msgspec.to_builtins(record)
        for _, merge in merges_among([record]):
            inside = {entry["hash"]: entry for entry in merge.records}
            held = [self._entries.get(h) or beside.get(h) or entry for h, entry in inside.items()]
            # If it couldn't be put together again to the letter, it stays whole.
            if _spelled(held) in record.body:
                beside |= {e["hash"]: e for e in held if e["hash"] not in self._entries}
                body = record.body.replace(_spelled(held), _HOLLOW, 1)
                return whole | {"body": body, "holds": [*inside]}
        return whole
