"""The parts that a `Game` is declared with, and those that its methods are handed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ledger import events as ev
from ledger.fields import Field
from ledger.games import fold
from ledger.games.house import Rules
from ledger.games.seen import Seen, Sum


class Kind(NamedTuple):
    """One kind of event in a game: one of its own, or a shared one that passes time."""

    event: type[ev.StoryEvent]
    rule: fold.Fold
    """From a state, the event, its number and the house rules, to the next state."""
    phrase: Callable[[str, Mapping[str, Any]], str] | None = None
    """What happened, from the name and the fields that the reader may see. `by` is a name."""
    working: Callable[[Seen, Any, Rules], Iterable[Sum]] | None = None
    """The arithmetic behind an effect. Topics that it leaves out get "before → after"."""
    effect: Callable[[Seen, str], str] | None = None
    """What came of it, given the plain list of changes."""
    brief: Callable[[Seen], str] | None = None
    """The same without its arithmetic, for lists."""
    skipped: str = ""
    """How to warn of someone whom its `--all` passes over, as "didn't rest"."""


class Rule(NamedTuple):
    """A line of `rules`."""

    book: str | None
    rule: str
    value: str
    mark: str


class Past(Protocol):
    """One character's story, up to the point that `why` is asked about."""

    def backward(
        self, kinds: Collection[str] | None = None, since: str = ...
    ) -> Iterator[Seen]: ...
    def event(self, number: int) -> Seen: ...
    def explains(self, seen: Seen) -> bool: ...


class Topic(NamedTuple):
    """A part of `why`."""

    title: str
    summary: Callable[[Any, Rules], tuple[str, Sequence[tuple[str, str]]]]
    """The value of a state, and the rules that give it, each with its mark. May raise Forbidden."""
    causes: Callable[[Past, Any], Iterable[Seen]] = lambda past, state: past.backward()
    """The events that may still matter to a state, latest first."""
    main: bool = True
    aliases: Sequence[str] = ()
    book: str | None = None


class Figure(NamedTuple):
    """A total that `stats` keeps for each character."""

    key: str
    column: str = ""
    private: bool = False
    """Players don't get it of a non-player character."""
    parts: Sequence[str] = ()
    """It is several counts, each kept under one of these keys."""
    book: str | None = None


class Filter(NamedTuple):
    """An option of `log`."""

    field: Field
    test: Callable[[Any], Callable[[Seen], bool]]
    """From the option's value to a test of each event."""


class LoggedAmount(NamedTuple):
    """What a log's amount says of a hit, besides its size."""

    sorts: tuple[str, ...] = ()
    """Its damage types, in the log's own words."""
    sizes: tuple[int, ...] = ()
    """One for each of those, if it says."""
    final: bool = False
    """It shows its working, so it has been halved or doubled already."""
