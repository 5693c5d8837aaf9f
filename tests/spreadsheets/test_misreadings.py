"""Files that could come in wrong without a word."""

import csv
import shutil
from pathlib import Path

import pytest

from tests.spreadsheets.test_spreadsheets import IMPORTS, bad_rows, bring, story
from tests.spreadsheets.test_workbooks import save
from tests.support.cli import Ledger

ALL = "--endurance 4"
OLD = IMPORTS / "release-1"


def hits(ledger):
    return [(e["name"], e["fields"].get("damage")) for e in ledger.json("log --kind hit")["events"]]


def everyone(ledger, options=""):
    return [one["name"] for one in ledger.json(f"status {options}")["characters"]]


def test_a_short_file_with_its_first_row_edited_is_refused(new):
    new(f"import {ALL}", IMPORTS / "short.csv")
    assert "but changed" in new.refused(f"import {ALL}", IMPORTS / "short-edited.csv")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Al,1", "Al,4"),
        ("Al,1", "Bo,1"),
        ("Al,1", "Bo,2 Al,1"),
        ("Al,1,2026-05-02", "Al,1,2026-05-03"),
        ("Al,1 Bo,2", "Al,4 Bo,2"),
        ("Al,1 Bo,2", "Al,1 Bo,4"),
        ("Al,1 Bo,2", "Bo,2"),
        ("Al,1 Bo,2", "Cy,3 Al,1 Bo,2"),
        ("Al,1 Bo,2", "Al,4 Bo,2 Cy,1 Cy,2 Cy,3"),
        ("Al,2 Al,2", "Al,4 Al,2"),
        ("Al,1 Al,2", "Alf,1 Alf,2"),
        ("Al,1 Bo,2 Cy,3", "Bo,2 Cy,3 Cy,1"),
        ("Al,1,2026-05-02 Bo,2 Cy,3", "Al,1,2026-05-09 Bo,2 Cy,3"),
        ("Al,1,,1 Bo,2 Cy,3", "Al,1,,2 Bo,2 Cy,3 Cy,1"),
    ],
)
def test_an_edited_copy_is_known_however_short(new, first, second):
    header = "target,damage,date,session"
    bring(new, "\n".join([header, *first.split()]), ALL)
    Path("other.csv").write_text("\n".join([header, *second.split()]))
    assert "but changed" in new.refused(f"import other.csv {ALL}")
    assert new.json(f"import other.csv {ALL} --again")["rows"] == len(second.split())
    assert new.json(f"import other.csv {ALL}")["rows"] == 0


def test_a_bare_number_never_hits_its_dealer(new):
    dealt = (IMPORTS / "damage-dealt.csv").read_text()
    assert list(bad_rows(new, dealt, ALL)) == [2]
    assert list(bad_rows(new, "Name,Damage\nOrla,6\nOrla,5 to Wight\n", ALL)) == [2, 3]
    bring(new, dealt, f"{ALL} --skip-bad")
    assert hits(new) == [("Benno", 4)]
    assert bring(new, dealt, f"{ALL} --again --map Character=target")["rows"] == 2


@pytest.mark.parametrize("header", ["Target,Damage Dealt", "Name,Damage Dealt,By", "Name,Damage"])
def test_a_bare_number_hits_a_plain_target(new, header):
    bring(new, f"{header}\nOrla,6\n", ALL)
    assert hits(new) == [("Orla", 6)]


def test_no_character_is_made_of_a_group(new):
    assert list(bad_rows(new, (IMPORTS / "groups.csv").read_text(), ALL)) == [2, 3, 4]
    groups = ["Two Guards", "several bats", "Rest of the pack", "2x Rat", "The party", "Al [dead]"]
    names = ["Wolf 3", "Two-Face", "Unknown Assassin", "2nd Guard", "Otherby", "Guard [A]"]
    content = "target,damage\n" + "".join(f"{name},1\n" for name in groups + names)
    assert bring(new, content, f"{ALL} --skip-bad")["added"] == names
    new('add "3 Wolves" --endurance 9')
    assert bring(new, "by,damage\nWolf 3,8 to 3 Wolves\n")["rows"] == 1


def test_an_extra_who_comes_back_is_made_anew(any_ledger):
    any_ledger("init")
    any_ledger(f"import {ALL} --no-fresh-extras", IMPORTS / "reused-extra.csv")
    any_ledger.has("'Bandit 1'", resistance=1, npc=True)
    any_ledger("undo")
    assert "Warning" not in any_ledger(f"import {ALL}", IMPORTS / "reused-extra.csv")
    any_ledger.has("'Bandit 1'", resistance=10, health="healthy")
    assert sorted(everyone(any_ledger, "--all")) == ["Bandit 1", "Bandit 1", "Orla"]
    any_ledger("verify")


def test_extras_are_fresh_in_a_grown_file_unless_someone_introduced_them(new):
    new("add Rat --count 1 --endurance 4")
    rows = "1,Unit 7,,4\n1,Bandit 1,1\n1,Rat 1,1\n"
    content = f"session,target,damage,endurance\n{rows}"
    bring(new, content, ALL)
    grown = content + "2,Unit 7,1\n2,Bandit 1,1\n2,Rat 1,1\n2,Bandit 1,1\n"
    done = bring(new, grown, f"{ALL} --fresh-extras")
    assert (done["added"], done["kinds"]["add"]) == (["Bandit 1"], 1)
    new.has("'Bandit 1'", resistance=10)


def test_an_assumed_encoding_is_owned_up_to(new):
    said = new("import --dry-run", IMPORTS / "windows-1250.csv")
    assert "windows-1252 was assumed" in said and "Ma³gorzata" in said and "--encoding" in said
    assert "Warning" not in new("import --encoding windows-1250", IMPORTS / "windows-1250.csv")
    assert everyone(new) == ["Zdeněk Dvořák", "Małgorzata"]
    assert "Line 2" in new.refused("import --encoding utf-8", IMPORTS / "windows-1250.csv")
    for name in ("klingon", "hex", "punycode"):
        new.refused(f"import --encoding {name}", IMPORTS / "windows-1250.csv", code=2)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Иван Петров", "Ольга Смирнова"], "windows-1251"),
        (["Νίκος Παππάς", "Ελένη Γεωργίου"], "windows-1253"),
        (["张伟", "Bob"], "gbk"),
        (["Vera", "Bob"], "utf-16-le"),
    ],
)
def test_text_that_fits_no_usual_encoding_is_asked_about(new, names, encoding):
    Path("in.csv").write_text("name,endurance\n" + "".join(f"{n},4\n" for n in names), encoding)
    assert "--encoding" in new.refused("import in.csv --skip-bad")
    new(f"import in.csv --encoding {encoding}")
    assert everyone(new) == names


def test_western_names_are_not_asked_about(new):
    Path("in.csv").write_text("name,endurance\nÞórður,4\nConceição,4\nPäiväläinen,4\n", "cp1252")
    new("import in.csv")
    assert everyone(new) == ["Þórður", "Conceição", "Päiväläinen"]


@pytest.mark.parametrize(
    ("cell", "played"),
    [
        ("2026/03/14 9:30:00 PM GMT-5", "03-15T02:30"),
        ("14/03/2026 21:30 UTC+05:30", "03-14T16:00"),
        ("Sat Mar 14 2026 21:30:00 GMT-0400 (Eastern Daylight Time)", "03-15T01:30"),
        ("Sat Mar 14 21:30:00 CET 2026", "03-14T20:30"),
        ("2026-03-14T21:30:00.000-05:00", "03-15T02:30"),
        ("March 14, 2026 9:30 pm PST", "03-15T05:30"),
        ("sábado, 14 de marzo de 2026", "03-14T12:00"),
        ("mar., 14 abr. 2026 9:30 p. m.", "04-14T21:30"),
        ("14 de agosto de 2026 a las 9:30 a. m.", "08-14T09:30"),
        ("1er août 2026 à 21h30", "08-01T21:30"),
        ("14-févr.-26", "02-14T12:00"),
        ("Samstag, 14. März 2026 um 21:30 Uhr MEZ", "03-14T20:30"),
        ("3. Okt. 2026", "10-03T12:00"),
        ("2026-03-14 21:30 CST", None),
        ("2026-03-14 21:30 GMT+25", None),
        ("2026-03-14 19:00-23:00", None),
        ("marzo de 2026", None),
    ],
)
def test_dates_are_read_as_people_mean_them(new, cell, played):
    content = f'Timestamp,Target,Damage\n"{cell}",Orla,3\n'
    if played is None:
        assert list(bad_rows(new, content, ALL)) == [2]
    else:
        bring(new, content, ALL)
        assert story(new)[-1][2].startswith(f"2026-{played}")


@pytest.mark.parametrize(
    "when", ["21:30 GMT-5", "9:30:00 PM est", "21:30 -05:00", "22:30 America/New_York"]
)
def test_a_typed_time_takes_a_zone(john, when):
    john("hit john 1 --played", f"2026-03-14 {when}")
    assert john.json("show 3")["played"].startswith("2026-03-15T02:30")
    assert "not a date or time" in john.refused("hit john 1 --played", "2026-03-14 21:30 IST")


def test_a_point_in_time_takes_a_zone(new):
    new(f"import {ALL}", IMPORTS / "form-answers.csv")
    assert everyone(new, "--at '2026-03-14 21:29 GMT-5'") == []
    assert everyone(new, "--at '2026-03-14 21:30 GMT-5'") == ["Orla"]


@pytest.mark.parametrize("game", ["combined", "bastards"])
def test_our_own_csv_is_refused_however_it_was_saved(john, game):
    source = Ledger("source.db")
    source.play(f"init --game {game}", "note hello", "export out.csv")
    Path("log.csv").write_text(source("log --csv"), "utf-8")
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file))
    with Path("saved.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Noir"], *(row[-2::-1] for row in rows)])
    save({"Log": rows}, "saved.xlsx")
    for name in ("out.csv", "log.csv", "saved.csv", "saved.xlsx --sheet all"):
        said = john.refused(f"import {name} --skip-bad --map status=ignore")
        assert ".jsonl" in said and "merge FILE" in said and "--from" in said


def test_an_ignored_column_that_names_a_field_is_warned_of(john):
    john("hit john 3")
    content = "action,target,Failed,Gain,Weather\ndrive,John,,1,rain\n"
    (warning,) = bring(john, content, "--dry-run")["warnings"]
    assert '"Failed" and "Gain"' in warning and "Weather" not in warning
    assert bring(john, content, "--map Failed=ignore --map Gain=ignore")["warnings"] == []


def test_amounts_with_one_meaning_are_read(new):
    done = new.json(f"import {ALL} --skip-bad", IMPORTS / "amounts.csv")
    assert [row["line"] for row in done["bad_rows"]] == [4, 5, 6, 8]
    assert hits(new) == [
        ("Wight", 6),
        ("Wight", 7),
        ("Wight", 2),
        ("Benno", 4),
        ("Hesk (Scout)", 2),
    ]
    first, second, *_ = (e["fields"] for e in new.json("log --kind hit")["events"])
    assert (first["note"], second["note"]) == ("Fire/Cold", "3 (6/2) Cutting + 4 Cold")
    assert "type" not in second and "No type was set at line 3" in done["warnings"][0]


@pytest.mark.parametrize(
    "amount",
    [
        *("7 (2 to Al + 4 to Bo)", "6 (2 to Al + 4)", "3 (x2) to Al", "5 (healing) to Al"),
        *("3 to Al (Dead)", "3 to Jo (Flanked)", "3 [1 + 2 to Al", "3 Fire/Ouch to Al"),
    ],
)
def test_other_amounts_are_bad_rows(new, amount):
    assert list(bad_rows(new, f"by,amount\nJo,{amount}\n", ALL)) == [2]


@pytest.fixture
def old(ledger):
    shutil.copytree(OLD, ".", dirs_exist_ok=True)
    ledger("import campaign.jsonl")
    return ledger


@pytest.mark.parametrize(
    "line",
    [
        *(OLD / "script.txt").read_text().splitlines()[1:],
        *("import merged.xlsx --sheet all", "import polish.csv --encoding windows-1250"),
    ],
)
def test_no_row_that_release_1_imported_comes_in_twice(old, line):
    before = old.heads()
    for again in (line, line.partition(" --key")[0] + " --skip-bad"):
        result = old.run(again)
        assert result.code == 0 or "looks like" in result.err or "key" in result.err
    assert old.heads() == before


def test_marks_that_an_earlier_import_lacked_are_pointed_out(old):
    assert "`amend 3 --hidden`" in old("import hidden.csv --skip-bad")


def test_a_key_tells_files_apart_by_the_new_columns_too(new):
    bring(new, "name,endurance,hidden\nAl,4,no\n", "--key k")
    Path("in.csv").write_text("name,endurance,hidden\nAl,4,yes\n")
    assert "different command" in new.refused("import in.csv --key k")
