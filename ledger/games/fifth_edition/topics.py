"""What `why` says: each number, and the events that still matter to it."""

from collections.abc import Callable, Iterator
from functools import partial

from ledger.games import PUBLISHED, Past, Rules, Seen, Topic
from ledger.games.fifth_edition.phrases import saves
from ledger.games.fifth_edition.state import State
from ledger.games.fifth_edition.working import ac_bonuses

Summary = tuple[str, list[tuple[str, str]]]


def _since(fresh: Callable[[State], object], past: Past, state: State) -> Iterator[Seen]:
    """Back to a `fresh` state, before which nothing matters."""
    for seen in () if fresh(state) else past.backward():
        yield seen
        if (before := seen.effects[0].before) is None or fresh(before):
            return


def _behind_hp(past: Past, state: State) -> Iterator[Seen]:
    """Back to what last set them outright, or took them from full."""
    for seen in past.backward():
        yield seen
        before, after = seen.effects[0].before, seen.effects[0].after
        outright = seen.kind == "rest" or (seen.kind == "overrule" and "hp" in seen.fields)
        if not before or outright or (before.whole and not after.whole):
            return


def _hp(s: State, rules: Rules) -> Summary:
    value = f"{s.hp} of {s.max_hp}"
    if s.dead:
        return f"{value}, dead", []
    if not s.hp:
        return value, [("unconscious at 0", PUBLISHED)]
    notes = (
        s.bloodied and "bloodied at half or less",
        s.drained and f"drained of {s.drained} until a long rest",
        s.knocked_out and "knocked out until healed, bandaged or rested, or for an hour",
    )
    return value, [(note, PUBLISHED) for note in notes if isinstance(note, str)]


def _saves(s: State, rules: Rules) -> Summary:
    if s.hp or s.stable:
        return "stable" if s.stable else "none", []
    return saves(s), [("three successes make stable, and three failures kill", PUBLISHED)]


def _behind_ac(past: Past, state: State) -> Iterator[Seen]:
    """The conditions that change it now, and whatever last put it on the sheet."""
    lending = {held.event for held in state.conditions if held.name and "ac" in dict(held.changes)}
    has_sheet = False
    for seen in past.backward(["add", "set", "level-up", "condition"]):
        is_sheet = seen.kind != "condition" and "ac" in seen.fields and not has_sheet
        if is_sheet or seen.number in lending:
            yield seen
        has_sheet, lending = has_sheet or is_sheet, lending - {seen.number}
        if has_sheet and not lending:
            return


def _ac(s: State, rules: Rules) -> Summary:
    if s.ac is None:
        return "none", []
    parts = [f"{s.ac} on the sheet", *ac_bonuses(s)]
    shown = s.ac + sum(bonus for name, bonus in s.lent("ac") if name)
    return str(shown), [(", ".join(parts), PUBLISHED)] if parts[1:] else []


TOPICS = {
    "hp": Topic(
        "HP", _hp, _behind_hp, aliases=("max_hp", "drained", "bloodied", "conscious", "dead")
    ),
    "temp_hp": Topic(
        "Temporary HP",
        lambda s, _: (str(s.temp_hp), []),
        partial(_since, lambda s: not s.temp_hp),
        aliases=("temp",),
    ),
    "saves": Topic(
        "Death saves",
        _saves,
        partial(_since, lambda s: s.hp),
        aliases=("death_successes", "death_failures", "stable"),
    ),
    "ac": Topic("AC", _ac, _behind_ac, False),
}
