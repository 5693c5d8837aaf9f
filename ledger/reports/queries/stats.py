"""Totals over a campaign, a session or a combat. Only events that count are counted."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec

from ledger.fields import Choice
from ledger.games.game import Game
from ledger.games.seen import Seen
from ledger.games.state import Open, widened
from ledger.history.steps import COUNTS
from ledger.reports.describe import effects
from ledger.reports.queries import periods
from ledger.reports.queries.career import Career, career
from ledger.reports.reader import Reader, View
from ledger.store.story.name_resolver import Who
from ledger.store.story.periods import every
from ledger.text import chosen, counted, normalise

SORTS = ("session", "combat")


class Tally(Open):
    """A character's figures. None is one that isn't in play, or that the players may not see."""

    id: int
    name: str
    hits_dealt: int = 0
    hits_taken: int = 0
    damage_dealt: int | None = None
    damage_taken: int | None = None
    biggest_hit: int | None = None
    knockouts: int = 0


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


class Totals(msgspec.Struct):
    number: int
    title: str
    hits: int
    damage: int | None
    knockouts: int
    characters: list[Tally]


class Stats(Open):
    """The game's breakdowns are keys too."""

    view: View
    title: str
    characters: list[Tally]
    hits: int
    damage: int | None
    biggest_hit: Biggest | None
    who_hit_whom: list[Pair]
    by: str | None = None
    periods: list[Totals] = []
    """With `by`: the same for each session or combat."""
    record: Career | None = None
    """For one character."""
    hits_dealt: int | None = None
    damage_dealt: int | None = None
    """For some characters only, of whom `hits` and `damage` are what they took."""

    @property
    def headline(self) -> str:
        def harm(hits: int, damage: int | None, joint: str) -> str:
            return counted(hits, "hit") + ("" if damage is None else f"{joint} {damage:,} damage")

        said = harm(self.hits, self.damage, ",")
        if self.hits_dealt is not None:
            taken = harm(self.hits, self.damage, " for") if self.hits else "no hits"
            dealt = harm(self.hits_dealt, self.damage_dealt, " for") if self.hits_dealt else "none"
            said = f"Took {taken}, and dealt {dealt}"
        if best := self.biggest_hit:
            attacker = f" from {best.by_name}" if best.by_name else ""
            size = f"level {best.amount}" if self.damage is None else best.amount
            said += f". Biggest: {size} to {best.name}{attacker} (#{best.event})"
        return f"{said}."


class _Count:
    def __init__(self, reader: Reader, at: str, wanted: Callable[[int], bool]) -> None:
        self.reader, self.at, self.wanted = reader, at, wanted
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
        for key, words in game.breakdowns.items() if self.wanted(seen.subject) else ():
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
        if not (self.wanted(seen.subject) or (by and self.wanted(by))):
            return
        if by or seen.by_someone:
            self.pairs.setdefault((by, seen.subject), Counter()).update(hits=1, damage=damage)
        if amount > (self.biggest.amount if self.biggest else 0):
            attacker = self.name(by) if by or seen.by_someone else None
            self.biggest = Biggest(seen.number, amount, self.name(seen.subject), attacker)

    def name(self, id: int | None) -> str:
        return self.reader.name_of(id, self.at) if id else "someone"

    def tally(self, id: int) -> Tally:
        own, masked = self.figures[id], self.reader.redactor.masks(id)
        values: dict[str, Any] = {
            figure.key: {part: own[part] for part in figure.parts} or own[figure.key]
            for figure in self.reader.game.figures
            if self.reader.game.plays(figure.book) and not (masked and figure.private)
        }
        return tally_of(self.reader.game)(id, self.name(id), **values)


def stats(
    reader: Reader,
    session: int | str | None = None,
    combat: int | str | None = None,
    who: Sequence[Who] = (),
    *,
    party: bool = False,
    by: str | None = None,
) -> Stats:
    low, high, title = periods.scope(reader, session, combat)
    ids = reader.moved(high).named(who) if who else []

    @cache
    def wanted(id: int) -> bool:
        if party and id and getattr(reader.story.state(id, reader.story.end), "npc", True):
            return False
        return not ids or id in ids

    found = _stats(reader, low, high, title, wanted, ids)
    if ids or party:
        found.hits_dealt = sum(tally.hits_dealt for tally in found.characters)
        if found.damage is not None:
            found.damage_dealt = sum(tally.damage_dealt or 0 for tally in found.characters)
    if len(ids) == 1:
        found.record = career(reader, ids[0], low, high)
    if by is not None:
        found.by = chosen(by, SORTS)
        Choice(choices=SORTS).check("--by", found.by)
        for span in (s for s in every(reader.story, found.by, high) if s.stop >= low):
            one = _stats(
                reader, max(low, span.start.position), min(high, span.stop), "", wanted, ids
            )
            out = sum(tally.knockouts for tally in one.characters)
            found.periods.append(
                Totals(span.number, periods.title(span), one.hits, one.damage, out, one.characters)
            )
    return found


def _stats(
    reader: Reader, low: str, high: str, title: str, wanted: Callable[[int], bool], named: list[int]
) -> Stats:
    count, game = _Count(reader, high, wanted), reader.game
    damage = any(f.key == "damage_taken" and game.plays(f.book) for f in game.figures)
    for seen in reader.seen(s for s in reader.story.steps(low, high) if s.status == COUNTS):
        count.add(seen)
    figures = {id: count.of(id) for id in sorted({*count.figures, *named}) if wanted(id)}
    pairs = [
        Pair(by, count.name(by), id, count.name(id), n["hits"], n["damage"] if damage else None)
        for (by, id), n in count.pairs.items()
    ]
    breakdowns: dict[str, Any] = {
        k: dict(words.most_common()) for k, words in count.breakdowns.items()
    }
    return widened(Stats, *count.breakdowns)(
        reader.view,
        title,
        [count.tally(id) for id in figures],
        sum(own["hits_taken"] for own in figures.values()),
        sum(own["damage_taken"] for own in figures.values()) if damage else None,
        count.biggest,
        sorted(pairs, key=lambda pair: (-(pair.damage or 0), -pair.hits)),
        **breakdowns,
    )
