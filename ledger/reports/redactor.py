"""The GM's screen. Every report gets its facts through here, so a secret is filtered once.

What is secret is judged by what is known now, even in a view of the past.
"""

from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.fields import Someone, declared
from ledger.games.seen import Move, Seen
from ledger.games.state import AnyEffect, Vitals
from ledger.history.chain import Record
from ledger.history.steps import Step
from ledger.store.story import Story

OPEN, MASKED, HIDDEN = range(3)


def _absent(story: Story, id: int) -> object:
    """A duplicate is as secret as whoever they turned out to be."""
    return story.state(story.united(id), story.end) or story.step(id).event


class Redactor:
    def __init__(self, present: Story, *, player: bool, stored: Story | None = None) -> None:
        """In a dry run, what `stored` keeps secret is secret too: nothing has been revealed."""
        self.player, self.game = player, present.game
        self._present, self._stories = present, [present, *filter(None, [stored])]
        self._standing: dict[int, int] = {}
        self._guarded: dict[int, bool] = {}

    def standing(self, id: int) -> int:
        if not self.player or not id:
            return OPEN
        if id not in self._standing:
            # Someone whose `add` is undone has no state, but is no less of a secret.
            known = (story for story in self._stories if id <= story.known)
            sheets: list[Any] = [s.state(id, s.end) or _absent(s, id) for s in known]
            self._standing[id] = max(
                HIDDEN if one.hidden else MASKED if one.npc or one.extra else OPEN for one in sheets
            )
        return self._standing[id]

    def shows(self, id: int) -> bool:
        return self.standing(id) != HIDDEN

    def sheet(self, who: Vitals) -> Vitals:
        return who if self.standing(who.id) == OPEN else self._glimpse(who)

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
            conditions=who.conditions,
        )

    def see(self, step: Step) -> Seen | None:
        event, subject = step.event, step.subject
        standing = self.standing(subject)
        if standing == HIDDEN or (self.player and self._is_secret_note(step)):
            return None
        effects = [effect for effect in step.effects if self.standing(effect.character) == OPEN]
        seen = Seen(
            step.number,
            step.position,
            event.kind,
            subject,
            ev.fields_of(event),
            step.played,
            step.status,
            step.cause if standing == OPEN else None,
            [move for effect in step.effects if (move := self._move(effect, subject))],
            effects,
            self.game.roll(event, effects[0]) if subject and effects else None,
        )
        if self.player:
            self._redact(seen, event, standing)
        return seen

    def _redact(self, seen: Seen, event: ev.StoryEvent, standing: int) -> None:
        for name, field in declared(type(event)).items():
            if name not in seen.fields:
                continue
            if isinstance(field, Someone) and not self.shows(seen.fields[name]):
                del seen.fields[name]
                seen.by_someone |= name == "by"
            elif standing == MASKED and field.hinted:
                seen.fields[name] = None
            elif standing == MASKED and not field.public:
                del seen.fields[name]
        if "note" in seen.fields and self.guards(seen.number):
            del seen.fields["note"]

    def _move(self, effect: AnyEffect, subject: int) -> Move | None:
        id, vitals = effect.character, self.game.vitals
        if (standing := self.standing(id)) == HIDDEN:
            return None
        before = vitals(id, effect.before, effect.was) if effect.before and effect.was else None
        after = vitals(id, effect.after, effect.now)
        if standing == MASKED:
            before, after = self._glimpse(before) if before else None, self._glimpse(after)
        if id == subject or not before:
            return before, after
        worn_off = replace(before, **{key: getattr(after, key) for key in self.game.passing})
        return (before, after) if worn_off != after else None

    def _is_secret_note(self, step: Step) -> bool:
        if not isinstance(step.event, ev.Note):
            return False
        now = (s.step(step.number).event for s in self._stories if step.number <= s.known)
        return any(self.withholds(step.number, event) for event in (step.event, *now))

    def shows_event(self, number: int) -> bool:
        if not self.guards(number):
            return True
        record = self._present.log.record(number)
        if record.kind in ev.PLACELESS:
            if isinstance(event := record.event(), ev.Unite):
                return self.shows(event.duplicate) and self.shows(event.into)
            return any(map(self.shows_event, record.named()))
        # What the players saw happen stays theirs, even if it was amended onto someone hidden.
        then = Story(self._present.log, number)
        return any(self.see(story.step(number)) for story in (self._present, then))

    def guards(self, number: int) -> bool:
        """Whether words about this event, such as a note or a reason, could give a secret away."""
        if self.player and number not in self._guarded:
            self._guarded[number] = False  # A note may be amended to be about itself.
            story, record = self._present, self._present.log.record(number)
            if record.kind not in ev.PLACELESS:
                told = map(story.event_in, story.every_row(number))
                self._guarded[number] = any(self.withholds(number, event) for event in told)
            elif isinstance(event := record.event(), ev.Seat):
                self._guarded[number] = {*map(self.standing, event.characters)} == {HIDDEN}
            else:
                self._guarded[number] = any(map(self.guards, record.named()))
        return self._guarded.get(number, False)

    def words(self, record: Record, text: str | None) -> str | None:
        """A reason, an objection or a ruling. A player's own words hold no secret."""
        by_player = record.author.endswith(ev.AS_PLAYER)
        return text if by_player or not self.guards(record.number) else None

    def withholds(self, number: int, event: ev.StoryEvent) -> bool:
        if isinstance(event, ev.Note):
            return event.secret or (event.about is not None and self.guards(event.about))
        standing = self.standing(ev.subject(number, event))
        named = (n for n, field in declared(type(event)).items() if isinstance(field, Someone))
        return (
            standing == HIDDEN
            or (standing == MASKED and event.private)
            or not all(self.shows(getattr(event, name) or 0) for name in named)
        )
