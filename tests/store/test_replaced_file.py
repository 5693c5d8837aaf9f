"""An open process sees the file as it is now, however it came to be so."""

import os
import shutil
from pathlib import Path

import pytest

from ledger import Campaign, StoreError
from tests.support.cli import DATA, Ledger, at_prompt


def copy_unseen(source):
    """In place, and with the old time, as on a disk whose clock is coarse."""
    before = Path("campaign.db").stat()
    shutil.copyfile(source, "campaign.db")
    os.utime("campaign.db", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def backed_up(john):
    john.play("backup early.db", "hit john 2", "hit john 3", "backup late.db")
    early, late = (Path(name).read_bytes() for name in ("early.db", "late.db"))
    assert early[:100] == late[:100], "SQLite can't tell these two apart"
    return john


def test_a_prompt_follows_one_backup_copied_over_another(backed_up):
    process, send = at_prompt(backed_up)
    for name, resistance in [("late", 7), ("early", 12), ("late", 7), ("early", 12)]:
        copy_unseen(f"{name}.db")
        assert send("status")["characters"][0]["resistance"] == resistance
    copy_unseen("late.db")
    assert send("hit john 1")["events"] == [5]
    process.communicate()
    backed_up.has("john", resistance=6)
    backed_up("verify")


def test_tables_that_moved_are_followed_too(backed_up):
    moved = Ledger("moved.db")
    shutil.copy("late.db", moved.db)
    ((cookie,),) = moved.rows("PRAGMA schema_version")
    moved.tamper("DROP TABLE steps", "CREATE TABLE mine (x)")
    moved("rebuild")
    moved.tamper(f"PRAGMA schema_version = {cookie}")
    copy_unseen("early.db")
    with Campaign.open() as campaign:
        assert campaign.character("john").resistance == 12
        copy_unseen("moved.db")
        assert campaign.character("john").resistance == 7


def test_a_newer_format_put_in_its_place_is_not_written_to(backed_up):
    Ledger("late.db").tamper("UPDATE alembic_version SET version_num = '9999'", "CREATE TABLE t(x)")
    with Campaign.open() as campaign:
        campaign.status()
        copy_unseen("late.db")
        for _ in range(2):
            with pytest.raises(StoreError, match="newer release"):
                campaign.hit("john", 1)


def test_an_older_format_put_in_its_place_is_followed():
    with Campaign.open(shutil.copyfile(DATA / "promises" / "1.db", "campaign.db")) as campaign:
        receipt = campaign.receipt()
        campaign.note("later")
        copy_unseen(DATA / "promises" / "1.db")
        assert campaign.receipt() == receipt and campaign.verify()


def test_a_campaign_that_the_new_file_lacks_is_not_started_again(backed_up):
    backed_up("init Duels")
    with Campaign.open(campaign="Duels") as campaign:
        copy_unseen("late.db")
        with pytest.raises(StoreError, match=r"was re(placed|moved)"):
            campaign.round()


def test_verify_finds_damage_that_no_query_meets(john):
    john.scribble_on("stints_by_name")
    result = john.run("verify")
    assert result.code == 1 and "campaign.db is damaged" in result.err
