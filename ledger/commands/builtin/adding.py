"""Bringing characters to the table: with a sheet of their own, another's, or an encounter's."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec.structs import replace

from ledger import events as ev
from ledger.commands.declare import CHARACTERS, TELLS, Fields, FormHints, Phrase, command
from ledger.commands.kinds import options_of
from ledger.commands.values import rolled, unrolled
from ledger.errors import Refused, UsageError, quoted, suggest
from ledger.fields import Number, Text, declared, not_together
from ledger.games.game import Game
from ledger.history import names
from ledger.history.positions import START
from ledger.history.steps import COUNTS
from ledger.store.story import roster
from ledger.store.story.prepared import Prepared, as_add, dice_in
from ledger.store.story.secrecy import cover
from ledger.store.writing.operation import Operation
from ledger.text import listed, tidy

_COUNT = Number("That many numbered extras.", 1, 500, caption="How many")
Count = Annotated[int | None, _COUNT]
Like = Annotated[
    int | str | None,
    Text(
        "Copy this sheet: from the bestiary, or a character's.",
        metavar="SOURCE",
        also=(int,),
        caption="Copy the sheet of",
    ),
]
_ROLES = ("npc", "hidden", "initiative", "owner")


def sheet_options(game: Game) -> Fields:
    """The options of `add` that are the sheet, and not someone's part in the story."""
    return options_of(game.events["add"], "name", *_ROLES)


def given_sheet(op: Operation, options: dict[str, Any]) -> dict[str, Any]:
    """The fields for some options of `add`. Dice that each one rolls on joining stay as dice."""
    cls = op.game.events["add"]
    later = dice_in(op.game, fields := unrolled(op, cls, options))
    now = {key: value for key, value in fields.items() if key not in later}
    return rolled(op, cls, cls.to_roll(now, None)) | later


class Source(NamedTuple):
    sheet: dict[str, Any]
    npc: bool = False
    entry: str | None = None
    """Its name, if it is the bestiary's."""


def copied(op: Operation, id: int) -> Source:
    """A character's sheet and counters as they stand."""
    if (state := op.state(id)) is None:
        raise op.refusal("absent", id)
    story, own, sheet = op.story(), sheet_options(op.game), dict[str, Any]()
    for step in story.steps(START, op.at, characters=[id], kinds=["add", *ev.SHEET_CHANGES]):
        if step.status == COUNTS:
            sheet |= {name: v for name, v in ev.fields_of(step.event).items() if name in own}
            thrown = step.event.thrown if isinstance(step.event, ev.Add) and state.npc else None
            sheet |= dice_in(op.game, {thrown.field: thrown.formula} if thrown else {})
    if counters := [ev.SheetCounter(c.name, c.max, c.refill) for c in state.held_counters]:
        sheet["sheet_counters"] = msgspec.to_builtins(counters)
    return Source(sheet, cover(story, id).npc or state.hidden)


def _latest_named(op: Operation, name: str) -> int | None:
    """The name Goblin also means Goblin 3, but not someone who has been renamed since."""
    story, key = op.story(), names.key(name)
    alike = {key, *(names.key(n) for n in roster.every_name(story) if names.number_in(n, name))}
    ids = {stint.id for stint in roster.named(story, alike) if stint.start <= op.at < stint.stop}
    return story.in_order(ids)[-1] if ids else None


def source(op: Operation, name: str, like: int | str | None, given: dict[str, Any]) -> Source:
    """Where the rest of a sheet comes from. A whole one takes nothing from a namesake."""
    if isinstance(like, int):
        return copied(op, op.one(like))
    if entry := Prepared(op.story()).bestiary.get(names.key(like or name)):
        return Source(entry.sheet or {}, True, entry.name)
    if like is not None:
        return _near(op, like)
    own = sheet_options(op.game)
    needed = {key for key, field in own.items() if field.needed and op.game.plays(field.book)}
    if (given.keys() & own and needed <= given.keys()) or not (id := _latest_named(op, name)):
        return Source({})
    return copied(op, id)


def _near(op: Operation, like: str) -> Source:
    """A character, or else the one entry of the bestiary whose name starts so."""
    try:
        id = character_like(op, like)
    except Refused:
        entries = {foe.name or "": foe for foe in Prepared(op.story()).bestiary.values()}
        if not (near := sorted(names.starting(like[:200], entries))):
            raise
        if near[1:]:
            several = f"{quoted(like)} fits several in the bestiary: {listed(near, 5)}"
            raise Refused(several, "Give more of the name.") from None
        return Source(entries[near[0]].sheet or {}, True, near[0])
    return copied(op, id)


def character_like(op: Operation, like: int | str) -> int:
    if isinstance(like, str) and not op.resolver.on_table(like[:200], whole=True):
        return _latest_named(op, like[:200]) or op.one(like)
    return op.one(like)


def foes_of(prepared: Prepared, title: str) -> list[ev.Foe]:
    if foes := prepared.encounters.get(names.key(title)):
        return foes
    titles = [some[0].encounter or "" for some in prepared.encounters.values()]
    hint = suggest(title, titles) if titles else "Prepare one with `encounter add`."
    raise Refused(f"There is no encounter {quoted(title)}", hint)


@command(
    "add",
    CHARACTERS,
    lambda game: game.example(game.events["add"]),
    TELLS,
    more=lambda game: options_of(game.events["add"], "name"),
    method="add",
    slash=True,
    offers={"name": "bestiary", "like": "bestiary", "encounter": "encounters"},
    form=FormHints("Add a character"),
)
def add(
    op: Operation,
    name: Annotated[str | None, Phrase("Their name.", metavar="[NAME]")] = None,
    *,
    count: Count = None,
    like: Like = None,
    encounter: Annotated[
        str | None, Text("Bring in all of this encounter.", metavar="TITLE")
    ] = None,
    **given: Any,
) -> None:
    """Bring a character to the table. The bestiary, or a namesake, gives what the sheet lacks."""
    given = {key: value for key, value in given_sheet(op, given).items() if value is not False}
    if encounter is not None:
        if (name, count, like) != (None, None, None):
            raise not_together(
                "--encounter", "a name" if name else "--count" if count else "--like"
            )
        prepared = Prepared(op.story())
        return bring_in(op, prepared, foes_of(prepared, encounter), given)
    if name is None:
        raise UsageError(
            "Missing argument NAME", "Give a name, or --encounter.", plain="Give a name."
        )
    declared(ev.Add)["name"].check("The name", name)
    origin = source(op, name, like, given)
    if origin.entry and like is None and name == name.lower():
        name = origin.entry
    return _join(
        op, tidy(name), count, origin.sheet | ({"npc": True} if origin.npc else {}) | given
    )


def bring_in(
    op: Operation, prepared: Prepared, foes: Iterable[ev.Foe], given: dict[str, Any] | None = None
) -> None:
    for foe in foes:
        name = foe.name or ""
        # The last time's may still be lying there.
        taken = any(
            names.key(state.name) == names.key(name) for state in op.table_so_far().values()
        )
        sheet = prepared.sheet(foe) | {"npc": True}
        if given:
            sheet |= {"thrown": None} | given if "initiative" in given else given
        _join(op, name, foe.count or (1 if taken else None), sheet)


def _join(op: Operation, name: str, count: int | None, fields: dict[str, Any]) -> None:
    # Before any renaming, so that a refusal has recorded nothing.
    event = as_add(op.log.opening_rules, name, fields)
    if count is None:
        return _record(op, event, fields)
    _COUNT.check("The count", count)
    first = _make_room(op, name, count, hidden=event.hidden)
    for number in range(first, first + count):
        _record(op, replace(event, name=f"{name} {number}", extra=True), fields)
    return None


def _record(op: Operation, event: ev.Add, fields: dict[str, Any]) -> None:
    own_roll = rolled(op, type(event), dice_in(op.game, fields))
    if not (own_roll and event.thrown):
        return op.record(replace(event, **own_roll))
    # An event keeps the dice of one number, so a rolled initiative gets an event of its own.
    op.record(replace(event, initiative=None, **own_roll))
    return op.record(ev.Initiative(op.numbers[-1], event.initiative, thrown=event.thrown))


def _make_room(op: Operation, name: str, count: int, *, hidden: bool) -> int:
    """The first number for new extras. A gap would give away those whom the players have never
    seen, so these move up."""
    story, table = op.story(), op.table_so_far().items()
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
