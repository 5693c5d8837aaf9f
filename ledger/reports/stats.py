"""Totals over a campaign, a session or a combat. Only events that count are counted."""

from collections import Counter

import msgspec

from ledger.history import names
from ledger.history.steps import COUNTS
from ledger.reports import effects, periods
from ledger.reports.lens import Lens, View
from ledger.reports.screen import OPEN, Seen
from ledger.rules.state import SEVERITIES


class Tally(msgspec.Struct):
    """None is a figure that the game doesn't keep, or that the players may not see."""

    id: int
    name: str
    hits_dealt: int = 0
    hits_taken: int = 0
    damage_dealt: int | None = 0
    damage_taken: int | None = 0
    biggest_hit: int = 0
    """The most that they dealt at once: damage, or in the `bastards` game a level."""
    injuries: dict[str, int] | None = None
    wounds: int | None = 0
    knockouts: int = 0
    times_dying: int | None = 0
    drive_spent: int | None = 0
    blood_lost: int | None = 0
    bandages_given: int = 0
    bandages_received: int = 0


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


class Stats(msgspec.Struct):
    view: View
    title: str
    characters: list[Tally]
    hits: int
    damage: int | None
    biggest_hit: Biggest | None
    wounds_by_location: dict[str, int]
    who_hit_whom: list[Pair]


_BOOKS = {
    **dict.fromkeys(("damage_dealt", "damage_taken", "injuries"), "blacksad"),
    **dict.fromkeys(("times_dying", "drive_spent"), "blacksad"),
    **dict.fromkeys(("wounds", "blood_lost"), "bastards"),
}
_PRIVATE = ("injuries", "wounds", "drive_spent", "blood_lost")


class _Count:
    def __init__(self, lens: Lens, at: str) -> None:
        self.lens, self.at = lens, at
        self.figures: dict[int, Counter[str]] = {}
        self.pairs: dict[tuple[int | None, int], Counter[str]] = {}
        self.locations: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        self.biggest: Biggest | None = None

    def of(self, id: int) -> Counter[str]:
        return self.figures.setdefault(id, Counter())

    def add(self, seen: Seen) -> None:
        for before, after in seen.moves:
            own, news = self.of(after.id), effects.became(before, after)
            own["knockouts"] += "unconscious" in news
            own["times_dying"] += "dying" in news
            if before and seen.kind in ("round", "bleed"):
                own["blood_lost"] += (after.blood_lost or 0) - (before.blood_lost or 0)
        by = seen.fields.get("by")
        if seen.kind == "hit":
            self._hit(seen, by)
        elif seen.kind == "drive" and "gain" not in seen.fields:
            self.of(seen.subject)["drive_spent"] += 1
        elif seen.kind == "bandage" and not seen.fields.get("failed"):
            self.of(seen.subject)["bandages_received"] += 1
            if by:
                self.of(by)["bandages_given"] += 1

    def _hit(self, seen: Seen, by: int | None) -> None:
        own, hit = self.of(seen.subject), next(iter(seen.effects), None)
        # Net damage would give away a non-player character's Protection.
        damage = hit.net if hit else seen.fields.get("damage", 0)
        amount = damage if self.lens.game.blacksad else seen.fields.get("level", 0)
        own.update(hits_taken=1, damage_taken=damage)
        if hit:
            own[SEVERITIES[hit.severity]] += 1
            own["wounds"] += len(hit.wounds)
            for place in (" ".join((w.location or "unknown").split()) for w in hit.wounds):
                self.locations[self.spellings.setdefault(names.fold(place), place)] += 1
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
        return self.lens.name_of(id, self.at) if id else "someone"

    def tally(self, id: int) -> Tally:
        own, masked = self.figures[id], self.lens.screen.standing(id) != OPEN
        tally = Tally(id, self.name(id))
        for field in Tally.__struct_fields__[2:]:
            kept = self.lens.game.plays(_BOOKS.get(field)) and not (masked and field in _PRIVATE)
            value = {s: own[s] for s in SEVERITIES[1:]} if field == "injuries" else own[field]
            setattr(tally, field, value if kept else None)
        return tally


def stats(lens: Lens, session: str | None = None, combat: str | None = None) -> Stats:
    low, high, title = periods.scope(lens, session, combat)
    count, blacksad = _Count(lens, high), lens.game.blacksad
    for seen in lens.seen(s for s in lens.story.steps(low, high) if s.status == COUNTS):
        count.add(seen)
    pairs = [
        Pair(by, count.name(by), id, count.name(id), n["hits"], n["damage"] if blacksad else None)
        for (by, id), n in count.pairs.items()
    ]
    return Stats(
        lens.view,
        title,
        [count.tally(id) for id in sorted(count.figures)],
        sum(own["hits_taken"] for own in count.figures.values()),
        sum(own["damage_taken"] for own in count.figures.values()) if blacksad else None,
        count.biggest,
        dict(count.locations.most_common()),
        sorted(pairs, key=lambda pair: (-(pair.damage or 0), -pair.hits)),
    )
