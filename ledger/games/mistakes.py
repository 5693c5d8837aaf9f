"""What can be wrong with a game's declarations, found when it loads and not in mid-play."""

import re
from collections import Counter
from collections.abc import Iterator

from ledger import events as ev
from ledger.fields import Amount, Number, declared
from ledger.games import state
from ledger.games.game import Game
from ledger.games.house import Rules
from ledger.games.tracks import Track

# These lists never grow. A game's own kind takes the place of any that a later release shares, or
# campaigns of that game would stop opening.
_TAKEN = frozenset(
    """init die retire return rename reveal initiative turn condition combat-start combat-end round
    session-start session-end note rule seat dispute settle undo redo amend move unite merge next
    tempo page session combat rules seats status why audit recap check diff show disputes since log
    stats timeline sessions combats campaigns sql receipt verify demo play table invite serve export
    import backup restore rebuild help withdrawn""".split()  # noqa: SIM905
)
_OPTIONS_TAKEN = frozenset(
    "who before after played key dry-run all db campaign author json help unset".split()  # noqa: SIM905
)
_TRACKS_TAKEN = (
    "initiative",
    "conditions",
    "name",
    "conscious",
    "dead",
    "retired",
    "npc",
    "hidden",
)


def mistakes(game: object, name: str) -> Iterator[str]:
    """`name` is its entry point's. Each check counts on those before it."""
    if not isinstance(game, Game):
        yield "its entry point must name an instance of Game"
        return
    yield from (
        f"it has no `{a}`"
        for a in ("name", "title", "State", "kinds", "tracks")
        if not hasattr(game, a)
    )
    if game.name != name:
        yield f"its name is {game.name!r}, and its entry point's is {name!r}"
    for base in (state.State, state.Reading, ev.Condition):
        own = getattr(game, base.__name__)
        if not issubclass(own, base):
            yield f"its {base.__name__} must be a subclass of games.{base.__name__}"
    for kind in game.kinds:
        yield from _of_kind(kind.event)
    if not any(issubclass(kind.event, ev.Add) for kind in game.kinds):
        yield "it needs a Kind for a subclass of games.Add"
    named = [*(kind.event.kind for kind in game.kinds), *(f"track {t.key}" for t in game.tracks)]
    yield from (
        f"it declares `{twice}` twice" for twice, count in Counter(named).items() if count > 1
    )
    rules = Rules.opening(game, {})
    for track in game.tracks:
        yield from (f"the track `{track.key}` {what}" for what in _of_track(game, track, rules))


def _of_kind(cls: type[ev.Event]) -> Iterator[str]:
    if not issubclass(cls, ev.Add | ev.CharacterEvent | ev.ClockEvent):
        yield f"{cls.__name__} must be a subclass of Add, CharacterEvent or ClockEvent"
    kind, fields = getattr(cls, "kind", ""), {**declared(cls), **cls.extras}
    if not re.fullmatch(r"[a-z][\w-]*", kind):
        yield f"{cls.__name__} needs a `kind`, in lower-case letters, digits and hyphens"
    is_shared = cls is ev.KINDS.get(kind) and issubclass(cls, ev.ClockEvent)
    if (kind in _TAKEN and not is_shared) or (kind == ev.Add.kind) != issubclass(cls, ev.Add):
        yield f"the kind `{kind}` has the name of one of the ledger's own. Give it another"
    marks = (getattr(cls, mark, "") for mark in ("player", "everyone_needs"))
    for name in filter(None, (*marks, *cls.one_of, *(n for pair in cls.exclusive for n in pair))):
        if name not in fields:
            yield f"the kind `{kind}` has no field `{name}`, which one of its marks names"
    for name, field in fields.items():
        if field.bare and not isinstance(field, Number):
            yield f"the field `{name}` of `{kind}` is `bare`, which only a Number can be"
        if isinstance(field, Amount) and "thrown" not in fields:
            yield f"the field `{name}` of `{kind}` is an Amount, which needs `thrown: Rolled` too"
        if not field.fixed and field.option(name).lstrip("-") in _OPTIONS_TAKEN:
            yield f"the field `{name}` of `{kind}` has the name of one of the ledger's own options"


def _of_track(game: Game, track: Track, rules: Rules) -> Iterator[str]:
    stored = hasattr(game.State, track.key) or hasattr(game.Reading, track.key)
    if not stored and type(game).values is Game.values:
        yield "is a field of neither State nor Reading"
    if track.key in _TRACKS_TAKEN:
        yield "is one that the ledger keeps itself"
    if track.switch is not None and not (
        isinstance(track.switch, tuple) and len(track.switch) == 2
    ):
        yield 'needs two words for `switch`, as in switch=("calm", "enraged")'
    if isinstance(track.levels, str | bool) or len(track.levels) == 1:
        yield "needs two or more words for `levels`"
    for bound in (track.top, track.scale):
        if isinstance(bound, str) and bound not in (*game.by_key, *game.limits(rules)):
            yield f"is measured against `{bound}`, which is neither a track nor one of `limits`"
