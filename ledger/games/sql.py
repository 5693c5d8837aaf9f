"""Pieces of SQL with which a game writes its views, alike on both databases."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ledger.fields import Amount, Number, Switch, declared
from ledger.games.state import Effect

STILL = 2**31 - 1
"""The `known_until` of a row that no correction has replaced."""


class Sql:
    """In `told`, `s` is a step with its `body` and `effect`, and `c` is its clock and `game`."""

    when = "s.campaign, s.number AS event, c.place, c.session, c.combat, c.round, s.played"
    told = f"""steps s JOIN story_clock c ON c.campaign = s.campaign AND c.position = s.position
        AND s.known_until = {STILL}"""

    def __init__(self, game: Any, *, postgres: bool) -> None:
        self.game, self.postgres = game, postgres
        self.who = f"s.character_id, {self.name('s.character_id')} AS name"
        self.by = self.number("s.body", "by")
        self.attacker = f"{self.by} AS attacker_id, {self.name(self.by)} AS attacker"
        aim = self.number("s.body", "against")
        self.against = f"{aim} AS against_id, {self.name(aim)} AS against"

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

    def each(self, array: str) -> str:
        """A table `w`, with a `value` for each item of some JSON text."""
        if self.postgres:
            return f"json_array_elements(({array})::json) AS w(value)"
        return f"json_each({array}) AS w"

    def word(self, number: str, words: Iterable[str]) -> str:
        cases = " ".join(f"WHEN {index} THEN '{word}'" for index, word in enumerate(words))
        return f"CASE {number} {cases} END"

    def name(self, id: str) -> str:
        return f"""(SELECT n.name FROM stints n
        WHERE n.campaign = s.campaign AND n.character_id = {id} AND n.known_until = {STILL}
        ORDER BY n.start DESC LIMIT 1)"""

    def path(self, part: str, field: str) -> tuple[str, int, int]:
        """Where a step's effect keeps a field of one of its parts."""
        game = self.game
        struct = {"before": game.State, "after": game.State, "detail": game.Detail}
        index = struct.get(part, game.Reading).__struct_fields__.index(field)
        return "s.effect", Effect.__struct_fields__.index(part), index

    def track(self, key: str, *, before: bool = False) -> str | None:
        """A field of the reading or else the state, if it is in either."""
        parts = ("was", "before") if before else ("now", "after")
        for part, struct in zip(parts, (self.game.Reading, self.game.State), strict=True):
            for info in msgspec.structs.fields(struct):
                if info.name == key:
                    read = {bool: self.switch, int: self.number, int | None: self.number}
                    return read.get(info.type, self.text)(*self.path(part, key))
        return None

    def plain_views(self, *more: str) -> dict[str, str]:
        """`states` with every stored track; `hits` with its fields, `more` and the main tracks."""

        def columns(keys: Iterable[str], suffix: str = "") -> str:
            tracked = ((key, self.track(key, before=suffix == "_before")) for key in keys)
            return "".join(f', {sql} AS "{key}{suffix}"' for key, sql in tracked if sql)

        main = [*(track.key for track in self.game.tracks if track.main), "conscious"]
        every = [*(track.key for track in self.game.tracks), "conscious", "dead", "retired"]
        hit, given = self.game.events.get("hit"), ""
        for name, field in declared(hit).items() if hit else ():
            if name not in ("character", "by", "note", "thrown"):
                sorts = {Number: self.number, Amount: self.number, Switch: self.switch}
                read = sorts.get(type(field), self.text)
                given += f', {read("s.body", name)} AS "{name}"'
        given += "".join(f", {column}" for column in more)
        return {
            "hits": f"""SELECT {self.when}, {self.who}, {self.attacker}{given}
                {columns(main, "_before")}{columns(main, "_after")}
                FROM {self.told} WHERE s.kind = 'hit'""",
            "states": f"""SELECT {self.when}, s.kind, {self.who}{columns(every)}
                FROM {self.told} WHERE s.effect IS NOT NULL""",
        }
