"""Sums and dice wherever an amount is typed, and rolls against a number or someone."""

import re
from itertools import product

import pytest

from ledger import Campaign, dice
from ledger.dice import notation
from ledger.errors import Refused


@pytest.fixture
def mine(db):
    """Ada is 2, Bram 3, and the imps 4 to 6."""
    with Campaign.create(db, game="5e", author="gm") as campaign:
        campaign.add("Ada", hp=900, ac=16, initiative_bonus=2)
        campaign.add("Bram", hp=900, initiative_bonus=-1)
        campaign.add("Imp", count=3, hp=9000, ac=73)
        yield campaign


def fields(outcome):
    return [line.fields for line in outcome.answer.lines]


@pytest.mark.parametrize(
    ("formula", "faces", "total"),
    [
        *(("11-3", (), 8), ("2d6+3", (4, 2), 9), ("d8-d4", (1, 4), -3)),
        *(("2d20kh1+5", (3, 17), 22), ("2d20kl", (3, 17), 3), ("4d6kh3+1d4", (1, 5, 6, 2, 4), 17)),
    ],
)
def test_a_formula_adds_up_the_faces_that_it_keeps(formula, faces, total):
    assert dice.total(formula, faces) == total
    pools = notation.pools(notation.tree(formula))
    sides = [range(1, pool.sides + 1) for pool in pools for _ in range(pool.dice)]
    every = [dice.total(formula, some) for some in product(*sides)]
    assert dice.range_of(formula) == dice.Range(formula, min(every), max(every))


@pytest.mark.parametrize(
    "typed",
    [
        "101d6",
        "60d6+41d4",
        "2d0",
        "0d6",
        "2d6kh3",
        "2d6+",
        "3/0",
        "99d999",
        "2d6x2",
        "1+" * 99 + "1",
    ],
)
def test_what_cannot_be_rolled_is_refused(john, typed):
    assert john.run("hit john", typed).code in (1, 2) and john.state("john")["resistance"] == 12


def test_one_roll_serves_all_the_targets_and_is_never_made_again(mine):
    first = mine.hit("imp*", "100d20+3", saved="i2", key="k")
    one, saved, three = fields(first)
    assert one["thrown"] == saved["thrown"] == three["thrown"]
    assert one["damage"] == sum(one["thrown"]["faces"]) + 3
    hp = [who.hp for who in mine.status("imp*").characters]
    assert hp == [9000 - one["damage"], 9000 - one["damage"] // 2, 9000 - one["damage"]]
    assert fields(mine.hit("imp*", "100d20+3", saved="i2", key="k")) == fields(first)
    mine.undo(), mine.redo(), mine.verify()
    assert [who.hp for who in mine.status("imp*").characters] == hp


def test_a_dry_run_gives_only_the_range(mine):
    for line in ("hit ada 2d6 + 3", 'hit ada 1 --plus "2d6+3 fire"', "amend 2 --initiative 2d6+3"):
        reply = mine.run(f"{line} --dry-run")
        assert reply.data["ranges"] == [{"formula": "2d6+3", "low": 5, "high": 15}]
        assert not (reply.data["changes"] or reply.data["lines"] or reply.data["revisions"])
        assert "2d6+3 gives 5 to 15" in reply.text
    assert mine.run("hit ada 11-3 --dry-run").data["changes"][0]["after"] == 892


def test_dice_are_counted_over_a_whole_blow_and_take_no_natural(mine):
    assert "101 dice" in mine.run('hit ada 50d2 --plus "51d2 fire"').text
    assert not mine.run("roll ada 1d20 --natural 20").ok


def test_every_amount_takes_dice(mine):
    with mine.batch():
        mine.hit("ada", "10d1"), mine.hit("ada", "1d4-9"), mine.heal("ada", "2d1+1")
        mine.temp("bram", "4d1"), mine.drain("bram", "9-2"), mine.pass_(1, "day", heal="1d1")
        mine.add("Cy", hp=3, initiative="1d1-4")
    assert [
        (who.hp, who.temp_hp, who.initiative) for who in mine.status("a", "b", "c").characters
    ] == [*((894, 0, None), (893, 4, None), (3, 0, -3))]


def test_the_other_games_take_them_too(john):
    john.play("hit john 3d1+2 --with Knife", "heal john --resistance 2d1", "initiative john 9+1d1")
    john.has("john", resistance=9, initiative=10)
    assert "John takes 5 (the ledger's 3d1+2: 1, 1, 1) with Knife" in john("log")
    assert john("log --csv").splitlines()[3].endswith(",Knife")
    assert "Only one number" in john.refused("hit john 1d4 --level 1+1", code=2)


def test_a_name_that_reads_like_a_die_is_a_name(john):
    john.play("add Drowned --count 4 --endurance 9", "hit d4 d1 2", "hit john d1+0")
    assert [john.state(who)["resistance"] for who in ("d1", "d4", "john")] == [25, 25, 11]


def test_an_amended_number_keeps_no_dice_of_another(mine):
    (hit,) = mine.hit("ada", "2d6").events
    first, _ = mine.amend(hit, 20), mine.amend(hit, 30)
    mine.undo(*first.events)
    assert mine.log(kind="hit").events[0].fields == {"character": 2, "damage": 30}
    mine.amend(hit, "3d1")
    assert mine.log(kind="hit").events[0].fields["thrown"]["faces"] == (1, 1, 1)


def test_initiative_is_rolled_once_for_like_extras_and_saves_once_for_each(mine):
    ada, bram, *imps = fields(mine.initiative(["ada", "bram", "imp*"], roll=True))
    assert [one["thrown"]["formula"] for one in (ada, bram, imps[0])] == [
        "1d20+2",
        "1d20-1",
        "1d20",
    ]
    assert ada["initiative"] == ada["thrown"]["faces"][0] + 2
    assert len({one["thrown"]["faces"] for one in fields(mine.initiative("imp*", "50d99"))}) == 1
    assert len({one["thrown"]["faces"] for one in fields(mine.roll("imp*", "40d20"))}) == 3
    with pytest.raises(Refused, match="don't go together"):
        mine.initiative("ada", 3, roll=True)


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        *(("15 --vs 15", True), ("14 --vs 15", False), ("14", None), ("14 --against bram", None)),
        *(("16 --against ada", True), ("15 --against ada", False), ("20 --against i1", False)),
        *(("21 --natural 20 --against i1", True), ("30 --natural 1 --against ada", False)),
        *(("21 --natural 20 --vs 25", False), ("-1 --vs 5", False)),
    ],
)
def test_a_roll_passes_if_it_reaches_its_number(mine, line, passed):
    said = mine.run(f"roll bram {line}").data
    assert (said["total"], said["passed"]) == (int(line.split()[0]), passed)
    assert mine.sql("SELECT name, passed FROM rolls").rows == [["Bram", passed]]


def test_the_ledgers_natural_20_hits_and_its_1_misses(mine):
    for formula, target in (("100d20kh1", "i1"), ("100d20kl1+50", "ada")):
        rolls = [mine.roll("bram", formula, against=target).roll for _ in range(4)]
        face = 20 if target == "i1" else 1
        assert {roll.passed for roll in rolls if face in roll.dice} == {face == 20}


def test_a_roll_meets_the_ac_as_corrected_and_names_the_hit_that_rested_on_it(mine):
    mine.start_combat()
    (roll,), (hit,) = mine.roll("i1", 17, against="ada").events, mine.hit("ada", 9, by="i1").events
    mine.set("ada", ac=20)
    assert not mine.audit().flagged
    amended = mine.amend(2, ac=18)
    assert [(c.event, c.name, c.field, c.after) for c in amended.consequences] == [
        (roll, "Imp 1", "passed", False)
    ]
    assert mine.since(hit, player=True).effects[0].consequences == amended.consequences
    assert f"The hit at #{hit} rests on the roll at #{roll}" in amended.warnings[0]
    assert (
        mine.show(hit).entry.flags == mine.show(hit, player=True).entry.flags == ["hit-after-miss"]
    )
    assert [line.number for line in mine.log("i1", kind="roll").events] == [roll]
    mine.round()
    assert not mine.show(*mine.hit("ada", 1, by="i1").events).entry.flags
    assert mine.verify()


def test_a_wound_that_turns_a_roll_names_its_hit_in_the_other_games(john):
    john.play("add Vera --endurance 9", "combat start", "hit john 1")
    john.play("roll john --dice 6,2 --against vera", "hit vera 5 --by john")
    assert "The hit at #7 rests on the roll at #6" in john("amend 5 9")
    flags = lambda: john.json("show 7")["entry"]["flags"]  # noqa: E731
    assert flags() == ["hit-after-miss"]
    john("roll john --dice 10,10,10 --against vera --before 7")
    assert flags() == []


def test_a_dying_turn_without_a_save_is_flagged_once_it_is_over(mine):
    mine.hit("ada", 900), mine.start_combat()
    (skipped,) = mine.next("ada").events
    assert not mine.audit().flagged
    mine.next("bram"), mine.round(), mine.next("ada"), mine.save("ada", 12), mine.next("bram")
    assert mine.audit().flagged == [skipped]
    assert mine.show(skipped).entry.flags == ["save-skipped"]


def test_players_never_see_a_foes_ac_or_dice(mine):
    mine.seat("Kim", "ada")
    mine.add("Shade", hp=9, ac=73, hidden=True)
    mine.roll("i1", "72+1d1", against="ada"), mine.initiative("imp*", "1d1+72")
    mine.heal("i1", "72+1d1"), mine.roll("ada", 5, against="shade"), mine.set("i2", ac=73)
    mine.hit("ada", 1, by="shade", weapon="Shade's claw")
    replies = [mine.run("roll ada 19 --against i1", player="Kim")]
    assert replies[0].data["passed"] is False and replies[0].data["tn"] is None
    lines = ["audit --all", "log --all --recorded", "status i1", "why i1 ac", "why ada"]
    lines += (f"show {number}" for number in range(2, 20))
    for reply in [*replies, *(mine.run(line, player="Kim") for line in lines)]:
        assert not leaks(f"{reply.text} {reply.data}"), reply.text
    assert "Imp 1 rolls against Ada: a hit." in mine.run("log", player="Kim").text


def leaks(text):
    text = re.sub(r"\w{8}-\d+-\w{32}|\b[0-9a-f-]{8,}|\d\d:\d\d:[\d.]+", "", text)
    return re.search(r"(?<!\d)7[23](?!\d)|Shade", text)
