"""Telling a file that was imported before, or has grown since, from a new one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from operator import eq
from typing import NamedTuple

from ledger.errors import Refused, quoted
from ledger.spreadsheets.reimport import earlier, likeness
from ledger.spreadsheets.reimport.earlier import RowEvents
from ledger.spreadsheets.rows.actions import Entry
from ledger.spreadsheets.rows.entries import ReadTable
from ledger.spreadsheets.rows.name_checks import could_be_added
from ledger.store.story.story import Story
from ledger.text import counted

MENDED = "mended-"
"""Starts the key of a row that came from a file of rejected rows."""

_BY_CHANCE = 5
"""Two evenings may well have this many hits alike."""
_OF_SHEETS = {"add", "set", "overrule", "initiative"}


class Earlier(NamedTuple):
    keys: list[str]
    """One for each of the table's entries."""
    lineage: int | None
    known: RowEvents
    dropped: list[int]
    """The events of rows that the file no longer has."""
    edited: set[str]
    """The keys of those in `known` of which a detail has changed."""


def keys(reading: ReadTable) -> list[str]:
    """Identical rows are told apart by how many came before, so that all of them count."""
    seen: Counter[str] = Counter()
    found = []
    for entry in reading.entries:
        digest = sha256(entry.identity().encode(errors="replace")).hexdigest()[:20]
        seen[digest] += 1
        found.append(f"{MENDED * reading.table.mended}{digest}.{seen[digest]}")
    return found


def _digests(keys: Iterable[str]) -> list[str]:
    return [key.partition(".")[0] for key in keys]


def _in_order(old: list[str], new: list[str]) -> bool:
    rest = iter(new)
    return all(key in rest for key in old)


def _has_grown_into(old: list[str], new: list[str]) -> bool:
    """Whether one file is surely the other, longer or shorter. A few hits are often alike by
    chance, so it takes more than having rows in common."""
    if set(old[: len(new)]) == set(new[: len(old)]):
        return True
    if len(old) > 2 and " ".join(_digests(old)) in " ".join(_digests(new)):
        return True
    # As after skipped rows were mended: the old ones are all there, in order.
    enough = len(old) > 9 or (2 * len(old) >= len(new) and (len(old) > 2 or old[0] == new[0]))
    return enough and _in_order(old, new)


def _resembles(old: list[str], new: list[str], shared: int) -> bool:
    was, now = _digests(old), _digests(new)
    in_place = max(sum(map(eq, was, now)), sum(map(eq, was[::-1], now[::-1])))
    if 2 * in_place >= len(old) or _in_order(was, now):
        return True
    much_of_the_new = shared > 9 or (shared > 2 and 2 * shared >= len(new))
    most = 3 * shared >= 2 * max(len(old), len(new))
    return 2 * shared >= len(old) and (old[0] == new[0] or much_of_the_new or most)


def _is_doubted(entry: Entry) -> bool:
    """It was most likely skipped, so its absence from an earlier import says nothing."""
    return bool(entry.doubt) or not all(could_be_added(a.who or "") for a in entry.actions)


class _Copy:
    """A table, beside each earlier import that has any of its rows."""

    def __init__(self, reading: ReadTable, lineages: dict[int, RowEvents]) -> None:
        self.reading, self.start = reading, MENDED * reading.table.mended
        self.keys = keys(reading)
        self.here = set(self.keys)
        both = zip(self.keys, reading.entries, strict=True)
        self.doubted = {key for key, entry in both if lineages and _is_doubted(entry)}
        self.kin = {n: rows for n, rows in lineages.items() if not self.here.isdisjoint(rows)}


class Repeats:
    """Which rows of a file's tables are in the campaign already."""

    def __init__(self, story: Story, readings: list[ReadTable], file: str, *, again: bool) -> None:
        every = {} if again else earlier.lineages(story)
        self._story, self._lineages = story, {n: lineage.rows for n, lineage in every.items()}
        self._other_names = {
            number: memos[-1].file
            for number, (_, memos) in every.items()
            if memos and all(memo.file != file for memo in memos)
        }
        self._copies = [_Copy(reading, self._lineages) for reading in readings]
        self._traits = cache(lambda n: likeness.stored(story, [*self._lineages[n].values()]))
        # An earlier import belongs to one sheet, however much the others look like it.
        self._owners: dict[int, _Copy] = {}
        for fits in (eq, _has_grown_into):
            for copy in [copy for copy in self._copies if copy not in self._owners.values()]:
                for number, rows in copy.kin.items():
                    if number not in self._owners and fits([*rows], copy.keys):
                        self._owners[number] = copy
                        break

    def earlier(self, *, only_new: bool, update: bool) -> list[Earlier]:
        return [self._earlier(copy, only_new, update) for copy in self._copies]

    def _earlier(self, copy: _Copy, only_new: bool, update: bool) -> Earlier:
        lineage, known, dropped, alike = None, RowEvents(), list[int](), []
        for number, rows in copy.kin.items():
            if self._owners.get(number, copy) is copy:
                shared = {key: event for key, event in rows.items() if key in copy.here}
                sound = [key for key in copy.keys if key in rows or key not in copy.doubted]
                if _has_grown_into([*rows], copy.keys) or [*rows] == sound:
                    if not only_new:
                        self._check_chance(number, shared)
                    lineage, known = number, known | shared
                    dropped += (event for key, event in rows.items() if key not in shared)
                elif _resembles([*rows], copy.keys, len(shared)):
                    alike.append((number, shared))
        for number, shared in alike:
            if shared.keys() <= known.keys():
                continue
            gone = [event for key, event in copy.kin[number].items() if key not in shared]
            kinds = self._kinds(gone)
            of_sheets = bool(kinds) and kinds <= _OF_SHEETS
            if not (only_new or (of_sheets and (update or len(shared) == len(copy.keys)))):
                raise self._changed(
                    copy, number, len(shared), offer_update=bool(kinds & {"add", "overrule"})
                )
            lineage, known, dropped = number, known | shared, dropped + gone
        if lineage is None and not only_new:
            self._check_likeness(copy)
        if lineage is not None and not copy.start:
            known = known | self._mended(copy, known, lineage)
        edited = self._edited(copy, known, dropped) if only_new else {}
        dropped = [event for event in dropped if event not in edited.values()]
        return Earlier(copy.keys, lineage, known | edited, dropped, {*edited})

    def _kinds(self, events: Iterable[int]) -> set[str]:
        return {record.kind for record in self._story.log.records([*events]).values()}

    def _check_chance(self, number: int, shared: RowEvents) -> None:
        """A few hits under another name may be a copy, or another evening. Only the GM knows."""
        if number in self._other_names and len(shared) <= _BY_CHANCE:
            if not self._kinds(shared.values()) & _OF_SHEETS:
                raise Refused(
                    f"This has {counted(len(shared), 'row')} in common with"
                    f" {quoted(self._other_names[number])}, which was imported at event {number}."
                    " That may be chance",
                    "If they are the same hits, --only-new leaves them out. If they are new hits,"
                    " --again adds every row.",
                )

    def _edited(self, copy: _Copy, known: RowEvents, dropped: list[int]) -> RowEvents:
        """New rows that are old hits with another detail, such as a note or a type."""
        waiting = likeness.by_gist(self._story, dropped)
        both = zip(copy.keys, copy.reading.entries, strict=True)
        game = self._story.log.game
        gists = ((key, likeness.gist(game, entry)) for key, entry in both if key not in known)
        return {key: waiting[gist].pop(0) for key, gist in gists if waiting.get(gist)}

    def _mended(self, copy: _Copy, known: RowEvents, since: int) -> RowEvents:
        """Rows that were mended here too, after they came in from a file of rejected rows."""
        waiting = defaultdict(list)
        for number, rows in self._lineages.items():
            if number > since and next(iter(rows)).startswith(MENDED):
                for digest, event in zip(_digests(rows), rows.values(), strict=True):
                    waiting[digest.removeprefix(MENDED)].append(event)
        new = [key for key in copy.keys if key not in known]
        return {k: waiting[d].pop() for k, d in zip(new, _digests(new), strict=True) if waiting[d]}

    def _check_likeness(self, copy: _Copy) -> None:
        game = self._story.log.game
        traits = likeness.given(game, copy.reading.entries)
        for number, rows in self._lineages.items() if traits else ():
            same_sort = next(iter(rows)).startswith(MENDED) == bool(copy.start)
            if same_sort and number not in self._owners:
                if likeness.is_edited(game, self._traits(number), traits):
                    raise self._changed(copy, number, len(copy.here & rows.keys()))

    def _changed(
        self, copy: _Copy, number: int, shared: int, *, offer_update: bool = False
    ) -> Refused:
        this = f"The sheet {quoted(copy.reading.table.sheet)}" if self._copies[1:] else "This"
        ways = ["--update turns a roster's differences into `set` events"] if offer_update else []
        ways += ["--only-new adds just the rows that differ"] if shared or self._copies[1:] else []
        ways += ["--again adds every row, as for another file"]
        total = len(self._lineages[number])
        return Refused(
            f"{this} looks like the file imported at event {number}, but changed: it has"
            f" {shared or 'none'} of that one's {counted(total, 'row')}"
            + (" among others" if shared == total else ""),
            f"{'; '.join(ways)}. To correct a row that is already in, use `amend`.",
        )
