"""Adding up a stretch of the story, an event at a time. Only events that count are counted."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from ledger.games import Seen, Vitals
from ledger.history.positions import START, just_before
from ledger.reading import calendar
from ledger.reading.reader import Reader
from ledger.reports.describe import effects
from ledger.reports.describe.standing import standing
from ledger.reports.stats.gauge import Cast
from ledger.reports.stats.tallies import SHARED, Lowest, Tally, tally_of
from ledger.text import normalise

Pairs = defaultdict[tuple[int | None, int], Counter[str]]


class Biggest(msgspec.Struct):
    event: int
    amount: int
    name: str
    by_name: str | None


class Blow(NamedTuple):
    """A hit, for grouping by its weapon or its types."""

    event: int
    by: int | None
    target: int
    weapon: str | None
    parts: list[tuple[str | None, int]]


class Count:
    def __init__(
        self, reader: Reader, cast: Cast, low: str, high: str, wanted: Callable[[int], bool]
    ) -> None:
        self.reader, self.cast, self.at, self.wanted = reader, cast, high, wanted
        self.game = game = reader.game
        self.has_damage = any(f.key == "damage_taken" and game.plays(f.book) for f in game.figures)
        self.figures = defaultdict[int, Counter[str]](Counter)
        self.hits, self.heals = Pairs(Counter), Pairs(Counter)
        self.blows: list[Blow] = []
        self.breakdowns = {key: Counter[str]() for key in game.breakdowns}
        self.biggest: Biggest | None = None
        self.behind = defaultdict[tuple[int, str], list[int]](list)
        """For a character and a figure, the events that added to it."""
        self._bars = [t.key for t in game.tracks if t.main and t.scale and game.plays(t.book)]
        self._boons = [track.key for track in game.tracks if track.main and track.boon]
        # Apart from `figures`, where a game may count under the same keys.
        self._shared = defaultdict[int, Counter[str]](Counter)
        self._secret: set[tuple[int | None, str]] = set()
        self._lowest: dict[int, tuple[tuple[int, ...], int, Vitals, int | None]] = {}
        self._last_blow: dict[int, int] = {}
        self.gross_damage = False
        """Some damage is counted before its target's secret defences."""
        self._last_hit_by: dict[int, int | None] = {}
        self._critical_rolls: set[tuple[int, int | None]] = set()
        """The attacker and target of each, until its hit is recorded or the turn is over."""
        self._spellings: dict[str, str] = {}
        self._first_combat: dict[int, int] = {}
        self._combats = calendar.count(reader, "combat", START, just_before(low))
        for seen in reader.events(low, high, counting=True):
            self._add(seen, seen.fields.get("by"))

    def spelled(self, word: str) -> str:
        """As it was first written."""
        return self._spellings.setdefault(normalise(word), word)

    def _add(self, seen: Seen, by: int | None) -> None:
        self.cast.meet(seen)
        for id, key, amount in self.game.count(seen):
            if amount or seen.personal:
                self.figures[id][key] += amount
        for key, words in self.game.breakdowns.items() if self.wanted(seen.subject) else ():
            self.breakdowns[key].update(map(self.spelled, words(seen)))
        for before, after in seen.moves:
            # Time passes for those who have left too, but they take no part.
            if seen.personal or not (after.retired or (before and before.dead)):
                self._move(seen, by, before, after)
        self._count_critical(seen, by)
        if seen.kind == "hit":
            self._hit(seen, by)
        elif seen.kind == "heal" and seen.moves:
            self._heal(seen, by)
        elif seen.kind == "roll":
            roll = seen.roll
            passed = roll and (roll.net > 0 if roll.total is None else roll.passed)
            self._credit(seen, seen.subject, "rolls", 1)
            self._credit(seen, seen.subject, "rolls_judged", int(passed is not None))
            self._credit(seen, seen.subject, "rolls_passed", int(bool(passed)))
        elif seen.kind == "combat-start":
            self._combats += 1

    def _count_critical(self, seen: Seen, by: int | None) -> None:
        """A natural 20 and the hit that follows it are one critical hit."""
        if seen.critical:
            self._critical_rolls.add((seen.subject, seen.fields.get("against")))
            self.figures[seen.subject]["critical_hits"] += 1
        elif seen.kind == "hit" and by:
            if seen.fields.get("critical") and (by, seen.subject) not in self._critical_rolls:
                self.figures[by]["critical_hits"] += 1
            self._critical_rolls.discard((by, seen.subject))
        elif not seen.personal and seen.kind != "note":
            self._critical_rolls.clear()

    def _move(self, seen: Seen, by: int | None, before: Vitals | None, after: Vitals) -> None:
        id, fell = after.id, "unconscious" in effects.became(self.game, before, after)
        self.figures[id]["knockouts"] += fell
        if before is None:
            return
        if seen.kind == "hit":
            self._last_hit_by[id], self._last_blow[id] = by, seen.number
        # What comes of a blow later, as bleeding out or a failed save, is still the attacker's.
        is_down = not before.conscious or self.game.peril(before)
        cause = by or (self._last_hit_by.get(id) if is_down or not seen.personal else None)
        for dealer in self.dealers(cause):
            if fell:
                self._credit(seen, dealer, "knockouts_dealt", 1)
            if after.dead and not before.dead:
                self._credit(seen, dealer, "kills", 1)
        if gauge := self.cast.gauge(id):
            was, now = (
                (self.game.nearness_to_death(who)[0], *gauge.depth(who)) for who in (before, after)
            )
            if now > was and (id not in self._lowest or now > self._lowest[id][0]):
                self._lowest[id] = now, seen.number, after, self._last_blow.get(id)

    def dealers(self, by: int | None) -> list[int]:
        """Who gets the credit for a blow: whoever dealt it, and their owner."""
        return [*filter(None, (by, self.cast.owner(by)))]

    def _moved(self, seen: Seen, keys: list[str]) -> int | None:
        """How far an event moved these tracks, or None if that is secret."""
        if not self.reader.knows_numbers(seen.subject):
            return None
        before, after = seen.moves[0]
        return sum(abs(getattr(before, key) - getattr(after, key)) for key in keys)

    def _credit(self, seen: Seen, id: int | None, key: str, amount: int | None) -> None:
        if amount is None:
            self._secret.add((id, key))
        if id:
            self.figures.setdefault(id, Counter())
            self._shared[id][key] += amount or 0
            self.behind[id, key] += [seen.number] if amount else []

    def _hit(self, seen: Seen, by: int | None) -> None:
        (damage, size), target = self.game.harm(seen), seen.subject
        self.figures[target].update(hits_taken=1, damage_taken=damage)
        self.gross_damage |= self.has_damage and not self.reader.knows_numbers(target)
        if not self.has_damage and not self.reader.knows_numbers(target):
            self._secret.update((id, "biggest_hit") for id in self.dealers(by))
        for id in filter(None, (target, by)):
            self._first_combat.setdefault(id, self._combats)
        for id in self.dealers(by):
            dealer = self.figures[id]
            dealer.update(hits_dealt=1, damage_dealt=damage)
            dealer["biggest_hit"] = max(dealer["biggest_hit"], size)
            removed = self._moved(seen, [*self._bars, *self._boons])
            self._credit(seen, id, "damage_effective", removed and min(removed, damage))
            if target not in (id, by) and not (self.cast.is_npc(id) or self.cast.is_npc(target)):
                self._credit(seen, id, "friendly_fire", damage if self.has_damage else size)
        if not (self.wanted(target) or any(map(self.wanted, self.dealers(by)))):
            return
        parts = [*self.game.harm_by_type(seen)]
        self.blows.append(Blow(seen.number, by, target, seen.fields.get("weapon"), parts))
        if by or seen.by_someone:
            self.hits[by, target].update(times=1, amount=damage)
        if size > (self.biggest.amount if self.biggest else 0):
            attacker = self.name(by) if by or seen.by_someone else None
            self.biggest = Biggest(seen.number, size, self.name(target), attacker)

    def _heal(self, seen: Seen, by: int | None) -> None:
        amount, target = self._moved(seen, self._bars), seen.subject
        self._credit(seen, target, "healing_received", amount)
        self._credit(seen, by, "healing_given", amount)
        if (by or seen.by_someone) and (self.wanted(target) or (by and self.wanted(by))):
            self.heals[by, target].update(times=1, amount=amount or 0)

    def healed(self, id: int, amount: int) -> int | None:
        return amount if self._bars and self.reader.knows_numbers(id) else None

    def name(self, id: int | None) -> str:
        return self.reader.name_of(id, self.at) if id else "someone"

    def tally(self, id: int) -> Tally:
        masked, game = not self.reader.knows_numbers(id), self.game
        absent = {"healing_given", "healing_received"} if not self._bars else set()
        absent |= {"damage_effective"} if not (self._bars and self.has_damage) else set()
        absent |= {"healing_received"} if masked else set()
        values: dict[str, Any] = {
            figure.key: {part: own[part] for part in figure.parts} or own[figure.key]
            for own, figures in ((self._shared[id], SHARED), (self.figures[id], game.figures))
            for figure in figures
            if game.plays(figure.book) and not (masked and figure.private)
            if (id, figure.key) not in self._secret
            and not (figures is SHARED and figure.key in absent)
        }
        if id in self._lowest and (gauge := self.cast.gauge(id)) and gauge.lead:
            _, number, who, blow = self._lowest[id]
            nearness, words = game.nearness_to_death(who)
            text, key = (
                ", ".join(filter(None, (*standing(game, who, conditions=False), words))),
                gauge.lead.key,
            )
            values["lowest"] = Lowest(
                number, key, getattr(who, key), gauge.share(who), text, nearness, blow
            )
        values |= {"npc": self.cast.is_npc(id), "combat": self._first_combat.get(id) or None}
        return tally_of(game)(id, self.name(id), **values, owner=self.cast.owner(id))
