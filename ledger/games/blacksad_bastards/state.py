"""What these games remember about one character, and how people read it."""

import msgspec

from ledger import games

BLACKSAD, BASTARDS = "Blacksad", "Band of Bastards"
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


class State(games.State, frozen=True):
    endurance: int = 0
    given_maximum: int | None = None
    protection: int = 0
    drive_pool: int | None = None
    drive: int = 0
    resistance: int = 0
    health: int = HEALTHY
    rounds_dying: int = 0
    fresh_impact: int = 0
    """From this tempo's wounds. It comes off the next tempo's pool."""
    fading_impact: int = 0
    """From the last tempo's wounds. It comes off this tempo's pool."""
    fatigue: int = 0
    blood_lost: int = 0
    # These two sum up `wounds`, so that no reading has to walk them.
    worst_wound: int = 0
    bleeding: int = 0
    wounds: tuple[Wound, ...] = ()
    combat_pool: int | None = None
    dice_spent: int = 0
    """From the pool, in this tempo."""
    early_impact: int = 0
    """Before format 4, a hit's Impact also came off the pool of its own tempo."""

    @property
    def whole_protection(self) -> int:
        """With what conditions add."""
        return self.protection + sum(int(points) for _, points in self.lent("protection"))

    @property
    def pool_left(self) -> int | None:
        return self.combat_pool and max(0, self.combat_pool - self.impact_due)

    @property
    def impact_due(self) -> int:
        return self.fading_impact + self.early_impact

    @property
    def impact(self) -> int:
        return self.fresh_impact + self.fading_impact


class Reading(games.Reading, frozen=True):
    base_tn: int
    blood: str
    cap: int


class Harm(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What an event did, beyond the states around it."""

    wounds: tuple[Wound, ...] = ()
    """Those that it dealt or changed. Level 0 means gone."""
    net: int = 0
    """A hit's damage after Protection."""
    severity: int = 0
    roll: games.RollResult | None = None


Effect = games.Effect[State, Reading, Harm]
UNHARMED = Harm()


class _Tracks(games.Vitals, frozen=True):
    endurance: int | None = None
    resistance: int | None = None
    resistance_cap: int | None = None
    max_resistance: int | None = None
    protection: int | None = None
    health: str | None = None
    auto_failures: int | None = None
    drive: int | None = None
    drive_pool: int | None = None
    base_tn: int | None = None
    impact: int | None = None
    fatigue: int | None = None
    bleeding: int | None = None
    blood_lost: int | None = None
    blood: str | None = None


class Vitals(_Tracks, frozen=True, kw_only=True):
    """A character without the list of wounds. What the game doesn't track is None."""

    # By keyword, so that they come last and no column of `status --csv` moves.
    combat_pool: int | None = None
    pool_left: int | None = None
    dice_spent: int | None = None


class Character(Vitals, frozen=True, kw_only=True):
    """One character at one point in the story."""

    wounds: tuple[Wound, ...] | None = None
