"""How badly off a character is, in any game, by its main tracks."""

from ledger.games import Game, Seen, Track, Vitals
from ledger.games.tracks import bound
from ledger.reading.reader import Reader


class Gauge:
    """A bar that is full when they join empties with harm, as hit points do. Any other fills."""

    def __init__(self, game: Game, start: Vitals) -> None:
        main = [t for t in game.tracks if t.main and not t.boon]
        main = [track for track in main if getattr(start, track.key) is not None]
        self._bars = {
            track.key: (track, 2 * getattr(start, track.key) >= (bound(track.scale, start) or 0))
            for track in main
            if track.scale
        }
        self._others = [track for track in main if not track.scale]
        self.lead: Track | None = next((t for t in main if t.scale), next(iter(main), None))
        """The track that says it best."""

    def depth(self, who: Vitals) -> tuple[int, int]:
        """Greater is worse. The bars decide, and then the other tracks."""
        bars = (getattr(who, key) * (-1 if full else 1) for key, (_, full) in self._bars.items())
        others = (
            track.levels.index(getattr(who, track.key)) if track.levels else getattr(who, track.key)
            for track in self._others
        )
        return sum(bars), sum(others)

    def share(self, who: Vitals) -> float:
        """From 1 when all is well, down to 0."""
        shares = [1.0 - self.lead.alarm(who) / 4] if self.lead and not self._bars else []
        for key, (track, full) in self._bars.items():
            filled = min(1.0, getattr(who, key) / (bound(track.scale, who) or 1))
            shares.append(filled if full else 1 - filled)
        return 0.0 if who.dead else round(min(shares, default=1.0), 2)


class Cast:
    """What a count needs to know of each character, from the event by which they joined."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._joined: dict[int, Vitals | None] = {}
        self._owners: dict[int, int | None] = {}
        self._gauges: dict[int, Gauge | None] = {}

    def meet(self, seen: Seen) -> None:
        """Spares a query."""
        if seen.kind == "add" and seen.moves:
            self._joined[seen.subject] = seen.moves[0][1]
            self._owners[seen.subject] = seen.fields.get("owner")

    def _start(self, id: int) -> Vitals | None:
        if id not in self._joined:
            self._joined[id] = None
            if seen := self._reader.event(id):
                self.meet(seen)
        return self._joined[id]

    def is_npc(self, id: int) -> bool:
        return (start := self._start(id)) is None or start.npc

    def owner(self, id: int | None) -> int | None:
        """Whose summon or companion they are."""
        owner = self._owners.get(id) if id and self._start(id) else None
        return owner if owner != id else None

    def gauge(self, id: int) -> Gauge | None:
        """None if their numbers are secret."""
        if id not in self._gauges:
            start = self._start(id) if self._reader.knows_numbers(id) else None
            self._gauges[id] = Gauge(self._reader.game, start) if start else None
        return self._gauges[id]
