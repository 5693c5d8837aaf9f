"""A JSON list of monsters as rows. The layouts differ mostly in their keys, which are data here."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ledger.errors import Refused
from ledger.files import user_files
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns, stat_blocks
from ledger.spreadsheets.reading.grid import Cells, Grid, clean

Record = dict[str, Any]

_LISTS = ("results", "monster")
"""The key of the list: in Open5e's API, and in 5etools."""
_KEYED = ("Creatures.", "ImprovedInitiative.Creatures.")
"""How the key of each creature starts, in an export of Improved Initiative."""
_NESTED = ("fields", "resistances_and_immunities", "ability_scores", "Abilities")
"""Objects whose keys are as good as the record's own."""
_VALUES = ("value", "Value", "average", "ac", "special", "name")
"""Where an object keeps its value, as in `"hp": {"average": 22}`."""
_GROUPS = ("immune", "resist", "vulnerable")
"""5etools' keys for several types that share a proviso."""
_UNREAD = {
    "a Foundry VTT actor": ("prototypeToken", "token", "system"),
    "a D&D Beyond character": ("baseHitPoints",),
}
"""Files that people try, and the keys that give them away."""


def is_json(path: Path, data: bytes) -> bool:
    start = data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    suffix = path.suffix.lower()
    return suffix == ".json" or (start in (b"[", b"{") and suffix not in (".csv", ".tsv"))


def grid(path: Path, data: bytes, encoding: str | None, game: Game, mapped: dict[str, str]) -> Grid:
    """Each row's line is the number of its record."""
    text, assumed = user_files.text_of(path, data, encoding)
    records = [*map(_flat, _records(path, text))]
    keys = [*dict.fromkeys(k for record in records for k, v in record.items() if v is not None)]
    meant = stat_blocks.meanings(keys, columns.meanings(keys, mapped, game), game)
    read = {key: column for key, column in zip(keys, meant, strict=True) if column}
    if "character" not in read.values() or len(read) < 2:
        raise _not_a_list(path, f"its records have no name and sheet for {game.title}")

    def row(number: int, record: Record) -> Cells:
        cells = [_text(record.get(key), first=column == "ac") for key, column in read.items()]
        problem = "it is a copy of another monster, with changes that the ledger can't work out"
        return Cells(number, cells, problem if "_copy" in record else None)

    header = Cells(0, [*read, *(key for key in keys if key not in read)])
    return Grid(None, iter([header, *(row(n, one) for n, one in enumerate(records, 1))]), assumed)


def _records(path: Path, text: str) -> list[Record]:
    try:
        found = json.loads(text)
        if isinstance(found, dict):
            kept = (one for key, one in found.items() if key.startswith(_KEYED))
            keyed = [json.loads(one) if isinstance(one, str) else one for one in kept]
            found = keyed or next((found[key] for key in _LISTS if key in found), [found])
    except (ValueError, RecursionError) as error:
        raise _not_a_list(path, f"it is not one whole JSON value ({error})") from None
    if not (isinstance(found, list) and found and all(isinstance(one, dict) for one in found)):
        raise _not_a_list(path, "it holds no list of records")
    inner = found[0].get("data") or found[0].get("character")
    first = found[0] | (inner if isinstance(inner, dict) else {})
    for what, signs in _UNREAD.items():
        if first.keys() & signs and not first.keys() & {"hp", "hit_points", "HP"}:
            raise Refused(
                f"{path} is {what}, which the ledger doesn't read",
                "Type the numbers in, or list them in a spreadsheet.",
            )
    return found


def _not_a_list(path: Path, why: str) -> Refused:
    return Refused(
        f"{path} is not a list of monsters: {why}",
        "It needs a record for each monster, with a name and its numbers.",
    )


def _flat(record: Record) -> Record:
    for key in _NESTED:
        if isinstance(record.get(key), dict):
            inner = record.pop(key)
            record |= inner
    # In Open5e, only the words for a reader keep a proviso, such as "from nonmagical attacks".
    for key in [key for key in record if key.endswith("_display")]:
        if shown := record.pop(key):
            record[key.removesuffix("_display")] = shown
    for sort, key in (("resistance", "damage_resistances"), ("immunity", "damage_immunities")):
        text = _text(record.get(key))
        if record.pop(f"nonmagical_attack_{sort}", None) is True and "magical" not in text:
            record[key] = f"{text}; bludgeoning, piercing and slashing from nonmagical attacks"
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        _add_up_initiative(record)
    return record


def _add_up_initiative(record: Record) -> None:
    """Two layouts give only what is added to the Dexterity modifier."""
    if "Dex" in record and "InitiativeModifier" in record:
        more = int(record["InitiativeModifier"] or 0)
        record["InitiativeModifier"] = more + stat_blocks.modifier(int(record["Dex"]))
    elif isinstance(given := record.get("initiative"), dict):
        rating = str(record["cr"]["cr"] if isinstance(record.get("cr"), dict) else record.get("cr"))
        proficiency = 2 + max(int(rating) - 1, 0) // 4 if rating.isdecimal() else 2
        more = int(given.get("proficiency", 0)) * proficiency
        record["initiative"] = given.get("initiative", more + stat_blocks.modifier(record["dex"]))


def _text(value: object, *, first: bool = False, depth: int = 3) -> str:
    """Several values are parted by semicolons, unless only the `first` is wanted."""
    if isinstance(value, list) and depth:
        parts = value[:1] if first else value
        return "; ".join(_text(part, depth=depth - 1) for part in parts)
    if isinstance(value, dict) and depth:
        if group := next((value[key] for key in _GROUPS if key in value), None):
            types = _text(group, depth=depth - 1).replace(";", ",")
            return clean(f"{value.get('preNote', '')} {types} {value.get('note', '')}")
        value = next((value[key] for key in _VALUES if key in value), value)
    return "" if value is None else clean(str(value))
