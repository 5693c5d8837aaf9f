"""Those whom a file never introduces: the party, who last, and the extras of one session."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ledger import events as ev
from ledger.errors import Refused, quoted, suggest
from ledger.history import names
from ledger.spreadsheets.rows.actions import mark_key
from ledger.spreadsheets.rows.entries import ReadTable
from ledger.store.story import seats
from ledger.store.story.prepared import Prepared
from ledger.store.writing.operation import Operation


class Policy(NamedTuple):
    sheet: dict[str, int]
    """Of those whom the file never introduces."""
    add_missing: bool
    fresh_extras: bool
    update: bool
    party: Sequence[str]
    heals: bool


class Strangers:
    def __init__(self, op: Operation, named: Iterable[str], policy: Policy) -> None:
        """`named` is everyone in the file."""
        self._op, self._policy, self._party = op, policy, {*map(names.key, policy.party)}
        self.named = {names.key(name): name for name in named}
        for name in policy.party:
            if names.key(name) not in self.named and not op.projector.named(name):
                text = f"--party names {quoted(name)}, who is neither in the file nor on the table"
                raise Refused(text, suggest(name, self.named.values()))
        story = op.projector.story()
        self._bestiary = Prepared(story).bestiary
        self._seated = {id for seat in seats.every(story).values() for id in seat.characters}
        self.uninvited: dict[int, bool] = {}
        """Whether an import added them, with no row of their own."""

    def in_party(self, name: str) -> bool:
        return names.key(name) in self._party

    def is_extra(self, name: str) -> bool:
        return not self.in_party(name) and bool(self._party or names.key(name)[-1:].isdecimal())

    def entry(self, name: str) -> ev.Foe | None:
        """The bestiary's Goblin is also that of Goblin 3."""
        keys = () if self.in_party(name) else map(names.key, (name, names.unnumbered(name)))
        return next(filter(None, map(self._bestiary.get, keys)), None)

    def sheet(self, name: str) -> dict[str, Any]:
        entry = self.entry(name)
        role = {"npc": True} if entry or self.is_extra(name) else {}
        return self._policy.sheet | ((entry and entry.sheet) or {}) | role

    def is_new_each_session(self, id: int, name: str) -> bool:
        op = self._op
        if not self._policy.fresh_extras or id in self._seated or self.in_party(name):
            return False
        if not (self.is_extra(name) or getattr(op.projector.state(id), "npc", False)):
            return False
        if id not in self.uninvited and id < op.first:
            # A row that adds someone goes on only to more extras, or to how hurt they are.
            first, *rest = op.log.records([id, id + 1]).values()
            own = getattr(op.log.event(first), "extra", False) or not first.source
            more = [(record.source, record.kind == "overrule") for record in rest]
            self.uninvited[id] = not own and more == [(first.source, False)]
        return self.uninvited.get(id, False)


def recurring(readings: list[ReadTable], added: list[str]) -> tuple[list[str], list[str]]:
    """Of these players' characters, those who are hit in several sessions; and those who strike
    in at least half as many sessions as anyone does, who are most likely the party."""
    hit, strikes = defaultdict(set), defaultdict(set)
    for sheet, entry in ((n, row) for n, some in enumerate(readings) for row in some.entries):
        for action in (row for row in entry.actions if row.kind == "hit"):
            session = sheet, mark_key(entry.marks.get("session", ""))
            hit[names.key(action.who or "")].add(session)
            strikes[names.key(action.by or "")].add(session)
    struck = Counter({name: len(strikes[names.key(name)]) for name in added})
    most = max([1, *struck.values()])
    again = sorted(added, key=lambda name: -len(hit[names.key(name)]))
    return (
        [name for name in again if len(hit[names.key(name)]) > 1],
        [name for name, count in struck.most_common(12) if 2 * count >= most],
    )
