"""A JSON list of monsters as rows: flat, or as Open5e's data files and its API have them."""

import json
from pathlib import Path
from typing import Any

from ledger.errors import Refused
from ledger.games.game import Game
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.grid import Cells, Grid, clean

_NESTED = ("fields", "resistances_and_immunities")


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
    keys = [*dict.fromkeys(key for record in records for key in record)]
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
    dexterity = record.get("ability_score_dexterity", record.get("dexterity"))
    if record.get("initiative_bonus") is None and type(dexterity) is int:
        shown["initiative_bonus"] = (dexterity - 10) // 2
    return record | shown


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    named = (p.get("name", p.get("value", "?")) if isinstance(p, dict) else p for p in parts)
    return clean("; ".join(str(part) for part in named if part is not None))
