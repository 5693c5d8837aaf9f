"""The bestiary and the encounters."""

import pytest

from ledger import Campaign


def names(ledger):
    return [who["name"] for who in ledger.json("status")["characters"]]


def sheet(ledger, name, *keys):
    return [ledger.json(f"status {name}")["characters"][0][key] for key in keys]


@pytest.fixture
def ready(any_ledger):
    any_ledger.play("init --game 5e", "add Ada --hp 9", "bestiary add Goblin --hp 7 --resist fire")
    any_ledger.play("encounter add Cave goblin --count 2", "encounter add cave Wyrm --hp 40")
    return any_ledger


def test_what_is_prepared_is_listed_replaced_removed_and_undone(ready):
    ready.play("bestiary add goblin --hp 8", "bestiary add Ogre --hp 50", "bestiary remove ogre")
    assert ready.json("bestiary")["bestiary"] == [{"name": "goblin", "hp": 8}]
    ready.play("undo", "encounter remove cave wyrm")
    assert [one["name"] for one in ready.json("bestiary --text OGR")["bestiary"]] == ["Ogre"]
    foes = [{"name": "Goblin", "count": 2, "hp": 8}]
    assert ready.json("encounters")["encounters"] == [{"title": "Cave", "foes": foes}]
    ready("encounter remove cave")
    assert "no encounter" in ready.refused("add --encounter cave")
    assert "needs a" in ready.refused("bestiary add Imp", code=2)
    assert "can't be 0" in ready.refused("bestiary add Imp --hp 0")


def test_an_encounter_comes_in_as_one_operation_as_often_as_wanted(ready):
    assert "add --encounter Cave" in ready("combat start cavv --dry-run")
    ready.play("combat start cave", "undo")
    assert names(ready) == ["Ada"]
    ready.play("bestiary remove goblin", "combat start Cave", "add --encounter cave --hidden")
    assert names(ready)[1:] == ["Goblin 1", "Goblin 2", "Wyrm", "Goblin 3", "Goblin 4", "Wyrm 1"]
    assert sheet(ready, "g4", "hp", "resist", "hidden") == [7, ["fire"], True]
    ready.play("seat Kim g1", "hit ada 1 --by g3", "combat end --clear")
    assert names(ready)[1:] == ["Goblin 1", "Wyrm", "Goblin 4", "Wyrm 1"]
    ready.play("return g2 g3", "reveal g3 g4", "verify")


def test_a_sheet_is_copied_as_it_stands_with_its_counters_full(ready):
    ready.play("add Orc --hp 15 --count 1", "set orc --immune cold", "hit orc 3")
    ready.play("counter orc --is axes --max 2", "spend orc axes", "bestiary add Chief --like orc")
    ready.play("retire orc", "add Orc --count 1", "add Chief --hp 30", "add Twin --like ada")
    axes = [{"name": "axes", "left": 2, "max": 2}]
    assert sheet(ready, "orc", "hp", "immune", "counters") == [15, ["cold"], axes]
    assert sheet(ready, "chief", "hp", "counters", "npc") == [30, axes, True]
    assert sheet(ready, "twin", "hp", "npc") == [9, False]
    ready("add Orc --hp 4")
    assert sheet(ready, "orc", "immune", "counters") == [[], []]


def test_players_learn_nothing_of_it(ready):
    ready.play("undo 5 --reason Wyrm", "redo 5", "note Wyrm --about 5")
    lines = ["log --recorded --all", "audit --all", "bestiary", "encounters", "show 5"]
    lines += ["add --encounter cav", "encounter remove cave wyr", "bestiary add Imp --like wyrm"]
    with Campaign.open(ready.db) as campaign:
        for how in ({"player": "Kim"}, {"public": True}):
            for reply in (campaign.run(line, **how) for line in lines):
                assert not {"Wyrm", "Goblin", "Cave"} & {*f"{reply.text} {reply.data}".split()}
        assert "Wyrm" not in campaign.run("encounter add Pit Wyrm --hp 3", public=True).text
        assert campaign.complete("add G", player="Kim") == []
        assert campaign.complete("add G") == ["Goblin"]


def test_it_travels_with_merges_exports_and_a_change_of_game(ledger):
    ledger.play("init One", "bestiary add Docker --endurance 3 --combat-pool 9", "backup other.db")
    ledger.play("encounter add Pier Docker --db other.db", "bestiary add Rat --endurance 1")
    ledger("bestiary add Rat --endurance 2 --db other.db")
    assert "Both copies prepared Rat" in ledger("merge other.db")
    ledger.play("export a.jsonl", "import a.jsonl --db b.db")
    ledger("init Two --game bastards --from One --db b.db")
    (found,) = ledger.json("encounters --db b.db --campaign Two")["encounters"]
    assert found["foes"] == [{"name": "Docker", "count": None, "combat_pool": 9}]


def test_an_extra_who_was_given_a_name_is_no_longer_the_pattern(john):
    john.play("add Thug --count 2 --endurance 3", "rename t2 Tony", "set tony --endurance 6")
    john.play("combat end --clear", "add Thug --count 1")
    assert sheet(john, "t1", "endurance") == [3]
