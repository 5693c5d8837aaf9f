"""Answers that could be read the wrong way."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ledger import Campaign
from ledger.commands.syntax import tokens
from ledger.text import typed


def numbers(ledger, line):
    return [event["number"] for event in ledger.json(line)["events"]]


def test_a_range_of_the_recorded_log_holds_its_corrections(john):
    john.play("hit john 9", "session end", "amend 3 4", "session start", "amend 3 5")
    assert numbers(john, "log --recorded --from 4") == [4, 5, 6, 7]
    assert numbers(john, "log --recorded --from 3 --to 4") == [3, 4]
    assert numbers(john, "log --recorded --from session:1") == [6, 7]
    assert numbers(john, "log --recorded --session 1") == [6, 7]
    assert numbers(john, "log --from 4") == [4, 6]


def test_a_diff_against_the_story_says_so(john):
    john.play("hit john 9", "hit john 1 --before 3")
    assert "reverse story order" in john("diff 3 4")
    assert john.json("diff 4 3")["warnings"] == []


@pytest.mark.parametrize(
    "line",
    [
        "overrule john --resistance +2 --reason x",
        "overrule john --blood-lost +2 --reason x",
        "fatigue john +1",
        "set john --protection +1",
        "hit john 3 --level +1",
        "amend 3 +2",
    ],
)
def test_a_value_that_is_set_takes_no_sign(john, line):
    john.play("hit john +3", "drive john --gain +1")
    assert "has a sign" in john.refused(line, code=2)


def test_a_spreadsheet_sets_no_signed_value(john):
    Path("in.csv").write_text(
        "action,character,amount,protection\nfatigue,John,+1,\nset,John,,+1\n"
    )
    assert john.refused("import in.csv").count("has a sign") == 2


def test_the_log_filters_by_who_recorded(john):
    john.play("hit john 1 --author Kim", "hit john 2", "amend 4 3 --author Kim")
    assert numbers(john, "log --recorded-by kim") == [3]
    assert numbers(john, "log --recorded --recorded-by kim") == [3, 5]
    result = john.run("log --author kim")
    assert result.code == 0 and "--recorded-by" in result.err


def test_a_death_still_stands_only_if_something_would_have_saved_them(john):
    john.play("hit john 16", "die john")
    assert john.json("amend 3 --location head")["warnings"] == []
    assert john.json("amend 3 20")["warnings"] == []
    assert "death at #4 still stands" in john("amend 3 2")


def test_a_correction_that_leaves_two_with_one_name_warns_once(john):
    john.play("retire john", "add JOHN --endurance 3")
    assert "Two characters are now named JOHN: @2 and @4" in john("undo 3")
    assert john.json("amend 4 --endurance 5")["warnings"] == []


def test_an_audit_flags_what_the_dead_and_the_absent_do(john):
    john.play("add Thug --count 2 --endurance 3", "die t1", "retire t2")
    john.play("hit john 9 --by t1", "bandage john --by t2", "hit john 0 --by t1 --before 3")
    entries = [e for section in john.json("audit")["rounds"] for e in section["entries"]]
    flagged = {e["line"]["number"]: e["flags"] for e in entries if e["flags"]}
    assert flagged == {7: ["by-dead"], 8: ["by-absent"], 9: ["late", "by-absent"]}


def test_an_id_can_be_typed_without_the_sign_that_shells_drop(john):
    john.play("hit id:2 3", "add Ann --endurance 3", "hit id:2 id:4 1 --by id:4")
    john.has("id:2", resistance=8)
    john("add ID 2 --endurance 1")
    john.has("id:2", name="ID 2")
    assert "`redo 3` brings it back" in john("undo 3")


@pytest.mark.parametrize("name", ["Thug 2", "O'Brien", "#1 fan", "$HOME", "a`b", "*", "@x", "a!b"])
def test_a_printed_word_survives_a_shell_and_the_prompt(name):
    word = typed(name, "id:2")
    kept = "id:2" if word == "id:2" else name
    assert tokens.split(word) == [kept]
    if bash := shutil.which("bash"):
        assert subprocess.check_output([bash, "-c", f"printf %s {word}"], text=True) == kept


def test_an_old_evening_that_is_typed_up_takes_its_date(john):
    john("session start --played 2020-12-04")
    assert "Dated 2020-12-04" in john("hit john 9")
    john.play("session end", "hit john 1", "session start", "hit john 1")
    john.has("john", "--at 2020-12-04", resistance=3)


def test_an_imported_session_dates_nothing_that_is_typed_later(john):
    Path("in.csv").write_text("date,session,target,damage\n2020-12-04,1,John,1\n")
    john("import in.csv")
    assert john.json("hit john 1")["warnings"] == []


def test_small_slips(john):
    assert "Note: from the docks" in john(
        "add Thug --count 2 --endurance 3 --note", "from the docks"
    )
    assert "from Thug 2" in john("hit john 1 --by=thug 2")
    assert '"John" (@2)' in john.refused("add jöhn --endurance 3")
    with Campaign.open() as campaign, campaign.batch(dry_run=True):
        assert campaign.hit("john", 1).events == []


def test_the_dying_are_not_up_and_the_dead_do_not_bleed(john):
    john("overrule john --health dying --reason poison")
    assert "DYING" in john("status")
    john.play("hit john 0 --level 3", "die john")
    assert not re.search(r"bleed|\+2", john("status") + john("status john"))


def test_44_columns_cut_no_name_and_no_health(john, monkeypatch):
    john.play("add Bartholomew Fitzgerald --endurance 4 --drive 2", "hit bart 12")
    monkeypatch.setenv("COLUMNS", "44")
    shown = john("status")
    assert all(word in " ".join(shown.split()) for word in ("Bartholomew Fitz", "Badly injured"))
    assert max(map(len, shown.splitlines())) <= 44
