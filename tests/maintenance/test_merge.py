import json
import shutil
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import pytest

from ledger import Campaign
from ledger.history.chain import digest
from tests.history.test_move_unite_and_convert import JOHN, order
from tests.support import chance, secrets
from tests.support.cli import DATA, Ledger


def copy_of(ledger, name="laptop.db"):
    ledger("export copy.jsonl --force")
    (copy := Ledger(name))("import copy.jsonl")
    return copy


def exported(ledger):
    ledger("export theirs.jsonl --force")
    return "theirs.jsonl"


def receipt(ledger):
    return ledger("receipt").strip()


def table(ledger, options=""):
    return ledger.json(f"status --all {options}")["characters"]


@pytest.fixture
def home(any_ledger):
    any_ledger.play(JOHN)
    return any_ledger


@pytest.fixture
def laptop(home):
    """An evening on a copy, #3 to #10, while the original got a note and a hit."""
    laptop = copy_of(home)
    home.play("note Rain", "hit john 1")
    laptop.play(
        """
        add Thug --count 2 --endurance 3 --author ann --played 2026-01-03
        hit t1 7 --by t2 --author ann
        bandage t1 --wound 5
        hit john 5
        amend 7 2 --by t1
        hit john 6 --before 5
        undo
        """
    )
    return laptop


@pytest.mark.parametrize("export", [False, True])
def test_what_only_the_other_has_follows_ours_renumbered(home, laptop, export):
    file = exported(laptop) if export else "laptop.db"
    bytes_before = Path(file).read_bytes()
    preview = home.json(f"merge {file} --dry-run")
    assert preview["events"] == [] and order(home) == [1, 2, 3, 4]
    merged = home.json(f"merge {file} --reason", "Tuesday")
    assert (merged["events"], merged["stranded"]) == ([*range(5, 14)], [])
    assert merged["renumbered"] == {str(n): n + 3 for n in range(3, 11)}
    assert merged["changes"] == preview["changes"] != [] and merged["warnings"] == []
    assert Path(file).read_bytes() == bytes_before
    assert order(home) == [1, 2, 3, 4, 6, 7, 8, 9, 10]
    home.has("john", resistance=9)
    assert [(w["id"], w["bleed"]) for w in home.state("t1")["wounds"]] == [(8, 0)]
    assert "from Thug 2" in home("show 8") and "from Thug 1" in home("show 10")
    added = home.json("show 7")
    assert added["author"] == "ann" and added["played"].startswith("2026-01-03")
    assert "Tuesday" in home("log --recorded") and "Tuesday" in home("audit --all")
    assert "Tuesday" in home("since 4")
    home.play("verify", "rebuild", "verify")


def test_their_story_may_go_before_one_of_ours(home, laptop):
    home("merge laptop.db --before 4")
    assert order(home) == [1, 2, 3, 6, 7, 8, 9, 10, 4]
    assert order(copy_of(home, "third.db")) == order(home)
    home("verify")


def test_receipts_from_both_copies_verify_also_after_export_and_import(home, laptop):
    receipts = [receipt(home), receipt(laptop)]
    laptop("note Later")
    receipts.append(receipt(laptop))
    home("merge laptop.db")
    third = copy_of(home, "third.db")
    for token in receipts:
        assert "continues" in home("verify --receipt", token)
        assert "continues" in third("verify --receipt", token)
    laptop("note Unmerged")
    assert "differs" in home.refused("verify --receipt", receipt(laptop))


def test_since_the_others_receipt_counts_all_that_it_lacked(home, laptop):
    home.play("merge laptop.db", "note After")
    since = home.json("since", receipt(laptop))
    assert since["rewrites"] == [3, 4] and since["appended"] == 2


def test_a_merge_is_one_operation_of_whoever_merged(home, laptop):
    laptop("undo 2")
    before = table(home)
    home("merge laptop.db --author zoe")
    after = table(home)
    assert [c["name"] for c in after] == ["Thug 1", "Thug 2"]
    assert table(home, "--known-at 4") == before
    assert table(home, "--known-at 5") == table(home, "--known-at 8") == after
    assert "nothing left to undo" in home.refused("undo --author ann")
    home("undo --author zoe")
    assert table(home) == before and order(home) == [1, 2, 3, 4]
    assert "`redo 5`" in home.refused("merge laptop.db")
    assert "`redo 5`" in home.refused("redo 8")
    home.play("verify", "rebuild", "redo --author zoe", "verify")
    assert table(home) == after


def test_merging_again_adds_only_what_is_new(home, laptop):
    home("merge laptop.db")
    again = home.json("merge laptop.db")
    assert (again["events"], again["renumbered"]) == ([], {})
    assert "othing" in home("merge laptop.db")
    laptop.play("hit t2 1", "amend 7 3")
    assert home.json("merge laptop.db")["renumbered"] == {"11": 15, "12": 16}
    home.has("john", resistance=8)
    home.has("t2", resistance=8)
    home("verify --receipt", receipt(laptop))


def test_a_copy_that_is_merely_ahead_is_fast_forwarded(home):
    laptop = copy_of(home)
    laptop("hit john 3 --author ann")
    merged = home.json("merge laptop.db --author zoe")
    assert (merged["events"], merged["renumbered"]) == ([3], {"3": 3})
    assert receipt(home) == receipt(laptop)
    assert "nothing left to undo" in home.refused("undo --author zoe")


def test_a_retry_of_a_merge_gives_the_first_answer(home, laptop):
    first = home.json("merge laptop.db --key once")
    again = home.json("merge laptop.db --key once")
    assert again["repeated"] and again["renumbered"] == first["renumbered"]


def test_the_other_computer_restores_the_result_without_force(home, laptop):
    token = receipt(laptop)
    home("merge laptop.db")
    assert laptop.json("restore", exported(home))["restored"][0]["dropped"] == 0
    assert receipt(laptop) == receipt(home)
    laptop("verify --receipt", token)


def test_restore_still_guards_what_was_recorded_since(home, laptop):
    home("merge laptop.db")
    laptop("note Later")
    assert "lacks 1 event " in laptop.refused("restore", exported(home))


def test_merging_back_and_forth_never_enters_an_event_twice(home, laptop):
    for turn in range(3):
        home("merge laptop.db")
        laptop("merge", exported(home))
        for ledger in (home, laptop):
            ledger.has("john", resistance=9 - 2 * turn)
            assert len(order(ledger)) == 9 + 2 * turn
        tokens = [receipt(home), receipt(laptop)]
        home("hit john 1")
        laptop("hit john 1 --location leg")
    home("merge laptop.db")
    for token in tokens:
        home("verify --receipt", token)


def test_it_names_what_needs_a_look_with_commands_that_mend_it(home):
    home.play("add Vera --endurance 3", "hit john 1")
    laptop = copy_of(home)
    home.play("add Nat --endurance 3", "hit john 3", "amend 4 2", "retire vera")
    laptop.play("add Nat --endurance 3", "hit john 3", "amend 4 0", "hit vera 1", "hit nat 2")
    merged = home.json("merge laptop.db")
    home.has("john", resistance=6)
    mends = ["unite id:10 --into id:5", "undo 11", "undo 12", "undo 13"]
    assert [warning.split("`")[-2] for warning in merged["warnings"]] == mends
    assert merged["stranded"] == [13]
    home.play(*mends)
    home.has("john", resistance=7)
    home.has("nat", id=5, resistance=7)
    assert home.json("status")["stranded"] == []


def test_what_comes_later_for_a_united_duplicate_is_named_and_can_be_united_too(home):
    laptop = copy_of(home)
    home("add Nat --endurance 3")
    laptop.play("add Nat --endurance 3", "hit nat 1")
    home.play("merge laptop.db", "unite id:5 --into id:3")
    laptop.play("hit nat 2", "hit john 1 --by nat")
    merged = home.json("merge laptop.db")
    assert merged["stranded"] == [9] and "`unite id:5 --into id:3`" in merged["warnings"][0]
    assert home.json("unite id:5 --into id:3")["revived"] == [9]
    home.has("nat", resistance=6)
    assert "already" in home.refused("unite id:5 --into id:3")
    home("verify")


def test_two_characters_united_into_each_other_are_named(home):
    home("add Jon --endurance 3")
    laptop = copy_of(home)
    home("unite jon --into john")
    laptop("unite john --into jon")
    assert "`undo 6` keeps ours" in home.json("merge laptop.db")["warnings"][0]
    home("undo 6")
    assert [who["name"] for who in table(home)] == ["John"]


def test_a_merge_that_the_other_copy_undid_stays_undone(home, laptop):
    phone = copy_of(home, "phone.db")
    phone.play("note Ours", "merge laptop.db", "undo")
    home.play("note Theirs", "merge phone.db")
    assert [who["name"] for who in table(home)] == ["John"]
    assert "`redo 8`" in home.refused("merge laptop.db")
    assert "`redo 8`" in home.refused("redo 9")
    home.play("redo 8", "verify")
    home.has("john", resistance=9)


def test_a_file_of_an_older_format_is_left_as_it_is(any_ledger):
    shutil.copy(DATA / "promises" / "1.db", "old.db")
    before, (header, *events) = Path("old.db").read_bytes(), _lines(DATA / "promises" / "1.jsonl")
    _write("start.jsonl", header | {"events": 2, "hash": events[1]["hash"]}, events[:2])
    any_ledger.play("import start.jsonl", "note Ours")
    assert len(any_ledger.json("merge old.db")["renumbered"]) == len(events) - 2
    assert Path("old.db").read_bytes() == before and [*Path().glob("old.db?*")] == []
    assert [c["name"] for c in table(any_ledger)] == [c["name"] for c in table(Ledger("old.db"))]
    any_ledger("verify")


def _lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def _write(path, header, events):
    Path(path).write_text("".join(f"{json.dumps(line)}\n" for line in (header, *events)), "utf-8")


def test_another_campaign_or_a_damaged_file_is_refused(home, laptop):
    Ledger("other.db").play(JOHN)
    assert "another campaign" in home.refused("merge other.db")
    assert "nowhere.db" in home.refused("merge nowhere.db")
    assert "`merge FILE`" in home.refused("import", exported(laptop))
    header, *events = _lines("theirs.jsonl")
    _write("cut.jsonl", header, events[:-1])
    _write("edited.jsonl", header, [*events[:-1], events[-1] | {"author": "eve"}])
    Path("notes.txt").write_text("John took 3", "utf-8")
    shutil.copy("laptop.db", "scribbled.db")
    Ledger("scribbled.db").scribble_on("events")
    laptop.drop_guards()
    laptop.tamper("UPDATE events SET author = 'eve' WHERE number = 7")
    for file in ("cut.jsonl", "edited.jsonl", "notes.txt", "scribbled.db", "laptop.db"):
        assert file in home.refused("merge", file)


@pytest.mark.parametrize(
    ("number", "was", "now"),
    [
        (7, '"damage":7', '"damage":1'),
        (4, '\\"damage\\":7', '\\"damage\\":1'),
        (4, "[5,6,", "[3,6,"),
    ],
)
def test_a_merge_that_was_rewritten_with_new_hashes_proves_no_receipt(john, number, was, now):
    laptop, phone = copy_of(john), copy_of(john, "phone.db")
    laptop.play("add Thug --count 2 --endurance 3", "hit t1 7")
    phone.play("note Rain", "merge laptop.db")
    john("note Fog")
    with Campaign.open("phone.db") as campaign:
        log = chance.records(campaign)
    assert was in log[number - 1].body
    log[number - 1].body = log[number - 1].body.replace(was, now)
    phone.drop_guards()
    for earlier, r in pairwise(log):
        r.hash = digest(earlier.hash, r)
        phone.tamper(
            f"UPDATE events SET body = '{r.body}', hash = '{r.hash}' WHERE number = {r.number}"
        )
    assert "could have recorded" in phone.refused("verify --receipt", receipt(laptop))
    assert "phone.db can't be merged" in john.refused("merge phone.db")


def test_copies_that_merge_both_ways_tell_one_story(any_ledger):
    any_ledger.play("init --game 5e", "add Ada --hp 10")
    other = copy_of(any_ledger)
    any_ledger("hit ada 8")
    other("rest ada")
    tokens = [receipt(any_ledger), receipt(other)]
    other("merge", exported(any_ledger))
    assert any_ledger.json("merge laptop.db --dry-run")["events"] == []
    merged = any_ledger.json("merge laptop.db")
    assert (merged["events"], merged["changes"]) == ([3, 4], [])
    assert "Our #3 is now #5" in merged["warnings"][0]
    assert receipt(any_ledger) == receipt(other)
    for ours, theirs in ((any_ledger, other), (other, any_ledger)):
        ours.has("ada", hp=2)
        assert ours.json("merge", exported(theirs))["events"] == []
        for token in tokens:
            ours("verify --receipt", token)


def test_our_new_events_go_onto_the_log_that_took_ours_in(home, laptop):
    laptop("merge", exported(home))
    laptop("hit john 2")
    home.play("add Nat --endurance 3", "hit nat 1")
    token = receipt(home)
    assert "order of events stands" in home.refused("merge laptop.db --before 3")
    merged = home.json("merge laptop.db")
    moved = {(c["name"], c["field"]): (c["before"], c["after"]) for c in merged["changes"]}
    assert moved["John", "resistance"] == (11, 7) and ("Nat", "resistance") not in moved
    assert "own events" in home.refused("undo")
    home.play("hit nat 1", f"verify --receipt {token}", f"since {token}")
    laptop("merge", exported(home))
    assert receipt(laptop) == receipt(home)


def test_a_copy_that_undid_our_events_does_not_take_them_from_us(home, laptop):
    laptop.play(f"merge {exported(home)}", "undo")
    assert "`redo 11` there" in home.refused("merge laptop.db")


def test_merges_that_cross_agree_after_one_more_each_way(home, laptop):
    home("export ours.jsonl")
    home("merge laptop.db")
    laptop("merge ours.jsonl")
    tokens = [receipt(home), receipt(laptop)]
    home("merge laptop.db")
    laptop("merge", exported(home))
    assert receipt(home) == receipt(laptop) and len(order(home)) == 9
    for token in tokens:
        home("verify --receipt", token)


@pytest.mark.parametrize("both_ways", [True, False])
def test_merging_to_and_fro_grows_with_the_evenings_and_no_faster(john, both_ways):
    copy_of(john)
    tokens, sizes = [], []
    with Campaign.open() as home, Campaign.open("laptop.db") as laptop:
        files = {home: "campaign.db", laptop: "laptop.db"}
        for ours, theirs in [(home, laptop), (laptop, home)] * 8:
            for campaign in (ours, theirs):
                with campaign.batch():
                    for _ in range(10):
                        campaign.hit("john", 0)
                tokens.append(campaign.receipt())
            ours.merge(files[theirs])
            if both_ways:
                theirs.merge(files[ours])
                assert ours.receipt() == theirs.receipt()
            sizes.append(sum(len(record.body) for record in chance.records(ours)))
        assert len(laptop.log(kind="hit").events) == 320
        assert all(laptop.since(token).receipt for token in tokens) and laptop.verify()
    assert sizes[15] - sizes[11] < 1.1 * (sizes[7] - sizes[3])


def test_a_command_stored_on_both_copies_under_one_key_counts_once(home):
    laptop = copy_of(home)
    for ledger in (laptop, home):
        ledger.play("add Thug --count 2 --endurance 3 --key a", "hit john 3 --by t1 --key b")
    laptop.play("amend 5 4", "hit t2 1 --key c")
    home("hit john 1 --key c")
    token = receipt(laptop)
    assert home.json("merge laptop.db")["renumbered"] == {"6": 8, "7": 9}
    laptop("merge", exported(home))
    for ledger in (home, laptop):
        assert [who["resistance"] for who in table(ledger)] == [7, 9, 8]
        assert ledger.json("hit t2 1 --key c")["repeated"]
        ledger("verify --receipt", token)


def test_the_seat_that_was_given_last_holds_whichever_copy_merges(home):
    home("add Vera --endurance 3")
    laptop = copy_of(home)
    laptop.play("seat Kim john", "seat Lee john")
    home.play("seat Kim vera", "merge laptop.db")
    laptop("merge", exported(home))
    for ledger in (home, laptop):
        seats = {seat["player"]: seat["names"] for seat in ledger.json("seats")["seats"]}
        assert seats == {"Kim": ["Vera"], "Lee": ["John"]}


def test_a_merge_keeps_secrets(ledger):
    first, *rest = secrets.SCRIPT.strip().splitlines()
    ledger(first)
    laptop = copy_of(ledger)
    laptop.play(*rest)
    ledger.play("add Zorblaxian --hidden --endurance 731", "hit zorblaxian 900")
    ledger("merge laptop.db --reason XQ-why")
    reports = ["log", "log --recorded", "audit --all", "since 1", f"since {receipt(laptop)}"]
    with Campaign.open(author="gm") as campaign:
        said = [campaign.run(line, player="Kim") for line in reports]
        said += [campaign.run(line, public=True) for line in ("undo", "redo")]
        assert [reply.text for reply in said if not reply.ok] == []
        assert not campaign.run("merge laptop.db").ok
    assert [secrets.leaks(f"{r.text}{r.markdown}{r.data}") for r in said] == [[]] * len(said)


def test_the_python_api(home, laptop):
    with Campaign.open(home.db) as campaign:
        just_before = datetime.now(UTC)
        outcome = campaign.merge(Path("laptop.db"), before=4, reason="Tuesday")
        assert (outcome.events[0], outcome.renumbered[3], outcome.stranded) == (5, 6, [])
        assert campaign.verify(receipt(laptop)) == 13
        assert [who.name for who in campaign.status(known_at=just_before).characters] == ["John"]
        campaign.hit("t1", 1)
        assert campaign.character("t1").resistance == 1


@pytest.mark.parametrize("both_ways", [False, True])
def test_merges_grow_only_with_play(john, both_ways):
    def size(file):
        return Ledger(file).rows("SELECT sum(length(body)) FROM events")[0][0]

    john("backup laptop.db")
    sizes, receipts = [], []
    for _ in range(9):
        for file in ("campaign.db", "laptop.db"):
            with Campaign.open(file) as campaign:
                campaign.hit(["john"], 0), campaign.note(f"{file} {len(sizes)}")
                receipts.append(campaign.receipt())
            shutil.copy(file, f"sent-{file}")
        john("merge sent-laptop.db")
        if both_ways:
            Ledger("laptop.db")("merge sent-campaign.db")
        sizes.append(size("campaign.db"))
    assert sizes[-1] - sizes[-2] < 1.1 * (sizes[4] - sizes[3])
    john.play("export all.jsonl")
    Ledger("fresh.db")("import all.jsonl")
    with Campaign.open("fresh.db") as fresh:
        assert len(fresh.log(kind="note").events) == 18
        assert all(map(fresh.verify, receipts))
