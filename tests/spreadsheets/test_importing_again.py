"""Getting from a file with bad rows, or an edited roster, to a whole campaign."""

import csv
import json
from pathlib import Path

import pytest

from tests.spreadsheets.test_spreadsheets import IMPORTS, bad_rows, bring, story

ALL = "--endurance 4"


def test_errors_are_grouped_by_cause(john):
    rows = [f"John,x{n}" for n in range(50)] + ["Nat,1"]
    Path("in.csv").write_text("\n".join(["target,damage", *rows]))
    for said in (john.refused("import in.csv"), john("import in.csv --skip-bad")):
        assert "50 rows with one cause" in said and "line 4:" in said and "line 5:" not in said
        assert "line 52: Nobody" in said and len(said.splitlines()) < 10
    assert len(john.json("import in.csv --skip-bad")["bad_rows"]) == 51


def test_rows_with_nothing_to_record_are_one_count(new):
    said = new.refused(f"import --map Character=by {ALL}", IMPORTS / "rows-without-damage.csv")
    assert "1 row of" in said and "line 6:" in said and "3 rows (lines 2, 3 and 4)" in said
    assert bring(new, "target,damage\nAl,\nAl,1\n", ALL)["empty_rows"] == [2]
    assert list(bad_rows(new, "target,location,damage\nAl,arm,\n")) == [2]


def test_rejected_rows_can_be_mended_and_imported(john):
    content = (
        "When,Session,Foe,Damage,Notes,Mood\n"
        "03/04/2026,1,John,1,,\n,,John,2,,\n,,John,lots,=1+1,@home\n,,John,1,a,b,c\n"
    )
    options = "--map Foe=character --dates month-first"
    assert bring(john, content, f"{options} --skip-bad --rejects bad.csv")["rejects"] == "bad.csv"
    written = Path("bad.csv").read_text("utf-8-sig")
    assert list(csv.reader(written.splitlines()))[1][1:] == [
        *("2026-03-04", "1", "John", "lots", "'=1+1", "'@home")
    ]
    assert list(bad_rows(john, written)) == [2, 3]
    assert bring(john, written.replace("lots", "1"), "--skip-bad")["kinds"] == {"hit": 1}
    _, fields, played = story(john)[-1]
    assert (fields["note"], played[:10]) == ("=1+1", "2026-03-04")
    assert john.json(f"import in.csv --skip-bad {options}")["rows"] == 0
    assert bring(john, content.replace("lots", "1"), f"{options} --skip-bad")["rows"] == 0


def test_a_rejected_row_is_not_taken_for_one_that_came_in(john):
    bring(john, "target,damage\nJohn,1\nJohn,x\n", "--skip-bad --rejects bad.csv")
    assert bring(john, Path("bad.csv").read_text("utf-8-sig").replace(",x", ",1"))["rows"] == 1


def test_a_rejected_dealer_stays_a_dealer(new):
    new.refused(f"import {ALL} --rejects bad.csv", IMPORTS / "damage-dealt.csv")
    assert "dealt it" in new.refused(f"import bad.csv {ALL}")


def test_rejects_replace_nothing_unasked(john):
    Path("in.csv").write_text("target,damage\nJohn,1\nJohn,x\n")
    Path("bad.csv").write_text("mine")
    for target in ("bad.csv", "in.csv --force", "campaign.db --force", "nowhere/bad.csv"):
        john.refused(f"import in.csv --skip-bad --rejects {target}")
    assert Path("bad.csv").read_text() == "mine"
    john("import in.csv --skip-bad --rejects bad.csv --force")


@pytest.mark.parametrize(
    ("content", "maps"),
    [
        ("Character,Damage\nAl,1 to Bo\nBo,2 to Al\n", "--map Character=by"),
        ("Character,Target,Damage\nAl,Bo,1\nBo,Al,2\n", "--map Character=by"),
        ("By,Target,Roll,HP $ lost\nAl,Bo,17,1\nBo,Al,9,2\n", "--map hplost=amount"),
        ("By,Roll,Who got it,Damage\nAl,Axe,Bo,1\nBo,Axe,Al,2\n", '--map "Who got it=character"'),
        ("Target,Type,Damage\nAl,Melee,1\nBo,Spell,2\n", "--map Type=ignore"),
        (
            "Name,Enemy,Damage Dealt\nAl,Bo,1\nAl,Cy,2\n",
            "--map Name=by --map Enemy=character",
        ),
    ],
)
def test_the_command_that_rescues_most_rows_is_printed(new, content, maps):
    Path("my log.csv").write_text(content)
    command = f'ledger import "my log.csv" {ALL} {maps}'
    assert new.refused(f"import 'my log.csv' {ALL}").endswith(f": {command}\n")
    assert new.json(command.removeprefix("ledger "))["kinds"]["hit"] == 2


@pytest.mark.parametrize(
    "content", ["By,Roll,Damage\nAl,Axe,1\n", "By,Target,Roll,Turn\nAl,Bo,17,1\n"]
)
def test_no_mapping_is_guessed_at(new, content):
    Path("in.csv").write_text(content)
    assert json.loads(new.run(f"--json import in.csv {ALL}").out)["map"] == {}


def test_a_roster_marks_who_is_hidden(new):
    new("import", IMPORTS / "roster-hidden.csv")
    assert [one["name"] for one in new.json("status --player")["characters"]] == ["Orla"]
    content = "Name,NPC,Hidden\nAl,TRUE,FALSE\nBo,,x\nCy,Sí,\nDi,,\nEd,,perhaps\n,FALSE,FALSE\n"
    assert list(bad_rows(new, content, ALL)) == [6]
    bring(new, content, f"{ALL} --skip-bad")
    marks = [(new.state(who)["npc"], new.state(who)["hidden"]) for who in ("al", "bo", "cy", "di")]
    assert marks == [(True, False), (True, True), (True, False), (False, False)]


def test_in_a_list_of_hits_they_are_read_only_if_mapped(new):
    done = bring(new, "target,damage,hidden\nAl,1,in the reeds\n", ALL)
    assert done["rows"] == 1 and '"hidden"' in done["warnings"][0]
    bring(new, "target,damage,hidden\nBo,2,yes\n", f"{ALL} --map hidden=hidden")
    new.has("bo", hidden=True)


def test_a_rosters_level_is_no_wound(new):
    done = bring(new, "name,level,endurance\nAl,3,4\n")
    assert (done["kinds"], done["ignored_columns"]) == ({"add": 1}, ["level"])
    assert bring(new, "target,level,endurance\nBo,3,4\n")["kinds"] == {"add": 1, "hit": 1}


def test_an_edited_roster_becomes_set_events(any_ledger):
    first, edited = IMPORTS / "roster.csv", IMPORTS / "roster-edited.csv"
    any_ledger("init")
    any_ledger("import", first)
    any_ledger("set orla --endurance 6")
    assert "--update" in any_ledger.refused("import", edited)
    assert any_ledger.json("import --update", edited)["kinds"] == {"set": 1}
    assert [any_ledger.state(who)["endurance"] for who in ("benno", "orla")] == [5, 6]
    assert [any_ledger.json(f"import {o}", edited)["rows"] for o in ("", "--update")] == [0, 0]
    assert any_ledger.json("import --update", first)["updated"] == ["Benno"]
    any_ledger.has("benno", endurance=3)
    assert any_ledger.json("import --update", edited)["updated"] == ["Benno"]


def test_a_roster_updates_those_who_were_added_by_hand(john):
    content = "name,endurance,drive,armour,hidden\nJohn,4,,1,yes\nNat,3,,,\n"
    Path("in.csv").write_text(content)
    assert "--update" in john.refused("import in.csv")
    done = bring(john, content, "--update")
    assert story(john)[1][:2] == ("set", {"character": 2, "protection": 1})
    assert done["kinds"] == {"set": 1, "add": 1} and "`amend 2 --hidden`" in done["warnings"][0]
    john("amend 2 --hidden")
    assert "`amend 2 --unset hidden`" in bring(john, content.replace("yes", "no"))["warnings"][0]
    john("amend 2 --unset hidden")


def test_update_lets_no_edited_hit_in_twice(new):
    content = "name,endurance,damage\nAl,4,\nAl,,1\nAl,,2\n"
    bring(new, content)
    Path("in.csv").write_text(content.replace("1", "3"))
    assert "but changed" in new.refused("import in.csv --update")
    assert bring(new, content.replace("4", "5"), "--update")["kinds"] == {"set": 1}


def test_a_rosters_total_is_nobody(new):
    done = bring(new, "name,endurance\nAl,4\nBo,5\nTotal,9\n")
    assert (done["rows"], done["totals"]) == (2, [4])


def test_without_sheets_a_name_alone_adds_someone_only_once(ledger):
    ledger("init --game bastards")
    content = "target,amount\nOtto,\nOtto,1\nOtto,\n"
    assert bring(ledger, content)["empty_rows"] == [4]
    assert bring(ledger, content)["already_imported"] == 2


def test_a_file_of_mostly_bad_rows_is_still_the_same_file(new):
    content = "target,damage\n3 Wolves,1\n4 Wolves,1\nAl,1\n"
    assert [bring(new, content, f"{ALL} --skip-bad")["rows"] for _ in range(2)] == [1, 0]
