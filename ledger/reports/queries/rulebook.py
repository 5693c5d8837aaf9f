"""The rules in force at one point, each with its mark."""

import msgspec

from ledger.games.house import HOUSE
from ledger.history.positions import START
from ledger.reading import calendar
from ledger.reading.reader import Reader, View


class Stated(msgspec.Struct):
    key: str | None
    """What `rules set` calls it, if it can be changed."""
    rule: str
    value: str
    mark: str
    default: str | None = None
    values: str | None = None
    since: int | None = None
    """The event that gave it this value, unless it has had that from the start."""
    since_played: str | None = None


class Rulebook(msgspec.Struct):
    view: View
    game: str
    house_rules: dict[str, str]
    rules: list[Stated]


def rulebook(reader: Reader) -> Rulebook:
    game, rules = reader.game, reader.rules()
    keys = {
        key: rules.value(key)
        for key, rule_option in game.house_rules.items()
        if game.plays(rule_option.book)
    }
    listed = [Stated(None, rule.rule, rule.value, rule.mark) for rule in game.rulebook(rules)]
    latest = {seen.fields["key"]: seen for seen in calendar.rule_changes(reader, START, reader.at)}
    for key, value in keys.items():
        option = game.house_rules[key]
        mark = option.mark if value == option.default else HOUSE
        listed.append(Stated(key, option.meaning, value, mark, option.default, option.values))
        if change := latest.get(key):
            listed[-1].since, listed[-1].since_played = change.number, change.played
    return Rulebook(reader.view, game.name, keys, listed)
