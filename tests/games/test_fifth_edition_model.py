"""Random stories and corrections, against a second model that shares no code with the game."""

import random

import pytest

from ledger import Campaign
from ledger.errors import Refused
from tests.support.naive_5e import LISTS, Naive

TYPES = ("fire", "cold", "acid")
KEYS = ("hp", "max_hp", "temp_hp", "death_successes", "death_failures", "stable", "dead")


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
