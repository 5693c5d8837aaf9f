"""The documented SQL views: the corrected story in plain columns, alike on both databases."""

import re
from functools import cache

from sqlalchemy import Connection, text

from ledger.games import registry
from ledger.games.game import Game
from ledger.games.sql import STILL, Sql
from ledger.history.positions import FOREVER
from ledger.history.steps import COUNTS
from ledger.store.db.schema import ASIDE, MERGE

CLOCK = "story_clock"
"""The one view that is only for the others to build on."""


def _own_row(sql: Sql, s: str = "") -> str:
    """Not one of the further rows that an event has for each character whom it changed."""
    named = sql.text(f"{s}body", "character")
    return f"({s}character_id = 0 OR {s}kind = 'add' OR {named} IS NOT NULL AND {s}kind != 'turn')"


def _clock(sql: Sql) -> str:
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
            AND {_own_row(sql)}
        WINDOW so_far AS ({so_far}), earlier AS ({earlier})
    ) t"""


@cache
def of(game: Game, postgres: bool) -> dict[str, str]:
    sql = Sql(game, postgres=postgres)
    # A turn is stored under nobody, and an attack roll may be under its target.
    whose = f"coalesce({sql.number('s.body', 'character')}, nullif(s.character_id, 0))"
    return {
        CLOCK: _clock(sql),
        "story": f"""
            SELECT {sql.when}, s.kind, {whose} AS character_id, {sql.name(whose)} AS name,
                {sql.by} AS by_id, {sql.name(sql.by)} AS by_name,
                coalesce({sql.text("s.body", "text")}, {sql.text("s.body", "note")}) AS note,
                e.author, e.recorded, s.body AS fields
            FROM {sql.told} JOIN events e ON e.campaign = s.campaign AND e.number = s.number
            WHERE {_own_row(sql, "s.")}""",
        **game.views(sql),
        "characters": f"""
            SELECT s.campaign, s.character_id, t.name, {sql.track("npc")} AS npc, t.retired
            FROM stints t JOIN steps s ON s.campaign = t.campaign AND s.position = t.start
                AND s.character_id = t.character_id AND s.known_until = {STILL}
            WHERE t.known_until = {STILL} AND t.stop = '{FOREVER}'""",
        "corrections": f"""
            SELECT e.campaign, e.number AS event, l.kind, l.target, e.author, e.recorded,
                coalesce({sql.text("e.body", "reason")}, {sql.text("e.body", "note")}) AS reason,
                {sql.text("e.body", "fields")} AS fields,
                coalesce((SELECT CASE WHEN u.kind = 'undo' THEN 1 ELSE 0 END FROM links u
                    WHERE u.campaign = e.campaign AND u.target = e.number
                        AND u.kind IN ('undo', 'redo')
                    ORDER BY u.known_from DESC LIMIT 1), 0) AS undone
            FROM (
                SELECT campaign, known_from, nullif(target, {MERGE}) AS target, kind FROM links
                WHERE target != {ASIDE} AND kind != 'settle'
                UNION ALL SELECT campaign, number, number, 'insert' FROM events
                WHERE coalesce(placed_before, placed_after) IS NOT NULL
            ) l JOIN events e ON e.campaign = l.campaign AND e.number = l.known_from""",
    }


_MARK = "made by campaign-ledger"
# Whatever holds a name that a view could want, the latest first. A table or view is a type too.
_IN_POSTGRES = """
    SELECT coalesce(relname, typname), CASE WHEN relkind = 'v'
        THEN concat(obj_description(c.oid, 'pg_class'), pg_get_viewdef(c.oid)) ELSE '' END
    FROM pg_class c FULL JOIN pg_type t ON t.typrelid = c.oid
    JOIN pg_namespace n ON n.oid = coalesce(relnamespace, typnamespace)
    WHERE nspname = current_schema() ORDER BY c.oid DESC"""
# One that a user's own view is built on keeps its columns, and reads nothing until it is replaced.
_DROP_OR_EMPTY = f"""
    DO $$ BEGIN DROP VIEW "{{name}}";
    EXCEPTION WHEN dependent_objects_still_exist THEN
        EXECUTE 'CREATE OR REPLACE VIEW "{{name}}" AS SELECT ' || (
            SELECT string_agg(
                'NULL::' || format_type(atttypid, atttypmod)
                || coalesce(' COLLATE ' || nullif(attcollation, 0)::regcollation, '')
                || ' AS ' || quote_ident(attname), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = '"{{name}}"'::regclass AND attnum > 0);
        COMMENT ON VIEW "{{name}}" IS '{_MARK}';
    END $$"""
_IN_SQLITE = """
    SELECT lower(name), CASE WHEN type = 'view' THEN sql ELSE '' END
    FROM sqlite_master WHERE type != 'trigger'"""


def _is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def names_in_use(connection: Connection) -> dict[str, bool]:
    """Each name in our schema, and whether it is that of a view of ours."""
    listing = _IN_POSTGRES if _is_postgres(connection) else _IN_SQLITE
    ours = wanted(connection)
    # Release 1.0 left no mark, but nobody else's view of such a name reads the projections.
    return {
        name: _MARK in source or (name in ours and f"known_until = {STILL}" in source)
        for name, source in connection.execute(text(listing))
    }


def wanted(connection: Connection) -> dict[str, str]:
    """The stored views, which hold every campaign, are those of the default game."""
    return of(registry.load(registry.DEFAULT), _is_postgres(connection))


def blocked(connection: Connection) -> dict[str, str]:
    """The views that can't be made, each with the name that is someone else's."""
    in_use, blockers = names_in_use(connection), dict[str, str]()
    for name, query in wanted(connection).items():
        if not in_use.get(name, True):
            blockers[name] = name
        elif needed := blockers.keys() & set(re.findall(r"(?:FROM|JOIN) (\w+)", query)):
            blockers[name] = blockers[min(needed)]
    return blockers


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
    """Ours only, so that the tables beneath them can change."""
    for name in [name for name, ours in names_in_use(connection).items() if ours]:
        connection.exec_driver_sql(
            _DROP_OR_EMPTY.format(name=name) if _is_postgres(connection) else f'DROP VIEW "{name}"'
        )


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
