"""A file's first rows as they were read, so that a misread column shows before it is recorded."""

from collections.abc import Iterator
from itertools import islice

from ledger.fields import declared
from ledger.games.game import Game
from ledger.spreadsheets.rows.actions import Entry, RowAction
from ledger.text import capital

SHOWN = 5


def first_rows(game: Game, entries: list[Entry]) -> list[str]:
    actions = (action for entry in entries for action in entry.actions)
    return [_in_words(game, action) for action in islice(actions, SHOWN)]


def _in_words(game: Game, action: RowAction) -> str:
    """Such as "Hit Tam: by Wren, amount 4, type fire"."""
    about = " ".join(filter(None, (capital(action.kind), action.who)))
    return ": ".join(filter(None, (about, ", ".join(_details(game, action)))))


def _details(game: Game, action: RowAction) -> Iterator[str]:
    if action.by:
        yield f"by {action.by}"
    fields = declared(game.events[action.kind])
    for name, value in action.fields.items():
        if name in fields and name != "sheet_counters" and (text := fields[name].typed(value)):
            label = fields[name].label or name.replace("_", " ")
            yield label if value is True else f"{label} {text[:100]}"
    if action.current is not None:
        yield f"{action.current} left"
