"""The arithmetic behind each number, with the mark of the rule that it follows.

It only describes: every result here is read from what the rules gave.
"""

from collections.abc import Iterator

from ledger.games import HOUSE, INFERRED, PUBLISHED, Rules, Seen, Sum
from ledger.games.fifth_edition.phrases import saves
from ledger.games.fifth_edition.rules import (
    SUCCESS,
    Share,
    covers,
    dies_at_zero,
    save_succeeds,
    save_total,
    shares,
)
from ledger.games.fifth_edition.state import Effect, State
from ledger.games.wording import Values, bracketed

_STEPS = {
    "half": "half: {} ÷ 2 = {}",
    "resist": "resistance: {} ÷ 2 = {}",
    "vulnerable": "vulnerability: {} × 2 = {}",
    "immune": "immunity: {} becomes {}",
}


def _tally(state: State) -> str:
    if state.stable:
        return "stable"
    return f"now {saves(state)}" + (", dead" if state.dead else "")


def add(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    yield "hp", f"HP {e.after.hp}, the maximum", PUBLISHED
    yield from sheet(seen, e, rules)


def sheet(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    if "ac" in seen.fields:
        yield "ac", f"AC {e.after.ac}", PUBLISHED


def level_up(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, new = e.before or e.after, e.after
    if (rise := new.max_hp - old.max_hp) > 0:
        text = f"the maximum rises by {rise} to {new.max_hp}: HP {old.hp} + {rise} = {new.hp}"
        yield "hp", text, INFERRED
    yield from sheet(seen, e, rules)


def ac_bonuses(state: State) -> list[str]:
    """Such as "Shield +5". A secret condition has no name."""
    return [f"{name} {bonus:+}" for name, bonus in state.lent("ac") if name]


def roll(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    if (made := seen.roll) and made.total is not None and made.passed is not None:
        if made.critical:
            yield "roll", "a natural 20 is a critical hit", PUBLISHED
        elif made.tn is not None and made.passed == (made.total >= made.tn):
            goal = f"{'AC' if 'against' in seen.fields else 'DC'} {made.tn}"
            goal += bracketed(ac_bonuses(e.after)) if "against" in seen.fields else ""
            yield "roll", f"{made.total} {'≥' if made.passed else '<'} {goal}", PUBLISHED
        else:
            yield "roll", "a natural 1 misses", PUBLISHED


def _adjusted(old: State, hit: Values, share: Share, named: bool) -> Iterator[Sum]:
    damage, sort = share.damage, f"{share.type}, " if named and share.type else ""
    for step, left in share.steps:
        rounded = ", rounded down" if step in ("half", "resist") and damage % 2 else ""
        lent = (n for n, types in old.lent(step) if n and covers(types, share.type, hit))
        text = sort + _STEPS[step].format(damage, left) + rounded + bracketed([*lent])
        yield "hp", text, PUBLISHED
        damage = left


def hit(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, new, f = e.before or e.after, e.after, seen.fields
    every = [*shares(old, f)]
    damage = sum(share.net for share in every)
    for share in every:
        yield from _adjusted(old, f, share, named=bool(every[1:]))
    if every[1:]:
        parts = " + ".join(str(share.net) for share in every)
        yield "hp", f"each type on its own: {parts} = {damage}", INFERRED
    if soaked := old.temp_hp - new.temp_hp:
        yield "temp_hp", f"temporary HP {old.temp_hp} − {soaked} = {new.temp_hp}", PUBLISHED
        past = f"{damage} − {soaked} temporary = {damage - soaked}"
        yield "hp", past, PUBLISHED if old.hp else INFERRED
        damage -= soaked
    if not damage:
        return
    over = damage - old.hp
    if over >= 0 and new.knocked_out:
        yield "hp", f"HP {old.hp} − {damage} stops at 1: knocked out", PUBLISHED
        return
    if old.hp:
        result = f"stops at 0, with {over} left over" if over > 0 else f"= {new.hp}"
        yield "hp", f"HP {old.hp} − {damage} {result}", PUBLISHED
    if over >= old.max_hp:
        for topic in ("hp", "saves"):
            yield topic, f"{over} ≥ the maximum of {old.max_hp}: dead", PUBLISHED
    elif not old.hp:
        cost = "a critical hit at 0 fails twice" if "critical" in f else "damage at 0 is a failure"
        yield "saves", f"{cost}: {_tally(new)}", PUBLISHED
    elif not new.hp and dies_at_zero(old, rules):
        yield "hp", "a non-player character dies at 0", PUBLISHED
    elif not new.hp:
        yield "saves", "at 0, the death saves begin", HOUSE if old.npc else PUBLISHED


def save(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    d20, bonus = seen.fields["d20"], seen.fields.get("bonus")
    total = f"{d20} {'+' if bonus > 0 else '−'} {abs(bonus)} = " if bonus else ""
    total += str(save_total(seen.fields))
    if d20 == 20:
        yield "hp", "a 20 gives 1 hit point", PUBLISHED
    elif save_succeeds(seen.fields):
        third = " for the third time" if e.after.stable else ""
        yield "saves", f"{total} ≥ {SUCCESS} succeeds{third}: {_tally(e.after)}", PUBLISHED
    else:
        fails = "a 1 fails twice" if d20 == 1 else f"{total} < {SUCCESS} fails"
        yield "saves", f"{fails}: {_tally(e.after)}", PUBLISHED


def heal(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, points = e.before or e.after, seen.fields["points"]
    result = "=" if old.hp + points == e.after.hp else "stops at the maximum of"
    yield "hp", f"HP {old.hp} + {points} {result} {e.after.hp}", PUBLISHED


def temp(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, points = (e.before or e.after).temp_hp, seen.fields["points"]
    if old and "replace" not in seen.fields:
        yield "temp_hp", f"the higher of {old} and {points} is {e.after.temp_hp}", PUBLISHED


def time_passes(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, new = e.before or e.after, e.after
    if old.stable and new.hp and "heal" not in seen.fields:
        yield "hp", "stable for four hours: 1 hit point", INFERRED
        if new.hp > 1:
            yield "hp", f"a long rest: HP 1 → {new.hp}", PUBLISHED


def others(seen: Seen, effect: Effect, rules: Rules) -> Iterator[Sum]:
    """Whatever else moved."""
    old, new = effect.before or effect.after, effect.after
    mark = HOUSE if seen.kind in ("overrule", "die") else PUBLISHED
    if old.max_hp != new.max_hp:
        yield "hp", f"maximum {old.max_hp} → {new.max_hp}", mark
    if old.knocked_out and not new.knocked_out and new.hp:
        yield "hp", "no longer knocked out", mark
    if old.max_hp and not new.max_hp:
        yield "hp", "a maximum of 0 kills", PUBLISHED
    if old.hp != new.hp:
        yield "hp", f"HP {old.hp} → {new.hp}", mark
    if old.temp_hp != new.temp_hp:
        yield "temp_hp", f"temporary HP {old.temp_hp} → {new.temp_hp}", mark
    if new.hp and not old.hp:
        yield "saves", "a hit point ends the death saves", mark
    elif not new.hp and (old.hp or _tally(old) != _tally(new)) and seen.kind != "hit":
        yield "saves", _tally(new), mark
