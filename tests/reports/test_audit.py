import json


def entries(ledger, options=""):
    rounds = ledger.json(f"audit {options}")["rounds"]
    return {entry["line"]["number"]: entry for section in rounds for entry in section["entries"]}


def flags(ledger, options=""):
    return {n: entry["flags"] for n, entry in entries(ledger, options).items() if entry["flags"]}


def causes(ledger, words):
    reasons = ledger.json(f"why {words}")["reasons"]
    return {r["field"]: [event["number"] for event in r["events"]] for r in reasons}


def test_an_audit_goes_round_by_round_with_the_arithmetic(fight):
    rounds = fight.json("audit")["rounds"]
    numbers = [[entry["line"]["number"] for entry in r["entries"]] for r in rounds]
    assert numbers == [[7, 8, 9, 10], [11, 12, 13, 14, 15], [16, 17]]
    hit = entries(fight)[13]["line"]
    assert [(w["text"], w["mark"]) for w in hit["working"][:3]] == [
        ("13 − 1 Protection = 12", "inferred"),
        ("Resistance 9 − 12 stops at 0", "published"),
        ("12 ≥ 4 × 3: lethal, Healthy → Dying", "published"),
    ]
    assert hit["after"][0]["health"] == "dying"
    assert not any(entry["as_played"] for entry in entries(fight).values())


def test_as_played_stands_beside_as_corrected(fight):
    fight('amend 8 3 --author ann --reason "misread"')
    found = entries(fight)
    assert found[8]["as_played"]["after"][0]["resistance"] == 3
    assert found[8]["line"]["after"][0]["resistance"] == 9
    assert found[9]["verdict"] == "played as 2 successes at TN 7, 1 net, now 3 at TN 6"
    for number in (8, 9, 12):
        (edit,) = found[number]["edits"]
        assert (edit["number"], edit["author"], edit["reason"]) == (24, "ann", "misread")
    assert found[10]["as_played"] is None
    assert not any(entry["as_played"] for entry in entries(fight, "--known-at 23").values())


def test_what_a_suspicious_player_should_look_at(fight):
    assert flags(fight) == {15: ["repeated"]}
    fight.play(
        """
        undo 14
        amend 10 --location neck
        undo 9
        redo 9
        drive vera --after 13
        roll vera --successes 1 --after 13
        rules set rest-blood 1 --after 16
        overrule t2 --resistance 1 --reason pity --after 16
        undo 8
        hit john 1
        drive john
        """
    )
    assert flags(fight, "--all") == {
        8: ["undone"],
        9: ["restored", "changed"],
        10: ["amended"],
        12: ["stranded"],
        14: ["undone"],
        15: ["changed"],
        21: ["stranded"],
        22: ["changed"],
        28: ["late", "drive-while-dying"],
        29: ["late", "roll-while-unconscious", "roll-while-dying"],
        30: ["late", "rule-change"],
        31: ["late", "overruled"],
        34: ["drive-outside-combat"],
    }


def test_a_note_stands_beside_its_event(fight):
    fight("note We agreed that it stands --about 15")
    assert [note["number"] for note in entries(fight)[15]["notes"]] == [24]
    assert 24 not in entries(fight, "--all")
    assert "  - #24 Note on #15: We agreed that it stands" in fight("audit --markdown")


def test_which_combat_is_audited(fight):
    fight.play("combat start Chase", "hit john 1")
    titles = [fight.json(f"audit {which}")["title"] for which in ("", "1", "bar", "--at 9")]
    assert titles == ["Combat 2: Chase", *["Combat 1: Bar fight"] * 3]
    assert list(entries(fight, "--at 9")) == [7, 8, 9]
    assert fight.json("audit --at 6")["title"] == "The whole campaign"
    fight.refused("audit 3")


def test_why_leaves_out_what_no_longer_matters(john):
    john.play("hit john 4", "heal john", "rest john", "hit john 8 --location arm", "bleed")
    john.play("rest john", "hit john 3", "roll john --dice 1", "drive john", "fatigue john 1")
    assert causes(john, "john") == {
        "resistance": [8, 9, 11],
        "health": [6],
        "base_tn": [6, 12],
        "blood": [6, 7],
    }
    assert causes(john, "john drive") == {"drive": [11]}
    assert causes(john, "john resistance --at 3") == {"resistance": [3]}
    assert "half back: Resistance 5 + 2 = 7 (P)" in " ".join(john("why john").split())
    assert "Did you mean health" in john.refused("why john helth", code=2)


def test_why_follows_the_worst_wound_through_its_healing(john):
    john.play("hit john --level 4", "hit john --level 2", "heal john", "heal john --wound 4")
    assert causes(john, "john tn") == {"base_tn": [3, 5]}
    john.play("round", "round")
    assert causes(john, "john impact") == {"impact": []}


def test_diff_gives_what_changed_between_two_points(fight):
    changes = fight.json("diff combat:1:1 combat:1:2 john t2")["changes"]
    assert [(c["name"], c["field"], c["before"], c["after"]) for c in changes] == [
        ("John", "resistance", 3, 6),
        ("John", "drive", 3, 2),
        ("Thug 2", "resistance", 9, 5),
    ]
    assert {c["name"] for c in fight.json("diff 12 14")["changes"]} == {"Véra", "Thug 2"}
    assert "Nothing changed" in fight("diff 8 9")


def test_show_gives_an_event_with_everything_that_befell_it(fight):
    fight.play("amend 8 3", "undo", "undo 8 --author ann")
    shown = fight.json("show 8")
    assert (shown["author"], shown["undone"], shown["fields"]["damage"]) == ("gm", True, 9)
    assert [(e["kind"], e["undone"]) for e in shown["edits"]] == [
        ("amend", True),
        ("undo", False),
        ("undo", False),
    ]
    assert shown["hash"] in fight("show 8")
    assert fight.json("show 26")["ripple"]["stranded"] == [12, 21]


def test_check_says_when_the_sheet_was_last_right(fight):
    assert fight.json('check john resistance=6 "health=Injured" conscious=true wounds=1')["ok"]
    result = fight.run("--json check john resistance=3 drive=3 health=injured")
    answer = json.loads(result.out)
    assert result.code == 1 and [d["field"] for d in answer["differences"]] == [
        "resistance",
        "drive",
    ]
    assert (answer["last_right"], answer["then"]["number"]) == (11, 12)
    assert "never right" in fight.refused("check john resistance=11")
    for claim in ("luck=3", "health=fine", "resistance=lots", ""):
        fight.refused(f"check john {claim}", code=2)


def test_check_names_the_correction_that_made_an_honest_sheet_wrong(fight):
    fight("amend 8 3 --reason misread")
    said = fight.refused("check john resistance=6 health=injured")
    assert "right at #" in said and "#24 amended #8 (damage 9 → 3)" in said


def test_an_undo_of_many_is_not_listed_in_full_beside_each(john):
    john.play("add Rat --count 30 --endurance 1", "undo")
    assert [entries(john)[n]["edits"][0]["events"] for n in (3, 32)] == [[3], [32]]
