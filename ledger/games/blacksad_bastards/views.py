"""These games' SQL views. A database's stored views are these, so they hold any campaign."""

from ledger.games.blacksad_bastards.state import HEALTH, SEVERITIES
from ledger.games.sql import STILL, Sql

_PLAYING = {"blacksad": "'combined', 'blacksad'", "bastards": "'combined', 'bastards'"}


def _only(book: str, value: str) -> str:
    """NULL in a game that doesn't track it."""
    return (
        f"CASE WHEN c.game IN ({_PLAYING.get(book, ', '.join(_PLAYING.values()))}) THEN {value} END"
    )


def views(sql: Sql) -> dict[str, str]:
    def number(part: str, field: str) -> str:
        return sql.number(*sql.path(part, field))

    def standing(state: str, read: str, suffix: str) -> str:
        return f"""
        {_only("blacksad", number(state, "resistance"))} AS resistance{suffix},
        {_only("blacksad", sql.word(number(state, "health"), HEALTH))} AS health{suffix},
        {_only("bastards", number(read, "base_tn"))} AS base_tn{suffix},
        {_only("bastards", number(state, "bleeding"))} AS bleeding{suffix},
        {sql.switch(*sql.path(read, "conscious"))} AS conscious{suffix}"""

    wounds, roll = sql.path("detail", "wounds"), sql.path("detail", "roll")
    level = f"coalesce({sql.number(*wounds, 0, 'level')}, 0)"
    damage = f"coalesce({sql.number('s.body', 'damage')}, 0)"
    counted = f"{number('after', 'drive_pool')} IS NOT NULL"
    drive = f"CASE WHEN {counted} THEN {number('after', 'drive')} END"
    game = f"""(SELECT {sql.text("e.body", "game")} FROM events e
        WHERE e.campaign = s.campaign AND e.number = 1)"""
    changed = f"CASE WHEN {game} IN ({_PLAYING['bastards']}) THEN {sql.text(*wounds)} END"
    history = "PARTITION BY campaign, wound ORDER BY position"
    return {
        "hits": f"""
            SELECT {sql.when}, {sql.who}, {sql.attacker},
                {_only("blacksad", damage)} AS damage,
                {_only("blacksad", number("detail", "net"))} AS net_damage,
                {_only("blacksad", sql.word(number("detail", "severity"), SEVERITIES))}
                    AS severity,
                {_only("bastards", level)} AS level,
                {sql.text("s.body", "location")} AS location,
                coalesce({sql.text("s.body", "type")}, 'generic') AS type,
                {standing("before", "was", "_before")}, {standing("after", "now", "_after")},
                {sql.text("s.body", "weapon")} AS weapon
            FROM {sql.told} WHERE s.kind = 'hit'""",
        "states": f"""
            SELECT {sql.when}, s.kind, {sql.who}, {standing("after", "now", "")},
                {_only("blacksad", drive)} AS drive,
                {_only("bastards", number("after", "fatigue"))} AS fatigue,
                {_only("bastards", number("after", "blood_lost"))} AS blood_lost,
                {_only("either", sql.text(*sql.path("now", "blood")))} AS blood,
                {sql.track("dead")} AS dead, {sql.track("retired")} AS retired
            FROM {sql.told} WHERE s.effect IS NOT NULL""",
        "rolls": f"""
            SELECT {sql.when}, {sql.who}, {sql.text("s.body", "dice")} AS dice,
                {_only("either", sql.number(*roll, "tn"))} AS tn,
                {_only("either", sql.number(*roll, "successes"))} AS successes,
                {_only("either", sql.number(*roll, "net"))} AS net,
                {sql.switch("s.body", "rolled_by_ledger")} AS rolled_by_ledger,
                {sql.text("s.body", "purpose")} AS purpose, {sql.against}
            FROM {sql.told} WHERE s.kind = 'roll'""",
        "wounds": f"""
            SELECT campaign, wound, character_id, {sql.name("s.character_id")} AS name,
                location, type, level_dealt, level, bleed
            FROM (
                SELECT t.*, first_value(level) OVER ({history}) AS level_dealt,
                    row_number() OVER ({history} DESC) AS age
                FROM (
                    SELECT s.campaign, s.position, s.character_id,
                        {sql.number("w.value", "id")} AS wound,
                        {sql.text("w.value", "location")} AS location,
                        {sql.text("w.value", "type")} AS type,
                        {sql.number("w.value", "level")} AS level,
                        {sql.number("w.value", "bleed")} AS bleed
                    FROM steps s, {sql.each(changed)} WHERE s.known_until = {STILL}
                ) t
            ) s WHERE age = 1""",
    }
