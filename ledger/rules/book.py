"""Every rule in words, with its mark: published, inferred from what is, or a house rule of ours."""

from typing import NamedTuple

from ledger.rules import house
from ledger.rules.house import Rules

PUBLISHED, INFERRED, HOUSE = "published", "inferred", "house"


class Rule(NamedTuple):
    book: str | None
    rule: str
    value: str
    mark: str


_B, _S = "blacksad", "bastards"
FIXED = {
    "maximum": Rule(_B, "Maximum Resistance", "3 × Endurance, or the sheet's", PUBLISHED),
    "protection": Rule(_B, "Net damage", "damage less Protection", INFERRED),
    "damage": Rule(_B, "A hit", "Resistance falls by the net damage", PUBLISHED),
    "severity": Rule(_B, "Injury", "a health step per Endurance of damage, to 4", PUBLISHED),
    "last-step": Rule(_B, "Health", "stops at Dying", HOUSE),
    "cap-healthy": Rule(_B, "Cap, Healthy or Bruised", "the maximum", PUBLISHED),
    "cap-injured": Rule(_B, "Cap, Injured", "2 × Endurance", PUBLISHED),
    "cap-badly-injured": Rule(_B, "Cap, Badly injured", "Endurance", INFERRED),
    "cap-dying": Rule(_B, "Cap, Dying", "Endurance", HOUSE),
    "failures": Rule(_B, "Automatic failures", "Injured 1, Badly injured 2", PUBLISHED),
    "failures-dying": Rule(_B, "Automatic failures, Dying", "2, and cannot act", INFERRED),
    "unconscious": Rule(_B, "At Resistance 0", "unconscious", PUBLISHED),
    "awake": Rule(_B, "Above Resistance 0", "awake", INFERRED),
    "drive": Rule(_B, "A Drive point", "half of the lost Resistance back", PUBLISHED),
    "drive-other": Rule(_B, "Drive spent otherwise", "gives nothing back", PUBLISHED),
    "drive-gain": Rule(_B, "Drive gained", "up to the pool", HOUSE),
    "dying": Rule(_B, "Dying", "bleeds, and dies unless helped at once", PUBLISHED),
    "rest": Rule(_B, "A rest", "fills Resistance to the cap", PUBLISHED),
    "stabilise": Rule(_B, "A bandage on the Dying", "Badly injured, once nothing bleeds", HOUSE),
    "wound": Rule(_S, "Wound levels", "1 to 5", INFERRED),
    "worst-wound": Rule(_S, "Base TN", "6 unhurt; the worst wound alone sets it", PUBLISHED),
    "fatigue": Rule(_S, "Fatigue", "Base TN is at least 6 + fatigue, to 10", HOUSE),
    "impact": Rule(_S, "Impact", "discard 2 dice per wound level, once", PUBLISHED),
    "impact-ends": Rule(_S, "Impact ends", "at the second round after the hit", INFERRED),
    "roll": Rule(_S, "A roll", "each d10 at or above the TN succeeds", PUBLISHED),
    "bandage": Rule(_S, "A bandage", "sets Blood Loss to 0", HOUSE),
    "net": Rule(_B, "Net successes", "successes less automatic failures", INFERRED),
    "injury-wound": Rule("both", "An injury", "also leaves a wound of its severity", HOUSE),
    "heal": Rule(None, "Healing", "a health step and a wound level at a time", HOUSE),
}


def mark(key: str) -> str:
    return FIXED[key].mark


def tn_mark(level: int, rules: Rules) -> str:
    """Only TN 8 for a level 3 wound is in print; the rest of the default table follows from it."""
    if not level:
        return mark("worst-wound")
    if str(rules.wound_tn[level - 1]) != house.DEFAULTS["wound-tn"].split(",")[level - 1]:
        return HOUSE
    return PUBLISHED if level == 3 else INFERRED


def in_play(rules: Rules) -> list[Rule]:
    """The rules of this game that no `rules set` key names."""
    game = rules.game
    listed = [
        rule
        for rule in FIXED.values()
        if (game.blacksad and game.bastards if rule.book == "both" else game.plays(rule.book))
    ]
    if game.bastards:
        listed += [
            Rule(_S, f"Base TN, level {level} wound", str(tn), tn_mark(level, rules))
            for level, tn in enumerate(rules.wound_tn, 1)
        ]
    return listed


def option_mark(key: str, value: str) -> str:
    return INFERRED if key == "wound-tn" and value == house.DEFAULTS[key] else HOUSE
