"""What came of an event, in words."""

from collections.abc import Iterable, Iterator

from ledger.history.steps import Effect
from ledger.reports.phrases import SHEET, health_word
from ledger.reports.screen import Seen
from ledger.rules.character import Change, Vitals, changes
from ledger.rules.rolls import RollResult
from ledger.rules.state import HEALTH, SEVERITIES, Wound
from ledger.text import capital, counted, listed

_LABELS = {
    **SHEET,
    "resistance_cap": "cap",
    "auto_failures": "automatic failures",
    "drive_pool": "Drive pool",
    "base_tn": "Base TN",
    "impact": "Impact",
    "fatigue": "fatigue",
    "bleeding": "bleeding",
    "name": "name",
}
_SWITCHES = {
    "conscious": ("unconscious", "awake"),
    "dead": ("alive", "dead"),
    "retired": ("on the table", "retired"),
    "npc": ("a player character", "a non-player character"),
    "hidden": ("no longer hidden", "hidden"),
}
# An event's own phrase has said these already.
_SAID = {"name", "retired", "hidden", "endurance", "max_resistance", "protection", "drive_pool"}
BECAME = (*HEALTH, "unconscious", "awake", "dead", "alive", "bleeding", "stanched", "bled-out")


def became(before: Vitals | None, after: Vitals) -> list[str]:
    if before is None:
        return []
    news = [after.health if after.health != before.health else None]
    news.append(after.blood if after.blood != before.blood else None)
    if after.dead != before.dead:
        news.append(_SWITCHES["dead"][after.dead])
    elif after.conscious != before.conscious:
        news.append(_SWITCHES["conscious"][after.conscious])
    return [word for word in news if word in BECAME]


def in_words(changed: Iterable[Change]) -> str:
    """One character's changes, as "Resistance 3 → 9, Injured → Healthy"."""
    by_field = {change.field: change for change in changed}
    if (name := by_field.get("name")) and None in (name.before, name.after):
        return "now in the story" if name.after else "no longer in the story"
    if "dead" in by_field and by_field["dead"].after:
        by_field.pop("conscious", None)
    return ", ".join(part for change in by_field.values() for part in _parts(change))


def _parts(change: Change) -> Iterator[str]:
    field, before, after = change.field, change.before, change.after
    if field in _LABELS:
        sides = ("none" if side is None else side for side in (before, after))
        yield "{} {} → {}".format(_LABELS[field], *sides)
    elif field == "health":
        yield f"{health_word(before)} → {health_word(after)}"
    elif field == "blood" and "bled-out" in (before, after):
        yield "bled out" if after == "bled-out" else "no longer bled out"
    elif field in _SWITCHES:
        yield _SWITCHES[field][after]
    elif field == "wounds":
        old, new = ({wound.id: wound for wound in side} for side in (before, after))
        moved = [
            _wound_change(id, old.get(id), new.get(id))
            for id in sorted(old.keys() | new.keys())
            if _shape(old.get(id)) != _shape(new.get(id))
        ]
        yield from [listed(moved, 4)] if moved else ()


def _shape(wound: Wound | None) -> object:
    return wound and (wound.level, wound.location, wound.type)


def _wound_change(id: int, old: Wound | None, new: Wound | None) -> str:
    if not new or not new.level:
        return f"wound #{id} gone"
    if old and old.level != new.level:
        return f"wound #{id} level {old.level} → {new.level}"
    return f"wound #{id} now level {new.level}" + (f", {new.location}" if new.location else "")


def roll_in_words(roll: RollResult) -> str:
    said = counted(roll.successes, "success", "successes")
    said += f" at TN {roll.tn}" if roll.tn else ""
    return said if roll.net == roll.successes else f"{said}, {roll.net} net"


def effect(seen: Seen) -> str:
    """What follows the colon in an event's line."""
    if seen.roll:
        return roll_in_words(seen.roll)
    if not seen.subject:
        each = [
            (after.name, in_words(c for c in changes(before, after) if c.field != "impact"))
            for before, after in seen.moves
        ]
        said = [f"{name} {words}" for name, words in each if words]
        return "; ".join([*said[:6], f"and {len(said) - 6:,} more"] if len(said) > 7 else said)
    if not seen.moves:
        return ""
    before, after = seen.moves[0]
    if before is None:
        return "" if after.resistance is None else f"Resistance {after.resistance}"
    if seen.kind == "hit" and seen.effects:
        return _hit(seen, seen.effects[0], before, after)
    known = {*_SAID, "dead", "conscious"} if seen.kind == "die" else _SAID
    parts = [in_words(change for change in changes(before, after) if change.field not in known)]
    if seen.kind == "heal" and seen.effects:
        parts.append(listed([_wound_change(w.id, None, w) for w in seen.effects[0].wounds], 4))
    if seen.kind == "rest" and seen.effects and after.bleeding:
        parts.append(f"still bleeding {after.bleeding}")
    return ", ".join(filter(None, parts))


def in_brief(before: Vitals | None, after: Vitals) -> str:
    assert before
    parts = [
        after.resistance is not None and f"Resistance {before.resistance} → {after.resistance}",
        after.health != before.health and health_word(after.health or ""),
        (after.base_tn != before.base_tn or after.health is None) and f"TN {after.base_tn}",
        after.bleeding != before.bleeding and f"bleeding {after.bleeding}",
        after.conscious != before.conscious and "unconscious",
    ]
    return ", ".join(part for part in parts if part)


def _hit(seen: Seen, effect: Effect, before: Vitals, after: Vitals) -> str:
    body: list[str] = []
    if "damage" in seen.fields:
        if effect.net != seen.fields["damage"]:
            body.append(f"{effect.net} after Protection {before.protection}")
        elif before.protection and seen.fields.get("ignore_protection"):
            body.append("Protection ignored")
        was = "stays" if after.resistance == before.resistance else f"{before.resistance} →"
        body.append(f"Resistance {was} {after.resistance}")
        if effect.severity:
            injury = f"{effect.net} ≥ {effect.severity} × {before.endurance}"
            body.append(f"{SEVERITIES[effect.severity]} injury ({injury})")
        elif effect.net:
            body.append(f"no injury ({effect.net} < {before.endurance})")
    if after.health and after.health != before.health:
        penalty = counted(after.auto_failures or 0, "automatic failure")
        limits = f": {penalty}, cap {after.resistance_cap}" if after.auto_failures else ""
        body.append(f"now {health_word(after.health)}{limits}")
    wound = ""
    if effect.wounds:
        discard = f"discard {(after.impact or 0) - (before.impact or 0)} dice"
        discard += f" (Impact {after.impact} in all)" if before.impact else ""
        wound = f"{discard}, Base TN {after.base_tn}"
        wound += f", bleeding {after.bleeding}" if after.bleeding else ""
    out = "unconscious" if before.conscious and not after.conscious else ""
    first, *rest = [part for part in (", ".join(body), wound, out) if part] or ["no wound"]
    return ". ".join([first, *map(capital, rest)])
