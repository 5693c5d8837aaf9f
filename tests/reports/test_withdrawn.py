"""What the players keep, and what they are told, when something goes behind the screen."""

import json
import re
from pathlib import Path

import pytest

from ledger import Campaign
from tests.support.cli import Ledger

REPORTS = ("log --all --recorded", "log --recorded --csv", "audit --all", "since 2", "status --all")


def told(ledger):
    """All that the players can read, in lower case."""
    said = [ledger(f"{line} --player") for line in REPORTS]
    said += [ledger(f"{line} --player --json") for line in REPORTS if "csv" not in line]
    # A hash or a time may hold any digits by chance.
    return re.sub(r"[0-9a-f]{6,}", "", " ".join(said).lower())


@pytest.fixture
def mole(any_ledger):
    """John is 2, and Mole 3."""
    any_ledger.play("init Noir", "add John --endurance 4", "add Mole --endurance 731")
    return any_ledger


def test_a_range_leaves_a_mark_in_force(mole):
    mole.play("amend 3 --hidden", "hit john 3 --by mole --note mayor")
    assert "`undo 4`" in mole.json("undo 3-5")["warnings"][0]
    for line in ("status", "redo 3-5", "undo 4 5"):
        mole(line)
        assert not any(word in told(mole) for word in ("mole", "731", "mayor"))
    mole("undo 4")
    assert "mole" in told(mole)


@pytest.mark.parametrize("mark", ["amend 3 --hidden", "amend 3 --npc", "hide mole"])
def test_a_bare_undo_lifts_no_mark(mole, mark):
    mole(mark)
    assert "`undo 4`" in mole.refused("undo")


def test_a_mark_outlasts_the_undoing_of_the_merge_that_brought_it(mole):
    mole.play("add Spy --endurance 3", "backup laptop.db", "note Rain")
    Ledger("laptop.db").play("amend 3 --hidden", "hide spy", "rename spy Dracula", "hit john 1")
    mole.play("merge laptop.db", "undo", "verify")
    mole.has("john", resistance=12)
    assert "mole" not in told(mole) and "dracula" not in told(mole)
    assert [who["name"] for who in mole.json("status --player")["characters"]] == ["John"]


def test_a_range_brings_back_a_reveal_only_if_nothing_has_happened_since(mole):
    mole.play("amend 3 --hidden", "reveal mole", "hit mole 1", "undo 5-6", "redo 5-6")
    assert "mole" in told(mole)
    mole.play("undo 5-6", "rename mole Dracula")
    assert "`redo 5`" in mole.json("redo 5-6")["warnings"][-1] and "dracula" not in told(mole)


def test_no_move_brings_a_hidden_deed_into_sight(mole):
    mole.play("hit john 1", "hide mole", "hit mole 1 --location roof", "round")
    for line in ("move 6 --before 4", "move 5 --after 7"):
        assert "a secret" in mole.refused(line)
    mole("move 7 --before 4")


def test_a_non_player_character_is_not_united_into_a_players(mole):
    mole("amend 3 --npc")
    assert "`amend 3 --unset npc`" in mole.refused("unite mole --into john")
    mole.play("amend 3 --unset npc", "unite mole --into john")


def test_someone_who_is_no_longer_hidden_stays_non_player(mole):
    mole.play("add Spy --endurance 613 --hidden", "amend 4 --unset hidden")
    mole.has("spy", "--player", npc=True, endurance=None)
    assert "613" not in told(mole)
    mole("amend 4 --unset npc")
    mole.has("spy", "--player", npc=False, endurance=613)


@pytest.mark.parametrize(
    ("slip", "mend"),
    [
        ("note vampire", "undo"),
        ("note vampire", "amend 4 --secret"),
        ("add Vampire --endurance 613", "undo --reason vampire"),
        ("add Vampire --endurance 613", "amend 4 --hidden"),
    ],
)
def test_a_slip_is_withdrawn_without_its_words(mole, slip, mend):
    mole.play(slip, mend)
    assert "vampire" not in told(mole) and "613" not in told(mole)
    for line in ("since 4", "audit --brief", "log --recorded"):
        assert "#4 as withdrawn" in mole(f"{line} --player")
    assert mole.json("since 4 --player")["rewrites"] == [5]
    assert "vampire" in mole("log --recorded").lower()


@pytest.mark.parametrize(
    "lines",
    [
        ("note vampire", "amend 4 --text rain"),
        ("hit john 1 --note vampire", "undo"),
        ("hit john 1 --note vampire", "amend 4 --unset note"),
        ("dispute 2 vampire", "undo"),
    ],
)
def test_words_that_were_taken_back_are_not_repeated(mole, lines):
    mole.play(*lines)
    assert "vampire" not in told(mole)


def test_what_was_never_seen_is_never_called_withdrawn(mole):
    mole.play("note plot --secret", "undo", "add Spy --hidden --endurance 3", "hit spy 1", "undo 6")
    assert "withdrawn" not in told(mole)


def test_the_audit_of_a_fight_says_what_was_withdrawn_from_it(mole):
    mole.play("combat start", "hit john 2 --by mole", "hit mole 1", "amend 3 --hidden")
    audit = mole.json("audit --player")
    assert audit["summary"]["corrections"][0]["withdrawn"] == [3, 6] and audit["flagged"] == [6]
    mole.play("undo 7", "combat start", "hit john 1 --by mole", "amend 3 --hidden")
    assert "withdrawn" in mole("audit --player --brief")


def test_undoing_a_reveal_is_told_as_a_withdrawal(mole):
    mole.play("add Spy --hidden --endurance 3", "hit spy 1", "reveal spy", "undo")
    assert "#4–#6 as withdrawn" in mole("since 6 --player") and "spy" not in told(mole)


def test_a_dispute_outlasts_what_it_was_about(mole):
    mole("note vampire")
    with Campaign.open(mole.db) as campaign:
        campaign.run("dispute 4 Surely not", player="Kim")
    mole("undo 4")
    said = mole("disputes --player")
    assert "Surely not" in said and "withdrawn" in said and "vampire" not in said


def test_hide_keeps_the_future_secret_and_leaves_the_past(mole):
    mole.play("seat Kim john", "hit john 2 --by mole", "hide mole --note dracula")
    mole.play("rename mole Dracula", "hit john 1 --by dracula --note dracula", "hit dracula 97")
    said = told(mole)
    assert "takes 2 from mole" in said and "takes 1 from someone" in said
    assert "dracula" not in said and "takes 97" not in said and "withdrawn" not in said
    assert [who["name"] for who in mole.json("status --player")["characters"]] == ["John"]
    mole.has("mole", "--player --at 5", resistance=2193)
    assert [line["number"] for line in mole.json("log --by mole --player")["events"]] == [5]
    assert "out of sight" in mole.refused("why mole --player")
    assert "Nobody is named" in mole.refused("status dracula --player")
    assert "already hidden" in mole.refused("hide dracula")
    with Campaign.open(mole.db) as campaign:
        assert not campaign.run("hit john 1 --by mole", player="Kim").ok
    mole.play("undo 3", "redo 3")
    assert "dracula" not in told(mole)
    mole.play("reveal dracula", "verify")
    assert "takes 1 from dracula" in told(mole)


def test_another_game_keeps_the_secrets_that_rested_on_what_it_leaves_out(mole):
    mole.play("note plot --secret", "note xq1 --about 4", "undo 4", "amend 3 --hidden")
    mole.play("note xq2 --about 7", "hit john 1 --by mole --note xq3", "amend 9 --unset by")
    mole.play("add Spy --hidden --endurance 3", "hit john 1 --by spy --note xq4", "undo 11")
    mole.play("note xq5 --about 3", "init Again --game blacksad --from Noir")
    for word in ("xq1", "xq2", "xq3", "xq4", "xq5"):
        assert word in mole("log --all --campaign Again")
    assert "xq" not in mole("log --all --recorded --player --campaign Again")


HANDOUTS = ["status --markdown", "why boss --markdown", "audit --markdown", "recap"]


@pytest.mark.parametrize("line", [*HANDOUTS, "audit --html a.html", "recap --html a.html"])
def test_what_is_made_to_hand_out_is_the_players_view(john, line):
    john.play("add Boss --npc --endurance 613", "hit boss 1")

    def handed(options):
        said = john(f"{line} {options} {'--force' * ('html' in line)}")
        return Path("a.html").read_text("utf-8").replace("&#39;", "'") if "html" in line else said

    assert "1838" not in handed("") and "GM's copy" not in handed("")
    assert "1838" in handed("--gm") and "GM's copy" in handed("--gm")
    data = json.loads(john(f"--json {line} {'--force' * ('html' in line)}"))
    assert not data["view"]["player"] and "1838" not in data.get("markdown", "")
    assert "don't go together" in john.refused(f"{line} --gm --player", code=2)


def test_only_the_gm_gets_the_gms_copy(john):
    john("add Spy --hidden --endurance 3")
    assert "--gm" in john.refused("why spy --markdown")
    with Campaign.open() as campaign:
        assert "Spy" in campaign.run("recap --gm").text and "Spy" not in campaign.run("recap").text
        assert "Spy" not in campaign.run("recap --gm", public=True).text
        assert not campaign.run("recap --gm", player="Kim").ok
        assert len(campaign.recap().standing.characters) == 2


def test_what_a_move_takes_out_of_sight_is_told_as_withdrawn(mole):
    mole.play("hit mole 8", "hide mole", "move 4 --after 5")
    assert "withdrawn: #4" in mole("since 4 --player")


def test_what_a_merge_puts_behind_a_mark_is_told_as_withdrawn(mole):
    mole.play("backup laptop.db", "hide mole")
    (laptop := Ledger("laptop.db")).play("hit mole 9", "hide mole", "hit mole 1")
    receipt = laptop("receipt").strip()
    mole("merge laptop.db")
    since = mole.json(f"since {receipt} --player")
    assert since["rewrites"] == [5] and since["edits"][0]["withdrawn"] == [6]
    assert "#6 as withdrawn" in mole("audit --player --brief")


def test_a_bare_undo_takes_back_a_union_into_a_non_player_character(mole):
    mole.play("amend 3 --npc", "unite john --into mole", "undo")
    mole.has("john", "--player", endurance=4)
    assert "can now see" in mole.json("undo 4 --dry-run")["warnings"][0]
