"""The events that one row needs, tried out first so that a row goes in whole or not at all."""

from typing import Any, cast

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.exchange.actions import MARKS, Entry, RowAction, mark_key, needed
from ledger.exchange.amounts import could_be_one_name
from ledger.fields import declared
from ledger.games import limits
from ledger.games.refusals import Forbidden
from ledger.history import names
from ledger.history.positions import LAST, START
from ledger.history.table import Table
from ledger.store.operation import Operation
from ledger.store.resolver import NameResolver


class Plan:
    def __init__(self, op: Operation) -> None:
        self.events: list[ev.StoryEvent] = []
        self.added: list[str] = []
        self.skips_rounds = False
        self.newcomers: dict[str, int] = {}
        self.table = Table(op.projector.table.rules, {})
        self._op = op

    def then(self, event: ev.StoryEvent) -> int:
        """Returns the number that the event will have."""
        number = self._op.projector.known + len(self.events) + 1
        limits.check(event, self.table.rules)
        if isinstance(event, ev.Add | ev.Return):
            self._op.check_name(event)
        try:
            self.table.play(number, event)
        except Forbidden as forbidden:
            name = self.table.states[ev.subject(number, event)].name
            raise self._op.game.refusal(forbidden.cause, name) from None
        self.events.append(event)
        return number


class Planner:
    def __init__(
        self, op: Operation, entries: list[Entry], sheet: dict[str, int], add_missing: bool
    ) -> None:
        self._op, self._sheet, self._add_missing = op, sheet, add_missing or bool(sheet)
        if self._add_missing:
            limits.check(self._add("Everyone whom the file doesn't add", {}), op.log.opening_rules)
        self._introduced = {
            names.key(deed.who or "") for e in entries for deed in e.deeds if deed.kind == "add"
        }
        self._marks: dict[str, str] = {}
        self._resolver: NameResolver | None = None
        self._misses: dict[str, Refused] = {}
        self._sessions = op.projector.story().count(ev.SessionStart.kind, START, LAST)

    def _add(self, name: str, sheet: dict[str, int]) -> ev.Add:
        add: Any = self._op.game.events["add"]
        return cast(ev.Add, add(name, **self._sheet | sheet))

    def _moved(self, entry: Entry) -> list[str]:
        now = {mark: mark_key(text) for mark, text in entry.marks.items()}
        moved = [mark for mark in MARKS if mark in now and now[mark] != self._marks.get(mark)]
        if "session" in moved and "combat" in now and "combat" not in moved:
            # Fights are often numbered anew each evening, but one may also run on into the next.
            restarts = now["round"] == "1" if "round" in now else now["combat"].isdecimal()
            moved += ["combat"] * restarts
        return moved

    def pass_marks(self, entry: Entry) -> None:
        if "combat" in self._moved(entry):
            self._marks.pop("round", None)
        self._marks.update((mark, mark_key(text)) for mark, text in entry.marks.items())

    def plan(self, entry: Entry, *, marks: bool) -> Plan:
        plan = Plan(self._op)
        for deed in entry.deeds:
            for id in self._op.projector.named(deed.who or ""):
                plan.table.put(id, self._op.projector.state(id))
        for event in self._markers(entry, plan) if marks else ():
            plan.then(event)
        for deed in entry.deeds:
            plan.then(self._event(plan, deed, entry.sheet))
        kinds = [event.kind for event in plan.events]
        self._sessions += kinds.count(ev.SessionStart.kind)
        if {"add", "retire", "return"}.intersection(kinds):
            self._resolver, self._misses = None, {}
        return plan

    def _markers(self, entry: Entry, plan: Plan) -> list[ev.StoryEvent]:
        moved, given = self._moved(entry), entry.marks
        found: list[ev.StoryEvent] = []
        if "session" in moved:
            counted = mark_key(given["session"]) == str(self._sessions + 1)
            found.append(ev.SessionStart(None if counted else given["session"]))
        if "combat" in moved:
            numbered = mark_key(given["combat"]).isdecimal()
            found.append(ev.CombatStart(None if numbered else given["combat"]))
        last = "1" if "combat" in moved else self._marks.get("round", "1")
        now = mark_key(given.get("round", last))
        opening = now in ("0", "1") and ("session" in moved or "round" not in self._marks)
        if now != last and not opening:
            found += [] if "combat" in moved else [ev.Round()]
            follows = "combat" not in moved and last.isdecimal() and now == str(int(last) + 1)
            plan.skips_rounds = now.isdecimal() and not follows
        said = {deed.kind for deed in entry.deeds}
        return [event for event in found if event.kind not in said]

    def _event(self, plan: Plan, deed: RowAction, sheet: dict[str, int]) -> ev.StoryEvent:
        fields: dict[str, Any] = dict(deed.fields)
        if deed.by:
            fields["by"] = self._id(plan, deed.by, {})
        if deed.kind == "add":
            fields = {"name": deed.who, **self._sheet, **fields}
        elif deed.kind == "return":
            fields["character"] = self._known(plan, deed.who or "", retired=True)
        elif deed.who:
            fields["character"] = self._id(plan, deed.who, sheet)
        event = self._op.game.events[deed.kind](**fields)
        assert isinstance(event, ev.StoryEvent)
        return event

    def _id(self, plan: Plan, name: str, sheet: dict[str, int]) -> int:
        key = names.key(name)
        if key in plan.newcomers:
            return plan.newcomers[key]
        here = self._op.projector.named(name)
        if not here and not name.startswith("@") and key not in self._introduced:
            if self._add_missing or (sheet and sheet.keys() >= {*needed(self._op.game)}):
                if not could_be_one_name(name):
                    raise Refused(
                        f"{quoted(name)} doesn't read as one character's name",
                        "Mend it, or if it is one, `add` them first.",
                    )
                plan.newcomers[key] = plan.then(self._add(name, sheet))
                plan.added.append(name)
                return plan.newcomers[key]
        id = next(iter(here)) if len(here) == 1 else self._known(plan, name)
        if sheet and (state := plan.table.states.get(id)):
            game = self._op.game
            who, own = game.character(id, state, plan.table.rules), declared(game.events["add"])
            theirs = {column: getattr(who, own[column].track or column) for column in sheet}
            for column in (column for column in sheet if sheet[column] != theirs[column]):
                raise Refused(
                    f"the {column} {sheet[column]} is not the one on {quoted(name)}'s sheet",
                    f'Change it in a `set` row, or pass --map "{column}=ignore".',
                )
        return id

    def _known(self, plan: Plan, name: str, *, retired: bool = False) -> int:
        if name in self._misses and not retired:
            raise self._misses[name].with_traceback(None)
        if self._resolver is None:
            way = " ".join(f"--{name} N" for name in needed(self._op.game)) or "--add-missing"
            hint = f"Add them on an earlier row, or add everyone missing with {way}."
            self._resolver = NameResolver(self._op.projector.story(), LAST, way_in=hint)
        try:
            id = self._resolver.one(name, retired=retired, whole=True)
        except Refused as error:
            self._misses[name] = error
            raise
        if id not in plan.table.states:
            plan.table.put(id, self._op.projector.state(id))
        return id
