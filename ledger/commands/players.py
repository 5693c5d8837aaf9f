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
from ledger.games.refusals import CAUSES
from ledger.games.state import State
from ledger.history import names
from ledger.history.chain import Record
from ledger.reports.reader import Reader
from ledger.reports.redactor import OPEN
from ledger.store.story import roster, seats
from ledger.store.story.name_resolver import NameResolver, Who
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import tidy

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


class PlayerOperation(Operation):
    """It knows nothing that the players don't, and records only what a seat allows."""

    @cached_property
    def _reader(self) -> Reader:
        return Reader.of(self.story(), player=True, strict=True)

    @cached_property
    def _seated(self) -> tuple[int, ...]:
        seat = seats.of(self.story(), self.author.removesuffix(AS_PLAYER))
        return tuple(filter(self._reader.redactor.shows, seat.characters)) if seat else ()

    @cached_property
    def resolver(self) -> NameResolver:
        # Unlike a report, a new event can't name someone who has gone out of sight.
        shows = self._reader.redactor.shows
        return NameResolver(self.story(), self.at, shown=lambda id, at: shows(id))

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
        state = super().state(id)
        masked = state and self._reader.redactor.masks(id)
        return replace(state, held_counters=()) if state and masked else state

    def record(self, event: ev.Event, **more: Any) -> None:
        if isinstance(event, ev.CharacterEvent):
            self._check_event(event)
        elif isinstance(event, ev.Undo):
            self._check_undo(event.events)
        super().record(event, **more)

    def check_seat(self, id: int) -> None:
        if id not in self._seated:
            raise Refused(f"You don't play {self.name_of(id)}", "The GM gives seats, with `seat`.")

    def _check_event(self, event: ev.CharacterEvent) -> None:
        own = getattr(event, event.player, None)
        if own is None:
            raise Refused("Say which of your characters does it", "Add --by NAME.")
        self.check_seat(own)
        if event.character != own and self._reader.redactor.standing(event.character) != OPEN:
            # Trying values until one is taken would give their numbers away.
            for name in ev.fields_of(event):
                if not (field := declared(type(event))[name]).public:
                    raise Refused(
                        f"{field.option(name)} on a non-player character is for the GM",
                        "Leave it out.",
                    )

    def _check_undo(self, numbers: tuple[int, ...]) -> None:
        story, touched = self.story(), set[int]()
        for record in story.log.records(numbers).values():
            if getattr(story.log.event(record), "rolled_by_ledger", False):
                raise Refused("A roll that the ledger made can't be taken back", _ASK)
            touched |= self._concerned(record)
        if touched and not touched.intersection(self._seated):
            raise Refused("You no longer play that character", _ASK)
        if any(kind not in ev.UNDO_REDO for *_, kind in story.links(numbers)):
            raise Refused("The GM has corrected that since, so it can't be taken back", _ASK)
        if any(record.about() in numbers for record in story.asides(ev.Settle.kind)):
            raise Refused("The GM has ruled on that, so it can't be taken back", _ASK)
        for record in story.log.onward(numbers[-1] + 1, story.known):
            if record.author == self.author or not self._reader.redactor.shows_event(record.number):
                continue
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
            named = story.log.records(
                record.named() if record.kind in ev.CORRECTIONS else ()
            ).values()
            return set().union(*map(self._concerned, named))
        told = self._reader.seen([story.step(record.number)])
        return {id for seen in told for id in (seen.subject, seen.fields.get("by")) if id}


def fit_for_players(reader: Reader, error: LedgerError, words: Sequence[str]) -> LedgerError:
    """The GM's refusal if no name or number in it can be a secret's, and otherwise a blank one."""
    story, redactor = reader.story, reader.redactor
    said = f"{error.message} {error.hint}"
    typed = {word for word in names.words(f"{said} {' '.join(words)}"[:20_000]) if word[2:]}
    everyone = roster.named(story, {names.key(name) for name in roster.every_name(story)})
    hidden = [stint for stint in everyone if not redactor.shows(stint.id)]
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
