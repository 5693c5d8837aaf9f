"""An amount means what it says: its notation, its types, and the dice of a critical hit."""

from itertools import product

import pytest

from ledger import Campaign, dice


@pytest.fixture
def cave():
    with Campaign.create(game="5e", author="gm") as campaign:
        campaign.add("Ogre", hp=900, ac=12, npc=True)
        campaign.add("Fern", hp=900, resist=["slashing"], vulnerable=["fire"])
        campaign.add("Thug", hp=900, count=2)
        yield campaign


def lost(campaign):
    return [900 - who.hp for who in campaign.status().characters[:4]]


def stored(campaign, line):
    reply = campaign.run(line)
    assert reply.ok, reply.text
    return campaign.log(limit=1).events[0].fields


@pytest.mark.parametrize(
    ("formula", "faces", "total"),
    [
        *(("7*2", (), 14), ("7/2", (), 3), ("2+3*4", (), 14), ("(2+3)*4", (), 20)),
        *(("(2d6+3)/2", (6, 4), 6), ("d%", (73,), 73), ("10-(1d4-1)", (3,), 8)),
        *((f"4d6{drop}", (2, 6, 1, 5), 13) for drop in ("dl1", "pl1", "d1", "k3")),
        *((f"4d6{drop}", (2, 6, 1, 5), 8) for drop in ("dh1", "ph1", "kl3")),
        *(("2d6ro<3", (2, 3, 1), 4), ("2d6rr<3", (2, 3, 1, 2, 6), 9), ("2d6ro1ro2", (1, 3, 2), 5)),
        *(("2d6r<2", (2, 3, 1, 4), 7), ("3d6mi2", (1, 2, 5), 9), ("2d6ma4", (6, 3), 7)),
        *((f"2d6{explode}", (6, 2, 6, 3), 17) for explode in ("!", "e6", "e", "e>5", "!>6")),
        *(("1d20+5 adv", (3, 17), 22), ("d20dis+5", (3, 17), 8), ("1d20 adv dis", (3,), 3)),
    ],
)
def test_the_notation_of_avrae_and_roll20(formula, faces, total):
    formula, waiting = dice.spelled(formula), list(faces)
    assert dice.roll(dice.ToRoll(formula), lambda *_: (waiting.pop(0),)) == faces
    assert dice.total(formula, faces) == total
    dice.check("Damage", dice.Thrown("damage", formula, faces))


@pytest.mark.parametrize(
    "formula", ["2d4kh1+5", "d4-d4", "(3d4+1)/2", "3d4dl1*2", "2d4mi2", "2d4ro1", "9/1d4", "d4ma3"]
)
def test_the_range_is_that_of_every_roll(formula):
    every = [dice.total(formula, faces) for faces in product(range(1, 5), repeat=4)]
    assert dice.range_of(formula) == dice.Range(formula, min(every), max(every))


@pytest.mark.parametrize(
    ("words", "damage"),
    [
        *((f"ogre {sum}", [14, 0, 0, 0]) for sum in ("7 * 2", "7 *2", "7* 2", "7 × 2", "15 -1")),
        *(("ogre ( 3 + 4 ) * 2", [14, 0, 0, 0]), ("ogre 29 / 2 fern 3 +1", [14, 4, 0, 0])),
        *(("ogre 3d1 -1d1", [2, 0, 0, 0]), ("ogre 2-3", [0] * 4), ("thug 2 +3", [0, 0, 0, 3])),
        *(("* 2", [2] * 4), ("ogre 7 thug* 2", [7, 0, 2, 2]), ("thug 2 3 * 2", [0, 0, 0, 6])),
        *(("fern 4 fire", [0, 8, 0, 0]), ("fern 4 Fire ogre 3 cold", [3, 8, 0, 0])),
        ("fern 8d1[slashing]+3d1[fire]", [0, 10, 0, 0]),
        ("fern 5d1+3 [slashing] + 1 [fire] + 2", [0, 10, 0, 0]),
        ("fern 8 + 3[fire] --type slashing", [0, 10, 0, 0]),
        ("fern 8 slashing + 3 fire", [0, 10, 0, 0]),
    ],
)
def test_arithmetic_is_never_taken_for_another_target(cave, words, damage):
    assert cave.run(f"hit {words}").ok and lost(cave) == damage


@pytest.mark.parametrize(
    "typed",
    [
        *("2d", "2d6+", "4dF", "2d6x2", "7 x 2", "7 *", "(2d6", "2d6)", "1d6!!", "2d6kh1kl1"),
        *("1d6 adv", "2d6ro<", "1d1e", "1d6rr<7", "100d6ro<7", "d6^2", "1.5*2", "3d6>4"),
    ],
)
def test_what_starts_like_dice_gets_an_error_about_dice(cave, typed):
    reply = cave.run(f"hit ogre {typed}")
    assert not reply.ok and "dice" in reply.data["error"] and lost(cave) == [0] * 4


def test_a_type_that_is_also_a_name_is_never_guessed(cave):
    cave.add("Fire Imp", hp=9)
    assert "could be a type, or Fire Imp" in cave.run("hit fern 4 fire ogre 3").text
    assert cave.run("hit fern 4 fire imp 3").ok and cave.run("hit fern 1 fire").ok
    assert (lost(cave), cave.character("imp").hp) == ([0, 6, 0, 0], 6)


def test_a_sum_needs_no_quotes_in_a_roll_an_option_or_an_amendment(cave):
    assert stored(cave, "roll fern 1d20 -1")["thrown"]["formula"] == "1d20-1"
    assert stored(cave, "add Ada --hp 9 --initiative 1d1 + 2")["name"] == "Ada"
    cave.hit("fern", 1)
    assert stored(cave, "amend last 7 * 2 fire")["type"] == "fire" and lost(cave)[1] == 28


def test_the_other_games_take_a_type_after_the_number_and_hide_a_dry_runs_faces(john):
    assert john.json("hit john 9 blunt")["lines"][0]["fields"]["type"] == "blunt"
    john("roll john --dice 1,2")
    for line in ("roll john --pool 4", "roll john --action 3", "amend last --pool 4"):
        preview = john.json(f"{line} --dry-run")
        assert not (preview["previewed"] or preview["lines"] or preview["revisions"])
        assert not preview.get("dice")


def test_a_critical_hit_rolls_its_dice_twice(cave):
    reply = cave.run('hit ogre 1d8+3 --plus "2d1 fire" --critical')
    (hit,) = (line["fields"] for line in reply.data["lines"])
    assert hit["thrown"]["formula"] == "2d8+3" and hit["damage"] == sum(hit["thrown"]["faces"]) + 3
    assert hit["plus"][0]["damage"] == 4 and "2d8+3" in reply.text and "doubled" in reply.text
    assert stored(cave, "hit ogre 3d1kh2*3 --critical")["damage"] == 12
    assert [stored(cave, f"hit ogre {n} --critical")["damage"] for n in ("11", "8+3")] == [11, 11]


def test_amending_critical_keeps_the_dice_that_were_rolled(cave):
    (first,) = stored(cave, "hit ogre 1d99+3 fern 2d1")["thrown"]["faces"][:1]
    faces = cave.log("ogre", limit=1).events[0].fields["thrown"]["faces"]
    assert stored(cave, "amend last --critical --whole")["damage"] == 4 * first
    doubled = cave.log("ogre", limit=1).events[0].fields["thrown"]["faces"]
    assert doubled[:1] == faces and lost(cave)[0] == sum(doubled) + 3
    cave.run("amend last --unset critical --whole")
    assert lost(cave)[:2] == [faces[0] + 3, 2]


def test_a_natural_20_is_a_critical_hit_and_is_counted_once(cave):
    assert "a critical hit" in cave.run("roll fern 25 --natural 20 --against ogre").text
    assert "critical" not in cave.run("roll fern 25 --natural 20 --vs 10").text
    cave.hit("ogre", 5, by="fern", critical=True), cave.hit("t1", 5, by="fern", critical=True)
    cave.roll("ogre", 25, natural=20, against="fern")
    for view in (False, True):
        counts = {t.name: t.critical_hits for t in cave.stats(player=view).characters}
        assert (counts["Fern"], counts["Ogre"]) == (2, 1)


@pytest.mark.parametrize(
    ("roll", "after"),
    [
        *(("18+2", (0, 1, 0)), ("1+3", (0, 0, 2)), ("1+19", (0, 0, 2)), ("8+2", (0, 1, 0))),
        *(("11 -2", (0, 0, 1)), ("20-15", (1, 0, 0)), ("1d20ma1+30", (0, 0, 2))),
        ("1d20mi10ma19+1d4", (0, 1, 0)),
    ],
)
def test_only_the_die_of_a_death_save_is_a_natural_1_or_20(cave, roll, after):
    cave.hit("fern", 900)
    assert cave.run(f"save fern {roll}").ok
    fern = cave.character("fern")
    assert (fern.hp, fern.death_successes, fern.death_failures) == after
    cave.amend("last", 9)
    assert cave.character("fern").death_failures == 1
    assert not cave.run("save fern 2+1d20").ok and "18+4" in cave.run("save fern 22").text


def test_ignoring_resistance_leaves_vulnerability(cave):
    cave.hit("fern", 8, type="slashing", plus=["7 fire"], ignore_resistance=True)
    assert lost(cave)[1] == 22


@pytest.mark.parametrize(
    ("blow", "damage"),
    [
        *(("8 slashing", 0), ("8 piercing", 0), ("8 bludgeoning --ignore-resistance", 0)),
        *(("8 slashing --magical", 8), ("8[magical piercing]", 8), ("8 slashing + 3 fire", 3)),
    ],
)
def test_only_a_magical_weapon_gets_past_a_nonmagical_defence(cave, blow, damage):
    cave.set("ogre", immune=["nonmagical"])
    assert cave.run(f"hit ogre {blow}").ok and lost(cave)[0] == damage
