"""Through a real pseudo-terminal."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


@pytest.fixture
def Terminal():
    from tests.support.terminal import Terminal

    return Terminal


def test_an_evening_at_the_prompt(ledger, Terminal):
    with Terminal("play") as t:
        for question, answer in (("Start one?", ""), ("Its name", "Noir"), ("Which game?", "1")):
            t.see(question)
            t.type(f"{answer}\r")
        t.enter("add O'Brien --endurance 4", "#2 O'Brien joins")
        t.enter("add Thug --count 2 --endurance 2", "So does Thug 2")
        t.enter("combat start Bar fight", "Combat 1 (Bar fight), round 1")
        t.enter("hit t2 9", "DYING: Thug 2")
        ledger.has("t2", health="dying")

        t.enter("hti t1 1", "Did you mean hit?")
        t.enter('note "open', "never closed")
        t.until(lambda: t.line == ">")
        t.type("hit t1 5")
        t.until(lambda: t.line == "> hit t1 5")
        t.type("\x03")
        t.until(lambda: t.line == ">")

        ledger("hit obrien 9 --author ann")
        t.see("Bleeding: O'Brien (1)")
        t.enter("drive o'brien", "#8 O'Brien spends Drive: Resistance 3 → 6")
        t.until(lambda: t.line == ">")
        t.type("\x04")
        assert t.finish() == 0
    with Terminal("play") as t:
        t.until(lambda: t.line == ">")
        t.type("\x1b[A")
        t.until(lambda: t.line == "> drive o'brien")


def test_the_prompt_completes_commands_options_names_and_locations(john, Terminal):
    john.play('add "Véra Lynx" --endurance 3', 'hit john 1 --location "left ear"')
    with Terminal("play") as t:
        t.until(lambda: t.line == ">")
        for keys, line in (
            ("hea\t", "> heal"),
            ("\x15hit", "> hit"),
            (" ver\t", '> hit "Véra Lynx"'),
            (" 2 --loc\t", '> hit "Véra Lynx" 2 --location'),
            (" lef\t", '> hit "Véra Lynx" 2 --location "left ear"'),
            ("\r", ">"),
            ("combat st\t", "> combat start"),
        ):
            t.type(keys)
            t.until(lambda line=line: t.line == line)
    john.has("vera", resistance=7)


def test_ctrl_c_in_a_long_command_returns_to_the_prompt(john, Terminal):
    Path("long.csv").write_text("target,damage\n" + "John,0\n" * 99_000)
    with Terminal("play") as t:
        t.enter("import long.csv", "Importing")
        t.type("\x03")
        t.see("Interrupted")
        t.enter("hit john 1", "#3 John takes 1")


@pytest.mark.parametrize("command", ["log", "why john"])
def test_a_long_answer_is_cut_to_the_screen(john, Terminal, command):
    john.play("set john --endurance 400", "rest john", *["hit john 3 --level 2", "bleed"] * 15)
    with Terminal(*command.split()) as t:
        assert t.finish() == 0
        assert "now, as corrected" in t.text.splitlines()[0] and "--all" in t.text


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("hit ve", ["vera-lynx"]), ("hit j 3 --by J", ["John"]), ("ban", ["bandage"])],
)
def test_the_shell_completes_names(john, typed, offered):
    john('add "Véra Lynx" --endurance 3')
    env = {"_LEDGER_COMPLETE": "complete_bash", "COMP_WORDS": f"ledger {typed}"}
    env |= {"COMP_CWORD": str(len(typed.split()))}
    program = shutil.which("ledger", path=Path(sys.executable).parent)
    answer = subprocess.check_output([program], env=os.environ | env, text=True)
    assert answer.split() == offered


@pytest.mark.parametrize(("keys", "code", "left"), [("\r", 0, 12), ("n\r", 1, 9), ("\x03", 130, 9)])
def test_a_bare_undo_at_a_terminal_shows_what_it_takes_and_waits(john, Terminal, keys, code, left):
    john("hit john 3")
    with Terminal("undo") as t:
        t.see("Enter goes ahead")
        assert "#3 is out: John takes 3" in t.text
        john.has("john", resistance=9)
        t.type(keys)
        assert t.finish() == code
    john.has("john", resistance=left)


def test_a_bare_undo_takes_nothing_but_what_it_showed(john, Terminal):
    john("hit john 3")
    with Terminal("undo") as t:
        t.see("Enter goes ahead")
        john("hit john 1")
        t.type("\r")
        assert t.finish() == 1
    john.has("john", resistance=8)


def test_a_number_the_prompt_and_a_pipe_are_not_asked(john, Terminal):
    john("hit john 3")
    with Terminal("undo", "3") as t:
        assert t.finish() == 0
    with Terminal("play") as t:
        t.enter("redo", "#3 is back")
    assert john.process("undo").code == 0
    john.has("john", resistance=12)
