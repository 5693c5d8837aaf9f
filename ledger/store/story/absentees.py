"""The retired characters whom rounds and turns can still change, as they have conditions running
down or a combat yet to end. They are few among thousands, so their `retire` is tagged."""

from ledger.games import timers
from ledger.games.state import State
from ledger.history.positions import START
from ledger.store.story import periods, roster
from ledger.store.story.step_rows import LEFT_MID_FIGHT, LEFT_WITH_TIMER
from ledger.store.story.story import Story


def is_one(state: State) -> bool:
    return state.retired and timers.is_in_a_fight(state)


def at(story: Story, place: str) -> dict[int, State]:
    ids = story.subjects(LEFT_WITH_TIMER, START, place)
    if story.nth(LEFT_MID_FIGHT, -1, START, place):
        ids |= story.subjects(LEFT_MID_FIGHT, _cleared_up_to(story, place), place)
    return {id: state for id, state in roster.states_of(story, ids, place).items() if is_one(state)}


def _cleared_up_to(story: Story, place: str) -> str:
    """A combat's end has cleared whoever left in mid-fight before the place that this gives."""
    end = periods.last_combat_end(story, place)
    if end is None or not timers.reaches_everyone(end.event):
        return START
    later_rules = (rules for start, rules in story.rule_changes if start > end.position)
    kept = story.rules(end.position).keep_initiative == "yes"
    return START if kept and any(r.keep_initiative == "no" for r in later_rules) else end.position
