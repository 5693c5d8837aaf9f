"""Logs and rosters as tables of fifth edition keep them."""

import zipfile
from pathlib import Path

import pytest

from ledger import Campaign
from tests.spreadsheets.test_expansion import ods
from tests.spreadsheets.test_misreadings import everyone
from tests.spreadsheets.test_spreadsheets import IMPORTS, bad_rows, bring


@pytest.fixture
def new(ledger):
    ledger("init --game 5e")
    return ledger


def take(ledger, name, options="--hp 25"):
    return ledger.json(f"import {options}", IMPORTS / name)


@pytest.mark.parametrize(
    ("amount", "left"),
    [
        ("9 (18/2) Fire", 51),
        ("9 Fire (halved)", 51),
        ("18 (9 x 2) Acid", 42),
        ("9 (4 + 5) Fire", 56),
        ("5 ((6+4)/2) Fire", 55),
        ("10 (2d6x2) Fire", 55),
        ("9 (half on save) Fire", 56),
        ("8 (fire)", 56),
        ("7 slashing and 4 fire", 51),
        ("6 (4 Fire + 2 Cold)", 56),
        ("4 Fire + 2 Cold", 56),
        ("6 (4/2) Fire/Cold", 56),
        ("7 (3 (6/2) Fire + 4 Cold)", 53),
        ("6 Slashing/Cold", 54),
        ("3 (6/2) Fire/Cold", 57),
    ],
)
def test_an_amount_meets_defences_once(new, amount, left):
    new("add Wren --hp 60 --resist fire --vulnerable acid")
    assert bring(new, f"by,damage\nWren,{amount} to Wren\n")["kinds"] == {"hit": 1}
    new.has("wren", hp=left)


def test_types_without_their_amounts_are_not_guessed_at_where_it_matters(new):
    new("add Wren --hp 60 --resist fire")
    assert [*bad_rows(new, "target,damage\nWren,6 Fire/Cold\n")] == [2]


@pytest.mark.parametrize(
    ("name", "options", "who", "state"),
    [
        ("healing-column.csv", "--hp 25", "wren", {"hp": 22}),
        ("crit-on-attack-row.csv", "--hp 25", "imp", {"hp": 11}),
        ("max-and-current.csv", "", "wren", {"hp": 12, "max_hp": 31}),
        ("roster-initiative.csv", "", "wren", {"initiative": 14}),
        ("roster-initiative.csv", "", "'Mire Toad 3'", {"initiative": 9, "hp": 18, "npc": True}),
        ("monster-type-source.csv", "", "mire", {"hp": 18}),
        ("statblock-cells.csv", "", "ash", {"hp": 22, "resist": [], "immune": ["fire", "poison"]}),
    ],
)
def test_the_right_results(new, name, options, who, state):
    assert take(new, name, options)["warnings"] == []
    new.has(who, **state)
    assert take(new, name, options)["events"] == []


def test_healing_is_never_dropped_in_silence(new, ledger):
    assert [*bad_rows(new, "target,damage,healing\nAl,4,2\nAl,4,0\n", "--hp 9")] == [2]
    ledger("init Noir")
    said = bad_rows(ledger, "target,damage,healing\nAl,,2\n", "--endurance 4 --campaign noir")
    assert [*said] == [2]


def test_an_error_in_a_workbook_is_a_bad_row(new):
    assert "line 3: the amount is the spreadsheet's error #REF!" in new.refused(
        "import --hp 25", IMPORTS / "error-cell.xlsx"
    )
    error = 'office:string-value="" calcext:value-type="error"'
    rows = [[("", "Target"), ("", "Damage")], [("", "Al"), (error, "#DIV/0!")]]
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
    table = "".join(
        f"<table:table-row>{''.join(cell.format(*one) for one in row)}</table:table-row>"
        for row in rows
    )
    content = f'<table:table table:name="S">{table}</table:table>'
    with zipfile.ZipFile("error.ods", "w") as made:
        for name, text in (ods() | {"content.xml": f"<sheets>{content}</sheets>"}).items():
            made.writestr(name, text)
    assert "error #DIV/0!" in new.refused("import error.ods --hp 25")


def test_a_log_without_rests(any_ledger):
    any_ledger("init --game 5e")
    said = any_ledger.refused("import --hp 25", IMPORTS / "log-without-rests.csv")
    assert "--hp 25" in said and said.rstrip().endswith("--heal-between-sessions")
    done = take(any_ledger, "log-without-rests.csv", "--hp 25 --heal-between-sessions")
    assert (done["kinds"]["hit"], done["kinds"]["overrule"]) == (5, 4)
    any_ledger.has("tam", hp=19)
    assert "healed between sessions" in any_ledger("audit --all") and any_ledger("verify")


@pytest.mark.parametrize("game", ["combined", "blacksad", "bastards"])
def test_the_other_games_heal_between_sessions_too(ledger, game):
    ledger(f"init --game {game}")
    size, sheet = (4, "--add-missing") if game == "bastards" else (16, "--endurance 4")
    rows = f"1,hit,Al,{size}\n1,die,Al,\n2,rest,Al,\n"
    bring(ledger, f"session,action,target,amount\n{rows}", f"{sheet} --heal-between-sessions")
    state = ledger.state("al")
    assert not state["dead"] and not state["wounds"] and state["resistance"] in (None, 12)


def test_the_party_lasts_and_other_strangers_are_new_each_session(new):
    (warning,) = take(new, "unnumbered-extra.csv")["warnings"]
    assert "sessions: Sentry." in warning and warning.endswith("--party Wren")
    new("undo")
    assert "Wren" in new.refused("import --hp 25 --party Wrem", IMPORTS / "unnumbered-extra.csv")
    assert take(new, "unnumbered-extra.csv", "--hp 25 --party Wren")["warnings"] == []
    everybody = new.json("status --all")["characters"]
    assert [(one["name"], one["npc"], one["hp"]) for one in everybody] == [
        *(("Wren", False, 25), ("Sentry", True, 16), ("Sentry", True, 21))
    ]
    new.has("sentry", "--player", hp=None)
    grown = (IMPORTS / "unnumbered-extra.csv").read_text() + "3,Wren,1 to Sentry\n"
    assert bring(new, grown, "--only-new")["added"] == ["Sentry"]
    new.has("sentry", hp=24)


def test_a_stranger_takes_the_bestiarys_sheet_and_a_rosters_extras_last(new):
    new("bestiary add Imp --hp 10")
    bring(new, "name,hp,count\nToad,18,2\nWren,12/31,1\n")
    bring(new, "session,target,damage\n1,Imp 1,3\n1,Toad 1,1\n2,Toad 1,1\n2,Wren,1\n")
    assert everyone(new, "--all") == ["Toad 1", "Toad 2", "Wren", "Imp 1"]
    assert [new.state(who)["hp"] for who in ("'Toad 1'", "wren", "imp")] == [16, 11, 7]


def test_a_stat_blocks_cells(new):
    proviso = "cold; bludgeoning, piercing, and slashing from nonmagical attacks not of cold iron"
    done = bring(new, f'name,hp,AC,initiative,resistances\nImp,9,13 (hide),+3 (13),"{proviso}"\n')
    assert "Imp (resist: cold; bludgeoning" in done["warnings"][0]
    kept = ["cold", "nonmagical"]
    new.has("imp", ac=13, initiative_bonus=3, initiative=None, resist=kept)
    rows = "A,9,fier\nB,9,all except psychic\nC,12 (31),\nD,9,—\n"
    assert [*bad_rows(new, f"name,hp,immunities\n{rows}")] == [2, 3, 4]
    # In a log, it is what that attack had to reach.
    bring(new, "target,damage,ac,count\nImp,1,18,2\n")
    new.has("imp", ac=13, hp=8)


def test_an_edited_roster_updates_all_that_it_says(new):
    roster = "Name,Max HP,HP,Initiative\nWren,31,{},{}\nTam,9,9,\nImp,9,9,\n"
    bring(new, roster.format(12, 14), "--party Wren,Tam")
    assert bring(new, roster.format(20, 17), "--update")["updated"] == ["Wren"]
    new.has("wren", hp=20, initiative=17)
    new.has("imp", npc=True)
    assert [*bad_rows(new, "Name,Max HP,HP\nBo,9,10\n")] == [2]


def test_types_in_their_own_column_and_a_log_without_sessions(new):
    new("add Wren --hp 60 --resist fire")
    bring(new, "target,damage,type\nWren,10 (6/4),Fire/Slashing\nWren,2,Healing\nWren,miss,\n")
    new.has("wren", hp=55)
    assert "no sessions" in new.refused("import in.csv --heal-between-sessions")


def test_from_python(new):
    Path("in.csv").write_text("target,damage\nAl,4\n")
    with Campaign.open() as campaign:
        assert campaign.import_file("in.csv", stranger={"hp": 9}).data["added"] == ["Al"]
        assert "2 new monsters" in campaign.bestiary_import(IMPORTS / "monsters.json").text
    new.has("al", hp=5)
