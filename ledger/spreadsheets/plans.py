"""The events that one row needs, tried out first so that a row goes in whole or not at all."""

from typing import Any

from ledger import events as ev
from ledger.errors import Refused, quoted
from ledger.games import limits
from ledger.games.refusals import Forbidden
from ledger.history import names
from ledger.history.positions import LAST, START, appended
from ledger.history.table import Table
from ledger.spreadsheets import rosters
from ledger.spreadsheets.rows import name_checks
from ledger.spreadsheets.rows.actions import MARKS, Entry, RowAction, hit_types, mark_key, needed
from ledger.spreadsheets.strangers import Policy, Strangers
from ledger.store.story import periods
from ledger.store.story.name_resolver import NameResolver
from ledger.store.story.prepared import as_add
from ledger.store.writing.operation import Operation


class Plan:
    def __init__(self, op: Operation) -> None:
        self.events: list[ev.StoryEvent] = []
        self.added: list[str] = []
        self.untyped = False
        """An amount named damage types that its hit doesn't have."""
        self.updated: list[str] = []
        self.skips_rounds = False
        self.in_turn = True
        """It is no mended row from further up."""
        self.newcomers: dict[str, int] = {}
        self.table = Table(op.projector.table.rules, {})
        self._op = op

    def then(self, event: ev.StoryEvent) -> int:
        """Returns the number that the event will have."""
        number = self._op.projector.known + len(self.events) + 1
        limits.check(event, self.table.rules)
        # Whoever this plan retires makes way for a namesake.
        makes_way = self.events and isinstance(self.events[-1], ev.Retire)
        if isinstance(event, ev.Add | ev.Return) and not makes_way:
            self._op.check_name(event)
        try:
            self.table.play(number, event, ev.subject(number, event))
        except Forbidden as forbidden:
            name = self.table.states[ev.subject(number, event)].name
            refusal = self._op.game.refusal(forbidden.cause, name)
            raise Refused(refusal.message, refusal.hint, cause=forbidden.cause) from None
        self.events.append(event)
        return number


class Planner:
    def __init__(self, op: Operation, entries: list[Entry], policy: Policy) -> None:
        self._op, self._policy, self._sheet = op, policy, policy.sheet
        self._add_missing = policy.add_missing or bool(policy.sheet)
        if self._add_missing:
            as_add(op.log.opening_rules, "Everyone whom the file doesn't add", policy.sheet)
        if policy.heals:  # A game that can't refuses now, and not at every row.
            op.game.made_whole(0, op.game.State(name=""), "")
        actions = [action for entry in entries for action in entry.actions]
        self._introduced = {names.key(a.who or "") for a in actions if a.kind == "add"}
        self.strangers = Strangers(op, (n for a in actions for n in (a.who, a.by) if n), policy)
        self.first = op.first
        """The first event of the table that is being planned."""
        session = periods.latest(op.projector.story(), "session", LAST)
        self._session_start = session.start.position if session else START
        self._marks: dict[str, str] = {}
        self._resolver: NameResolver | None = None
        self._misses: dict[str, Refused] = {}
        self._sessions = op.projector.story().count(ev.SessionStart.kind, START, LAST)

    def _moved(self, entry: Entry) -> list[str]:
        now = {mark: mark_key(text) for mark, text in entry.marks.items()}
        moved = [mark for mark in MARKS if mark in now and now[mark] != self._marks.get(mark)]
        if "session" in moved and "combat" in now and "combat" not in moved:
            # Fights are often numbered anew each evening, but one may also run on into the next.
            restarts = now["round"] == "1" if "round" in now else now["combat"].isdecimal()
            moved += ["combat"] if restarts else []
        return moved

    def pass_marks(self, entry: Entry) -> None:
        if "combat" in self._moved(entry):
            self._marks.pop("round", None)
        self._marks.update((mark, mark_key(text)) for mark, text in entry.marks.items())

    def plan(self, entry: Entry, *, marks: bool) -> Plan:
        if entry.doubt:
            raise entry.doubt
        plan = Plan(self._op)
        plan.in_turn = marks
        for action in entry.actions:
            for id in self._op.projector.named(action.who or ""):
                plan.table.put(id, self._op.projector.state(id))
        for event in self._markers(entry, plan) if marks else ():
            self._then(plan, event)
        for action in entry.actions:
            if not (action.kind == "add" and self._updates(plan, action)):
                number = self._then(plan, self._event(plan, action, entry.sheet))
                for event in rosters.as_they_are(number, plan.table, action):
                    plan.then(event)
        kinds = [event.kind for event in plan.events]
        if ev.SessionStart.kind in kinds:
            self._sessions += 1
            start = self._op.projector.known + 1 + kinds.index(ev.SessionStart.kind)
            self._session_start = appended(start)
        self.strangers.uninvited.update(dict.fromkeys(plan.newcomers.values(), True))
        if {"add", "retire", "return"}.intersection(kinds):
            self._resolver, self._misses = None, {}
        return plan

    def wants_rest(self, entry: Entry, error: Refused) -> bool:
        """Whether a row failed on a player's character who was dead when its session began."""
        if self._policy.heals or error.details.get("cause") != "dead":
            return False
        projector, starts = self._op.projector, "session" in self._moved(entry)
        ids = (id for action in entry.actions for id in projector.named(action.who or ""))
        at = LAST if starts else self._session_start
        return any((s := projector.story().state(id, at)) and s.dead and not s.npc for id in ids)

    def _then(self, plan: Plan, event: ev.StoryEvent) -> int:
        number = plan.then(event)
        if self._policy.heals and isinstance(event, ev.SessionStart):
            self._heal(plan)
        return number

    def _markers(self, entry: Entry, plan: Plan) -> list[ev.StoryEvent]:
        moved, given = self._moved(entry), entry.marks
        events: list[ev.StoryEvent] = []
        if "session" in moved:
            counted = mark_key(given["session"]) == str(self._sessions + 1)
            events.append(ev.SessionStart(None if counted else given["session"]))
        if "combat" in moved:
            numbered = mark_key(given["combat"]).isdecimal()
            events.append(ev.CombatStart(None if numbered else given["combat"]))
        last = "1" if "combat" in moved else self._marks.get("round", "1")
        now = mark_key(given.get("round", last))
        opening = now in ("0", "1") and ("session" in moved or "round" not in self._marks)
        if now != last and not opening:
            events += [] if "combat" in moved else [ev.Round()]
            follows = "combat" not in moved and last.isdecimal() and now == str(int(last) + 1)
            plan.skips_rounds = now.isdecimal() and not follows
        kinds = {action.kind for action in entry.actions}
        return [event for event in events if event.kind not in kinds]

    def _updates(self, plan: Plan, action: RowAction) -> bool:
        """Whether the row is the sheet of someone who was here before, and is dealt with."""
        name, game = action.who or "", self._op.game
        id = min(self._op.projector.named(name), default=self.first)
        if id >= self.first:
            return False
        if not self._policy.update:
            raise Refused(
                f"Someone on the table is already named {quoted(plan.table.states[id].name)}",
                "If this row is their sheet, pass --update. If not, `rename` or `retire` them.",
            )
        before = len(plan.events)
        if changes := rosters.differences(id, plan.table, action.fields):
            plan.then(rosters.change(game, id, changes))
        for event in rosters.as_they_are(id, plan.table, action):
            plan.then(event)
        plan.updated += [name] if len(plan.events) > before else []
        return True

    def _event(self, plan: Plan, action: RowAction, sheet: dict[str, Any]) -> ev.StoryEvent:
        fields: dict[str, Any] = dict(action.fields)
        if action.by:
            fields["by"] = self._id(plan, action.by, {})
        if action.kind == "add":
            fields = {"name": action.who, **self._sheet, **fields}
            if self._policy.party and not self.strangers.in_party(action.who or ""):
                fields["npc"] = True
        elif action.kind == "return":
            fields["character"] = self._known(plan, action.who or "", retired=True)
        elif action.who:
            fields["character"] = self._id(plan, action.who, sheet, stays=action.kind != "retire")
        if action.kind == "hit" and action.blow:
            state, logged_amount = plan.table.states[fields["character"]], action.blow.told
            fields = self._op.game.logged_hit(state, fields, logged_amount)
            plan.untyped |= "type" not in fields and bool(
                {*logged_amount.sorts} & {*hit_types(self._op.game)}
            )
        event = self._op.game.events[action.kind](**fields)
        assert isinstance(event, ev.StoryEvent)
        return event

    def _id(self, plan: Plan, name: str, sheet: dict[str, Any], *, stays: bool = True) -> int:
        key = names.key(name)
        if key in plan.newcomers:
            return plan.newcomers[key]
        here = self._op.projector.named(name)
        if not here and not name.startswith("@") and key not in self._introduced:
            whole = sheet and sheet.keys() >= {*needed(self._op.game)}
            if self._add_missing or whole or self.strangers.entry(name):
                self._check_stranger(name)
                return self._newcomer(plan, name, sheet)
        id = next(iter(here)) if len(here) == 1 else self._known(plan, name)
        if here and stays and self._is_old_extra(plan, id, name):
            plan.table.put(id, self._op.projector.state(id))
            plan.then(ev.Retire(id))
            return self._newcomer(plan, name, self._first_sheet(id, name) | sheet)
        if sheet and id in plan.table.states:
            for column, value in rosters.differences(id, plan.table, sheet).items():
                raise Refused(
                    f"the {column} {value} is not the one on {quoted(name)}'s sheet",
                    f'Change it in a `set` row, or pass --map "{column}=ignore".',
                )
        return id

    def _newcomer(self, plan: Plan, name: str, sheet: dict[str, Any]) -> int:
        event = as_add(plan.table.rules, name, self.strangers.sheet(name) | sheet)
        id = plan.newcomers[names.key(name)] = plan.then(event)
        plan.added.append(name)
        return id

    def _first_sheet(self, id: int, name: str) -> dict[str, Any]:
        """What an extra's namesake starts from, if nothing else gives a sheet."""
        if self._sheet or self.strangers.entry(name):
            return {"npc": True}
        return ev.fields_of(self._op.projector.story().step(id).event) | {"npc": True}

    def _check_stranger(self, name: str) -> None:
        # Where there is a Hesk, the bracket of "Hesk (Flanked)" may be a remark about them.
        plain = name_checks.unlabelled(name)
        twin = plain != name and (
            names.key(plain) in self.strangers.named or self._op.projector.named(plain)
        )
        if twin or not name_checks.could_be_added(name):
            raise Refused(
                f"{quoted(name)} doesn't read as one character's name",
                "Mend it, or if it is one, `add` them first.",
            )

    def _is_old_extra(self, plan: Plan, id: int, name: str) -> bool:
        starts = any(isinstance(event, ev.SessionStart) for event in plan.events)
        earlier = plan.in_turn and (starts or appended(id) <= self._session_start)
        return earlier and self.strangers.is_new_each_session(id, name)

    def _heal(self, plan: Plan) -> None:
        for id, state in [*self._op.projector.table.states.items()]:
            if not state.retired and (self.strangers.in_party(state.name) or not state.npc):
                plan.table.put(id, state)
                for event in self._op.game.made_whole(id, state, "healed between sessions"):
                    plan.then(event)

    def _known(self, plan: Plan, name: str, *, retired: bool = False) -> int:
        if name in self._misses and not retired:
            raise self._misses[name].with_traceback(None)
        if names.key(name) in self._introduced and not self._op.projector.named(name):
            later = "The file adds them only on a later row or sheet, or on a bad one."
        else:
            later = ""
        if self._resolver is None:
            way = " ".join(f"--{name} N" for name in needed(self._op.game)) or "--add-missing"
            hint = f"Add them on an earlier row, or add everyone missing with {way}."
            self._resolver = NameResolver(self._op.projector.story(), LAST, way_in=hint)
        try:
            id = self._resolver.one(name, retired=retired, whole=True)
        except Refused as error:
            self._misses[name] = Refused(error.message, later) if later else error
            raise self._misses[name] from None
        if id not in plan.table.states:
            plan.table.put(id, self._op.projector.state(id))
        return id
