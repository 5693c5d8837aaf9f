"""What happened and what came of it, in words."""

from typing import Any

from ledger.games import Seen
from ledger.games.fifth_edition.rules import DEFENCES, save_succeeds, save_total, shares
from ledger.games.wording import Values, bracketed, given, joins, thrown
from ledger.text import counted

LABELS = dict(zip(DEFENCES, ("resists", "vulnerable to", "immune to"), strict=True))
_MANNERS = {
    "half": "half",
    "critical": "critical",
    "magical": "magical",
    "ignore_resistance": "ignoring resistance",
    "knock_out": "to knock out",
}
_STEPS = {"half": "halved to", "resist": "resisted to", "vulnerable": "doubled to"}


def _sheet(f: Values, hp: str) -> list[str]:
    numbers = given(f, "ac", "AC {}"), given(f, "initiative_bonus", "initiative {:+}")
    lists = (f"{say} {'/'.join(f[key]) or 'nothing'}" for key, say in LABELS.items() if key in f)
    return [
        *filter(
            None,
            (given(f, "hp", hp), *numbers, *lists, given(f, "death_saves", "makes death saves")),
        )
    ]


def add(who: str, f: Values) -> str:
    # The line goes on to give the hit points.
    return joins(who, f, _sheet(f, ""))


def set_(who: str, f: Values) -> str:
    return f"{who}'s sheet changes{bracketed(_sheet(f, 'maximum HP {}'))}"


def level_up(who: str, f: Values) -> str:
    return f"{who} levels up{bracketed(_sheet(f, 'maximum HP {}'))}"


def hit(who: str, f: Values) -> str:
    taken = f"{f['damage']}{given(f, 'type', ' {}')}{thrown(f)}"
    taken += "".join(f" and {p['damage']} {p['type']}{thrown(p)}" for p in f.get("plus", ()))
    doubled = any("undoubled" in part.get("thrown", ()) for part in (f, *f.get("plus", ())))
    manners = _MANNERS | ({"critical": "critical, so its dice are doubled"} if doubled else {})
    how = bracketed([word for key, word in manners.items() if f.get(key)])
    return f"{who} takes {taken}{how}{given(f, 'by', ' from {}')}{given(f, 'weapon', ' with {}')}"


def roll(who: str, f: Values) -> str:
    total = given(f, "total", " {}") + thrown(f) + given(f, "natural", " (natural {})")
    aim = given(f, "against", " against {}") + given(f, "vs", " against DC {}")
    return f"{who} rolls{total}{aim}{given(f, 'purpose', ' for {}')}"


def drain(who: str, f: Values) -> str:
    return f"{who} is drained{given(f, 'points', ' of {}')}{given(f, 'by', ' by {}')}"


def save(who: str, f: Values) -> str:
    total = f" {save_total(f)}{thrown(f)} on" if "d20" in f else ""
    return f"{who} rolls{total} a death save"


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
        old.max_hp != new.max_hp and f"maximum {old.max_hp} → {new.max_hp}",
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
    every, sentences = [*shares(before, seen.fields)], []
    for share in (share for share in every if share.steps):
        steps = (f"{_STEPS[step]} {n}" if step in _STEPS else "immune" for step, n in share.steps)
        sentences.append((f"{share.type or 'the rest'} " if every[1:] else "") + ", ".join(steps))
    if every[1:]:
        sentences.append(f"{sum(share.net for share in every)} in all")
    return ", ".join([*sentences, changes(seen) or "no damage"])


def temp_in_full(seen: Seen, plain: str) -> str:
    return f"keeps {seen.moves[0][1].temp_hp}" if seen.effects and not plain else plain


def save_in_full(seen: Seen, plain: str) -> str:
    if not seen.effects:
        return plain
    return f"{'passed' if save_succeeds(seen.fields) else 'failed'}, {changes(seen)}"
