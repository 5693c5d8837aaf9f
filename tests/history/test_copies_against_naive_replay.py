"""Three copies go on apart and merge each other, with every other correction in between."""

import os
import random
from contextlib import ExitStack, suppress

import pytest

from ledger import Campaign, Refused
from ledger.history.chain import Receipt
from ledger.store.story import receipts
from tests.history.test_against_naive_replay import assert_every_point_agrees
from tests.support import chance, naive, referee
from tests.support.cli import Ledger

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("LEDGER_TEST_EXAMPLES", "25")) // 12


class Copy:
    def __init__(self, db, campaign, marks=()):
        self.cli, self.campaign, self.marks = Ledger(db), campaign, [*marks]
        self.receipts = set()
        """Those that must verify here."""
        self.check()

    def check(self):
        self.log = chance.records(self.campaign)
        self.marks += [object() for _ in self.log[len(self.marks) :]]
        assert naive.plain(self.campaign.status(all=True)) == naive.replay(self.log)[None]

    def judged(self, verb, *args, **options):
        try:
            expected = getattr(referee, verb)(self.log, *args, **options)
        except naive.No:
            with pytest.raises(Refused):
                getattr(self.campaign, verb)(*args, **options)
            return
        # The property test of secrets says what may be refused, or passed over, to keep one.
        try:
            outcome = getattr(self.campaign, verb)(*args, **options)
        except Refused as refusal:
            assert "a secret" in refusal.message
            return
        *marks, stored = chance.records(self.campaign)[len(self.log) :]
        assert outcome.events == [stored.number] and {r.kind for r in marks} <= {"amend", "hide"}
        stored = naive.body(stored)
        if any("a secret" in warning for warning in outcome.warnings):
            left = {*expected.pop("events")} ^ {*stored["events"]}
            assert {self.log[n - 1].kind for n in left} <= {"amend", "hide", "reveal"}
        assert {field: stored.get(field) for field in expected} == expected

    def go_on(self, rng):
        campaign, log = self.campaign, self.log
        campaign.author = rng.choice(("ann", "ben"))
        some = [chance.stretch(rng, log) for _ in range(rng.choice((1, 1, 2)))]
        ids = [r.number for r in log if r.kind == "add"]
        merges = [r.number for r in log if r.kind == "merge"]
        undone = sorted(naive.out_of_force(log)[0]) or [1]
        if (luck := rng.random()) < 0.2:
            self.judged("move", *some, **chance.place(rng, log))
        elif luck < 0.27:
            self.judged("undo", *some)
        elif luck < 0.34:
            again = rng.choice((rng.choice(undone), chance.stretch(rng, log, periods=False)))
            self.judged("redo", again)
        elif luck < 0.41 and merges:
            self.judged("redo" if (merge := rng.choice(merges)) in undone else "undo", merge)
        elif luck < 0.44 and (expected := referee.latest(log, campaign.author)):
            chance.assert_takes_back(campaign, expected)
        elif luck < 0.48:
            self.judged("unite", rng.choice(ids), into=rng.choice(ids))
        elif luck < 0.5:
            with suppress(Refused):
                campaign.seat("Kim", rng.choice(ids))
                campaign.dispute(rng.choice(log).number, "No")
        elif luck < 0.58:
            edges = ("start_combat", "start_combat", "end_combat", "start_session")
            chance.tell(rng, campaign, rng.choice(edges), played=f"2026-01-{rng.randint(10, 28)}")
        elif luck < 0.64:
            verb = rng.choice(("rest", "bandage", "retire"))
            self.judged(verb, rng.choice(ids), **chance.place(rng, log))
        else:
            chance.anything(rng, campaign)
        self.check()

    def merge(self, rng, other):
        file = other.cli.db
        if "://" in file or rng.random() < 0.2:
            other.cli("export --force", file := "theirs.jsonl")
        before = rng.choice(self.log).number if rng.random() < 0.3 else None
        try:
            sides = [(self.log, self.marks), (other.log, other.marks)]
            if rebased := referee.is_trunk(*sides[0], *sides[1]):
                naive.need(before is None)
                sides.reverse()
            marks, expected = referee.merge(*sides[0], *sides[1], before)
        except naive.No:
            with pytest.raises(Refused):
                self.campaign.merge(file, before=before)
        else:
            self.receipts.add(self.campaign.receipt())
            self.campaign.merge(file, before=before)
            log = chance.records(self.campaign)
            assert len(log) == len(marks)
            assert [*map(referee.essence, log[len(log) - len(expected) :])] == expected
            if expected or rebased:
                self.receipts |= {other.campaign.receipt(), *other.receipts}
            self.marks = [*marks]
        self.check()

    def prove(self, campaign):
        assert chance.records(campaign) == self.log
        assert_every_point_agrees(campaign)
        told = [(n, fields["played"]) for n, _, fields, out in naive.story(self.log) if not out]
        lines = campaign.log().events
        assert [(one.number, one.played) for one in lines if one.status != "undone"] == told
        assert campaign.verify() == len(self.log)
        # What `verify --receipt` adds to `verify`.
        for receipt in map(Receipt.parse, self.receipts):
            held = receipts.held(campaign._unit.log, receipt, len(self.log))
            assert held.shared + len(held.later) == receipt.number


@pytest.mark.parametrize("seed", range(SEEDS))
def test_copies_that_merge_each_other_agree_with_the_naive_model(db, seed, empty_ledger):
    seed = 2 * seed + ("://" in db)
    rng = random.Random(seed)
    with ExitStack() as stack:

        def copied(original, path):
            original.cli("export --force copy.jsonl")
            Ledger(str(empty_ledger(path)))("import copy.jsonl")
            campaign = stack.enter_context(Campaign.open(path))
            campaign._unit.log.db.run("PRAGMA synchronous = OFF")
            return Copy(path, campaign, original.marks)

        first = stack.enter_context(Campaign.create(db, game=chance.GAMES[seed % 4]))
        chance.play(rng, first, 8, chance.tell)
        home = Copy(db, first)
        copies = [home, copied(home, "laptop.db"), copied(home, "phone.db")]
        for _ in range(10):
            ours, theirs = rng.sample(copies, 2)
            for _ in range(12):
                rng.choice((ours, theirs)).go_on(rng)
            ours.merge(rng, theirs)
        for other in copies[1:]:
            home.merge(rng, other)
            other.campaign.verify()
        home.prove(first)
        assert_every_point_agrees(first, known_at=rng.choice(home.log).number)
        home.cli("rebuild")
        assert first.verify() == len(home.log)
        home.prove(copied(home, "again.db").campaign)
