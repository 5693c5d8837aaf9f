"""A JSON list of monsters as rows: flat, or as Open5e's data files and its API have them."""

import json
import re
from pathlib import Path
from typing import Any

from ledger.errors import Refused
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.grid import Cells, Grid, clean

_NESTED = ("fields", "resistances_and_immunities", "ability_scores")
_DEXTERITY = ("ability_score_dexterity", "dexterity", "dex")


def is_json(path: Path, data: bytes) -> bool:
    start = data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    suffix = path.suffix.lower()
    return suffix == ".json" or (start in (b"[", b"{") and suffix not in (".csv", ".tsv"))


def grid(path: Path, data: bytes, game: Game, mapped: dict[str, str]) -> Grid:
    """Each row's line is the number of its record."""
    try:
        found = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _not_a_list(path, f"it is not one whole JSON value ({error})") from None
    found = found.get("results", found) if isinstance(found, dict) else found
    if not (isinstance(found, list) and found and all(isinstance(one, dict) for one in found)):
        raise _not_a_list(path, "it holds no list of records")
    records = [*map(_flat, found)]
    keys = [*dict.fromkeys(k for record in records for k, v in record.items() if v is not None)]
    wanted = {"character", *columns.sheet_of(game)}
    meant = zip(keys, columns.meanings(keys, mapped, game), strict=True)
    header = {key: one for key, one in meant if one and one.replace("-", "_") in wanted}
    if "character" not in header.values() or len(header) < 2:
        raise _not_a_list(path, f"its records have no name and sheet for {game.title}")
    rows = (Cells(n, [_text(one.get(key)) for key in header]) for n, one in enumerate(records, 1))
    return Grid(None, iter([Cells(0, [*header]), *rows]))


def _not_a_list(path: Path, why: str) -> Refused:
    return Refused(
        f"{path} is not a list of monsters: {why}",
        "It needs a record for each, with a name and a sheet. A campaign's export is for `import`.",
    )


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    for key in _NESTED:
        if isinstance(inner := record.get(key), dict):
            record = record | inner
    # Only the words for a reader keep a proviso, such as "from nonmagical attacks".
    shown = {
        k.removesuffix("_display"): v for k, v in record.items() if k.endswith("_display") and v
    }
    for sort, key in (("resistance", "damage_resistances"), ("immunity", "damage_immunities")):
        text = _text(shown.get(key, record.get(key)))
        if record.get(f"nonmagical_attack_{sort}") is True and "magical" not in text:
            shown[key] = f"{text}; bludgeoning, piercing and slashing from nonmagical attacks"
    if record.get("initiative_bonus") is None:
        shown["initiative_bonus"] = _bonus({key.lower(): one for key, one in record.items()})
    shown["initiative"] = None
    return record | shown


def _bonus(record: dict[str, Any]) -> int | None:
    if type(bonus := record.get("initiative")) is int:
        return bonus
    scores = (re.match(r"\d{1,2}\b", str(record.get(key))) for key in _DEXTERITY)
    return next(((int(score[0]) - 10) // 2 for score in scores if score), None)


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    named = (
        p.get("name", p.get("value", p.get("average", p))) if isinstance(p, dict) else p
        for p in parts
    )
    return clean("; ".join(str(part) for part in named if part is not None))
