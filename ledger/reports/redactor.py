"""The GM's screen. Every report gets its facts through here, so a secret is filtered once.

What is secret is judged by what is known now, even in a view of the past. Something that the
players once saw and now may not is *withdrawn*: they are told that, and nothing of what it said.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import Someone, declared
from ledger.games import RollResult
from ledger.games.seen import BeforeAfter, Seen
from ledger.games.state import AnyEffect, HeldCondition, State, Vitals
from ledger.history.chain import Record
from ledger.history.positions import FOREVER, LAST, START, appended
from ledger.history.steps import UNDONE, Step
from ledger.store.story import secrecy
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story

OPEN, MASKED, HIDDEN = range(3)
WITHDRAWN = "withdrawn"
"""The kind that players get in place of a withdrawn event's own."""
_OLD_WORDS = "(withdrawn)"


class Redactor:
    def __init__(
        self, present: Story, *, player: bool, own: Sequence[int] = (), stored: Story | None = None
    ) -> None:
        """A player sees the numbers of their `own` characters, summoned ones too. In a dry run,
        what `stored` keeps secret is secret too: nothing has been revealed."""
        self.player, self.own, self.game = player, own, present.game
        self._present, self._stories = present, [present, *filter(None, [stored])]
        self._covers: dict[int, tuple[str, bool]] = {}
        self._guarded: dict[int, bool] = {}
        self._latest: dict[int, tuple[State, Any, Vitals]] = {}
        self._asking: set[int] = set()
        self._withdrawn: dict[int, int] = {}
        self._earlier: dict[int, Redactor] = {}
        if player:
            self._rows = cache(present.every_row)
            self._mark_rows = cache(lambda id: present.every_row_of(id, secrecy.MARKING))

    # Characters

    def _cover(self, id: int, now: State | None = None) -> tuple[str, bool]:
        if not self.player or not id:
            return FOREVER, False
        if id not in self._covers:
            stories = zip(self._stories, (now, None), strict=False)
            covers = [secrecy.cover(one, id, state) for one, state in stories if id <= one.known]
            start = min(START if one.withdrawn else one.hidden_from for one in covers)
            self._covers[id] = start, any(one.npc for one in covers)
        return self._covers[id]

    def in_sight(self, story: Story, at: str, states: dict[int, State]) -> dict[int, State]:
        """Those whom it `shows`. States of the present spare it a query for each."""
        now = states if story is self._present and at == story.end else {}
        return {id: one for id, one in states.items() if at < self._cover(id, now.get(id))[0]}

    def hidden_from(self, id: int) -> str:
        return self._cover(id)[0]

    def shows(self, id: int, at: str = LAST) -> bool:
        """Whether they are in sight at that place in the story."""
        return at < self._cover(id)[0]

    def masks(self, id: int) -> bool:
        """Whether their numbers are secret."""
        return self._cover(id)[1] and id not in self.own

    def standing(self, id: int, at: str = LAST) -> int:
        if not self.player:
            return OPEN
        start, npc = self._cover(id)
        return HIDDEN if at >= start else MASKED if npc and id not in self.own else OPEN

    def state(self, state: State, *, arithmetic: bool = False) -> State:
        """Without its secret conditions. For `arithmetic`, what they change stays, unnamed."""
        if not (self.player and state.conditions):
            return state
        held = []
        for one in state.conditions:
            if not (one.secret or self._is_secret_now(one.event)):
                held.append(one if self.shows(one.turn or 0) else replace(one, turn=None))
            elif arithmetic and one.changes:
                held.append(HeldCondition("", 0, changes=one.changes))
        return replace(state, conditions=tuple(held))

    def _effect(self, effect: AnyEffect) -> AnyEffect:
        before, after = (
            s and self.state(s, arithmetic=True) for s in (effect.before, effect.after)
        )
        return replace(effect, before=before, after=after)

    def sheet(self, who: Vitals) -> Vitals:
        return self._glimpse(who) if self.masks(who.id) else who

    def _glimpse(self, who: Vitals) -> Vitals:
        public = {track.key: getattr(who, track.key) for track in self.game.tracks if track.public}
        return self.game.Character(
            who.id,
            who.name,
            **public,
            conscious=who.conscious,
            dead=who.dead,
            retired=who.retired,
            npc=True,
            conditions=tuple(replace(one, changes={}) for one in who.conditions),
            excused=who.excused,
        )

    # One version of a story event

    def see(self, step: Step) -> Seen | None:
        event, at, effects = step.event, step.position, step.effects
        standing = self.standing(subject := ev.about(step.number, event), at)
        if self.player:
            if standing == HIDDEN or (standing == MASKED and event.unseen):
                return None
            if self._is_secret_note(step) or self._is_secret_condition(step.number, event, at):
                return None
            effects = [self._effect(e) for e in effects if self.standing(e.character, at) == OPEN]
        fields = ev.fields_of(event)
        fields.pop("old_rules", None)  # It is how the event was stored, and not what happened.
        seen = Seen(
            step.number,
            at,
            event.kind,
            subject,
            fields,
            step.played,
            step.status,
            step.cause if standing == OPEN else None,
            [move for effect in step.effects if (move := self._move(effect, step, subject))],
            effects,
            None,
        )
        if step.subject and step.effects and (roll := self.game.roll(event, step.effects[0])):
            self._show_roll(seen, roll, standing)
        if self.player:
            # Time that only moved a secret on has moved nobody.
            moved = {step.subject, *(after.id for _, after in seen.moves)}
            seen.effects = [effect for effect in effects if effect.character in moved]
            self._redact(seen, event, standing)
        return seen

    def _show_roll(self, seen: Seen, roll: RollResult, standing: int) -> None:
        target = self.standing(against := seen.fields.get("against", 0), seen.position)
        if target != OPEN and roll.total is not None:  # It had their AC to reach.
            count = 0 if target == HIDDEN else roll.net
            roll = replace(roll, tn=None, successes=count, net=count)
        roll = replace(roll, passed=None, critical=False) if target == HIDDEN else roll
        seen.roll = roll if standing == OPEN else None
        seen.landed, seen.critical = roll.passed if against else None, roll.critical

    def _redact(self, seen: Seen, event: ev.StoryEvent, standing: int) -> None:
        fields = seen.fields
        for name, field in declared(type(event)).items():
            if name not in fields:
                continue
            if isinstance(field, Someone) and not self.shows(fields[name], seen.position):
                del fields[name]
                seen.by_someone |= name == "by"
            elif standing == MASKED and field.hinted:
                fields[name] = None
            elif standing == MASKED and not field.public:
                del fields[name]
        if isinstance(event, ev.Condition):
            fields.pop("acted", None)  # It may be about someone hidden.
        if getattr(event, "thrown", None) and fields.get("thrown", {}).get("field") not in fields:
            fields.pop("thrown", None)
        if seen.by_someone:
            fields.pop("weapon", None)
        for name in fields.keys() & {"note", "reason"}:
            if self.guards(seen.number):
                del fields[name]
        # Words that the GM has since taken back may be a secret that slipped out.
        for name in fields.keys() & ({"note", "text"} if type(event) is ev.Note else {"note"}):
            row = self._row(seen.number, self._present)
            if row.status == UNDONE or getattr(self._present.event_in(row), name) != fields[name]:
                fields[name] = _OLD_WORDS

    def _move(self, effect: AnyEffect, step: Step, about: int) -> BeforeAfter | None:
        if self.standing(id := effect.character, step.position) == HIDDEN:
            return None
        before = self._vitals(id, effect.before, effect.was) if effect.before else None
        after = self._vitals(id, effect.after, effect.now)
        if id == step.subject == about or not before:
            return before, after
        worn_off = replace(before, **{key: getattr(after, key) for key in self.game.passing})
        return (before, after) if worn_off != after else None

    def _vitals(self, id: int, state: State, read: Any) -> Vitals:
        """What one event leaves is what the next one finds, so the latest is kept."""
        if (kept := self._latest.get(id)) is None or kept[0] != state or kept[1] != read:
            who = self.game.vitals(id, self.state(state), read)
            kept = self._latest[id] = state, read, self.sheet(who) if self.player else who
        return kept[2]

    def _row(self, number: int, story: Story) -> StepRow:
        return next(r for r in self._rows(number) if r.known_from <= story.known < r.known_until)

    def _is_secret_note(self, step: Step) -> bool:
        if not (isinstance(step.event, ev.Note) and self.guards(step.number)):
            return False
        # Only `--secret` can be taken off: a note that was ever about a secret may quote it.
        now = [self._row(step.number, s) for s in self._stories if step.number <= s.known]
        ever = {note.about for note in self._notes(self._rows(step.number))}
        return (
            step.event.secret
            or now[0].status == UNDONE
            or any(note.secret for note in self._notes(now))
            or any(self.guards(about) for about in ever if about and about != step.number)
        )

    def _is_secret_now(self, number: int) -> bool:
        rows = (self._row(number, story) for story in self._stories if number <= story.known)
        return any(getattr(self._present.event_in(row), "secret", False) for row in rows)

    def _is_secret_condition(self, number: int, event: ev.StoryEvent, at: str) -> bool:
        """Taking a secret one off would name it, so that is secret too."""
        if not isinstance(event, ev.Condition):
            return False
        if event.secret or self._is_secret_now(number):
            return True
        if not event.off:
            return False
        earlier = self._present.steps(
            START, at, characters=[event.character], kinds=[event.kind], backward=True
        )
        for step in earlier:
            given = step.event
            if (
                isinstance(given, ev.Condition)
                and given.condition
                and given.name_key == event.name_key
            ):
                return self._is_secret_now(step.number)
        return False

    def _notes(self, rows: list[StepRow]) -> Iterator[ev.Note]:
        return (note for note in map(self._present.event_in, rows) if isinstance(note, ev.Note))

    # Events by number

    def sees(self, number: int) -> bool:
        """Whether the reader may know what an event says."""
        if not self.guards(number):
            return True
        record = self._present.log.record(number)
        if record.kind not in ev.PLACELESS:
            # What the players saw happen stays theirs, even if it was amended onto someone hidden.
            then = Story(self._present.log, number)
            return any(self.see(story.step(number)) for story in (self._present, then))
        if isinstance(event := record.event(), ev.Unite):
            return all(self.shows(id, appended(number)) for id in (event.duplicate, event.into))
        return any(map(self.shows_event if record.about() else self.sees, record.named()))

    def shows_event(self, number: int) -> bool:
        """Whether the reader may know that there is such an event."""
        if self.sees(number):
            return True
        named = self._present.concerned([number]).values()
        causes = {r.number: self.withdrawn(r.number) for r in named if r.kind not in ev.PLACELESS}
        return bool(causes.get(number)) or any(cause >= number for cause in causes.values())

    def plainly_shown(self, start: str) -> set[int]:
        """Most of the story events from there on that the players see, found without reading each:
        those that no secret comes near."""
        story = self._present
        suspects = story.ever_secret()
        doubtful = [kind for kind, cls in self.game.events.items() if cls.unseen]
        numbers, rest = story.sifted(start, doubtful, suspects)
        return numbers | {seen.number for seen in filter(None, map(self.see, story.as_steps(rest)))}

    def guards(self, number: int) -> bool:
        """Whether words about this event, such as a note or a reason, could give a secret away."""
        if not self.player or number in self._asking:  # Notes may be about each other.
            return False
        if (guarded := self._guarded.get(number)) is None:
            for earlier in () if self._asking else reversed(self._thread(number)):
                self._judge(earlier)
            guarded = self._judge(number)
        return guarded

    def _thread(self, number: int) -> list[int]:
        """What a note or a dispute is about, and what that is about, and so on. Judged from the
        far end, a long thread needs no deep recursion."""
        thread: dict[int, None] = {}
        while number not in self._guarded:
            record = self._present.log.record(number)
            is_note = record.kind == ev.Note.kind
            notes = self._notes([self._row(number, self._present)] if is_note else [])
            number = next((note.about or 0 for note in notes), record.about())
            if not number or number in thread:
                break
            thread[number] = None
        return [*thread]

    def _judge(self, number: int) -> bool:
        if (guarded := self._guarded.get(number)) is None:
            self._asking.add(number)
            guarded = self._guards(self._present.log.record(number))
            self._asking.remove(number)
            if guarded or not self._asking:
                self._guarded[number] = guarded
        return guarded

    def _guards(self, record: Record) -> bool:
        number, story = record.number, self._present
        if record.kind == ev.Note.kind and self._row(number, story).status == UNDONE:
            return True
        if record.kind == ev.Foe.kind:
            return True
        if record.kind not in ev.PLACELESS:
            rows = self._rows(number)
            return any(self.withholds(number, story.event_in(row), row.position) for row in rows)
        if isinstance(event := record.event(), ev.Seat):
            return {self.shows(id, appended(number)) for id in event.characters} == {False}
        united = [event.into] if isinstance(event, ev.Unite) else []
        return any(map(self.guards, (*record.named(), *united)))

    def words(self, record: Record, text: str | None) -> str | None:
        """A reason, an objection or a ruling. A player's own words hold no secret."""
        if not self.player or record.author.endswith(ev.AS_PLAYER):
            return text
        number, corrects = record.number, record.kind in ev.CORRECTIONS
        taken_back = not corrects and number in self._present.corrections([number]).undone
        to_player = record.kind == ev.Settle.kind and ev.fields_of(record.event()).get("to_player")
        return None if taken_back or (self.guards(number) and not to_player) else text

    def withholds(self, number: int, event: ev.StoryEvent, at: str) -> bool:
        if isinstance(event, ev.Note):
            return event.secret or (event.about is not None and self.guards(event.about))
        start, npc = self._cover(ev.subject(number, event))
        return (
            at >= start
            or (npc and event.private)
            or self._is_secret_condition(number, event, at)
            or not all(self.shows(id, at) for id in ev.characters_in(event).values())
        )

    # What has been withdrawn

    def withdrawn(self, number: int) -> int:
        """The event that took a story event out of the players' sight, or 0 if none did."""
        if number not in self._withdrawn:
            self._withdrawn[number] = 0 if self.sees(number) else self._withdrawer(number)
        return self._withdrawn[number]

    def _withdrawer(self, number: int) -> int:
        story = self._present
        later = (m for m in self._moments(number, set()) if number < m <= story.known)
        for moment in sorted(later, reverse=True):
            if self._as_at(moment - 1).sees(number):
                return moment
        # The other copy's players saw it, if that copy had them in sight and lacked our marks.
        if merge := story.merge_of(number):
            fork, id = (
                ev.fields_of(story.log.record(merge).event())["fork"],
                story.step(number).subject,
            )
            marks = (r.known_from for r in self._mark_rows(id) if merge < r.known_from <= number)
            if 0 < id <= fork and self._as_at(fork).shows(id) and not any(marks):
                return merge
        return 0

    def withdrawn_by(self, number: int) -> list[int]:
        """The story events that a correction or a late entry withdrew."""
        if not self.guards(number):
            return []
        story = self._present
        named = [r for r in story.concerned([number]).values() if r.kind not in ev.PLACELESS]
        marks = (r.number for r in named if r.kind in secrecy.MARKING and self.guards(r.number))
        ids = {row.character_id for mark in marks for row in self._rows(mark)}
        theirs = (row for id in ids for row in story.rows(START, story.end, characters=[id]))
        found = {*(r.number for r in named), *(row.number for row in theirs)}
        found |= {step.number for step in story.notes_about(found)}
        return sorted(n for n in found if self.withdrawn(n) == number)

    def _as_at(self, known: int) -> "Redactor":
        if known not in self._earlier:
            self._earlier[known] = Redactor(Story(self._present.log, known), player=True)
        return self._earlier[known]

    def _moments(self, number: int, visited: set[int]) -> set[int]:
        """The events at which it may have gone out of sight."""
        found: set[int] = set()
        for record in self._present.concerned({number} - visited).values():
            visited.add(record.number)
            rows = [] if record.kind in ev.PLACELESS else self._rows(record.number)
            events = [*map(self._present.event_in, rows)]
            ids = {id for event in events for id in ev.characters_in(event).values()}
            ids |= {row.character_id for row in rows if row.kind == ev.Add.kind}
            ids |= {*map(self._present.united, ids)}
            for row in (*rows, *(row for id in ids for row in self._mark_rows(id))):
                found |= {row.known_from, row.known_until}
            for about in filter(None, (record.about(), *(n.about for n in self._notes(rows)))):
                found |= self._moments(about, visited)
        return found
