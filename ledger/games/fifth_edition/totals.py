"""What this game adds to `stats` and to SQL."""

from collections.abc import Iterator

from ledger.games import Figure, Game, Seen
from ledger.games.fifth_edition.rules import save_succeeds, shares
from ledger.games.sql import Sql

FIGURES = (
    *Game.figures,
    Figure("hp_healed", private=True),
    Figure("death_saves", "Saves", private=True, parts=("passed", "failed")),
    Figure("critical_hits", "Crits"),
)


def net(seen: Seen) -> int | None:
    """A hit's damage after resistances, if the reader may know it."""
    return next((effect.detail.net for effect in seen.effects if effect.detail), None)


def harm(seen: Seen) -> tuple[int, int]:
    # Net damage would give away a non-player character's resistances.
    if (damage := net(seen)) is None:
        damage = sum(share.net for share in shares(None, seen.fields))
    return damage, damage


def harm_by_type(seen: Seen) -> list[tuple[str | None, int]]:
    before = seen.effects[0].before if seen.effects else None
    return [(share.type, share.net) for share in shares(before, seen.fields)]


def count(seen: Seen) -> Iterator[tuple[int, str, int]]:
    for effect in seen.effects:
        if seen.kind == "heal" and effect.before:
            yield seen.subject, "hp_healed", effect.after.hp - effect.before.hp
        elif seen.kind == "save":
            yield seen.subject, "passed" if save_succeeds(seen.fields) else "failed", 1


def views(sql: Sql) -> dict[str, str]:
    passed, roller = sql.path("detail", "passed"), sql.number("s.body", "character")
    faces, attacks = sql.text("s.body", "thrown", "faces"), sql.text("s.body", "against")
    goal = (
        f"CASE WHEN {attacks} IS NULL THEN {sql.number('s.body', 'vs')} ELSE {sql.track('ac')} END"
    )
    rolls = f"""SELECT {sql.when}, {roller} AS character_id, {sql.name(roller)} AS name,
        {sql.number("s.body", "total")} AS total, {sql.against},
        CASE WHEN {sql.text(*passed)} IS NOT NULL THEN {sql.switch(*passed)} END AS passed,
        {faces} AS dice, {goal} AS tn, {sql.switch(*passed)} AS successes,
        {sql.switch(*passed)} AS net,
        CASE WHEN {faces} IS NULL THEN 0 ELSE 1 END AS rolled_by_ledger,
        {sql.text("s.body", "purpose")} AS purpose FROM {sql.told} WHERE s.kind = 'roll'"""
    net = f"{sql.number(*sql.path('detail', 'net'))} AS net_damage"
    return sql.plain_views(net) | {"rolls": rolls}
