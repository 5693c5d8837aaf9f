from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ledger import Campaign, Change, Refused, StoreError, UsageError, Wound
from tests.support.cli import Ledger


@pytest.fixture
def campaign(db):
    with Campaign.create(db, "Noir", author="bot") as made:
        made.add("John", endurance=4, drive=3)
        yield made


def test_a_bot_records_a_hit_and_reads_a_state(campaign, db):
    with Campaign.open(db, author="bot") as opened:
        outcome = opened.hit("john", 9, location="arm")
    assert outcome.events == [3] and Change(2, "John", "resistance", 12, 3) in outcome.changes
    assert campaign.character("john").wounds == (Wound(3, 2, "arm", "generic", 1),)
    assert campaign.character(2, at=2).resistance == 12
    assert (campaign.name, campaign.game, campaign.verify(campaign.receipt())) == (
        "Noir",
        "combined",
        3,
    )


def test_a_dry_run_stores_nothing(campaign):
    preview = campaign.hit("john", 9, dry_run=True)
    assert preview.events == [] and preview.changes == campaign.hit("john", 9).changes
    assert campaign.verify() == 3


def test_a_batch_is_stored_whole_and_each_call_is_an_operation(campaign):
    with campaign.batch():
        campaign.hit("john", 1)
        with pytest.raises(Refused):
            campaign.bandage("john")
        campaign.hit("john", 2)
        assert campaign.character("john").resistance == 9
    campaign.undo()
    assert campaign.character("john").resistance == 11


def test_a_batch_that_fails_stores_nothing(campaign):
    with pytest.raises(ZeroDivisionError), campaign.batch():
        campaign.hit("john", 1)
        raise ZeroDivisionError
    with pytest.raises(Refused, match="part-way"), campaign.batch(), pytest.raises(Refused):
        campaign.hit(["john", "1", "john", "99999"])
    assert campaign.hit("john", 2).events == [3]
    assert campaign.character("john").resistance == 10


def test_threads_may_share_a_campaign(campaign):
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda _: campaign.hit("john", 0), range(40)))
    assert sorted(outcome.events[0] for outcome in outcomes) == list(range(3, 43))


@pytest.mark.parametrize(
    "amount", [-1, 2.5, "nine", True, 10**5000], ids=lambda a: type(a).__name__
)
def test_an_amount_that_is_not_one_is_refused(campaign, amount):
    with pytest.raises(Refused) as refusal:
        campaign.hit("john", amount)
    assert refusal.value.hint and campaign.verify() == 2


def test_mistakes_in_a_call_are_told_apart(campaign):
    with pytest.raises(TypeError, match="locaton"):
        campaign.hit("john", 1, locaton="arm")
    with pytest.raises(TypeError, match="before"):
        campaign.undo(before=2)
    with pytest.raises(UsageError):
        campaign.hit("john")
    with pytest.raises(StoreError):
        Campaign.open("missing.db")


def test_whatever_a_call_takes_can_be_read_back(campaign):
    campaign.hit("john", 5, ignore_protection=None, location=None, note=None)
    for wrong in ({"location": False}, {"ignore_protection": 0}, {"bleed": False}, {"author": ""}):
        with pytest.raises(Refused):
            campaign.hit("john", 1, **wrong)
    with pytest.raises(Refused):
        campaign.author = " "
    assert campaign.verify() == 3


def test_a_call_may_name_its_author(campaign):
    campaign.hit("john", 1, author="ann")
    campaign.hit("john", 2)
    campaign.undo(author="ann")
    assert campaign.character("john").resistance == 10


def test_false_turns_a_switch_off_in_an_amendment(campaign):
    campaign.set("john", protection=2)
    campaign.hit("john", 3, ignore_protection=True)
    campaign.amend(4, ignore_protection=False)
    assert campaign.character("john").resistance == 11


def test_a_key_is_the_same_from_python_and_the_command_line(campaign, db):
    campaign.hit("john", 1, location="arm", key="k")
    assert Ledger(db).json("hit john 1 --location arm --key k")["repeated"]


def test_a_campaign_stays_with_its_file_when_the_program_changes_folder(john, monkeypatch):
    Path("elsewhere").mkdir()
    with Campaign.open() as campaign, monkeypatch.context() as patch:
        patch.chdir("elsewhere")
        campaign.hit("john", 3)
        assert campaign.run("status").ok
    john.has("john", resistance=9)
