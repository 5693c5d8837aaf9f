"""The command that a kind of event gets from its own declaration."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from msgspec import structs

from ledger import events as ev
from ledger.commands import circumstances, concentration, piling
from ledger.commands.declare import CHARACTERS, FIGHT, TELLS, TIME, Command, FormHints, Param
from ledger.commands.values import clean, fields_from, flat, prepared, rolled, singled_out, unrolled
from ledger.errors import Refused, UsageError
from ledger.fields import Amount, Field, Number, Someone, Switch, declared, not_together
from ledger.games import limits
from ledger.games.game import Game
from ledger.games.state import party
from ledger.history import names
from ledger.history.names import Who
from ledger.store.story import name_parsing
from ledger.store.writing.operation import Operation
from ledger.text import typed

_SPECIAL: dict[str, dict[str, Any]] = {
    "hit": {
        "python_names": {"who": "target", "number": "amount"},
        "form": FormHints(players_title="Take a hit", deed_title="Hit someone"),
    },
    "heal": {"python_names": {"number": "amount"}, "form": FormHints(deed_title="Heal someone")},
    "set": {"form": FormHints("Change sheet", unfolded=True, changes=True)},
    "level-up": {"form": FormHints("Level up", changes=True)},
    "condition": {"form": FormHints(deed_title="Give a condition")},
    "temp": {"form": FormHints("Temporary HP", deed_title="Give temporary HP")},
    "rest": {"form": FormHints(players_title="Short rest", players_ticked=("short",))},
    "initiative": {"form": FormHints(number_each=True)},
    "return": {"offers": {"who": "retired"}},
    "counter": {"offers": {"label": "counters", "off": "counters"}},
    "roll": {"form": FormHints(unfolded=True, handy=True)},
    "round": {"slash": True, "form": FormHints("Next round")},
    "reveal": {"slash": True},
}
"""What the commands of these kinds declare in any game, beside what follows from their fields."""


def options_of(cls: type[ev.Event], *but: str) -> dict[str, Field]:
    """The fields that its command takes as options."""
    return {
        name: field
        for name, field in {**declared(cls), **cls.extras}.items()
        if name not in ("character", "note", *but)
        and not field.fixed
        and (field.flag or not field.bare)
    }


def named(
    op: Operation, cls: type[ev.CharacterEvent], given: Sequence[Who], several: bool
) -> list[int]:
    retired = cls is ev.Return
    if not given:
        raise UsageError(
            "Nobody was named", f"Say who, as in `{cls.example.replace('--all', 'john')}`."
        )
    if len(given) == 1 and not retired and not str(given[0]).endswith("*"):
        return [op.one(given[0])]
    return name_parsing.named(op.resolver, given, retired=retired, several=several)


def _runs(
    op: Operation, cls: type[ev.CharacterEvent], who: Any, number: Any, field: Field
) -> list[tuple[list[int], Any]]:
    """Some characters with their number: one for all, one each, or else typed among the words."""
    if isinstance(who, Mapping):
        for name, own in who.items():
            Someone().check_type("A name", name)
            field.check_type("The number", own)
        return [([op.one(target)], own) for target, own in who.items()]
    if number is not None or len(flat([who])) < 2:
        return [(named(op, cls, flat([who]), True), number)]
    assert isinstance(field, Number)
    groups = name_parsing.groups(op.resolver, flat([who]), number=field)
    return [(name_parsing.everyone(op.resolver, run), n) for run, n in groups]


def _numbered(
    op: Operation,
    cls: type[ev.CharacterEvent],
    who: Any,
    number: Any,
    given: dict[str, Any],
    *,
    roll: bool,
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each character with their fields. One roll serves a run of names, unless it is for `each`."""
    bare = op.game.number_field(cls) or ""
    field = declared(cls)[bare]
    runs, made = _runs(op, cls, who, number, field), dict[object, dict[str, Any]]()
    if roll and ("out" in given or all(n is not None for _, n in runs)):
        raise not_together("--roll", "--out" if "out" in given else "a number")
    switches = singled_out(op, cls, given, [id for ids, _ in runs for id in ids])
    for index, (ids, asked) in enumerate(runs):
        for id in ids:
            own = asked
            key: object = id if getattr(field, "each", False) else -index
            if cls is ev.Initiative and (state := op.state(id)):
                own = op.game.initiative_dice(state) if roll and asked is None else asked
                key = (names.unnumbered(state.name), own) if state.extra else id
            if key not in made:
                fields = _with_number(op, cls, bare, id, own, given)
                made[key] = rolled(op, cls, cls.to_roll(fields, None))
            yield id, made[key] | {name: True for name, some in switches.items() if id in some}


def check_present(op: Operation, id: int) -> None:
    """For whoever acts in an event that is not played on their own state."""
    if (state := op.state(id)) is None or state.frozen:
        raise op.refusal("absent" if state is None else "retired" if state.retired else "dead", id)


def _patterns(words: list[Who]) -> list[Who]:
    return [word for word in words if isinstance(word, str) and word.endswith("*")]


def _without_misfits(
    op: Operation, events: list[ev.CharacterEvent], given: list[Any]
) -> list[ev.CharacterEvent]:
    """A pattern passes over those to whom it can't apply, unless that leaves nobody."""
    if not _patterns(given):
        return events
    amount = declared(cls := type(events[0])).get(op.game.number_field(cls) or "")
    if isinstance(amount, Amount):  # The * of `7 * 2` is no pattern.
        given = name_parsing.whole_amounts(op.resolver, given, amount)
    patterns = _patterns(given)
    swept = name_parsing.everyone(op.resolver, patterns, retired=isinstance(events[0], ev.Return))
    for event in events:
        limits.check(event, op.log.opening_rules)
    misfits = {
        event: why for event in events if event.character in swept and (why := op.objection(event))
    }
    op.warnings += (f"Passed over: {why.message}." for why in misfits.values())
    return [event for event in events if event not in misfits] or events


def tell(
    cls: type[ev.StoryEvent], op: Operation, who: Any = (), number: Any = None, /, **given: Any
) -> None:
    op.game.require(cls.book, f"`{cls.kind}`")
    if given.get("all") and given.get("party"):
        raise not_together("--all", "--party")
    everyone = "".join(f"--{word}" for word in ("all", "party") if given.pop(word, False))
    roll = cls is ev.Initiative and given.pop("roll", False)
    numbered = issubclass(cls, ev.CharacterEvent) and op.game.number_field(cls) and not everyone
    given = (unrolled if numbered else fields_from)(op, cls, given)
    if not issubclass(cls, ev.CharacterEvent):
        return op.record(cls(**given))

    def event(id: int, fields: dict[str, Any] = given) -> ev.CharacterEvent:
        made = cls(id, **prepared(op, cls, fields))
        if ev.subject(0, made) != id:
            check_present(op, id)
        if isinstance(made, ev.Condition | ev.Counter) and (state := op.state(id)):
            piling.check_state(state, made)
        if isinstance(made, ev.Condition | ev.Return) and (state := op.state(id)):
            limits.check(made, op.log.opening_rules)
            return structs.replace(made, **circumstances.of(op.story(), op.at, made, state))
        return made

    if everyone:
        if flat([who]):
            raise not_together(everyone, "a name")
        if cls.everyone_needs and cls.everyone_needs not in given:
            needed = limits.flag(cls, cls.everyone_needs)
            raise UsageError(
                f"`{cls.kind} {everyone}` needs {needed}",
                "Give that, or a name.",
                plain=f"For everyone, fill in {needed}.",
            )
        limits.check(event(1), op.log.opening_rules)
        ids = sorted(party(op.table()) if everyone == "--party" else op.table())
        if not (events := [made for made in map(event, ids) if not op.objection(made)]):
            raise Refused(
                f"`{cls.kind}` applies to nobody on the table",
                "See `status`.",
                plain="That applies to nobody on the table.",
            )
    elif numbered:
        events = [
            event(*candidate) for candidate in _numbered(op, cls, who, number, given, roll=roll)
        ]
    else:
        if cls.one_of and given.keys().isdisjoint(cls.one_of):
            # Before the names, among which is most likely what was meant for an option.
            limits.check(event(1), op.log.opening_rules)
        events = [*map(event, named(op, cls, flat([who]), cls.several))]
    for candidate in _without_misfits(op, events, flat([who])):
        if isinstance(candidate, ev.Condition):
            concentration.begin(op, candidate)
        op.record(candidate)
    return None


def _with_number(
    op: Operation, cls: type[ev.Event], bare: str, id: int, number: Any, given: dict[str, Any]
) -> dict[str, Any]:
    field = declared(cls)[bare]
    if number is not None:
        if bare in given:
            raise UsageError(
                f"In {op.game.title} a {cls.kind}'s number is its {bare}",
                f"Give the number or {field.option(bare)}.",
            )
        return given | {bare: clean(op, field, number)}
    if not any(declared(cls)[n].bare or n in cls.one_of for n in given.keys() & declared(cls)):
        name = op.name_of(id)
        raise UsageError(
            f"{name} needs a number: the {field.title(bare).lower()}",
            f"Put it last, as in `{cls.kind} {typed(name, f'id:{id}')} 3`.",
        )
    return given


@cache
def command_for(cls: type[ev.StoryEvent], game: Game) -> Command:
    needed = ev.required(cls)
    own = [Param(name, field, required=name in needed) for name, field in options_of(cls).items()]
    task, is_open = TIME, False
    if issubclass(cls, ev.CharacterEvent):
        shared = not game.owns(cls.kind) and cls not in (ev.Initiative, game.Condition)
        task = CHARACTERS if cls.private or shared else FIGHT
        is_open = bool(cls.player)
        bare = game.number_field(cls)
        usage = "NAME…" if (several := cls.several or bool(bare)) else "NAME"
        who = Someone(
            typed_help="A name, the start of one, or an id such as id:2.",
            metavar=f"[{usage}]" if cls.everyone else usage,
            many=True,
            several=several,
            also=(Mapping,) if bare else (),
            open=is_open,
        )
        own.insert(0, Param("who", who, positional=True, required=not cls.everyone))
        if bare:
            field = declared(cls)[bare]
            number = replace(
                field, typed_help="Names and a number may repeat.", metavar="NUMBER", open=is_open
            )
            own.insert(1, Param("number" if field.flag else bare, number, positional=True))
        if cls.everyone:
            own.append(Param("all", Switch(cls.everyone, caption="Everyone")))
            own.append(
                Param(
                    "party",
                    Switch("Only the players' characters and their companions.", caption="Party"),
                )
            )
        if cls is ev.Initiative and game.rolls_initiative:
            own.append(Param("roll", Switch("Roll it, once for like extras.", open=True)))
    method = cls.kind.replace("-", "_") + ("_" if cls is ev.Return else "")
    help = inspect.getdoc(cls) or ""
    run = partial(tell, cls)
    command = Command(
        cls.kind, task, cls.example, help, run, tuple(own), TELLS, method, is_open, book=cls.book
    )
    command = replace(command, **_SPECIAL.get(cls.kind, {}))
    return replace(command, form=replace(command.form, title=cls.form_title or command.form.title))
