"""Monster lists as other tools write them, and files that are imported a second time."""

import json
from pathlib import Path

import pytest

from tests.spreadsheets.test_spreadsheets import IMPORTS


@pytest.fixture
def game(ledger):
    ledger("init --game 5e")
    return ledger


def sheets(ledger, *keys):
    return {
        m["name"]: tuple(m.get(key) for key in keys) for m in ledger.json("bestiary")["bestiary"]
    }


def take(ledger, name, content):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return ledger.json(f"bestiary import {name}")


def test_5etools(game):
    answer = game.json(f"bestiary import {IMPORTS / 'monsters-5etools.json'}")
    assert [row["name"] for row in answer["bad_rows"]] == ["Called Steed"]
    assert answer["warnings"] == [] and "conditionImmune" in answer["ignored_columns"]
    assert sheets(game, "hp", "ac", "initiative_bonus", "immune") == {
        "Ash Wisp": (22, 13, 3, ["fire", "nonmagical"]),
        "Bog Witch": (40, 11, 1, None),
    }
    elder = {"name": "Elder", "hp": {"average": 90}, "dex": 14, "cr": "9"}
    copy = {"name": "Twin", "hp": {"average": 5}, "_copy": {"name": "Elder"}}
    answer = take(game, "m.json", {"monster": [elder | {"initiative": {"proficiency": 2}}, copy]})
    assert sheets(game, "initiative_bonus")["Elder"] == (10,)
    assert "copy of another" in answer["bad_rows"][0]["error"]


def test_improved_initiative(game):
    game(f"bestiary import {IMPORTS / 'monsters-improved-initiative.json'}")
    newt = {"Name": "Newt", "HP": {"Value": 4}, "InitiativeModifier": 2, "Abilities": {"Dex": 14}}
    take(game, "export.json", {"Creatures": '["a"]', "Creatures.a": json.dumps(newt)})
    assert sheets(game, "hp", "ac", "initiative_bonus", "resist") == {
        "Mire Toad": (18, 11, -1, ["acid"]),
        "Newt": (4, None, 4, None),
    }


def test_the_srd_database(game):
    weapons = "bludgeoning, piercing, and slashing from nonmagical weapons that aren't silvered"
    record = {"index": "hob", "name": "Hob", "hit_points": 9, "dexterity": 7}
    armour = [{"type": "dex", "value": 8}, {"type": "spell", "value": 11}]
    answer = take(
        game, "m.json", [record | {"armor_class": armour, "damage_resistances": ["cold", weapons]}]
    )
    assert sheets(game, "ac", "initiative_bonus", "resist") == {
        "Hob": (8, -2, ["cold", "nonmagical"])
    }
    assert "silvered" in answer["warnings"][0]


def test_initiative_is_a_bonus(game):
    game(f"bestiary import {IMPORTS / 'monsters-unsigned.csv'}")
    assert [*sheets(game, "hp", "initiative_bonus").values()] == [(22, 3), (18, -1), (1200, 0)]
    answer = game.json(f"bestiary import {IMPORTS / 'monsters-init-key.json'}")
    assert answer["ignored_columns"] == ["speed"]
    take(game, "m.csv", 'Monster,Health,AC,Dex,Damage\nOx,9,"12, 15 in barding",16 (+3),1d6\n')
    take(game, "m.csv", "Name,Hit Pts,DEX\nEel,3,+2\nSlug,2,0\nMoss,1,−4\n")
    found = sheets(game, "hp", "ac", "initiative_bonus")
    assert [found[n] for n in ("Ox", "Eel", "Slug")] == [(9, 12, 3), (3, None, 2), (2, None, 0)]


def test_mostly_bad_is_refused(game):
    Path("m.csv").write_text("Name,HP\nOx,9\nEel,some\nSlug,few\n")
    assert "(Eel)" in game.refused("bestiary import m.csv")
    assert "Left out: Eel and Slug" in game("bestiary import m.csv --skip-bad")


@pytest.mark.parametrize("command", ["import", "bestiary import"])
def test_what_is_not_read_is_named(game, command):
    for what, content in {
        "a Foundry VTT actor": {"name": "Ox", "system": {"attributes": {}}, "prototypeToken": {}},
        "a D&D Beyond character": {"data": {"name": "Ox", "baseHitPoints": 9}},
    }.items():
        Path("ox.json").write_text(json.dumps(content))
        assert f"is {what}, which the ledger doesn't read" in game.refused(f"{command} ox.json")


def test_a_mended_file_is_read_as_it_was_before(game):
    game("add Tam --hp 50")
    game("add Wren --hp 50")
    Path("log.csv").write_text("Target,Damage,Foe\nTam,4,Wren\nTam,lots,Wren\nTam,6,Wren\n")
    game("import log.csv --map Foe=by --skip-bad")
    Path("log.csv").write_text("Target,Damage,Foe\nTam,4,Wren\nTam,5,Wren\nTam,6,Wren\n")
    assert "twice" in game.refused("import log.csv --map Foe=ignore --only-new")
    assert "Read as the last time: Foe as by" in game("import log.csv")
    game.has("tam", hp=35)
    Path("log.csv").write_text("Target,Damage,Foe\nTam,4,Wren\nTam,5,\nTam,6,Wren\nTam,1,\n")
    assert "Not entered again" in game("import log.csv --only-new")
    game.has("tam", hp=34)


def test_a_short_match_under_a_new_name_is_asked_about(game):
    game("add Tam --hp 50")
    for name in ("may.csv", "june.csv"):
        Path(name).write_text("Target,Damage\nTam,4\n")
    game("import may.csv")
    assert "nothing new" in game("import may.csv")
    assert "may be chance" in game.refused("import june.csv")
    assert "nothing new" in game("import june.csv --only-new")
    game("import june.csv --again")
    game.has("tam", hp=42)
