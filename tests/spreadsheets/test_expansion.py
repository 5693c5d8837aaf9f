"""Small workbooks that would unfold into gigabytes."""

import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tests.support.cli import PROGRAM

NOTE = "x" * 9_000
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def ods(rows=1, columns=1, text="x", more="", sheets=1, gap=1):
    cell = (
        f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}"'
        f" {more}><text:p>{text}</text:p></table:table-cell>"
    )
    sheet = (
        f'<table:table table:name="S"><table:table-row table:number-rows-repeated="{gap}"/>'
        f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
        "</table:table>"
    )
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:spreadsheet>{sheet * sheets}</office:spreadsheet>",
    }


def xlsx(name):
    rows = '<row><c t="s"><v>1</v></c></row>' * 90_000
    return {
        name: f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>a</t></si><si><t>{NOTE}</t></si></sst>",
    }


BOMBS = {
    "rows of a note": lambda: ods(500_000, text=NOTE),
    "fewer rows of a note": lambda: ods(90_000, text=NOTE),
    "columns of a note": lambda: ods(columns=16_000, text=NOTE * 10),
    "rows of nothing much": lambda: ods(1_000_000),
    "a far row": lambda: ods(gap=4_000_000),
    "spaces": lambda: ods(text='<text:s text:c="2000000000"/>'),
    "an attribute": lambda: ods(90_000, more=f'office:string-value="{NOTE}"'),
    "a formula": lambda: ods(90_000, more=f'table:formula="{NOTE}"'),
    "sheets": lambda: ods(columns=40, gap=100_000, sheets=100),
    "shared text": lambda: xlsx("xl/worksheets/sheet1.xml"),
    "a sheet elsewhere": lambda: xlsx("xl/first"),
}


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="measures memory as Linux does")
@pytest.mark.parametrize("shape", BOMBS)
def test_a_workbook_is_refused_by_its_expanded_size(john, shape):
    with zipfile.ZipFile("bomb", "w", zipfile.ZIP_DEFLATED) as bomb:
        for name, content in BOMBS[shape]().items():
            bomb.writestr(name, content)
    command = [sys.executable, "-c", PEAK, *PROGRAM, "import", "bomb"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "too big" in done.stderr and int(done.stdout) < 200_000


def test_repeated_text_within_the_limit_is_read(john):
    book = openpyxl.Workbook()
    for row in [("target", "damage", "note"), *[("John", 0, NOTE)] * 200]:
        book.active.append(row)
    book.save("notes.xlsx")
    assert john.json("import notes.xlsx")["rows"] == 200
