"""The bestiary and the encounters. Like seats, they apply in the order of recording."""

from collections.abc import Mapping
from typing import Any, cast

import msgspec

from ledger import dice
from ledger import events as ev
from ledger.fields import Amount, declared
from ledger.games import Game, limits
from ledger.games.house import Rules
from ledger.history import names
from ledger.store.story.story import Story


class Prepared:
    def __init__(self, story: Story | None) -> None:
        """Without a story, it is empty."""
        self.bestiary: dict[str, ev.Foe] = {}
        self.encounters: dict[str, list[ev.Foe]] = {}
        """Both are by the key of the name."""
        records = story.asides(ev.Foe.kind) if story else []
        if (
            story and records and story.merges
        ):  # What a merge brought may have been recorded earlier.
            records.sort(key=lambda record: record.recorded)
        for record in records:
            for foe in cast(ev.Foe, record.event()).each():
                self._apply(foe)

    def _apply(self, foe: ev.Foe) -> None:
        name = names.key(foe.name or "")
        if foe.encounter is None:
            self.bestiary.pop(name, None)
            if foe.sheet is not None:
                self.bestiary[name] = foe
            return
        foes = self.encounters.setdefault(title := names.key(foe.encounter), [])
        if foe.sheet is not None:
            foes.append(foe)
        else:
            foes[:] = [other for other in foes if name and names.key(other.name or "") != name]
        if not foes:
            del self.encounters[title]

    def sheet(self, foe: ev.Foe) -> dict[str, Any]:
        """The fields that it would be added with now."""
        entry = self.bestiary.get(names.key(foe.like), foe) if foe.like else foe
        return (entry.sheet or {}) | foe.options


def titles_ever(story: Story) -> dict[str, int]:
    """The key of each title that an encounter has ever had, with the first event that gave it."""
    records = reversed(story.asides(ev.Foe.kind, undone_too=True))
    titles = ((cast(ev.Foe, record.event()).encounter, record.number) for record in records)
    return {names.key(title): number for title, number in titles if title}


def dice_in(game: Game, sheet: Mapping[str, Any]) -> dict[str, str]:
    """The parts of a sheet that are rolled for each one who joins with it, such as hp 2d8+2."""
    own = declared(game.events[ev.Add.kind])
    each = (name for name, field in own.items() if isinstance(field, Amount) and field.each)
    return {name: sheet[name] for name in each if dice.is_formula(sheet.get(name))}


def _ones(count: int, sides: int) -> tuple[int, ...]:
    return (1,) * count


def as_add(rules: Rules, name: str, fields: dict[str, Any]) -> ev.Add:
    """Refuses a sheet that `add` would. Dice that are yet to be rolled count as ones."""
    cls = rules.game.events[ev.Add.kind]
    for key, formula in dice_in(rules.game, fields).items():
        least = declared(cls)[key].rolled(key, formula, lambda asked, _: dice.roll(asked, _ones))
        fields = fields | {key: least[key]}
    try:
        event = msgspec.convert(msgspec.to_builtins(fields) | {"name": name}, cls)
    except msgspec.ValidationError:
        limits.check(cls(**fields, name=name), rules)  # It has the better words.
        raise
    limits.check(event, rules)
    return cast(ev.Add, event)
