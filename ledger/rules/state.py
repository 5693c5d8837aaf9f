"""What the rules remember about one character.

The SQL views read these structs by position, so new fields go at the end.
"""

import msgspec

HEALTH = ("healthy", "bruised", "injured", "badly-injured", "dying")
HEALTHY, BRUISED, INJURED, BADLY_INJURED, DYING = range(5)
SEVERITIES = ("none", "minor", "serious", "grave", "lethal")
WOUND_TYPES = ("cutting", "piercing", "blunt", "generic")


class Wound(msgspec.Struct, frozen=True, gc=False):
    """Its id is the number of the hit that caused it."""

    id: int
    level: int
    location: str | None
    type: str
    bleed: int


class State(msgspec.Struct, frozen=True, array_like=True, gc=False):
    name: str
    npc: bool = False
    extra: bool = False
    hidden: bool = False
    dead: bool = False
    retired: bool = False
    endurance: int = 0
    given_maximum: int | None = None
    protection: int = 0
    drive_pool: int | None = None
    drive: int = 0
    resistance: int = 0
    health: int = HEALTHY
    rounds_dying: int = 0
    fresh_impact: int = 0
    fading_impact: int = 0
    fatigue: int = 0
    blood_lost: int = 0
    # These two sum up `wounds`, so that no reading has to walk them.
    worst_wound: int = 0
    bleeding: int = 0
    wounds: tuple[Wound, ...] = ()

    @property
    def impact(self) -> int:
        return self.fresh_impact + self.fading_impact

    @property
    def frozen(self) -> bool:
        return self.dead or self.retired
