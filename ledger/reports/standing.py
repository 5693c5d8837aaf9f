"""A character's state in a few words, the same in the terminal, Markdown and HTML."""

from ledger.reports.phrases import health_word
from ledger.rules.character import Vitals


def condition(who: Vitals) -> str:
    if who.dead or who.retired:
        return "dead" if who.dead else "retired"
    if who.health == "dying":
        return "dying" if who.conscious else "out"
    return "up" if who.conscious else "out"


def standing(who: Vitals) -> list[str]:
    parts = [
        who.resistance is not None and f"Resistance {who.resistance}/{who.resistance_cap}",
        who.health and health_word(who.health),
        who.base_tn is not None and f"TN {who.base_tn}",
        who.bleeding and not who.dead and f"bleeding {who.bleeding}",
        who.blood_lost and f"blood lost {who.blood_lost}",
        "dead" if who.dead else not who.conscious and "unconscious",
    ]
    return [part for part in parts if isinstance(part, str)] or ["up"]
