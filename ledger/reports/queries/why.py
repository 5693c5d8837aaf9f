"""The events that make up a character's present numbers, and no others."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

import msgspec

from ledger.errors import UsageError, quoted, suggest
from ledger.games.house import HOUSE, PUBLISHED, Rules
from ledger.games.parts import Past, Topic
from ledger.games.refusals import Forbidden
from ledger.games.seen import Seen
from ledger.games.state import State, Vitals
from ledger.history.names import Who
from ledger.history.positions import START
from ledger.reading.reader import Reader, View
from ledger.reports.describe.lines import line
from ledger.reports.describe.working import Working, working

_MOST_EVENTS = 12


class Cause(msgspec.Struct):
    number: int
    what: str
    working: list[Working]


class Explanation(msgspec.Struct):
    field: str
    title: str
    value: str
    rules: list[Working]
    """The rules that turn the events into the value."""
    events: list[Cause]
    earlier: bool = False
    """Whether earlier events that also count were left out for room."""


class Why(msgspec.Struct):
    view: View
    character: Vitals
    reasons: list[Explanation]


class _Past:
    def __init__(self, reader: Reader, id: int, topic: str) -> None:
        self._reader, self._id, self._topic = reader, id, topic

    def backward(self, kinds: Collection[str] | None = None, since: str = START) -> Iterator[Seen]:
        reader = self._reader
        theirs = reader.events(since, reader.at, characters=[self._id], kinds=kinds, backward=True)
        return (seen for seen in theirs if seen.effects)

    def event(self, number: int) -> Seen:
        seen = self._reader.event(number)
        assert seen
        return seen

    def sums(self, seen: Seen) -> list[Working]:
        every = working(seen, self._reader.rules(seen.position), named=False)
        return [part for part in every if part.field == self._topic]

    def explains(self, seen: Seen) -> bool:
        return bool(self.sums(seen))


def _initiative(state: State, rules: Rules) -> tuple[str, list[tuple[str, str]]]:
    order = [("highest goes first", PUBLISHED), ("on a tie, whoever joined first", HOUSE)]
    return ("none", []) if state.initiative is None else (str(state.initiative), order)


def _behind_conditions(past: Past, state: State) -> Iterator[Seen]:
    return (
        past.event(number) for number in sorted((c.event for c in state.conditions), reverse=True)
    )


def _behind_counters(past: Past, state: State) -> Iterator[Seen]:
    """Back to where all of them were last full."""
    for seen in filter(past.explains, past.backward()):
        yield seen
        if all(counter.left == counter.max for counter in seen.moves[0][1].counters or ()):
            return


SHARED_TOPICS = {
    "initiative": Topic(
        "Initiative",
        _initiative,
        lambda past, _: islice(filter(past.explains, past.backward()), 1),
        main=False,
    ),
    "conditions": Topic(
        "Conditions",
        lambda state, _: (", ".join(str(one.shown()) for one in state.conditions) or "none", []),
        _behind_conditions,
        main=False,
        aliases=("condition",),
    ),
    "counters": Topic(
        "Counters",
        lambda state, _: (", ".join(map(str, state.held_counters)) or "none", []),
        _behind_counters,
        main=False,
        aliases=("counter",),
    ),
}


def _topic(topics: Mapping[str, Topic], word: str) -> str | None:
    word = word.lower().replace("-", "_")
    return next((key for key, t in topics.items() if word in (key, *t.aliases)), None)


def why(reader: Reader, words: Sequence[Who], *, all: bool = False) -> Why:
    """`words` are a name, and perhaps a topic."""
    game, last = reader.game, str(words[-1])
    topics = {**game.topics, **SHARED_TOPICS, **game.topics}
    asked = _topic(topics, last) if len(words) > 1 else None
    if not asked and len(words) > 1 and not last.isdecimal():
        whole, first = " ".join(map(str, words))[:200], str(words[0])[:200]
        if not reader.resolver.matches(whole) and reader.resolver.on_table(first):
            raise UsageError(f"There is no field {quoted(last)}", suggest(last, topics))
    id = reader.one(words[:-1] if asked else words)
    state, rules = reader.state_of(id), reader.rules()
    report = Why(reader.view, reader.character(id), [])
    if asked:
        game.require(topics[asked].book, topics[asked].title)
    if not reader.knows_numbers(id):
        return report
    most = None if all else _MOST_EVENTS
    for key, topic in topics.items():
        if key == asked or (not asked and topic.main and game.plays(topic.book)):
            try:
                value, sums = topic.summary(state, rules)
            except Forbidden as forbidden:
                raise game.refusal(forbidden.cause, state.name) from None
            past = _Past(reader, id, key)
            explained = ((seen, past.sums(seen)) for seen in topic.causes(past, state))
            every = (
                Cause(seen.number, line(reader, seen).what, own) for seen, own in explained if own
            )
            causes = list(islice(every, most and most + 1))
            cited, shown = [Working(id, key, *pair) for pair in sums], causes[:most][::-1]
            report.reasons.append(
                Explanation(key, topic.title, value, cited, shown, len(shown) < len(causes))
            )
    return report
