"""What an import took on trust, and must say aloud."""

from collections.abc import Iterator

from ledger.errors import quoted
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.tables import Book
from ledger.text import listed


def about(book: Book, game: Game) -> Iterator[str]:
    if book.assumed:
        yield _encoding(book)
    ours = {
        quoted(heading): None
        for table in book.tables
        for heading in table.ignored
        if columns.bare_key(heading) in columns.our_words(game)
        and columns.key(heading) not in table.mapped
    }
    if ours:
        yield (
            f"Not read, though named like a field of the ledger's: {listed([*ours], 50)}. What such"
            " a column says is NOT recorded, so its rows may mean something else now. Say what it"
            ' is with --map, or accept that with --map "HEADING=ignore".'
        )


def _encoding(book: Book) -> str:
    rows = [row.cells for table in book.tables for row in table.rows]
    named = [cells.get(column, "") for cells in rows for column in ("character", "by", "amount")]
    texts = [t for t in named if not t.isascii()]
    texts = texts or [t for cells in rows for t in cells.values() if not t.isascii()]
    gives = f", which gives {listed([*map(quoted, dict.fromkeys(texts))], 5)}" if texts else ""
    return (
        f"The file is not UTF-8, so {book.assumed} was assumed{gives}. If that is wrong, `undo` any"
        " import of it, and name its encoding, as in --encoding windows-1250."
    )


def reused(extras: list[str]) -> str:
    return (
        f"Back in a later session, in the state that the earlier one left: {listed(extras)}."
        " If they are new characters, `undo` this and import with --fresh-extras."
    )


def untyped(places: list[str]) -> str:
    return (
        f"No type was set at {listed(places, 5)}, where the amount names several, or one in"
        " brackets. They are in the note, and count for nothing until you `amend` the type."
    )


def secrecy(ways: list[str]) -> str:
    return f"The marks npc and hidden count only when someone is added. Use {listed(ways)}."
