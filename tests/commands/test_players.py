"""What a seat allows, and that no reply gives a secret away."""

import json
import random
import re

import pytest

from ledger import Campaign
from ledger.commands import catalogue
from ledger.fields import Switch
from ledger.games import registry
from tests.support import secrets


@pytest.fixture
def table(db):
    """John is 2, Vera 3, Boss 4 and the hidden Zorblax 5. Event 6 is secret; Kim plays John."""
    with Campaign.create(db, author="gm") as campaign:
        for name in ("John", "Vera"):
            campaign.add(name, endurance=4, drive=3)
        campaign.add("Boss", endurance=613, npc=True)
        campaign.add("Zorblax", endurance=731, hidden=True)
        campaign.note("XQ", secret=True)
        campaign.seat("Kim", "john")
        yield campaign


def kim(campaign, line, **more):
    return campaign.run(line, player="Kim", **more)


def test_a_player_records_for_their_own_character(table):
    table.hit("vera", 9)
    for line in ("hit john 9 by boss", "drive john", "drive john --for luck", "roll john --dice 7"):
        assert kim(table, line).ok, line
    assert kim(table, "bandage vera --by john").ok and kim(table, "note hello --about 8").ok
    assert "Kim\u00a0(player)" in table.run("log --recorded").text
    assert table.verify() == 14


@pytest.mark.parametrize(
    "line",
    [
        *("hit vera 1", "hit john 1 vera 1", "hit * 1", "drive john --gain 1", "rest john"),
        *("bandage john", "bandage john --by vera", "bandage boss --by john --wound 9"),
        *("hit john 1 --before 3", "hit john 1 --played 2026-01-01", "note x --secret"),
        *("undo 8", "redo", "amend 8 1", "round", "seat Kim vera", "rules set blood-pool 9"),
        *("show 5", "verify", "check john drive=3", "diff 1 2", "add Me --endurance 9"),
    ],
)
def test_nothing_else_is_a_players_to_do(table, line):
    table.hit(["john", "boss"], 9, level=3)
    before = table.receipt()
    assert not kim(table, line).ok and table.receipt() == before


def test_seats_apply_in_log_order_and_have_no_place_in_the_story(table):
    assert not table.run("round --before 7").ok
    assert 7 not in [line.number for line in table.log().events]
    table.seat("kim", off=True)
    assert not kim(table, "hit john 1").ok and kim(table, "status").ok
    table.undo()
    assert kim(table, "hit john 1").ok
    assert table.run("seats").data["seats"][0]["names"] == ["John"]
    assert table.verify() == 10


@pytest.mark.parametrize(
    "line",
    ["status {who}", "why {who}", "hit john 1 --by {who}", "log --by {who}", "hit {who} 1"],
)
def test_the_hidden_are_answered_as_those_who_do_not_exist(table, line):
    for hidden, nobody in (
        ("zorblax", "quentin"),
        ("zorblx", "quentn"),
        ("@5", "@6"),
        ("z*", "q*"),
    ):
        one, other = (kim(table, line.format(who=who)).text for who in (hidden, nobody))
        assert one.replace(hidden, nobody) == other


@pytest.mark.parametrize(
    "line", ["status --at {}", "status --known-at {}", "note x --about {}", "log --from {}"]
)
def test_a_secret_event_is_answered_as_one_that_does_not_exist(table, line):
    for secret in "56":
        assert (
            kim(table, line.format(secret)).text.replace(secret, "99")
            == kim(table, line.format(99)).text
        )


def test_a_player_takes_back_their_own_until_something_else_concerns_the_character(table):
    kim(table, "hit john 1")
    kim(table, "hit john 2")
    table.hit("vera", 1)
    table.hit("zorblax", 1, by="john")
    assert kim(table, "undo").ok and kim(table, "undo").ok and not kim(table, "undo").ok
    kim(table, "hit john 3")
    table.hit("vera", 1, by="john")
    assert "has concerned John" in kim(table, "undo").text
    kim(table, "roll john --pool 3")
    assert "the ledger made" in kim(table, "undo").text


def test_no_player_passes_for_another_author(table):
    table.hit("john", 1, author="Kim", key="k")
    table.hit("john", 1, author="Kim\u00a0(player)")
    assert not kim(table, "undo").ok and not table.run("undo", player="gm").ok
    for player in ("Kim", "Lee"):
        answers = [table.run("note hello", player=player, key="k").data for _ in range(2)]
        assert [answer["repeated"] for answer in answers] == [False, True]
    assert table.undo(author="Kim").changes[0].after == 11


@pytest.mark.parametrize(
    "line",
    [
        *("hit zorblax 3", "hit john 1 --by zorblax", "hit boss 700", "rest zorb* boss", "undo 6"),
        *("hit zorblx 3", "drive zorblax", "add Zorblax --endurance 1", "reveal zorblax --dry-run"),
        *("amend 5 --unset hidden --dry-run", "amend 4 --endurance 617", "amend 6 --gain 1"),
        *("amend 6 --unset secret --dry-run", "seat Lee zorblax", "show 5", "check boss tn=1"),
        *("timeline boss", "diff 1 7", "drive zorb john", "add Zebulon --hidden", "seats"),
    ],
)
def test_a_public_answer_is_fit_for_the_players(table, line):
    reply = table.run(line, public=True)
    said = f"{reply.text} {reply.markdown} {json.dumps(reply.data)}"
    assert not secrets.leaks(said) and "zorb" not in said.lower() and "XQ" not in said


def test_a_public_refusal_that_holds_no_secret_is_told(table):
    assert "John is not bleeding" in table.run("bandage john", public=True).text


WORDS = ["john", "boss", "z*", "*", "zorb", "@4", "@6", "g", "last", "1", "2", "9", "combat:1"]


@pytest.mark.parametrize("seed", range(3))
def test_no_reply_to_a_player_holds_a_secret(ledger, seed):
    rng = random.Random(seed)
    script = secrets.SCRIPT.strip().splitlines()
    ledger.play(*script[:7], "seat Kim john zorblax", "seat Lee boss")
    for line in script[7:]:
        # Those that are secret only through an event's number can't be, once lines are left out.
        if rng.random() < 0.9 and not re.search("^amend|^undo|--about|later|who-was", line):
            ledger.run(line)
        if rng.random() < 0.3:
            correction = rng.choice(
                ["undo {}", "redo {}", "amend {} --target zorblax", "amend {} 3"]
            )
            ledger.run(correction.format(rng.randint(9, 41)), "--reason", "so")
    with Campaign.open() as campaign:
        answered = 0
        for command in catalogue.every(registry.load(campaign.game)).values():
            options = [param for param in command.params if not param.positional]
            for _ in range(40 if command.open else 3):
                words = [command.name, *rng.choices(WORDS, k=rng.choice((0, 1, 1, 2)))]
                for param in rng.sample(options, min(len(options), rng.choice((0, 0, 1, 2)))):
                    value = rng.choice([*WORDS, str(rng.randint(1, 45))])
                    words += [param.option, *[value] * (not isinstance(param.field, Switch))]
                reply = kim(campaign, line := " ".join(words))
                assert not secrets.leaks(f"{reply.text} {json.dumps(reply.data)}"), line
                assert command.open or not reply.ok
                answered += reply.ok
        assert answered > 50
