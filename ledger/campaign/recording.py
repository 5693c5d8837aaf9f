"""One method for each thing that can happen in the story."""

import random
from collections.abc import Sequence
from typing import Unpack

from ledger import events as ev
from ledger.campaign import words
from ledger.campaign.cast import Who
from ledger.campaign.operation import StoryOptions
from ledger.campaign.recorder import Recorder, operation
from ledger.errors import Refused, UsageError
from ledger.history import names
from ledger.rules import limits
from ledger.rules.games import Game
from ledger.rules.state import DYING
from ledger.store import roster
from ledger.text import typed

Words = Who | Sequence[Who]
"""One character, or several words as they would be typed."""


def tidy(name: str) -> str:
    return " ".join(name.split()) if isinstance(name, str) else name


def keyword(word: str | None) -> str | None:
    """So that "Badly injured" is `badly-injured`."""
    return "-".join(word.lower().replace("_", " ").split()) if isinstance(word, str) else word


def rolled(pool: int, game: Game) -> tuple[int, ...]:
    game.require("bastards", "--pool")
    limits.between(1, limits.MOST_DICE)("The pool", pool)
    return tuple(random.SystemRandom().choices(range(1, 11), k=pool))


class Recording(Recorder):
    def _named(self, given: Words, *, retired: bool = False, several: bool = False) -> list[int]:
        if isinstance(given, str | int):
            given = [given]
        if not given:
            raise UsageError("Nobody was named", "Say who, as in `rest john`.")
        if len(given) == 1 and not retired and not str(given[0]).endswith("*"):
            return [self._op.one(given[0])]
        return words.named(self._op.cast, given, retired=retired, several=several)

    def _numbered(
        self, given: Words, number: int | None, *, adds: bool
    ) -> list[tuple[int, int | None]]:
        """Each character with their number, which is given apart or else among the words."""
        if number is not None or isinstance(given, str | int):
            return [(id, number) for id in self._named(given, several=True)]
        if not (groups := words.groups(self._op.cast, given, adds=adds)):
            raise UsageError("Nobody was named", "Say who, as in `hit john 9`.")
        return [(id, n) for run, n in groups for id in words.everyone(self._op.cast, run)]

    def _needs_number(self, id: int, what: str, command: str) -> UsageError:
        name = roster.Namer(self._op.projector.story())(id, self._op.at)
        return UsageError(
            f"{name} needs a number: the {what}",
            f"Put it last, as in `{command} {typed(name, f'id:{id}')} 3`.",
        )

    @operation
    def add(
        self,
        name: str,
        *,
        endurance: int | None = None,
        max_resistance: int | None = None,
        protection: int | None = None,
        drive: int | None = None,
        npc: bool = False,
        hidden: bool = False,
        count: int | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """With `count`, adds that many numbered extras."""
        limits.name("The name", name)
        each = [name := tidy(name)]
        if count is not None:
            limits.between(1, limits.MOST_EXTRAS)("The count", count)
            first = names.next_number(name, (state.name for state in self._op.table().values()))
            each = [f"{name} {number}" for number in range(first, first + count)]
        extra = count is not None
        for one in each:
            self._op.record(
                ev.Add(one, endurance, max_resistance, protection, drive, npc, extra, hidden)
            )

    @operation
    def hit(
        self,
        target: Words,
        amount: int | None = None,
        *,
        by: Who | None = None,
        level: int | None = None,
        location: str | None = None,
        type: str | None = None,
        bleed: int | None = None,
        ignore_protection: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        """`amount` is the damage, or in the `bastards` game the wound's level."""
        op = self._op
        attacker = None if by is None else op.one(by)
        for id, number in self._numbered(target, amount, adds=op.game.blacksad):
            if number is None and level is None:
                raise self._needs_number(id, op.game.hit_number, "hit")
            damage, wound = op.game.hit_fields(number, level)
            op.record(
                ev.Hit(
                    id, damage, wound, attacker, location, keyword(type), bleed, ignore_protection
                )
            )

    @operation
    def rest(self, *who: Who, all: bool = False, **options: Unpack[StoryOptions]) -> None:
        if all and who:
            raise limits.not_together("--all", "a name")
        if all:
            table = sorted(self._op.table().items())
            resting = [id for id, state in table if not state.dead and state.health != DYING]
            if not resting:
                raise Refused("Nobody on the table can rest", "The Dying need a `bandage` first.")
        for id in resting if all else self._named(who, several=True):
            self._op.record(ev.Rest(id))

    @operation
    def drive(
        self,
        who: Words,
        *,
        purpose: str | None = None,
        gain: int | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Spends a point on Resistance, or on `purpose`; or gains points back."""
        for id in self._named(who):
            self._op.record(ev.Drive(id, purpose, gain))

    @operation
    def bandage(
        self,
        who: Words,
        *,
        wound: int | None = None,
        amount: int | None = None,
        failed: bool = False,
        by: Who | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        healer = None if by is None else self._op.one(by)
        for id in self._named(who):
            self._op.record(ev.Bandage(id, wound, amount, failed, healer))

    @operation
    def heal(
        self,
        who: Words,
        *,
        steps: int | None = None,
        fully: bool = False,
        wound: int | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        for id in self._named(who):
            self._op.record(ev.Heal(id, steps, fully, wound))

    @operation
    def fatigue(
        self, who: Words, level: int | None = None, **options: Unpack[StoryOptions]
    ) -> None:
        self._op.game.require("bastards", "`fatigue`")
        for id, number in self._numbered(who, level, adds=False):
            if number is None:
                raise self._needs_number(id, "level of fatigue", "fatigue")
            self._op.record(ev.Fatigue(id, number))

    @operation
    def roll(
        self,
        who: Words,
        *,
        dice: Sequence[int] | None = None,
        pool: int | None = None,
        successes: int | None = None,
        tn: int | None = None,
        purpose: str | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Records `dice` or `successes` from the table, or rolls a `pool` of d10s."""
        if pool is not None and (dice is not None or successes is not None):
            raise limits.not_together("--pool", "--successes" if dice is None else "--dice")
        for id in self._named(who):
            faces = dice if pool is None else rolled(pool, self._op.game)
            thrown = None if faces is None else tuple(faces)
            self._op.record(ev.Roll(id, thrown, pool is not None, successes, tn, purpose))

    @operation
    def set(
        self,
        who: Words,
        *,
        endurance: int | None = None,
        max_resistance: int | None = None,
        protection: int | None = None,
        drive: int | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        for id in self._named(who):
            self._op.record(ev.Set(id, endurance, max_resistance, protection, drive))

    @operation
    def overrule(
        self,
        who: Words,
        *,
        reason: str,
        health: str | None = None,
        resistance: int | None = None,
        drive: int | None = None,
        blood_lost: int | None = None,
        alive: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        limits.text("The reason", reason)
        for id in self._named(who):
            self._op.record(
                ev.Overrule(id, reason, keyword(health), resistance, drive, blood_lost, alive)
            )

    @operation
    def die(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        for id in self._named(who):
            self._op.record(ev.Die(id))

    @operation
    def retire(self, *who: Who, **options: Unpack[StoryOptions]) -> None:
        for id in self._named(who, several=True):
            self._op.record(ev.Retire(id))

    @operation
    def return_(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        for id in self._named(who, retired=True):
            self._op.record(ev.Return(id))

    @operation
    def rename(self, who: Who, new: str, **options: Unpack[StoryOptions]) -> None:
        limits.name("The name", new)
        self._op.record(ev.Rename(self._op.one(who), tidy(new)))

    @operation
    def reveal(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        for id in self._named(who):
            self._op.record(ev.Reveal(id))

    @operation
    def start_session(self, title: str | None = None, **options: Unpack[StoryOptions]) -> None:
        self._op.record(ev.SessionStart(title))

    @operation
    def end_session(self, **options: Unpack[StoryOptions]) -> None:
        self._op.record(ev.SessionEnd())

    @operation
    def start_combat(self, name: str | None = None, **options: Unpack[StoryOptions]) -> None:
        self._op.record(ev.CombatStart(name))

    @operation
    def end_combat(self, *, clear: bool = False, **options: Unpack[StoryOptions]) -> None:
        """With `clear`, also retires the extras that `add(count=…)` brought in."""
        self._op.record(ev.CombatEnd())
        if clear:
            for id in sorted(id for id, state in self._op.table().items() if state.extra):
                self._op.record(ev.Retire(id))

    @operation
    def round(self, **options: Unpack[StoryOptions]) -> None:
        self._op.record(ev.Round())

    @operation
    def bleed(self, **options: Unpack[StoryOptions]) -> None:
        self._op.record(ev.Bleed())

    @operation
    def note(
        self,
        text: str,
        *,
        about: int | None = None,
        secret: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        limits.text("The note", text)
        if about is not None:
            self._op.projector.story().log.record(about)
        self._op.record(ev.Note(text, about, secret))

    @operation
    def set_rule(self, rule: str, value: str | int, **options: Unpack[StoryOptions]) -> None:
        key = keyword(rule) or ""
        self._op.record(ev.HouseRule(key, self._log.opening_rules.spelled(key, str(value))))
