"""The recording methods. Each is only a signature, for editors: the commands do the work.

A game's own commands and options need no entry here. They are reached in the same way.
"""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Unpack

from ledger.api.amend_options import AmendOptions, Types
from ledger.commands import catalogue
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused
from ledger.reports.outcome import Outcome
from ledger.store.story.name_resolver import Who
from ledger.store.writing.operation import Options, StoryOptions

P = ParamSpec("P")
Words = Who | Sequence[Who]
"""One character, or several words as they would be typed."""
Events = int | str | Sequence[int]
"""An event, several, a range such as "38-49", or a period such as "combat:2"."""


def _record(unit: UnitOfWork, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Outcome:
    if outcome := unit.quickly(method, args, kwargs):
        return outcome
    game = unit.log.game
    if (command := catalogue.recorder(method, game)) is None:
        raise Refused(f"{game.title} has no `{method}`", "`help` lists its commands.")
    if None in kwargs.values():
        kwargs = {name: value for name, value in kwargs.items() if value is not None}
    if not command.keywords.issuperset(kwargs):
        unknown = min(kwargs.keys() - command.keywords)
        raise TypeError(f"{method}() got an unexpected keyword argument {unknown!r}")
    return unit.outcome(command, args, kwargs)


def recorded(method: Callable[Concatenate[Any, P], None]) -> Callable[Concatenate[Any, P], Outcome]:
    parameters = list(inspect.signature(method).parameters.values())[1:]
    positional = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]

    @wraps(method)
    def record(self: "Recording", /, *args: Any, **kwargs: Any) -> Outcome:
        while len(args) < len(positional) and positional[len(args)] in kwargs:
            args += (kwargs.pop(positional[len(args)]),)
        return _record(self._unit, method.__name__, args, kwargs)

    return record


class Recording:
    _unit: UnitOfWork

    def __getattr__(self, name: str) -> Callable[..., Outcome]:
        if name.startswith("_") or not catalogue.recorder(name, self._unit.log.game):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return lambda *args, **kwargs: _record(self._unit, name, args, kwargs)

    @recorded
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
        initiative: int | None = None,
        combat_pool: int | None = None,
        hp: int | None = None,
        resist: Types = None,
        vulnerable: Types = None,
        immune: Types = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """With `count`, adds that many numbered extras."""

    @recorded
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
        pierce: int | None = None,
        half: bool = False,
        critical: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        """`amount` is the damage, or in the `bastards` game the wound's level."""

    @recorded
    def rest(self, *who: Words, all: bool = False, **options: Unpack[StoryOptions]) -> None:
        """Several may be given, as arguments or in a list."""

    @recorded
    def drive(
        self,
        who: Words = (),
        *,
        purpose: str | None = None,
        gain: int | None = None,
        all: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Spends a point on Resistance, or on `purpose`; or gains points back."""

    @recorded
    def bandage(
        self,
        who: Words = (),
        *,
        all: bool = False,
        wound: int | None = None,
        amount: int | None = None,
        failed: bool = False,
        by: Who | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Stops the bleeding."""

    @recorded
    def heal(
        self,
        who: Words = (),
        amount: int | None = None,
        *,
        steps: int | None = None,
        fully: bool = False,
        resistance: int | None = None,
        all: bool = False,
        wound: int | None = None,
        by: Who | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Heals by the game's rules. `amount` is for a game whose `heal` takes a number."""

    @recorded
    def fatigue(
        self, who: Words, level: int | None = None, **options: Unpack[StoryOptions]
    ) -> None:
        """Sets the level of fatigue."""

    @recorded
    def roll(
        self,
        who: Words,
        *,
        dice: Sequence[int] | None = None,
        pool: int | None = None,
        successes: int | None = None,
        tn: int | None = None,
        black: Sequence[int] | None = None,
        red: Sequence[int] | None = None,
        white: Sequence[int] | None = None,
        extra: int | None = None,
        action: int | None = None,
        tension: int | None = None,
        purpose: str | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Records `dice` or `successes` from the table, or rolls a `pool` of d10s."""

    @recorded
    def set(
        self,
        who: Words,
        *,
        endurance: int | None = None,
        max_resistance: int | None = None,
        protection: int | None = None,
        drive: int | None = None,
        combat_pool: int | None = None,
        hp: int | None = None,
        resist: Types = None,
        vulnerable: Types = None,
        immune: Types = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Changes a sheet from now on."""

    @recorded
    def initiative(
        self, who: Words, initiative: int | None = None, **options: Unpack[StoryOptions]
    ) -> None:
        """Sets a place in the turn order."""

    @recorded
    def next(self, who: Words = (), **options: Unpack[StoryOptions]) -> None:
        """Gives the turn to whoever is next, or to `who`."""

    @recorded
    def condition(
        self,
        *who: Words,
        condition: str | None = None,
        rounds: int | None = None,
        off: str | None = None,
        **options: Unpack[StoryOptions],
    ) -> None:
        """`condition` is the command's `--is`."""

    @recorded
    def overrule(
        self,
        who: Words,
        *,
        reason: str,
        health: str | None = None,
        resistance: int | None = None,
        drive: int | None = None,
        blood_lost: int | None = None,
        hp: int | None = None,
        alive: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Sets a state outright."""

    @recorded
    def die(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        """Records a death."""

    @recorded
    def retire(self, *who: Words, **options: Unpack[StoryOptions]) -> None:
        """Takes characters off the table."""

    @recorded
    def return_(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        """Brings a retired character back."""

    @recorded
    def rename(self, who: Who, new: str, **options: Unpack[StoryOptions]) -> None:
        """The old name still finds them."""

    @recorded
    def hide(self, *who: Words, **options: Unpack[StoryOptions]) -> None:
        """Takes characters out of the players' sight, until `reveal`."""

    @recorded
    def reveal(self, who: Words, **options: Unpack[StoryOptions]) -> None:
        """Lets the players see a hidden character."""

    @recorded
    def start_session(self, title: str | None = None, **options: Unpack[StoryOptions]) -> None:
        """Ends any that is open."""

    @recorded
    def end_session(self, **options: Unpack[StoryOptions]) -> None:
        """`receipt` then gives a token for the players."""

    @recorded
    def start_combat(self, name: str | None = None, **options: Unpack[StoryOptions]) -> None:
        """Ends any that is open."""

    @recorded
    def end_combat(self, *, clear: bool = False, **options: Unpack[StoryOptions]) -> None:
        """With `clear`, also retires the extras that `add(count=…)` brought in."""

    @recorded
    def round(self, **options: Unpack[StoryOptions]) -> None:
        """Starts the next round."""

    @recorded
    def bleed(self, **options: Unpack[StoryOptions]) -> None:
        """Lets a stretch of aftermath pass."""

    @recorded
    def note(
        self,
        text: str,
        *,
        about: int | str | None = None,
        secret: bool = False,
        **options: Unpack[StoryOptions],
    ) -> None:
        """Writes a note into the story."""

    @recorded
    def set_rule(self, rule: str, value: str | int, **options: Unpack[StoryOptions]) -> None:
        """Changes a house rule from now on."""

    @recorded
    def seat(self, player: str, *who: Words, off: bool = False, **options: Unpack[Options]) -> None:
        """Says whom a player plays from now on."""

    @recorded
    def dispute(self, event: int | str, text: str, **options: Unpack[Options]) -> None:
        """Puts an objection on the record."""

    @recorded
    def settle(self, dispute: int, text: str, **options: Unpack[Options]) -> None:
        """Rules on a dispute."""

    @recorded
    def undo(
        self,
        *events: Events,
        reason: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Takes back these events, or else this author's latest operation."""

    @recorded
    def redo(
        self,
        *events: Events,
        reason: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Brings back these events, or else those of this author's latest undo."""

    @recorded
    def amend(
        self,
        event: int | str,
        number: int | None = None,
        *,
        unset: Sequence[str] = (),
        reason: str | None = None,
        **fields: Unpack[AmendOptions],
    ) -> None:
        """`number` is a hit's damage or level. `unset`, or False, removes an option."""

    @recorded
    def move(
        self,
        *events: Events,
        before: int | str | None = None,
        after: int | str | None = None,
        reason: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Puts events directly before or after another, or a period."""

    @recorded
    def unite(
        self, duplicate: Who, *, into: Who, reason: str | None = None, **options: Unpack[Options]
    ) -> None:
        """Gives `into` all that happened to or by the duplicate."""

    @recorded
    def merge(
        self,
        file: str | os.PathLike[str],
        *,
        before: int | str | None = None,
        reason: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        """Takes in what only another copy has, from its database or export."""
