"""The shared kinds of event whose commands do more than fill in their fields."""

from typing import Annotated, Any, cast

from ledger import events as ev
from ledger.commands.declare import CHARACTERS, FIGHT, RECORDS, TELLS, TIME, Phrase, command
from ledger.commands.kinds import fields_from, flat, objection, options_of
from ledger.errors import Refused, UsageError
from ledger.fields import Number, Someone, Switch, Text, declared, not_together
from ledger.games import limits
from ledger.history import names
from ledger.history.positions import START
from ledger.store.story import name_parsing, roster, turns
from ledger.store.story.name_resolver import Who
from ledger.store.story.secrecy import cover
from ledger.store.writing.operation import Operation
from ledger.text import chosen, tidy

_COUNT = Number("Add this many numbered extras.", 1, 500)


@command(
    "add",
    CHARACTERS,
    lambda game: game.example(game.events["add"]),
    TELLS,
    more=lambda game: options_of(game.events["add"], "name"),
    method="add",
)
def add(
    op: Operation,
    name: Annotated[str, Phrase("Their name.", metavar="NAME")],
    *,
    count: Annotated[int | None, _COUNT] = None,
    **sheet: Any,
) -> None:
    """Bring a character to the table."""
    cls = cast(type[ev.Add], op.game.events["add"])
    declared(cls)["name"].check("The name", name)
    each, sheet = [name := tidy(name)], fields_from(op, cls, sheet)
    if count is not None:
        _COUNT.check("The count", count)
        # Before any renaming, so that a refusal has recorded nothing.
        limits.check(cls(name, **sheet), op.log.opening_rules)
        first = _make_room(op, name, count, hidden=bool(sheet.get("hidden")))
        each = [f"{name} {number}" for number in range(first, first + count)]
    for one in each:
        op.record(cls(one, **sheet, extra=count is not None))


def _make_room(op: Operation, name: str, count: int, *, hidden: bool) -> int:
    """The first number for new extras. A gap would give away those whom the players have never
    seen, so these move up."""
    story, table = op.story(), op.table().items()
    numbers = {id: n for id, state in table if (n := names.number_in(state.name, name)) is not None}
    unseen = [
        id
        for id, state in table
        if id in numbers and state.hidden and not hidden and cover(story, id).hidden_from == START
    ]
    first = 1 + max((n for id, n in numbers.items() if id not in unseen), default=0)
    above = sorted(((numbers[id], id) for id in unseen if numbers[id] >= first), reverse=True)
    if above and (shift := first + count - above[-1][0]) > 0:
        for number, id in above:
            op.record(ev.Rename(id, f"{name} {number + shift}"))
    return first


def _old_and_new(words: list[str]) -> list[str]:
    *old, new = words
    if not old or not all(word.isdecimal() for word in old[1:]):
        raise UsageError(
            "`rename` takes a name and a new name",
            'Put quotes around one of several words, as in `rename t2 "Big Tony"`.',
        )
    return [" ".join(old), new]


@command("rename", CHARACTERS, 'rename t2 "Big Tony"', TELLS, method="rename", regroup=_old_and_new)
def rename(
    op: Operation,
    who: Annotated[Who, Someone("Who.")],
    new: Annotated[str, Text("Their new name.", label="new name", metavar="NEW")],
) -> None:
    """Give a character another name. The old one still finds them."""
    declared(ev.Rename)["name"].check("The name", new)
    op.record(ev.Rename(op.one(who), tidy(new)))


@command("seat", CHARACTERS, "seat Kim john", RECORDS, method="seat")
def seat(
    op: Operation,
    player: Annotated[str, Text("The player's name.", metavar="PLAYER")],
    *who: Annotated[
        Who, Someone("Whom they play from now on.", metavar="[NAME…]", many=True, several=True)
    ],
    off: Annotated[bool, Switch("They no longer play anyone.")] = False,
) -> None:
    """Say who plays whom, so that a player can record for their own characters."""
    if off and who:
        raise not_together("--off", "a name")
    if not (off or flat(who)):
        raise UsageError("Nobody was named", "Say whom they play, as in `seat Kim john`, or --off.")
    op.record(ev.Seat(tidy(player), tuple(name_parsing.named(op.resolver, flat(who)))))


@command("next", FIGHT, "next", TELLS, method="next")
def next_turn(
    op: Operation,
    *who: Annotated[Who, Someone("Whose turn it is, out of order.", metavar="[NAME]", many=True)],
) -> None:
    """Give the turn to whoever is next. Once all have had one, a new round starts."""
    if not (order := turns.order(op.story(), op.table())):
        raise Refused("Nobody has an initiative", "Give some, as in `initiative john 14 t1 9`.")
    if flat(who):
        waiting = name_parsing.named(op.resolver, flat(who), several=False)
        if len(waiting) > 1:
            raise UsageError("A turn is one character's", "Give one name.")
        if refusal := objection(op, ev.Turn(waiting[0])):
            raise refusal
    else:
        taken = turns.taken(op.story(), op.at)
        if not (waiting := [id for id in order if id not in taken]):
            op.record(ev.Round())
            story = op.story()  # The round itself may kill.
            waiting = turns.order(story, roster.states(story, story.position(op.first)))
    if waiting:
        op.record(ev.Turn(waiting[0]))


def _start_or_end(sort: str) -> UsageError:
    hint = f"Use `{sort} start` or `{sort} end`; `{sort}s` lists them."
    return UsageError(f"No such command: `{sort}` needs start or end", hint)


StartOrEnd = Annotated[str | None, Phrase(metavar="start|end")]


@command("session", TIME, 'session start "The docks"', public=True)
def session(call: object, word: StartOrEnd = None) -> None:
    """Start or end an evening of play."""
    raise _start_or_end("session")


@command("session start", TIME, 'session start "The docks"', TELLS, method="start_session")
def start_session(
    op: Operation, title: Annotated[str | None, Phrase("Its title.", metavar="[TITLE]")] = None
) -> None:
    """Start a session, which ends any that is open."""
    op.record(ev.SessionStart(title))


@command("session end", TIME, "session end", TELLS, method="end_session")
def end_session(op: Operation) -> None:
    """End the session, and print a receipt for the players to keep."""
    op.record(ev.SessionEnd())


@command("combat", TIME, 'combat start "Bar fight"', public=True)
def combat(call: object, word: StartOrEnd = None) -> None:
    """Start or end a fight."""
    raise _start_or_end("combat")


@command("combat start", TIME, 'combat start "Bar fight"', TELLS, method="start_combat")
def start_combat(
    op: Operation, name: Annotated[str | None, Phrase("Its name.", metavar="[NAME]")] = None
) -> None:
    """Start a combat in round 1, which ends any that is open."""
    op.record(ev.CombatStart(name))


@command("combat end", TIME, "combat end --clear", TELLS, method="end_combat")
def end_combat(
    op: Operation, *, clear: Annotated[bool, Switch("Retire the numbered extras.")] = False
) -> None:
    """End the combat."""
    op.record(ev.CombatEnd())
    if clear:
        for id in sorted(id for id, state in op.table().items() if state.extra):
            op.record(ev.Retire(id))


@command(
    "note",
    TIME,
    'note "We agreed that it stands" --about 3',
    TELLS,
    more=lambda game: options_of(ev.Note, "text"),
    method="note",
    open=True,
)
def note(
    op: Operation, text: Annotated[str, Phrase("What to note.", open=True)], **given: Any
) -> None:
    """Write a note into the story."""
    if "about" in given:
        given["about"] = op.event(given["about"]).number
    op.record(ev.Note(text, **given))


@command(
    "rules set",
    TIME,
    lambda game: (
        "rules set " + next((f"{k} {o.default}" for k, o in game.options.items()), "KEY VALUE")
    ),
    TELLS,
    method="set_rule",
)
def set_rule(
    op: Operation,
    rule: Annotated[str, Text("The rule.", metavar="KEY")],
    value: Annotated[str, Phrase("Its value from here on.", metavar="VALUE")],
) -> None:
    """Change a house rule from this point of the story on."""
    key = chosen(rule, op.game.options)
    op.record(ev.HouseRule(key, op.log.opening_rules.spelled(key, str(value))))
