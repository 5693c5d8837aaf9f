"""Which tracks each game keeps, and so which commands and options belong to it."""

import msgspec

from ledger.errors import Refused, UsageError, quoted, suggest


class Game(msgspec.Struct, frozen=True):
    name: str
    title: str
    blacksad: bool
    """Keeps Resistance, health and Drive."""
    bastards: bool
    """Keeps wounds, Impact, Base TN, fatigue and blood loss."""

    def plays(self, book: str | None) -> bool:
        return book is None or bool(getattr(self, book))

    def require(self, book: str | None, what: str) -> None:
        if book and not self.plays(book):
            raise Refused(
                f"{what} belongs to {GAMES[book].title}, and this campaign plays {self.title}",
                "Leave it out. A campaign's game is fixed by `init`; `combined` plays both.",
            )

    @property
    def hit_number(self) -> str:
        """The field that the 3 in `hit NAME 3` fills."""
        return "damage" if self.blacksad else "level"

    def hit_fields(self, number: int | None, level: int | None) -> tuple[int | None, int | None]:
        """A hit's damage and level, from its number and its `--level`."""
        if self.blacksad or number is None:
            return number, level
        if level is not None:
            raise UsageError(
                f"In {self.title} a hit's number is its level", "Give the number or --level."
            )
        return None, number


GAMES = {
    game.name: game
    for game in (
        Game("combined", "Blacksad and Band of Bastards together", True, True),
        Game("blacksad", "Blacksad", True, False),
        Game("bastards", "Band of Bastards", False, True),
    )
}

KIND_BOOKS = {"drive": "blacksad", "set": "blacksad", "fatigue": "bastards"}

FIELD_BOOKS = {
    **dict.fromkeys(
        ("damage", "ignore_protection", "endurance", "max_resistance", "protection"), "blacksad"
    ),
    **dict.fromkeys(("drive", "health", "resistance", "successes"), "blacksad"),
    **dict.fromkeys(("level", "bleed", "wound", "amount", "dice", "tn"), "bastards"),
    **dict.fromkeys(("blood_lost", "base_tn"), "bastards"),
}


def game_named(name: str) -> Game:
    if name not in GAMES:
        raise Refused(f"There is no game {quoted(name)}", suggest(str(name), GAMES))
    return GAMES[name]
