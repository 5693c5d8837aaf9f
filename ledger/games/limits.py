"""What makes an event well formed, whatever the state of the game."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from msgspec.structs import asdict, astuple, fields

from ledger import events as ev
from ledger.errors import UsageError
from ledger.fields import Field, declared, not_together
from ledger.games.game import Game
from ledger.games.house import Rules


def flag(cls: type[ev.Event], name: str) -> str:
    """The option that fills a field."""
    return (declared(cls).get(name) or cls.extras.get(name) or Field()).option(name)


def _each(field: Field, label: str, values: Any) -> None:
    for value in values:
        field.check(label, value)


def _counters(label: str, counters: Any) -> None:
    for counter in counters:
        for name, value in asdict(counter).items():
            if value is not None:
                declared(ev.Counter)[name].check(label, value)


def _needs(label: str, option: str, event: Any) -> UsageError:
    who = getattr(event, "name", f"This `{event.kind}`")
    article = "an" if label[0] in "AEIOU" else "a"
    return UsageError(f"{who} needs {article} {label}", f"Give it with {option} N.")


FieldChecks = list[tuple[object, str, Callable[[str, Any], None]]]


@cache
def _plan(cls: type[ev.Event], game: Game) -> tuple[FieldChecks, list[str]]:
    """Each field's default, label and check, and those that are needed."""
    game.require(cls.book, f"`{cls.kind}`")
    plan: FieldChecks = []
    for info, (name, field) in zip(fields(cls), declared(cls).items(), strict=True):
        if game.plays(field.book):
            check: Callable[[str, Any], None] = partial(_each, field) if field.many else field.check
            check = _counters if name == "sheet_counters" else check
            plan.append((info.default, field.title(name), check))
        else:
            plan.append((info.default, field.option(name), partial(_out_of_play, game, field)))
    return plan, [
        n for n, field in declared(cls).items() if field.needed and game.plays(field.book)
    ]


def _out_of_play(game: Game, field: Field, label: str, value: Any) -> None:
    game.require(field.book, label)


def check_values(event: ev.Event, rules: Rules) -> None:
    """Each field alone. Whatever passes this can be stored, read back and folded."""
    plan, needed = _plan(type(event), rules.game)
    for value, (default, label, check) in zip(astuple(event), plan):  # noqa: B905 - it is slow
        if value is not default:
            check(label, value)
    for name in needed:
        if getattr(event, name) is None:
            field = declared(type(event))[name]
            raise _needs(field.title(name), field.option(name), event)
    if type(event) is ev.HouseRule:
        rules.game.require(rules.option(event.key).book, event.key)
        rules.changed(event.key, event.value)


def check(event: ev.Event, rules: Rules) -> None:
    """The fields, and how they go together."""
    check_values(event, rules)
    cls = type(event)
    if type(event) is ev.Counter and event.label and not event.max:
        raise UsageError("A counter needs a maximum", "Give it with --max N.")
    for first, other in cls.exclusive:
        if _given(event, first) and _given(event, other):
            raise not_together(flag(cls, first), flag(cls, other))
    for name in cls.one_of:
        if _given(event, name):
            return
    if cls.one_of:
        usable = {n: f for n, f in {**declared(cls), **cls.extras}.items() if n in cls.one_of}
        wanted = ", ".join(
            "a number" if field.bare and not field.flag else field.option(name)
            for name, field in usable.items()
            if rules.game.plays(field.book)
        )
        raise UsageError(
            f"This `{cls.kind}` gives nothing to record",
            f"Give one of: {wanted}.",
            plain="Fill in what to record.",
        )


def _given(event: ev.Event, name: str) -> bool:
    value = getattr(event, name, None)
    return value is not None and value is not False
