import csv
import io

import pytest

from tests.reports.conftest import FIGHT


def numbers(ledger, options):
    return [event["number"] for event in ledger.json(f"log {options}")["events"]]


def test_log_filters_combine(fight):
    expected = {
        "vera": [4, 13, 16, 20],
        "john --kind hit,drive": [8, 12],
        "--by john": [14, 15, 20],
        "--by john --kind hit --from 15": [15],
        "t1 --combat 1": [10],
        "--combat bar --kind round": [11, 16],
        "--session 1 --kind session": [2, 23],
        "--from combat:1:2 --to combat:1:2": [11, 12, 13, 14, 15],
        "--severity serious": [8, 10, 13],
        "--severity 4": [13],
        "--location HEAD": [10, 13],
        "--text BOTTLE": [8],
        "--text vera --kind bandage": [20, 21],
        "--became dying": [13],
        "--became unconscious": [10, 13],
        "john --became unconscious": [],
        "--limit 2 --at 9": [8, 9],
    }
    assert {options: numbers(fight, options) for options in expected} == expected
    for bad in ("--kind punch", "--severity awful", "--became rich", "--limit 0"):
        fight.refused(f"log {bad}")


def test_log_shows_the_latest_screenful(fight):
    assert numbers(fight, "") == list(range(4, 24)) and fight.json("log")["earlier"]
    assert numbers(fight, "--all") == list(range(1, 24))
    rows = list(csv.DictReader(io.StringIO(fight("log --csv"))))
    assert len(rows) == 23
    assert [rows[12][c] for c in ("session", "combat", "round", "character", "amount", "by")] == [
        *("1", "1", "2", "Véra", "13", "Thug 2")
    ]


def test_the_recorded_log_keeps_what_the_story_leaves_out(fight):
    fight.play("undo 14", "amend 15 1", "hit t2 1 --before 13", "amend 8 8")
    assert numbers(fight, "@6 --kind hit") == [26, 15]
    events = fight.json("log @6 --recorded --from 12")["events"]
    assert [(e["number"], e["kind"], e["status"], e["amended"]) for e in events] == [
        (14, "hit", "undone", False),
        (15, "hit", "counts", True),
        (19, "retire", "counts", False),
        (24, "undo", "counts", False),
        (25, "amend", "counts", False),
        (26, "hit", "counts", False),
    ]


def test_every_figure_of_stats_in_a_fight_worked_out_by_hand(fight):
    fight.play(
        """
        undo 15
        amend 10 6
        hit john 5 --by t2 --before 12
        add Late --endurance 2 --after 16
        hit late 1 --level 1 --by john --before 17
        bandage vera --before 17 --by late
        hit john 1
        """
    )
    assert fight.json("status")["stranded"] == [20]
    stats = fight.json("stats")
    columns = "hits_dealt hits_taken damage_dealt damage_taken biggest_hit wounds knockouts"
    columns += " times_dying drive_spent blood_lost bandages_given bandages_received"
    table = {c["name"]: [c[column] for column in columns.split()] for c in stats["characters"]}
    assert table == {
        # John: 9 and 5 in the fight, which put him out, and 1 after it. His arm bleeds once.
        "John": [2, 3, 3, 15, 2, 2, 1, 0, 1, 1, 0, 0],
        # Véra: 13 less Protection 1 is lethal, and bleeds 3 in the one round before Late's bandage.
        "Véra": [1, 1, 6, 12, 6, 1, 1, 1, 0, 3, 0, 1],
        "Thug 1": [1, 1, 9, 6, 9, 1, 0, 0, 0, 0, 0, 0],
        "Thug 2": [2, 1, 17, 2, 12, 0, 0, 0, 0, 0, 0, 0],
        "Late": [0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0],
    }
    assert [list(c["injuries"].values()) for c in stats["characters"]] == [
        *([1, 1, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0])
    ]
    assert (stats["hits"], stats["damage"]) == (7, 36)
    assert stats["biggest_hit"] == {"event": 13, "amount": 12, "name": "Véra", "by_name": "Thug 2"}
    assert stats["wounds_by_location"] == {"Head": 2, "unknown": 2, "arm": 1}
    assert [(p["by_name"], p["name"], p["hits"], p["damage"]) for p in stats["who_hit_whom"]] == [
        ("Thug 2", "Véra", 1, 12),
        ("Thug 1", "John", 1, 9),
        ("Véra", "Thug 1", 1, 6),
        ("Thug 2", "John", 1, 5),
        ("John", "Thug 2", 1, 2),
        ("John", "Late", 1, 1),
    ]
    scopes = ("--session 1", "--combat 1", "--known-at 23", "--at 8")
    assert [fight.json(f"stats {scope}")["damage"] for scope in scopes] == [35, 35, 34, 9]
    assert fight.json("stats --combat 1")["characters"][0]["blood_lost"] == 0


def test_a_timeline_has_a_point_for_each_change(fight):
    points = fight.json("timeline john")["points"]
    assert [(p["event"], p["resistance"], p["base_tn"], p["blood_lost"]) for p in points] == [
        *((3, 12, 6, 0), (8, 3, 7, 0), (12, 6, 7, 0), (22, 6, 7, 1))
    ]
    assert [p["event"] for p in fight.json("timeline john --combat 1")["points"]] == [None, 8, 12]


def test_a_recap_ends_where_its_session_did(fight):
    fight.play("session start", "rest john")
    recap = fight("recap 1")
    assert "**John**: Resistance 6/8, Injured" in recap and "rests" not in recap
    assert fight("receipt").strip() in recap
    assert "**John**: Resistance 8/8" in fight("recap")


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "log",
        "stats",
        "timeline john",
        "sessions",
        "combats",
        "campaigns",
        "rules",
        "sql 'SELECT 1'",
    ],
)
def test_tables_take_csv_and_say_what_they_show(fight, command):
    result = fight.run(f"{command} --csv")
    header, *rows = csv.reader(io.StringIO(result.out))
    assert rows and {len(row) for row in rows} == {len(header)}
    assert "now" in result.err
    fight.refused(f"{command} --csv --json", code=2)


@pytest.fixture
def asked(any_ledger):
    any_ledger.play(FIGHT, "amend 10 6", "undo 15", "hit john 1 --before 8")
    return any_ledger


def test_the_views_agree_with_the_reports(asked):
    def rows(query):
        return asked.json("sql", query)["rows"]

    story = asked.json("log --all")["events"]
    told = [
        [e[key] for key in ("number", "kind", "name", "session", "combat", "round")] for e in story
    ]
    assert (
        rows("SELECT event, kind, name, session, combat, round FROM story ORDER BY place") == told
    )
    hits = [
        [e["number"], e["by_name"], e["net_damage"], e["severity"], e["after"][0]["resistance"]]
        for e in story
        if e["kind"] == "hit"
    ]
    query = (
        "SELECT event, attacker, net_damage, severity, resistance_after FROM hits ORDER BY place"
    )
    assert rows(query) == hits
    query = "SELECT resistance, health, base_tn, blood_lost, blood, drive FROM states"
    assert rows(f"{query} WHERE name = 'Véra' ORDER BY place DESC LIMIT 1") == [
        [0, "badly-injured", 9, 3, "stanched", 2]
    ]
    assert rows("SELECT wound, location, level, bleed FROM wounds ORDER BY 1") == [
        *([8, "arm", 2, 1], [10, "Head", 2, 1], [13, "head", 4, 0])
    ]
    assert rows("SELECT '100%', avg(damage) FROM hits WHERE name LIKE 'J%'") == [["100%", 5]]


def test_sql_only_reads(asked):
    attempts = [
        "DELETE FROM steps",
        "DROP TABLE links",
        "CREATE TEMP TABLE t (x int)",
        "SELECT 1; DELETE FROM steps",
        "COMMIT; DELETE FROM steps",
        "WITH gone AS (DELETE FROM steps RETURNING 1) SELECT * FROM gone",
        "SELECT * INTO copy FROM story",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA query_only = OFF",
        "SELEKT",
    ]
    for attempt in attempts:
        asked.refused("sql", attempt)
    asked("verify")


def test_a_runaway_query_is_stopped(asked):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    assert "stopped after 1 second" in asked.refused("sql --seconds 1", endless.format("count(*)"))
    assert "100,000 rows" in asked.refused("sql --seconds 60", endless.format("i"))
