"""Random stories and corrections, against a second model that shares no code with the game."""

import random

import pytest

from ledger import Campaign
from ledger.errors import Refused

TYPES = ("fire", "cold", "acid")
LISTS = ("resist", "vulnerable", "immune")
KEYS = ("hp", "max_hp", "temp_hp", "death_successes", "death_failures", "stable", "dead")


class Naive:
    """One point of damage at a time. A method returns False where the rules refuse it."""

    def __init__(self, hp, mortal):
        self.hp = self.max_hp = hp
        self.temp_hp, self.saves, self.stable, self.dead = 0, "", False, False
        self.lists, self.mortal = dict.fromkeys(LISTS, ()), mortal
        self.sheet_hp, self.asleep = hp, False

    death_successes = property(lambda self: self.saves.count("+"))
    death_failures = property(lambda self: min(3, self.saves.count("-")))

    def take(self, kind, *args, **options):
        if self.dead and not options.get("alive"):
            return False
        if getattr(self, kind)(*args, **options) is False:
            return False
        self.hp = min(self.hp, self.max_hp)
        if self.death_successes == 3:
            self.bandage()
        if self.hp:
            self.saves, self.stable = "", False
        self.asleep &= self.hp > 0
        self.dead |= self.death_failures == 3 or not self.max_hp
        return True

    def set(self, hp=None, **lists):
        more, self.lists = (hp or self.sheet_hp) - self.sheet_hp, self.lists | lists
        self.sheet_hp, self.max_hp = self.sheet_hp + more, max(0, self.max_hp + more)

    def drain(self, points):
        self.max_hp = max(0, self.max_hp - points)

    def net(self, damage, type, half, ignore):
        resist, vulnerable, immune = ({type, "all"} & {*self.lists[key]} for key in LISTS)
        if immune or ignore:
            return 0 if immune else damage >> half
        return damage >> half >> bool(resist) << bool(vulnerable)

    def hit(self, damage, type, half, critical, plus, ignore_resistance, knock_out):
        parts = [(damage, type), *((int(one.split()[0]), one.split()[1]) for one in plus)]
        damage = sum(self.net(*part, half, ignore_resistance) for part in parts)
        was_up, spare = self.hp > 0, 0
        for _ in range(damage):
            if self.temp_hp:
                self.temp_hp -= 1
            elif self.hp:
                self.hp -= 1
            else:
                spare, self.stable = spare + 1, False
        if knock_out and was_up and not self.hp:
            self.hp, self.asleep = 1, True
        elif spare >= self.max_hp or (was_up and not self.hp and self.mortal):
            self.dead = True
        elif spare and not was_up:
            self.saves += "--" if critical else "-"

    def save(self, d20):
        if self.hp or self.stable:
            return False
        self.hp = int(d20 == 20)
        self.saves += "--" if d20 == 1 else "-" if d20 <= 9 else "+"
        return True

    def heal(self, points):
        self.hp += points
        self.asleep &= not points

    def temp(self, points, replace):
        if replace or points > self.temp_hp:
            self.temp_hp = points

    def bandage(self):
        if (self.hp or self.stable) and not self.asleep:
            return False
        self.saves, self.stable, self.asleep = "", True, False
        return True

    def rest(self):
        if not self.hp:
            return False
        self.hp = self.max_hp = self.sheet_hp
        self.temp_hp, self.asleep = 0, False
        return True

    def overrule(self, hp, alive, reason):
        if self.dead:
            self.dead, self.saves = False, ""
        self.max_hp = self.max_hp or self.sheet_hp
        self.hp, self.asleep = (self.hp, self.asleep) if hp is None else (hp, False)


def some_event(rng, now):
    """A kind, its numbers and its options; mostly one that suits how they stand."""
    rarely = lambda: rng.random() < 0.25  # noqa: E731
    if now.dead and not rarely():
        return "overrule", [], {"hp": rng.choice([None, 0, 5, 99]), "alive": True, "reason": "x"}
    if not (now.hp or now.stable) and rng.random() < 0.6:
        return "save", [rng.choice([1, 2, 9, 10, 10, 15, 19, 20])], {}
    blow = {"type": rng.choice([None, *TYPES]), "half": rarely(), "critical": rarely()}
    blow |= {"ignore_resistance": rarely(), "knock_out": rarely()}
    blow["plus"] = [f"{rng.randint(0, 5)} poison"] if rarely() else []
    types = rng.sample([*TYPES, "all"], rng.choice([0, 0, 1, 2]))
    return rng.choice(
        [
            *[("hit", [rng.randint(0, rng.choice([6, 24]))], blow)] * 7,
            ("drain", [rng.randint(0, 6)], {}),
            ("heal", [rng.randint(0, 9)], {}),
            ("temp", [rng.randint(0, 6)], {"replace": rarely()}),
            ("set", [], {"hp": rng.choice([None, 7, 12]), rng.choice(LISTS): types}),
            *(("save", [12], {}), ("bandage", [], {}), ("rest", [], {})),
        ]
    )


def replay(story, mortal):
    """After each event: its number, whether it counts, and the model."""
    model = Naive(10, mortal)
    for number, (kind, args, options) in story:
        yield number, model.take(kind, *args, **options), model


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("npc", "saves"), [(False, "no"), (True, "no"), (True, "yes")])
def test_every_point_of_a_corrected_story_agrees_with_the_model(npc, saves, seed):
    rng, story, mortal = random.Random(f"{npc}{saves}{seed}"), [], npc and saves == "no"
    with Campaign.create(game="5e") as campaign:
        if saves == "yes":
            campaign.set_rule("npc-death-saves", "yes")
        campaign.add("Ada", hp=10, npc=npc)
        for _ in range(100):
            place = rng.randrange(len(story)) if story and rng.random() < 0.2 else len(story)
            late = {"before": story[place][0]} if story[place:] else {}
            if late and rng.random() < 0.3:
                campaign.undo(story.pop(place)[0])
            elif late and story[place][1][1] and rng.random() < 0.5:
                number, (kind, args, _) = story[place]
                args[0] = args[0] % 20 + 1
                try:
                    campaign.amend(number, args[0])
                except Refused:  # A stranded event can't be amended to stay so.
                    assert number in campaign.run("status").data["stranded"]
                    campaign.undo(story.pop(place)[0])
            else:
                *_, (_, _, model) = (0, True, Naive(10, mortal)), *replay(story[:place], mortal)
                kind, args, options = event = some_event(rng, model)
                record = getattr(campaign, kind)
                if model.take(kind, *args, **options):
                    story.insert(place, (record("ada", *args, **options, **late).events[0], event))
                else:
                    with pytest.raises(Refused):
                        record("ada", *args, **options, **late)
        stranded = []
        for number, counts, model in replay(story, mortal):
            found = campaign.character("ada", at=number)
            assert {k: getattr(found, k) for k in KEYS} == {k: getattr(model, k) for k in KEYS}
            assert found.bloodied == (model.hp <= model.max_hp / 2)
            assert found.conscious == (model.hp > 0 and not (model.dead or model.asleep))
            stranded += [] if counts else [number]
        assert campaign.run("status").data["stranded"] == sorted(stranded)
        assert campaign.verify() > 50
