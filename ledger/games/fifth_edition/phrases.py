"""What happened and what came of it, in words."""

from typing import Any

from ledger.games import Seen
from ledger.games.fifth_edition.rules import DEFENCES, SUCCESS, adjustments
from ledger.games.wording import Values, bracketed, given, joins
from ledger.text import counted

LABELS = dict(zip(DEFENCES, ("resists", "vulnerable to", "immune to"), strict=True))
_STEPS = {"half": "halved to", "resist": "resisted to", "vulnerable": "doubled to"}


def _sheet(f: Values, hp: str) -> list[str]:
    lists = (f"{say} {'/'.join(f[key]) or 'nothing'}" for key, say in LABELS.items() if key in f)
    return [*filter(None, (given(f, "hp", hp), *lists))]


def add(who: str, f: Values) -> str:
    # The line goes on to give the hit points.
    return joins(who, f, _sheet(f, ""))


def set_(who: str, f: Values) -> str:
    return f"{who}'s sheet changes{bracketed(_sheet(f, 'maximum HP {}'))}"


def hit(who: str, f: Values) -> str:
    how = bracketed([word for word in ("half", "critical") if f.get(word)])
    return f"{who} takes {f['damage']}{given(f, 'type', ' {}')}{how}{given(f, 'by', ' from {}')}"


def save(who: str, f: Values) -> str:
    return f"{who} rolls{given(f, 'd20', ' {} on')} a death save"


def heal(who: str, f: Values) -> str:
    return f"{who} is healed{given(f, 'points', ' for {}')}{given(f, 'by', ' by {}')}"


def temp(who: str, f: Values) -> str:
    instead = given(f, "replace", " in place of the old")
    return f"{who} gets{given(f, 'points', ' {}')} temporary HP{instead}"


def bandage(who: str, f: Values) -> str:
    return f"{who} is bandaged{given(f, 'by', ' by {}')}"


def rest(who: str, f: Values) -> str:
    return f"{who} takes a {'short' if f.get('short') else 'long'} rest"


def overrule(who: str, f: Values) -> str:
    ruled = bracketed([*filter(None, (given(f, "alive", "alive"), given(f, "hp", "HP {}")))])
    return f"The GM overrules {who}{ruled}{given(f, 'reason', ', “{}”')}"


def saves(who: Any) -> str:
    successes = counted(who.death_successes, "success", "successes")
    return f"{successes}, {counted(who.death_failures, 'failure')}"


def changes(seen: Seen, plain: str = "") -> str:
    """Unlike the plain list, it leaves out what goes without saying, as saves that clear."""
    if not seen.effects:
        return plain
    old, new = seen.moves[0]
    assert old
    counts = new.death_successes, new.death_failures
    parts = (
        old.temp_hp != new.temp_hp and f"temporary HP {old.temp_hp} → {new.temp_hp}",
        old.hp != new.hp and f"HP {old.hp} → {new.hp}",
        new.conscious and new.bloodied and not old.bloodied and "bloodied",
        old.stable != new.stable and not new.hp and f"{'' if new.stable else 'no longer '}stable",
        any(counts) and counts != (old.death_successes, old.death_failures) and f"now {saves(new)}",
        old.dead != new.dead and ("dead" if new.dead else "alive"),
        old.conscious != new.conscious
        and not new.dead
        and ("awake" if new.conscious else "unconscious"),
    )
    return ", ".join(part for part in parts if part)


def hit_in_full(seen: Seen, plain: str) -> str:
    if not (seen.effects and (before := seen.effects[0].before)):
        return plain
    f = seen.fields
    steps = adjustments(before, f["damage"], f.get("type"), "half" in f)
    said = [f"{_STEPS[step]} {left}" if step in _STEPS else "immune" for step, left in steps]
    return ", ".join([*said, changes(seen) or "no damage"])


def temp_in_full(seen: Seen, plain: str) -> str:
    return f"keeps {seen.moves[0][1].temp_hp}" if seen.effects and not plain else plain


def save_in_full(seen: Seen, plain: str) -> str:
    if not seen.effects:
        return plain
    return f"{'passed' if seen.fields['d20'] >= SUCCESS else 'failed'}, {changes(seen)}"
