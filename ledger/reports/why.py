"""The events that make up a character's present numbers, and no others."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from ledger.campaign.reading import state_of
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.history.positions import START
from ledger.history.steps import Step
from ledger.reports.lens import Lens, View
from ledger.reports.lines import line
from ledger.reports.phrases import health_word
from ledger.reports.screen import OPEN, Seen
from ledger.reports.working import Working, cap_sum, working
from ledger.rules import bastards, blacksad
from ledger.rules.book import HOUSE, mark, tn_mark
from ledger.rules.character import Character, character, reading
from ledger.rules.house import Rules
from ledger.rules.state import DYING, HEALTH, State
from ledger.text import counted

TITLES = {
    "resistance": "Resistance",
    "health": "Health",
    "base_tn": "Base TN",
    "blood": "Blood",
    "drive": "Drive",
    "impact": "Impact",
}
_MAIN = ("resistance", "health", "base_tn", "blood")
_BOOKS = {
    **dict.fromkeys(("resistance", "health", "drive"), "blacksad"),
    **dict.fromkeys(("base_tn", "impact"), "bastards"),
}
_ALIASES = {
    **{field: field for field in TITLES},
    **dict.fromkeys(("tn", "fatigue", "wounds"), "base_tn"),
    **dict.fromkeys(("blood_lost", "bleeding"), "blood"),
    **dict.fromkeys(("resistance_cap", "cap", "conscious"), "resistance"),
    "auto_failures": "health",
}
# A state from which nothing earlier matters to that field.
_FRESH: dict[str, Callable[[State], bool]] = {
    "resistance": lambda s: s.resistance == blacksad.maximum(s),
    "health": lambda s: not s.health,
    "blood": lambda s: not (s.bleeding or s.blood_lost or s.health == DYING),
    "drive": lambda s: s.drive == (s.drive_pool or 0),
    "impact": lambda s: not s.impact,
}
_MOST_EVENTS = 12


class Cause(msgspec.Struct):
    number: int
    what: str
    working: list[Working]


class Reason(msgspec.Struct):
    field: str
    title: str
    value: str
    rules: list[Working]
    """The rules that turn the events into the value."""
    events: list[Cause]
    earlier: bool = False
    """Whether earlier events that also count were left out for room."""


class Why(msgspec.Struct):
    view: View
    character: Character
    reasons: list[Reason]


def _field(word: str) -> str | None:
    return _ALIASES.get(word.lower().replace("-", "_"))


def why(lens: Lens, words: Sequence[str], *, all: bool = False) -> Why:
    """`words` are a name, and perhaps a field."""
    field = _field(words[-1]) if len(words) > 1 else None
    name = words[:-1] if field else words
    if not field and len(words) > 1 and not words[-1].isdecimal():
        if not lens.cast.matches(" ".join(words)[:200]) and lens.cast.on_table(words[0][:200]):
            raise UsageError(f"There is no field {quoted(words[-1])}", suggest(words[-1], TITLES))
    id = lens.one(name)
    state, rules = state_of(lens.viewpoint, id), lens.story.rules(lens.at)
    found = Why(lens.view, lens.screen.sheet(character(id, state, rules)), [])
    if field:
        lens.game.require(_BOOKS.get(field), TITLES[field])
        if field == "drive" and state.drive_pool is None and lens.screen.standing(id) == OPEN:
            raise Refused(f"{state.name}'s Drive is not counted", "`set NAME --drive N` counts it.")
    if lens.screen.standing(id) != OPEN:
        return found
    fields = [field] if field else [f for f in _MAIN if lens.game.plays(_BOOKS.get(f))]
    most = None if all else _MOST_EVENTS
    for one in fields:
        causes = list(islice(_causes(lens, id, state, one), most and most + 1))
        value, sums = _summary(one, state, rules)
        cited, shown = [Working(id, one, *pair) for pair in sums], causes[:most][::-1]
        found.reasons.append(
            Reason(one, TITLES[one], value, cited, shown, len(shown) < len(causes))
        )
    return found


def _sums(lens: Lens, seen: Seen, field: str) -> list[Working]:
    name = "" if seen.subject else f"{seen.effects[0].after.name}: "
    every = working(seen, lens.story.rules(seen.position))
    return [replace(w, text=w.text.removeprefix(name)) for w in every if w.field == field]


def _causes(lens: Lens, id: int, state: State, field: str) -> Iterator[Cause]:
    """Latest first."""
    if field == "base_tn":
        steps = _behind_base_tn(lens, id, state)
    elif field != "resistance" and _FRESH[field](state):
        return
    else:
        steps = lens.story.steps(START, lens.at, characters=[id], backward=True)
    for seen in lens.seen(step for step in steps if step.effects):
        before = seen.effects[0].before
        if sums := _sums(lens, seen, field):
            yield Cause(seen.number, line(lens, seen).what, sums)
        ruled = seen.kind == "overrule" and field in seen.fields
        refilled = seen.kind == "rest" and field in ("resistance", "impact")
        if field != "base_tn" and (
            ruled or refilled or not before or (sums and _FRESH[field](before))
        ):
            return


def _behind_base_tn(lens: Lens, id: int, state: State) -> Iterator[Step]:
    """The worst wound with its healing, and the fatigue."""
    story, found = lens.story, []
    if state.fatigue:
        tired = story.steps(START, lens.at, characters=[id], kinds=["fatigue"], backward=True)
        found.append(next(step for step in tired if step.effects))
    if state.wounds:
        worst = max(state.wounds, key=lambda wound: wound.level)
        found.append(hit := story.step(worst.id))
        if hit.effects[0].wounds[0].level != worst.level:
            healing = story.steps(hit.position, lens.at, characters=[id], kinds=["heal"])
            found += (s for s in healing for e in s.effects if worst.id in [w.id for w in e.wounds])
    return iter(sorted(found, key=lambda step: step.position, reverse=True))


def _summary(field: str, s: State, rules: Rules) -> tuple[str, list[tuple[str, str]]]:
    read = reading(s, rules)
    if field == "resistance":
        cap, cap_mark = cap_sum(s)
        out = [] if s.resistance else [("unconscious at 0", mark("unconscious"))]
        return str(s.resistance), [(f"cap {cap}", cap_mark), *out]
    if field == "health":
        failures = counted(blacksad.AUTO_FAILURES[s.health], "automatic failure")
        rule = mark("failures-dying" if s.health == DYING else "failures")
        return health_word(HEALTH[s.health]) + (", dead" if s.dead else ""), [(failures, rule)]
    if field == "base_tn":
        worst = f"worst wound level {s.worst_wound}" if s.worst_wound else "no wound"
        sums = [(f"{worst}: {bastards.wound_tn(s, rules)}", tn_mark(s.worst_wound, rules))]
        if s.fatigue:
            stacks = rules.fatigue_stacks == "yes"
            tired = "adds" if stacks else f"gives {bastards.UNHURT_TN} +"
            sums.append((f"fatigue {tired} {s.fatigue}", mark("fatigue")))
        return str(read.base_tn), sums
    if field == "blood":
        if not rules.game.bastards:
            return read.blood, [("only the Dying bleed", mark("dying"))]
        lost = f"bleeding {s.bleeding}, {s.blood_lost} of {rules.blood_pool} lost"
        return read.blood.replace("-", " "), [(lost, HOUSE)]
    if field == "drive":
        return f"{s.drive} of {s.drive_pool}", []
    return str(s.impact), [("gone at the second round after the hit", mark("impact-ends"))]
