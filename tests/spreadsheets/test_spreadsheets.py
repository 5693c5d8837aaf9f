import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text

from tests.support.cli import DATA, Ledger

IMPORTS = DATA / "imports"
CLEAN = (IMPORTS / "clean.csv").read_text("utf-8")
ROWS = list(csv.reader(io.StringIO(CLEAN)))
BY_HAND = '--map "Character=by" --map "Damage Dealt=amount" --map "Episode=session" --endurance 4'


def bring(ledger, content, options=""):
    Path("in.csv").write_text(content, "utf-8")
    return ledger.json(f"import in.csv {options}")


def bad_rows(ledger, content, options=""):
    Path("in.csv").write_text(content, "utf-8")
    ledger.refused(f"import in.csv {options}")
    answer = json.loads(ledger.run(f"--json import in.csv {options}").out)
    return {row["line"]: row["error"] for row in answer["bad_rows"]}


def story(ledger):
    return [(e["kind"], e["fields"], e["played"]) for e in ledger.json("log --all")["events"][1:]]


@pytest.mark.parametrize("name", ["clean.csv", "as-excel-saves-it.csv"])
def test_the_sample_campaign(any_ledger, name):
    any_ledger("init")
    assert any_ledger.json("import", IMPORTS / name)["ignored_columns"] == []
    any_ledger.has(
        "jose", name="José Díaz", resistance=8, health="injured", base_tn=7, drive=2, bleeding=0
    )
    any_ledger.has("weekly", resistance=5, health="healthy")
    sessions = any_ledger.json("sessions")["sessions"]
    assert [session["played"][:10] for session in sessions] == ["2026-03-14", "2026-03-21"]
    any_ledger.play("verify", "undo")
    assert any_ledger.json("status")["characters"] == []


def test_a_log_kept_by_hand(new):
    said = new.refused(f"import {BY_HAND}", IMPORTS / "kept-by-hand.csv")
    assert "line 6:" in said and "line 7:" in said and "2 rows" in said
    done = new.json(f"import {BY_HAND} --skip-bad", IMPORTS / "kept-by-hand.csv")
    assert (done["kinds"]["hit"], done["ignored_columns"]) == (5, ["Time"])
    assert [new.state(f"guard {n}")["resistance"] for n in (1, 2, 3)] == [7, 3, 11]
    assert [e["note"] for e in new.json("log --by vera")["events"]] == [
        None,
        "half: behind the bar; 8/2",
    ]


def delimited(delimiter, rows=ROWS, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(rows)
    return out.getvalue()


def dated(form):
    return CLEAN.replace("2026-03-14", f'"{date(2026, 3, 14):{form}}"').replace(
        "2026-03-21", f'"{date(2026, 3, 21):{form}}"'
    )


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Our house rules"])
    sheet = book.create_sheet("Log")
    for row in [["Damage log"], [], *ROWS]:
        sheet.append(
            [
                int(c) if c.isdigit() else date.fromisoformat(c) if c[:4] == "2026" else c
                for c in row
            ]
        )
    book.save(out := io.BytesIO())
    return out.getvalue()


def open_document(repeat=1):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Log")
    for cells in ROWS:
        row = table.TableRow(numberrowsrepeated=repeat)
        for value in cells:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
        sheet.addElement(row)
    sheet.addElement(padding := table.TableRow(numberrowsrepeated=1_048_000))
    padding.addElement(table.TableCell(numbercolumnsrepeated=1_024))
    document.spreadsheet.addElement(sheet)
    document.write(out := io.BytesIO())
    return out.getvalue()


SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": delimited("\t"),
    "semicolons and decimal commas": "sep=;\n" + delimited(";").replace(";9;", ";9,00;"),
    "all quoted": delimited(",", quoting=csv.QUOTE_ALL),
    "title and empty rows": "Noir, the log\n\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "stray spaces": delimited(",", [[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "reversed columns": delimited(",", [row[::-1] for row in ROWS]),
    "repeated header and a total": CLEAN + CLEAN.splitlines()[0] + "\nTotal,,,,13\n",
    "a footer under the sessions": CLEAN + ",to be continued\n",
    "exponents": CLEAN.replace(",1,", ",1E+00,").replace(",9,", ",9.0E+00,"),
    "units and full stops": CLEAN.replace(",9,", ",9 dmg,").replace(",hit,", ",Hit.,"),
    "two columns of notes": CLEAN.replace("note\n", "note,Comments\n").replace(
        '"broken ', ',"broken\xa0'
    ),
    "dashes for nothing": CLEAN.replace(",,,,4", ",-,n/a,,4"),
    **{
        form: dated(form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%B %d, %Y", "%d-%b-%y")
    },
    "serial dates": CLEAN.replace("2026-03-14", "46095").replace("2026-03-21", "46102"),
    "xlsx": workbook(),
    "ods": open_document(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(new, how):
    clean = Ledger("clean.db")
    clean("init")
    clean("import", IMPORTS / "clean.csv")
    content = SAVED[how]
    Path("saved").write_bytes(content if isinstance(content, bytes) else content.encode())
    new("import saved")
    assert story(new) == story(clean)
    assert clean.json("import saved")["events"] == [], "and is known as the same file"


def test_a_line_break_in_a_cell_is_kept_and_lines_are_still_counted(new):
    content = 'name,endurance,damage,notes\nJo,4,,"one\r\ntwo"\nJo,,x,\n'
    assert list(bad_rows(new, content)) == [4]
    bring(new, content, "--skip-bad")
    assert story(new)[0][1]["note"] == "one\ntwo"


def test_day_and_month_are_never_guessed(new):
    Path("in.csv").write_text("date,name,endurance\n03/04/2026,Jo,4\n")
    assert "--dates day-first" in new.refused("import in.csv")
    new.play("import in.csv --dates month-first", "undo", "import in.csv --dates day-first")
    assert [new.json(f"show {n}")["played"][:10] for n in (2, 4)] == ["2026-03-04", "2026-04-03"]


@pytest.mark.parametrize(
    ("more", "options", "played"),
    [
        ("", "", "2026-04-03"),
        ("", "--dates month-first", "2026-03-04"),
        ("03.14.2026,Al,4\n", "", "2026-03-04"),
    ],
)
def test_a_date_with_dots_is_day_first_unless_shown_otherwise(new, more, options, played):
    bring(new, f"date,name,endurance\n03.04.2026,Jo,4\n{more}", options)
    assert new.json("show 2")["played"][:10] == played


def test_every_bad_row_is_reported_at_once(new):
    rows = {
        "add,John,,4,": None,
        "hit,Jo,3,,": 'Nobody is named "Jo"',
        "hit,John,-3,,": "can't be -3",
        "hit,John,2.5,,": "not a whole number",
        'hit,John,"1,000",,': "thousands or a fraction",
        "hit,John,,,": "no amount",
        "hit,#REF!,3,,": "spreadsheet's error",
        "bandage,John,,,": "not bleeding",
        "heal,John,5,,": "takes no amount",
        "dance,John,,,": "no action",
        "add,JOHN,,3,": "already named",
        "hit,John,3,9,": "not the one on",
        "hit,John,3,,,shifted": "more cells",
        "hit,John,3 to Jo,,": "Character=by",
        'hit,,"1 to John, 2 to Nobody",,': "Nobody is named",
        "hit,John,1,,": None,
        "hit,John,3,,March": "not a whole date",
        'hit,"John,1,,': "quotation mark",
    }
    content = "action,character,amount,endurance,date\n" + "\n".join(rows)
    found = bad_rows(new, content)
    expected = {line: says for line, says in enumerate(rows.values(), 2) if says}
    assert list(found) == list(expected)
    assert all(
        expected[line] in new.run("import in.csv").err.split(f"line {line}:")[1] for line in found
    )
    assert bring(new, content, "--skip-bad")["kinds"] == {"add": 1, "hit": 1}


@pytest.mark.parametrize(
    "amount",
    [
        "5 healing to A",
        "5 to A and B",
        "5 to A, B",
        "3 each to A",
        "5 to self",
        "2d6 to A",
        "5 to A?",
        "5+3",
    ],
)
def test_an_amount_is_never_guessed_at(new, amount):
    assert list(bad_rows(new, f'by,amount\nJo,"{amount}"\n', "--endurance 4")) == [2]


def test_a_change_of_session_combat_or_round_starts_one(new):
    rows = ["1,Bar,1", "1,Bar,1", ",,2", "1,bar,2", "1,Roof,1", "1,Roof,2", "2,,"]
    bring(
        new,
        "session,combat,round,target,damage\n" + "".join(f"{r},Jo,0\n" for r in rows),
        "--endurance 4",
    )
    hits = new.json("log --kind hit")["events"]
    assert [(e["session"], e["combat"], e["round"]) for e in hits] == [
        *((1, 1, 1), (1, 1, 1), (1, 1, 2), (1, 1, 2), (1, 2, 1), (1, 2, 2), (2, 2, 2))
    ]


def test_the_same_file_adds_nothing_and_a_grown_one_only_its_new_rows(new):
    first = bring(new, CLEAN, "--dry-run")
    assert (first["rows"], first["events"]) == (8, [])
    assert len(bring(new, CLEAN)["events"]) == 10
    assert bring(new, CLEAN)["already_imported"] == 8
    grown = CLEAN + "2026-03-21,2,hit,Weekly,1,,,,,\n" * 2
    assert bring(new, grown)["kinds"] == {"hit": 2}
    assert bring(new, grown + "2026-03-21,2,hit,Weekly,1,,,,,\n")["kinds"] == {"hit": 1}
    assert bring(new, CLEAN)["rows"] == 0
    new.play("undo", "undo")
    assert bring(new, grown)["rows"] == 2


def test_another_file_counts_even_where_a_row_is_alike(john):
    bring(john, "target,damage\nJohn,1\nJohn,2\n")
    assert bring(john, "target,damage\nJohn,3\nJohn,1\n")["rows"] == 2
    assert bring(john, "target,damage\nJohn,3\nJohn,1\n", "--again")["rows"] == 2


def test_an_edited_file_is_not_counted_twice_unasked(new):
    bring(new, CLEAN)
    Path("in.csv").write_text(CLEAN.replace("Díaz,9", "Díaz,1"), "utf-8")
    assert "7 of that one's 8 rows" in new.refused("import in.csv")
    assert new.json("import in.csv --only-new")["kinds"] == {"hit": 1}


def test_mended_rows_come_in_later_without_the_rest(john):
    content = "session,target,damage\n1,John,1\n1,John,1\n2,John,oops\n2,John,2\n"
    bring(john, content, "--skip-bad")
    assert bring(john, content.replace("oops", "3"))["kinds"] == {"hit": 1}


def test_columns_are_mapped_or_asked_about(new):
    Path("in.csv").write_text("Character,Target,Ouch,Weather\nJo,Al,3,rain\n")
    assert "both read as `character`" in new.refused("import in.csv --map Ouch=amount")
    assert "No column is headed" in new.refused("import in.csv --map Ouch=amount --map Foe=by")
    done = new.json("import in.csv --map ouch=amount --map Character=by --endurance 4")
    assert (done["ignored_columns"], done["added"]) == (["Weather"], ["Jo", "Al"])


def test_in_bastards_an_amount_is_a_level(ledger):
    ledger("init --game bastards")
    bring(ledger, "target,amount,type\nOtto,3,Blunt\n", "--add-missing")
    ledger.has("otto", base_tn=8, bleeding=1)


def test_what_is_too_big_or_no_spreadsheet_is_refused(new):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "character", 1
    book.save("far.xlsx")
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/sharedStrings.xml", b" " * 151_000_000)
    files = {
        "long.csv": b"target,damage\n" + b"Jo,1\n" * 100_001,
        "heavy.csv": b"x" * 20_000_001,
        "repeated.ods": open_document(10**7),
        "cut.xlsx": workbook()[:2_000],
        "picture.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        "empty.csv": b"",
    }
    for name, content in files.items():
        Path(name).write_bytes(content)
    for name in ("far.xlsx", "bomb.xlsx", "long.csv", "heavy.csv", "repeated.ods"):
        assert "too big" in new.refused(f"import {name}")
    for name in ("cut.xlsx", "picture.png", "empty.csv", "missing.csv", "campaign.db", "."):
        new.refused(f"import {name}")


def hit_rows(*damage):
    return "target,damage\n" + "".join(f"John,{amount}\n" for amount in damage)


@pytest.mark.parametrize(
    ("first", "second", "added"),
    [
        ("7 1 6 2 5 3", "2 6 5", None),
        ("2 6 5", "7 1 6 2 5 3 4", 7),
        ("1 2 3", "9 8 1 2 3 7 7", 4),
        ("1 2 3", "3 2 1 4", 1),
        ("5 3", "5 7 2", None),
        ("1 2 3 4", "9 2 3 4 5", None),
    ],
)
def test_a_file_is_told_from_another_by_more_than_shared_rows(john, first, second, added):
    bring(john, hit_rows(*first.split()))
    if added:
        assert bring(john, hit_rows(*second.split()))["rows"] == added
    else:
        Path("in.csv").write_text(hit_rows(*second.split()))
        assert "--only-new" in john.refused("import in.csv")


def test_a_skipped_row_still_gives_its_session_and_date_to_the_next(john):
    rows = "2026-01-01,1,John,1\n,,John,2\n2026-02-01,2,John,lots\n,,John,3\n"
    bring(john, f"date,session,target,damage\n{rows}", "--skip-bad")
    last = john.json("log")["events"][-1]
    assert (last["session"], last["played"][:10]) == (2, "2026-02-01")


def test_fights_may_be_numbered_anew_each_session_or_run_on(john):
    rows = ["1,1,1", "1,1,2", "2,1,1", "2,1,2", "3,1,3", "3,1,7"]
    done = bring(
        john, "session,combat,round,target,damage\n" + "".join(f"{r},John,0\n" for r in rows)
    )
    hits = john.json("log --kind hit")["events"]
    assert [(e["combat"], e["round"]) for e in hits] == [
        (1, 1),
        (1, 2),
        (2, 1),
        (2, 2),
        (2, 3),
        (2, 4),
    ]
    assert done["round_gaps"] == [7]


def test_a_remark_or_a_list_never_becomes_a_character(new):
    amounts = [
        "3 to Guard in the arm",
        "5 to Guard twice",
        "4 to the head",
        "3 to hit",
        "5 to G 1-3",
    ]
    targets = ["A and B", "A, B", "all", "ditto", "Guard (dead)", "Guard - killed"]
    rows = [*(f",{amount}" for amount in amounts), *(f'"{target}",3' for target in targets)]
    content = "\n".join(["target,damage", *rows, "Session total,45", "Ivan the Red,1"])
    assert list(bad_rows(new, content, "--endurance 4")) == list(range(2, 13))
    assert bring(new, content, "--endurance 4 --skip-bad")["added"] == ["Ivan the Red"]
