"""Moves, stretches, duplicates and the wrong game."""

import json
from pathlib import Path

import pytest

from ledger import Campaign, Refused
from tests.support import secrets

JOHN = "init Noir\nadd John --endurance 4 --drive 3"
FIGHTS = """
session start
combat start
hit john 1
hit john 2
combat end
seat Kim john
combat start
hit john 3 --before 6
dispute 5 Unfair
amend 5 2
hit john 1
combat end
rest john
session end
"""
TWICE = """
add Jon --endurance 9
add Vera --endurance 3
hit jon 3
hit vera 2 --by jon
set jon --protection 2
rename jon Jonny
hit jonny 3
retire jonny
"""


def order(ledger, options=""):
    lines = ledger.json(f"log {options}")["events"]
    return [line["number"] for line in lines if line["status"] != "undone"]


def flags(ledger, number):
    return ledger.json(f"show {number}")["entry"]["flags"]


def stored(ledger):
    """The body of the latest event."""
    return json.loads(ledger.heads()[0].body)


@pytest.fixture
def muddled(any_ledger):
    any_ledger.play(JOHN, "hit john 3 --played 2026-01-03", "drive john --played 2026-01-04")
    any_ledger("hit john 3 --played 2026-01-05")
    return any_ledger


def test_a_move_is_one_correction_that_replays_the_story(muddled):
    muddled.has("john", resistance=6 + 2)
    preview = muddled.json("move 5 --before 4 --dry-run")
    assert preview["events"] == [] and order(muddled) == [1, 2, 3, 4, 5]
    moved = muddled.json("move 5 --before 4 --reason", "misordered")
    assert moved["events"] == [6] and moved["changes"] == preview["changes"] != []
    muddled.has("john", resistance=9)
    muddled.has("john", "--known-at 5", resistance=8)
    assert order(muddled) == [1, 2, 3, 5, 4]
    assert muddled.json("since 5")["rewrites"] == [6]
    for report in ("since 5", "audit --all", "log --recorded"):
        assert "misordered" in muddled(report) and "#5 to before #4" in muddled(report)
    assert flags(muddled, 5) == ["moved"]
    for line, resistance in (("undo", 8), ("redo", 9), ("undo 6", 8), ("redo 6", 9)):
        muddled(line)
        muddled.has("john", resistance=resistance)
    muddled.play("verify", "rebuild", "verify")


def test_the_latest_move_or_amendment_in_force_sets_the_date(muddled):
    for line, day in (
        ("move 5 --before 4", "04"),
        ("amend 5 --played 2026-01-09", "09"),
        ("move 5 --before 3", "03"),
        ("undo 8", "09"),
        ("undo 7", "04"),
        ("undo 6", "05"),
    ):
        muddled(line)
        assert muddled.json("show 5")["entry"]["line"]["played"].startswith(f"2026-01-{day}"), line


def test_several_land_together_in_story_order_and_their_neighbours_stay_put(muddled):
    muddled.play("note Late --before 5", "note Last", "move 5 --before 3", "move 4 5 --after 7")
    assert order(muddled) == [1, 2, 3, 6, 7, 5, 4]
    muddled.play("note Beside --after 5", "undo 9")
    assert order(muddled) == [1, 2, 5, 3, 4, 6, 7, 10]
    assert order(muddled, "--at 8") == [1, 2, 5, 3, 4, 6, 7]
    muddled("verify")


def test_what_refers_to_a_moved_event_still_does_and_what_is_refused_is_stranded(john):
    john.play("hit john 9", "bandage john --wound 3", "note Ouch --about 3")
    assert john.json("move 3 --after 5")["stranded"] == [4]
    assert [wound["id"] for wound in john.state("john")["wounds"]] == [3]
    assert "noted" in flags(john, 3)
    assert john.json("move 4 --after 3")["revived"] == [4]
    assert john.json("move 4 --before 2")["stranded"] == [4]


@pytest.mark.parametrize(
    ("line", "code", "why"),
    [
        ("move 1 --after 3", 1, "creates the campaign"),
        ("move 6 --after 2", 1, "no place in the story"),
        ("move 5 --after 2", 1, "is undone"),
        ("move 3 --before 1", 1, "before event 1"),
        ("move 3 4 --after 4", 1, "one of those that move"),
        ("move 3 --after 6", 1, "no place in the story"),
        ("move 5-6 --after 2", 1, "none of those"),
        ("move 3 --after 99", 1, "99"),
        ("move 3", 2, "what moves, and where"),
        ("move --after 3", 2, "what moves, and where"),
        ("move 3 --before 2 --after 4", 2, "--after"),
        ("undo 4-3", 2, "backwards"),
        ("undo 3-99", 1, "99"),
        ("undo combat:1", 1, "combat"),
        ("redo 2-4", 1, "none of those"),
    ],
)
def test_refusals(john, line, code, why):
    john.play("hit john 1", "hit john 2", "hit john 3", "undo")
    assert why in john.refused(line, code=code)


def test_a_range_goes_by_number_and_passes_over_what_does_not_apply(any_ledger):
    any_ledger.play(JOHN, FIGHTS, "undo 6")
    assert any_ledger.json("undo 5-17")["events"] == [18]
    assert stored(any_ledger)["events"] == [5, 7, 9, 10, 12, 13, 14, 15, 16]
    any_ledger("redo 1-10")
    assert stored(any_ledger)["events"] == [5, 6, 7, 9, 10]
    any_ledger("move 6-13 --after 3")
    assert order(any_ledger) == [1, 2, 3, 10, 6, 7, 9, 4, 5]
    any_ledger("verify")


def test_a_period_is_its_story_events_from_start_to_end(any_ledger):
    any_ledger.play(JOHN, FIGHTS)
    whole = order(any_ledger)
    for period, events in (
        ("combat:1", [4, 5, 6, 7, 10]),
        ("session:1", [3, 4, 5, 6, 7, 9, 10, 13, 14, 15, 16]),
    ):
        any_ledger(f"undo {period}")
        assert stored(any_ledger)["events"] == events
        any_ledger("redo")
        assert order(any_ledger) == whole
    any_ledger("move combat:2 --before combat:1")
    any_ledger.play("move 15 --after combat:1", "note Before --before session:1")
    assert order(any_ledger) == [1, 2, 23, 3, 9, 13, 14, 15, 4, 5, 10, 6, 7, 16]
    assert "in no period" in any_ledger.refused("redo combat:1", code=2)
    any_ledger("verify")


def test_uniting_gives_what_happened_to_and_by_the_duplicate_and_keeps_the_sheet(any_ledger):
    any_ledger.play(JOHN, TWICE)
    before = any_ledger.json("status --all")["characters"]
    preview = any_ledger.json("unite jonny --into john --dry-run")
    united = any_ledger.json("unite jonny --into john --reason", "namesake")
    assert (united["events"], united["stranded"]) == ([11], [])
    assert united["changes"] == preview["changes"] != []
    assert [c["name"] for c in any_ledger.json("status --all")["characters"]] == ["John", "Vera"]
    any_ledger.has("john", endurance=4, protection=0, resistance=6, retired=False)
    assert order(any_ledger) == [1, 2, 4, 5, 6, 9]
    assert "from John" in any_ledger("log vera") and flags(any_ledger, 5) == ["united"]
    assert any_ledger.json("since 10")["rewrites"] == [11]
    assert "namesake" in any_ledger("since 10") and "namesake" in any_ledger("audit --all")
    assert any_ledger.json("status --all --known-at 10")["characters"] == before
    any_ledger.play("verify", "rebuild", "undo", "verify")
    assert any_ledger.json("status --all")["characters"] == before


def test_whoever_joined_later_joins_in_the_duplicates_place(any_ledger):
    any_ledger.play("init", "add Jon --endurance 9", "hit jon 3", "add John --endurance 4")
    assert any_ledger.json("unite jon --into john")["stranded"] == []
    assert order(any_ledger) == [1, 4, 3]
    any_ledger.has("john", id=4, resistance=9)
    any_ledger.play("verify", "undo")
    assert order(any_ledger) == [1, 2, 3, 4]


def test_a_union_of_a_union_takes_along_what_was_amended_onto_a_duplicate(john):
    john.play("add A --endurance 9", "add B --endurance 9", "hit a 1", "hit john 2")
    john.play("amend 6 --target a", "unite a --into b", "unite b --into john")
    john.has("john", resistance=9)
    john("undo 8")
    john.has("john", resistance=12)
    john.has("a", resistance=24)
    john("verify")


def test_an_event_that_a_union_handed_over_can_still_be_amended(john):
    john.play(TWICE, "unite jonny --into john", "amend 5 1", "amend 9 --target vera")
    john.has("john", resistance=11)
    john.has("vera", resistance=4)
    john("verify")


def test_a_seat_follows_a_union(john):
    john.play("add Jon --endurance 9", "seat Kim jon", "unite jon --into john")
    with Campaign.open() as campaign:
        assert campaign.run("hit john 1", player="Kim").ok


def test_unions_that_are_refused(john):
    john("add Shade --hidden --endurance 3")
    assert "Only one of them is hidden" in john.refused("unite shade --into john")
    assert "Only one of them is hidden" in john.refused("unite john --into shade")
    assert "two different" in john.refused("unite john --into john")
    john.refused("unite john", code=2)


def test_moves_and_unions_keep_secrets(ledger):
    ledger.play(secrets.SCRIPT, "add Zorblax2 --hidden --endurance 731", "hit zorblax2 9")
    ledger.play("hit john 1 --by zorblax2", "move 44-45 --before 9 --reason XQ-order")
    with Campaign.open() as campaign:
        said = [
            campaign.run(line, public=True)
            for line in (
                "move 8 --after 9 --reason XQ-after-him",
                "move 9 11 --before 7 --reason XQ-first",
                "unite zorblaxian --into zorblax2 --reason XQ-same",
                "undo combat:1 --reason XQ-dream",
                "redo",
            )
        ]
        assert [reply.text for reply in said if not reply.ok] == []
        reports = ("log", "log --recorded", "audit --all", "audit", "since 7", "recap", "status")
        said += [campaign.run(line, player="Kim") for line in reports]
        assert [reply.text for reply in said if not reply.ok] == []
        assert not campaign.run("move 8 --after 10", player="Kim").ok
        said.append(refused := campaign.run("unite zorblax2 --into john", public=True))
        assert not refused.ok and "hidden" not in refused.text
    assert [secrets.leaks(f"{r.text}{r.markdown}{r.data}") for r in said] == [[]] * len(said)


def test_the_python_api(db):
    with Campaign.create(db, "Noir") as campaign:
        campaign.add("John", endurance=4, drive=3)
        campaign.add("Jon", endurance=4)
        campaign.hit("john", 3)
        campaign.drive("john")
        campaign.hit("jon", 3)
        campaign.unite("jon", into="john")
        assert campaign.character("john").resistance == 8
        assert campaign.move(6, before=5).events == [8]
        for stretch in ("4-6", range(4, 7), [4, 5, 6]):
            campaign.undo(stretch)
            assert campaign.character("john").resistance == 12
            campaign.redo(stretch)
        with pytest.raises(Refused, match="creates the campaign"):
            campaign.move(1, after=2)
    with Campaign.create(db, "Again", game="blacksad", source="Noir") as again:
        assert (again.character("john").resistance, again.not_carried) == (9, [])


EVENING = """
seat Kim john
hit john 4 --location arm --author ann --played 2026-01-03
hit john 5
undo
drive john
hit john 9 --before 7
amend 8 8
fatigue john 2
note Ouch --about 8
dispute 8 Unfair
"""


def test_a_new_game_gets_the_corrected_story_and_the_old_campaign_stays(any_ledger):
    any_ledger.play(JOHN, EVENING)
    receipt, was = any_ledger("receipt").strip(), any_ledger.state("john")
    assert any_ledger.json("init Sad --game blacksad --from Noir --dry-run")["events"] == []
    assert len(any_ledger.heads()) == 1
    left = any_ledger.json("init Sad --game blacksad --from Noir")["not_carried"]
    assert [one["events"] for one in left] == [[10], [12]]
    same = {field: was[field] for field in ("resistance", "health", "drive")}
    any_ledger.has("john", "--campaign Sad", wounds=None, **same)
    hit = any_ledger.json("show 3 --campaign Sad")
    assert hit["author"] == "ann" and hit["played"].startswith("2026-01-03")
    assert "noted" in any_ledger.json("show 4 --campaign Sad")["entry"]["flags"]
    any_ledger.play(f"verify --campaign Noir --receipt {receipt}", "verify --campaign Sad")
    with Campaign.open(any_ledger.db, "Sad") as campaign:
        assert campaign.run("hit john 1", player="Kim").ok


def test_wounds_carry_over_to_bastards_and_back(john):
    john.play(EVENING)
    levels = [wound["level"] for wound in john.state("john")["wounds"]]
    assert "Not carried over: `drive`" in john("init Blood --game bastards --from Noir")
    assert "--endurance N" in john.refused("init Back --from Blood", code=2)
    john("init Back --from Blood --endurance 5")
    left = john.json("init Sad --game blacksad --from Blood --endurance 5")["not_carried"]
    assert [one["events"] for one in left if "`hit`" in one["what"]] == [[3, 4]]
    for campaign in ("Blood", "Back"):
        wounds = john.state("john", f"--campaign {campaign}")["wounds"]
        assert [wound["level"] for wound in wounds] == levels == [1, 2]
    for campaign in ("Back", "Sad"):
        john.has("john", f"--campaign {campaign}", endurance=5, resistance=15)


def test_conversions_that_are_refused(john):
    assert "Nowhere" in john.refused("init New --from Nowhere")
    assert "is for --from" in john.refused("init New --endurance 3", code=2)
    john.refused("init Noir --from Noir")
    john.refused("init New --game bastards --from Noir --endurance 3")


@pytest.mark.parametrize(("earlier", "resistance"), [(4, 9), (3, 2)])
def test_redoing_a_range_that_was_undone_as_one_brings_back_just_that(john, earlier, resistance):
    john.play("hit john 2", "hit john 9", f"undo {earlier}", "hit john 1", "undo 3-6", "redo 3-6")
    john.has("john", resistance=resistance)
    john.play("redo 3-6", "undo 3", "undo 4", "redo 3-4")
    john.has("john", resistance=0)


def test_a_combat_that_was_never_ended_does_not_take_later_sessions_with_it(john):
    john.play("session start", "combat start", "hit john 1", "hit john 2 --before 5")
    john.play("undo combat:1", "redo", "session end", "session start", "hit john 4")
    for line in ("undo combat:1", "undo combat:1:1", "move combat:1 --after 2"):
        said = john.refused(line)
        assert f"`{line[:4]} 4-6`" in said and f"`{line[:4]} 4-6 9-11`" in said
    assert "--before 9" in john.refused("hit john 1 --after combat:1")
    john("undo 4-6")
    john.has("john", resistance=8)


def test_another_game_remembers_the_imported_rows(john):
    Path("rows.csv").write_text("target,damage\nJohn,1\nJohn,2\nJohn,3\n")
    Path("gone.csv").write_text("target,damage,location\nJohn,0,arm\n")
    john.play("import rows.csv", "undo 4", "import gone.csv", "undo")
    john("init Again --game blacksad --from Noir")
    again = john.json("import rows.csv --campaign Again")
    assert (again["rows"], again["already_imported"]) == (0, 3)
    Path("rows.csv").write_text("target,damage\nJohn,1\nJohn,2\nJohn,3\nJohn,1\n")
    for file in ("rows.csv", "gone.csv"):
        assert john.json(f"import {file} --campaign Again")["rows"] == 1
    john.has("john", "--campaign Again", resistance=7)
