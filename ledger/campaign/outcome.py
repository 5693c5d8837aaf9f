"""What a recording call did."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ledger import events as ev
from ledger.history.steps import Step
from ledger.rules import rolls
from ledger.rules.character import Change, changes, character_if_any
from ledger.rules.house import Rules
from ledger.rules.state import DYING, State
from ledger.text import counted, listed

Moves = Mapping[int, tuple[State | None, State | None]]
_REMINDERS = {ev.Round, ev.Bleed, ev.CombatEnd, ev.SessionEnd}


@dataclass
class Outcome:
    events: list[int]
    """The new events' numbers. A dry run has none."""
    stranded: list[int]
    """Older events that the rules now refuse."""
    revived: list[int]
    """Stranded events that count again."""
    warnings: list[str]
    roll: rolls.RollResult | None
    _moves: Moves = field(repr=False)
    _rules: tuple[Rules, Rules] = field(repr=False)
    repeated: bool = False
    """Its key was used before: nothing was recorded, and this is the first answer."""
    _numbers: list[int] = field(default_factory=list, repr=False)

    @cached_property
    def changes(self) -> list[Change]:
        """How each character stands now, against how they stood before the call."""
        old, new = self._rules
        return [
            change
            for id, (before, after) in sorted(self._moves.items())
            for change in changes(
                character_if_any(id, before, old), character_if_any(id, after, new)
            )
        ]


def roll_in(steps: Sequence[Step]) -> rolls.RollResult | None:
    step = steps[0] if steps else None
    if step and isinstance(step.event, ev.Roll) and step.effects:
        return rolls.result(step.event, step.effects[0].after, step.effects[0].now.base_tn)
    return None


def reminders(
    steps: Sequence[Step], table: Callable[[], Mapping[int, State]], everyone: bool
) -> list[str]:
    """What the GM must not overlook. `everyone` is for a `rest --all`."""
    event = steps[0].event if steps else None
    if everyone:
        rested = {step.subject for step in steps}
        others = (state for id, state in sorted(table().items()) if id not in rested)
        return [f"{s.name} is {'dead' if s.dead else 'Dying'} and didn't rest." for s in others]
    if type(event) is ev.Roll:
        return [
            f"{state.name} has Impact: {counted(state.impact, 'die', 'dice')} to discard, once."
            " The ledger took none off."
            for state in (effect.after for step in steps for effect in step.effects)
            if state.impact
        ]
    if type(event) in _REMINDERS:
        living = (state for _, state in sorted(table().items()) if not state.dead)
        if dying := [state.name for state in living if state.health == DYING]:
            verbs = "is Dying, and dies" if len(dying) == 1 else "are Dying, and die"
            return [f"{listed(dying)} {verbs} unless helped at once."]
    return []
