"""What happened and what came of it, in words."""

from ledger.games import Seen
from ledger.games.blacksad_bastards.events import SIX_SIDED
from ledger.games.blacksad_bastards.state import SEVERITIES, UNHARMED, Effect, Harm, Wound
from ledger.games.wording import Values, bracketed, given, joins, thrown
from ledger.text import capital, counted, listed, spoken

_SHEET = {
    "endurance": "Endurance",
    "max_resistance": "maximum Resistance",
    "protection": "Protection",
    "drive": "Drive",
    "combat_pool": "Combat Pool",
    "resistance": "Resistance",
    "blood_lost": "blood lost",
}


def _numbers(fields: Values) -> list[str]:
    return [f"{label} {fields[field]}" for field, label in _SHEET.items() if field in fields]


def add(who: str, f: Values) -> str:
    return joins(who, f, _numbers(f))


def set_(who: str, f: Values) -> str:
    return f"{who}'s sheet changes{bracketed(_numbers(f))}"


def fatigue(who: str, f: Values) -> str:
    return f"{who}'s fatigue {given(f, 'level', 'is set to {}') or 'changes'}"


def hit(who: str, f: Values) -> str:
    sort = given(f, "type", " {}")
    if "damage" in f:
        taken = f"{f['damage']}{sort}{given(f, 'level', ' (wound level {})')}"
    else:
        taken = f"a level {f['level']}{sort} wound" if f.get("level") else f"a{sort} hit"
    place = given(f, "location", " to the {}" if not _has_article(f) else " to {}")
    source = given(f, "by", " from {}") + given(f, "weapon", " with {}")
    return f"{who} takes {taken}{thrown(f)}{place}{source}"


def _has_article(f: Values) -> bool:
    return str(f.get("location")).lower().startswith(("the ", "his ", "her ", "their ", "a "))


def drive(who: str, f: Values) -> str:
    if "gain" in f:
        return f"{who} gains{given(f, 'gain', ' {}')} Drive"
    return f"{who} spends Drive{given(f, 'purpose', ' for {}')}"


def bandage(who: str, f: Values) -> str:
    details = bracketed(
        [*filter(None, (given(f, "wound", "wound #{}"), given(f, "amount", "by {}")))]
    )
    if f.get("failed"):
        return f"A bandage on {who}{given(f, 'by', ' by {}')} fails{details}"
    return f"{who} is bandaged{given(f, 'by', ' by {}')}{details}"


def heal(who: str, f: Values) -> str:
    if "resistance" in f:
        return f"{who} gets {f['resistance']} Resistance back{given(f, 'by', ' from {}')}"
    steps = f" {counted(f['steps'], 'step')}" if "steps" in f else ""
    how = given(f, "wound", " (wound #{})") + given(f, "by", ", tended by {}")
    return f"{who} heals{given(f, 'fully', ' fully') or steps}{how}"


def roll(who: str, f: Values) -> str:
    dice = " " + ", ".join(map(str, f["dice"])) if "dice" in f else ""
    dice += ";".join(f" {c} {', '.join(map(str, f[c]))}" for c in SIX_SIDED if c in f)
    dice += given(f, "extra", " with {} extra") + given(f, "bonus", ", {} of them extra")
    rolled = given(f, "rolled_by_ledger", " (the ledger's dice)")
    aim = given(f, "against", " against {}") + given(f, "purpose", " for {}")
    return f"{who} rolls{dice}{rolled}{aim}"


def overrule(who: str, f: Values) -> str:
    health = [spoken(f["health"])] if "health" in f else []
    ruled = bracketed([*(["alive"] if f.get("alive") else []), *health, *_numbers(f)])
    return f"The GM overrules {who}{ruled}{given(f, 'reason', ', “{}”')}"


def harm(effect: Effect) -> Harm:
    return effect.detail or UNHARMED


def blood_change(before: str, after: str) -> str:
    if "bled-out" not in (before, after):
        return ""
    return "bled out" if after == "bled-out" else "no longer bled out"


def wounds_change(before: tuple[Wound, ...], after: tuple[Wound, ...]) -> str:
    old, new = ({wound.id: wound for wound in side} for side in (before, after))
    moved = [
        _wound_change(id, old.get(id), new.get(id))
        for id in sorted(old.keys() | new.keys())
        if _shape(old.get(id)) != _shape(new.get(id))
    ]
    return listed(moved, 4)


def _shape(wound: Wound | None) -> object:
    return wound and (wound.level, wound.location, wound.type)


def _wound_change(id: int, old: Wound | None, new: Wound | None) -> str:
    if not new or not new.level:
        return f"wound #{id} gone"
    if old and old.level != new.level:
        return f"wound #{id} level {old.level} → {new.level}"
    return f"wound #{id} now level {new.level}" + (f", {new.location}" if new.location else "")


def healed(seen: Seen, plain: str) -> str:
    wounds = [_wound_change(w.id, None, w) for e in seen.effects for w in harm(e).wounds]
    return ", ".join(filter(None, (plain, listed(wounds, 4))))


def rested(seen: Seen, plain: str) -> str:
    bleeding = seen.effects and seen.moves[0][1].bleeding
    return ", ".join(filter(None, (plain, f"still bleeding {bleeding}" if bleeding else "")))


def hit_in_brief(seen: Seen) -> str:
    before, after = seen.moves[0]
    assert before
    parts = [
        after.resistance is not None and f"Resistance {before.resistance} → {after.resistance}",
        after.health != before.health and spoken(after.health or ""),
        (after.base_tn != before.base_tn or after.health is None) and f"TN {after.base_tn}",
        after.bleeding != before.bleeding and f"bleeding {after.bleeding}",
        after.conscious != before.conscious and "unconscious",
    ]
    return ", ".join(part for part in parts if part)


def hit_in_full(seen: Seen, plain: str) -> str:
    before, after = seen.moves[0]
    if not (seen.effects and before):
        return plain
    effect = harm(seen.effects[0])
    body: list[str] = []
    if "damage" in seen.fields:
        pierced = given(seen.fields, "pierce", " ({} pierced)")
        if effect.net != seen.fields["damage"]:
            whole = seen.effects[0].after.whole_protection
            body.append(f"{effect.net} after Protection {whole}{pierced}")
        elif before.protection and pierced:
            body.append("Protection pierced")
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
        body.append(f"now {spoken(after.health)}{limits}")
    wound = ""
    if effect.wounds:
        discard = f"discard {(after.impact or 0) - (before.impact or 0)} dice"
        discard += f" (Impact {after.impact} in all)" if before.impact else ""
        wound = f"{discard}, Base TN {after.base_tn}"
        wound += f", bleeding {after.bleeding}" if after.bleeding else ""
    out = "unconscious" if before.conscious and not after.conscious else ""
    first, *rest = [part for part in (", ".join(body), wound, out) if part] or ["no wound"]
    state = seen.effects[0].after
    if state.combat_pool is not None and state.fresh_impact:
        left = counted(max(0, state.combat_pool - state.fresh_impact), "die", "dice")
        rest.append(f"{left} left of {state.combat_pool} for the next tempo")
    return ". ".join([first, *map(capital, rest)])
