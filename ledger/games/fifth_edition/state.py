"""What this game remembers about one character."""

import msgspec

from ledger import games


class State(games.State, frozen=True):
    hp: int = 0
    max_hp: int = 0
    temp_hp: int = 0
    death_successes: int = 0
    death_failures: int = 0
    stable: bool = False
    resist: tuple[str, ...] = ()
    vulnerable: tuple[str, ...] = ()
    immune: tuple[str, ...] = ()
    ac: int | None = None
    initiative_bonus: int = 0
    drained: int = 0
    """How far `max_hp` is below the sheet's."""
    knocked_out: bool = False
    minutes_out: int = 0
    """How long they have been stable, or knocked out."""
    death_saves: bool = False
    """They make them, even as a non-player character."""

    @property
    def present_ac(self) -> int | None:
        """With what conditions add."""
        return None if self.ac is None else self.ac + sum(bonus for _, bonus in self.lent("ac"))

    @property
    def bloodied(self) -> bool:
        return 2 * self.hp <= self.max_hp

    @property
    def whole(self) -> bool:
        return self.hp == self.max_hp and not self.drained

    def types(self, defence: str) -> tuple[str, ...]:
        """Those of `resist`, `vulnerable` or `immune`, with what conditions add."""
        own: tuple[str, ...] = getattr(self, defence)
        lent = (type for _, some in self.lent(defence) for type in some)
        return tuple(dict.fromkeys((*own, *lent))) if self.conditions else own


class Reading(games.Reading, frozen=True):
    bloodied: bool
    ac: int | None = None
    """With what conditions add. The SQL views read it here."""


class Harm(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Kept of a hit, since hit points that stop at 0 don't tell its size; or of a roll."""

    net: int | None
    passed: bool | None = None


Effect = games.Effect[State, Reading, Harm]


class Character(games.Vitals, frozen=True):
    """One character at one point in the story. What the players may not see is None."""

    last_columns = ("ac", "initiative_bonus", "drained", *games.Vitals.last_columns)
    hp: int | None = None
    max_hp: int | None = None
    temp_hp: int | None = None
    bloodied: bool | None = None
    death_successes: int | None = None
    death_failures: int | None = None
    stable: bool | None = None
    resist: tuple[str, ...] | None = None
    vulnerable: tuple[str, ...] | None = None
    immune: tuple[str, ...] | None = None
    ac: int | None = None
    initiative_bonus: int | None = None
    drained: int | None = None
