import os
import time

import pytest

from ledger import Campaign
from tests.support import chance, naive


@pytest.fixture
def evenings(ledger):
    ledger.play(
        """
        init --played 2026-03-01
        add John --endurance 99 --played 2026-03-01
        session start --played "2026-03-14 19:00"
        combat start "Bar fight" --played "2026-03-14 20:00"
        hit john 1 --played "2026-03-14 20:10"
        round --played "2026-03-14 20:15"
        hit john 2 --played "2026-03-14 23:20"
        combat end --played "2026-03-14 23:30"
        hit john 4 --played "2026-03-14 23:40"
        session start --played 2026-03-21
        combat start --played 2026-03-21
        hit john 8 --played 2026-03-21
        combat start Chase --played 2026-03-21
        hit john 16 --played 2026-03-21
        """
    )
    return ledger


def lost(ledger, options):
    return 297 - ledger.state("john", options)["resistance"]


def test_each_kind_of_point(evenings):
    expected = {
        "2": 0,
        "5": 1,
        "#7": 3,
        "session:1": 7,
        "session:2": 31,
        "combat:1": 3,
        "combat:1:1": 1,
        "combat:1:2": 3,
        "combat:2": 15,
        "combat:3": 31,
        '"bar fight"': 3,
        "Chase": 31,
        "2026-03-14": 7,
        '"2026-03-14 20:10"': 1,
        "2026-03-14T20:09": 0,
        "2027-01-01": 31,
    }
    assert {point: lost(evenings, f"--at {point}") for point in expected} == expected


@pytest.mark.skipif(os.name != "posix", reason="needs tzset")
def test_dates_are_local(evenings, monkeypatch):
    monkeypatch.setenv("TZ", "EET-2")
    time.tzset()
    assert lost(evenings, "--at 2026-03-14") == 1


def test_combats_are_counted_in_story_order_without_undone_ones(evenings):
    evenings.play("undo 11", "combat start Prologue --after 2")
    listed = evenings.json("combats")["combats"]
    assert [(c["number"], c["first_event"]) for c in listed] == [(1, 16), (2, 4), (3, 13)]
    assert lost(evenings, "--at combat:2") == 3


def test_known_at_reads_the_log_as_it_was(evenings):
    evenings.play("amend 5 3", "hit john 32 --before 7", "hit john 1 john 1")
    assert lost(evenings, "--at 7") == 37
    assert lost(evenings, "--at 7 --known-at 15") == 5
    assert lost(evenings, "--known-at session:1") == 7
    assert lost(evenings, "--at 15") == 65, "a correction's number is the last appended event"
    assert lost(evenings, "--known-at 17") == 67, "to the end of its operation"
    assert "not yet recorded" in evenings.refused("status --at 16 --known-at 15")
    assert "Nothing had been recorded" in evenings.refused("status --known-at 2001-01-01")


def test_every_view_of_the_past_says_which_it_shows(evenings):
    for command in ("status", "why john", "audit", "log", "stats", "timeline john", "rules"):
        assert "after #7, as corrected" in evenings(f"{command} --at 7")
        assert "as known at #7" in evenings(f"{command} --known-at 7")


@pytest.mark.parametrize(
    "point",
    [
        "0",
        "99",
        "session:3",
        "combat:0",
        "combat:1:3",
        "combat:x",
        "Duel",
        "2026-02-30",
        "1999-01-01",
    ],
)
def test_a_point_that_does_not_exist_is_refused(evenings, point):
    evenings.refused("status --at", point)


def test_everyone_is_found_on_both_sides_of_a_block_of_positions(db):
    with Campaign.create(db, game="bastards") as campaign:
        with campaign.batch():
            while campaign.round().events[0] < 4_090:
                pass
        campaign.add("Rat", count=3)
        for number in (1, 2, 3):
            campaign.retire(f"Rat {number}")
        campaign.add("Cat", before=4_096)
        campaign.retire("Cat", after=4_096)
        for at, expected in naive.replay(chance.records(campaign)).items():
            if at is None or at > 4_088:
                assert naive.plain(campaign.status(all=True, at=at)) == expected


def test_what_was_known_at_the_end_of_a_round_that_was_entered_late(evenings):
    evenings("round --before 8")
    assert lost(evenings, "--known-at combat:1:2") == 3
