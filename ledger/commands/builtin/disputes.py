"""Objections, rulings, and what has changed since someone last looked."""

from collections.abc import Mapping
from typing import Annotated, Any

from ledger import events as ev
from ledger.advice import Advice
from ledger.commands import piling
from ledger.commands.builtin import remedies
from ledger.commands.call import Call
from ledger.commands.declare import LOOK, RECORDS, FormHints, KnownAt, Phrase, Player, command
from ledger.commands.reply import Reply
from ledger.errors import Refused, UsageError
from ledger.fields import EventNumber, Switch, Text, not_together
from ledger.games import limits
from ledger.reading.audience import PLAYERS
from ledger.reading.reader import Reader
from ledger.reading.refusals import hidden_in
from ledger.reading.screen import Screen
from ledger.reports.layouts import disputes as render
from ledger.reports.queries import disputes, since
from ledger.store.writing.operation import Operation


@command(
    "dispute",
    LOOK,
    'dispute 3 "I had cover" --amend 6',
    RECORDS,
    method="dispute",
    open=True,
    slash=True,
    form=FormHints(nested="amend"),
)
def dispute(
    op: Operation,
    event: Annotated[int | str, EventNumber("The event objected to.", open=True)],
    text: Annotated[str, Phrase("The objection.", open=True)],
    *,
    amend: Annotated[
        int | str | Mapping[str, Any] | None,
        Text(
            "Propose this amendment, as `amend` takes it.",
            metavar='"6 --by t1"',
            open=True,
            also=(int, Mapping),
        ),
    ] = None,
    undo: Annotated[bool, Switch("Propose that it be undone.", open=True)] = False,
) -> None:
    """Put an objection on the record, with its remedy if you like."""
    record = op.event(event)
    piling.check_reply(op, record.number)
    piling.check_disputes(op)
    if undo and amend is not None:
        plain = "Either propose a change, or say that it shouldn't count at all."
        raise not_together("--amend", "--undo", plain=plain)
    if undo:
        remedies.check_undo(op, record)
    fields, whole = ({}, False) if amend is None else remedies.proposed(op, record, amend)
    op.record(ev.Dispute(record.number, text, fields, undo, whole))


@command("settle", LOOK, 'settle 9 --accept "Cover it is"', RECORDS, method="settle", slash=True)
def settle(
    op: Operation,
    dispute: Annotated[int, EventNumber("The dispute's own number.", metavar="D")],
    text: Annotated[str | None, Phrase("The ruling.", metavar="[TEXT]")] = None,
    *,
    accept: Annotated[bool, Switch("Agree, and record the remedy that it proposes.")] = False,
    reject: Annotated[bool, Switch("Disagree. The event stands as it is.")] = False,
) -> None:
    """Rule on a dispute. Only accepting its remedy changes any number."""
    if accept and reject:
        raise not_together("--accept", "--reject")
    if text is None and not (accept or reject):
        raise UsageError(
            "Missing argument TEXT",
            "Give --accept, --reject or a ruling.",
            plain="Accept it or reject it.",
        )
    number = op.event(dispute).number
    raised = {record.number: (record.about(), ruling) for record, ruling in op.story().disputes()}
    if number not in raised:
        meant = [n for n, (about, _) in raised.items() if about == number]
        hint = f"Its dispute is {meant[0]}." if meant else "`disputes` lists them."
        raise Refused(f"Event {number} is not a dispute that stands", hint)
    if ruling := raised[number][1]:
        raise Refused(
            f"Dispute {number} is already settled",
            Advice("undo", (ruling.number,), "opens it again"),
        )
    record = op.log.record(number)
    made = ev.Settle(
        number, text, accept, to_player=record.author.endswith(ev.AS_PLAYER), rejected=reject
    )
    limits.check(made, op.log.opening_rules)
    if accept:
        remedies.accept(op, record)
    op.record(made)
    op.projector.pending.flush()
    players = Reader.on(op.log, PLAYERS)
    if text and (made.to_player or not Screen(op.story(), PLAYERS).guards(op.numbers[-1])):
        op.warnings += (
            f"The players will read this ruling, and it names {name}, who is hidden."
            for name in hidden_in(players, text)
        )


@command("disputes", LOOK, "disputes", open=True, slash=True)
def disputes_(call: Call, *, known_at: KnownAt = None, player: Player = False) -> Reply:
    """List the disputes, open ones first, with their corrections and rulings."""
    report = disputes.disputes(call.reader(None, known_at, player))
    return Reply(report, lambda: render.disputes(report))


@command("since", LOOK, "since 12", open=True)
def since_(
    call: Call,
    mark: Annotated[
        str, Text("A receipt, or an event's number.", metavar="RECEIPT", open=True, also=(int,))
    ],
    *,
    player: Player = False,
) -> Reply:
    """Show what has been rewritten since a receipt, and count what was only added."""
    report = since.since(call.reader(player=player), mark)
    return Reply(report, lambda: render.since(report))
