"""What an audience may know of each event.

`see` turns a stored step into a `Seen`, without whatever is secret in it. An event is *guarded* if
words about it, such as a note or a reason, could give a secret away.
"""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import Someone, declared
from ledger.games import RollResult
from ledger.games.seen import BeforeAfter, Seen
from ledger.games.state import AnyEffect, Reading, State, Vitals
from ledger.history import names
from ledger.history.chain import Record
from ledger.history.positions import START, appended, just_before
from ledger.history.steps import UNDONE, Step
from ledger.reading.audience import Audience
from ledger.reading.covers import HIDDEN, MASKED, OPEN, Covers
from ledger.store.story import prepared
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story

_OLD_WORDS = "(withdrawn)"
_MISTYPED = 0.85
"""How alike a combat's name and an encounter's title must be, to count as the same."""


class Redactor(Covers):
    def __init__(self, present: Story, audience: Audience, stored: Story | None = None) -> None:
        super().__init__(present, audience, stored)
        self._guarded: dict[int, bool] = {}
        self._being_judged: set[int] = set()
        self._latest_vitals: dict[int, tuple[State, Reading, Vitals]] = {}

    def see(self, step: Step, story: Story) -> Seen | None:
        """`story` is the one that the step was read from."""
        event, at, effects = step.event, step.position, step.effects
        standing = self.standing(subject := ev.about(step.number, event), at)
        if self.hides:
            if standing == HIDDEN or (standing == MASKED and event.unseen):
                return None
            if self._is_secret_note(step) or self._is_secret_condition(step.number, event, at):
                return None
        fields = ev.fields_of(event)
        fields.pop("old_rules", None)  # It is how the event was stored, and not what happened.
        moves = (self._move(effect, step, subject, story) for effect in effects)
        seen = Seen(
            step.number,
            at,
            event.kind,
            subject,
            fields,
            step.played,
            step.status,
            step.cause if standing == OPEN else None,
            [move for move in moves if move],
            effects,
            None,
        )
        if step.subject and effects and (roll := self.game.roll(event, effects[0])):
            self._show_roll(seen, roll, standing)
        if self.hides:
            # Time that only moved a secret on has moved nobody.
            moved = {step.subject, *(after.id for _, after in seen.moves)}
            seen.effects = [
                self._effect(effect, story)
                for effect in effects
                if effect.character in moved and self.standing(effect.character, at) == OPEN
            ]
            self._drop_secret_fields(seen, event, standing)
            self._drop_secret_words(seen, event, story)
        return seen

    def _effect(self, effect: AnyEffect, story: Story) -> AnyEffect:
        before, after = (
            state and self.state(effect.character, state, story, arithmetic=True)
            for state in (effect.before, effect.after)
        )
        return replace(effect, before=before, after=after)

    def _show_roll(self, seen: Seen, roll: RollResult, standing: int) -> None:
        target = self.standing(against := seen.fields.get("against", 0), seen.position)
        if target != OPEN and roll.total is not None:  # It had their AC to reach.
            count = 0 if target == HIDDEN else roll.net
            roll = replace(roll, tn=None, successes=count, net=count)
        roll = replace(roll, passed=None, critical=False) if target == HIDDEN else roll
        seen.roll = roll if standing == OPEN else None
        seen.landed, seen.critical = roll.passed if against else None, roll.critical

    def _drop_secret_fields(self, seen: Seen, event: ev.StoryEvent, standing: int) -> None:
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

    def _drop_secret_words(self, seen: Seen, event: ev.StoryEvent, story: Story) -> None:
        fields = seen.fields
        for name in fields.keys() & {"note", "reason"}:
            if self.guards(seen.number):
                del fields[name]
        # Words that the GM has since taken back may be a secret that slipped out.
        for name in fields.keys() & ({"note", "text"} if type(event) is ev.Note else {"note"}):
            row = self.row_in(self.present, seen.number)
            if row.status == UNDONE or getattr(self.present.event_in(row), name) != fields[name]:
                fields[name] = _OLD_WORDS
        if isinstance(event, ev.Add | ev.Rename):
            is_in_force = self.is_present(story) and seen.status != UNDONE
            if not is_in_force and self.is_withdrawn_name(seen.subject, event.name):
                fields["name"] = _OLD_WORDS
        elif isinstance(event, ev.CombatStart):
            fields.pop("name", None), fields.pop("shown_as", None)
            if title := self.combat_title(seen.number, event.name, event.shown_as, story):
                fields["name"] = title

    def combat_title(
        self, number: int, name: str | None, shown_as: str | None, story: Story
    ) -> str | None:
        """An encounter's title is part of the GM's preparation, and so is secret."""
        if not self.hides or not (name or shown_as):
            return name
        if not self.is_present(story):
            now = self.present.event_in(self.row_in(self.present, number))
            assert isinstance(now, ev.CombatStart)
            name, shown_as = now.name, now.shown_as
        if shown_as or not name:
            return shown_as
        titles = [title for title, first in self._encounter_titles.items() if first < number]
        return None if get_close_matches(names.key(name), titles, 1, _MISTYPED) else name

    @cached_property
    def _encounter_titles(self) -> dict[str, int]:
        return prepared.titles_ever(self.present)

    def _move(self, effect: AnyEffect, step: Step, about: int, story: Story) -> BeforeAfter | None:
        if self.standing(id := effect.character, step.position) == HIDDEN:
            return None
        if self.hides and effect.before and effect.before.retired and self.masks(id):
            if not step.subject:
                return None
            effect = self._from_when_they_left(effect, step, story)
        was = effect.was
        before = self._vitals(id, effect.before, was, story) if effect.before and was else None
        after = self._vitals(id, effect.after, effect.now, story)
        if id == step.subject == about or not before:
            return before, after
        worn_off = replace(before, **{key: getattr(after, key) for key in self.game.passing})
        return (before, after) if worn_off != after else None

    def _from_when_they_left(self, effect: AnyEffect, step: Step, story: Story) -> AnyEffect:
        left = self.as_they_left(effect.character, just_before(step.position), story)
        if not (left and effect.before):
            return effect
        effect = replace(effect, before=replace(left.after, name=effect.before.name), was=left.now)
        if effect.after.retired:
            return replace(effect, after=replace(left.after, name=effect.after.name), now=left.now)
        return effect

    def _vitals(self, id: int, state: State, reading: Reading, story: Story) -> Vitals:
        """What one event leaves is what the next one finds, so the latest is kept."""
        if (kept := self._latest_vitals.get(id)) is None or kept[:2] != (state, reading):
            who = self.masked(self.game.vitals(id, self.state(id, state, story), reading))
            kept = self._latest_vitals[id] = state, reading, who
        return kept[2]

    def _is_secret_note(self, step: Step) -> bool:
        if not (isinstance(step.event, ev.Note) and self.guards(step.number)):
            return False
        # Only `--secret` can be taken off: a note that was ever about a secret may quote it.
        now = [self.row_in(s, step.number) for s in self._stories if step.number <= s.known]
        ever_about = {note.about for note in self.notes_in(self.rows_of(step.number))}
        return (
            step.event.secret
            or now[0].status == UNDONE
            or any(note.secret for note in self.notes_in(now))
            or any(self.guards(about) for about in ever_about if about and about != step.number)
        )

    def _is_secret_condition(self, number: int, event: ev.StoryEvent, at: str) -> bool:
        """Taking a secret one off would name it, so that is secret too."""
        if not isinstance(event, ev.Condition):
            return False
        if event.secret or self.is_secret_now(number):
            return True
        if not event.off:
            return False
        earlier = self.present.steps(
            START, at, characters=[event.character], kinds=[event.kind], backward=True
        )
        for step in earlier:
            given = step.event
            assert isinstance(given, ev.Condition)
            if given.condition and given.name_key == event.name_key:
                return self.is_secret_now(step.number)
        return False

    def notes_in(self, rows: list[StepRow]) -> Iterator[ev.Note]:
        return (note for note in map(self.present.event_in, rows) if isinstance(note, ev.Note))

    def guards(self, number: int) -> bool:
        if not self.hides or number in self._being_judged:  # Notes may be about each other.
            return False
        if (guarded := self._guarded.get(number)) is None:
            for earlier in () if self._being_judged else reversed(self._thread(number)):
                self._judge(earlier)
            guarded = self._judge(number)
        return guarded

    def _thread(self, number: int) -> list[int]:
        """What a note or a dispute is about, and what that is about, and so on. Judged from the
        far end, a long thread needs no deep recursion."""
        thread: dict[int, None] = {}
        while number not in self._guarded:
            record = self.present.log.record(number)
            is_note = record.kind == ev.Note.kind
            notes = self.notes_in([self.row_in(self.present, number)] if is_note else [])
            number = next((note.about or 0 for note in notes), record.about())
            if not number or number in thread:
                break
            thread[number] = None
        return [*thread]

    def _judge(self, number: int) -> bool:
        if (guarded := self._guarded.get(number)) is None:
            self._being_judged.add(number)
            guarded = self._is_guarded(self.present.log.record(number))
            self._being_judged.remove(number)
            if guarded or not self._being_judged:
                self._guarded[number] = guarded
        return guarded

    def _is_guarded(self, record: Record) -> bool:
        number, story = record.number, self.present
        if record.kind == ev.Note.kind and self.row_in(story, number).status == UNDONE:
            return True
        if record.kind == ev.Foe.kind:
            return True
        if record.kind not in ev.PLACELESS:
            rows = self.rows_of(number)
            return any(self.withholds(number, story.event_in(row), row.position) for row in rows)
        if isinstance(event := record.event(), ev.Seat):
            return {self.shows(id, appended(number)) for id in event.characters} == {False}
        united = [event.into] if isinstance(event, ev.Unite) else []
        return any(map(self.guards, (*record.named(), *united)))

    def words(self, record: Record, text: str | None) -> str | None:
        """A reason, an objection or a ruling. A player's own words hold no secret."""
        if not self.hides or record.author.endswith(ev.AS_PLAYER):
            return text
        number, corrects = record.number, record.kind in ev.CORRECTIONS
        taken_back = not corrects and number in self.present.corrections([number]).undone
        to_player = record.kind == ev.Settle.kind and ev.fields_of(record.event()).get("to_player")
        return None if taken_back or (self.guards(number) and not to_player) else text

    def withholds(self, number: int, event: ev.StoryEvent, at: str) -> bool:
        """Whether this version of an event has anything secret in it, beyond a foe's numbers."""
        if isinstance(event, ev.Note):
            return event.secret or (event.about is not None and self.guards(event.about))
        if isinstance(event, ev.CombatStart):
            return self.combat_title(number, event.name, event.shown_as, self.present) != event.name
        hidden_from, is_npc = self._cover(ev.subject(number, event))
        return (
            at >= hidden_from
            or (is_npc and event.private)
            or self._is_secret_condition(number, event, at)
            or not all(self.shows(id, at) for id in ev.characters_in(event).values())
        )
