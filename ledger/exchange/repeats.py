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


def earlier(story: Story, rows: list[str], *, only_new: bool) -> Earlier:
    """Which of these rows are in the campaign already."""
    here, lineage, known = set(rows), None, set[str]()
    for number, theirs in _lineages(story).items():
        shared = here.intersection(theirs)
        # A row or two may be alike by chance, unless the two files also start alike.
        alike = len(shared) > 2 or (bool(shared) and rows[0] == theirs[0])
        if alike and (len(shared) in (len(theirs), len(here)) or only_new):
            lineage, known = number, known | shared
        elif alike and len(shared) > 1 and 2 * len(shared) >= len(theirs):
            raise Refused(
                f"This looks like the file imported at event {number}, but with"
                f" {counted(len(theirs) - len(shared), 'row')} changed or removed",
                "--only-new adds just the rows that are new or changed; --again adds every row."
                " To correct a row that is already in, use `amend`.",
            )
    return Earlier(lineage, known)
