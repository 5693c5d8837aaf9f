import json
import os
import re
from pathlib import Path

import pytest

from tests.reports.conftest import FIGHT
from tests.support.cli import Ledger
from tests.support.manual import timeless


def transcript(ledger, lines):
    results = ((line, ledger.run(line)) for line in map(str.strip, lines.strip().splitlines()))
    return timeless("".join(f"$ {line}\n{r.out}{r.err}" for line, r in results))


def test_a_hit_does_the_arithmetic(john):
    assert john("hit john 9 --location arm") == (
        "#3 John takes 9 to the arm: Resistance 12 → 3, serious injury (9 ≥ 2 × 4), now Injured:"
        " 1 automatic failure, cap 8. Discard 4 dice, Base TN 7, bleeding 1.\n"
    )


def test_an_evening_of_both_games(ledger, snapshot):
    after = """
        status --at combat:1:2
        status vera
        amend 8 3 --reason misread --dry-run
        undo 13 --reason "it missed"
        hit john 2 --before 12
        why john
        audit
        log --limit 8
        log --recorded --limit 5
        stats
        timeline john
        diff 7 17
        show 24
        combats
        recap
        """
    assert transcript(ledger, FIGHT + after.strip()) == snapshot


def test_a_duel(ledger, snapshot):
    duel = """
        init Duel --game bastards
        add Otto
        hit otto 4 --location thigh --type piercing
        hit otto 0
        fatigue otto 2
        round
        status
        status otto
        bandage otto --amount 2
        rest otto
        heal otto --steps 2
        why otto
        stats
        timeline otto
        """
    assert transcript(ledger, duel) == snapshot


def test_five_players_and_eight_extras_fit_80_by_24(ledger):
    ledger.play("init", "session start The long night", "combat start A fight on the roof")
    for name in ("Bartholomew Fitzgerald", "Véra", "武蔵", "Weekly", "Alma Mayer"):
        ledger("add --endurance 10 --drive 10", name)
    ledger.play("add Dock worker --count 8 --endurance 3", "hit bart 30 vera 40 dock* 9", "bleed")
    ledger.play("fatigue bart 3", "die dw8")
    lines = ledger("status").splitlines()
    assert len(lines) <= 20 and max(map(len, lines[1:])) <= 80
    assert len({line[4:20] for line in lines[3:]}) == 13, "everyone can be told apart"
    assert re.search(r"0/10 Dying +2 +10/10 +9 +8 +3/8 \+3 OUT", lines[4])


def test_a_narrow_terminal_loses_the_bars_and_keeps_the_numbers(john, monkeypatch):
    john("hit john 12")
    monkeypatch.setenv("COLUMNS", "56")
    row = john("status").splitlines()[3]
    assert " ".join(row.split()) == "@2 John 0/4 Badly injured 2 3/3 8 6 +2 OUT"


NASTY = [
    "[bold]x[/b]",
    "\x1b[2Jx\x07",
    "x\u202edrow",
    "a\nb\rc",
    ":skull: x",
    "Жанна 武蔵",
    "x'; DROP--",
]


@pytest.mark.parametrize("text", NASTY, ids=ascii)
def test_users_text_is_shown_as_text(any_ledger, text):
    shown = {"\x1b": r"\x1b", "\x07": r"\x07", "\u202e": r"\u202e", "\n": " ", "\r": r"\r"}
    any_ledger("init", text)
    said = any_ledger("add --endurance 4 --author", text, "--note", text, text)
    assert text.translate(str.maketrans(shown)).replace(r"\r", " ") in said.replace(r"\r", " ")
    any_ledger("combat start", text)
    any_ledger("hit @2 9 --location", text)
    any_ledger("amend 4 8 --reason", text)
    any_ledger("note --about 4", text)
    views = ["status", "status @2", "why @2", "audit", "audit --markdown", "recap", "log", "stats"]
    views += ["log --recorded --csv", "show 5", "timeline @2", "combats", "campaigns", "diff 1 4"]
    for line in [*views, "sql 'SELECT * FROM story'", "check @2 resistance=1", "--json status"]:
        result = any_ledger.run(line)
        assert not re.search("[\x1b\x07\u202e\r💀]", result.out + result.err), line
    assert any_ledger.state("@2")["wounds"][0]["location"] == text


@pytest.mark.parametrize("text", ["nul\0", "bad\udcff"], ids=ascii)
def test_what_is_not_text_is_refused(any_ledger, text):
    any_ledger.play("init", "add John --endurance 4")
    for line in (
        "note",
        "add --endurance 1",
        "round --author",
        "round --key",
        "status",
        "status --at",
        "sql",
    ):
        any_ledger.refused(line, text)
    assert any_ledger.json("log --text", text)["events"] == []


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_pipe_gets_utf8_whatever_the_locale(john, encoding):
    john("rename john Жан")
    env = os.environ | {"PYTHONIOENCODING": encoding, "LC_ALL": "C", "PYTHONUTF8": "0"}
    script = "hit @2 9\nstatus\ntimeline @2\nrules\nhit --help\naudit --html a.html\nexport a.csv"
    result = john.process("play", input=script, env=env)
    assert (result.code, result.err) == (0, "") and "Жан takes 9: Resistance 12 → 3" in result.out
    assert "Жан" in Path("a.html").read_text("utf-8") and "Жан" in Path("a.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "code", "says"),
    [
        ("hit john -3", 2, "negative"),
        ("hit john -1d6", 2, "negative"),
        ("hit john 1d6+", 2, "not a whole number"),
        ("hit john 3 --level two", 2, "not a whole number"),
        ("hit john 3 --locaton arm", 2, "--location"),
        ("hit", 2, "Missing argument"),
        ("hti john 3", 2, "Did you mean hit?"),
        ("combat", 2, "start or end"),
        ("combat stop", 2, "No such command"),
        ("overrule john --resistance 1", 2, "--reason"),
        ("roll john --dice 1 --pool 2", 2, "don't go together"),
        ("add Ann", 2, "needs an Endurance"),
        ("rest", 2, "Nobody was named"),
        ("hit jhon 3", 1, "Did you mean John?"),
        ("hit john 3 --type fire", 1, "cutting"),
        ("hit john 3 --played someday", 1, "not a date"),
    ],
)
def test_bad_input_names_its_cause_in_text_and_in_json(john, line, code, says):
    assert says in john.refused(line, code=code)
    for placed in (f"--json {line}", f"{line} --json"):
        result = john.run(placed)
        answer = json.loads(result.out)
        assert (result.code, answer["ok"]) == (code, False) and says in answer["error"] + answer[
            "hint"
        ]


def test_a_fault_of_our_own_is_no_traceback(john, monkeypatch):
    monkeypatch.delenv("LEDGER_DEBUG")
    monkeypatch.setattr("ledger.reports.outcome.answer", None)
    assert "failed unexpectedly" in john.refused("hit john 1")


def test_the_demo_runs_twice_and_touches_nothing_real(john):
    before = Path("campaign.db").read_bytes()
    for _ in range(2):
        said = john("demo --db campaign.db")
    for shown in ("Docker 1's turn", "disputes #14", "Amended #14", "settles #32", "Turning point"):
        assert shown in said
    assert {path.name for path in Path().iterdir()} == {"campaign.db", "ledger-demo.db"}
    assert Path("campaign.db").read_bytes() == before
    for tip in re.findall(r"^  ledger (--db .*)(?<! play)$", said, re.MULTILINE):
        john(tip)
    Ledger("ledger-demo.db")("hit marlo 1")
    assert john.json("demo")["file"] == "ledger-demo-2.db"


def test_a_full_table_at_80_columns_keeps_its_names_whole(ledger):
    ledger.play("init", "add Nell Okafor --endurance 4 --drive 3 --combat-pool 10 --initiative 12")
    ledger.play("add Smuggler --count 2 --endurance 3", "hit nell 9 s2 13", "next", "round")
    assert "Nell Okafor ██" in ledger("status")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("condition john prone", "--is"),
        ("roll john 7,6,2", "--dice"),
        ("amend 2 5 --reason misread it", "needs quotes"),
    ],
)
def test_a_line_as_a_newcomer_types_it_is_told_what_it_lacks(john, line, hint):
    assert hint in john.run(line).err
