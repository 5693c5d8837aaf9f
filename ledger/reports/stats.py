"""Totals over a campaign, a session or a combat. Only events that count are counted."""

from collections import Counter

import msgspec

from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Open, widened
from ledger.history.steps import COUNTS
from ledger.reports import effects, periods
from ledger.reports.reader import Reader, View
from ledger.reports.redactor import OPEN
from ledger.text import normalise


class Tally(Open):
    """A character's figures. None is one that isn't in play, or that the players may not see."""

    id: int
    name: str


def tally_of(game: Game) -> type[Tally]:
    return widened(Tally, *(figure.key for figure in game.figures))


class Biggest(msgspec.Struct):
    event: int
    amount: int
    name: str
    by_name: str | None


class Pair(msgspec.Struct):
    by: int | None
    by_name: str
    character: int
    name: str
    hits: int = 0
    damage: int | None = None


class Stats(Open):
    """The game's breakdowns are keys too."""

    view: View
    title: str
    characters: list[Tally]
    hits: int
    damage: int | None
    biggest_hit: Biggest | None
    who_hit_whom: list[Pair]


class _Count:
    def __init__(self, reader: Reader, at: str) -> None:
        self.reader, self.at = reader, at
        self.figures: dict[int, Counter[str]] = {}
        self.pairs: dict[tuple[int | None, int], Counter[str]] = {}
        self.breakdowns = {key: Counter[str]() for key in reader.game.breakdowns}
        self.spellings: dict[str, str] = {}
        self.biggest: Biggest | None = None

    def of(self, id: int) -> Counter[str]:
        return self.figures.setdefault(id, Counter())

    def add(self, seen: Seen) -> None:
        game = self.reader.game
        for before, after in seen.moves:
            self.of(after.id)["knockouts"] += "unconscious" in effects.became(game, before, after)
        for id, key, amount in game.count(seen):
            self.of(id)[key] += amount
        for key, words in game.breakdowns.items():
            self.breakdowns[key].update(
                self.spellings.setdefault(normalise(w), w) for w in words(seen)
            )
        if seen.kind == "hit":
            self._hit(seen, seen.fields.get("by"))

    def _hit(self, seen: Seen, by: int | None) -> None:
        damage, amount = self.reader.game.harm(seen)
        self.of(seen.subject).update(hits_taken=1, damage_taken=damage)
        if by:
            dealer = self.of(by)
            dealer.update(hits_dealt=1, damage_dealt=damage)
            dealer["biggest_hit"] = max(dealer["biggest_hit"], amount)
        if by or seen.by_someone:
            self.pairs.setdefault((by, seen.subject), Counter()).update(hits=1, damage=damage)
        if amount > (self.biggest.amount if self.biggest else 0):
            attacker = self.name(by) if by or seen.by_someone else None
            self.biggest = Biggest(seen.number, amount, self.name(seen.subject), attacker)

    def name(self, id: int | None) -> str:
        return self.reader.name_of(id, self.at) if id else "someone"

    def tally(self, id: int) -> Tally:
        own, masked = self.figures[id], self.reader.redactor.standing(id) != OPEN
        values = {
            figure.key: {part: own[part] for part in figure.parts} or own[figure.key]
            for figure in self.reader.game.figures
            if self.reader.game.plays(figure.book) and not (masked and figure.private)
        }
        return tally_of(self.reader.game)(id, self.name(id), **values)


def stats(
    reader: Reader, session: int | str | None = None, combat: int | str | None = None
) -> Stats:
    low, high, title = periods.scope(reader, session, combat)
    count, game = _Count(reader, high), reader.game
    damage = any(f.key == "damage_taken" and game.plays(f.book) for f in game.figures)
    for seen in reader.seen(s for s in reader.story.steps(low, high) if s.status == COUNTS):
        count.add(seen)
    pairs = [
        Pair(by, count.name(by), id, count.name(id), n["hits"], n["damage"] if damage else None)
        for (by, id), n in count.pairs.items()
    ]
    return widened(Stats, *count.breakdowns)(
        reader.view,
        title,
        [count.tally(id) for id in sorted(count.figures)],
        sum(own["hits_taken"] for own in count.figures.values()),
        sum(own["damage_taken"] for own in count.figures.values()) if damage else None,
        count.biggest,
        sorted(pairs, key=lambda pair: (-(pair.damage or 0), -pair.hits)),
        **{key: dict(words.most_common()) for key, words in count.breakdowns.items()},
    )
