"""One command's events on their way into the log, inside its transaction."""

from collections.abc import Sequence, Set
from datetime import date
from functools import cached_property
from typing import NamedTuple, TypedDict, cast

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.advice import Caution
from ledger.dice import Range
from ledger.errors import Refused, quoted
from ledger.fields import LAST, PERIOD, not_together
from ledger.games import fold, limits
from ledger.games.house import Rules
from ledger.games.refusals import Forbidden
from ledger.games.state import State
from ledger.history import names, points, positions, times
from ledger.history.chain import Record
from ledger.history.names import Who
from ledger.store.story import periods, roster
from ledger.store.story.name_resolver import NameResolver
from ledger.store.story.story import Story
from ledger.store.story.viewpoint import span_of
from ledger.store.writing.writer import Writer


class Options(TypedDict, total=False):
    dry_run: bool
    key: str | int | None
    author: str | None


class StoryOptions(Options, total=False):
    before: int | str | None
    after: int | str | None
    note: str | None
    played: str | date | None


class TakenUp(NamedTuple):
    """How things stood before another copy's log took the place of ours, in that log's numbers."""

    states: dict[int, State]
    rules: Rules
    stranded: set[int]
    lacked: list[int]


class Done(msgspec.Struct, gc=False):
    """What is kept of a finished operation, from which its answer is worked out."""

    numbers: range
    reach: tuple[str, str] | None = None
    """The stretch of the story that it can have changed, if that is known."""
    hash: str = ""
    """Its first event's, by which to tell that the log still has it."""
    merged: bool = False
    taken_up: TakenUp | None = None
    warnings: Sequence[str | Caution] = ()
    ranges: Sequence[Range] = ()
    """Of each formula that the ledger rolled."""
    blind: bool = False
    """A preview of it would show dice that are yet to be rolled, or give a secret away."""
    everyone: str = ""
    """The option `all` or `party`, if it was given one."""
    by_player: bool = False
    dry_run: bool = False
    repeated: bool = False

    @property
    def events(self) -> list[int]:
        """Those that are new here, and stay."""
        return [] if self.dry_run else [*(self.taken_up.lacked if self.taken_up else self.numbers)]


class Operation:
    checks_names = True
    merged = False
    """It took in another copy's events."""
    taken_up: TakenUp | None = None
    ranges: Sequence[Range] = ()
    blind = False

    def __init__(
        self, writer: Writer, author: str, options: StoryOptions, request: str | None = None
    ) -> None:
        self.writer, self.projector, self.log = writer, writer.projector, writer.log
        self.game = writer.log.game
        self.first = writer.projector.known + 1
        self.first_hash = ""
        self.warnings: list[str | Caution] = []
        """What only the command itself knows of, such as whom a pattern passed over."""
        self.author, self._request, self.played = author, request, writer.began
        self.dry_run = options.get("dry_run", False)
        self._key, self._note = cast(str | None, options.get("key")), options.get("note")
        self.before: int | None = None
        self.after: int | None = None
        before, after = options.get("before"), options.get("after")
        self.inserted = before is not None or after is not None
        self.at = self._place(before, after) if self.inserted else positions.LAST
        if (played := options.get("played")) is not None:
            self.played = times.parse(played, date.today())
        self._undated = played is None and not self.inserted

    def _place(self, before: int | str | None, after: int | str | None) -> str:
        if before is not None and after is not None:
            raise not_together("--before", "--after")
        if span := self.period(beside := after if before is None else before):
            if before is None and (edge := periods.overrun(self.story(), span)):
                raise periods.never_ended(span, f"Give an event, as in `--before {edge.number}`.")
            last = next(self.story().rows(positions.START, span.stop, backward=True))
            beside = last.number if before is None else span.start.number
        neighbour = self.event(beside)
        if neighbour.kind in ev.PLACELESS:
            sort = "correction" if neighbour.kind in ev.CORRECTIONS else neighbour.kind
            raise Refused(
                f"Event {neighbour.number} is a {sort}, which has no place in the story",
                "Choose a story event from `log`.",
            )
        if before is None:
            self.after = neighbour.number
        elif neighbour.number == 1:
            raise Refused("Nothing goes before event 1", "Use --after 1.")
        else:
            self.before = neighbour.number
        step = self.story().step(neighbour.number)
        self.played = step.played
        return positions.just_before(step.position) if self.before else step.position

    @property
    def player(self) -> str | None:
        """The name of the player who gives the command, if one does."""
        return None

    def story(self) -> Story:
        return self.projector.story()

    def period(self, given: object) -> periods.Span | None:
        """The session, combat or round that it names, if it is written as one."""
        if isinstance(given, str) and PERIOD.fullmatch(given):
            return span_of(self.story(), cast(points.AtPeriod, points.parse(given, date.today())))
        return None

    def event(self, number: object) -> Record:
        """The event that a number, or `last`, means."""
        story = self.story()
        return story.log.record(next(story.in_force()) if number == LAST else number)  # type: ignore[arg-type]

    @property
    def numbers(self) -> range:
        return range(self.first, self.projector.known + 1)

    def done(self) -> Done:
        return Done(
            self.numbers,
            self.projector.reach,
            self.first_hash,
            self.merged,
            self.taken_up,
            self.warnings,
            self.ranges,
            self.blind,
            by_player=self.player is not None,
        )

    def table(self) -> dict[int, State]:
        """Those on the table where the events go."""
        if self.inserted:
            return roster.states(self.story(), self.at)
        return self.projector.table.states

    def table_so_far(self) -> dict[int, State]:
        """The same, after what this command has recorded, though it be a late entry."""
        if self.inserted and self.numbers:
            return roster.states(story := self.story(), story.position(self.numbers[-1]))
        return self.table()

    def state(self, id: int) -> State | None:
        return self.story().state(id, self.at) if self.inserted else self.projector.state(id)

    def rules(self) -> Rules:
        return self.story().rules(self.at) if self.inserted else self.projector.table.rules

    def name_of(self, id: int) -> str:
        return roster.Namer(self.story())(id, self.at)

    @cached_property
    def resolver(self) -> NameResolver:
        table = None if self.inserted else {id: s.name for id, s in self.table().items()}
        return NameResolver(self.story(), self.at, table=table)

    def resolver_at(self, at: str) -> NameResolver:
        return NameResolver(self.story(), at)

    def refusal(self, cause: str, id: int) -> Refused:
        refused = self.game.refusal(cause, self.name_of(id))
        refused.about = id
        return refused

    def check_seat(self, id: int) -> None:
        """Refuses a player who doesn't play them."""

    def check_turn(self) -> None:
        """Refuses a player whose turn it isn't."""

    def sees(self, id: int) -> bool:
        """Whether whoever gives the command knows that this character is there."""
        return True

    def obstacle(self, event: ev.CharacterEvent, state: State | None) -> str | None:
        """The cause for which the rules would refuse an event on that state, if any."""
        try:
            fold.apply(state, event, self.first, self.rules())
        except Forbidden as forbidden:
            return forbidden.cause
        return None

    def objection(self, event: ev.CharacterEvent) -> Refused | None:
        """The refusal that recording it would meet, if any."""
        cause = self.obstacle(event, self.state(id := ev.subject(0, event)))
        return self.refusal(cause, id) if cause else None

    def one(self, who: Who) -> int:
        return (not self.inserted and self.projector.seated(who)) or self.resolver.one(who)

    def record(
        self, event: ev.Event, *, played: str | None = None, source: str | None = None
    ) -> None:
        """Appends or inserts one event. If it is refused, nothing has changed."""
        if self._note is not None and isinstance(event, ev.StoryEvent):
            event = replace(event, note=self._note)
        limits.check(event, self.log.opening_rules)
        if isinstance(event, ev.Add | ev.Rename | ev.Return) and self.checks_names:
            self.check_name(event)
        if self._undated and source is None:
            self._undated = False
            if self.projector.backdated:
                self._date(event, *self.projector.backdated)
        record = self.stamped(event, played, source)
        try:
            self.writer.append(record, event)
        except Forbidden as forbidden:
            raise self.refusal(forbidden.cause, ev.subject(record.number, event)) from None
        self.first_hash = self.first_hash or record.hash
        if self.after:
            self.after = record.number

    def record_consequence(self, event: ev.Event) -> None:
        """Records what the rules make follow from the command, whoever gave it. It doesn't get the
        command's note, which may be about something secret."""
        note, self._note = self._note, None
        Operation.record(self, event)
        self._note = note

    def record_apart(self, event: ev.Event, options: StoryOptions) -> None:
        """Records an event as a command of its own, ahead of this one's first."""
        Operation(self.writer, self.author, options).record(event)
        self.first = self.projector.known + 1

    def on(self, writer: Writer) -> "Operation":
        """The same command, on another copy of the log."""
        return Operation(writer, self.author, {"key": self._key}, self._request)

    def stamped(
        self, event: ev.Event, played: str | None = None, source: str | None = None
    ) -> Record:
        """The next record, without its hash."""
        number = self.projector.known + 1
        keyed = self._key if number == self.first else None
        placed = self.inserted and isinstance(event, ev.StoryEvent)
        return Record(
            number,
            self.first,
            event.kind,
            event.stored_version,
            ev.encode(event),
            self.author,
            self.writer.began,
            played or self.played,
            self.before if placed else None,
            self.after if placed else None,
            keyed,
            keyed and self._request,
            source,
        )

    def _date(self, event: ev.Event, typed: str, played: str) -> None:
        if isinstance(event, ev.StoryEvent) and not isinstance(event, ev.SessionStart):
            if typed == times.day(self.writer.began):
                self.played = played

    def check_name(self, event: ev.Add | ev.Rename | ev.Return) -> None:
        own = 0 if isinstance(event, ev.Add) else event.character
        name = self.name_of(own) if isinstance(event, ev.Return) else event.name
        if self.inserted:
            here = roster.present(self.story(), self.at)
            others: Set[int] = {
                stint.id for stint in here if names.key(stint.name) == names.key(name)
            }
        else:
            others = self.projector.named(name)
        if others := others - {own}:
            theirs = self.name_of(min(others))
            alike = "" if theirs == name else f", which reads like {quoted(name)}"
            raise Refused(
                f"Someone on the table is already named {quoted(theirs)} (@{min(others)}){alike}",
                "Choose another name, or `rename` or `retire` them first.",
            )
