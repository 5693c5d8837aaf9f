from pathlib import Path

import pytest

from tests.support import secrets

COMMANDS = [
    *("status", "status --all", "status boss", "status --csv", "why john", "why boss"),
    *("why boss resistance", "log --all", "log --all --recorded", "log --csv --recorded"),
    *("log boss", "log --by boss", "audit", "audit --all --markdown", "stats", "stats --csv"),
]


@pytest.fixture
def plotted(ledger):
    ledger.play(secrets.SCRIPT)
    return ledger


def test_the_gm_sees_what_is_planted(plotted):
    seen = plotted("log --all --recorded") + plotted("status --all --json") + plotted("audit")
    assert set(secrets.leaks(seen)) >= {*secrets.WORDS, 731, 613, 617, 859, 977, 663}


def test_no_output_for_players_holds_a_secret(plotted):
    last = plotted.json("receipt")["event"]
    times = [
        "",
        *(f"--at {n}" for n in (6, 10, 22)),
        *(f"--known-at {n}" for n in (6, 14, 18, 28, last)),
    ]
    lines = [f"{command} {when}" for command in COMMANDS for when in times]
    for line in [*lines, "recap", "recap --known-at 28"]:
        for form in ("",) if "--csv" in line else ("", "--json"):
            result = plotted.run(f"{line} --player {form}")
            assert result.code == 0, line
            assert secrets.leaks(result.out + result.err) == [], f"{line} {form}"
    for command in ("audit", "audit --all", "recap"):
        plotted(f"{command} --player --html page.html --force")
        assert secrets.leaks(Path("page.html").read_text("utf-8")) == []


@pytest.mark.parametrize("command", ["status", "why", "log", "log --by"])
def test_errors_treat_the_hidden_as_nobody(plotted, command):
    def said(who):
        return plotted.refused(f"{command} {who} --player").replace(who, "NAME")

    for who in ("z", "zorb", "zorblaks", "zebulom", "zorblax", "zebulon"):
        assert said(who).replace("NAME", "") == said("qqqq").replace("NAME", "")
    assert said("@4") == said("@7")
    assert secrets.leaks(said("z*")) == []


def test_filters_cannot_be_used_to_probe(plotted):
    for probe in ("--text xq", "--location xq", "boss --severity minor", "boss --became bleeding"):
        assert plotted.json(f"log {probe}")["events"]
        assert plotted.json(f"log {probe} --player --recorded")["events"] == []


def test_what_the_players_do_see(plotted):
    john, boss = plotted.json("status --player")["characters"]
    assert john == plotted.state("john")
    shown = {field: value for field, value in boss.items() if value is not None}
    assert shown == {
        "id": 5,
        "name": "Boss",
        "health": "bruised",
        "conditions": [],
        "excused": False,
        "conscious": False,
        "dead": False,
        "retired": False,
        "npc": True,
        "hidden": False,
    }
    assert "John takes 9 from someone" in plotted("log john --player")
    assert "All is well" in plotted("recap --player")


def test_a_reveal_opens_the_past_too_and_an_undo_closes_it(plotted):
    plotted("reveal zorblaxian")
    assert "John takes 9 from Zorblax" in plotted("log john --player --at 8")
    plotted.has("zorblax", "--player --known-at 9", health="bruised", resistance=None)
    assert "not hidden" in plotted.refused("reveal zorblaxian")
    plotted("undo")
    assert secrets.leaks(plotted("log --player --all --recorded")) == []


def test_a_non_player_characters_wound_level_and_drive_stay_hidden(plotted):
    plotted.play("hit boss 4 --level 3", "drive boss --gain 2")
    hit, gain = plotted.json("log --player --limit 2")["events"]
    assert (hit["text"], hit["wound_level"]) == ("Boss takes 4.", None)
    assert (gain["text"], gain["fields"]["gain"]) == ("Boss gains Drive.", None)
