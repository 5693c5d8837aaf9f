"""Spending from counters, and time passing in the story."""

from functools import partial
from typing import Annotated, Any, TypeVar

from ledger import dice
from ledger import events as ev
from ledger.advice import Advice, Caution, Named
from ledger.commands.declare import FIGHT, TELLS, TIME, FormHints, command
from ledger.commands.kinds import options_of
from ledger.commands.values import fields_from
from ledger.errors import Refused, UsageError, quoted
from ledger.fields import MINUTES, Amount, Choice, Name, Number, Someone, declared
from ledger.games import limits
from ledger.games.timers import counter_named
from ledger.history import names
from ledger.history.names import Who
from ledger.store.writing.operation import Operation
from ledger.text import listed

Units = TypeVar("Units")
Whose = Annotated[Who, Someone("Whose counter.", open=True)]
Label = Annotated[
    str, Name("The counter, or the start of it.", metavar="LABEL", open=True, caption="Counter")
]


def _name_and_label(words: list[str], *, takes_dice: bool = False) -> list[str]:
    """The name may be several words, as in `spend thug 2 bullets 3`."""
    last = words[-1:] if len(words) > 2 else []
    units = [w for w in last if (takes_dice and dice.is_formula(w)) or not any(map(str.isalpha, w))]
    *name, label = words[: len(words) - len(units)]
    return [" ".join(name), label, *units] if name else words


def _counter(op: Operation, who: Who, label: str, units: Units) -> tuple[int, str, Units | None]:
    declared(ev.Spend)["label"].check("The counter", label)
    op.check_seat(id := op.one(who))
    if (state := op.state(id)) is None:
        raise op.refusal("absent", id)
    if whole := counter_named(state, label):
        return id, whole.name, units
    if numbered := counter_named(state, f"{label} {units}"):  # As in `spend ada slot 3`.
        return id, numbered.name, None
    every = [name.name for name in state.held_counters]
    matches = names.starting(label, every)
    if units is not None and any(names.number_in(name, label) is not None for name in matches):
        matches, label = set(), f"{label} {units}"  # It reads like another of that row.
    if len(matches) == 1:
        return id, matches.pop(), units
    refusal = Refused(
        f"{state.name} has {'several counters like' if matches else 'no counter'} {quoted(label)}",
        f"Theirs are: {', '.join(every)}." if every else "Give them one with `counter`.",
    )
    refusal.about = id
    raise refusal


@command(
    "spend",
    FIGHT,
    "spend john bullets 2",
    TELLS,
    method="spend",
    open=True,
    regroup=_name_and_label,
    offers={"label": "counters"},
)
def spend(
    op: Operation,
    who: Whose,
    label: Label,
    units: Annotated[
        int | None, Number("How many; one by default.", 1, label="number", metavar="[N]", open=True)
    ] = None,
) -> None:
    """Take some from a counter."""
    id, label, units = _counter(op, who, label, units)
    op.record(ev.Spend(id, label, 1 if units is None else units))


@command(
    "regain",
    FIGHT,
    "regain john bullets",
    TELLS,
    method="regain",
    open=True,
    regroup=partial(_name_and_label, takes_dice=True),
    offers={"label": "counters"},
)
def regain(
    op: Operation,
    who: Whose,
    label: Label,
    units: Annotated[
        int | str | None,
        Amount("How many; all by default.", 1, label="number", metavar="[N]", adds=True, open=True),
    ] = None,
) -> None:
    """Give some back to a counter, up to its maximum."""
    id, label, units = _counter(op, who, label, units)
    amount = {} if units is None else fields_from(op, ev.Regain, {"units": units})
    op.record(ev.Regain(id, label, **amount))


@command(
    "pass",
    TIME,
    "pass 3 days --rest",
    TELLS,
    more=lambda game: options_of(ev.Pass, "unit"),
    method="pass_",
    form=FormHints("Time passes"),
)
def pass_(
    op: Operation,
    length: Annotated[int, Number("How long.", 1)],
    unit: Annotated[str, Choice("The unit.", choices=tuple(MINUTES), metavar="UNIT")],
    **care: Any,
) -> None:
    """Let time pass in the story. Healing and rest reach the retired too."""
    event = ev.Pass(length, declared(ev.Pass)["unit"].clean(unit), **fields_from(op, ev.Pass, care))
    for asked in {kind for kind in care if care[kind]} - {
        one.kind for one in op.game.care(1, event)
    }:
        raise UsageError(f"{op.game.title} has no `{asked}` to give everyone", "Leave that out.")
    limits.check(event, op.log.opening_rules)
    _check_nobody_needs_aid(op)
    op.record(event)


def _check_nobody_needs_aid(op: Operation) -> None:
    """Passing time wouldn't make them worse, as it must. This is no rule of the fold, so a `pass`
    that a correction puts in this position is not stranded."""
    game, rules = op.game, op.rules()
    living = (game.character(id, s, rules) for id, s in sorted(op.table().items()) if not s.dead)
    in_need = [(who, word) for who in living if (word := game.needs_aid(who))]
    for is_npc in (False, True):
        if not (these := [(who, word) for who, word in in_need if who.npc == is_npc]):
            continue
        plight = listed([f"{who.name} is {word}" for who, word in these])
        first = Named(these[0][0].id, these[0][0].name)
        advice = Advice("die", (first,), "records a death")
        if game.first_aid:
            advice = Advice(game.first_aid, (first,), f"gives aid, and {str(advice)[:-1]}")
        if not is_npc:
            plain = f"Time can't pass while {plight}. Give aid, or record a death, first."
            raise Refused(f"Time can't pass while {plight}", advice, plain=plain)
        op.warnings.append(Caution(f"{plight}, and the time left them no worse.", advice))
