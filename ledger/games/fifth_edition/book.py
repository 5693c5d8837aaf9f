"""Every rule in words with its mark, the house rule, and the refusals."""

from ledger.games import HOUSE, INFERRED, PUBLISHED, Option, Rule

_PUBLISHED = {
    "Hit points": "from 0 to the maximum, and don't rise with it",
    "Bloodied": "at half the maximum or less",
    "Damage": "halved, resisted, then doubled; halves round down",
    "Immunity": "no damage",
    "Temporary hit points": "go first, don't add up, and wake nobody",
    "Reaching 0": "unconscious, or dead with the maximum left over",
    "Damage at 0": "a failure, two if critical; the maximum kills",
    "A death save": "10 with any bonus succeeds; a natural 1 fails twice; 20 wakes",
    "Three saves": "successes make stable, and failures kill",
    "Healing": "adds hit points, wakes, and clears the saves",
    "A bandage": "makes someone at 0 stable",
    "A long rest": "full hit points, no temporary ones; not at 0",
    "A short rest": "an hour, and a long one eight; not at 0",
    "A roll": "passes if it reaches the DC, or the target's AC",
    "An attack": "a natural 20 is a critical hit, and a 1 misses",
    "A critical hit": "its damage dice are rolled twice",
    "Initiative": "1d20 and the bonus; one roll for like extras",
    "A blow of several types": "one blow, for massive damage and saves",
    "Drain": "lowers the maximum until a long rest; 0 kills",
    "Knocking out": "1 hit point; a heal, a bandage, a rest or an hour wakes",
    "Concentration": "one thing at a time; ends on being incapacitated",
}
RULES = (
    *(Rule(None, rule, value, PUBLISHED) for rule, value in _PUBLISHED.items()),
    Rule(None, "Temporary hit points at 0", "only what gets past them counts", INFERRED),
    Rule(None, "Each type in a blow", "is halved and resisted on its own", INFERRED),
    Rule(None, "Being stable", "1 hit point after four hours, the most of 1d4", INFERRED),
    Rule(None, "Levelling up", "hit points rise by as much as the maximum", INFERRED),
    Rule(None, "Nonmagical", "bludgeoning, piercing and slashing, unless magical", HOUSE),
    Rule(None, "A death", "leaves 0 hit points, and ends concentration", INFERRED),
)
OPTIONS = {
    "npc-death-saves": Option.word(
        "Non-player characters make death saves", "no", "yes", mark=PUBLISHED
    )
}
REFUSALS = {
    "dead": ("{name} is dead", "`overrule NAME --alive --hp N --reason TEXT` lifts a death."),
    "not-down": (
        "{name} is not at 0 hit points",
        "Death saves and bandages are for the dying. `heal NAME N` gives hit points back.",
    ),
    "stable": ("{name} is already stable", "`heal NAME N` wakes them."),
    "down": ("{name} is at 0 hit points and can't rest", "Wake them first with `heal NAME 1`."),
}
