"""What a player may record, and what the table may be told of the GM's refusals."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.commands.declare import Command
from ledger.errors import LedgerError, Refused
from ledger.events import AS_PLAYER
from ledger.fields import declared
from ledger.games import Rules
from ledger.games.refusals import CAUSES
from ledger.games.state import State
from ledger.history import names
from ledger.history.chain import Record
from ledger.reports.reader import Reader
from ledger.reports.redactor import OPEN
from ledger.store.story import roster, seats, turns
from ledger.store.story.name_resolver import NameResolver, Who
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import tidy

DEEDS = ("hit", "heal")
_ASK = "Ask the GM."
_GUARDED = (
    "--hidden",
    "--secret",
    "--npc",
    "--count",
    "--like",
    "--encounter",
    "bestiary",
    "encounter",
)
"""The refusal of a line with one of these may name a secret."""


def author_of(story: Story, player: str) -> str:
    declared(ev.Seat)["player"].check("The player's name", player)
    seat = seats.of(story, player)
    return (seat.player if seat else tidy(player)) + AS_PLAYER


def permit(command: Command, given: Mapping[str, Any]) -> None:
    if not command.open:
        raise Refused(f"`{command.name}` is for the GM", "`help` lists what a player can do.")
    for param in command.params:
        if param.name in given and not param.field.open:
            what = (
                f"`{command.name} {param.field.metavar.strip('[]')}`"
                if param.positional
                else param.option
            )
            raise Refused(
                f"{what} is for the GM", f"`help {command.name}` lists what a player can give."
            )


def is_deed(cls: type[ev.Event], rules: Rules) -> bool:
    """Whether a player may record it on anyone, `--by` their character, on that one's turn."""
    is_open = bool(getattr(cls, "player", None)) and "by" in declared(cls)
    return is_open and cls.kind in DEEDS and rules.players_record == "turn"


class PlayerOperation(Operation):
    """It knows nothing that the players don't, and records only what a seat allows."""

    @property
    def player(self) -> str:
        return self.author.removesuffix(AS_PLAYER)

    @cached_property
    def _reader(self) -> Reader:
        return Reader.of(self.story(), player=True, seat=self.player, strict=True)

    @cached_property
    def _seated(self) -> tuple[int, ...]:
        redactor = self._reader.redactor
        return tuple(filter(redactor.shows, redactor.own))

    @cached_property
    def resolver(self) -> NameResolver:
        return self.resolver_at(self.at)

    def resolver_at(self, at: str) -> NameResolver:
        # Unlike a report, a new event can't name someone who has gone out of sight.
        shows = self._reader.redactor.shows
        return NameResolver(self.story(), at, shown=lambda id, _: shows(id))

    def one(self, who: Who) -> int:
        return self.resolver.one(who)

    def event(self, number: object) -> Record:
        return self._reader.event(number)

    def refusal(self, cause: str, id: int) -> Refused:
        if (
            cause in CAUSES and cause not in ("no-counter", "too-few")
        ) or self._reader.redactor.standing(id) == OPEN:
            return super().refusal(cause, id)
        return Refused(f"That can't be recorded for {self.name_of(id)}", _ASK)

    def state(self, id: int) -> State | None:
        state, redactor = super().state(id), self._reader.redactor
        state = state and redactor.state(state)
        return replace(state, held_counters=()) if state and redactor.masks(id) else state

    def record(self, event: ev.Event, **more: Any) -> None:
        if isinstance(event, ev.CharacterEvent):
            self._check_event(event)
            self.blind |= self._reader.redactor.masks(ev.subject(0, event))
            if self.dry_run and event.kind == "hit":
                self._lift_secret_conditions(event.character)
        elif isinstance(event, ev.Undo):
            self._check_undo(event.events)
        if isinstance(event, ev.Condition):
            event = replace(event, by_player=True)
        super().record(event, **more)

    def _lift_secret_conditions(self, id: int) -> None:
        """For a dry run, whose arithmetic would tell of them."""
        for one in getattr(super().state(id), "conditions", ()):
            if one.secret and one.changes:
                super().record(self.game.Condition(id, off=one.name, secret=True))

    def check_seat(self, id: int) -> None:
        if id not in self._seated:
            raise Refused(f"You don't play {self.name_of(id)}", "The GM gives seats, with `seat`.")

    def _whose_turn(self) -> int | None:
        """As the players see it, or a refusal would tell them that someone hidden is acting."""
        taken = turns.taken(self.story(), self.at)
        return next(filter(self._reader.redactor.shows, reversed(taken)), None)

    def may_end_turn(self) -> bool:
        if (whose := self._whose_turn()) not in self._seated:
            raise Refused("It isn't your turn", "The GM passes other people's turns on.")
        self.blind = True
        self.warnings.append("Your turn is over.")
        return whose == turns.taken(self.story(), self.at)[-1]

    def _check_event(self, event: ev.CharacterEvent) -> None:
        if event.character not in self._seated and is_deed(type(event), self.rules()):
            return self._check_deed(event)
        own = getattr(event, event.player, None)
        if own is None:
            raise Refused("Say which of your characters does it", "Add --by NAME.")
        if type(event).kind in DEEDS and own not in self._seated and getattr(event, "by", None):
            raise Refused(
                f"You don't play {self.name_of(own)}",
                "The GM records that here: the house rule players-record is `self`.",
            )
        self.check_seat(own)
        if isinstance(event, ev.Initiative) and (state := self.state(own)):
            if event.out or state.excused or state.initiative is not None:
                what = (
                    "Sitting a fight out is" if event.out else f"{state.name}'s initiative is now"
                )
                raise Refused(f"{what} for the GM to change", _ASK)
        if self._reader.redactor.masks(event.character):
            # Trying values until one is taken would give their numbers away.
            for name in ev.fields_of(event):
                if not (field := declared(type(event))[name]).public:
                    raise Refused(
                        f"{field.option(name)} on a non-player character is for the GM",
                        "Leave it out.",
                    )
        return None

    def _check_deed(self, event: Any) -> None:
        if event.by is None:
            raise Refused(
                f"You don't play {self.name_of(event.character)}",
                "On your character's turn, add --by and their name.",
            )
        self.check_seat(event.by)
        if self._whose_turn() != event.by:
            raise Refused(
                f"It isn't {self.name_of(event.by)}'s turn", "Wait for it, or ask the GM."
            )
        if not self._reader.character(event.by).conscious:
            raise Refused(f"{self.name_of(event.by)} is unconscious", _ASK)

    def _check_undo(self, numbers: tuple[int, ...]) -> None:
        story, touched = self.story(), set[int]()
        events = [*map(story.log.event, story.log.records(numbers).values())]
        passed_on = any(isinstance(event, ev.ClockEvent) for event in events)
        for record in () if passed_on else story.log.records(numbers).values():
            if (event := story.log.event(record)).has_ledger_dice:
                raise Refused("A roll that the ledger made can't be taken back", _ASK)
            if isinstance(event, ev.Roll) and self._reader.redactor.masks(event.against or 0):
                # Rolling and taking it back would find a foe's AC.
                raise Refused("An attack on a non-player character can't be taken back", _ASK)
            touched |= self._concerned(record)
        if touched and not touched.intersection(self._seated):
            raise Refused("You no longer play that character", _ASK)
        if any(kind not in ev.UNDO_REDO for *_, kind in story.links(numbers)):
            raise Refused("The GM has corrected that since, so it can't be taken back", _ASK)
        if any(ruling and record.number in numbers for record, ruling in story.disputes()):
            raise Refused("The GM has ruled on that, so it can't be taken back", _ASK)
        for record in story.log.onward(numbers[-1] + 1, story.known):
            if record.author == self.author or not self._reader.redactor.shows_event(record.number):
                continue
            if passed_on:
                raise Refused("The next turn has begun, so that can't be taken back", _ASK)
            if shared := touched & self._concerned(record):
                raise Refused(
                    f"Event {record.number} has concerned {self.name_of(min(shared))} since,"
                    " so that can't be taken back",
                    _ASK,
                )

    def _concerned(self, record: Record) -> set[int]:
        """Whom an event is about or by, as the players see it."""
        story = self._reader.story
        if record.kind in ev.PLACELESS:
            targets = record.named() if record.kind in ev.CORRECTIONS else ()
            return set().union(*map(self._concerned, story.log.records(targets).values()))
        told = self._reader.seen([story.step(record.number)])
        named = ((seen.subject, *map(seen.fields.get, ("by", "against"))) for seen in told)
        return {id for some in named for id in some if id}


def _ever_named(story: Story) -> list[roster.Stint]:
    return [*roster.named(story, {names.key(name) for name in roster.every_name(story)})]


def hidden_in(reader: Reader, text: str) -> list[str]:
    """The hidden whom some text names: in whole, or by a word of theirs that isn't a short one."""
    every, said = _ever_named(reader.story), names.words(text)
    known = {word for s in every if reader.redactor.shows(s.id) for word in names.words(s.name)}

    def is_named(name: str) -> bool:
        own = names.words(name)
        whole = any(said[at : at + len(own)] == own for at in range(len(said)))
        telling = (w for w in own if w[3:] and w not in known)
        return whole or any(word in (w, f"{w}s") for w in telling for word in said)

    return sorted({s.name for s in every if not reader.redactor.shows(s.id) and is_named(s.name)})


def fit_for_players(reader: Reader, error: LedgerError, words: Sequence[str]) -> LedgerError:
    """The GM's refusal if no name or number in it can be a secret's, and otherwise a blank one."""
    story, redactor = reader.story, reader.redactor
    said = f"{error.message} {error.hint}"
    typed = {word for word in names.words(f"{said} {' '.join(words)}"[:20_000]) if word[2:]}
    hidden = [stint for stint in _ever_named(story) if not redactor.shows(stint.id)]
    numbers = {int(n) for n in re.findall(r"\d{1,9}", said)}
    secret = (
        redactor.standing(error.about) != OPEN
        or any(word.lower().startswith(_GUARDED) for word in words)
        or any(redactor.guards(number) for number in numbers if 0 < number <= story.known)
        or any(stint.name in said for stint in hidden)
        or any(part.startswith(w) for s in hidden for part in names.words(s.name) for w in typed)
    )
    if secret:
        return Refused("The ledger refused that", "The GM can run it in private to see why.")
    return Refused(error.message, error.hint)
