import pytest


def story(ledger):
    return [event["number"] for event in ledger.json("log --all")["events"]]


def test_undo_takes_a_whole_operation_and_walks_back(john):
    john.play("add Thug --count 2 --endurance 3", "hit t1 t2 2", "undo")
    assert story(john) == [1, 2, 3, 4]
    john.play("undo", "undo")
    assert story(john) == [1]
    assert "nothing left to undo" in john.refused("undo")
    john.play("redo", "redo", "redo")
    assert story(john) == [1, 2, 3, 4, 5, 6]
    assert "nothing to redo" in john.refused("redo")


def test_each_author_undoes_their_own(john):
    john.play("hit john 1", "hit john 2 --author ann", "undo")
    john.has("john", resistance=10)
    john.play("hit john 3 --author ann", "redo")
    john.has("john", resistance=6)


def test_a_bare_redo_is_refused_after_new_work_but_a_numbered_one_is_not(john):
    john.play("hit john 1", "undo", "note moving on")
    assert "redo N" in john.refused("redo")
    john("redo 3")
    john.has("john", resistance=11)


def test_undo_passes_over_an_amendment_of_an_undone_event(john):
    john.play("hit john 1", "hit john 2", "amend 4 3", "undo 4", "undo")
    assert story(john) == [1, 2]


def test_amendments_hold_only_what_was_given_and_apply_in_order(john):
    john.play("hit john 9 --location arm", "amend 3 5", "amend 3 --location leg", "amend 3 4")
    assert john.json("show 5")["fields"] == {"event": 3, "fields": {"location": "leg"}}
    john.has("john", resistance=8)
    john.play("undo 6", "amend 3 --unset location")
    assert john.state("john")["wounds"][0]["location"] is None
    john.has("john", resistance=7)


def test_an_amendment_replaces_the_option_that_it_excludes(john):
    john.play("drive john --for luck", "drive john --for luck", "amend 4 --gain 1")
    john.has("john", drive=3)


def test_a_correction_reports_what_it_stranded_and_revived(john):
    john.play("hit john 9", "bandage john")
    amended = john.json("amend 3 3")
    assert (amended["events"], amended["stranded"]) == ([5], [4])
    change = {"id": 2, "name": "John", "field": "resistance", "before": 3, "after": 9}
    assert change in amended["changes"]
    assert [john.json(f"status --at {at}")["stranded"] for at in (3, 4)] == [[], [4]]
    undone = john.json("undo")
    assert (undone["stranded"], undone["revived"]) == ([], [4])


def test_undoing_an_add_strands_their_events_but_not_their_blows(john):
    john.play("add Ox --endurance 2", "hit ox 1", "hit john 3 --by ox", "round")
    assert john.json("undo 3")["stranded"] == [4]
    john.has("john", resistance=9)
    assert "from Ox" in john("log")


def test_a_correction_is_loud_about_life_and_death(john):
    john.play("hit john 9", "round")
    assert john.json("amend 3 16")["warnings"] == ["John is now Dying."]
    john("die john")
    assert "death at #6 still stands" in john.json("undo 5")["warnings"][0]
    assert john.json("undo 6")["warnings"] == ["John is no longer dead."]


def test_a_dry_run_answers_what_if_and_stores_nothing(any_ledger):
    any_ledger.play("init", "add John --endurance 4", "hit john 9", "bandage john")
    before = any_ledger.heads()
    for line in ("amend 3 7", "undo 3", "hit john 4 --before 4", "combat end", "init Other"):
        assert any_ledger.json(f"{line} --dry-run")["events"] == []
    preview = any_ledger.json("amend 3 7 --dry-run")
    assert any_ledger.heads() == before
    real = any_ledger.json("amend 3 7")
    assert (preview["changes"], preview["stranded"]) == (real["changes"], [4])


def test_insertions_keep_their_order(john):
    john.play("note a", "note b --before 3", "note c --before 3", "note d --after 2")
    john.play("add Rat --count 2 --endurance 1 --after 2", "undo 4", "note e --after 4")
    assert story(john) == [1, 2, 7, 8, 6, 10, 5, 3]


def test_a_new_event_is_judged_at_its_place(john):
    john("hit john 9")
    assert "not bleeding" in john.refused("bandage john --before 3")
    assert "not in the story" in john.refused("hit john 1 --before 2")
    john("bandage john")
    assert john.json("bandage john --after 3")["stranded"] == [4]


def test_an_inserted_event_takes_its_neighbours_time(john):
    john.play("hit john 1 --played 2026-03-14", "hit john 2 --before 3")
    assert john.json("show 4")["played"].startswith("2026-03-14")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("undo 1", "creates the campaign"),
        ("undo 99", "runs from 1 to 6"),
        ("undo 0", "no event 0"),
        ("undo 5", "`redo 4` reverses it"),
        ("undo 4", "`redo 4` brings it back"),
        ("undo 3 4", "already undone"),
        ("redo 3", "not undone"),
        ("amend 1 --note x", "creates the campaign"),
        ("amend 4 1", "`redo 4` brings"),
        ("amend 6 1", "`amend 3` changes that"),
        ("amend 2 5", "--endurance"),
        ("amend 3 --endurance 5", "--location"),
        ("amend 3 --unset target", "can't do without"),
        ("amend 3 --unset colour", "has no --colour"),
        ("amend 3 99999", "9,999"),
        ("hit john 1 --before 1", "--after 1"),
        ("hit john 1 --after 5", "correction"),
        ("note x --about 99", "no event 99"),
    ],
)
def test_a_bad_correction_names_the_way_out(john, line, says):
    john.play("hit john 1", "hit john 2", "undo", "amend 3 3")
    assert says in john.refused(line)


@pytest.mark.parametrize(
    "line",
    [
        "amend 3",
        "amend 3 --unset damage",
        "amend 2 --unset endurance",
        "round --before 2 --after 2",
    ],
)
def test_a_correction_that_makes_no_sense_is_wrong_usage(john, line):
    john("hit john 1")
    john.refused(line, code=2)


def test_a_correction_reaches_what_a_later_house_rule_made_of_the_dead(john):
    john.play("hit john 1", "die john", "round", "rules set wound-tn 7,7,9,9,10", "amend 3 4")
    assert "Base TN 6 → 7" in john("log --kind rule")
    john("verify")
