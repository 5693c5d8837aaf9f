"""Random stories and corrections, against a second model that shares no code with the game."""

import random

import pytest

from ledger import Campaign
from ledger.errors import Refused
from tests.support.naive_5e import LISTS, Naive

pytestmark = pytest.mark.slow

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


def test_totals_leaders_and_turning_points_agree_with_the_model():
    for seed in range(12):
        rng, names = random.Random(seed), ("Ada", "Bo", "Cy")
        with Campaign.create(f"{seed}.db", game="5e") as campaign:
            for name in names:
                campaign.add(name, hp=10)
            campaign.start_combat()
            story = _some_fight(rng, campaign, names)
            figures, _ = _counted(story, names)
            report = campaign.stats()
            for tally in report.characters:
                assert {key: getattr(tally, key) for key in FIGURES} == figures[tally.name]
            leaders = {leader.question: leader.text for leader in report.leaders}
            for key, question in QUESTIONS.items():
                most = max(own[key] for own in figures.values())
                leading = [name for name in names if most and figures[name][key] == most]
                assert [name for name in names if name in leaders.get(question, "")] == leading

            gone = rng.choice(story[:-1])
            campaign.undo(gone[0])
            was, now = (_counted(s, names)[1] for s in (story, [e for e in story if e != gone]))
            for point in campaign.audit().summary.turning_points:
                key = point.name, point.field
                assert _at(was, key, point.event) == point.before != point.after
                assert _at(now, key, point.event) == point.after


FIGURES = ("hits_taken", "hits_dealt", "damage_taken", "damage_dealt", "damage_effective")
FIGURES += ("knockouts", "knockouts_dealt", "kills", "healing_given", "healing_received")
QUESTIONS = {
    "damage_taken": "Took the most",
    "damage_effective": "Did the most",
    "knockouts_dealt": "Most knockouts dealt",
    "kills": "Killed the most",
    "healing_given": "Healed the most",
}


def _some_fight(rng, campaign, names):
    story, models = [], {name: Naive(10, False) for name in names}
    for _ in range(30):
        name, by = rng.sample(names, 2)
        kind, amount = rng.choice(["hit", "hit", "heal", "save"]), rng.randint(1, 12)
        if models[name].take(kind, amount):
            options = {} if kind == "save" else {"by": by}
            (number,) = getattr(campaign, kind)(name, amount, **options).events
            story.append((number, name, by, kind, amount))
    return story


def _counted(story, names):
    """Each one's figures; and whether each is conscious and dead after each event."""
    models = {name: Naive(10, False) for name in names}
    figures, states, last_by = {name: dict.fromkeys(FIGURES, 0) for name in names}, [], {}
    for number, name, by, kind, amount in story:
        model = models[name]
        hp = model.hp
        if not model.take(kind, amount):
            continue
        added = []
        if kind == "hit":
            last_by[name], fell = by, hp > 0 == model.hp and not model.dead
            added = [(name, "hits_taken", 1), (by, "hits_dealt", 1), (name, "knockouts", fell)]
            added += [(name, "damage_taken", amount), (by, "damage_dealt", amount)]
            added += [(by, "damage_effective", hp - model.hp), (by, "knockouts_dealt", fell)]
        elif kind == "heal":
            added = [
                (by, "healing_given", model.hp - hp),
                (name, "healing_received", model.hp - hp),
            ]
        for who, key, more in [*added, *([(last_by[name], "kills", 1)] if model.dead else [])]:
            figures[who][key] += more
        states.append((number, {(name, "conscious"): model.hp > 0, (name, "dead"): model.dead}))
    return figures, states


def _at(states, key, event):
    values = [state[key] for number, state in states if number <= event and key in state]
    return values[-1] if values else key[1] == "conscious"
