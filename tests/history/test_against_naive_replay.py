import os
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from ledger import Campaign
from tests.support import chance, naive, referee
from tests.support.chance import GAMES

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("LEDGER_TEST_EXAMPLES", "25"))
luck = st.integers(0, 2**32).map(random.Random)
authors = st.sampled_from(["ann", "ben"])


def assert_every_point_agrees(campaign, known_at=None):
    log = chance.records(campaign)
    if known_at:
        log = referee.known(log, known_at)
    for at, expected in naive.replay(log).items():
        found = campaign.status(all=True, at=at, known_at=known_at)
        assert naive.plain(found) == expected, f"--at {at} --known-at {known_at}"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seed", range(3))
def test_the_state_at_every_point_equals_a_replay_from_nothing(game, seed):
    with Campaign.create(game=game) as campaign:
        chance.play(random.Random(seed), campaign, 150, chance.tell)
        assert_every_point_agrees(campaign)


CLOCKWORK = (
    *("next", "next", "next", "condition", "condition", "condition", "round", "initiative"),
    *("retire", "return_", "start_combat", "end_combat", "rest", "pass_", "counter", "spend"),
    *("hit", "die", "set_rule", "add"),
)


@pytest.mark.parametrize("seed", range(EXAMPLES // 3))
def test_conditions_counters_and_time_agree_under_corrections(seed):
    def step(rng, campaign):
        if (luck := rng.random()) < 0.2:
            return chance.anything(rng, campaign)
        if luck < 0.3:
            return chance.turn(rng, campaign, "undo", bare=False)
        placed = chance.place(rng, chance.records(campaign)) if luck < 0.42 else {}
        return (
            chance.move(rng, campaign)
            if luck > 0.94
            else chance.tell(rng, campaign, rng.choice(CLOCKWORK), **placed)
        )

    with Campaign.create(game=("5e", "blacksad")[seed % 2]) as campaign:
        chance.play(random.Random(seed), campaign, 220, step)
        assert_every_point_agrees(campaign)
        assert_every_point_agrees(campaign, known_at=70)
        assert campaign.verify() > 70


@pytest.mark.parametrize(("game", "seed"), [("combined", 0), ("combined", 1), ("5e", 2)])
def test_a_long_corrected_story_agrees_on_both_databases(db, game, seed):
    with Campaign.create(db, game=game) as campaign:
        chance.play(random.Random(seed), campaign, 200)
        assert_every_point_agrees(campaign)
        assert_every_point_agrees(campaign, known_at=60)
        assert campaign.verify() > 100


@pytest.mark.parametrize("seed", range(EXAMPLES // 5))
def test_corrections_made_one_by_one_leave_the_rows_that_one_pass_makes(seed, empty_ledger):
    rng = random.Random(seed)
    with Campaign.create(empty_ledger("campaign.db")) as campaign:
        campaign._unit.log.db.run("PRAGMA synchronous = OFF")
        chance.play(rng, campaign, rng.randint(0, 150), chance.tell)
        chance.play(rng, campaign, 150)
        assert campaign.verify() > 50


def test_a_pile_of_wounds_that_nobody_heals_stays_exact():
    rng = random.Random(5)
    with Campaign.create(game="bastards") as campaign:
        campaign.add("Otto")
        for _ in range(40):
            campaign.hit("Otto", rng.randint(1, 5))
        for _ in range(60):
            chance.anything(rng, campaign)
        assert_every_point_agrees(campaign)
        assert campaign.verify() > 42


class TwoAuthors(RuleBasedStateMachine):
    """Each author has a connection of their own, so each must notice what the other wrote."""

    def __init__(self, empty_ledger):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = empty_ledger(Path(self.folder.name, "campaign.db"))
        self.open = {}
        self.believed = {}

    @initialize(game=st.sampled_from(list(GAMES)), rng=luck)
    def begin(self, game, rng):
        self.open["ann"] = self.ann = Campaign.create(self.path, game=game, author="ann")
        self.open["ben"] = Campaign.open(self.path, author="ben")
        for campaign in self.open.values():
            campaign._unit.log.db.run("PRAGMA synchronous = OFF")
        chance.play(rng, self.ann, 6, chance.tell)

    def checked(self, command):
        before = chance.records(self.ann)
        old, was_stranded = naive.replay(before)[None]
        outcome = command()
        log = chance.records(self.ann)
        assert log[: len(before)] == before
        assert [r.number for r in log[len(before) :]] == (outcome.events if outcome else [])
        new, stranded = now = naive.replay(log)[None]
        assert naive.plain(self.ann.status(all=True)) == now
        self.believed[len(log)] = now
        if outcome:
            assert outcome.stranded == sorted(set(stranded) - set(was_stranded))
            assert not set(outcome.events) & set(stranded)
            old, new = ({c["id"]: c for c in side} for side in (old, new))
            moved = {
                (id, field)
                for id in old.keys() | new.keys()
                for field in (new.get(id) or old[id]).keys() - {"id"}
                if old.get(id, {}).get(field) != new.get(id, {}).get(field)
                and (
                    field not in ("conditions", "counters", "excused")
                    or any(s.get(id, {}).get(field) for s in (old, new))
                )
            }
            own = naive.NOT_ON_THE_SHEET
            assert {(c.id, c.field) for c in outcome.changes if c.field not in own} == moved
        return outcome

    @rule(author=authors, rng=luck)
    def tell(self, author, rng):
        for _ in range(2):
            self.checked(lambda: chance.tell(rng, self.open[author]))

    @rule(author=authors, rng=luck)
    def insert(self, author, rng):
        self.checked(lambda: chance.insert(rng, self.open[author]))

    @rule(author=authors, rng=luck)
    def amend(self, author, rng):
        self.checked(lambda: chance.amend(rng, self.open[author]))

    @rule(author=authors, rng=luck)
    def move(self, author, rng):
        self.checked(lambda: chance.move(rng, self.open[author]))

    @rule(author=authors, rng=luck, verb=st.sampled_from(["undo", "redo"]), bare=st.booleans())
    def undo_or_redo(self, author, rng, verb, bare):
        expected = referee.latest(chance.records(self.ann), author)
        if bare and verb == "undo":
            self.checked(lambda: chance.assert_takes_back(self.open[author], expected))
        else:
            self.checked(lambda: chance.turn(rng, self.open[author], verb, bare=bare))

    @rule(author=authors, rng=luck)
    def preview(self, author, rng):
        before = self.ann.receipt()
        chance.tell(rng, self.open[author], dry_run=True)
        assert self.ann.receipt() == before

    def teardown(self):
        if self.open:
            for known_at, then in self.believed.items():
                assert naive.plain(self.ann.status(all=True, known_at=known_at)) == then
            for known_at in range(1, self.ann.verify() + 1):
                assert_every_point_agrees(self.ann, known_at)
        for campaign in self.open.values():
            campaign.close()
        self.folder.cleanup()


def test_two_authors_agree_with_a_naive_replay_at_every_at_and_known_at(empty_ledger):
    run_state_machine_as_test(
        lambda: TwoAuthors(empty_ledger),
        settings=settings(max_examples=EXAMPLES, stateful_step_count=40),
    )
