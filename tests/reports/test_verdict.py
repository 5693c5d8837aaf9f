"""A dispute settled on one screen."""

import json
import re
from pathlib import Path

import pytest

from ledger import Campaign
from tests.support import secrets
from tests.support.cli import Ledger


@pytest.fixture
def corrected(any_ledger):
    """John's hit, event 5, was played as 9 and is now 6."""
    any_ledger.play("init", "add John --endurance 4", "add Vera --endurance 3", "combat start")
    any_ledger.play("hit john 9", "roll john --dice 6,6,7", "round", "combat end")
    any_ledger("amend 5 6 --reason misread --author ann")
    return any_ledger


def test_an_audit_opens_with_its_verdict(corrected):
    corrected("dispute 5 It was a six")
    summary = corrected.json("audit")["summary"]
    assert [edit["number"] for edit in summary["corrections"]] == [9]
    ending = {"id": 2, "name": "John", "field": "resistance", "played": 3, "corrected": 6}
    assert ending in summary["endings"] and {e["id"] for e in summary["endings"]} == {2}
    corrected("audit --html a.html")
    for text in (
        corrected("audit"),
        corrected("audit --markdown"),
        Path("a.html").read_text("utf-8"),
    ):
        text = " ".join(text.split())
        said = [
            "It was a six",
            "by ann",
            "John: played 3/8 Injured, now 6/12 Bruised",
            "from 1 success to 3",
            "round 1",
        ]
        assert sorted(said, key=text.index) == said


def test_with_nothing_to_report_it_says_so(fight):
    fight.play("combat start", "hit john 1")
    _title, verdict, _receipt = fight("audit --brief").splitlines()
    assert verdict == "Nothing to report: no disputes, corrections or late entries."


def test_played_is_how_it_would_have_ended_without_the_corrections(john):
    john.play("combat start", "hit john 9", "amend 4 6")
    assert john.json("audit")["summary"]["endings"]
    john("round")
    assert {e["field"]: e["played"] for e in john.json("audit")["summary"]["endings"]}[
        "resistance"
    ] == 3
    john.play("combat end", "amend 2 --endurance 5")
    summary = john.json("audit")["summary"]
    assert [edit["number"] for edit in summary["corrections"]] == [5, 8]
    assert {e["field"]: e["played"] for e in summary["endings"]}["resistance"] == 3


def test_a_what_if_gives_turning_points_though_nobody_changes(ledger):
    ledger.play("init --game bastards", "add Otto", "hit otto 3", "roll otto --dice 7,7,7")
    ledger.play("heal otto --fully", "rest otto")
    assert "roll goes from 0 successes to 3" in ledger("amend 3 2 --dry-run")
    answer = ledger.json("amend 3 2 --dry-run")
    turn = {"event": 4, "id": 2, "name": "Otto", "field": "successes", "before": 0, "after": 3}
    assert answer["changes"] == [] and answer["consequences"] == [turn, turn | {"field": "net"}]


def test_life_and_consciousness_are_turning_points_once(john):
    john.play("rules set dying-rounds 2", "hit john 16", "hit john 0", "round", "round")
    turns = [(c["event"], c["field"], c["after"]) for c in john.json("undo 4")["consequences"]]
    assert turns == [(4, "health", "healthy"), (4, "conscious", True), (7, "dead", False)]
    late = john.json("hit john 12 --before 5")["consequences"]
    assert [(c["event"], c["field"]) for c in late] == [(9, "conscious")]


def test_a_sandbox_stores_nothing_and_gives_no_receipts(corrected):
    before = corrected.heads()
    script = "undo 9\ncheck john resistance=3\nsession end\naudit\nrecap\nverify\nsince 4\n"
    result = corrected.process("--json", "play", "--sandbox", input=script)
    assert result.code == 0 and not re.search(r"-\d+-[0-9a-f]{32}", result.out)
    for line in ("receipt", "export a.jsonl", f"hit john 1 --db {corrected.db}", "init Other"):
        Path("script.txt").write_text(line)
        assert "sandbox" in corrected.run("play script.txt --sandbox").err
    assert corrected.heads() == before


def test_a_dispute_is_on_the_record_until_it_is_settled(corrected):
    corrected.play("dispute 6 Too few", "dispute 5 Still wrong", "amend 5 5", "settle 10 It stands")
    listed = corrected.json("disputes")["disputes"]
    assert [(d["event"], d["about"], d["open"], d["text"], d["ruling"]) for d in listed] == [
        (11, 5, True, "Still wrong", None),
        (10, 6, False, "Too few", "It stands"),
    ]
    assert [edit["number"] for edit in listed[0]["corrections"]] == [12]
    assert "already settled" in corrected.refused("settle 10 Again")
    assert "Its dispute is 11" in corrected.refused("settle 5 So")
    for line in ("status", "session end --dry-run", "audit", "recap", "status --markdown"):
        assert "dispute" in corrected(line), line
    corrected.play("undo 13", "undo 11", "verify", "rebuild", "log --recorded", "show 10")
    assert corrected.json("status")["disputes"] == [10]
    assert 10 not in [event["number"] for event in corrected.json("log")["events"]]


def test_a_player_disputes_what_they_can_see(john):
    john.play("add Zorblax --hidden --endurance 3", "hit john 2 --by zorblax")
    with Campaign.open() as campaign:
        assert "no event 3" in campaign.run("dispute 3 Who", player="Kim").text
        assert campaign.run("dispute 4 Who was that", player="Kim").ok
        assert not campaign.run("settle 5 Me", player="Kim").ok
        campaign.settle(5, "You will see")
        campaign.dispute(3, "XQ-is he needed")
        reply = campaign.run("disputes", player="Kim")
        assert "Who was that" in reply.text and not secrets.leaks(json.dumps(reply.data))
        assert "has ruled" in campaign.run("undo", player="Kim").text


def test_since_lists_what_rewrites_the_past_and_counts_the_rest(corrected):
    receipt = corrected("receipt").strip()
    corrected.play(
        "hit vera 1", "amend 10 2", "undo 6 --reason never", "hit john 1 --before 7", "dispute 5 No"
    )
    for mark in (receipt, "9"):
        found = corrected.json("since", mark)
        assert (found["rewrites"], found["appended"]) == ([12, 13], 3)
    assert "“never”" in corrected("since 9") and "Resistance 6 → 5" in corrected("since 9")
    assert "2 of those rewrite the past" in corrected("verify --receipt", receipt)
    assert "differs" in corrected.refused("since", receipt[:-4] + "0000")


def test_since_keeps_secrets(ledger):
    ledger.play(secrets.SCRIPT)
    for mark in (1, 10, 20):
        assert not secrets.leaks(
            ledger(f"since {mark} --player") + ledger(f"--json since {mark} --player")
        )


def test_each_correction_says_what_it_did_though_the_fight_went_on(john):
    john.play("hit john 2", "combat start", "hit john 9", "amend 5 5", "round", "combat end")
    (correction,) = john.json("audit")["summary"]["corrections"]
    change = {"id": 2, "name": "John", "field": "resistance", "before": 1, "after": 5}
    assert change in correction["changes"]
    john("audit --html a.html")
    for said in (john("audit --brief"), john("recap"), Path("a.html").read_text("utf-8")):
        assert "John: 1/8 Injured → 5/12 Bruised" in " ".join(said.split())


def test_a_correction_after_a_rest_says_what_it_did_to_the_fight(ledger):
    ledger.play("init --game bastards", "add Otto", "combat start", "hit otto 4", "combat end")
    ledger.play("heal otto --fully", "rest otto", "amend 4 2")
    said = " ".join(ledger("audit --brief").split())
    assert "Otto: TN 9, bleeding 3 → TN 7, bleeding 1" in said


def test_an_earlier_event_that_changed_the_fight_is_listed_by_name(john):
    john.play("add Vera --endurance 3", "hit john 2", "hit vera 1", "amend 4 3", "combat start")
    john.play("amend 4 1", "hit john 1 --before 5", "amend 5 2", "hit john 4", "amend 11 3")
    summary = john.json("audit")["summary"]
    assert [one["number"] for one in summary["corrections"]] == [8, 9, 12]
    said = [point["text"] for point in summary["parts"][0]["points"]]
    assert said[0].startswith("John takes 3: amended #4") and "9/12 Healthy → 11/12" in said[0]
    assert said[1].startswith("John takes 1: entered late, before #5")


@pytest.mark.parametrize("line", ["roll jon --successes 2", "fatigue jon 1"])
def test_a_union_finds_no_turning_point_where_there_is_none(ledger, line):
    ledger.play("init", "add Jon --endurance 3", "add John --endurance 3", "hit john 11", line)
    rolled = [("net", 2, 0)] if line.startswith("roll") else []
    found = ledger.json("unite jon --into john")["consequences"]
    for turns in (found, ledger.json("audit --all")["summary"]["turning_points"]):
        assert [(c["field"], c["before"], c["after"]) for c in turns] == rolled
    assert "United Jon" in ledger("since 5")


def test_stats_for_some_tell_what_they_took_from_what_they_dealt(john):
    john.play("add Ogre --npc --endurance 30", "hit ogre 60 --by john")
    for line in ("stats --party", "stats john"):
        assert "Took no hits, and dealt 1 hit for 60 damage. Biggest: 60" in john(line)
    assert "Took 1 hit for 60 damage, and dealt none." in john("stats ogre")


def test_a_hit_amended_onto_the_hidden_stays_in_the_players_audit(john):
    john.play("add Zorblax --hidden --endurance 3", "hit john 2", "amend 4 --target zorblax")
    said = john("audit --player")
    assert "John takes 2" in said and "corrected #4 away" in said and not secrets.leaks(said)


def test_hits_that_only_look_alike_to_players_are_not_repeated(ledger):
    ledger.play("init --game bastards", "add Wolf --npc", "hit wolf 1", "hit wolf 4")
    assert ledger.json("audit --player")["flagged"] == []


def test_a_round_blames_only_what_changed_it(john):
    john.play("hit john 1", "hit john 0 --level 4", "round", "amend 3 2", "amend 4 --bleed 1")
    (*_, row) = john.json("audit")["rounds"][0]["entries"]
    assert [edit["number"] for edit in row["edits"]] == [7]


def test_a_note_about_an_event_is_worth_a_look(john):
    john.play("hit john 1", "note We let it stand --about 3")
    assert john.json("audit")["flagged"] == [3] and "We let it stand" in john("audit --brief")


def page(ledger):
    ledger("audit --html a.html --force")
    return Path("a.html").read_text("utf-8").partition("</style>")[2]


def test_a_chart_shows_every_track_as_played_and_only_if_it_differs(ledger):
    ledger.play("init --game bastards", "add Otto", "hit otto 4")
    assert "as played" not in page(ledger)
    ledger("amend 3 2")
    assert "Base TN 6 to 7; as played 6 to 9" in page(ledger)


def test_a_played_line_stays_in_its_chart_and_never_rises_on_a_hit(ledger):
    ledger.play(
        "init", "add John --endurance 8", "combat start", "hit john 9", "amend 4 2", "hit john 1"
    )
    ledger("amend 2 --endurance 4")
    (path,) = re.findall(r'<path class="played" d="(M68[^"]*)"', page(ledger))
    for piece in path.split("M")[1:]:
        heights = [float(y) for y in re.findall(r"[ V](-?[\d.]+)", piece)]
        assert heights == sorted(heights) and heights[0] >= 30


def test_a_chart_labels_its_last_value_and_explains_its_initials(john):
    john.play(
        "set john --endurance 10",
        "rest john",
        *["hit john 0 --level 1"] * 30,
        "hit john 10",
        "hit john 10",
        "hit john 3",
    )
    text = page(john)
    assert re.findall(r'font-weight="700">(\d+)', text)[-1] == "7"
    assert set(re.findall(r">(He|Br|In)</text>", text)) == set(
        re.findall(r"<span>(\w\w): [HBI]", text)
    )


def test_a_recap_opens_with_the_standing_and_totals_and_folds_the_rounds(fight):
    fight.play("amend 13 2", "recap --html r.html")
    for text in (fight("recap"), Path("r.html").read_text("utf-8")):
        said = [
            "How everyone stands",
            "Level 2 wound, arm",
            "Totals",
            "Turning points",
            "Bar fight",
        ]
        assert sorted(said, key=text.index) == said
    assert text.index("<details>") < text.index("<table")


def test_a_brief_verdict_always_fits_one_message(john):
    john("add Rat --count 40 --endurance 2 --note", "x")
    john.play("combat start " + "_" * 100, "hit rat* 8", "combat end")
    for number in range(44, 70):
        john(f"amend {number} 1 --reason", "*🎲" * 500)
        john(f"dispute {number}", "_" * 900)
    said = john("audit --brief --markdown")
    assert len(said.encode("utf-16-le")) <= 4_000 and "Turning points" in said and "more." in said
    assert "**Resistance: 12**" in john("why john --markdown")


def test_stats_answer_for_one_character_the_party_or_each_combat(fight):
    fight.play("combat start", "hit john 8 --by vera")
    record = fight.json("stats john")["record"]
    assert (record["last_unhurt"], record["longest"]["bleeding"]["start"]) == (8, 8)
    assert record["dropped_by"] == [{"event": 25, "by": 4, "by_name": "Véra"}]
    assert "Dropped by Véra (#25)" in fight("stats john")
    assert [t["name"] for t in fight.json("stats --party")["characters"]] == ["John", "Véra"]
    by_combat = fight.json("stats --by combat")["periods"]
    assert [(p["number"], p["hits"], p["damage"]) for p in by_combat] == [(1, 5, 34), (2, 1, 8)]
    assert "█" in fight("stats --by session") and fight("stats --by com --csv").startswith(
        "combat,"
    )


def test_rolls_and_corrections_are_views(corrected):
    corrected.play("hit john 0 --before 5 --note missed", "undo 9")
    rows = corrected.json("sql", "SELECT event, successes, net, tn FROM rolls")["rows"]
    assert rows == [[6, 1, 0, 7]]
    query = "SELECT event, kind, target, reason, undone FROM corrections ORDER BY event"
    assert Ledger(corrected.db).json("sql", query)["rows"] == [
        [9, "amend", 5, "misread", 1],
        [10, "insert", 10, "missed", 0],
        [11, "undo", 9, None, 0],
    ]


def test_a_correction_names_the_event_as_it_found_it(john):
    john.play("combat start", "hit john 9", "amend 4 2", "undo 4")
    said = john("audit --brief")
    assert "John takes 9: amended #4" in said and "John takes 2: undid #4" in said
