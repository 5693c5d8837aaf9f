"""`bestiary import` and `bestiary --csv`."""

import json
from pathlib import Path

import pytest

from tests.spreadsheets.test_spreadsheets import IMPORTS
from tests.support.cli import Ledger

WISP = {"name": "Ash Wisp", "hp": 22, "ac": 13, "initiative_bonus": 3}
WISP |= {"immune": ["fire", "poison"], "vulnerable": ["cold"]}


def entries(ledger):
    return ledger.json("bestiary")["bestiary"]


def bring(ledger, records, options=""):
    Path("in.json").write_text(json.dumps(records), "utf-8-sig")
    return ledger.json(f"bestiary import in.json {options}")


def test_open5es_layouts_and_flat_records(any_ledger):
    any_ledger("init --game 5e")
    any_ledger("bestiary import", IMPORTS / "monsters.json")
    assert entries(any_ledger)[0] == WISP
    assert any_ledger.json("bestiary import", IMPORTS / "monsters.json")["unchanged"] == 2
    flat = {"name": "Imp", "type": "fiend", "hit_points": 9, "dexterity": 17, "actions": [{}]}
    nested = {"damage_resistances": [{"name": "Cold"}], "damage_resistances_display": ""}
    page = [flat | {"damage_resistances": "slashing from nonmagical attacks", "page": 3}]
    page += [
        {
            "name": "Elk",
            "hit_points": 5.0,
            "ability_scores": {"dexterity": 9},
            "resistances_and_immunities": nested,
        }
    ]
    assert "Imp" in bring(any_ledger, {"count": 2, "results": page})["warnings"][0]
    assert entries(any_ledger)[1:3] == [
        {"name": "Elk", "hp": 5, "resist": ["cold"], "initiative_bonus": -1},
        {"name": "Imp", "hp": 9, "resist": ["nonmagical"], "initiative_bonus": 3},
    ]
    any_ledger.play("add 'ash wisp' --count 2", "verify", "export all.jsonl")
    any_ledger.has("'Ash Wisp 2'", hp=22, npc=True)
    Ledger("other.db")("import all.jsonl")


def test_a_thousand_are_one_secret_line_and_come_again_as_updates(ledger):
    ledger("init --game 5e")
    receipt = ledger.json("receipt")["receipt"]
    records = [{"name": f"Beast {n}", "hp": 1 + n, "ac": 10} for n in range(1000)]
    assert bring(ledger, records)["events"] == [2]
    for line in ("log --all", "audit --all", f"since {receipt}"):
        assert ledger(line).count("Beast") < 5, line
    assert "Beast" not in ledger("--json log --all --player") + ledger(f"since {receipt} --player")
    assert bring(ledger, records)["events"] == []
    done = bring(ledger, [{"name": "beast 0", "hp": 7}, {"name": "Beast 1", "hp": 2}])
    assert (done["updated"], done["unchanged"]) == (["beast 0"], 1)
    assert entries(ledger)[0] == {"name": "beast 0", "hp": 7, "ac": 10}
    ledger.play("undo", "undo")
    assert entries(ledger) == []


@pytest.mark.parametrize(
    ("game", "sheet"),
    [
        ("5e", "--hp 9 --resist fire,cold --immune none --ac 12 --initiative-bonus -1"),
        ("combined", "--endurance 3 --max-resistance 8 --drive 0 --combat-pool 9"),
        ("bastards", ""),
    ],
)
def test_a_bestiary_moves_between_campaigns(ledger, game, sheet):
    ledger.play(f"init --game {game}", f"add Al {sheet}", "counter al --is 'a; \"b\"' --max 3")
    for name in ("'=Sum, Jr'", "May", "Total", "Żmij"):
        ledger(f"bestiary add {name} {sheet}")
    ledger("bestiary add Twin --like al")
    Path("out.csv").write_text(ledger("bestiary --csv"), "utf-8")
    other = Ledger("other.db")
    other.play(f"init --game {game}", "bestiary import out.csv")
    assert entries(other) == entries(ledger) and "\n=" not in Path("out.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "content",
    ["{}", "[]", "[1]", '[{"name": "Fireball", "level": 3}]', '{"name": "A"', "[" * 99_999, '"a"'],
    ids=range(7),
)
def test_other_json_is_told_what_it_is_not(ledger, content):
    ledger("init --game 5e")
    Path("in.json").write_text(content)
    assert "is not a list of monsters" in ledger.refused("bestiary import in.json")


def test_bad_records_and_the_wrong_command(ledger):
    ledger("init --game 5e")
    records = [{"name": "A", "hp": 3}, {"name": "B", "hp": "many"}, {"name": "a", "hp": 4}]
    done = bring(ledger, [*records, {"name": "C"}], "--skip-bad")
    assert (done["added"], [row["line"] for row in done["bad_rows"]]) == (["A"], [2, 3, 4])
    assert "record 2 (B): " in ledger.refused("bestiary import in.json")
    assert "bestiary import" in ledger.refused("import in.json")
    assert "a log of hits" in ledger.refused("bestiary import", IMPORTS / "healing-column.csv")
    ledger("bestiary import", IMPORTS / "roster-initiative.csv")
    assert [(one["hp"], one["initiative_bonus"]) for one in entries(ledger)[1:]] == [
        (18, 9),
        (31, 14),
    ]
