"""A realistic campaign of any length."""

import random
import sys
from contextlib import closing, suppress

from ledger import Campaign, Refused
from ledger.commands.unit import UnitOfWork
from ledger.store import invites

PARTY = ("Ada", "Boris", "Cleo", "Dmitri", "Elsa")
STRAGGLERS = 20
"""Extras who are never retired. Each size has as many, spread through the story."""
CORRECTIONS = 0.02
PHONES = 30
PLACES = ("arm", "leg", "head", "chest", None)


class Generator:
    def __init__(self, campaign):
        self.campaign, self.rng = campaign, random.Random(1)
        self.length = 1
        self.hits = []

    def do(self, method, *args, **options):
        with suppress(Refused):
            if events := getattr(self.campaign, method)(*args, **options).events:
                self.length = events[-1]
                return events
        return []

    def hit(self, target, by, most):
        damage, place = self.rng.randint(1, most), self.rng.choice(PLACES)
        self.hits += self.do("hit", target, damage, by=by, location=place)

    def correct(self):
        number = self.rng.choice(self.hits)
        if (luck := self.rng.random()) < 0.4:
            self.do("amend", number, self.rng.randint(1, 6), reason="misread")
        elif luck < 0.8:
            self.do("undo", number, reason="it missed")
        else:
            self.do("hit", self.rng.choice(PARTY), 2, before=number)

    def fight(self, stragglers=0):
        rng, start, self.hits = self.rng, self.length, []
        self.do("start_combat")
        extras = self.do("add", "Thug", count=rng.randint(3, 6), endurance=3)
        for _ in range(stragglers):
            extras += self.do("add", f"Straggler {self.length}", endurance=3, npc=True)
        for _ in range(rng.randint(3, 5)):
            for _ in range(3):
                self.hit(rng.choice(extras), rng.choice(PARTY), 7)
                self.hit(rng.choice(PARTY), rng.choice(extras), 7)
            self.do("drive", rng.choice(PARTY))
            self.do("roll", rng.choice(PARTY), dice=[rng.randint(1, 10) for _ in range(6)])
            self.do("round")
        # A fight and its aftermath come to about a third more events than the fight alone.
        for _ in range(int(1.4 * (self.length - start) * CORRECTIONS + rng.random())):
            self.correct()

    def aftermath(self):
        self.do("end_combat", clear=True)
        self.do("bleed")
        for name in PARTY:
            self.do("bandage", name)
            self.do("heal", name, **self.rng.choice(({"fully": True}, {"steps": 2})))
            self.do("rest", name)
        self.do("drive", self.rng.choice(PARTY), gain=3)


def generate(path, events):
    """It ends in mid-fight, and that last fight is the same at every size."""
    with Campaign.create(path, "Benchmark", author="gm") as campaign, campaign.batch():
        made, fights, stragglers = Generator(campaign), 0, 0
        for name in PARTY:
            made.do("add", name, endurance=5, drive=3, protection=1)
        while made.length < events - 100 or stragglers < STRAGGLERS:
            if fights % 3 == 0:
                made.do("start_session")
            due = min(STRAGGLERS, STRAGGLERS * made.length // (events - 200)) - stragglers
            made.fight(due)
            made.aftermath()
            fights, stragglers = fights + 1, stragglers + due
        for name in PARTY:
            made.do("heal", name, fully=True)
            made.do("rest", name)
            made.do("drive", name, gain=3)
        made.rng.seed(2)
        made.fight()


def seated(path, events):
    """The same, with players. It prints their tokens."""
    generate(path, events)
    names = [f"Player {n}" for n in range(PHONES)]
    with Campaign.open(path, author="gm") as campaign, campaign.batch():
        for n, name in enumerate(names):
            campaign.seat(name, PARTY[n % len(PARTY)])
    with closing(UnitOfWork.open(path, None)) as unit:
        print(*(invites.issue(unit.log, name, gm=False) for name in names))


def _lopsided(path, events, second_half):
    """Half of it is the party's hits and rests."""
    rng, hits = random.Random(1), []
    with Campaign.create(path, "Benchmark", author="gm") as campaign, campaign.batch():
        for name in PARTY:
            campaign.add(name, endurance=9)
        for n in range(events // 2):
            if n % 4 == 3:
                campaign.rest(rng.choice(PARTY))
            else:
                hits += campaign.hit(rng.choice(PARTY), rng.randint(1, 4)).events
        for _ in range(events // 2):
            second_half(campaign, rng.choice(hits), rng)


def corrected(path, events):
    def amend(campaign, hit, rng):
        with suppress(Refused):  # It says that already.
            return campaign.amend(hit, rng.randint(1, 8))
        return campaign.amend(hit, 0)

    _lopsided(path, events, amend)


def late(path, events):
    _lopsided(path, events, lambda c, hit, rng: c.hit(rng.choice(PARTY), 1, before=hit))


def skirmishes(path, events):
    """Combats of three events each."""
    with Campaign.create(path, "Benchmark", author="gm") as campaign, campaign.batch():
        campaign.add("Ada", endurance=9)
        for _ in range(events // 3):
            campaign.start_combat()
            campaign.hit("Ada", 0)
            campaign.end_combat()


if __name__ == "__main__":  # So that an older release can write one.
    globals()[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
