"""House rules: how a game declares them, and the set in force at one point."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

from ledger.errors import Refused, quoted, suggest
from ledger.text import chosen

RULES_VERSION = 1
PUBLISHED, INFERRED, HOUSE = "published", "inferred", "house"
"""Where a rule comes from: the book, what follows from it, or a guess that fills a gap."""


class Option(NamedTuple):
    """A house rule. One that is added later must default to how campaigns played before it."""

    meaning: str
    default: str
    values: str
    parse: Callable[[str], object]
    """Raises ValueError."""
    book: str | None = None
    mark: str = HOUSE
    """That of its default."""
    fresh: str = ""
    """Its value in a new campaign, if not the default."""

    @classmethod
    def word(cls, meaning: str, *choices: str, **more: Any) -> "Option":
        """The first is the default."""

        def parse(text: str) -> str:
            return choices[choices.index(chosen(text, choices))]

        return cls(meaning, choices[0], " or ".join(choices), parse, **more)

    @classmethod
    def number(cls, meaning: str, default: int, low: int, high: int, **more: Any) -> "Option":
        def parse(text: str) -> int:
            if not (text.strip().isdecimal() and low <= int(text) <= high):
                raise ValueError(text)
            return int(text)

        return cls(meaning, str(default), f"{low} to {high}", parse, **more)


SHARED = {
    "keep-initiative": Option.word("Initiatives outlast their combat", "no", "yes"),
    "players-record": Option.word(
        "Players record for themselves, or also on others in their turn",
        "self",
        "turn",
        fresh="turn",
    ),
}
"""The house rules of every game."""


class Rules(SimpleNamespace):
    """The `game`, and each of its house rules with _ for -."""

    @classmethod
    def opening(cls, game: Any, stored: Mapping[str, str]) -> "Rules":
        """From a campaign's own table, so that a later release's defaults never change it."""
        rules = cls(game=game)
        for key, option in game.house_rules.items():
            rules = rules.changed(key, stored.get(key, option.default))
        return rules

    def option(self, key: str) -> Option:
        options: Mapping[str, Option] = self.game.house_rules
        if key not in options:
            raise Refused(f"There is no house rule {quoted(key)}", suggest(key, options))
        return options[key]

    def value(self, key: str) -> str:
        value = getattr(self, key.replace("-", "_"))
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

    def spelled(self, key: str, value: str) -> str:
        """A typed value in the one spelling that is stored."""
        return self.changed(key, value).value(key)

    def changed(self, key: str, value: str) -> "Rules":
        option = self.option(key)
        try:
            return Rules(**vars(self) | {key.replace("-", "_"): option.parse(value)})
        except ValueError:
            raise Refused(
                f"{key} can't be {quoted(value)}",
                f"It takes {option.values}, as in `rules set {key} {option.default}`.",
            ) from None
