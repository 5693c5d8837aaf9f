"""Whatever is typed or imported, only a result or a clear refusal may come out."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.cli.run import Run
from ledger.commands.syntax import parser, tokens
from ledger.errors import UsageError
from ledger.fields import Switch
from ledger.games import registry
from ledger.spreadsheets.reading.columns import headings
from tests.reports.conftest import FIGHT
from tests.support import manual
from tests.support.cli import DATA

pytestmark = pytest.mark.slow

COLUMNS = sorted(set(headings(registry.load(registry.DEFAULT)).values()))
often = settings(max_examples=10 * int(os.environ.get("LEDGER_TEST_EXAMPLES", "25")))
ODD = [
    "",
    " ",
    "-",
    "--",
    "*",
    "@",
    "@0",
    "@3",
    "#3",
    "'",
    '"',
    "\\",
    "\0",
    "٣",
    "²",
    "½",
    "ß",
    "İ",
]
NUMBERS = ["0", "1", "3", "8", "13", "-1", "+2", "1.5", "9,0", "1e9", "9" * 30, "9" * 5000]
NAMES = ["john", "vera", "t1", "thug", "thug*", "j*", "Bar fight", "john=1", "resistance=3"]
POINTS = ["session:1", "combat:1:2", "combat:", "2026-03-14", "0001-01-01", "9999-12-31", "25:61"]
POINTS += ["2026-03-14T10:00+99:00", "14/03/2026", "31.02.26", "46095", "12:30"]
junk = st.one_of(st.sampled_from(ODD + NUMBERS + NAMES + POINTS), st.text(max_size=12))
# These would wait for a person, or write files wherever the junk says.
SKIPPED = {
    "play",
    "serve",
    "table",
    "demo",
    "export",
    "backup",
    "import",
    "init",
    "restore",
    "campaign remove",
    "merge",
}
UNSAFE = {"--db", "--html", "--help", "--seconds"}


@pytest.fixture
def fresh(ledger):
    """Runs a command on a new copy of one campaign, and checks what comes out."""
    ledger.play(FIGHT, "amend 8 5", "undo 14")
    shutil.copy("campaign.db", "start.db")

    def run(*args):
        shutil.copy("start.db", "campaign.db")
        result = ledger.run("--json", *args)
        answer = json.loads(result.out)
        assert result.code in (0, 1, 2) and answer["ok"] == (result.code == 0)
        if not answer["ok"]:
            assert answer["error"] and answer["hint"]
            assert Path("campaign.db").read_bytes() == Path("start.db").read_bytes()
        elif answer.get("events") and isinstance(answer["events"][0], int):
            ledger.play("verify", "log --recorded --limit 3", "audit --all")
        elif args[0] != "import":
            assert ledger.run("", *args).code == 0

    return run


@st.composite
def command_lines(draw):
    every = manual.commands()
    command = every[draw(st.sampled_from(sorted(every.keys() - SKIPPED)))]
    words, params = command.name.split(), parser.params(Run(), command)
    likely = st.one_of(st.sampled_from(["john", "8", "3", "2"]), junk)
    arguments = [p for p in params if p.positional]
    words += draw(st.lists(likely, min_size=len(arguments), max_size=2 * len(arguments)))
    options = [p for p in params if p not in arguments and p.option not in UNSAFE]
    for option in draw(st.lists(st.sampled_from(options), max_size=3)):
        words += (
            [option.option] if isinstance(option.field, Switch) else [option.option, draw(likely)]
        )
    return words


@settings(often, max_examples=4 * often.max_examples)
@given(words=command_lines())
def test_command_lines(fresh, words):
    fresh(*words)


@often
@given(line=st.text(st.sampled_from(" \t\"'“”‘’\\=-ab#"), max_size=20) | st.text())
def test_splitting_a_line(line):
    assert all(isinstance(word, str) for word in tokens.split(line, unfinished=True))
    try:
        words = tokens.split(line)
    except UsageError as error:
        assert "quotation mark" in error.message
    else:
        letters = [letter for letter in "".join(words) if letter.isalnum()]
        assert letters == [letter for letter in line if letter.isalnum()]


@often
@given(name=junk, number=junk)
def test_names(fresh, name, number):
    fresh("hit", "--", name, number, "1")


@often
@given(
    point=junk
    | st.from_regex(r"(combat|session):\d{0,3}(:\d+)?|\d{4}-\d\d-\d\d.{0,9}", fullmatch=True)
)
def test_points_in_time(fresh, point):
    for option in ("--at", "--known-at", "--from"):
        fresh("log", f"{option}={point}")


CELLS = ["hit", "add", "rest", "drive", "set", "return", "note", "round", "fatigue", "John", "Nat"]
cells = st.one_of(st.just(""), st.sampled_from([*CELLS, "2", "3 to Nat", "1 to A, 2 to A"]), junk)


@settings(often, max_examples=2 * often.max_examples)
@given(
    header=st.lists(st.sampled_from(COLUMNS), max_size=3),
    rows=st.lists(st.lists(cells, max_size=6), max_size=6),
    delimiter=st.sampled_from(",;\t"),
    options=st.lists(st.sampled_from(["--skip-bad", "--endurance=3", "--dates=day-first"])),
)
def test_spreadsheets(fresh, header, rows, delimiter, options):
    columns = dict.fromkeys(["action", "character", "amount", *header])
    Path("in.csv").write_text("\n".join(map(delimiter.join, [columns, *rows])), "utf-8")
    fresh("import", "in.csv", "--skip-bad", *options)


@often
@given(
    name=st.sampled_from(
        ["promises/1.jsonl", "imports/as-excel-saves-it.csv", "imports/clean.xlsx"]
    ),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), min_size=1, max_size=3
    ),
)
def test_damaged_files(fresh, name, edits):
    data = (DATA / name).read_bytes()
    for where, cut, put in edits:
        at = int(where * len(data))
        data = data[:at] + put + data[at + cut :]
    (path := Path(Path(name).name)).write_bytes(data)
    fresh("import", path)
