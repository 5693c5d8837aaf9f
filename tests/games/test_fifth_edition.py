"""The game `5e`, as a GM and the players meet it."""

import re
import shutil
from pathlib import Path

import pytest

from ledger import Campaign
from ledger.reports.render.chart import charts
from tests.support.cli import Ledger


@pytest.fixture
def ada(ledger):
    """Ada, event 2, has 20 hit points."""
    ledger.play("init Mine --game 5e", "add Ada --hp 20")
    return ledger


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("hit ada 9", "hp=11 bloodied=no"),
        ("hit ada 10 --critical", "hp=10 bloodied=yes"),
        ("set ada --resist fire,all; hit ada 9 --type fire", "hp=16 resist=all,fire"),
        ("set ada --resist all --vulnerable cold; hit ada 15 --type cold --half", "hp=14"),
        ("set ada --resist fire; hit ada 4; hit ada 4 --type cold", "hp=12"),
        ("set ada --immune all --vulnerable all; hit ada 99", "hp=20"),
        ("set ada --immune all; set ada --immune none; hit ada 1", "hp=19 immune=none"),
        ("set ada --hp 8; set ada --hp 30", "hp=8 max_hp=30"),
        ("temp ada 5; temp ada 3; hit ada 1", "hp=20 temp_hp=4"),
        ("temp ada 5; temp ada 3 --replace; hit ada 4", "hp=19 temp_hp=0"),
        ("hit ada 39", "hp=0 conscious=no dead=no death_failures=0"),
        ("hit ada 40", "dead=yes"),
        ("hit ada 20; hit ada 19 --critical", "death_failures=2 dead=no"),
        ("hit ada 20; hit ada 20", "dead=yes"),
        ("hit ada 20; bandage ada; temp ada 5; hit ada 5", "stable=yes conscious=no"),
        ("hit ada 20; bandage ada; temp ada 5; hit ada 24", "stable=no death_failures=1 dead=no"),
        ("hit ada 20; save ada 10; save ada 9", "death_successes=1 death_failures=1"),
        ("hit ada 20; save ada 1; save ada 1", "death_failures=3 dead=yes"),
        ("hit ada 20; save ada 1; save ada 20", "hp=1 conscious=yes death_failures=0"),
        ("hit ada 20; save ada 2" + "; save ada 19" * 3, "stable=yes death_failures=0 hp=0"),
        ("hit ada 20; bandage ada; heal ada 0", "stable=yes conscious=no"),
        ("hit ada 20; bandage ada; heal ada 99", "hp=20 stable=no conscious=yes"),
        ("hit ada 5; temp ada 4; rest ada", "hp=20 temp_hp=0"),
        ("hit ada 40; overrule ada --alive --hp 99 --reason x", "hp=20 conscious=yes"),
        ("amend 2 --npc; hit ada 20", "dead=yes"),
        ("amend 2 --npc; rules set npc-death-saves yes; hit ada 20; save ada 9", "dead=no"),
    ],
)
def test_the_rules(ada, script, expected):
    ada.play(*script.split(";"))
    assert ada.json(f"check ada {expected}")["differences"] == []


def test_what_the_rules_refuse(ada):
    for line in ("save ada 10", "bandage ada"):
        assert "not at 0 hit points" in ada.refused(line)
    ada.play("hit ada 20", "bandage ada")
    assert "already stable" in ada.refused("save ada 20")
    assert "can't rest" in ada.refused("rest ada")
    assert "from 1 to 20" in ada.refused("save ada 21")
    assert "--hp N" in ada.refused("add Bram", code=2)


def test_a_list_of_types_can_be_amended_and_checked(ada):
    ada.play("set ada --resist none", "hit ada 8 --type cold")
    assert "resist none → cold,fire" in ada("amend 3 --resist cold,fire")
    assert ada.json("check ada hp=16 resist=fire,cold")["differences"] == []
    assert ada.run("check ada resist=fire").code


def test_a_smaller_hit_strands_the_saves_and_the_healing_adds_to_the_right_number(any_ledger):
    any_ledger.play("init Mine --game 5e", "add Ada --hp 20", "combat start", "hit ada 23")
    any_ledger.play("save ada 12", "save ada 4", "heal ada 5")
    assert "#4 Ada was unconscious, now awake" in any_ledger("amend 4 13 --reason misread")
    any_ledger.has("ada", hp=12)
    any_ledger.has("ada", "--known-at 7", hp=5)
    assert any_ledger.json("status")["stranded"] == [5, 6]
    audit = " ".join(any_ledger("audit").split())
    assert audit.count("death save: stranded, as Ada is not at 0 hit points") == 2
    assert "as played Ada is healed for 5: HP 0 → 5, awake" in audit
    assert "as corrected Ada is healed for 5: HP 7 → 12" in audit
    any_ledger("undo")
    any_ledger.has("ada", "--at 6", hp=0, death_successes=1, death_failures=1)


def test_why_stats_and_sql_agree_on_the_arithmetic(any_ledger):
    any_ledger.play("init Mine --game 5e", "add Ada --hp 20 --resist all --vulnerable fire")
    any_ledger.play("hit ada 2", "rest ada", "temp ada 2", "hit ada 15 --type fire --half")
    hp, *_ = any_ledger.json("why ada")["reasons"]
    assert [one["text"] for event in hp["events"] for one in event["working"]] == [
        "half: 15 ÷ 2 = 7, rounded down",
        "resistance: 7 ÷ 2 = 3, rounded down",
        "vulnerability: 3 × 2 = 6",
        "6 − 2 temporary = 4",
        "HP 20 − 4 = 16",
    ]
    query = "SELECT damage, net_damage, type, hp_after FROM hits ORDER BY place"
    assert any_ledger.json("sql", query)["rows"] == [[2, 1, None, 19], [15, 6, "fire", 16]]
    assert any_ledger.json("stats")["damage"] == 7


def test_next_reminds_of_a_death_save_while_one_is_due(ada):
    ada.play("add Bram --hp 9", "combat start", "initiative ada 15 bram 8", "hit bram 9")
    due = ["Bram must make a death save. `save Bram D20` records it."]
    assert [ada.json("next")["warnings"] for _ in range(2)] == [[], due]
    ada("bandage bram")
    assert [ada.json("next")["warnings"] for _ in range(2)] == [[], []]
    ada("hit bram 1")
    assert ada.json("combat end")["warnings"] == ["Still making death saves: Bram."]


def test_a_player_saves_only_for_their_own_character():
    with Campaign.create(game="5e") as campaign:
        for name in ("Ada", "Bram"):
            campaign.add(name, hp=9)
            campaign.hit(name, 9)
        campaign.seat("Kim", "ada")
        lines = (
            "save bram 20",
            "heal bram 5",
            "temp bram 5",
            "save ada 20",
            "bandage bram --by ada",
        )
        assert [campaign.run(line, player="Kim").ok for line in lines] == [False] * 3 + [True] * 2
        campaign.heal("ada", amount=3)
        assert campaign.character("ada").hp == 4 and campaign.character("bram").stable


def _as_players_see(db, sheet, temp, heal, d20):
    ledger = Ledger(db)
    ledger.play("init Mine --game 5e", "rules set npc-death-saves yes", "add Ada --hp 20")
    ledger.play(f"add Ogre --npc {sheet}", "combat start", f"temp ogre {temp}")
    ledger.play("hit ogre 9 --type fire --half --by ada", f"heal ogre {heal}", "hit ogre 40")
    ledger.play("hit ogre 30 --type cold", *[f"save ogre {d20}"] * 2, "initiative ogre 3")
    ledger("next")
    lines = ["status", "status ogre", "status --at 9", "audit", "log", "why ogre", "recap"]
    lines += ["stats", "stats ogre"]
    said = "".join(ledger(f"{line} --player {form}") for line in lines for form in ("", "--json"))
    return re.sub(r"(\w{8}-\d+-)?\w{32,}|\d\d:\d\d[:\d.]*|\d{4}-\d\d-\d\d", "", said)


def test_players_cannot_tell_apart_two_foes_who_are_bloodied_and_fall_alike():
    one = _as_players_see("a.db", "--hp 60 --resist fire", temp=1, heal=1, d20=15)
    other = _as_players_see("b.db", "--hp 71 --immune fire --vulnerable cold", 3, 7, d20=4)
    assert one == other
    assert "takes 9 fire (half) from Ada." in one and "takes 40: bloodied" in one
    assert "takes 30 cold: unconscious" in one


def test_a_combat_log_is_imported_with_its_types_and_healing(ada):
    rows = ["Attacker,Damage", "Ada,9 Cold to Guard", "Guard,12 to Ada", "Bram,5 healing to Ada"]
    Path("log.csv").write_text("\n".join(rows))
    Path("roster.csv").write_text("Name,Max HP,Resistances\nGuard,11,cold and fire\n")
    ada.play("import roster.csv", "import log.csv --hp 8")
    assert [who["hp"] for who in ada.json("status")["characters"]] == [13, 7, 8]


def test_a_merge_strands_a_save_of_someone_whom_the_other_copy_healed(ada):
    ada("hit ada 20")
    shutil.copy("campaign.db", "other.db")
    ada("heal ada 4")
    Ledger("other.db")("save ada 1")
    assert "is stranded" in ada("merge other.db")
    ada.has("ada", hp=4, death_failures=0)


def test_temporary_hit_points_are_charted_as_no_harm_under_a_label_that_fits():
    with Campaign.create(game="5e") as campaign:
        campaign.add("Ada", hp=9)
        campaign.temp("ada", 5)
        (strip,) = charts(campaign.audit())[0].strips
    assert (strip.title, [(b.text, b.shade) for b in strip.bands]) == ("Temp", [("0", 0), ("5", 0)])
