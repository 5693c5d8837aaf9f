"""One line in, one reply out."""

import json
import pickle
from pathlib import Path

import pytest

from ledger import Audit, Campaign, Why
from tests.support.cli import Ledger


@pytest.fixture
def campaign(db):
    with Campaign.create(db, "Noir", author="gm") as made:
        made.add("John", endurance=4, drive=3)
        made.add("Thug", count=2, endurance=3)
        yield made


def test_a_reply_is_what_the_command_line_prints(campaign, db, capsys):
    assert campaign.run("hit john 9 -l arm").text.startswith("#5 John takes 9 to the arm")
    for line in ("status", "why john", "log", "stats", "audit --markdown", "show 5", "log --csv"):
        reply = campaign.run(line)
        assert reply.text.strip() == Ledger(db)(line).strip()
        assert "--csv" in line or reply.data == Ledger(db).json(line)
    refusal = campaign.run("drive t1 --gain 1")
    assert not refusal.ok and refusal.text.startswith("Error: Thug 1's Drive is not counted\nHint:")
    assert refusal.data == json.loads(Ledger(db).run("--json drive t1 --gain 1").out)
    assert "--location" in campaign.run("help hit").text and campaign.run("# nothing").ok
    assert capsys.readouterr() == ("", "")


def test_markdown_keeps_text_as_text(campaign):
    campaign.run("rename john '*@everyone* ```'")
    assert "\\*@\u200deveryone\\*" in campaign.run("hit @2 1").markdown
    assert campaign.run("stats").markdown.count("```") % 2 == 0


@pytest.mark.parametrize(
    "line",
    [
        *("export a.jsonl", "backup a.db", "import a.csv", "restore a.db", "audit --html a.html"),
        *("sql 'SELECT 1'", "init Other", "demo", "play", "serve", "rebuild", "campaigns"),
        *("status --db other.db", "--campaign x status", "round --author ann", "--author=x round"),
    ],
)
def test_a_line_reaches_nothing_but_its_campaign(john, line):
    john("--help")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with Campaign.open() as campaign:
        assert not campaign.run(line).ok
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_line_takes_an_author_and_a_key(campaign):
    first = campaign.run("hit john 1", author="ann", key="k").data
    assert campaign.run("hit john 1", key="k").data == first | {"repeated": True}
    assert campaign.show(5).author == "ann"


def test_every_report_has_a_typed_result(campaign):
    campaign.start_session()
    campaign.start_combat("Bar")
    campaign.hit(3, 4, by=2)
    why, audit = campaign.why("t1", "resistance"), campaign.audit("bar", player=True)
    assert isinstance(why, Why) and why.reasons[0].value == "5"
    assert isinstance(audit, Audit) and audit.fighters[0].points[-1].resistance is None
    assert [line.number for line in campaign.log(kind="hit", severity="minor").events] == [7]
    assert campaign.stats(combat=1).characters[0].damage_dealt == 4
    assert [mark.resistance for mark in campaign.timeline(3).points] == [9, 5]
    assert campaign.diff(6, 7, [3, 4]).changes[0].after == 5
    assert campaign.check("t1", resistance=9, conscious=True).last_right == 6
    assert [campaign.sessions()[0].open, campaign.combats()[0].name] == [True, "Bar"]
    assert campaign.recap().standing.characters[0].name == "John"
    assert campaign.sql("SELECT count(*) FROM hits").rows == [[1]]
    assert campaign.status([3, 4], player=True).characters[0].resistance is None


def test_several_characters_come_as_a_list_or_as_arguments(campaign):
    for call in (lambda *who: campaign.rest(*who), lambda *who: campaign.hit(*who, 0)):
        assert len(call([2, 3]).events) == len(call(2, 3).events) == len(call(("t*",)).events) == 2


def test_an_outcome_outlasts_its_campaign():
    with Campaign.create("gone.db") as campaign:
        outcome = campaign.add("John", endurance=4)
    Path("gone.db").unlink()
    assert outcome.changes[0].after == "John" and pickle.loads(pickle.dumps(outcome)) == outcome


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("hit t1 4 by john", "Thug 1 takes 4 from John"),
        ("hit john 4 by thug 2 --type cut", "John takes 4 cutting from Thug 2"),
        ("hit john 4 -b thug 2 -l arm", "to the arm from Thug 2"),
        ("overrule john --health inj --reason x", "Injured"),
        ("roll john --dice 0,1", "rolls 10, 1"),
        ("amend last --name Goon", "Amended #4"),
        ("hit john 1 --before last", "#5 John takes 1"),
        ("status --at last", "after #4"),
        ("check john tn=6", "is right"),
        ("heal john 3", "takes no number"),
        ("hit john 2^3", '"2^3" is not a whole number'),
        ("overrule john --health b --reason x", "can't be"),
    ],
)
def test_the_parser_takes_what_people_type(john, line, says):
    john("add Thug --count 2 --endurance 3")
    result = john.run(line)
    assert says in result.out + result.err


def test_a_new_spelling_never_changes_an_old_line(john):
    john.play("add Byron --endurance 3", "combat start Last stand", "round", "combat end", "round")
    assert [line["name"] for line in john.json("hit john 4 by john 3")["lines"]] == [
        "John",
        "Byron",
        "John",
    ]
    assert john.json("status --at last")["view"]["at"] == 6


def test_last_passes_over_what_is_undone(john):
    john.play("hit john 1", "hit john 2", "undo", "amend last 5")
    john.has("john", resistance=7)


@pytest.mark.parametrize("dash", ["—", "–", "—-"])
def test_a_dash_before_an_options_name_is_that_option(john, dash):
    john.play(f"note He did it {dash}secret", f"add Assassin {dash}endurance=3 {dash}Hidden")
    assert [line["number"] for line in john.json(f"log {dash}player")["events"]] == [1, 2]
    assert john(f"{dash}json status").startswith("{")
    for slip in ("hidden", "secert", "secrets", "hiden"):
        assert "No such option" in john.refused(f"note He did it {dash}{slip}", code=2)
    assert "Secret note" in john(f"note He did it {dash}secret.")


def test_any_other_dash_is_text(john):
    john.play("note He left —secretly — at once", "hit john 1 --note —level", "note -- —secret")
    notes = [line["fields"].get("text") or line["note"] for line in john.json("log")["events"][2:]]
    assert notes == ["He left —secretly — at once", "—level", "—secret"]


@pytest.mark.parametrize(
    "line",
    [
        *("log --session 2 --session 3", "hit john 1 -l arm --location leg"),
        *("--author a hit john 1 --author b", "check john drive=2 drive=3"),
    ],
)
def test_an_option_that_takes_one_value_is_not_given_twice(john, line):
    assert "given twice" in john.refused(line, code=2)


def test_an_option_that_takes_several_may_be_repeated(ledger):
    ledger.play("init --game 5e", "add Ada --hp 9 --resist fire --resist cold,acid", "hit ada 1")
    ledger.has("ada", resist=["fire", "cold", "acid"])
    assert len(ledger.json("log --kind hit --kind add")["events"]) == 2


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("unite 0 --into john", "needs a name"),
        ("note \ud800", "not text"),
        ("log --recorded-by \udfff --key \ud800", "not text"),
        ("audit --html x", "--html is for the command line"),
    ],
)
def test_an_odd_line_is_refused_for_what_it_is(john, line, says):
    with Campaign.open() as campaign:
        assert says in campaign.run(line).text
