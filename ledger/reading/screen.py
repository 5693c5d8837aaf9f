"""Which events an audience may know of, by number.

Something that the players once saw, and now may not, is *withdrawn*: they are told that there was
such an event, and nothing of what it said.
"""

from collections.abc import Callable
from functools import cache, cached_property

from ledger import events as ev
from ledger.history.positions import LAST, START, appended
from ledger.reading.audience import PLAYERS, Audience
from ledger.reading.redactor import Redactor
from ledger.store.story import secrecy
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story


class Screen(Redactor):
    """The GM's screen, as one audience faces it."""

    def __init__(self, present: Story, audience: Audience, stored: Story | None = None) -> None:
        super().__init__(present, audience, stored)
        self._withdrawers: dict[int, int] = {}
        self._earlier_screens: dict[int, Screen] = {}

    def sees(self, number: int) -> bool:
        """Whether the audience may know what an event says."""
        if not self.guards(number):
            return True
        record = self.present.log.record(number)
        if record.kind not in ev.PLACELESS:
            # What the players saw happen stays theirs, even if it was amended onto someone hidden.
            stories = self.present, Story(self.present.log, number)
            return any(self.see(story.step(number), story) for story in stories)
        if isinstance(event := record.event(), ev.Unite):
            return all(self.shows(id, appended(number)) for id in (event.duplicate, event.into))
        return any(map(self.shows_event if record.about() else self.sees, record.named()))

    def shows_event(self, number: int) -> bool:
        """Whether the audience may know that there is such an event."""
        if self.sees(number):
            return True
        named = self.present.concerned([number]).values()
        causes = {r.number: self.withdrawer(r.number) for r in named if r.kind not in ev.PLACELESS}
        return bool(causes.get(number)) or any(cause >= number for cause in causes.values())

    def plainly_shown(self, low: str, high: str = LAST, *, counting: bool = False) -> set[int]:
        """The story events in a stretch that the players see as they now stand. It reads only
        those that a secret comes near."""
        story = self.present
        doubtful_kinds = [kind for kind, cls in self.game.events.items() if cls.unseen]
        numbers, doubtful = story.sifted(low, high, doubtful_kinds, story.ever_secret(), counting)
        return numbers | {step.number for step in story.as_steps(doubtful) if self.see(step, story)}

    def withdrawer(self, number: int) -> int:
        """The event that took a story event out of the players' sight, or 0 if none did."""
        if number not in self._withdrawers:
            self._withdrawers[number] = 0 if self.sees(number) else self._find_withdrawer(number)
        return self._withdrawers[number]

    @cached_property
    def _marks_of(self) -> Callable[[int], list[StepRow]]:
        return cache(lambda id: self.present.every_row_of(id, secrecy.MARKING))

    def _find_withdrawer(self, number: int) -> int:
        story = self.present
        suspects = (n for n in self._suspects(number, set()) if number < n <= story.known)
        for suspect in sorted(suspects, reverse=True):
            if self._as_known_at(suspect - 1).sees(number):
                return suspect
        # The other copy's players saw it, if that copy had them in sight and lacked our marks.
        if merge := story.merge_of(number):
            fork = ev.fields_of(story.log.record(merge).event())["fork"]
            id = story.step(number).subject
            was_marked = any(merge < row.known_from <= number for row in self._marks_of(id))
            if 0 < id <= fork and self._as_known_at(fork).shows(id) and not was_marked:
                return merge
        return 0

    def withdrawn_by(self, number: int) -> list[int]:
        """The story events that a correction or a late entry withdrew."""
        if not self.guards(number):
            return []
        story = self.present
        named = [r for r in story.concerned([number]).values() if r.kind not in ev.PLACELESS]
        marks = (r.number for r in named if r.kind in secrecy.MARKING and self.guards(r.number))
        ids = {row.character_id for mark in marks for row in self.rows_of(mark)}
        theirs = (row for id in ids for row in story.rows(START, story.end, characters=[id]))
        touched = {*(record.number for record in named), *(row.number for row in theirs)}
        touched |= {step.number for step in story.notes_about(touched)}
        return sorted(n for n in touched if self.withdrawer(n) == number)

    def _as_known_at(self, known: int) -> "Screen":
        if known not in self._earlier_screens:
            self._earlier_screens[known] = Screen(Story(self.present.log, known), PLAYERS)
        return self._earlier_screens[known]

    def _suspects(self, number: int, visited: set[int]) -> set[int]:
        """The events at which it may have gone out of sight."""
        suspects: set[int] = set()
        for record in self.present.concerned({number} - visited).values():
            visited.add(record.number)
            rows = [] if record.kind in ev.PLACELESS else self.rows_of(record.number)
            events = [*map(self.present.event_in, rows)]
            ids = {id for event in events for id in ev.characters_in(event).values()}
            ids |= {row.character_id for row in rows if row.kind == ev.Add.kind}
            ids |= {*map(self.present.united, ids)}
            for row in (*rows, *(row for id in ids for row in self._marks_of(id))):
                suspects |= {row.known_from, row.known_until}
            for about in filter(None, (record.about(), *(n.about for n in self.notes_in(rows)))):
                suspects |= self._suspects(about, visited)
        return suspects
