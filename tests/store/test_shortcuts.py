"""What is done for speed must not show."""

import shutil
from contextlib import closing

import pytest

from ledger import Campaign, StoreError
from ledger.store import catalog, schema


def test_an_open_campaign_numbers_its_combats_as_a_fresh_one_does():
    with Campaign.create("campaign.db") as kept:
        shutil.copy("campaign.db", "empty.db")

        def agree():
            with Campaign.open("campaign.db") as fresh:
                for line in ("status --at 2", "status"):
                    assert kept.run(line).text == fresh.run(line).text

        start = "combat start"
        for line in (
            start,
            start,
            "round",
            "undo",
            start,
            "undo 2",
            "redo 2",
            f"{start} --after 2",
        ):
            assert kept.run(line).ok
            agree()
        with Campaign.open("empty.db") as other:
            for line in ["note elsewhere"] * 9 + [start]:
                other.run(line)
        shutil.copy("empty.db", "campaign.db")
        agree()


def test_the_guards_hold_for_rows_that_are_sent_in_bulk(any_ledger):
    any_ledger("init")
    with closing(catalog.connect(any_ledger.db)) as db:
        (first,) = db.rows(schema.events.select())
        with pytest.raises(StoreError), db.transaction(1):
            db.insert(schema.events, [(1, n, *first[2:]) for n in (*range(2, 30), 31)])
        assert len(db.rows(schema.events.select())) == 1
