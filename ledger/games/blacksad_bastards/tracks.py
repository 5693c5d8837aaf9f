"""The keys of a character, and how `status` shows them."""

from collections.abc import Iterator
from typing import Any

from ledger.games import Track
from ledger.games.blacksad_bastards.phrases import blood_change, wounds_change
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD, HEALTH, Character
from ledger.text import counted


def _blood(who: Character, limits: Any) -> str:
    lost = f"{who.blood_lost}/{limits.blood_pool}" if who.blood_lost else ""
    flow = f"+{who.bleeding}" if who.bleeding else "bleeds" if who.blood == "bleeding" else ""
    return lost if who.dead else f"{lost} {flow}".strip()


def _levels(who: Character, limits: Any) -> str:
    """Only where there is no health to show instead."""
    levels = sorted((w.level for w in who.wounds or () if who.health is None), reverse=True)
    return ", ".join(map(str, levels[:6])) + ("…" if len(levels) > 6 else "")


_B, _S = BLACKSAD, BASTARDS
_BLOOD = ("none", "stanched", "bleeding", "bled-out")
RESISTANCE = Track(
    "resistance",
    "Resistance",
    main=True,
    column="Resistance",
    top="resistance_cap",
    scale="max_resistance",
    book=_B,
)
HEALTH_TRACK = Track(
    "health", "Health", main=True, column="Health", levels=HEALTH, public=True, book=_B
)
TRACKS = (
    Track("endurance", "Endurance", sheet=True, book=_B),
    RESISTANCE,
    Track("resistance_cap", "cap", book=_B),
    Track("max_resistance", "maximum Resistance", sheet=True, book=_B),
    Track("protection", "Protection", sheet=True, book=_B),
    HEALTH_TRACK,
    Track("auto_failures", "automatic failures", column="Fail", quiet=True, book=_B),
    Track("drive", "Drive", column="Drive", top="drive_pool", book=_B),
    Track("drive_pool", "Drive pool", sheet=True, book=_B),
    Track("base_tn", "Base TN", main=True, column="TN", short="TN", floor=6, book=_S),
    Track("wounds", "Wounds", column="Wounds", cell=_levels, change=wounds_change, book=_S),
    Track("impact", "Impact", column="Imp", quiet=True, passing=True, book=_S),
    Track("combat_pool", "Combat Pool", sheet=True, book=_S),
    Track("pool_left", "dice left", column="Pool", top="combat_pool", passing=True, book=_S),
    Track("dice_spent", "dice spent", column="Spent", quiet=True, passing=True, book=_S),
    Track("fatigue", "fatigue", column="Fat", quiet=True, book=_S),
    Track("bleeding", "bleeding", main=True, quiet=True, living=True, book=_S),
    Track("blood_lost", "blood lost", main=True, quiet=True, book=_S),
    Track("blood", "Blood", column="Blood", levels=_BLOOD, cell=_blood, change=blood_change),
)


def sheet(who: Any, limits: Any) -> Iterator[tuple[str, Track | None, str]]:
    pool = limits.blood_pool
    if who.resistance is not None:
        yield "Resistance", RESISTANCE, f" (maximum {who.max_resistance})"
    if who.health:
        failures = who.auto_failures and counted(who.auto_failures, "automatic failure")
        cannot = ", cannot act" if who.health == "dying" else ""
        yield "Health", HEALTH_TRACK, f": {failures}{cannot}" if failures else ""
    if who.endurance is not None:
        yield "Sheet", None, f"Endurance {who.endurance}, Protection {who.protection}"
        yield "Drive", None, "not counted" if who.drive is None else f"{who.drive}/{who.drive_pool}"
    if who.base_tn is not None:
        yield "Base TN", None, f"{who.base_tn} (fatigue {who.fatigue}, Impact {who.impact})"
    if who.combat_pool is not None:
        spent = f", less {who.dice_spent} rolled in this tempo" if who.dice_spent else ""
        yield "Combat Pool", None, f"{who.pool_left} of {who.combat_pool} dice left{spent}"
    if who.dead and who.blood_lost:
        yield "Blood", None, f"{who.blood_lost} of {pool} lost"
    elif who.blood and not who.dead:
        numbers = f": bleeding {who.bleeding}, {who.blood_lost} of {pool} lost" if pool else ""
        yield "Blood", None, who.blood.replace("-", " ") + (numbers if who.blood != "none" else "")
    for index, wound in enumerate(who.wounds or ()):
        parts = (f"level {wound.level}", wound.location, wound.type, f"Blood Loss {wound.bleed}")
        yield "" if index else "Wounds", None, f"#{wound.id} {', '.join(filter(None, parts))}"
