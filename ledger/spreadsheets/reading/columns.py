"""What each of a spreadsheet's columns means."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from ledger import events as ev
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.fields import Field, declared
from ledger.games.game import Game
from ledger.history import names

_SHARED = {
    "action": "event, kind, command, event type",
    "character": "target, name, who, victim, defender, character name",
    "amount": "damage, dmg, damage taken, damage dealt",
    "healing": "heal, healed, hp healed, healing done, healing received",
    "count": "quantity, qty",
    "session": "episode",
    "combat": "fight, encounter, battle",
    "round": "tempo, page",
    "date": "played, when, day, timestamp, date time",
    "note": "notes, comment, comments, description, remarks",
}
IGNORE = "ignore"
SECRECY = ("npc", "hidden")
"""No part of a row's identity: a row whose marks are edited is still the same row."""
_TARGETS = ("target", "victim", "defender")
_LISTED = ("player", "monster", "creature")
_EXPORT = {"number", "date", "session", "combat", "round", "action", "character", "amount", "by"}

Meanings = list[str | None]


class NeedsMapping(Refused):
    """Its `map` is the mapping that would most likely let the file be read."""


@cache
def fields_of(game: Game) -> dict[str, Field]:
    """The game's fields that can be imported, by name."""
    every = (pair for cls in game.events.values() for pair in declared(cls).items())
    fields = {name: field for name, field in every if field.columns is not None}
    sheet = declared(game.events["add"])
    own = (
        name for name, field in sheet.items() if not field.fixed and name not in ("name", "note")
    )
    return fields | {name: sheet[name] for name in (*own, "sheet_counters") if name not in fields}


@cache
def only_in_rosters(game: Game) -> set[str]:
    """In a log, such a column says something else, such as the AC that one attack had to reach."""
    own = (name for name, field in fields_of(game).items() if field.columns is None)
    return {"count", "current", *own}


@cache
def current_of(game: Game) -> tuple[str, str] | None:
    """A track that a ruling can set, and the field of the sheet that is its maximum."""
    ruling = declared(game.events["overrule"]) if "overrule" in game.events else {}
    for name, field in declared(game.events["add"]).items():
        top, _, track = (field.track or name).partition("_")
        if top == "max" and track in ruling and game.plays(field.book):
            return track, name
    return None


@cache
def sheet_of(game: Game) -> list[str]:
    return [name for name in declared(game.events["add"]) if name in fields_of(game)]


def foe_sheet_of(game: Game) -> list[str]:
    """Without someone's part in the story."""
    own = (name for name in sheet_of(game) if name not in (*SECRECY, "initiative"))
    return sorted(own, key=lambda name: name == "sheet_counters")


@cache
def sizes_of(game: Game) -> set[str]:
    """What makes a row a hit."""
    if "hit" not in game.events:
        return set()
    return {"amount", *(name for name, field in declared(game.events["hit"]).items() if field.bare)}


@cache
def headings(game: Game) -> dict[str, str]:
    """The column that each known heading means."""
    every: dict[str, Sequence[str]] = {column: text.split(", ") for column, text in _SHARED.items()}
    if current := current_of(game):
        every["current"] = [form.format(current[0]) for form in ("{}", "current {}", "{} left")]
    for name, field in fields_of(game).items():
        every[name.replace("_", "-")] = (*(field.columns or ()), *field.roster)
    return {names.key(word): column for column, words in every.items() for word in (column, *words)}


@cache
def our_words(game: Game) -> set[str]:
    """Headings that look as if the ledger would read them."""
    kinds = (ev.Note, *(kind.event for kind in game.kinds))
    fields = (pair for cls in kinds for pair in declared(cls).items())
    words = [word for name, field in fields for word in (name, field.option(name))]
    return {*headings(game), *map(names.key, (*words, *game.by_key))}


def key(heading: str) -> str:
    return names.key(heading[:200]) or heading.strip()


def bare_key(heading: str) -> str:
    """Without any unit or remark in brackets."""
    return key(re.sub(r"\(.*\)|\[.*\]", "", heading[:200]))


def names_target(heading: str) -> bool:
    """Whereas "Character" may as well head those who struck."""
    return bare_key(heading) in _TARGETS


def mapping(pairs: Sequence[str], game: Game) -> dict[str, str]:
    known = headings(game)
    mapped, columns = {}, (*dict.fromkeys(known.values()), IGNORE)
    for pair in pairs:
        theirs, _, ours = pair.rpartition("=")
        if not theirs.strip():
            raise UsageError(
                f"{quoted(pair)} maps nothing", 'Write it as --map "Victim=character".'
            )
        if (meaning := known.get(names.key(ours), names.key(ours) or IGNORE)) not in columns:
            raise UsageError(f"There is no column {quoted(ours)}", suggest(ours, columns))
        mapped[key(theirs)] = meaning
    return mapped


def meanings(header: list[str], mapped: dict[str, str], game: Game) -> Meanings:
    """A mapped heading wins its column over one that we would have recognised."""
    meant: Meanings = []
    for heading in header:
        usual = headings(game).get(bare_key(heading))
        meaning = mapped.get(key(heading)) or (None if usual in mapped.values() else usual)
        meant.append(None if meaning == IGNORE else meaning)
    spare = {bare_key(t): n for n, t in enumerate(header) if not meant[n] and key(t) not in mapped}
    if "action" not in meant:
        _add_loose_headings(header, meant, spare, game)
    # Beside Max HP, a plain HP is how many are left.
    if current := current_of(game):
        both = [n for n, meaning in enumerate(meant) if meaning == current[1].replace("_", "-")]
        plain = [n for n in both if "max" not in key(header[n])]
        if len(both) == 2 and len(plain) == 1:
            meant[plain[0]] = "current"
    return meant


def _add_loose_headings(
    header: list[str], meant: Meanings, spare: dict[str, int], game: Game
) -> None:
    """Health and Player count only in a roster that has no better. In a log they are something
    else: what was left after the hit, and who dealt it."""
    sheet = {name.replace("_", "-") for name in sheet_of(game)}
    if {"amount", "healing"} & {*meant} and not sheet & {*meant}:
        return
    if (current := current_of(game)) and "health" in spare and "current" not in meant:
        top = current[1].replace("_", "-")
        if all("max" in key(text) for text, c in zip(header, meant, strict=True) if c == top):
            meant[spare["health"]] = top
    listed = [n for heading, n in spare.items() if heading.removesuffix("s") in _LISTED]
    if listed and sheet & {*meant} and "character" not in meant:
        meant[listed[0]] = "character"


def fit(meant: Collection[str | None], mapped: dict[str, str]) -> int:
    """How well a row would do as the header: 0 if not at all."""
    present = set(meant) - {None}
    enough = len(present) > 1 or (present and len(mapped) == 1)
    return len(present) if enough and present & {"character", "amount", "action"} else 0


def check_distinct(header: list[str], meant: Meanings, where: str) -> None:
    for index, meaning in enumerate(meant):
        if meaning not in (None, "note") and (first := meant.index(meaning)) != index:
            heading, other = sorted((header[first], header[index]), key=names_target)
            struck = names_target(other) and not names_target(heading) and "by" not in meant
            shown = quoted(heading)[1:-1]
            by = f'"{shown}=by" or ' if meaning == "character" else ""
            text = (
                f"The columns {quoted(heading)} and {quoted(other)}{where} both read as `{meaning}`"
            )
            hint = f'Say what one of them is, as in --map {by}"{shown}=ignore".'
            raise NeedsMapping(text, hint, map={heading: "by"}) if struck else Refused(text, hint)


def is_export(header: list[str], first_row: list[str]) -> bool:
    """Whether the ledger wrote it, for whichever game, even if columns have moved or gone."""
    keys = set(map(key, header))
    outcomes = any(heading.lower().endswith("_after") for heading in header)
    signs = (keys >= _EXPORT, keys >= {"status", "text"}, outcomes, ev.Init.kind in first_row)
    return "action" in keys and sum(signs) > 1


def cells(meant: Meanings, values: list[str]) -> dict[str, str]:
    """By our names for the columns, without the empty ones."""
    by_column: dict[str, str] = {}
    for column, text in zip(meant, values, strict=False):
        if column and text:  # Only notes can be in several columns.
            by_column[column] = f"{by_column[column]}; {text}" if column in by_column else text
    return by_column
