"""What a table asks of its history, and reading a long story."""

from pathlib import Path

import pytest

from ledger import Campaign

STORY = """
init Mine --game 5e
add Ada --hp 20 --resist fire
add Wiz --hp 10
add Cleo --hp 30
session start One --played 2026-03-01
combat start Gate
add Thug --count 2 --hp 7 --ac 12
initiative ada 9
next
roll ada 15 --against t1
roll ada 3 --against t2
hit t1 5 --by ada --type slashing --with Sword
round
hit t1 t2 ada 20 --by wiz --type fire --with Fireball
combat end --clear
rest ada
session start Two --played 2026-03-08
pass 3 days
combat start
add Thug --count 2 --hp 7
hit wiz 8 --by t2 --type slashing --plus "4 poison"
save wiz 3
heal wiz 50 --by cleo
hit t2 3 --by wiz --with fireball
combat end --clear
session start Three --played 2026-03-15
pass 2 days
hit cleo 1
"""


@pytest.fixture
def mine(any_ledger):
    any_ledger.play(STORY)
    return any_ledger


def figures(found, *keys):
    return {one["name"]: tuple(one[key] for key in keys) for one in found["characters"]}


def test_each_question_has_its_figure(mine):
    found = mine.json("stats --party")
    assert figures(found, "damage_dealt", "damage_effective", "kills", "friendly_fire") == {
        "Ada": (5, 5, 0, 0),
        "Wiz": (53, 22, 2, 10),
        "Cleo": (0, 0, 0, 0),
    }
    keys = ("healing_given", "healing_received", "rolls", "rolls_passed")
    assert [*figures(found, *keys).values()] == [(0, 0, 2, 1), (0, 10, 0, 0), (10, 0, 0, 0)]
    assert [one["lowest"]["value"] for one in found["characters"]] == [10, 0, 29]
    assert sum(one["knockouts_dealt"] for one in mine.json("stats")["characters"]) == 1
    behind = {
        one["question"]: [line["what"] for line in mine.json("log", *one["events"])["events"]]
        for one in found["leaders"]
    }
    assert behind["Closest call"] == [
        "Wiz takes 8 slashing and 4 poison from Thug 2",
        "Wiz rolls 3 on a death save",
    ]
    assert behind["Hit their own side"] == ["Ada takes 20 fire from Wiz with Fireball"]
    assert [what[:6] for what in behind["Killed the most"]] == ["Thug 1", "Thug 2"]
    mine("roll wiz 5 --vs 1"), mine("roll wiz 5")
    assert "Wiz 1 of 1" in mine("stats") and '"rolls_passed": 1,' in mine("--json stats wiz")


def test_players_get_no_figure_that_rests_on_a_foes_numbers(mine):
    mine.play("add Ogre --hp 9 --npc", "hit ogre 5", "heal ogre 9 --by cleo", "roll ogre 5 --vs 3")
    found = mine.json("stats --player")
    assert figures(found, "damage_effective", "healing_given")["Wiz"] == (None, 0)
    assert figures(found, "healing_given")["Cleo"] == (None,)
    assert figures(found, "lowest", "healing_received", "rolls_passed")["Ogre"] == (None,) * 3
    assert [one["healing"] for one in found["who_healed_whom"]] == [10, None]


def test_hits_are_grouped_by_type_by_weapon_and_by_fight(mine):
    groups = lambda by: [[*one.values()][:-1] for one in mine.json(f"stats --by {by}")["groups"]]  # noqa: E731
    assert groups("type") == [
        *(["fire", 1, 3, 50, 10, 40], ["slashing", 2, 2, 13, 8, 5], ["poison", 1, 1, 4, 4, 0]),
        [None, 2, 2, 4, 1, 3],
    ]
    assert groups("with")[0] == ["Fireball", 2, 4, 53, 10, 43]
    assert [one["per_round"] for one in mine.json("stats --by combat")["periods"]] == [22.5, 3]
    assert "The party dealt 16.0 damage a round, over 3 rounds." in mine("stats --by combat")
    assert mine("stats --by with --csv").splitlines()[1].startswith("Fireball,2,4,53,10,43,")


def test_a_range_of_sessions_and_a_name_within_one(mine):
    assert mine.json("stats --session 2-3")["damage"] == 16
    assert "no session 9" in mine.refused("stats --session 2-9")
    ids = lambda line: {e["character"] for e in mine.json(line)["events"] if e["kind"] == "hit"}  # noqa: E731
    first, second = ids("log thug 2 --session 1"), ids("log thug 2 --session 2")
    assert len(first) == len(second) == 1 and ids("log thug 2 --session 1-2") == first | second
    assert ids("log --by t2 --session 2-3") == {3}


def test_a_record_dates_the_last_rest_and_each_hurt(mine):
    rest = mine.json("stats ada")["record"]["last_rest"]
    assert (rest["session"], rest["played"][:10], rest["day"], rest["days_ago"]) == (
        *(1, "2026-03-01", 1, 5),
    )
    assert "in session 3, played 2026-03-15, on day 6" in mine("stats cleo")
    mine.play("die wiz", "pass 1 day --rest")
    assert mine.json("stats ada")["record"]["last_rest"]["day"] == 7
    assert mine.json("stats wiz")["record"]["last_rest"] is None


def test_the_other_games_credit_a_death_and_date_a_wound(john):
    john.play("add Vera --endurance 3", "session start", "hit john 9 --by vera --location arm")
    john.play("heal john --resistance 2 --by vera", "bandage john", "pass 4 days")
    john.play("hit vera 30 --by john", "die vera")
    found = john.json("stats")
    assert figures(found, "kills", "damage_effective", "healing_given") == {
        "John": (1, 9, 0),
        "Vera": (0, 9, 2),
    }
    assert "Level 2 wound, arm: #5, in session 1" in (said := john("stats john"))
    assert "Injured since: #5" in said and "(4 days ago)" in said


def test_bleeding_out_is_the_last_attackers_doing(ledger):
    ledger.play("init --game bastards", "add Ada", "add Thug --npc", "hit thug 5 --by ada")
    ledger.play("bleed", "bleed", "die thug")
    assert figures(ledger.json("stats"), "knockouts_dealt", "kills")["Ada"] == (1, 1)
    assert figures(ledger.json("stats --player"), "biggest_hit")["Ada"] == (None,)


def test_like_extras_are_one_row_and_a_recap_says_whom_it_leaves_out(mine):
    assert "Thug × 4" in (said := mine("stats")) and "Thug 1  " not in said
    assert "Wiz → Thug × 3" in mine("stats wiz")
    mine.play(*(f"add P{letter} --hp 9\nhit P{letter} 1" for letter in "abcdefghijklmno"))
    assert "And 4 more" in mine("recap")


def test_the_story_has_headings_and_no_turns_unless_asked(mine):
    said = mine("log --all")
    assert "\nSession 1: One · Combat 1: Gate\n#6 " in said and "\nSession 3: Three\n" in said
    for line in ("log --all", "recap 1"):
        assert "turn" not in mine(line) and "initiative" not in mine(line)
        assert "Ada's turn" in mine(f"{line} --turns")
    for line in ("log --kind turn", "log --csv", "--json log --all", "--json recap 1", "log 10"):
        assert "Ada's turn" in mine(line)


def test_a_kind_of_correction_or_a_number_finds_its_events(mine):
    mine.play("amend 13 4", "add Spy --hp 1 --hidden")
    (amendment,) = mine.json("log --kind amend")["events"]
    assert mine.json("log", amendment["number"])["events"] == [amendment]
    assert "no event" in mine.refused("log --player", amendment["number"] + 1)


def test_a_brief_recap_always_fits_one_message(ledger):
    with Campaign.create(name="*" * 99 + "N", game="5e") as campaign, campaign.batch():
        campaign.start_session("_" * 100)
        for letter in "abcdefghijklmnopqrstuvwxyz":
            (id,) = campaign.add(letter + "*😀" * 49, hp=9).events
            campaign.start_combat(letter + "_" * 99)
            campaign.dispute(
                *campaign.amend(*campaign.hit(id, 9, by=id).events, 8).events, "*" * 999
            )
    said = ledger("recap --brief")
    assert len(said.encode("utf-16-le")) <= 4_000 and "Receipt" in said


def test_the_picture_marks_fights_falls_deaths_and_corrections(mine):
    mine.play("amend 13 4", "die cleo", "add Spy --hp 1 --hidden", "hit spy 1", "undo")
    found = mine.json("timeline --party --player")
    assert [(s["session"], s["combats"], s["corrected"]) for s in found["scenes"]] == [
        *((1, [1], [13]), (2, [2], []), (3, [], []))
    ]
    marks = {
        lane["name"]: [[m["mark"] for m in scene if m["mark"]] for scene in lane["scenes"]]
        for lane in found["characters"]
    }
    assert marks == {"Ada": [[], [], []], "Wiz": [[], ["fall"], []], "Cleo": [[], [], ["death"]]}
    assert "†" in mine("timeline --party") and ",Wiz," in mine("timeline --party --csv")
    mine("timeline --party --html party.html")
    page = Path("party.html").read_text("utf-8")
    assert "Wiz, Combat 2: fell" in page and "Spy" not in page and 'href="/' not in page


def test_the_picture_of_an_empty_campaign_says_so(john):
    assert "John" in john("timeline --party")
    john("undo 2")
    assert "No player's character" in john("timeline --party")
