"""Telling a file that was imported before, or has grown since, from a new one.

Each imported event stores its `source`: the file's lineage, which is the number of the first
event of its first import, and its row's key. The file's name and spelling play no part.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from ledger.errors import Refused
from ledger.store.story import Story
from ledger.text import counted


class Earlier(NamedTuple):
    lineage: int | None
    keys: set[str]


def keys(identities: Iterable[str]) -> list[str]:
    """Identical rows are told apart by how many came before, so that all of them count."""
    seen: Counter[str] = Counter()
    found = []
    for identity in identities:
        digest = sha256(identity.encode(errors="replace")).hexdigest()[:20]
        seen[digest] += 1
        found.append(f"{digest}.{seen[digest]}")
    return found


def _lineages(story: Story) -> dict[int, list[str]]:
    """The rows of every import that is not wholly undone."""
    operations: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for number, operation, source in story.log.imported(story.known):
        operations[operation].append((number, source))
    found: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for operation, events in operations.items():
        numbers = [number for number, _ in events]
        if not story.corrections(numbers).undone.issuperset(numbers):
            for lineage, _, key in (source.partition("/") for _, source in events):
                found[int(lineage) if lineage.isdecimal() else operation][key] = None
    return {lineage: list(rows) for lineage, rows in found.items()}


def _has_grown_into(old: list[str], new: list[str]) -> bool:
    """Whether one file is surely the other, longer or shorter. A few hits are often alike by
    chance, so it takes more than having rows in common."""
    if set(old[: len(new)]) == set(new[: len(old)]):
        return True
    was, now = ("".join(f"{key.partition('.')[0]} " for key in side) for side in (old, new))
    if len(old) > 2 and was in now:
        return True
    rest = iter(new)  # As after skipped rows were mended: the old ones are all there, in order.
    in_order = all(key in rest for key in old)
    return in_order and 2 * len(old) >= len(new) and (len(old) > 2 or old[0] == new[0])


def _resembles(old: list[str], new: list[str], shared: int) -> bool:
    much_of_the_new = shared > 9 or (shared > 2 and 2 * shared >= len(new))
    return 2 * shared >= len(old) and (old[0] == new[0] or much_of_the_new)


def earlier(story: Story, rows: list[str], *, only_new: bool) -> Earlier:
    """Which of these rows are in the campaign already."""
    here, lineage, known = set(rows), None, set[str]()
    for number, theirs in _lineages(story).items():
        if not (shared := here.intersection(theirs)):
            continue
        alike = _resembles(theirs, rows, len(shared))
        if _has_grown_into(theirs, rows) or (alike and only_new):
            lineage, known = number, known | shared
        elif alike:
            raise Refused(
                f"This looks like the file imported at event {number}, but changed:"
                f" it has {len(shared):,} of that one's {counted(len(theirs), 'row')}",
                "--only-new adds just the rows that differ; --again adds every row, as for another"
                " file. To correct a row that is already in, use `amend`.",
            )
    return Earlier(lineage, known)
