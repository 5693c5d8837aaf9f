"""The arithmetic behind each number, with the mark of the rule that it follows.

It only describes: every result here is read from what the fold gave.
"""

from collections.abc import Iterator

from ledger.games import HOUSE, PUBLISHED, Rules, Seen, Sum
from ledger.games.blacksad_bastards import blacksad, rolls
from ledger.games.blacksad_bastards.book import mark, tn_mark
from ledger.games.blacksad_bastards.events import SIX_SIDED
from ledger.games.blacksad_bastards.phrases import harm
from ledger.games.blacksad_bastards.state import (
    BLACKSAD,
    DYING,
    HEALTH,
    INJURED,
    SEVERITIES,
    Effect,
    State,
)
from ledger.text import counted, spoken


def cap_sum(state: State, rules: Rules) -> tuple[str, str]:
    """Where the Resistance cap comes from, and its mark."""
    cap, word = blacksad.cap(state, state.health, rules), spoken(HEALTH[state.health])
    if cap == blacksad.maximum(state):
        source = f"3 × {state.endurance}" if state.given_maximum is None else "from the sheet"
        return f"{cap}, the maximum ({source})", mark("maximum")
    if state.health > INJURED and rules.badly_injured_cap == 2:
        return f"{cap} ({word}: 2 × {state.endurance})", HOUSE
    source = f"2 × {state.endurance}" if state.health == INJURED else "Endurance"
    return f"{cap} ({word}: {source})", mark(f"cap-{HEALTH[state.health]}")


def pool_sum(state: State) -> str:
    return (
        f"Combat Pool {state.combat_pool} less Impact {state.impact_due} leaves {state.pool_left}"
    )


def _health(state: State) -> str:
    return spoken(HEALTH[state.health])


def hit(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, new, done, damage = e.before or e.after, e.after, harm(e), seen.fields.get("damage")
    if damage is not None:
        for name, points in () if "ignore_protection" in seen.fields else old.lent("protection"):
            yield "resistance", f"{name or 'something'} adds {points} Protection", HOUSE
        whole = old.whole_protection
        if (left := max(0, whole - seen.fields.get("pierce", 0))) != whole:
            yield "resistance", f"piercing leaves {left} of {whole} Protection", HOUSE
        if done.net != damage:
            yield "resistance", f"{damage} − {left} Protection = {done.net}", mark("protection")
        result = f"= {old.resistance - done.net}" if done.net <= old.resistance else "stops at 0"
        yield "resistance", f"Resistance {old.resistance} − {done.net} {result}", mark("damage")
        if new.resistance < old.resistance - done.net:
            cap, cap_mark = cap_sum(new, rules)
            yield "resistance", f"held to the cap of {cap}", cap_mark
    if done.severity:
        injury = f"{done.net} ≥ {done.severity} × {old.endurance}: {SEVERITIES[done.severity]}"
        yield "health", f"{injury}, {_health(old)} → {_health(new)}", mark("severity")
        if old.health + done.severity > DYING:
            yield "health", "health stops at Dying", mark("last-step")
    for wound in done.wounds:
        if "level" not in seen.fields:
            yield "base_tn", f"leaves a level {wound.level} wound", mark("injury-wound")
        tn = f"level {wound.level} wound: TN {rules.wound_tn[wound.level - 1]}"
        yield "base_tn", tn, tn_mark(wound.level, rules)
        yield "impact", f"Impact 2 × {wound.level} = {new.impact - old.impact}", mark("impact")
        if new.combat_pool and new.impact_due == old.impact_due:
            later = f"Impact {new.impact - old.impact} comes off the next tempo's pool"
            yield "pool_left", later, mark("impact-due")
        if wound.bleed:
            sort = "" if wound.type == "generic" else f", {wound.type}"
            source = "as given" if "bleed" in seen.fields else f"level {wound.level}{sort}"
            yield "blood", f"bleeds {wound.bleed} ({source})", HOUSE
    if new.health == DYING != old.health:
        yield "blood", "the Dying bleed", mark("dying")


def drive(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    old, new, fields = e.before or e.after, e.after, seen.fields
    rule = "drive-gain" if "gain" in fields else "drive-other" if "purpose" in fields else "drive"
    if rule == "drive":
        lost, half = blacksad.recovery(old, rules)
        top = f"{rules.drive_lost_from} {lost + old.resistance}"
        yield "resistance", f"{top} − {old.resistance} = {lost} lost", HOUSE
        if lost % 2:
            yield "resistance", f"half rounds {rules.drive_rounding} to {half}", HOUSE
        result = "=" if old.resistance + half == new.resistance else "stops at the cap of"
        back = f"half back: Resistance {old.resistance} + {half} {result} {new.resistance}"
        yield "resistance", back, mark("drive")
    if old.drive != new.drive:
        yield "drive", f"Drive {old.drive} → {new.drive}", mark(rule)


def rest(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    if rules.game.plays(BLACKSAD):
        old, (cap, cap_mark) = e.before or e.after, cap_sum(e.after, rules)
        yield "resistance", f"Resistance {old.resistance} fills to the cap", mark("rest")
        yield "resistance", f"the cap is {cap}", cap_mark


def heal(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    for wound in harm(e).wounds[:8]:
        left = f"falls to level {wound.level}" if wound.level else "is gone"
        yield "base_tn", f"wound #{wound.id} {left}", mark("heal")


def roll(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    if (roll := seen.roll) and roll.dice:
        tn = f"the GM's TN {roll.tn}" if "tn" in seen.fields else f"Base TN {roll.tn}"
        yield "roll", f"{roll.successes} of {len(roll.dice)} dice reach {tn}", mark("roll")
    for colour in (colour for colour in SIX_SIDED if colour in seen.fields):
        won, lost = rolls.tally(colour, seen.fields[colour])
        failed = f", {counted(lost, 'failure')}" if lost else ""
        yield "roll", f"{colour}: {counted(won, 'success', 'successes')}{failed}", PUBLISHED
    if roll and (failures := blacksad.AUTO_FAILURES[e.after.health]):
        thrown = sum(rolls.tally(c, seen.fields.get(c, ()))[1] for c in SIX_SIDED)
        less = f" − {thrown}" if thrown else ""
        yield "roll", f"{roll.successes}{less} − {failures} automatic: {roll.net} net", mark("net")


def others(seen: Seen, effect: Effect, rules: Rules) -> Iterator[Sum]:
    """Whatever else moved. With no rule of its own named, a change is a house rule's."""
    old, new, was, now = effect.before or effect.after, effect.after, effect.was, effect.now
    if old.resistance != new.resistance:
        yield "resistance", f"Resistance {old.resistance} → {new.resistance}", HOUSE
    if old.health != new.health:
        yield "health", f"{_health(old)} → {_health(new)}", HOUSE
    if old.dead != new.dead and not seen.subject:
        yield "health", f"dead after {new.rounds_dying} rounds of Dying", HOUSE
    if old.drive != new.drive:
        yield "drive", f"Drive {old.drive} → {new.drive}", HOUSE
    if old.fatigue != new.fatigue:
        yield "base_tn", f"fatigue {old.fatigue} → {new.fatigue}", mark("fatigue")
    if was and was.base_tn != now.base_tn and seen.kind != "hit":
        yield "base_tn", f"Base TN {was.base_tn} → {now.base_tn}", HOUSE
    if old.impact > new.impact:
        ends = mark("impact-ends") if seen.kind == "round" else HOUSE
        yield "impact", f"Impact {old.impact} → {new.impact}", ends
    if old.pool_left != new.pool_left:
        yield "pool_left", pool_sum(new), PUBLISHED
    if was and was.cap != now.cap and seen.kind == "rule":
        yield "resistance", f"cap {was.cap} → {now.cap}", HOUSE
    if old.bleeding != new.bleeding:
        yield "blood", f"bleeding {old.bleeding} → {new.bleeding}", HOUSE
    if gained := new.blood_lost - old.blood_lost:
        lost = f"{old.blood_lost} {'+' if gained > 0 else '−'} {abs(gained)} = {new.blood_lost}"
        yield "blood", f"blood lost {lost}, of {rules.blood_pool}", HOUSE
    if was and was.blood != now.blood and seen.kind == "rule":
        yield "blood", f"blood {was.blood} → {now.blood}", HOUSE


def add(seen: Seen, e: Effect, rules: Rules) -> Iterator[Sum]:
    if rules.game.plays(BLACKSAD):
        cap, cap_mark = cap_sum(e.after, rules)
        yield "resistance", f"Resistance {cap}", cap_mark
