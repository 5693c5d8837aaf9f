"""What an import took on trust, and must say aloud."""

from collections.abc import Iterator

from ledger.errors import quoted
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.tables import Book
from ledger.spreadsheets.rows import cells
from ledger.text import listed

_SAID_OF_ANYONE = ("type", "source", "description", "notes", "count", "page")


def about(book: Book, game: Game, *, monsters: bool = False) -> Iterator[str]:
    if book.assumed:
        yield _encoding(book)
    if qualified := _qualified(book, game):
        yield (
            f"A sheet can't hold the whole of these defences: {listed(qualified, 5)}. When a blow"
            " gets past one, record it without its type."
        )
    ours = {
        quoted(heading): None
        for table in book.tables
        for heading in table.ignored
        if columns.bare_key(heading) in columns.our_words(game)
        and columns.key(heading) not in table.mapped
        and not (table.roster and columns.bare_key(heading) in _SAID_OF_ANYONE)
    }
    if ours and not monsters:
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


def _qualified(book: Book, game: Game) -> list[str]:
    fields = columns.fields_of(game)
    return [
        f"{row.cells.get('character', '')[:100]} ({column}: {text[:200]})"
        for table in book.tables
        for row in table.rows
        for column, text in row.cells.items()
        if column in fields and cells.is_qualified(fields[column], text)
    ]


def recurring(strangers: list[str], command: str) -> str:
    return (
        f"Taken for players' characters, and hit in several sessions: {listed(strangers, 20)}."
        " If any is a new foe each time, `undo` any import of this, and name all of the party, as"
        f" in: {command}"
    )


def untyped(places: list[str]) -> str:
    return (
        f"No type was set at {listed(places, 5)}, where the amount names several, or one in"
        " brackets. They are in the note, and count for nothing until you `amend` the type."
    )


def edited(places: list[str]) -> str:
    return (
        f"Not entered again, as the same hit is in already: {listed(places, 10)}. What was edited"
        " there is not recorded until you `amend` that hit."
    )


def still_counted(events: list[str]) -> str:
    return (
        f"The file no longer has the rows of {listed(events, 10)}, which still count. If a new row"
        " replaces one of them, `undo` the old event."
    )


def secrecy(ways: list[str]) -> str:
    return f"The marks npc and hidden count only when someone is added. Use {listed(ways)}."
