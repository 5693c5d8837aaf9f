"""A track is one key of a character, with how to word it and draw it."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ledger.games.state import Condition, Counter, Vitals
from ledger.text import capital, normalise, spoken


@dataclass(frozen=True)
class Track:
    """One thing that `status` shows of a character, such as hit points.

    It is a number, unless it has `levels` or `switch`.
    For example: `Track("hp", "HP", main=True, column="HP", top="max_hp")`.
    """

    key: str
    """Its field in the game's `State` or `Reading`, and its key in JSON."""
    label: str
    """What people call it."""
    _: KW_ONLY
    main: bool = False
    """It sums a character up: in a line of words, in timelines and in charts."""
    column: str = ""
    """Its heading in `status`, if it has a column there."""
    short: str = ""
    """A shorter label, which `check` also takes."""
    top: str | int | None = None
    """What it is out of: a number, another track, or one of the game's `limits`."""
    scale: str | int | None = None
    """The track or number that fills a bar or a chart. With one, it is drawn so."""
    floor: int = 0
    """Its value when all is well, for a main track that is charted as shaded bands."""
    boon: bool = False
    """The more of it the better, so that it is never shaded."""
    levels: Sequence[str] = ()
    """Its words, best first, if it is not a number."""
    switch: tuple[str, str] | None = None
    """Its words for false and true, if it is one or the other."""
    quiet: bool = False
    """Left unsaid while it is 0."""
    living: bool = False
    """Left unsaid of the dead."""
    passing: bool = False
    """It wears off by itself, which is no news."""
    sheet: bool = False
    """Only an event that names it changes it, so that there is no need to say it again."""
    public: bool = False
    """Players see it of a non-player character."""
    book: str | None = None
    """The rulebook that it belongs to, in a game that may play several."""
    cell: Callable[[Any, Any], str] | None = None
    """Its text in `status`, from a character and the game's limits."""
    change: Callable[[Any, Any], str] | None = None
    """A change from one value to another, in words."""

    def value(self, who: Any) -> Any:
        """None if it goes unsaid."""
        value = getattr(who, self.key, None)
        silent = (self.quiet and not value) or (self.living and who.dead)
        return None if silent else value

    def word(self, value: Any) -> str:
        if self.switch and value is not None:
            return self.switch[value]
        if isinstance(value, tuple | list):
            return ", ".join(map(str, value)) or "none"
        return "none" if value is None else spoken(value) if self.levels else str(value)

    def text(self, who: Vitals, limits: object = None) -> str:
        """Such as "3/8" or "Injured", or nothing."""
        if (value := self.value(who)) is None:
            return ""
        top = bound(self.top, who, limits)
        return self.word(value) + ("" if top is None else f"/{top}")

    def shown(self, who: Vitals, limits: object) -> str:
        return self.cell(who, limits) if self.cell else self.text(who, limits)

    def said(self, who: Vitals) -> str:
        """With its label, if the words need one."""
        text = self.text(who)
        return f"{self.short or self.label} {text}" if text and self.is_number else text

    def fitting(self, room: int) -> str:
        """Its label, or its column's heading where the label has no room."""
        return capital(self.label if len(self.label) <= room else self.column or self.label)[:room]

    def changed(self, before: Any, after: Any) -> str:
        if self.change:
            return self.change(before, after)
        if self.switch:
            return self.word(after)
        moved = f"{self.word(before)} → {self.word(after)}"
        return moved if self.levels else f"{self.label} {moved}"

    @cached_property
    def is_number(self) -> bool:
        return not (self.levels or self.switch)

    def alarm(self, who: Any) -> int:
        """From 0 to 4: how far from well it is."""
        if (value := getattr(who, self.key)) is None or self.boon:
            return 0
        if self.levels:
            return round(4 * self.levels.index(value) / (len(self.levels) - 1))
        return 2 * int(value) if self.switch else max(0, min(4, int(value) - self.floor))


def bound(which: str | int | None, who: object, limits: object = None) -> Any:
    """A track's `top` or `scale` for one character."""
    return getattr(who, which, getattr(limits, which, None)) if isinstance(which, str) else which


def _conditions(before: Sequence[Condition], after: Sequence[Condition]) -> str:
    still = {normalise(condition.name) for condition in after}
    gone = (
        f"no longer {condition.name}"
        for condition in before
        if normalise(condition.name) not in still
    )
    # A round makes no news of a condition that has hours left.
    known = [(str(condition), replace(condition, rounds=None)) for condition in before]
    new = (
        str(condition)
        for condition in after
        if (str(condition), replace(condition, rounds=None)) not in known
    )
    return ", ".join([*gone, *new])


def _counters(before: Sequence[Counter] | None, after: Sequence[Counter] | None) -> str:
    old, parts = {counter.name: counter for counter in before or ()}, []
    for counter in after or ():
        if (was := old.pop(counter.name, None)) is None or was.max != counter.max:
            parts.append(str(counter))
        elif was != counter:
            parts.append(f"{counter.name} {was.left}/{was.max} → {counter.left}/{counter.max}")
    return ", ".join([*parts, *(f"{name} no longer counted" for name in old)])


def _listed(who: Vitals, status: object) -> str:
    return ", ".join(
        condition.among(getattr(status, "characters", ())) for condition in who.conditions
    )


INITIATIVE = Track(
    "initiative",
    "initiative",
    column="Init",
    sheet=True,
    cell=lambda who, _: (
        "out" if who.excused else "" if who.initiative is None else str(who.initiative)
    ),
)
CONDITIONS = Track("conditions", "conditions", sheet=True, cell=_listed, change=_conditions)
COUNTERS = Track("counters", "counters", quiet=True, change=_counters)
MARKERS = (INITIATIVE, CONDITIONS, COUNTERS)
"""What the ledger keeps for the table in every game."""
SHARED = (
    *MARKERS,
    Track("excused", "excused", switch=("back in the turn order", "out of this fight"), sheet=True),
    Track("name", "name", sheet=True),
    Track("conscious", "conscious", switch=("unconscious", "awake")),
    Track("dead", "dead", switch=("alive", "dead")),
    Track("retired", "retired", switch=("on the table", "retired"), sheet=True),
    Track("npc", "npc", switch=("a player character", "a non-player character")),
    Track("hidden", "hidden", switch=("no longer hidden", "hidden"), sheet=True),
)
