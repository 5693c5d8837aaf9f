"""What happened, in words: each kind of event as the start of a sentence."""

from collections.abc import Callable, Mapping
from typing import Any

from ledger.rules.games import GAMES
from ledger.text import counted

Fields = Mapping[str, Any]
SHEET = {
    "endurance": "Endurance",
    "max_resistance": "maximum Resistance",
    "protection": "Protection",
    "drive": "Drive",
    "resistance": "Resistance",
    "blood_lost": "blood lost",
}


def health_word(health: str) -> str:
    return health.replace("-", " ").capitalize()


def _if(fields: Fields, field: str, form: str) -> str:
    value = fields.get(field)
    return "" if value is None or value is False else form.format(value)


def _numbers(fields: Fields) -> list[str]:
    return [f"{label} {fields[field]}" for field, label in SHEET.items() if field in fields]


def _bracketed(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""


def _add(who: str, f: Fields) -> str:
    role = ["hidden"] if f.get("hidden") else ["non-player"] if f.get("npc") else []
    return f"{who} joins{_bracketed([*role, *_numbers(f)])}"


def _hit(who: str, f: Fields) -> str:
    sort = _if(f, "type", " {}")
    if "damage" in f:
        taken = f"{f['damage']}{sort}{_if(f, 'level', ' (wound level {})')}"
    else:
        taken = f"a level {f['level']}{sort} wound" if f.get("level") else f"a{sort} hit"
    place = _if(f, "location", " to the {}" if not _has_article(f) else " to {}")
    return f"{who} takes {taken}{place}{_if(f, 'by', ' from {}')}"


def _has_article(f: Fields) -> bool:
    return str(f.get("location")).lower().startswith(("the ", "his ", "her ", "their ", "a "))


def _drive(who: str, f: Fields) -> str:
    if "gain" in f:
        return f"{who} gains{_if(f, 'gain', ' {}')} Drive"
    return f"{who} spends Drive{_if(f, 'purpose', ' for {}')}"


def _bandage(who: str, f: Fields) -> str:
    details = _bracketed([*filter(None, (_if(f, "wound", "wound #{}"), _if(f, "amount", "by {}")))])
    if f.get("failed"):
        return f"A bandage on {who}{_if(f, 'by', ' by {}')} fails{details}"
    return f"{who} is bandaged{_if(f, 'by', ' by {}')}{details}"


def _heal(who: str, f: Fields) -> str:
    steps = f" {counted(f['steps'], 'step')}" if "steps" in f else ""
    return f"{who} heals{_if(f, 'fully', ' fully') or steps}{_if(f, 'wound', ' (wound #{})')}"


def _roll(who: str, f: Fields) -> str:
    dice = " " + ", ".join(map(str, f["dice"])) if "dice" in f else ""
    rolled = _if(f, "rolled_by_ledger", " (the ledger's dice)")
    return f"{who} rolls{dice}{rolled}{_if(f, 'purpose', ' for {}')}"


def _overrule(who: str, f: Fields) -> str:
    health = [health_word(f["health"])] if "health" in f else []
    ruled = _bracketed([*(["alive"] if f.get("alive") else []), *health, *_numbers(f)])
    return f"The GM overrules {who}{ruled}{_if(f, 'reason', ', “{}”')}"


def _note(who: str, f: Fields) -> str:
    sort = "Secret note" if f.get("secret") else "Note"
    return f"{sort}{_if(f, 'about', ' on #{}')}: {f['text']}"


def _period(sort: str, verb: str) -> Callable[[str, Fields], str]:
    return lambda _, f: f"{sort}{_if(f, 'count', ' {}')}{_if(f, 'name', ', {},')} {verb}"


_PHRASES: dict[str, Callable[[str, Fields], str]] = {
    "init": lambda _, f: f"{f['name']} begins, playing {GAMES[f['game']].title}",
    "add": _add,
    "hit": _hit,
    "rest": lambda who, _: f"{who} rests",
    "drive": _drive,
    "bandage": _bandage,
    "heal": _heal,
    "fatigue": lambda who, f: f"{who}'s fatigue {_if(f, 'level', 'is set to {}') or 'changes'}",
    "roll": _roll,
    "set": lambda who, f: f"{who}'s sheet changes{_bracketed(_numbers(f))}",
    "overrule": _overrule,
    "die": lambda who, _: f"{who} dies",
    "retire": lambda who, _: f"{who} leaves the table",
    "return": lambda who, _: f"{who} returns",
    "rename": lambda who, f: f"{who} is now called {f['name']}",
    "reveal": lambda who, _: f"{who} is revealed",
    "combat-start": _period("Combat", "starts"),
    "combat-end": _period("Combat", "ends"),
    "session-start": _period("Session", "starts"),
    "session-end": _period("Session", "ends"),
    "round": lambda _, f: _if(f, "count", "Round {}") or "A round passes",
    "bleed": lambda *_: "Time passes, and wounds bleed",
    "note": _note,
    "rule": lambda _, f: f"House rule {f['key']} is now {f['value']}",
}


def what(kind: str, who: str, fields: Fields) -> str:
    """In `fields`, `by` is a name, and `count` the number of a session, combat or round."""
    return _PHRASES[kind](who, fields)
