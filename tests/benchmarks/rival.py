"""The same hits and rests, through the ledger and through the `eventsourcing` package."""

import random
from contextlib import contextmanager
from itertools import count

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from ledger import Campaign
from tests.benchmarks.timing import against, medians, row, table, timed

ENDURANCE = 6


class Fighter(Aggregate):
    def __init__(self, name):
        self.name, self.resistance, self.health, self.wounds = name, 3 * ENDURANCE, 0, []

    def cap(self):
        return ENDURANCE * (3, 3, 2, 1, 1)[self.health]

    @event("Hit")
    def hit(self, damage, location):
        if severity := min(4, damage // ENDURANCE):
            self.health = min(4, self.health + severity)
            self.wounds.append((severity, location))
        self.resistance = min(self.cap(), max(0, self.resistance - damage))

    @event("Rested")
    def rest(self):
        self.resistance = self.cap()


def deeds(fighters, each):
    """A damage for each hit, and None for a rest. Everyone is injured, but nobody is Dying."""
    rng, injuries, found = random.Random(1), [0] * fighters, []
    for _ in range(fighters * each):
        who = rng.randrange(fighters)
        damage = None if rng.random() < 0.2 else rng.randint(1, ENDURANCE - (injuries[who] == 3))
        injuries[who] += damage == ENDURANCE
        found.append((who, damage))
    return found


@contextmanager
def _theirs(path):
    app = Application({"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)})
    try:
        yield app
    finally:
        app.close()


def _as_durable_as_ours(app):
    with app.factory.datastore.get_connection(commit=True) as pooled:
        connection = pooled._sqlite_conn
        assert connection.execute("PRAGMA journal_mode = DELETE").fetchone()[0] == "delete"
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA fullfsync = ON")


def _apply(fighter, damage):
    fighter.rest() if damage is None else fighter.hit(damage, "arm")


def _record(campaign, name, damage):
    campaign.rest(name) if damage is None else campaign.hit(name, damage, location="arm")


def _replayed(log):
    layout = log.layout(length := log.length())
    return list(layout.replay(log.opening_rules, log.stored(length)).states.values())


def compare(folder, repeats):
    table("Against `eventsourcing`", "Work", "The ledger", "`eventsourcing`", "Ratio", "Goal")
    names, script, serial = [f"Fighter {n}" for n in range(100)], deeds(100, 500), count()
    paths, ids = {}, []

    def bulk_ours():
        paths["ours"] = folder / f"bulk-{next(serial)}.db"
        with Campaign.create(paths["ours"], author="gm") as campaign:

            def work():
                with campaign.batch():
                    for name in names:
                        campaign.add(name, endurance=ENDURANCE)
                    for who, damage in script:
                        _record(campaign, names[who], damage)

            return timed(work)

    def bulk_theirs():
        paths["theirs"] = folder / f"bulk-{next(serial)}.db"
        with _theirs(paths["theirs"]) as app:
            _as_durable_as_ours(app)

            def work():
                fighters = [Fighter(name) for name in names]
                for who, damage in script:
                    _apply(fighters[who], damage)
                app.save(*fighters)
                ids[:] = [fighter.id for fighter in fighters]

            return timed(work)

    def report(work, events, times, goal):
        ours, theirs = (events / seconds for seconds in times)
        ratio = against(ours / theirs, goal, least=True)
        row(work, f"{ours:,.0f} a second", f"{theirs:,.0f} a second", ratio, f"≥ {goal}×")

    events = len(names) + len(script)
    report("Bulk append", events, medians([bulk_ours, bulk_theirs], repeats), 1.1)
    with Campaign.open(paths["ours"], author="gm") as campaign, _theirs(paths["theirs"]) as app:
        _as_durable_as_ours(app)
        log = campaign._unit.log
        replays = [
            lambda: _replayed(log),
            lambda: [app.repository.get(id) for id in ids],
        ]
        ours, fighters = (replay() for replay in replays)
        assert [(s.resistance, s.health, len(s.wounds)) for s in ours] == [
            (f.resistance, f.health, len(f.wounds)) for f in fighters
        ]
        report("Replay", events, medians([lambda r=r: timed(r) for r in replays], repeats), 8)

        def append_theirs():
            _apply(fighters[0], 1)
            app.save(fighters[0])

        appends = [
            lambda: timed(lambda: _record(campaign, names[0], 1)),
            lambda: timed(append_theirs),
        ]
        report("One durable append", 1, medians(appends, 500), 0.9)
