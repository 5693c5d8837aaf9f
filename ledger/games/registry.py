"""Finding games by the entry point `ledger.games`, and loading only the one that is wanted."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, distribution, entry_points

from ledger.errors import MissingGame, Refused, StoreError, quoted, suggest
from ledger.games.game import Game
from ledger.games.mistakes import mistakes
from ledger.text import chosen, typed

DEFAULT = "combined"
_GROUP = "ledger.games"


@cache
def _own() -> dict[str, EntryPoint]:
    """Apart from the rest, since reading every package's entry points slows each command."""
    points = distribution("campaign-ledger").entry_points.select(group=_GROUP)
    # A name that starts with a digit goes last, as the prompt's menu picks games by number.
    return {p.name: p for p in sorted(points, key=lambda p: (p.name != DEFAULT, p.name < "a"))}


def _every() -> dict[str, EntryPoint]:
    return {**_own(), **{point.name: point for point in entry_points(group=_GROUP)}, **_own()}


def names() -> list[str]:
    return list(_every())


@cache
def load(name: str, package: str | None = None) -> Game:
    """`package` is what the campaign says that its game came in."""
    wanted = f"pip install {typed(package, 'PACKAGE')}" if package else "upgrade campaign-ledger"
    hint = f"To get it: {wanted}."
    if (point := _own().get(name) or _every().get(name)) is None:
        problem = "is not installed"
    else:
        try:
            game: Game = point.load()
            # The tests check the ledger's own games, which saves each command the time.
            if name in _own() or not (mistake := next(mistakes(game, name), None)):
                return game
            problem, hint = f"is declared wrongly: {mistake}", "Its author has to mend that."
        except Exception as error:
            problem = f"can't be loaded: {error}"
    raise MissingGame(
        f"The game {quoted(name)} {problem}",
        f"{hint} `export` and `backup` work without it.",
        game=name,
    )


def installed() -> Iterator[Game]:
    """Loads them all, and passes over any that is broken."""
    for name in names():
        with suppress(StoreError):
            yield load(name)


def named(word: str) -> Game:
    if (name := chosen(word, every := names())) not in every:
        raise Refused(f"There is no game {quoted(word)}", suggest(name, every))
    return load(name)


def package_of(name: str) -> str | None:
    """None for a game that comes with the ledger."""
    source = None if name in _own() else _every()[name].dist
    return source.name if source else None
