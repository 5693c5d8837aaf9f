"""What `why` says: each number, and the events that still matter to it."""

from collections.abc import Callable, Iterator
from functools import partial

from ledger.games import HOUSE, PUBLISHED, Forbidden, Past, Rules, Seen, Topic
from ledger.games.blacksad_bastards import bastards, blacksad
from ledger.games.blacksad_bastards.book import mark, tn_mark
from ledger.games.blacksad_bastards.character import reading
from ledger.games.blacksad_bastards.phrases import harm
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD, DYING, HEALTH, State
from ledger.games.blacksad_bastards.working import cap_sum, pool_sum
from ledger.text import counted, spoken

# A state from which nothing earlier matters to that field.
_FRESH: dict[str, Callable[[State], bool]] = {
    "resistance": lambda s: s.resistance == blacksad.maximum(s),
    "health": lambda s: not s.health,
    "blood": lambda s: not (s.bleeding or s.blood_lost or s.health == DYING),
    "drive": lambda s: s.drive == (s.drive_pool or 0),
    "impact": lambda s: not s.impact,
    "pool_left": lambda s: not s.impact,
}


def _causes(field: str, past: Past, state: State) -> Iterator[Seen]:
    if field != "resistance" and _FRESH[field](state):
        return
    for seen in past.backward():
        yield seen
        before = seen.effects[0].before
        ruled = seen.kind == "overrule" and field in seen.fields
        refilled = seen.kind == "rest" and field in ("resistance", "impact")
        if ruled or refilled or not before or (_FRESH[field](before) and past.explains(seen)):
            return


def _behind_base_tn(past: Past, state: State) -> list[Seen]:
    """The worst wound with its healing, and the fatigue."""
    events = [next(past.backward(["fatigue"]))] if state.fatigue else []
    if state.wounds:
        worst = max(state.wounds, key=lambda wound: wound.level)
        events.append(hit := past.event(worst.id))
        if harm(hit.effects[0]).wounds[0].level != worst.level:
            healing = past.backward(["heal"], hit.position)
            events += (s for s in healing if worst.id in [w.id for w in harm(s.effects[0]).wounds])
    return sorted(events, key=lambda seen: seen.position, reverse=True)


def _summary(field: str, s: State, rules: Rules) -> tuple[str, list[tuple[str, str]]]:
    read = reading(s, rules)
    if field == "resistance":
        cap, cap_mark = cap_sum(s, rules)
        out = [] if s.resistance else [("unconscious at 0", mark("unconscious"))]
        return str(s.resistance), [(f"cap {cap}", cap_mark), *out]
    if field == "health":
        failures = counted(blacksad.AUTO_FAILURES[s.health], "automatic failure")
        rule = mark("failures-dying" if s.health == DYING else "failures")
        return spoken(HEALTH[s.health]) + (", dead" if s.dead else ""), [(failures, rule)]
    if field == "base_tn":
        worst = f"worst wound level {s.worst_wound}" if s.worst_wound else "no wound"
        sums = [(f"{worst}: {bastards.wound_tn(s, rules)}", tn_mark(s.worst_wound, rules))]
        if s.fatigue:
            stacks = rules.fatigue_stacks == "yes"
            tired = "adds" if stacks else f"gives {bastards.UNHURT_TN} +"
            sums.append((f"fatigue {tired} {s.fatigue}", mark("fatigue")))
        return str(read.base_tn), sums
    if field == "blood":
        if not rules.game.plays(BASTARDS):
            return read.blood, [("only the Dying bleed", mark("dying"))]
        lost = f"bleeding {s.bleeding}, {s.blood_lost} of {rules.blood_pool} lost"
        return read.blood.replace("-", " "), [(lost, HOUSE)]
    if field == "drive":
        if s.drive_pool is None:
            raise Forbidden("drive-not-counted")
        return f"{s.drive} of {s.drive_pool}", []
    if field == "pool_left":
        return (
            ("none", []) if s.pool_left is None else (str(s.pool_left), [(pool_sum(s), PUBLISHED)])
        )
    return str(s.impact), [("gone at the second round after the hit", mark("impact-ends"))]


def _topic(field: str, title: str, book: str | None, *aliases: str, main: bool = True) -> Topic:
    causes = _behind_base_tn if field == "base_tn" else partial(_causes, field)
    return Topic(title, partial(_summary, field), causes, main, aliases, book)


TOPICS = {
    "resistance": _topic(
        "resistance", "Resistance", BLACKSAD, "resistance_cap", "cap", "conscious"
    ),
    "health": _topic("health", "Health", BLACKSAD, "auto_failures"),
    "base_tn": _topic("base_tn", "Base TN", BASTARDS, "tn", "fatigue", "wounds"),
    "blood": _topic("blood", "Blood", None, "blood_lost", "bleeding"),
    "drive": _topic("drive", "Drive", BLACKSAD, main=False),
    "impact": _topic("impact", "Impact", BASTARDS, main=False),
    "pool_left": _topic("pool_left", "Dice left", BASTARDS, "pool", "combat_pool", main=False),
}
