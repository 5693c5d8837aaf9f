"""The games, as pure functions of a state and an event. These names are for games' authors.

`game.py` is what a game declares, and `fold.py` applies it. `fifth_edition/` is the smaller of the
two that are built in.
"""

from ledger.advice import Advice, Caution, Named
from ledger.dice import Throw
from ledger.events import (
    Add,
    By,
    CharacterEvent,
    ClockEvent,
    CombatEnd,
    CombatStart,
    Condition,
    Pass,
    Reaction,
    Roll,
    Rolled,
    Round,
    With,
)
from ledger.fields import (
    Among,
    Amount,
    Choice,
    Choices,
    Dice,
    EventNumber,
    Number,
    Someone,
    Switch,
    Text,
)
from ledger.games.game import Game
from ledger.games.house import HOUSE, INFERRED, PUBLISHED, Option, Rules
from ledger.games.parts import Figure, Filter, Kind, Past, Rule, Topic
from ledger.games.refusals import Forbidden
from ledger.games.seen import Clock, Seen, Sum
from ledger.games.state import Effect, Reading, RollResult, State, Vitals
from ledger.games.tracks import Track

__all__ = [
    "HOUSE",
    "INFERRED",
    "PUBLISHED",
    "Add",
    "Advice",
    "Among",
    "Amount",
    "By",
    "Caution",
    "CharacterEvent",
    "Choice",
    "Choices",
    "Clock",
    "ClockEvent",
    "CombatEnd",
    "CombatStart",
    "Condition",
    "Dice",
    "Effect",
    "EventNumber",
    "Figure",
    "Filter",
    "Forbidden",
    "Game",
    "Kind",
    "Named",
    "Number",
    "Option",
    "Pass",
    "Past",
    "Reaction",
    "Reading",
    "Roll",
    "RollResult",
    "Rolled",
    "Round",
    "Rule",
    "Rules",
    "Seen",
    "Someone",
    "State",
    "Sum",
    "Switch",
    "Text",
    "Throw",
    "Topic",
    "Track",
    "Vitals",
    "With",
]
