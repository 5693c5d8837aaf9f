import re
import sys

import pytest

from ledger.cli.run import Run
from ledger.commands.syntax import parser, tokens
from ledger.games import registry
from tests.support import manual, signatures, typecheck
from tests.support.cli import ROOT

STALE = "Run `python -m tests.support.manual`, and read what changed."


def page(name):
    return (ROOT / "docs" / "reference" / f"{name}.md").read_text("utf-8")


@pytest.mark.parametrize("path", manual.PAGES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_the_examples_give_what_is_shown_and_the_links_lead_somewhere(path):
    text = path.read_text("utf-8")
    assert manual.rerun(path) == text, STALE
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.replace(" ", "-")) for h in headings], target


def test_the_reference_is_that_of_the_command_line():
    assert page("commands") == manual.reference(), STALE
    assert all(f"### {name}\n" in page("commands") for name in ("save", "temp", "drain", "bleed"))


def test_every_commands_help_has_an_example_that_parses(ledger):
    for name, command in manual.commands().items():
        assert f"Example: ledger {command.example}" in " ".join(ledger(f"{name} --help").split())
        found, words = parser.split(run := Run(), tokens.split(command.example))
        assert found.name.startswith(name)
        parser.values(run, found, *parser.read(run, found, words))
    assert "Fight and recover" in ledger("help all") and len(ledger("--help").splitlines()) < 35


def test_the_manual_names_every_house_rule_event_field_and_view_column(john):
    game = registry.load(registry.DEFAULT)
    for key, option in game.options.items():
        assert f"| `{key}` | `{option.default}` |" in page("rules")
    kinds, versions = page("format").partition("## Kinds")[2].split("## Versions")
    for kind, cls in game.events.items():
        (row,) = re.findall(rf"^\|[^|]*`{kind}`.*", kinds, re.M)
        named = {"note", "character", "reason", *re.findall(r"\w+", row)}
        assert {*cls.__struct_fields__} <= named | {*re.findall(r"`(\w+)`", versions)}
    for view in manual.VIEWS:
        for column in john.json("sql", f"SELECT * FROM {view}")["columns"]:
            assert f"`{re.sub('_(before|after)$', '', column)}`" in page("sql"), column


def test_the_worked_questions_give_the_right_answers(any_ledger):
    script = re.search(r"```text night.txt\n(.*?)```", page("sql"), re.DOTALL)[1]
    any_ledger.play(script)
    questions = re.findall(r"```sql\n(.*?)```", page("sql"), re.DOTALL)
    assert [any_ledger.json("sql --", question)["rows"] for question in questions] == [
        [["Boss", 2], ["Thug 1", 1]],
        [["Boss", 17], ["Vera", 14], ["Thug 1", 12], ["John", 4]],
        [[21, "Boss", "John", 12]],
        [["head", 2], ["arm", 1], ["leg", 1]],
        [["Vera", 2]],
        [["John", 0], ["Vera", 7]],
        [[1, 2], [2, 2]],
        [["John", 2]],
        [["John", 8, "arm", 1], ["John", 17, None, 1], ["John", 21, "head", 3]],
        [["Vera", "John", 1]],
    ]


def test_the_typed_methods_are_those_that_the_commands_declare():
    assert signatures.STUB.read_text("utf-8") == signatures.stub(), signatures.__doc__


@pytest.mark.slow
def test_the_python_programs_pass_a_strict_check_and_mistakes_do_not():
    typecheck.check(sys.executable)
