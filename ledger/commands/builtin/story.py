"""The shared kinds of event whose commands do more than fill in their fields."""

from difflib import get_close_matches
from typing import Annotated, Any

from ledger import events as ev
from ledger.advice import Advice, Caution
from ledger.commands import piling
from ledger.commands.builtin import adding
from ledger.commands.declare import (
    CHARACTERS,
    FIGHT,
    RECORDS,
    TELLS,
    TIME,
    FormHints,
    Phrase,
    command,
)
from ledger.commands.kinds import check_present, options_of
from ledger.commands.values import flat
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import Someone, Switch, Text, declared, not_together
from ledger.history import names
from ledger.history.names import Who
from ledger.history.steps import COUNTS
from ledger.store import invites
from ledger.store.story import name_parsing, periods, seats, turns
from ledger.store.story.prepared import Prepared
from ledger.store.writing.operation import Operation
from ledger.text import chosen, tidy


def _old_and_new(words: list[str]) -> list[str]:
    *old, new = words
    if not old or not all(word.isdecimal() for word in old[1:]):
        raise UsageError(
            "`rename` takes a name and a new name",
            'Put quotes around one of several words, as in `rename t2 "Big Tony"`.',
        )
    return [" ".join(old), new]


@command(
    "rename",
    CHARACTERS,
    'rename t2 "Big Tony"',
    TELLS,
    method="rename",
    regroup=_old_and_new,
    form=FormHints(changes=True),
)
def rename(
    op: Operation,
    who: Annotated[Who, Someone("Who.")],
    new: Annotated[str, Text("Their new name.", label="new name", metavar="NEW")],
) -> None:
    """Give a character another name. The old one still finds them."""
    declared(ev.Rename)["name"].check("The name", new)
    op.record(ev.Rename(op.one(who), tidy(new)))


_REVOKE = "To shut them out, revoke their link."


@command(
    "seat",
    CHARACTERS,
    "seat Kim john",
    RECORDS,
    method="seat",
    form=FormHints("Seat a player", hidden=("was",)),
)
def seat(
    op: Operation,
    player: Annotated[str, Text("The player's name.", metavar="PLAYER")],
    *who: Annotated[
        Who, Someone("Whom they play from now on.", metavar="[NAME…]", many=True, several=True)
    ],
    off: Annotated[
        bool, Switch("They no longer play anyone.", caption="Take their seat away")
    ] = False,
    was: Annotated[
        str | None,
        Text(
            "Their name until now. They keep its seat and links.",
            metavar="PLAYER",
            caption="Former name",
        ),
    ] = None,
) -> None:
    """Say who plays whom, so that a player can record for their own characters."""
    if off and who:
        raise not_together("--off", "a name")
    if was is not None and tidy(was) != tidy(player):
        return _rename_player(op, tidy(was), tidy(player), flat(who), off)
    if not (off or flat(who)):
        raise UsageError("Nobody was named", "Say whom they play, as in `seat Kim john`, or --off.")
    if off and tidy(player).casefold() in _invited(op):
        op.warnings.append(f"{tidy(player)} can still watch and write notes. {_REVOKE}")
    return op.record(ev.Seat(tidy(player), tuple(name_parsing.named(op.resolver, flat(who)))))


def _invited(op: Operation) -> set[str]:
    return {invite.player.casefold() for invite in invites.every(op.log).values()}


def _rename_player(op: Operation, was: str, new: str, who: list[Who], off: bool) -> None:
    story, invited = op.story(), _invited(op)
    old, other = seats.of(story, was), seats.of(story, new)
    if not (old or was.casefold() in invited):
        raise Refused(f"No player is named {quoted(was)}", "`seats` lists them.")
    if was.casefold() != new.casefold() and (
        (other and other.characters) or new.casefold() in invited
    ):
        raise Refused(f"Another player is named {quoted(new)}", "Choose another name.")
    if was.casefold() in invited:
        op.warnings.append(f"Whoever has {was}'s link is now {new}. {_REVOKE}")
    kept = old.characters if old and not off else ()
    op.record(ev.Seat(new, tuple(name_parsing.named(op.resolver, who)) or kept, was))


@command("next", FIGHT, "next", TELLS, method="next", open=True, form=FormHints("Give the turn"))
def next_turn(
    op: Operation,
    *who: Annotated[Who, Someone("Whose turn it is, out of order.", metavar="[NAME]", many=True)],
) -> None:
    """Give the turn to whoever is next. Once all have had one, a new round starts."""
    op.check_turn()
    in_combat = periods.in_combat(story := op.story(), op.at)
    order = turns.order(story, op.table(), in_combat=in_combat)
    if not any(map(op.sees, order)):
        if in_combat:
            raise Refused(
                "Nobody on the table can take a turn", "`add` someone, or give one an initiative."
            )
        raise Refused(
            "Nobody has an initiative", "Start a combat, or give some, as in `initiative john 14`."
        )
    if flat(who):
        waiting = name_parsing.named(op.resolver, flat(who), several=False)
        if len(waiting) > 1:
            raise UsageError("A turn is one character's", "Give one name.")
        check_present(op, waiting[0])
    else:
        taken = turns.taken(story, op.at)
        waiting = [id for id in order if id not in taken]
        if not any(map(op.sees, waiting)):
            for hidden in waiting:
                op.record(ev.Turn(hidden))
            op.record(ev.Round())
            # The round itself may kill.
            story = op.story() if op.inserted else story
            waiting = turns.order(story, op.table_so_far(), in_combat=in_combat)
    # To a player, a hidden character's turn doesn't exist, so theirs are recorded on the way.
    through = next((count for count, id in enumerate(waiting, 1) if op.sees(id)), 0)
    for id in waiting[:through]:
        op.record(ev.Turn(id))


def _start_or_end(sort: str) -> UsageError:
    hint = f"Use `{sort} start` or `{sort} end`; `{sort}s` lists them."
    return UsageError(f"No such command: `{sort}` needs start or end", hint)


StartOrEnd = Annotated[str | None, Phrase(metavar="start|end")]


@command("session", TIME, 'session start "The docks"', public=True, group=True)
def session(call: object, word: StartOrEnd = None) -> None:
    """Start or end an evening of play."""
    raise _start_or_end("session")


@command(
    "session start",
    TIME,
    'session start "The docks"',
    TELLS,
    method="start_session",
    slash=True,
    form=FormHints("Start a session"),
)
def start_session(
    op: Operation, title: Annotated[str | None, Phrase("Its title.", metavar="[TITLE]")] = None
) -> None:
    """Start a session, which ends any that is open."""
    op.record(ev.SessionStart(title))


@command(
    "session end",
    TIME,
    "session end",
    TELLS,
    method="end_session",
    slash=True,
    gives_receipt=True,
    form=FormHints("End the session"),
)
def end_session(op: Operation) -> None:
    """End the session, and print a receipt for the players to keep."""
    op.record(ev.SessionEnd())


@command("combat", TIME, 'combat start "Bar fight"', public=True, group=True)
def combat(call: object, word: StartOrEnd = None) -> None:
    """Start or end a fight."""
    raise _start_or_end("combat")


@command(
    "combat start",
    TIME,
    'combat start "Bar fight"',
    TELLS,
    method="start_combat",
    slash=True,
    offers={"name": "encounters"},
    form=FormHints("Start a combat", encounters=True),
)
def start_combat(
    op: Operation,
    name: Annotated[str | None, Phrase("Its name.", metavar="[NAME]")] = None,
    *,
    shown_as: Annotated[str | None, declared(ev.CombatStart)["shown_as"]] = None,
) -> None:
    """Start a combat in round 1, which ends any that is open. An encounter of that name joins."""
    op.record(ev.CombatStart(name, shown_as))
    if name is None:
        return
    prepared = Prepared(op.story())
    if foes := prepared.encounters.get(names.key(name)):
        adding.bring_in(op, prepared, foes)
    elif near := get_close_matches(names.key(name), prepared.encounters, n=1):
        title = prepared.encounters[near[0]][0].encounter or ""
        advice = Advice("add", does="brings that in", options={"encounter": title})
        op.warnings.append(Caution(f"No encounter has that title, but “{title}” is near.", advice))


@command(
    "combat end",
    TIME,
    "combat end --clear",
    TELLS,
    method="end_combat",
    slash=True,
    form=FormHints("End the combat", ticked=("clear",)),
)
def end_combat(
    op: Operation,
    *,
    clear: Annotated[
        bool,
        Switch(
            "Retire dead foes and numbered extras, unless seated or still in hiding.",
            caption="Clear the foes away",
        ),
    ] = False,
) -> None:
    """End the combat."""
    op.record(ev.CombatEnd())
    if clear:
        extras = {id: s for id, s in op.table().items() if s.extra or (s.npc and s.dead)}
        seated = {
            id for seat in seats.with_companions(op.story()).values() for id in seat.characters
        }
        waiting = _never_took_part(op, {id for id, state in extras.items() if state.hidden})
        for id in sorted(extras.keys() - seated - waiting):
            op.record(ev.Retire(id))


def _never_took_part(op: Operation, ids: set[int]) -> set[int]:
    story = op.story()
    deeds = [
        ev.Turn.kind,
        ev.Die.kind,
        ev.Spend.kind,
        *op.game.by_kind.keys() - {"add", *ev.SHEET_CHANGES},
    ]
    steps = story.steps(story.position(story.in_order(ids)[0]), op.at, kinds=deeds) if ids else ()
    events = (step.event for step in steps if step.status == COUNTS)
    return ids.difference(*(ev.characters_in(event).values() for event in events))


@command(
    "note",
    TIME,
    'note "We agreed that it stands" --about 3',
    TELLS,
    more=lambda game: options_of(ev.Note, "text"),
    method="note",
    open=True,
    slash=True,
)
def note(
    op: Operation, text: Annotated[str, Phrase("What to note.", open=True)], **given: Any
) -> None:
    """Write a note into the story."""
    if "about" in given:
        given["about"] = op.event(given["about"]).number
        piling.check_reply(op, given["about"])
    op.record(ev.Note(text, **given))


@command(
    "rules set",
    TIME,
    lambda game: next(f"rules set {key} {rule.default}" for key, rule in game.house_rules.items()),
    TELLS,
    method="set_rule",
    offers={"rule": "rules"},
    form=FormHints("Change a house rule"),
)
def set_rule(
    op: Operation,
    rule: Annotated[str, Text("The rule.", metavar="KEY")],
    value: Annotated[str, Phrase("Its value from here on.", metavar="VALUE", also=(int,))],
) -> None:
    """Change a house rule from this point of the story on."""
    key = chosen(rule, op.game.house_rules)
    op.record(ev.HouseRule(key, op.log.opening_rules.spelled(key, str(value))))
