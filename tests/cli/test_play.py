import json
import shlex
from pathlib import Path

import pytest

from ledger.commands.syntax import tokens


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hit  t2\t9 ", ["hit", "t2", "9"]),
        ("hit o'brien d'arcy 9", ["hit", "o'brien", "d'arcy", "9"]),
        ("note 'tis the thugs knife", ["note", "'tis", "the", "thugs", "knife"]),
        ("""add "Big Tony" --note 'it's him'""", ["add", "Big Tony", "--note", "it's him"]),
        ("add “Big Tony”", ["add", "Big Tony"]),
        ('hit a 1 --note="a 5\\" blade"', ["hit", "a", "1", '--note=a 5" blade']),
        ('note a 5" blade #3', ["note", "a", '5"', "blade", "#3"]),
        (r'import "C:\my games\log.csv"', ["import", r"C:\my games\log.csv"]),
        (shlex.join(["add", "Pat O'Brien"]), ["add", "Pat O'Brien"]),
        ("ledger status", ["status"]),
    ],
)
def test_a_line_is_split_as_people_type_it(line, words):
    assert tokens.split(line) == words


SCRIPT = '# a comment\n\nhit john 1\nhit nobody 1\nnote "open\nhit john 2\n'


def test_a_script_stops_at_the_first_refusal_and_names_its_line(john):
    Path("script.txt").write_text(SCRIPT)
    result = john.run("play script.txt")
    assert result.code == 1 and result.err.startswith("Error: line 4: ")
    john.has("john", resistance=11)


def test_keep_going_goes_on_and_still_fails(john):
    result = john.process("--json", "play", "--keep-going", input=SCRIPT)
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert [(a["line"], a["ok"]) for a in answers] == [(3, True), (4, False), (5, False), (6, True)]
    assert result.code == 1
    john.has("john", resistance=9)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_reads_however_it_was_saved(ledger, encoding):
    Path("script.txt").write_text("init\nadd José --endurance 4\n", encoding, newline="\r\n")
    ledger("play script.txt")
    ledger.has("@2", name="José")


def test_a_script_in_another_encoding_is_never_guessed_at(ledger):
    ledger("init")
    Path("script.txt").write_text("add Иван --endurance 4\n", "cp1251")
    assert "--encoding" in ledger.refused("play script.txt")
    ledger("play script.txt --encoding windows-1251")
    ledger.has("@2", name="Иван")


def test_options_on_one_line_do_not_outlast_it(john):
    script = "hit john 1 --author ann --json --dry-run\nhit john 2\ninit Second\nround\nexit\nround"
    Path("script.txt").write_text(script)
    john("play script.txt --author ben")
    assert john.json("show 3 --campaign noir")["author"] == "ben"
    assert [c["events"] for c in john.json("campaigns")["campaigns"]] == [3, 2]


def test_play_refuses_what_cannot_be_played(john):
    Path("loop.txt").write_text("play loop.txt")
    Path("long.txt").write_text("note " + "x" * 2_000_000)
    for name in ("loop.txt", "long.txt", "missing.txt", "campaign.db"):
        john.refused("play", name)


def test_help_in_json_is_one_object_too(john):
    Path("script.txt").write_text("help hit\nnote -- --help")
    helped, noted = map(json.loads, john("--json play script.txt").splitlines())
    assert "--location" in helped["help"] and "<bool>" not in helped["help"]
    assert noted["events"] == [3]
