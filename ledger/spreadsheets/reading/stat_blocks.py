"""What is read differently in a list of monsters than in a roster."""

import re

from ledger.games.game import Game
from ledger.spreadsheets.reading import columns
from ledger.spreadsheets.reading.columns import Meanings

DEXTERITY, BONUS = "dexterity", "initiative-bonus"
_DEXTERITY_HEADINGS = {*map(columns.key, ("dex", "dexterity", "ability score dexterity"))}
_SCORE = re.compile(r"(\d{1,2})(?: ?\(.*\))?")
_FIRST_OF_SEVERAL = re.compile(r"\d{1,2}(?= ?[(/;]|, | (?:or|in|with|while|natural)\b)")


def modifier(score: int) -> int:
    return (score - 10) // 2


def meanings(header: list[str], usual: Meanings, game: Game) -> Meanings:
    """Only a name and a foe's sheet are read. A monster has rolled no initiative yet, so a column
    of that name is its bonus."""
    wanted = {"character", *(name.replace("_", "-") for name in columns.foe_sheet_of(game))}
    meant: Meanings = [BONUS if c == "initiative" and BONUS not in usual else c for c in usual]
    meant = [column if column in wanted else None for column in meant]
    found = [n for n, text in enumerate(header) if columns.key(text) in _DEXTERITY_HEADINGS]
    if BONUS in wanted and found and not meant[found[0]]:
        meant[found[0]] = DEXTERITY
    return meant


def as_sheets(rows: list[dict[str, str]]) -> None:
    """Turns Dexterity into the bonus where there is none, and keeps the first Armour Class."""
    of_modifiers = any(re.match(r"[-+−]\d", cells.get(DEXTERITY, "")) for cells in rows)
    for cells in rows:
        dexterity = cells.pop(DEXTERITY, "")
        if dexterity and not re.search(r"\d", cells.get(BONUS, "")):
            score = None if of_modifiers else _SCORE.fullmatch(dexterity[:50])
            cells[BONUS] = str(modifier(int(score[1]))) if score else dexterity
        if first := _FIRST_OF_SEVERAL.match(cells.get("ac", "")):
            cells["ac"] = first[0]
