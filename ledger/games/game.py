"""What a game gives the ledger. Only its name, state, kinds and tracks have no default."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, cast, get_args

import msgspec

from ledger import events as ev
from ledger.advice import Caution
from ledger.errors import Refused
from ledger.fields import declared
from ledger.games import fold, house, refusals, timers, tracks
from ledger.games import state as core
from ledger.games.house import Option, Rules
from ledger.games.parts import Figure, Filter, Kind, LoggedAmount, Rule, Topic
from ledger.games.seen import Clock, Seen, Sum
from ledger.games.sql import Sql
from ledger.games.state import AnyEffect, Effect, RollResult, widened
from ledger.games.tracks import Track


class Game:
    """Subclass it, and let an entry point in `ledger.games` name an instance.

    A game must have `name`, `title`, `State`, `kinds` and `tracks`. The other attributes, and the
    methods down to `views`, have defaults that it may replace. The rest are the ledger's own.
    """

    name: str
    """As `init --game` takes it, and as its entry point is named."""
    title: str
    """As people write it."""
    State: type[core.State]
    """What its rules remember of a character."""
    kinds: Sequence[Kind]
    """Its events with their rules: an `Add`, and any others."""
    tracks: Sequence[Track]
    """Each is a field of `State` or of `Reading`, unless `values` says otherwise."""
    Reading: type[core.Reading] = core.Reading
    """What `read` works out from a state."""
    Condition: type[ev.Condition] = ev.Condition
    """A subclass adds options that change the sheet for a while, which `State.lent` gives."""
    Detail: Any = None
    """The type of what `effect` keeps beside the states."""
    books: Collection[str] = ()
    """The rulebooks in play, where one package has several games."""
    options: Mapping[str, Option] = {}
    """The house rules, by their keys."""
    refusals: Mapping[str, tuple[str, str]] = {}
    """For each cause that its rules give Forbidden: a message about {name}, and a hint."""
    peril_track = ""
    """The track that `peril` goes by, if it says more than whether someone is conscious."""
    spells: Mapping[str, Callable[[Any], object]] = {}
    """States, with a test of a character for each, whose longest stretch `stats NAME` gives."""
    flags: Mapping[str, str] = {}
    """The words for what `flagged` gives."""
    filters: Mapping[str, Filter] = {}
    """Further options of `log`."""
    figures: Sequence[Figure] = (
        *(Figure("hits_dealt"), Figure("hits_taken")),
        *(Figure("damage_dealt", "Dealt"), Figure("damage_taken", "Taken")),
        *(Figure("biggest_hit", "Best"), Figure("knockouts", "Out")),
    )
    """The ledger counts these six. `count` gives any others."""
    figures_note = ""
    """What `stats` says beneath its table."""
    exported_keys: Sequence[str] = ()
    """Those of `line_keys` that get a column in CSV."""
    breakdowns: Mapping[str, Callable[[Seen], Iterable[str]]] = {}
    """Further keys of `stats`: how often each word comes up."""
    first_aid = ""
    """The kind to offer for someone who `needs_aid`."""
    once_a_turn: Collection[str] = ()
    """Kinds that the audit flags as second-KIND, if someone has two in one turn of a fight."""
    defences = "defences"
    """What makes a hit's damage smaller, which players don't know of a foe."""
    concentrating = ""
    """The condition of someone who holds others' conditions up. With one, its `Condition` needs a
    field `held_by`, and it replaces `concentration` and `can_concentrate`."""
    milestones: Mapping[str, str] = {}
    """Kinds that a recap and a timeline point out, with a title for each."""
    rolls_initiative = False
    """It has `initiative_dice`, and so `initiative --roll`."""

    # The rules

    def read(self, state: Any, rules: Rules) -> core.Reading:
        """What follows from a state under the house rules, such as whether they are conscious."""
        return self.Reading(not state.dead)

    def effect(self, event: Any, effect: AnyEffect) -> AnyEffect:
        """What to store of an effect. It may add a detail, and leave a long list out of a state."""
        return effect

    def whole(self, effects: Iterator[AnyEffect]) -> core.State:
        """The latest state in full, from a character's stored effects, latest first."""
        state: core.State = next(effects).after
        return state

    def care(self, id: int, time: ev.Pass) -> Iterator[ev.CharacterEvent]:
        """What `pass --heal` and `--rest` give a character: by default a `heal`, then a `rest`."""
        heal, rest = (cast(Any, self.events.get(kind)) for kind in ("heal", "rest"))
        if time.heal and heal:
            amount = "steps" if "steps" in declared(heal) else self.number_field(heal)
            if amount and ev.required(heal) <= {"character", amount}:
                yield heal(id, **{amount: time.heal})
        if time.rest and rest and ev.required(rest) == {"character"}:
            yield rest(id)

    def died(self, state: Any) -> core.State:
        """Whatever else `die` changes in a state that is now dead."""
        dead: core.State = state
        return dead

    def minutes_taken(self, event: Any) -> int:
        """How much of its character's timed conditions an event uses up, as a rest may."""
        return 0

    def roll(self, event: Any, effect: AnyEffect) -> RollResult | None:
        """The result, if the event is a roll."""
        return None

    def initiative_dice(self, who: Any) -> str:
        """Such as "1d20+2", from a character's state or their sheet."""
        return ""

    def due(self, who: Any) -> str | None:
        """A kind that someone must record on their turn, from their state or sheet. Phones ask for
        it, and the audit flags a turn without it as KIND-skipped, which needs words in `flags`."""
        return None

    def concentration(self, who: Any) -> list[Any]:
        """Which of the conditions of a state or a sheet are concentration, oldest first."""
        return []

    def can_concentrate(self, state: Any) -> bool:
        return False

    def question(self, seen: Seen) -> Caution | None:
        """What the table should ask of someone who concentrates, after an event of theirs. The
        answer is "kept" or "lost", and the advice records "lost"."""
        return None

    def adopt(self, event: Any, effect: AnyEffect | None) -> ev.StoryEvent:
        """For `init --from`: an event of another game of this package, as this one would have it.
        What is not in play is left out afterwards."""
        adopted: ev.StoryEvent = event
        return adopted

    def rulebook(self, rules: Rules) -> Iterable[Rule]:
        """The rules that no house rule names."""
        return ()

    # How a character reads

    @cached_property
    def Vitals(self) -> type[core.Vitals]:
        return widened(core.Vitals, *(track.key for track in self.tracks))

    @cached_property
    def Character(self) -> type[core.Vitals]:
        """The same, with anything that is too long to give for every event."""
        return self.Vitals

    def values(self, state: Any, read: Any) -> dict[str, Any]:
        """Each track's value."""
        keys = (track.key for track in self.tracks if self.plays(track.book))
        return {key: getattr(read if hasattr(read, key) else state, key) for key in keys}

    def limits(self, rules: Rules) -> dict[str, Any]:
        """Keys of `status` that are the same for everyone."""
        return {}

    def peril(self, who: Any) -> str | None:
        """A word for someone who is alive, but about to die."""
        return None

    def nearness_to_death(self, who: Any) -> tuple[int, str]:
        """For the closest call: a rank, and any words that the main tracks leave out. Between equal
        ranks, the main tracks decide."""
        return (3 if who.dead else 2 if self.peril(who) else 0 if who.conscious else 1), ""

    def needs_aid(self, who: Any) -> str | None:
        """A word for someone whom time would make worse, so that `pass` has to wait."""
        return self.peril(who)

    def sheet(self, who: Any, limits: Any) -> Iterable[tuple[str, Track | None, str]]:
        """The rows of `status NAME`: a label, a track to draw, and the text after that."""
        texts = ((track, track.shown(who, limits)) for track in self.tracks)
        return [
            (t.label, t, "") if t.column else (t.label, None, text) for t, text in texts if text
        ]

    def details(self, who: Any) -> Iterable[str]:
        """What a recap lists beneath a character's standing."""
        return [f"{text} (#{event})" for event, text in self.lasting(who)]

    def unhurt(self, state: Any, start: Any) -> bool:
        """`start` is the state in which they joined."""
        main = (track.key for track in self.tracks if track.main)
        return all(getattr(state, key, None) == getattr(start, key, None) for key in main)

    def made_whole(self, id: int, state: Any, reason: str) -> Sequence[ev.StoryEvent]:
        """The rulings that leave someone alive and unhurt; none if they are."""
        raise Refused(f"{self.title} has no ruling that heals", "Add rows that heal or rest.")

    def logged_hit(self, state: Any, fields: dict[str, Any], blow: LoggedAmount) -> dict[str, Any]:
        """An imported hit's fields, with whatever else its amount said that the game can hold."""
        return fields

    def alarms(self, table: Sequence[Any]) -> Iterable[str]:
        """What the prompt's bar should keep in sight of the living, besides who is in peril."""
        return ()

    # How an event reads

    def line_keys(self, seen: Seen) -> dict[str, Any]:
        """Further keys of an event's line: always the same ones."""
        return {}

    def working(self, seen: Seen, effect: AnyEffect, rules: Rules) -> Iterable[Sum] | None:
        """The arithmetic for whatever its kind's own leaves out. None gives "before → after"."""
        return None

    def reminders(self, seen: Seen, table: Callable[[], Sequence[Any]]) -> Iterable[str | Caution]:
        """What not to overlook after an event, a `turn` included. `table` gives the living."""
        return ()

    def flagged(self, seen: Seen, clock: Clock) -> Iterable[str]:
        """What an audit should point out in an event that counts."""
        return ()

    def harm(self, seen: Seen) -> tuple[int, int]:
        """A `hit`'s damage, and its size for the biggest hit."""
        amount = seen.fields.get(self.number_field(self.events[seen.kind]) or "", 0)
        return amount, amount

    def harm_by_type(self, seen: Seen) -> Iterable[tuple[str | None, int]]:
        """The same damage, under each `type` that it has."""
        return [(seen.fields.get("type"), self.harm(seen)[0])]

    def lasting(self, who: Any) -> Iterable[tuple[int, str]]:
        """Their wounds and the like, each with the event that gave it."""
        return ()

    def count(self, seen: Seen) -> Iterable[tuple[int, str, int]]:
        """Whose figure, which, and what to add to it."""
        return ()

    @cached_property
    def topics(self) -> Mapping[str, Topic]:
        """The parts of `why`. By default there is one for each track."""

        def topic(track: Track) -> Topic:
            def summary(state: core.State, rules: Rules) -> tuple[str, list[tuple[str, str]]]:
                return track.text(self.character(0, state, rules)) or "none", []

            return Topic(track.label, summary, main=track.main, book=track.book)

        return {track.key: topic(track) for track in self.tracks}

    @cached_property
    def exported(self) -> Sequence[str]:
        """The fields that get a column when the story is written as CSV."""
        every = (pair for kind in self.kinds for pair in declared(kind.event).items())
        return [*{n: f for n, f in every if f.columns is not None and not f.bare and n != "by"}]

    def views(self, sql: Sql) -> dict[str, str]:
        """The query for each of its SQL views."""
        return sql.plain_views()

    # What the ledger makes of the above

    def owns(self, kind: str) -> bool:
        """Whether a kind is the game's own, even if a later release shares one of that name."""
        return kind in self.by_kind and self.events[kind] is not ev.KINDS.get(kind)

    def plays(self, book: str | None) -> bool:
        return book is None or book in self.books

    def require(self, book: str | None, what: str) -> None:
        if not self.plays(book):
            raise Refused(
                f"{what} belongs to {book}, and this campaign plays {self.title}",
                "Leave it out. A campaign's game is fixed by `init`.",
            )

    def refusal(self, cause: str, name: str) -> Refused:
        message, hint = self.refusals.get(cause) or refusals.CAUSES[cause]
        return Refused(message.format(name=name), hint)

    def example(self, cls: type[ev.Event]) -> str:
        """A kind's example, without the options that are not in play."""
        start, *options = (cls.example or f"{cls.kind} John").split(" --")
        books = {field.option(name)[2:]: field.book for name, field in declared(cls).items()}
        return " --".join([start, *(o for o in options if self.plays(books.get(o.split()[0])))])

    def number_field(self, cls: type[ev.Event]) -> str | None:
        """The field that the 3 in `hit NAME 3` fills."""
        return next((n for n, f in declared(cls).items() if f.bare and self.plays(f.book)), None)

    def vitals(
        self, id: int, state: core.State, read: core.Reading, cls: Any = None
    ) -> core.Vitals:
        shared: dict[str, Any] = {
            "conscious": read.conscious,
            "dead": state.dead,
            "retired": state.retired,
            "npc": state.npc,
            "hidden": state.hidden,
            "initiative": state.initiative,
            "conditions": tuple(held.shown() for held in state.conditions)
            if state.conditions
            else (),
            "counters": tuple(map(_shown, state.held_counters)) if state.held_counters else (),
            "excused": state.excused,
        }
        # A game's own win, as it may have had a track of such a name before the ledger did.
        return (cls or self.Vitals)(id, state.name, **shared | self.values(state, read))

    def character(self, id: int, state: core.State, rules: Rules) -> core.Vitals:
        return self.vitals(id, state, self.read(state, rules), self.Character)

    @cached_property
    def by_kind(self) -> Mapping[str, Kind]:
        return {kind.event.kind: kind for kind in self.kinds}

    @cached_property
    def by_key(self) -> Mapping[str, Track]:
        return {track.key: track for track in (*tracks.SHARED, *self.tracks)}

    @cached_property
    def passing(self) -> Sequence[str]:
        return [track.key for track in self.tracks if track.passing]

    @cached_property
    def events(self) -> Mapping[str, type[ev.Event]]:
        shared = ev.KINDS | {ev.Condition.kind: self.Condition}
        return shared | {kind.event.kind: kind.event for kind in self.kinds}

    @cached_property
    def folds(self) -> Mapping[type[ev.Event], fold.Fold]:
        own: dict[Any, fold.Fold] = {kind.event: kind.rule for kind in self.kinds}
        return {**fold.SHARED, self.Condition: timers.condition, **own}

    @cached_property
    def house_rules(self) -> Mapping[str, Option]:
        return {**self.options, **house.SHARED, **self.options}

    @cached_property
    def decoders(self) -> ev.Decoders:
        return ev.decoders(self.events)

    @cached_property
    def layout(self) -> str:
        """The order of the fields in a stored effect, which holds their values and no names."""
        return _layout([self.State, self.Reading, self.Detail])

    @cached_property
    def decode_effect(self) -> Callable[[str], AnyEffect]:
        stored = Effect[self.State, self.Reading, self.Detail]  # type: ignore[name-defined]
        return msgspec.json.Decoder(stored).decode


def _shown(counter: core.HeldCounter) -> core.Counter:
    return core.Counter(counter.name, counter.left, counter.max)


def _layout(types: Iterable[Any]) -> str:
    def of(one: Any) -> str:
        if not (isinstance(one, type) and issubclass(one, msgspec.Struct)):
            return _layout(get_args(one))
        inner = ((field.name, of(field.type)) for field in msgspec.structs.fields(one))
        return f"({' '.join(name + parts for name, parts in inner)})"

    return "".join(map(of, types))
