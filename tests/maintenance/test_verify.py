import shutil
from contextlib import closing

import pytest
from sqlalchemy.exc import DBAPIError

from ledger import Campaign
from ledger.history.chain import digest
from ledger.store import catalog, opening
from tests.support.cli import Ledger


@pytest.fixture
def played(any_ledger):
    any_ledger.play(
        "init", "add John --endurance 4", "hit john 9", "hit john 1", "undo", "rest john"
    )
    return any_ledger


def test_the_database_refuses_to_change_the_log(played):
    copy = "SELECT campaign, {}, operation, kind, version, body, author, recorded, played,"
    copy += " placed_before, placed_after, NULL, NULL, NULL, 'x' FROM events WHERE number = 3"
    attempts = ["UPDATE events SET author = 'x'", "DELETE FROM events WHERE number = 6"]
    attempts += ["DELETE FROM events", f"INSERT INTO events {copy.format(9)}"]
    if "://" in played.db:
        upsert = "ON CONFLICT (campaign, number) DO UPDATE SET hash = 'x'"
        attempts += ["TRUNCATE events", f"INSERT INTO events {copy.format(3)} {upsert}"]
    else:
        attempts += [f"REPLACE INTO events {copy.format(3)}"]
    for statement in attempts:
        with pytest.raises(DBAPIError, match="append-only"):
            played.tamper(statement)
    assert played.json("verify")["verified"] == 6


@pytest.mark.parametrize(
    ("statements", "first_bad"),
    [
        (["UPDATE events SET body = replace(body, '9', '7') WHERE number = 3"], 3),
        (["UPDATE events SET author = 'ann' WHERE number > 3"], 4),
        (["UPDATE events SET played = '2020-01-01T00:00:00.000000Z' WHERE number = 2"], 2),
        (["UPDATE events SET placed_before = 3 WHERE number = 6"], 6),
        (["UPDATE events SET operation = 3 WHERE number = 4"], 4),
        (["DELETE FROM events WHERE number = 4"], 4),
        (
            [
                f"UPDATE events SET number = {b} WHERE number = {a}"
                for a, b in ((3, 0), (4, 3), (0, 4))
            ],
            3,
        ),
        (["DELETE FROM events WHERE number > 4"], 5),
    ],
    ids=["edit", "author", "time", "place", "operation", "deletion", "reordering", "cut"],
)
def test_verify_names_the_first_bad_event(played, statements, first_bad):
    played.drop_guards()
    played.tamper(*statements)
    result = played.run("--json verify")
    assert result.code == 1 and f'"event": {first_bad},' in result.out
    assert f"Event {first_bad} " in result.err
    assert played.run("rebuild").code == 1


def test_missing_guards_are_found_and_put_back(played):
    played.drop_guards()
    assert "guards" in played.refused("verify")
    assert len(played.json("rebuild")["guards_restored"]) == 3
    played("verify")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE steps SET effect = replace(effect, ',3,', ',4,') WHERE number = 3",
        "UPDATE steps SET known_until = 2147483647",
        "UPDATE stints SET name = 'Jack'",
        "UPDATE steps SET effect = 'nonsense' WHERE number = 6",
        "DELETE FROM steps",
        "DELETE FROM links",
        "INSERT INTO links VALUES (1, -1, 3, 'merge')",
        "INSERT INTO slots VALUES (1, 3, 3, 3, '000000028')",
        "UPDATE steps SET known_until = 99 WHERE number = 6",
    ],
)
def test_wrong_projections_are_found_and_rebuilt(played, statement):
    right = played.json("audit")
    played.tamper(statement)
    assert "rebuild" in played.refused("verify")
    played.play("rebuild", "verify")
    assert played.json("audit") == right


def test_a_receipt_shows_a_log_that_was_cut_cleanly(played):
    receipt = played.json("session end")["receipt"]
    assert receipt == played("receipt").strip()
    played("hit john 1")
    assert played.json("verify --receipt", receipt)["receipt_check"] == "continues"
    played.drop_guards()
    played.tamper("DELETE FROM events WHERE number > 5")
    played.play("rebuild --force", "verify")
    assert "is shorter" in played.refused("verify --receipt", receipt)


def test_a_receipt_shows_a_log_that_was_rewritten_whole(played):
    receipt = played.json("receipt")["receipt"]
    played.drop_guards()
    played.tamper("UPDATE events SET body = replace(body, '9', '7') WHERE number = 3")
    with closing(opening.connect(played.db)) as db:
        records, previous = list(catalog.find(db, None).onward(1, 6)), ""
    for record in records:
        previous = digest(previous, record)
        played.tamper(f"UPDATE events SET hash = '{previous}' WHERE number = {record.number}")
    played.play("rebuild", "verify")
    assert "differs" in played.refused("verify --receipt", receipt)


def test_a_receipt_is_for_one_campaign(john):
    other = Ledger("other.db")
    other("init Noir")
    assert "another campaign" in john.refused("verify --receipt", other.json("receipt")["receipt"])
    assert "not a receipt" in john.refused("verify --receipt 12345")


def test_a_plain_copy_of_an_open_file_holds_everything(john):
    with Campaign.open() as campaign:
        for _ in range(15):
            campaign.hit("john", 0)
        shutil.copy("campaign.db", "copy.db")
    assert Ledger("copy.db").json("verify")["verified"] == 17


def test_no_event_is_known_before_an_earlier_one(any_ledger):
    any_ledger.play("init", "add John --endurance 4", "hit john 1", "hit john 2", "hit john 3")
    any_ledger.drop_guards()
    for number, day in enumerate((1, 1, 5, 2, 6), 1):  # The clock stepped back before event 4.
        stamp = f"2020-03-0{day}T12:00:00.000000Z"
        any_ledger.tamper(f"UPDATE events SET recorded = '{stamp}' WHERE number = {number}")
    for day, resistance in {1: 12, 3: 12, 5: 9, 6: 6}.items():
        any_ledger.has("john", f"--known-at 2020-03-0{day}", resistance=resistance)
