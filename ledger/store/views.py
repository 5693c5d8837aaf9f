"""The documented SQL views: the corrected story in plain columns, alike on both databases."""

import re
from typing import Any

from sqlalchemy import Connection, text

from ledger.history.positions import FOREVER
from ledger.history.steps import COUNTS, Effect
from ledger.rules.character import Reading
from ledger.rules.games import GAMES
from ledger.rules.state import HEALTH, SEVERITIES, State
from ledger.store.schema import STILL

PUBLIC = ("story", "hits", "states", "wounds", "characters")


class _Sql:
    """Reads the projections' JSON in one database's dialect."""

    def __init__(self, postgres: bool) -> None:
        self.postgres = postgres

    def text(self, column: str, *path: str | int) -> str:
        if self.postgres:
            return f"({column}::json #>> '{{{','.join(map(str, path))}}}')"
        steps = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        return f"json_extract({column}, '${steps}')"

    def number(self, column: str, *path: str | int) -> str:
        return f"CAST({self.text(column, *path)} AS INTEGER)"

    def switch(self, column: str, *path: str | int) -> str:
        true = "'true'" if self.postgres else "1"
        return f"CASE WHEN {self.text(column, *path)} = {true} THEN 1 ELSE 0 END"

    def each(self, column: str, index: int) -> str:
        if self.postgres:
            return f"json_array_elements({column}::json -> {index}) AS w(value)"
        return f"json_each({column}, '$[{index}]') AS w"

    def only(self, book: str, value: str) -> str:
        """NULL in a game that doesn't track it."""
        games = ", ".join(f"'{name}'" for name, game in GAMES.items() if game.plays(book))
        return f"CASE WHEN c.game IN ({games}) THEN {value} END"


def _path(part: str, field: str | None = None) -> tuple[Any, ...]:
    path = ("s.effect", Effect.__struct_fields__.index(part))
    inner = State if part in ("before", "after") else Reading
    return (*path, inner.__struct_fields__.index(field)) if field else path


def _word(number: str, words: tuple[str, ...]) -> str:
    cases = " ".join(f"WHEN {index} THEN '{word}'" for index, word in enumerate(words))
    return f"CASE {number} {cases} END"


def _name(column: str) -> str:
    return f"""(SELECT n.name FROM stints n
        WHERE n.campaign = s.campaign AND n.character_id = {column} AND n.known_until = {STILL}
        ORDER BY n.start DESC LIMIT 1)"""


def _clock(sql: _Sql) -> str:
    """Each story event's session, combat and round."""
    so_far = "PARTITION BY campaign ORDER BY position ROWS UNBOUNDED PRECEDING"
    earlier = so_far.replace("ROWS", "ROWS BETWEEN") + " AND 1 PRECEDING"
    periods = "".join(
        f"""
        CASE WHEN max(CASE WHEN tag = '{sort}-start' THEN position END) OVER so_far
            > coalesce(max(CASE WHEN tag = '{sort}-end' THEN position END) OVER earlier, '')
        THEN count(CASE WHEN tag = '{sort}-start' THEN 1 END) OVER so_far END AS {sort},"""
        for sort in ("session", "combat")
    )
    return f"""
    SELECT campaign, position, place, session, combat,
        CASE WHEN combat IS NOT NULL THEN 1 + rounds
            - max(CASE WHEN tag = 'combat-start' THEN rounds END) OVER ({so_far}) END AS round,
        (SELECT {sql.text("e.body", "game")} FROM events e
            WHERE e.campaign = t.campaign AND e.number = 1) AS game
    FROM (
        SELECT campaign, position, tag, row_number() OVER so_far AS place, {periods}
            count(CASE WHEN tag = 'round' THEN 1 END) OVER so_far AS rounds
        FROM steps
        WHERE known_until = {STILL} AND status = '{COUNTS}'
            AND (character_id = 0 OR kind NOT IN
                ('round', 'bleed', 'combat-start', 'combat-end', 'rule'))
        WINDOW so_far AS ({so_far}), earlier AS ({earlier})
    ) t"""


def _definitions(sql: _Sql) -> dict[str, str]:
    def number(part: str, field: str | None = None) -> str:
        return sql.number(*_path(part, field))

    def switch(part: str, field: str) -> str:
        return sql.switch(*_path(part, field))

    def standing(state: str, read: str, suffix: str) -> str:
        return f"""
        {sql.only("blacksad", number(state, "resistance"))} AS resistance{suffix},
        {sql.only("blacksad", _word(number(state, "health"), HEALTH))} AS health{suffix},
        {sql.only("bastards", number(read, "base_tn"))} AS base_tn{suffix},
        {sql.only("bastards", number(state, "bleeding"))} AS bleeding{suffix},
        {switch(read, "conscious")} AS conscious{suffix}"""

    when = "s.campaign, s.number AS event, c.place, c.session, c.combat, c.round, s.played"
    who = f"nullif(s.character_id, 0) AS character_id, {_name('s.character_id')} AS name"
    told = f"""steps s JOIN story_clock c ON c.campaign = s.campaign AND c.position = s.position
        AND s.known_until = {STILL}"""
    by = sql.number("s.body", "by")
    wounds = Effect.__struct_fields__.index("wounds")
    history = "PARTITION BY campaign, wound ORDER BY position"
    return {
        "story_clock": _clock(sql),
        "story": f"""
            SELECT {when}, s.kind, {who}, {by} AS by_id, {_name(by)} AS by_name,
                coalesce({sql.text("s.body", "text")}, {sql.text("s.body", "note")}) AS note,
                e.author, e.recorded, s.body AS fields
            FROM {told} JOIN events e ON e.campaign = s.campaign AND e.number = s.number
            WHERE s.character_id = 0 OR s.kind = 'add'
                OR {sql.number("s.body", "character")} IS NOT NULL""",
        "hits": f"""
            SELECT {when}, {who}, {by} AS attacker_id, {_name(by)} AS attacker,
                {sql.only("blacksad", f"coalesce({sql.number('s.body', 'damage')}, 0)")} AS damage,
                {sql.only("blacksad", number("net"))} AS net_damage,
                {sql.only("blacksad", _word(number("severity"), SEVERITIES))} AS severity,
                {sql.only("bastards", f"coalesce({sql.number('s.effect', wounds, 0, 'level')}, 0)")}
                    AS level,
                {sql.text("s.body", "location")} AS location,
                coalesce({sql.text("s.body", "type")}, 'generic') AS type,
                {standing("before", "was", "_before")}, {standing("after", "now", "_after")}
            FROM {told} WHERE s.kind = 'hit'""",
        "states": f"""
            SELECT {when}, s.kind, {who}, {standing("after", "now", "")},
                CASE WHEN {number("after", "drive_pool")} IS NOT NULL
                    THEN {number("after", "drive")} END AS drive,
                {sql.only("bastards", number("after", "fatigue"))} AS fatigue,
                {sql.only("bastards", number("after", "blood_lost"))} AS blood_lost,
                {sql.text(*_path("now", "blood"))} AS blood,
                {switch("after", "dead")} AS dead, {switch("after", "retired")} AS retired
            FROM {told} WHERE s.effect IS NOT NULL""",
        "wounds": f"""
            SELECT campaign, wound, character_id, {_name("s.character_id")} AS name, location, type,
                level_dealt, level, bleed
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
                    FROM steps s, {sql.each("s.effect", wounds)} WHERE s.known_until = {STILL}
                ) t
            ) s WHERE age = 1""",
        "characters": f"""
            SELECT s.campaign, s.character_id, t.name, {switch("after", "npc")} AS npc, t.retired
            FROM stints t JOIN steps s ON s.campaign = t.campaign AND s.position = t.start
                AND s.character_id = t.character_id AND s.known_until = {STILL}
            WHERE t.known_until = {STILL} AND t.stop = '{FOREVER}'""",
    }


_MARK = "made by campaign-ledger"
# Release 1.0 left no mark, but nobody else's view of such a name reads the projections.
_UNMARKED = ("story_clock", "story", "hits", "states", "wounds", "characters")
# Whatever holds a name that a view could want, the latest first. A table or view is a type too.
_IN_POSTGRES = """
    SELECT coalesce(relname, typname), CASE WHEN relkind = 'v'
        THEN concat(obj_description(c.oid, 'pg_class'), pg_get_viewdef(c.oid)) ELSE '' END
    FROM pg_class c FULL JOIN pg_type t ON t.typrelid = c.oid
    JOIN pg_namespace n ON n.oid = coalesce(relnamespace, typnamespace)
    WHERE nspname = current_schema() ORDER BY c.oid DESC"""
_IN_SQLITE = """
    SELECT lower(name), CASE WHEN type = 'view' THEN sql ELSE '' END
    FROM sqlite_master WHERE type != 'trigger'"""


def _is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def names_in_use(connection: Connection) -> dict[str, bool]:
    """Each name in our schema, and whether it is that of a view of ours."""
    listing = _IN_POSTGRES if _is_postgres(connection) else _IN_SQLITE
    return {
        name: _MARK in source or (name in _UNMARKED and f"known_until = {STILL}" in source)
        for name, source in connection.execute(text(listing))
    }


def wanted(connection: Connection) -> dict[str, str]:
    return _definitions(_Sql(_is_postgres(connection)))


def blocked(connection: Connection) -> dict[str, str]:
    """The views that can't be made, each with the name that is someone else's."""
    in_use, found = names_in_use(connection), dict[str, str]()
    for name, query in wanted(connection).items():
        if not in_use.get(name, True):
            found[name] = name
        elif needed := found.keys() & set(re.findall(r"(?:FROM|JOIN) (\w+)", query)):
            found[name] = found[min(needed)]
    return found


def missing(connection: Connection) -> list[str]:
    settled = names_in_use(connection).keys() | blocked(connection)
    return [name for name in wanted(connection) if name not in settled]


def warnings(connection: Connection) -> list[str]:
    return [
        f"The view {name} was left out, as something else is named {taken}."
        " Rename that, and run `rebuild`."
        for name, taken in blocked(connection).items()
    ]


def drop(connection: Connection) -> None:
    """Ours only. One that someone else's view is built on stays, to be replaced in place."""
    for name in [name for name, ours in names_in_use(connection).items() if ours]:
        statement = f'DROP VIEW "{name}"'
        if _is_postgres(connection):
            statement = (
                f"DO $$ BEGIN {statement};"
                " EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END $$"
            )
        connection.exec_driver_sql(statement)


def install(connection: Connection) -> None:
    run, skipped = connection.exec_driver_sql, blocked(connection)
    for name, query in wanted(connection).items():
        if name in skipped:
            continue
        if _is_postgres(connection):
            run(f"CREATE OR REPLACE VIEW {name} AS {query}")
            run(f"COMMENT ON VIEW {name} IS '{_MARK}'")
        else:
            run(f"DROP VIEW IF EXISTS {name}")
            run(f"CREATE VIEW {name} AS /* {_MARK} */ {query}")
