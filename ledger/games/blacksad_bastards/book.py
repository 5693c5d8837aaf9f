"""Every rule in words with its mark, the house rules, and the refusals."""

from collections.abc import Callable

from ledger.games import HOUSE, INFERRED, PUBLISHED, Option, Rule, Rules
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD

_B, _S = BLACKSAD, BASTARDS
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
    "impact-due": Rule(_S, "Impact comes off", "the next tempo's pool alone", PUBLISHED),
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
    if str(rules.wound_tn[level - 1]) != OPTIONS["wound-tn"].default.split(",")[level - 1]:
        return HOUSE
    return PUBLISHED if level == 3 else INFERRED


def in_play(rules: Rules) -> list[Rule]:
    """The rules of this game that no `rules set` key names."""
    game = rules.game
    listed = [
        rule
        for key, rule in FIXED.items()
        if (len(game.books) > 1 if rule.book == "both" else game.plays(rule.book))
        and (rules.badly_injured_cap == 1 or key not in ("cap-badly-injured", "cap-dying"))
        and (rules.stabilise == "bandage" or key != "stabilise")
    ]
    if game.plays(BASTARDS):
        listed += [
            Rule(_S, f"Base TN, level {level} wound", str(tn), tn_mark(level, rules))
            for level, tn in enumerate(rules.wound_tn, 1)
        ]
    return listed


def _by_level(low: int, high: int, *, rising: bool) -> Callable[[str], tuple[int, ...]]:
    number = Option.number("", low, low, high).parse

    def parse(text: str) -> tuple[int, ...]:
        values = [int(str(number(part))) for part in text.replace(",", " ").split()]
        if len(values) != 5 or (rising and values != sorted(values)):
            raise ValueError(text)
        return tuple(values)

    return parse


OPTIONS = {
    "drive-rounding": Option.word("How a Drive spend rounds its half", "up", "down", book=_B),
    "drive-lost-from": Option.word(
        "What lost Resistance is counted from", "cap", "maximum", book=_B
    ),
    "dying-rounds": Option.number("Rounds of Dying that kill (0: the GM says)", 0, 0, 99, book=_B),
    "badly-injured-cap": Option.number(
        "The cap when Badly injured or Dying, times Endurance", 1, 1, 2, book=_B, mark=INFERRED
    ),
    "stabilise": Option.word("What lifts the Dying to Badly injured", "bandage", "heal", book=_B),
    "wound-tn": Option(
        "Base TN by worst wound",
        "6,7,8,9,10",
        "five TNs from 6 to 10, never falling",
        _by_level(6, 10, rising=True),
        _S,
        INFERRED,
    ),
    "wound-bleed": Option(
        "Blood Loss by wound level (blunt: one less)",
        "0,1,2,3,4",
        "five ratings from 0 to 99",
        _by_level(0, 99, rising=False),
        _S,
    ),
    "fatigue-stacks": Option.word("Fatigue adds to the wound's TN", "no", "yes", book=_S),
    "severe-level": Option.number("Least wound level that bleeds each round", 4, 1, 6, book=_S),
    "blood-pool": Option.number("Blood lost at which one passes out", 8, 1, 99, book=_S),
    "rest-blood": Option.number("Blood back from a rest", 2, 0, 99, book=_S),
}

REFUSALS = {
    "dead": ("{name} is dead", "`overrule NAME --alive --reason TEXT` lifts a death."),
    "no-drive": ("{name} has no Drive left", "`drive NAME --gain 1` gives a point back."),
    "at-cap": (
        "{name}'s Resistance is already at its cap",
        "To spend the point on something else, use `drive NAME --for TEXT`.",
    ),
    "drive-not-counted": (
        "{name}'s Drive is not counted",
        "Give them a pool with `set NAME --drive N`.",
    ),
    "dying": ("{name} is Dying and can't rest", "Stabilise them first with `bandage` or `heal`."),
    "needs-healing": ("A bandage can't stabilise {name}", "By the house rule, `heal NAME` does."),
    "nothing-to-give-back": ("{name}'s Resistance is already at its cap", "`heal NAME` raises it."),
    "not-bleeding": ("{name} is not bleeding", "For an injury or a wound, use `heal NAME`."),
    "no-bleeding-wound": (
        "{name} has no bleeding wound with that id",
        "`status NAME` lists their wounds.",
    ),
    "no-wound": ("{name} has no wound with that id", "`status NAME` lists their wounds."),
    "unhurt": ("{name} has nothing to heal", "Resistance and blood come back with `rest NAME`."),
}
