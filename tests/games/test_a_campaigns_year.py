"""Levels, companions, concentration, reactions, rolled foes and the time between fights."""

import pytest

from ledger import Campaign


@pytest.fixture
def wren(any_ledger):
    any_ledger.play(
        "init --game 5e",
        "add Wren --hp 24 --ac 14",
        "add Bram --hp 20",
        "add Ogre --hp 59 --npc",
        "seat Kim wren",
    )
    return any_ledger


def conditions(ledger, who):
    return [condition["name"] for condition in ledger.state(who)["conditions"]]


def as_kim(ledger, line):
    with Campaign.open(ledger.db) as campaign:
        return campaign.run(line, player="Kim")


def flags(ledger):
    rows = (row for part in ledger.json("audit --all")["rounds"] for row in part["entries"])
    return {flag: row["line"]["number"] for row in rows for flag in row["flags"]}


def test_a_level_raises_hit_points_by_as_much_as_the_maximum(wren):
    wren.play("session start", "hit wren 10", "level-up wren --hp 31")
    wren.has("wren", hp=21, max_hp=31)
    assert "the maximum rises by 7 to 31" in wren("why wren hp")
    assert "Wren levels up" in wren("recap") and "Wren levels up" in wren("recap --brief")
    assert "Levelled up: #8." in wren("timeline wren")
    wren.play("amend 7 4", "add Twin --like wren", "verify")
    wren.has("wren", hp=27), wren.has("twin", max_hp=31)


def test_a_companion_is_played_by_its_owners_player_and_its_blows_count_once(wren):
    wren.play("add Wolf --hp 11 --npc --owner wren", "combat start", "next wolf")
    assert as_kim(wren, "hit ogre 7").ok
    assert as_kim(wren, "status wolf").data["characters"][0]["hp"] == 11
    assert wren.state("wolf", "--player")["hp"] is None
    wren("hit ogre 2 --by wren")
    stats = wren.json("stats --party")
    dealt = {tally["name"]: tally["damage_dealt"] for tally in stats["characters"]}
    assert (dealt["Wren"], dealt["Wolf"], stats["damage_dealt"]) == (9, 7, 9)
    assert stats["companions"] == {"Wren": ["Wolf"]}
    assert wren.json("stats --by combat")["periods"][0]["party_dealt"] == 9
    assert "Wolf joins (non-player) as Wren's companion" in wren("log")


def test_a_hidden_owner_is_not_named_to_the_players(wren):
    wren.play("add Zed --hp 9 --hidden", "add Imp --hp 5 --npc --owner zed", "hit wren 1 --by imp")
    wren("condition wren --is charmed --held-by zed")
    for report in ("log", "status", "stats", "audit --all", "why wren"):
        text = wren(f"--json {report} --player")
        assert "Zed" not in text and '"owner": 6' not in text and "held_by" not in text


@pytest.mark.parametrize(
    "end",
    [
        "hit wren 30",
        "hit wren 30 --knock-out",
        "die wren",
        "retire wren",
        "condition wren --is stunned",
        "condition wren --is 'Concentrating on Bless'",
        "condition wren --off 'Concentrating on Hold'",
        "pass 2 minutes",
    ],
)
def test_a_held_condition_ends_with_the_concentration_and_one_undo_restores_both(wren, end):
    wren("condition wren --is 'Concentrating on Hold' --lasts '1 minute'")
    wren.play("condition ogre --is paralyzed --held-by wren", "condition ogre --is prone", end)
    assert conditions(wren, "ogre") == ["prone"]
    assert not flags(wren).keys() & {"held-by-nobody", "still-concentrating"}
    wren("undo")
    assert conditions(wren, "ogre") == ["paralyzed", "prone"]
    assert conditions(wren, "wren") == ["Concentrating on Hold"]


def test_the_audit_says_when_a_correction_pulls_the_two_apart(wren):
    wren.play("condition ogre --is paralyzed --held-by wren", "hit wren 3", "amend 8 30")
    assert flags(wren)["held-by-nobody"] == 8
    wren.play("undo", "hit wren 30", "amend 11 1")
    assert flags(wren)["still-concentrating"] == 12 and "held-by-nobody" not in flags(wren)


def test_a_batch_and_a_late_entry_end_it_too(wren):
    wren.play("condition ogre --is paralyzed --held-by wren", "note later")
    with Campaign.open(wren.db) as campaign, campaign.batch():
        campaign.hit("wren", 30)
    assert conditions(wren, "ogre") == []
    wren.play("undo", "hit wren 30 --before 8", "verify")
    assert conditions(wren, "ogre") == []


def test_the_reminder_names_the_spell(wren):
    wren("condition wren --is 'Concentrating on Bless'")
    (warning,) = wren.json("hit wren 23")["warnings"]
    assert warning.startswith("Wren is concentrating on Bless: a Constitution save, DC 11.")


def test_a_condition_changes_armour_class(wren):
    wren.play("combat start", "next ogre", "condition wren --is Shield --ac 5 --until wren")
    assert wren.json("roll ogre 17 --against wren")["roll"]["passed"] is False
    assert wren.json("sql", "SELECT tn FROM rolls")["rows"] == [[19]]
    assert "14 on the sheet, Shield +5" in wren("why wren ac")
    wren("next wren")
    assert wren.json("roll ogre 17 --against wren")["roll"]["passed"] is True
    wren("condition wren --is Cursed --ac -2 --secret")
    assert (wren.state("wren")["ac"], wren.state("wren", "--player")["ac"]) == (12, 14)
    assert "12" not in wren("why wren ac --player") and "Cursed" not in wren("why wren --player")


def test_a_player_records_their_whole_part(wren):
    wren.play("counter wren --is ki --max 3", "spend wren ki 3", "combat start", "next ogre")
    for line in ("hit ogre 5 --by wren", "condition ogre --is prone", "rest wren --short"):
        assert not as_kim(wren, line).ok, line
    for _ in range(2):
        assert as_kim(wren, "hit ogre 5 --by wren --reaction").ok
    assert flags(wren)["second-reaction"] == 11
    wren("next wren")
    for line in ("temp bram 4", "heal bram 1", "regain wren ki 2", "condition ogre --is prone"):
        assert as_kim(wren, line).ok, line
    for line in (
        "temp ogre 4",
        "condition ogre --off prone",
        "condition ogre --is x --held-by bram",
    ):
        assert not as_kim(wren, line).ok, line
    assert as_kim(wren, "undo").ok and conditions(wren, "ogre") == []
    assert wren.json("log --kind heal")["events"][0]["by_name"] == "Wren"
    wren("combat end")
    assert as_kim(wren, "rest wren --short").ok and not as_kim(wren, "rest wren").ok
    wren.play("rules set players-record self", "combat start", "next wren")
    for line in ("hit ogre 1 --by wren --reaction", "temp bram 9", "regain wren ki"):
        assert not as_kim(wren, line).ok, line


def test_each_extra_rolls_its_hit_points_as_it_joins(wren):
    wren("bestiary add 'Young Red Dragon' --hp 100d20")
    wren("encounter add Lair Drake --like 'young red' --count 8 --initiative 1d20")
    wren.play("combat start Lair", "add Rat --count 8 --hp 100d4+2", "verify", "export all.jsonl")
    for sort, low, high in (("drake*", 100, 2000), ("rat*", 102, 402)):
        rolled = {who["max_hp"] for who in wren.json("status", sort)["characters"]}
        assert len(rolled) > 1 and low <= min(rolled) <= max(rolled) <= high
    assert len({who["initiative"] for who in wren.json("status drake*")["characters"]}) == 1
    assert "100d20" not in wren("--json log --all --player")
    wren.refused("bestiary add Gnat --hp 1d4-2")
    wren("bestiary add 'Young Red Wyrm' --hp 9")
    assert "several" in wren.refused("add X --like 'young red'")


def test_one_foe_makes_death_saves_and_regain_takes_dice(wren):
    wren.play("add Boss --hp 9 --npc --death-saves", "hit boss 9", "hit ogre 59")
    wren.has("boss", dead=False), wren.has("ogre", dead=True)
    wren.play("counter wren --is ki --max 9", "spend wren ki 9", "regain wren ki 1d4+2")
    assert 3 <= wren.state("wren")["counters"][0]["left"] <= 6


def test_between_fights(wren):
    wren.play("add Wolf --hp 11 --npc --owner wren", "add Bat --hp 1 --npc", "combat start")
    wren.play("counter wren --is dash --max 1 --refill turn", "spend wren dash")
    wren.play("hit wren wolf ogre bat 5", "combat end --clear", "rest --party")
    hit_points = {who["name"]: who["hp"] for who in wren.json("status")["characters"]}
    assert hit_points == {"Wren": 24, "Bram": 20, "Ogre": 54, "Wolf": 11}
    assert wren.state("wren")["counters"][0]["left"] == 1


def test_status_mentions_a_stranded_event_only_in_the_session_that_stranded_it(wren):
    wren.play("session start", "hit wren 24", "save wren 12", "session start", "amend 7 1")
    assert wren.json("status")["newly_stranded"] == [8] and "#8" in wren("status")
    wren("session start")
    assert "#8" not in wren("status") and wren.json("status")["stranded"] == [8]
    assert flags(wren)["stranded"] == 8


def test_extra_dice_do_not_come_from_the_combat_pool(ledger):
    ledger.play("init --game bastards", "add Otto --combat-pool 8", "combat start")
    ledger("roll otto --pool 12 --bonus 4")
    ledger.has("otto", dice_spent=8)
    assert "over-pool" not in flags(ledger)
    ledger("amend 4 --bonus 3")
    assert flags(ledger)["over-pool"] == 4
    ledger.refused("roll otto --pool 2 --bonus 3", code=2)
