"""What a player may record."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands.declare import Command
from ledger.errors import Refused
from ledger.events import AS_PLAYER
from ledger.fields import declared
from ledger.games import Rules, limits
from ledger.games.state import State
from ledger.history.chain import Record
from ledger.history.names import Who
from ledger.reading import calendar
from ledger.reading.audience import one_player
from ledger.reading.reader import Reader
from ledger.reading.screen import Screen
from ledger.store.story import seats
from ledger.store.story.name_resolver import NameResolver
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import tidy

DEEDS = ("hit", "heal")
GIFTS = ("condition", "temp")
"""What a player may give to others on their turn, though these kinds don't say by whom."""
_ASK = "Ask the GM."
_IN_PLAIN_SIGHT = ("absent", "dead", "retired", "no-condition")
"""Why the rules may refuse an event about a foe, without the refusal telling a secret."""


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
    is_open = issubclass(cls, ev.CharacterEvent) and bool(cls.player) and "by" in declared(cls)
    return is_open and cls.kind in DEEDS and rules.players_record == "turn"


class PlayerOperation(Operation):
    """It knows nothing that the players don't, and records only what a seat allows."""

    @property
    def player(self) -> str:
        return self.author.removesuffix(AS_PLAYER)

    @cached_property
    def _reader(self) -> Reader:
        """The story as it stood before this command."""
        return Reader(self._screen.present, self._screen)

    @cached_property
    def _screen(self) -> Screen:
        self.projector.pending.flush()
        return Screen(Story(self.log, self.first - 1), one_player(self.player))

    @cached_property
    def _seated(self) -> tuple[int, ...]:
        return tuple(filter(self._screen.shows, self._screen.own))

    def sees(self, id: int) -> bool:
        return self._screen.shows(id)

    @cached_property
    def resolver(self) -> NameResolver:
        return self.resolver_at(self.at)

    def resolver_at(self, at: str) -> NameResolver:
        # Unlike a report, a new event can't name someone who has gone out of sight.
        return NameResolver(self.story(), at, shown=lambda id, _: self.sees(id))

    def one(self, who: Who) -> int:
        return self.resolver.one(who)

    def event(self, number: object) -> Record:
        return self.log.record(self._reader.number(number))

    def state(self, id: int) -> State | None:
        state = super().state(id)
        state = state and self._screen.state(id, state, self._screen.present)
        return replace(state, held_counters=()) if state and self._screen.masks(id) else state

    def objection(self, event: ev.CharacterEvent) -> Refused | None:
        """Only one that the player could have seen coming: it holds before the command has changed
        anything, and rests on nothing secret. Any other would tell them a foe's numbers, or let
        them throw away a roll that they didn't like."""
        id = ev.subject(0, event)
        if id not in self._states_before:
            self._states_before[id] = super().state(id)
        cause = self.obstacle(event, self._states_before[id])
        is_plain = cause in _IN_PLAIN_SIGHT or not self._screen.masks(id)
        return self.refusal(cause, id) if cause and is_plain else None

    @cached_property
    def _states_before(self) -> dict[int, State | None]:
        return {}

    def record(self, event: ev.Event, **more: Any) -> None:
        if isinstance(event, ev.Condition):
            event = replace(event, by_player=True)
        if isinstance(event, ev.Undo):
            self._check_undo(event.events)
        if isinstance(event, ev.CharacterEvent):
            event = self._with_doer(event)
            self._check_event(event)
            limits.check(event, self.log.opening_rules)
            if refusal := self.objection(event):
                raise refusal
            self.blind |= self._screen.masks(id := ev.subject(0, event))
            if cause := self.obstacle(event, super().state(id)):
                return self._pass_over(event, id, cause)
            if self.dry_run and event.kind == "hit":
                self._lift_secret_conditions(id)
        return super().record(event, **more)

    def _with_doer(self, event: ev.CharacterEvent) -> ev.CharacterEvent:
        """On their own turn, what they do to someone else is by their character."""
        if event.character in self._seated or not is_deed(type(event), self.rules()):
            return event
        turn = self._screen.whose_turn(self.at)
        is_unsigned = "by" not in ev.fields_of(event) and turn in self._seated
        return replace(event, by=turn) if is_unsigned else event

    def _pass_over(self, event: ev.CharacterEvent, id: int, cause: str) -> None:
        if self._screen.masks(id) and cause not in _IN_PLAIN_SIGHT:
            # The try goes on the record, or it would be a free way to learn how the foe is.
            super().record(ev.Note(f"A {event.kind} does nothing for {self.name_of(id)}."))
        elif not (self.dry_run and (self.blind or self.ranges)):
            self.warnings.append(f"Passed over: {self.refusal(cause, id).message}.")

    def _lift_secret_conditions(self, id: int) -> None:
        """For a dry run, whose arithmetic would tell of them."""
        for held in getattr(super().state(id), "conditions", ()):
            if held.secret and held.changes:
                super().record(self.game.Condition(id, off=held.name, secret=True))

    def check_seat(self, id: int) -> None:
        if id not in self._seated:
            raise Refused(f"You don't play {self.name_of(id)}", "The GM gives seats, with `seat`.")

    def check_turn(self) -> None:
        if self._screen.whose_turn(self.at) not in self._seated:
            raise Refused("It isn't your turn", "The GM passes other people's turns on.")
        self.blind = True  # A round's end may be the end of a foe.

    def _check_event(self, event: ev.CharacterEvent) -> None:
        if event.character not in self._seated and is_deed(type(event), self.rules()):
            return self._check_deed(event)
        self._check_upkeep(event)
        is_gift = event.kind in GIFTS and self.rules().players_record == "turn"
        is_gift &= event.character not in self._seated
        own = self._giver(event) if is_gift else getattr(event, event.player, None)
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
        if self._screen.masks(event.character):
            # Trying values until one is taken would give their numbers away.
            for name in ev.fields_of(event):
                if not ((field := declared(type(event))[name]).public or field.fixed):
                    raise Refused(
                        f"{field.option(name)} on a non-player character is for the GM",
                        "Leave it out.",
                    )
        return None

    def _check_upkeep(self, event: ev.CharacterEvent) -> None:
        is_rest = event.kind == "rest" and "short" in declared(type(event))
        if (is_rest or isinstance(event, ev.Regain)) and self.rules().players_record != "turn":
            raise Refused(
                f"`{event.kind}` is for the GM here", "The house rule players-record is `self`."
            )
        if is_rest and "short" not in ev.fields_of(event):
            raise Refused("A long rest is for the GM to record", "You can take a short one.")
        if is_rest and calendar.in_combat(self._reader):
            raise Refused("You can't rest during a fight", "Wait until the GM has ended it.")

    def _giver(self, event: ev.CharacterEvent) -> int:
        """The player's character who gives someone else a condition or temporary hit points."""
        name, turn = self.name_of(event.character), self._screen.whose_turn(self.at)
        if isinstance(event, ev.Condition) and event.off:
            raise Refused(f"You don't play {name}", "Ask the GM to take their condition off.")
        if turn is None or turn not in self._seated:
            raise Refused(f"You don't play {name}", "You can give others that on your own turn.")
        if not isinstance(event, ev.Condition) and self._screen.masks(event.character):
            raise Refused(f"{name} is not one of the party", _ASK)
        self._check_conscious(turn)
        return turn

    def _check_conscious(self, id: int) -> None:
        if not self._reader.character(id).conscious:
            raise Refused(f"{self.name_of(id)} is unconscious", _ASK)

    def _check_deed(self, event: Any) -> None:
        if event.by is None:
            raise Refused(
                f"You don't play {self.name_of(event.character)}",
                "Wait for your turn. For a reaction, add --reaction and --by NAME.",
            )
        self.check_seat(event.by)
        if self._screen.whose_turn(self.at) != event.by and "reaction" not in ev.fields_of(event):
            raise Refused(
                f"It isn't {self.name_of(event.by)}'s turn", "Wait for it, or ask the GM."
            )
        self._check_conscious(event.by)

    def _check_undo(self, numbers: tuple[int, ...]) -> None:
        ask = Advice("dispute", numbers[:1], "asks the GM to", blank='"REASON" --undo')
        story, touched = self.story(), set[int]()
        events = [*map(story.log.event, story.log.records(numbers).values())]
        passed_on = any(isinstance(event, ev.ClockEvent) for event in events)
        for record in () if passed_on else story.log.records(numbers).values():
            if (event := story.log.event(record)).has_ledger_dice:
                raise Refused("A roll that the ledger made can't be taken back", ask)
            if isinstance(event, ev.Roll) and self._screen.masks(event.against or 0):
                # Rolling and taking it back would find a foe's AC.
                raise Refused("An attack on a non-player character can't be taken back", ask)
            touched |= self._concerned(record)
        gave = self._seated and self.rules().players_record == "turn" and events[0].kind in GIFTS
        if touched and not (gave or touched.intersection(self._seated)):
            raise Refused("You no longer play that character", ask)
        if any(kind not in ev.UNDO_REDO for *_, kind in story.links(numbers)):
            raise Refused("The GM has corrected that since, so it can't be taken back", ask)
        if any(ruling and record.number in numbers for record, ruling in story.disputes()):
            raise Refused("The GM has ruled on that, so it can't be taken back", ask)
        for record in story.log.onward(numbers[-1] + 1, story.known):
            if record.author == self.author or not self._screen.shows_event(record.number):
                continue
            if passed_on:
                raise Refused("The next turn has begun, so that can't be taken back", ask)
            if shared := touched & self._concerned(record):
                raise Refused(
                    f"Event {record.number} has concerned {self.name_of(min(shared))} since,"
                    " so that can't be taken back",
                    ask,
                )

    def _concerned(self, record: Record) -> set[int]:
        """Whom an event is about or by, as the players see it."""
        story = self._screen.present
        if record.kind in ev.PLACELESS:
            targets = record.named() if record.kind in ev.CORRECTIONS else ()
            return set().union(*map(self._concerned, story.log.records(targets).values()))
        events = filter(None, [self._reader.event(record.number)])
        named = ((seen.subject, *map(seen.fields.get, ("by", "against"))) for seen in events)
        return {id for some in named for id in some if id}
