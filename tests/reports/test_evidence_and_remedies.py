"""A dispute with its evidence and its remedy, and amending a whole command."""

import pytest

from ledger import Campaign
from ledger.errors import Refused
from tests.support import secrets
from tests.support.cli import Ledger

HIT = 15


@pytest.fixture
def case(db):
    """Kim's Ada rolled a save (14) in the ogre's turn, and then took a hit in full (15)."""
    with Campaign.create(db, game="5e", author="root") as campaign:
        for line in (
            *("add Ada --hp 20 --ac 15", "add Ogre --hp 613 --npc", "add Zorblax --hp 9 --hidden"),
            *("seat Kim ada", "counter ada --is luck --max 3", "condition ada --is prone"),
            *("combat start", "next ada", "roll ada 3", "next ogre", "roll zorblax 4"),
            "roll ogre 1d1+16 --against ada",
        ):
            assert campaign.run(line).ok, line
        campaign.run("roll ada 14 --vs 13", player="Kim")
        assert campaign.hit("ada", 22, by="ogre", type="fire").events == [HIT]
        yield campaign


def kim(campaign, line):
    return campaign.run(line, player="Kim")


def test_a_hit_shows_the_rolls_of_its_turn_and_the_sheet_before(case):
    case.roll("ada", 9), case.next("ada"), case.roll("ada", 8)
    for found in (case.show(HIT).evidence, case.show(HIT, player=True).evidence):
        assert [(r.event, r.author, r.rolled_by_ledger) for r in found.rolls] == [
            *((13, "root", True), (14, "Kim\u00a0(player)", False))
        ]
        assert [roll.event for roll in found.later_rolls] == [16]
        ada = found.target
        assert (ada.hp, ada.ac, ada.conditions[0].name, ada.counters[0].left) == (
            20,
            15,
            "prone",
            3,
        )
    assert "Ada: HP 20/20, prone, AC 15, luck 3/3." in kim(case, f"show {HIT}").text


def test_a_players_show_holds_no_secret(ledger):
    ledger.play(secrets.SCRIPT, "dispute 20 XQ-gm --amend '--by zorblax'", "undo 50", "redo")
    shown = 0
    for number in range(1, 55):
        result = ledger.run(f"show {number} --player --json")
        assert not secrets.leaks(result.out + ledger.run(f"show {number} --player").out), number
        shown += result.code == 0
    assert 20 < shown < 40 and ledger.json("show 5 --player")["hash"] == ""


def test_an_accepted_remedy_and_its_ruling_are_one_operation(case, db):
    assert kim(case, f'dispute {HIT} "I made that save" --amend=--half').ok
    (raised,) = case.disputes(player=True)
    assert raised.remedy == f"amend #{HIT} (marked half)" and case.character("ada").hp == 0
    assert case.show(raised.event).evidence.event == HIT
    preview = case.settle(raised.event, accept=True, dry_run=True)
    assert [(one.field, one.after) for one in preview.consequences] == [("conscious", True)]
    assert len(case.settle(raised.event, "So you did", accept=True).events) == 2
    assert case.character("ada").hp == 9 and case.disputes()[0].accepted
    case.undo()
    assert case.character("ada").hp == 0 and case.disputes()[0].open
    case.redo()
    Ledger(db)("export log.jsonl"), Ledger("copy.db")("import log.jsonl")
    Ledger("copy.db").has("ada", hp=9)
    assert case.verify() == 20


def test_a_proposed_undo_can_be_accepted_or_ruled_against(case):
    one, two = (kim(case, f"dispute {HIT} no --undo").data["events"][0] for _ in range(2))
    case.settle(one, "It stands")
    assert case.character("ada").hp == 0
    case.settle(two, accept=True)
    assert case.character("ada").hp == 20
    assert "already undone" in kim(case, f"dispute {HIT} no --undo").text
    with pytest.raises(Refused, match="proposes no remedy"):
        case.settle(*case.dispute(9, "why").events, accept=True)


@pytest.mark.parametrize(
    "remedy",
    [
        *("3 --amend '--hp 5'", "3 --amend '--unset npc'", "13 --amend 5", "8 --amend=--note=x"),
        *("15 --amend 1d6", "15 --amend 22", "15 --amend 5 --undo", "1 --undo"),
        *("15 --amend '--by zorblax'", "15 --amend '--played 2020-01-01'", "15 --amend ''"),
    ],
)
def test_a_player_proposes_only_what_they_can_see(case, remedy):
    number, options = remedy.split(" ", 1)
    reply = kim(case, f"dispute {number} no {options}")
    assert not reply.ok and not case.disputes() and "Zorblax" not in reply.text


def test_a_ruling_reaches_its_player_and_the_gm_is_warned_of_a_hidden_name(case):
    (hit,) = case.hit("ada", 1, by="zorblax").events
    theirs, own = kim(case, f"dispute {hit} who").data["events"], case.dispute(hit, "XQ").events
    assert "it names Zorblax" in case.settle(*theirs, "zorblax's doing", dry_run=True).warnings[0]
    assert not case.settle(*theirs, "You'll find out").warnings
    assert not case.settle(*own, "Zorblax").warnings
    assert [one.ruling for one in case.disputes(player=True)] == ["You'll find out", None]


def test_a_remedy_follows_its_characters_through_a_merge(john):
    john.play("hit john 3", "backup other.db", "add Vera --endurance 3", "add Wes --endurance 3")
    other = Ledger("other.db")
    other.play("add Zed --endurance 5 --before 3", "dispute 3 'It was Zed' --amend '--target zed'")
    john("merge other.db")
    john(f"settle {john.json('disputes')['disputes'][0]['event']} --accept")
    john.has("zed", resistance=12), john.has("vera", resistance=9), john("verify")


def test_a_whole_command_is_amended_by_one_correction(case):
    case.add("Imp", count=3, hp=40)
    first, _, _, hidden = case.hit(["imp*", "zorblax"], 8, saved=["i2"]).events
    hp = lambda: [who.hp for who in case.status("zorblax", "imp*").characters]  # noqa: E731
    (amendment,) = case.amend(first, "6d1", whole=True).events
    assert hp() == [3, 34, 37, 34]
    (edit,) = case.since(hidden, player=True).edits
    assert (
        edit.what == f"amended #{first}–#{first + 2} (damage 8 → 6)" and hidden not in edit.events
    )
    case.undo(amendment)
    assert hp() == [1, 32, 36, 32]
    case.amend(first, saved=["i1"], whole=True)
    assert hp() == [1, 36, 36, 32]
    case.settle(*kim(case, f"dispute {first} no --amend '2 --whole'").data["events"], accept=True)
    assert hp() == [7, 39, 39, 38] and case.verify()
    with pytest.raises(Refused, match="don't go together"):
        case.amend(first, target="ada", whole=True)
    with pytest.raises(Refused, match="not a target"):
        case.hit("i1", 8, saved="i2")


def test_whole_stops_at_other_foes_and_other_imported_rows(john, tmp_path):
    john.play(
        "encounter add Pier Thug --count 2 --endurance 3", "encounter add Pier Boss --endurance 9"
    )
    john.play("combat start Pier", "amend 6 --endurance 5 --whole")
    assert [who["endurance"] for who in john.json("status")["characters"]] == [4, 5, 5, 9]
    (tmp_path / "rows.csv").write_text("character,amount\nJohn,1\nJohn,2\n")
    john.play("import rows.csv", "amend last 3 --whole")
    john.has("john", resistance=8)
