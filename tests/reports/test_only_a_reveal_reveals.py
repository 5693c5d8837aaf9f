"""Two copies plant secrets, and correct and merge in every way that isn't meant to reveal."""

import json
import os
import random
import re
from contextlib import ExitStack, suppress
from itertools import count

import pytest

from ledger import Campaign, Refused
from tests.support import chance
from tests.support.cli import Ledger

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("LEDGER_TEST_EXAMPLES", "25")) // 3
REPORTS = ["status --all", "log --all --recorded", "audit --all", "since 1", "stats", "disputes"]


class Plot:
    """Each secret is a word or a number that is used once."""

    def __init__(self, file, campaign, rng, numbers, born):
        self.file, self.campaign, self.rng, self._numbers = file, campaign, rng, numbers
        self.born = born
        """What was a secret from the start, on either copy."""
        self.marked = set()
        """What has been made one on this copy."""

    def word(self, secret=True):
        word = f"xq{next(self._numbers)}x"
        self.born.update([word] * secret)
        return word

    def someone(self, **wanted):
        table = self.campaign.status(all=True).characters
        ids = [who.id for who in table if all(getattr(who, f) == v for f, v in wanted.items())]
        return self.rng.choice(ids or [0])

    def event(self, *kinds):
        log = chance.records(self.campaign)
        return self.rng.choice([r for r in log if r.kind in kinds or not kinds] or log[:1])

    def plant(self):
        campaign, word = self.campaign, self.word
        hidden, seen = self.someone(hidden=True), self.someone(hidden=False)
        sheet = {"endurance": 4, "drive": next(self._numbers)}
        match self.rng.randrange(19):
            case 0:
                self.born.add(str(sheet["drive"]))
                campaign.add(word(), hidden=True, note=word(), **sheet)
            case 1:
                self.born.add(str(sheet["drive"]))
                campaign.add(word(False), npc=True, note=word(), **sheet)
            case 2:
                campaign.add(word(False), note=word(False), endurance=4)
            case 3:
                campaign.hit(seen, 1, by=hidden, note=word())
            case 4:
                campaign.hit(hidden, 1, by=seen, location=word())
            case 5:
                campaign.condition(hidden, condition=word())
            case 6:
                campaign.rename(hidden, word())
            case 7:
                (note,) = campaign.note(word(), secret=True).events
                campaign.note(word(), about=note)
            case 8:
                campaign.note(word(False))
            case 9:
                campaign.hide(seen, note=word())
            case 10:
                campaign.hit(seen, 1, **chance.place(self.rng, chance.records(campaign)))
            case 11:
                self.rng.choice((campaign.start_combat, campaign.round, campaign.end_combat))()
            case 12:
                campaign.condition(seen, condition=word(), secret=True, protection=1, rounds=2)
            case 13:
                campaign.condition(seen, condition=word(False), through=hidden or None)
                campaign.next(self.someone())
            case 14:
                for one in campaign.character(seen).conditions[:1]:
                    campaign.condition(seen, off=one.name)
            case 15:
                campaign.counter(foe := self.someone(npc=True), label=(label := word()), max=2)
                campaign.spend(foe, label)
            case 16:
                campaign.encounter_add(word(), word(), endurance=2)
            case _:
                self.mark()

    def mark(self):
        record = self.event("add", "note", "condition")
        switch = "secret" if record.kind != "add" else self.rng.choice(("hidden", "npc"))
        self.campaign.amend(record.number, reason=self.word(), **{switch: True})
        fields = json.loads(record.body)
        own = {"secret": ["text", "condition"], "hidden": ["name", "note"], "npc": ["note"]}[switch]
        self.marked.update(fields[name] for name in own if fields.get(name, "").startswith("xq"))

    def correct(self):
        campaign, rng, log = self.campaign, self.rng, chance.records(self.campaign)
        some = [chance.stretch(rng, log) for _ in range(rng.choice((1, 1, 2)))]
        kinds = {log[number - 1].kind for number in some if isinstance(number, int)}
        match rng.randrange(9):
            case 0:
                campaign.undo()
            case 1 | 2 if not (kinds and kinds <= {"hide", "amend"}):
                campaign.undo(*some)
            case 3:
                campaign.undo(self.event("merge", "move", "unite").number)
            case 4 if not (kinds and kinds <= {"reveal", "merge"}):
                campaign.redo(*some * rng.randint(0, 1))
            case 5:
                campaign.move(*some, **chance.place(rng, log))
            case 6:
                campaign.unite(self.someone(), into=self.someone())
            case 7:
                campaign.amend(self.event("hit").number, 2, by=self.someone())
            case 8:
                campaign.amend(self.event("note").number, about=self.event().number)

    def assert_kept(self, campaign=None):
        campaign = campaign or self.campaign
        points = [f"--{way} {self.event().number}" for way in ("at", "known-at")]
        lines = [*REPORTS, *(f"{report} {point}" for report in REPORTS[:2] for point in points)]
        for line in lines:
            reply = campaign.run(line, player="Kim")
            assert reply.ok or line not in REPORTS, reply.text
            said = re.sub(r"[0-9a-f]{8}-\d+-[0-9a-f]{32}", "", f"{reply.text} {reply.data}")
            assert {*re.findall(r"xq\d+x|\b\d{4}\b", said)} & (self.born | self.marked) == set(), (
                line
            )


@pytest.mark.parametrize("seed", range(SEEDS))
def test_players_learn_no_secret_from_any_correction(seed, empty_ledger):
    rng, numbers, born = random.Random(seed), count(7000), set()
    home = Ledger(str(empty_ledger("home.db")))
    home.play("init Home", "add John --endurance 4", "add Spy --endurance 4 --hidden")
    home.play("reveal spy", "hit spy 1", "hide spy", "backup laptop.db")
    with ExitStack() as stack:
        plots = [
            Plot(file, stack.enter_context(Campaign.open(file)), rng, numbers, born)
            for file in ("home.db", "laptop.db")
        ]
        for plot in plots:
            plot.campaign._unit.log.db.run("PRAGMA synchronous = OFF")
        for _ in range(8):
            ours, theirs = rng.sample(plots, 2)
            for _ in range(20):
                plot = rng.choice(plots)
                with suppress(Refused):
                    (plot.plant if rng.random() < 0.55 else plot.correct)()
            ours.assert_kept()
            with suppress(Refused):
                ours.campaign.merge(theirs.file)
                ours.marked |= theirs.marked
            ours.assert_kept()
        with Campaign.create("home.db", "Again", game="blacksad", source="Home") as again:
            plots[0].assert_kept(again)
        assert plots[0].campaign.verify() > 40
