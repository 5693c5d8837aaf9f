"""Workbooks of many sheets, and their merged cells."""

from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text

HEADER = ["Attacker", "Target", "Damage"]
ALL = "import in.xlsx --sheet all --endurance 4"


def save(sheets, name="in.xlsx", merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(name)


def hits(ledger, *keys):
    found = ledger.json("log --kind hit")["events"]
    return [(*(e[key] for key in keys), e["fields"]["damage"]) for e in found]


EVENINGS = {
    "Read me": [["Kept by Kim"]],
    "Cast": [["Name", "Endurance"], ["Al", 5]],
    "The docks": [HEADER, ["Al", "Bo", 1]],
    "The roof": [HEADER, ["Al", "Bo", 1], ["Bo", "Al", 2]],
    "Next time": [HEADER],
}


def test_every_sheet_that_fits_comes_in_as_a_session(any_ledger):
    any_ledger("init")
    save(EVENINGS)
    assert "--sheet all" in any_ledger.refused("import in.xlsx")
    assert any_ledger.json(ALL)["ignored_sheets"] == ["Read me"]
    assert [s["name"] for s in any_ledger.json("sessions")["sessions"]] == ["The docks", "The roof"]
    assert hits(any_ledger, "session") == [(1, 1), (2, 1), (2, 2)]
    any_ledger.play("verify", "undo")
    assert any_ledger.json("status")["characters"] == []


def test_each_sheet_is_known_again_by_itself_and_among_the_others(new):
    save(EVENINGS)
    new.play("import in.xlsx --sheet Cast", ALL)
    assert new.json("import in.xlsx --sheet 'The roof'")["rows"] == 0
    save(EVENINGS | {"Next time": EVENINGS["The docks"]})
    assert [new.json(ALL)["kinds"] for _ in range(2)] == [{"session-start": 1, "hit": 1}, {}]
    save(EVENINGS | {"The roof": [HEADER, ["Al", "Bo", 3], ["Bo", "Al", 2]]})
    assert 'The sheet "The roof" looks like' in new.refused(ALL)


def test_a_session_column_outranks_the_sheets_and_a_map_need_not_fit_them_all(new):
    first, second = [["Session", "Foe", "Damage"], [1, "Al", 1]], [["Session", *HEADER]]
    save({"A": first, "B": [*second, [1, "Al", "Bo", 2], [2, "Al", "Bo", 3]]})
    new(f"{ALL} --map Foe=character")
    assert hits(new, "session") == [(1, 1), (1, 2), (2, 3)]


def test_bad_rows_name_their_sheet(new):
    save({"A": [HEADER, ["Al", "Bo", "lots"]], "B": [HEADER[::-1], ["some", "Bo", "Al"]]})
    said = new.refused(f"{ALL} --rejects bad.csv")
    assert 'line 2 of "A"' in said and 'line 2 of "B"' in said
    lines = Path("bad.csv").read_text("utf-8-sig").splitlines()
    assert [line.split(",")[1:] for line in lines[1:]] == [
        ["Al", "Bo", x] for x in ("lots", "some")
    ]


def test_a_sheet_that_is_called_all_can_be_picked(new):
    save({"All": [HEADER, ["Al", "Bo", 1]], "B": [HEADER, ["Al", "Bo", 2]]})
    assert new.json(f"{ALL} --dry-run")["rows"] == 1
    assert new.json(ALL.replace("all", "*"))["rows"] == 2


@pytest.mark.parametrize("name", ["in.xlsx", "in.ods"])
def test_a_merged_cell_counts_for_each_of_its_rows(new, name):
    rows = [[], HEADER, ["Al", "Bo", 4], ["", "Cy", ""], ["", "Bo", 1], ["", "Cy", 2]]
    save({"Log": rows}, merged=["A3:A5", "C3:C4"])
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Log")
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        for value in cells or [""]:
            span = {"Al": 3, 4: 2}.get(value, 1)
            cell = table.TableCell(valuetype="string", numberrowsspanned=span)
            cell.addElement(text.P(text=value))
            row.addElement(cell if value else table.CoveredTableCell())
    document.spreadsheet.addElement(sheet)
    document.save("in.ods")
    new(f"import {name} --endurance 4")
    expected = [("Al", "Bo", 4), ("Al", "Cy", 4), ("Al", "Bo", 1), (None, "Cy", 2)]
    assert hits(new, "by_name", "name") == expected


def test_a_tall_row_is_one_hit(new):
    rows = [[*HEADER, "Notes"], ["Al", "Bo", 4], [], ["", "", "", "ouch"]]
    save({"Log": rows}, merged=["A2:A4", "B2:B4", "C2:C4"])
    assert new.json("import in.xlsx --endurance 4")["kinds"] == {"add": 2, "hit": 1, "note": 1}


def test_merged_text_counts_towards_the_limit(new):
    save({"Log": [HEADER, ["x" * 30_000, "Bo", 1], *[["", "Bo", 1]] * 999]}, merged=["A2:A1001"])
    assert "too big" in new.refused("import in.xlsx")
