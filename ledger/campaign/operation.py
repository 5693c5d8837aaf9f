"""One command's events on their way into the log, inside its transaction."""

from datetime import date
from functools import cached_property
from typing import TypedDict

from msgspec.structs import replace

from ledger import events as ev
from ledger.campaign.cast import Cast, Who
from ledger.errors import Refused, quoted
from ledger.history import names, positions, times
from ledger.history.chain import Record
from ledger.history.steps import Step
from ledger.rules import limits
from ledger.rules.refusals import Forbidden, refusal
from ledger.rules.state import State
from ledger.store import roster
from ledger.store.writer import Writer

_NAMING = (ev.Add, ev.Rename, ev.Return)


class Options(TypedDict, total=False):
    dry_run: bool
    key: str | None
    author: str | None


class StoryOptions(Options, total=False):
    before: int | None
    after: int | None
    note: str | None
    played: str | date | None


class Operation:
    def __init__(
        self, writer: Writer, author: str, options: StoryOptions, request: str | None = None
    ) -> None:
        self.writer, self.projector, self.log = writer, writer.projector, writer.log
        self.game = writer.log.opening_rules.game
        self.first = writer.projector.known + 1
        self.steps: list[Step] = []
        self.moves: dict[int, tuple[State | None, State]] = {}
        """Everyone whom an appended event touched, before the operation and after it."""
        self.author, self._request = author, request
        self._now = self._played = writer.began
        self._key, self._note = options.get("key"), options.get("note")
        self._before, self._after = options.get("before"), options.get("after")
        self.inserted = self._before is not None or self._after is not None
        self.at = self._place() if self.inserted else positions.LAST
        if (played := options.get("played")) is not None:
            self._played = times.parse(played, date.today())
        self._undated = played is None and not self.inserted
        self.backdated: str | None = None

    def _place(self) -> str:
        if self._before is not None and self._after is not None:
            raise limits.not_together("--before", "--after")
        story = self.projector.story()
        neighbour = self.log.record(self._before or self._after or 0)
        if neighbour.kind in ev.CORRECTIONS:
            raise Refused(
                f"Event {neighbour.number} is a correction, which has no place in the story",
                "Choose a story event from `log`.",
            )
        if self._before == 1:
            raise Refused("Nothing goes before event 1", "Use --after 1.")
        step = story.step(neighbour.number)
        self._played = step.played
        return positions.just_before(step.position) if self._before else step.position

    @property
    def numbers(self) -> range:
        return range(self.first, self.projector.known + 1)

    def table(self) -> dict[int, State]:
        """Those on the table where the events go."""
        if self.inserted:
            return roster.states(self.projector.story(), self.at)
        return self.projector.table.states

    @cached_property
    def cast(self) -> Cast:
        table = None if self.inserted else {id: s.name for id, s in self.table().items()}
        return Cast(self.projector.story(), self.at, table=table)

    def one(self, who: Who) -> int:
        # The common case needs no query, which is what makes bulk recording fast.
        if not self.inserted:
            if type(who) is int and who in self.projector.table.states:
                return who
            if type(who) is str and len(found := self.projector.named(who)) == 1:
                return next(iter(found))
        return self.cast.one(who)

    def record(
        self, event: ev.Event, *, played: str | None = None, source: str | None = None
    ) -> None:
        """Appends or inserts one event. If it is refused, nothing has changed."""
        if self._note is not None and isinstance(event, ev.StoryEvent):
            event = replace(event, note=self._note)
        limits.check(event, self.log.opening_rules)
        if isinstance(event, _NAMING):
            self.check_name(event)
        if self._undated and source is None:
            self._date(event)
        number = self.projector.known + 1
        keyed = self._key if number == self.first else None
        record = Record(
            number,
            self.first,
            event.kind,
            ev.VERSION,
            ev.encode(event),
            self.author,
            self._now,
            played or self._played,
            self._before,
            self._after,
            keyed,
            keyed and self._request,
            source,
        )
        id = ev.subject(number, event)
        before = None if self.inserted or not id else self.projector.table.states.get(id)
        try:
            step = self.writer.append(record, event)
        except Forbidden as forbidden:
            name = before.name if before else roster.Namer(self.projector.story())(id, self.at)
            raise refusal(forbidden.cause, name) from None
        if self._after:
            self._after = number
        if step and not self.inserted:
            self._note_moves(step, before)
            if source is None:  # An import is too long to keep, and isn't retold line by line.
                self.steps.append(step)

    def _date(self, event: ev.Event) -> None:
        self._undated = False
        if isinstance(event, ev.StoryEvent) and not isinstance(event, ev.SessionStart):
            if (session := self.projector.backdated) and session[0] == times.day(self._now):
                self._played = self.backdated = session[1]

    def _note_moves(self, step: Step, before: State | None) -> None:
        for effect in step.effects:
            id = effect.character
            # An effect may leave the wounds out, so they come from the table.
            after = self.projector.table.states.get(id) or replace(
                effect.after, wounds=before.wounds if before else ()
            )
            was = before or (effect.before and replace(effect.before, wounds=after.wounds))
            self.moves[id] = (self.moves[id][0] if id in self.moves else was, after)

    def check_name(self, event: ev.Add | ev.Rename | ev.Return) -> None:
        own = 0 if isinstance(event, ev.Add) else event.character
        if isinstance(event, ev.Return):
            name = roster.Namer(self.projector.story())(own, self.at)
        else:
            name = event.name
        if self.inserted:
            here = roster.present(self.projector.story(), self.at)
            others = {stint.id for stint in here if names.key(stint.name) == names.key(name)}
        else:
            others = self.projector.named(name)
        if others := others - {own}:
            theirs = roster.Namer(self.projector.story())(min(others), self.at)
            alike = "" if theirs == name else f", which reads like {quoted(name)}"
            raise Refused(
                f"Someone on the table is already named {quoted(theirs)} (@{min(others)}){alike}",
                "Choose another name, or `rename` or `retire` them first.",
            )
