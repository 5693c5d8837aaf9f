"""The rules in force at one point, each with its mark."""

import msgspec

from ledger.games.house import HOUSE
from ledger.reading.reader import Reader, View


class Stated(msgspec.Struct):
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
    rules: list[Stated]


def rulebook(reader: Reader) -> Rulebook:
    game, rules = reader.game, reader.rules()
    keys = {key: rules.value(key) for key, one in game.house_rules.items() if game.plays(one.book)}
    listed = [Stated(None, rule.rule, rule.value, rule.mark) for rule in game.rulebook(rules)]
    for key, value in keys.items():
        option = game.house_rules[key]
        mark = option.mark if value == option.default else HOUSE
        listed.append(Stated(key, option.meaning, value, mark, option.default, option.values))
    return Rulebook(reader.view, game.name, keys, listed)
