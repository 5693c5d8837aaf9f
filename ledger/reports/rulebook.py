"""The rules in force at one point, each with its mark."""

import msgspec

from ledger.reports.lens import Lens, View
from ledger.rules import book, house


class Listed(msgspec.Struct):
    key: str | None
    """What `rules set` calls it, if it can be changed."""
    rule: str
    value: str
    mark: str
    default: str | None = None
    values: str | None = None


class Rulebook(msgspec.Struct):
    view: View
    game: str
    house_rules: dict[str, str]
    rules: list[Listed]


def rulebook(lens: Lens) -> Rulebook:
    rules = lens.story.rules(lens.at)
    keys = {key: rules.value(key) for key, o in house.OPTIONS.items() if lens.game.plays(o.book)}
    listed = [Listed(None, rule.rule, rule.value, rule.mark) for rule in book.in_play(rules)]
    for key, value in keys.items():
        option = house.OPTIONS[key]
        mark = book.option_mark(key, value)
        listed.append(Listed(key, option.meaning, value, mark, option.default, option.values))
    return Rulebook(lens.view, lens.game.name, keys, listed)
